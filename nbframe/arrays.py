"""Names for the kinds of array that pass between modules."""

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


def row_blocks(rows: int, size: int) -> list[slice]:
    """Cut `rows` rows into slices of at most `size`, and at least one, each."""
    size = max(size, 1)
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]
