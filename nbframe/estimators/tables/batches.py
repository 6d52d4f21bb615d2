"""Training values for a table, in a dense and a sparse form with the same operations.

A table writes its learning formula once, with `weight`, `total` and `spread`, and so serves both.
"""

from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from nbframe.arrays import Array, Floats, Indexes, Mask, Sparse

# Summing by a matrix product costs a pass for each class, but a very fast one.
_MOST_CLASSES_FOR_PRODUCT = 64


def known_values(values: Array) -> Mask | None:
    """Mark the values that are not missing, or return None if that is all of them."""
    if values.dtype.kind == "O":
        known: Mask = np.not_equal(values, np.array(None))
        return None if known.all() else known
    probe = values.dot(values) if values.ndim == 1 else values.min(initial=0)
    return None if probe == probe else values == values


def filled(values: Floats, known: Mask | None) -> Floats:
    """Put 1, which every family takes, in the place of missing values."""
    # np.where branches on each value, and is several times slower on scattered gaps.
    return values if known is None else np.fmax(values, 0) + np.fmin(values, 0) + ~known


def groups(keys: Indexes) -> Iterator[tuple[int, Indexes]]:
    """Yield each distinct key with its positions, in order."""
    if not len(keys):
        return
    # numpy sorts 16-bit keys in linear time.
    order = np.argsort(keys.astype(np.uint16) if keys.max() < 1 << 16 else keys, kind="stable")
    ordered = keys[order]
    starts = [0, *(np.flatnonzero(ordered[1:] != ordered[:-1]) + 1).tolist(), len(keys)]
    for start, stop in pairwise(starts):
        yield int(ordered[start]), order[start:stop]


class Column(NamedTuple):
    """The training values of one attribute, none of them missing."""

    attribute: int
    values: Array
    classes: Indexes
    weights: Floats


class Block:
    """Dense values: the attributes in `span` by rows, with each row's class and weight."""

    def __init__(
        self, span: slice, values: Array, classes: Indexes, weights: Floats, class_count: int
    ) -> None:
        self.span, self.classes, self.row_weights = span, classes, weights
        self.shape = (class_count, len(values))
        self.attributes = np.arange(len(values))[:, None]
        self._given = values
        self._known = known_values(values)

    @cached_property
    def values(self) -> Floats:
        """The values, with a stand-in that has no weight for each missing one."""
        return filled(self._given, self._known)

    @property
    def weights(self) -> Floats:
        """The weights, in a shape that broadcasts with `values`."""
        return self.row_weights if self._known is None else self._known * self.row_weights

    def weight(self) -> Floats:
        """Sum the weights in each cell: classes by attributes."""
        if self._known is not None:
            return self._sum_by_class(self._known.astype(np.float64))
        by_class = np.bincount(self.classes, self.row_weights, self.shape[0])
        return by_class[:, None].repeat(self.shape[1], axis=1)

    def total(self, quantity: Array) -> Floats:
        """Sum a quantity, shaped like `values`, times the weights in each cell."""
        return self._sum_by_class(quantity if self._known is None else quantity * self._known)

    def spread(self, by_cell: Floats) -> Floats:
        """Give each value the figure of its cell, in a new array."""
        if self._given.strides[0] < self._given.strides[1]:  # Match the memory order.
            return by_cell.take(self.classes, axis=0).T
        return by_cell.T.take(self.classes, axis=1)

    def columns(self) -> Iterator[Column]:
        """Yield the values attribute by attribute."""
        for offset, values in enumerate(self._given):
            rows = slice(None) if self._known is None else np.flatnonzero(self._known[offset])
            attribute = (self.span.start or 0) + offset
            if len(kept := values[rows]):
                yield Column(attribute, kept, self.classes[rows], self.row_weights[rows])

    def _sum_by_class(self, quantity: Array) -> Floats:
        if self.shape[0] <= _MOST_CLASSES_FOR_PRODUCT:
            return self._membership @ quantity.T
        cells = self.classes * self.shape[1] + self.attributes
        return _sum_by_cell(cells.ravel(), (quantity * self.row_weights).ravel(), self.shape)

    @cached_property
    def _membership(self) -> Floats:
        membership = np.zeros((self.shape[0], len(self.classes)))
        membership[self.classes, np.arange(len(self.classes))] = self.row_weights
        return membership


class Entries:
    """Scattered values, each with its own attribute, class and weight. None is missing."""

    span = slice(None)

    def __init__(
        self,
        attributes: Indexes,
        values: Floats,
        classes: Indexes,
        weights: Floats,
        shape: tuple[int, int],
    ) -> None:
        self.attributes, self.values, self.classes = attributes, values, classes
        self.weights, self.shape = weights, shape
        self._cells = classes * shape[1] + attributes

    @classmethod
    def of_sparse(
        cls, matrix: Sparse, classes: Indexes, weights: Floats, class_count: int, zeros: bool
    ) -> "Entries":
        """Take the stored values and, with `zeros`, each cell's omitted ones as one value."""
        lengths, shape = np.diff(matrix.indptr), (class_count, matrix.shape[1])
        parts = [matrix.indices, matrix.data, classes.repeat(lengths), weights.repeat(lengths)]
        if zeros:
            cells = parts[2] * shape[1] + parts[0]
            # The count says whether any is omitted; a difference of weights may be rounding.
            count, weight = (
                np.bincount(classes, by_row, class_count)[:, None]
                - _sum_by_cell(cells, by_entry, shape)
                for by_row, by_entry in ((None, None), (weights, parts[3]))
            )
            owners, attributes = omitted = np.nonzero((count > 0) & (weight > 0))
            extra = [attributes, np.zeros(len(owners)), owners, weight[omitted]]
            parts = [np.concatenate(pair) for pair in zip(parts, extra, strict=True)]
        if (known := known_values(parts[1])) is not None:
            parts = [part[known] for part in parts]
        return cls(parts[0], parts[1], parts[2], parts[3], shape)

    def weight(self) -> Floats:
        """Sum the weights in each cell: classes by attributes."""
        return _sum_by_cell(self._cells, self.weights, self.shape)

    def total(self, quantity: Array) -> Floats:
        """Sum a quantity, shaped like `values`, times the weights in each cell."""
        return _sum_by_cell(self._cells, quantity * self.weights, self.shape)

    def spread(self, by_cell: Floats) -> Floats:
        """Give each value the figure of its cell, in a new array."""
        figures: Floats = by_cell.take(self._cells)
        return figures

    def columns(self) -> Iterator[Column]:
        """Yield the values attribute by attribute."""
        for attribute, at in groups(self.attributes):
            yield Column(attribute, self.values[at], self.classes[at], self.weights[at])


Batch: TypeAlias = Block | Entries


def _sum_by_cell(cells: Indexes, weights: Floats | None, shape: tuple[int, int]) -> Floats:
    sums = np.bincount(cells, weights, shape[0] * shape[1])
    return sums.astype(np.float64, copy=False).reshape(shape)
