"""The table of families that count each distinct value, or bin, in each class."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from nbframe.arrays import Floats, Indexes
from nbframe.estimators.tables.batches import Column
from nbframe.estimators.tables.columns import ColumnTable, places_in
from nbframe.estimators.tables.counts import FADED, added, padded, scale_counts
from nbframe.estimators.tables.table import ALL, Pairing


def snapped(values: Floats, bits: int) -> Floats:
    """Move values to the middle of the bins that dropping the low bits of a float64 makes."""
    values = values + 0.0  # Makes -0.0 and 0.0 the same.
    if bits:
        pattern = values.view(np.uint64)
        pattern &= np.uint64((1 << 64) - (1 << bits))
        pattern |= np.uint64(1 << (bits - 1))
    return values


class Histogram:
    """One attribute's distinct values, sorted, and their weights: classes by values.

    Past `limit` values it drops the fewest low bits that bring it back within the limit. That
    does not depend on the order of the values, and so merges exactly.
    """

    def __init__(self, limit: int | None) -> None:
        self.values, self.counts = np.zeros(0), np.zeros((0, 0))
        self.limit, self.bits = limit, 0
        self.derived: Any = None

    def add(self, values: Floats, classes: Indexes, weights: Floats, attribute: int) -> None:
        """Count values, whose weights are negative in unlearning."""
        values = snapped(values, self.bits)
        at = places_in(self.values, values)
        if not len(self.values) or (self.values.take(at, mode="clip") != values).any():
            self._make_room(values)
            at = places_in(self.values, snapped(values, self.bits))
        if weights.min(initial=0) >= 0:
            np.add.at(self.counts.reshape(-1), classes * len(self.values) + at, weights)
        else:
            self.counts = added(self.counts, self._tally(classes, at, weights), attribute)
            self.drop_empty()
        self.derived = None

    def coarsen(self, bits: int, newcomers: Floats) -> None:
        """Drop this many low bits, and give more values a place."""
        self.bits = bits
        old = snapped(self.values, bits)
        self.values = _distinct(np.concatenate([old, snapped(newcomers, bits)]))
        classes = np.arange(len(self.counts))[:, None]
        self.counts = self._tally(classes, self.values.searchsorted(old), self.counts)
        self.derived = None

    def drop_empty(self) -> None:
        """Forget the values that no class has any weight at."""
        if not (occupied := self.counts.any(axis=0)).all():
            self.values, self.counts = self.values[occupied], self.counts.compress(occupied, axis=1)

    def drop_faded(self) -> None:
        """Free a grid of what forgetting has faded, and start it afresh if few bins stay."""
        if self.bits and self.limit:
            faded = self.counts.sum(axis=0) < FADED
            self.counts[:, faded] = 0
            if np.count_nonzero(~faded) < self.limit // 4:
                self.bits = 0

    def _make_room(self, values: Floats) -> None:
        distinct, bits = _distinct(np.concatenate([self.values, values])), self.bits
        if self.limit and len(distinct) > self.limit:
            # Neighbours share a bin once their highest differing bit is dropped.
            pattern = distinct.view(np.uint64)
            differences = np.partition(pattern[1:] ^ pattern[:-1], -self.limit)
            bits = int(differences[-self.limit]).bit_length()
        self.coarsen(bits, distinct)

    def _tally(self, classes: Indexes, at: Indexes, weights: Floats) -> Floats:
        counts = np.zeros((len(self.counts), len(self.values)))
        np.add.at(counts.reshape(-1), (classes * len(self.values) + at).ravel(), weights.ravel())
        return counts


def _distinct(values: Floats) -> Floats:
    values.sort()
    return values[np.concatenate([[True], values[1:] != values[:-1]])] if len(values) else values


class HistogramTable(ColumnTable):
    """A family writes `derive`, which is cached for each attribute, and how to score values."""

    limit: ClassVar[int | None] = 1024

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.histograms: list[Histogram] = []

    @abstractmethod
    def derive(self, histogram: Histogram) -> Any:
        """Turn one attribute's counts into parameters."""

    def statistic(self, values: Floats) -> Floats:
        """Return the function of the values that is counted in their place."""
        return values

    def parameters(self, attribute: int) -> Any:
        """Return an attribute's parameters, derived once after each change."""
        histogram = self.histograms[attribute]
        if histogram.derived is None:
            histogram.derived = self.derive(histogram)
        return histogram.derived

    def resize(self) -> None:
        self.histograms += [Histogram(self.limit) for _ in self.attributes[len(self.histograms) :]]
        for histogram in self.histograms:
            histogram.counts = padded(histogram.counts, (len(self.classes), len(histogram.values)))
            histogram.derived = None

    def learn_column(self, column: Column) -> None:
        attribute, values, classes, weights = column
        self.histograms[attribute].add(self.statistic(values), classes, weights, attribute)

    def merge(self, other: "HistogramTable", pairing: Pairing) -> None:
        for theirs, ours in pairing.attribute_pairs():
            source, target = other.histograms[theirs], self.histograms[ours]
            counts = source.counts[pairing.their_classes]
            classes, at = counts.nonzero()
            if source.bits > target.bits:
                target.coarsen(source.bits, np.zeros(0))
            target.add(source.values[at], pairing.classes[classes], counts[classes, at], ours)

    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        for histogram in self.histograms[span]:
            scale_counts(histogram.counts[classes], factor)
            if 0 <= factor < 1:
                histogram.drop_faded()
            histogram.drop_empty()
            histogram.derived = None

    def get_state(self) -> dict[str, Any]:
        return {
            "histograms": [
                {"values": each.values, "counts": each.counts, "dropped_bits": each.bits}
                for each in self.histograms
            ]
        }

    def set_state(self, state: dict[str, Any]) -> None:
        for histogram, saved in zip(self.histograms, state["histograms"], strict=True):
            histogram.values, histogram.bits = saved["values"], saved["dropped_bits"]
            histogram.counts = saved["counts"].reshape(len(self.classes), len(histogram.values))
            histogram.derived = None
