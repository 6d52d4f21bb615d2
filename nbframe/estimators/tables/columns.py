"""The base of tables that work one attribute at a time."""

from abc import abstractmethod
from collections.abc import Callable, Iterable

import numpy as np

from nbframe.arrays import Array, Floats, Indexes, row_blocks
from nbframe.estimators.tables.batches import Batch, Column, groups
from nbframe.estimators.tables.table import TILE, Table


class ColumnTable(Table):
    """A family writes `learn_column` and `column_log_probabilities`."""

    @abstractmethod
    def learn_column(self, column: Column) -> None:
        """Learn one attribute's values."""

    @abstractmethod
    def column_log_probabilities(self, attribute: int, values: Array) -> Floats:
        """Return classes by values."""

    def tiles(self, rows: int) -> list[tuple[slice, slice]]:
        classes, attributes = self.shape
        spans = row_blocks(attributes, TILE // max(rows * classes, 1))
        blocks = row_blocks(rows, 256 * TILE // max(classes, 1))
        return [(span, block) for block in blocks for span in spans]

    def learn(self, batch: Batch) -> None:
        for column in batch.columns():
            self.learn_column(column)

    def log_probabilities(self, attributes: Indexes, values: Array) -> Floats:
        return self.by_attribute(self.column_log_probabilities, attributes, values)

    def by_attribute(
        self, answer: Callable[[int, Array], Floats], attributes: Indexes, values: Array
    ) -> Floats:
        """Gather the answers of a method that takes one attribute's values."""
        answers = np.empty((len(self.classes), *values.shape))
        parts: Iterable[tuple[int, Indexes | slice | int]]
        if values.ndim == 2:
            parts = zip(attributes[:, 0].tolist(), range(len(values)), strict=True)
        elif attributes is self.indexes:
            parts = enumerate(row_blocks(len(values), 1))
        else:
            parts = groups(attributes)
        for attribute, at in parts:
            answers[:, at] = answer(attribute, values[at])
        return answers


def places_in(ordered: Floats, values: Floats) -> Indexes:
    """Do as `searchsorted`, several times faster where many values are among a few known ones."""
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
    """Call `answer`, which gives classes by values, on the distinct values only."""
    if len(values) <= 1:
        return answer(values)
    if values.dtype.kind == "O":
        order: dict[str, int] = {}
        inverse = np.array([order.setdefault(text, len(order)) for text in values.tolist()])
        distinct = np.array(list(order), object)
    else:
        ordered = np.sort(values)
        distinct = ordered[np.concatenate([[True], ordered[1:] != ordered[:-1]])]
        if len(distinct) == len(values):
            return answer(values)
        inverse = places_in(distinct, values)
    return answer(distinct).take(inverse, axis=1)
