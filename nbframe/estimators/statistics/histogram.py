"""The weight of each distinct value, or bin, in each class."""

from collections.abc import Callable
from typing import Any, ClassVar, Self

import numpy as np

from nbframe.arrays import Floats, Indexes, padded, places_in, sorted_distinct
from nbframe.estimators.statistics.base import ColumnStatistics
from nbframe.estimators.statistics.counts import FADED, scale_counts
from nbframe.estimators.statistics.unlearning import add_checked


def snapped(values: Floats, bits: int) -> Floats:
    """Drop the low bits of each float64, and move it to the middle of the bin that this makes."""
    values = values + 0.0  # Makes -0.0 and 0.0 the same.
    if bits:
        pattern = values.view(np.uint64)
        pattern &= np.uint64((1 << 64) - (1 << bits))
        pattern |= np.uint64(1 << (bits - 1))
    return values


class ValueCounts:
    """One attribute's distinct `values`, sorted, and their `counts`: classes by values.

    Past `limit` values, it drops the fewest low `bits` that bring it back within the limit. That
    does not depend on the order of the values, so merging is exact.
    """

    def __init__(
        self, attribute: int, transform: Callable[[Floats], Floats], limit: int | None
    ) -> None:
        self.attribute, self.transform, self.limit = attribute, transform, limit
        self.values, self.counts, self.bits = np.zeros(0), np.zeros((0, 0)), 0

    def resize(self, classes: int) -> None:
        self.counts = padded(self.counts, (classes, len(self.values)))

    def learn(self, values: Floats, classes: Indexes, weights: Floats) -> None:
        self._add(self.transform(values), classes, weights)

    def merge(self, other: Self, their_classes: Indexes, classes: Indexes) -> None:
        counts = other.counts[their_classes]
        owners, places = counts.nonzero()
        if other.bits > self.bits:
            self._coarsen(other.bits, np.zeros(0))
        self._add(other.values[places], classes[owners], counts[owners, places])

    def scale(self, factor: float, classes: slice) -> None:
        scale_counts(self.counts[classes], factor)
        if 0 <= factor < 1:
            self._drop_faded()
        self._drop_empty()

    def summary(self) -> dict[str, Any]:
        weight = self.counts.sum(axis=1)
        mean = self.counts @ self.values / weight
        squares = (self.counts * np.square(self.values - mean[:, None])).sum(axis=1)
        return {"weight": weight, "mean": mean, "std": np.sqrt(squares / weight)}

    def get_state(self) -> dict[str, Any]:
        return {"values": self.values, "counts": self.counts, "dropped_bits": self.bits}

    def set_state(self, state: dict[str, Any]) -> None:
        self.values, self.bits = state["values"], state["dropped_bits"]
        self.counts = state["counts"].reshape(len(self.counts), len(self.values))

    def _add(self, values: Floats, classes: Indexes, weights: Floats) -> None:
        """Count values. In unlearning, their weights are negative."""
        values = snapped(values, self.bits)
        places = places_in(self.values, values)
        if not len(self.values) or (self.values.take(places, mode="clip") != values).any():
            self._make_room(values)
            places = places_in(self.values, snapped(values, self.bits))
        if weights.min(initial=0) >= 0:
            np.add.at(self.counts.reshape(-1), classes * len(self.values) + places, weights)
        else:
            change = self._tally(classes, places, weights)
            self.counts = add_checked(self.counts, change, self.attribute)
            self._drop_empty()

    def _make_room(self, values: Floats) -> None:
        distinct, bits = sorted_distinct(np.concatenate([self.values, values])), self.bits
        if self.limit and len(distinct) > self.limit:
            # Neighbours share a bin once their highest differing bit is dropped.
            pattern = distinct.view(np.uint64)
            differences = np.partition(pattern[1:] ^ pattern[:-1], -self.limit)
            bits = int(differences[-self.limit]).bit_length()
        self._coarsen(bits, distinct)

    def _coarsen(self, bits: int, new_values: Floats) -> None:
        """Drop this many low bits, and give the new values a place."""
        self.bits = bits
        old = snapped(self.values, bits)
        self.values = sorted_distinct(np.concatenate([old, snapped(new_values, bits)]))
        classes = np.arange(len(self.counts))[:, None]
        self.counts = self._tally(classes, self.values.searchsorted(old), self.counts)

    def _drop_empty(self) -> None:
        if not (occupied := self.counts.any(axis=0)).all():
            self.values, self.counts = self.values[occupied], self.counts.compress(occupied, axis=1)

    def _drop_faded(self) -> None:
        """Empty the bins that forgetting has faded. If few are left, use exact values again."""
        if self.bits and self.limit:
            faded = self.counts.sum(axis=0) < FADED
            self.counts[:, faded] = 0
            if np.count_nonzero(~faded) < self.limit // 4:
                self.bits = 0

    def _tally(self, classes: Indexes, places: Indexes, weights: Floats) -> Floats:
        counts = np.zeros((len(self.counts), len(self.values)))
        np.add.at(
            counts.reshape(-1), (classes * len(self.values) + places).ravel(), weights.ravel()
        )
        return counts


class Histogram(ColumnStatistics):
    """Keeps the counts of up to 1,024 distinct values or bins for each attribute.

    A family is given one attribute's `ValueCounts` at a time.
    """

    saved_as = "histograms"
    limit: ClassVar[int | None] = 1024

    def new_column(self, attribute: int) -> ValueCounts:
        return ValueCounts(attribute, self.estimator.transform, self.limit)
