"""Keeping what was computed to predict a row, since that row is mostly learned next."""

from operator import is_
from typing import Any

from nbframe.arrays import Array, Floats
from nbframe.classifier.matrix import Matrix


class LastRow:
    """An answer for one row. It holds until one of the matrix's tables changes."""

    def __init__(self, matrix: Matrix, values: list[Array], answer: Floats) -> None:
        self.answer, self._tables = answer, matrix.all_tables
        self._caches, self._key = self._present_caches(), key_of(values)

    def is_same(self, values: list[Array]) -> bool:
        """Tell whether the answer holds for these values."""
        return self._key == key_of(values) and all(map(is_, self._present_caches(), self._caches))

    def _present_caches(self) -> list[object]:
        # A change gives a table a new cache. One without a cache may change at any time.
        return [table.cache if hasattr(table, "cache") else object() for table in self._tables]


def key_of(values: list[Array]) -> list[Any]:
    """Return something that is equal for equal rows, whatever is missing in them."""
    return [each.tolist() if each.dtype.hasobject else each.tobytes() for each in values]
