"""Training values, in a dense and a sparse form that have the same operations.

Statistics write their update once, with `weight`, `total` and `per_value`, and so learn from both.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple, TypeAlias

import numpy as np

from nbframe.arrays import Array, Floats, Indexes, Mask, Sparse, groups, known_values

# Summing by a matrix product costs a pass for each class, but a very fast one.
_MOST_CLASSES_FOR_PRODUCT = 64


def filled(values: Floats, known: Mask | None, stand_in: float) -> Floats:
    """Put a stand-in in the place of each NaN."""
    if known is None:
        return values
    # np.where branches on each value, and is several times slower on scattered gaps.
    result: Floats = np.fmax(values, 0) + np.fmin(values, 0) + ~known * stand_in
    return result


class Column(NamedTuple):
    """The training values of one attribute, none of them missing."""

    attribute: int
    values: Array
    classes: Indexes
    weights: Floats


class DenseBatch:
    """Dense values: the attributes in `span` by rows, with each row's class and weight."""

    def __init__(
        self,
        span: slice,
        values: Array,
        classes: Indexes,
        weights: Floats,
        class_count: int,
        stand_in: float,
    ) -> None:
        self.span, self.classes, self.row_weights = span, classes, weights
        self.shape = (class_count, len(values))
        self.attributes = np.arange(len(values))[:, None]
        self._given, self._stand_in = values, stand_in
        self._known = known_values(values)

    @cached_property
    def values(self) -> Floats:
        """The values. Each missing one is replaced by a stand-in that has no weight."""
        return filled(self._given, self._known, self._stand_in)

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

    def per_value(self, by_cell: Floats) -> Floats:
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

    def entries(self) -> tuple[Indexes, Floats, Indexes, Floats]:
        """Return the attribute, the value, the class and the weight of each known value."""
        offsets, rows = np.nonzero(self._given == self._given)
        values, attributes = self._given[offsets, rows], offsets + (self.span.start or 0)
        return attributes, values, self.classes[rows], self.row_weights[rows]

    def _sum_by_class(self, quantity: Array) -> Floats:
        if self.shape[0] <= _MOST_CLASSES_FOR_PRODUCT:
            product: Floats = self._membership.dot(quantity.T)  # Unlike @, it lets threads run.
            return product
        cells = self.classes * self.shape[1] + self.attributes
        amounts, count = (quantity * self.row_weights).ravel(), self.shape[0] * self.shape[1]
        sums: Floats = np.bincount(cells.ravel(), amounts, count).reshape(self.shape)
        return sums

    @cached_property
    def _membership(self) -> Floats:
        membership = np.zeros((self.shape[0], len(self.classes)))
        membership[self.classes, np.arange(len(self.classes))] = self.row_weights
        return membership


class SparseBatch:
    """The stored values of sparse rows, without the missing ones, each with its cell and weight.

    With `zeros`, the omitted zeros of each cell come as one more value, with their summed weight.
    """

    span = slice(None)

    def __init__(
        self, matrix: Sparse, classes: Indexes, weights: Floats, class_count: int, zeros: bool
    ) -> None:
        lengths, width = np.diff(matrix.indptr), matrix.shape[1]
        self.shape, self.values = (class_count, width), matrix.data
        self._cells = (classes * width).astype(np.int32).repeat(lengths)
        self._cells += matrix.indices
        self._weighted = zeros or not (weights == 1).all()
        self.weights = weights.repeat(lengths) if self._weighted else self._ones()
        if zeros:
            # Count them too, because a difference of weights may be only a rounding error.
            count = np.bincount(classes, None, class_count)[:, None] - self._sum(self._ones())
            weight = np.bincount(classes, weights, class_count)[:, None] - self.weight()
            omitted = np.flatnonzero((count > 0) & (weight > 0)).astype(np.int32)
            self._cells = np.append(self._cells, omitted)
            self.values = np.append(self.values, np.zeros(len(omitted)))
            self.weights = np.append(self.weights, weight.take(omitted))
        if (known := known_values(self.values)) is not None:
            parts = self._cells, self.values, self.weights
            self._cells, self.values, self.weights = (part[known] for part in parts)

    @cached_property
    def classes(self) -> Indexes:
        """Each value's class."""
        classes: Indexes = (self._cells // self.shape[1]).astype(np.intp)
        return classes

    @cached_property
    def attributes(self) -> Indexes:
        """Each value's attribute."""
        attributes: Indexes = self._cells - self.classes * self.shape[1]
        return attributes

    def weight(self) -> Floats:
        """Sum the weights in each cell: classes by attributes."""
        return self._sum(self.weights)

    def total(self, quantity: Array) -> Floats:
        """Sum a quantity, shaped like `values`, times the weights in each cell."""
        return self._sum(quantity * self.weights if self._weighted else quantity)

    def per_value(self, by_cell: Floats) -> Floats:
        """Give each value the figure of its cell, in a new array."""
        figures: Floats = by_cell.take(self._cells)
        return figures

    def columns(self) -> Iterator[Column]:
        """Yield the values attribute by attribute."""
        for attribute, at in groups(self.attributes):
            yield Column(attribute, self.values[at], self.classes[at], self.weights[at])

    def entries(self) -> tuple[Indexes, Floats, Indexes, Floats]:
        """Return the attribute, the value, the class and the weight of each known value."""
        return self.attributes, self.values, self.classes, self.weights

    def _ones(self) -> Floats:
        return np.broadcast_to(1.0, len(self.values))

    def _sum(self, amounts: Floats) -> Floats:
        from scipy.sparse import csr_array

        # Making a row with repeated indexes dense sums them, several times faster than bincount.
        row = np.ascontiguousarray(amounts), self._cells, np.array([0, len(amounts)], np.int32)
        sums: Floats = csr_array(row, (1, self.shape[0] * self.shape[1])).toarray()
        return sums.reshape(self.shape)


Batch: TypeAlias = DenseBatch | SparseBatch
