"""Names for the kinds of array that pass between modules, and small numpy helpers."""

from collections.abc import Callable, Iterator
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = np.ndarray[Any, np.dtype[Any]]
Floats: TypeAlias = Array
Indexes: TypeAlias = Array
Mask: TypeAlias = Array
# A scipy.sparse CSR array. The type is left open, so that dense work never imports scipy.
Sparse: TypeAlias = Any

ALL = slice(None)
TILE = 1 << 16  # This many floats, with their temporaries, fit in the processor's cache.

ignore_float_errors = np.errstate(divide="ignore", over="ignore", invalid="ignore")


def is_sparse(matrix: object) -> bool:
    """Tell whether this is a scipy.sparse matrix, without importing scipy."""
    return hasattr(matrix, "tocsr")


class _Summers(dict[int, Callable[[Floats], Floats]]):
    """For each length, the dot product with that many ones."""

    def __missing__(self, length: int) -> Callable[[Floats], Floats]:
        if len(self) > 64:
            self.clear()
        summer = self[length] = np.ones(length).dot
        return summer


_SUMMERS = _Summers()


def class_sum(array: Floats) -> Floats:
    """Sum over the first axis. For one row's small arrays, a dot product has the least overhead."""
    sums: Floats
    if array.ndim < 3:
        sums = _SUMMERS[len(array)](array)
    elif 0 < array.size < 1000:
        sums = _SUMMERS[len(array)](array.reshape(len(array), -1)).reshape(array.shape[1:])
    else:
        sums = np.add.reduce(array)
    return sums


def class_sum_for(array: Floats) -> Callable[[Floats], Floats]:
    """Return `class_sum` for arrays of this one's shape, with less overhead for each call."""
    return _SUMMERS[len(array)] if array.ndim < 3 else class_sum


def class_max(array: Floats) -> Floats:
    """Take the maximum over the first axis. Any NaN gives NaN."""
    largest: Floats = array[array.argmax()] if array.ndim == 1 else np.maximum.reduce(array)
    return largest


def everywhere(mask: Mask) -> bool:
    """Return `mask.all()`, with a fraction of its overhead on small arrays."""
    if not mask.ndim:
        return bool(mask)
    return 0 not in mask.tobytes() if mask.size < 1000 else bool(mask.all())


def tile_product(factors: Floats, tile: Floats) -> Floats:
    """Return `factors @ tile`, in pieces so small that BLAS uses one thread.

    More threads would move the tile out of this core's cache, which can cost more than they save.
    """
    product = np.empty((len(factors), tile.shape[1]))
    size = (1 << 18) // max(factors.size, 1)
    for rows in row_blocks(tile.shape[1], size if size >= 128 else tile.shape[1]):
        np.matmul(factors, tile[:, rows], out=product[:, rows])
    return product


def row_blocks(rows: int, size: int) -> list[slice]:
    """Cut `rows` rows into slices of at most `size` rows, and at least one."""
    size = max(size, 1)
    return [slice(start, min(start + size, rows)) for start in range(0, rows, size)]


def padded(array: Floats, shape: tuple[int, ...]) -> Floats:
    """Return the array, grown to a shape with zeros."""
    if array.shape == shape:
        return array
    grown = np.zeros(shape)
    grown[tuple(map(slice, array.shape))] = array
    return grown


def known_values(values: Array) -> Mask | None:
    """Mark the values that are not missing (NaN or None). Return None if none is missing."""
    if values.dtype.hasobject:
        known: Mask = np.not_equal(values, np.array(None))
        return None if known.all() else known
    flat = values if values.ndim == 1 or values.size >= 1000 else values.ravel()
    probe = flat.dot(flat) if values.size < 1000 else values.min()
    return None if probe == probe else values == values


def run_starts(ordered: Array) -> Mask:
    """Mark the first of each run of equal values."""
    first = np.empty(len(ordered), bool)
    first[:1] = True
    np.not_equal(ordered[1:], ordered[:-1], out=first[1:])
    return first


def ranges(starts: Indexes, sizes: Indexes) -> Indexes:
    """Join the ranges of integers that have these starts and sizes."""
    joined: Indexes = (starts + sizes - sizes.cumsum()).repeat(sizes)
    joined += np.arange(len(joined))
    return joined


def groups(keys: Indexes) -> Iterator[tuple[int, Indexes]]:
    """Yield each distinct key with its positions, from the lowest key."""
    if not len(keys):
        return
    # numpy sorts 16-bit keys in linear time.
    order = np.argsort(keys.astype(np.uint16) if keys.max() < 1 << 16 else keys, kind="stable")
    ordered = keys[order]
    starts = [*np.flatnonzero(run_starts(ordered)).tolist(), len(keys)]
    for start, stop in pairwise(starts):
        yield int(ordered[start]), order[start:stop]


def sorted_distinct(values: Floats) -> Floats:
    """Return `np.unique(values)` for numbers without NaN, with less overhead."""
    values = np.sort(values)
    return values[run_starts(values)]


def places_in(ordered: Floats, values: Floats) -> Indexes:
    """Return `ordered.searchsorted(values)`, faster where many values repeat a few known ones."""
    if len(values) < 4096 or not 0 < len(ordered) <= 4096:
        return ordered.searchsorted(values)

    def hashed(numbers: Floats) -> Indexes:
        mixed = np.ascontiguousarray(numbers).view(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        slots: Indexes = (mixed >> np.uint64(48)).view(np.int64)
        return slots

    guesses = np.zeros(1 << 16, np.int16)
    guesses[hashed(ordered)] = np.arange(len(ordered))
    places: Indexes = guesses.take(hashed(values)).astype(np.intp)
    wrong = np.flatnonzero(ordered.take(places) != values)
    places[wrong] = ordered.searchsorted(values[wrong])
    return places


def once_each(answer: Callable[[Array], Floats], values: Array) -> Floats:
    """Return `answer(values)`, which is classes by values, but ask for each distinct value once."""
    if len(values) <= 1:
        return answer(values)
    if values.dtype.kind == "O":
        order: dict[str, int] = {}
        inverse = np.array([order.setdefault(text, len(order)) for text in values.tolist()])
        distinct = np.array(list(order), object)
    else:
        distinct = sorted_distinct(values)
        if len(distinct) == len(values):
            return answer(values)
        inverse = places_in(distinct, values)
    return answer(distinct).take(inverse, axis=1)
