"""Names for the kinds of array that pass between modules."""

from functools import lru_cache
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Floats: TypeAlias = Array
Indexes: TypeAlias = Array
Mask: TypeAlias = Array
# A scipy.sparse CSR array. It is not named, so that dense work never imports scipy.
Sparse: TypeAlias = Any


def is_sparse(matrix: object) -> bool:
    """Tell a scipy.sparse matrix from anything else, without importing scipy."""
    return hasattr(matrix, "tocsr")


def class_sum(array: Floats) -> Floats:
    """Sum over the first axis. For one row's small arrays, a product has the least overhead."""
    sums: Floats = _ones(len(array)).dot(array) if array.ndim < 3 else np.add.reduce(array)
    return sums


def class_max(array: Floats) -> Floats:
    """Take the largest, or any NaN, over the first axis."""
    largest: Floats = array[array.argmax()] if array.ndim == 1 else np.maximum.reduce(array)
    return largest


def everywhere(mask: Mask) -> bool:
    """Do as `all`, with a fraction of its overhead on small arrays."""
    if not mask.ndim:
        return bool(mask)
    return 0 not in mask.tobytes() if mask.size < 1000 else bool(mask.all())


def tile_product(factors: Floats, tile: Floats) -> Floats:
    """Return `factors @ tile`, in pieces that BLAS finds too small to share among threads.

    Sharing moves the tile out of this core's cache, which can cost more than the product.
    """
    product = np.empty((len(factors), tile.shape[1]))
    size = (1 << 18) // max(factors.size, 1)
    for rows in row_blocks(tile.shape[1], size if size >= 128 else tile.shape[1]):
        np.matmul(factors, tile[:, rows], out=product[:, rows])
    return product


_ones = lru_cache(maxsize=64)(np.ones)


def row_blocks(rows: int, size: int) -> list[slice]:
    """Cut `rows` rows into slices of at most `size`, and at least one, each."""
    size = max(size, 1)
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]
