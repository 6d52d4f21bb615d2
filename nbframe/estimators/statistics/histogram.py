"""The weight of each distinct value, or bin, in each class."""

from itertools import pairwise
from typing import Any, ClassVar, Self

import numpy as np

from nbframe.arrays import (
    ALL,
    Array,
    Floats,
    Indexes,
    Mask,
    class_sum,
    everywhere,
    known_values,
    padded,
    places_in,
    ranges,
    run_starts,
    sorted_distinct,
)
from nbframe.estimators.statistics.base import Pairing, Statistics
from nbframe.estimators.statistics.batches import Batch, Column, DenseBatch
from nbframe.estimators.statistics.counts import FADED, scale_counts
from nbframe.estimators.statistics.unlearning import add_checked
from nbframe.estimators.statistics.value_counts import Bins, bits_to_drop, snapped

# From this many rows, it pays to count a batch one attribute at a time.
_LONG_COLUMN = 256


class Histogram(Statistics):
    """Keeps the counts of up to 1,024 distinct values or bins for each attribute.

    A family is given the `ValueCounts` of several attributes at a time: `seen.values` is
    attributes by sorted values, and `seen.counts` is classes by the same. Its `log_density` takes
    `x` as attributes by rows, and returns classes by attributes by rows.

    Past `limit` values, an attribute drops the fewest low bits that bring it back within the
    limit. That does not depend on the order of the values, so merging is exact.
    """

    limit: ClassVar[int | None] = 1024
    _bins: Bins

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self._bits = np.zeros(0, np.intp)
        self._store(_keys(np.zeros(0), np.zeros(0)), np.zeros((0, 0)))

    @property
    def bins(self) -> Bins:
        """All that it has learned. `values` is a new array whenever the set of bins has changed."""
        if self._waiting:
            self._add_waiting()
        return self._bins

    def resize(self, classes: int, label_counts: Indexes) -> None:
        counts = self.bins.counts[:, :-1]
        self.shape = classes, len(label_counts)
        self._bits = padded(self._bits, self.shape[1:]).astype(np.intp)
        self._store(self._keys[:-1], padded(counts, (classes, counts.shape[1])))

    def learn_row(self, values: Array, class_index: int, weight: float) -> None:
        bins, attributes = self.bins, np.arange(len(values))
        if (known := known_values(values)) is not None:
            attributes, values = attributes[known], values[known]
        keys = self._snapped_keys(attributes, self.estimator.transform(values))
        places = self._keys.searchsorted(keys)
        if not everywhere(found := self._keys[places] == keys):
            new = ~found
            if self.limit and bins.sizes[attributes[new]].max() >= self.limit:
                classes, weights = np.full(len(keys), class_index), np.full(len(keys), weight)
                self._wait(keys, classes, np.arange(len(keys)), weights)
                return
            self._insert(keys[new], places[new].tolist())
            places = self._keys.searchsorted(keys)
        self._bins.counts[class_index][places] += weight

    def learn(self, batch: Batch) -> None:
        if isinstance(batch, DenseBatch) and len(batch.classes) >= _LONG_COLUMN:
            for column in batch.columns():
                self._learn_column(column)
            return
        attributes, values, classes, weights = batch.entries()
        values = snapped(self.estimator.transform(values), self._bits[attributes])
        # Whole numbers sort several times faster than the keys themselves.
        distinct = sorted_distinct(values)
        codes = attributes * len(distinct) + places_in(distinct, values)
        codes, places = np.unique(codes, return_inverse=True)
        keys, moves = self._fitted(_keys(codes // len(distinct), distinct[codes % len(distinct)]))
        self._wait(keys, classes, moves[places], weights)

    def merge(self, other: Self, pairing: Pairing) -> None:
        theirs, attributes = other.bins, pairing.attributes
        sizes = theirs.sizes[pairing.their_attributes]
        places = ranges(theirs.starts[pairing.their_attributes], sizes)
        counts = np.zeros((self.shape[0], len(places)))
        counts[pairing.classes] = theirs.counts[pairing.their_classes[:, None], places]
        used = counts.any(axis=0)
        keys = _keys(attributes.repeat(sizes), theirs.values[places])
        their_bits = theirs.bits[pairing.their_attributes]
        self._bits[attributes] = np.maximum(self.bins.bits[attributes], their_bits)
        self._waiting.append((keys[used], counts[:, used]))
        self._add_waiting()

    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        bins = self.bins
        sizes, bits = bins.sizes[span], bins.bits[span]
        if not len(sizes):
            return
        own = slice(first := bins.starts[span][0], first + sizes.sum())
        scale_counts(bins.counts[classes, own], factor)
        weights = np.abs(class_sum(bins.counts[:, own]))
        forgets = 0 <= factor < 1 and self.limit and bits.any()
        if not everywhere(kept := weights >= FADED if forgets else weights > 0):
            kept |= (weights > 0) & (bits == 0).repeat(sizes)  # Only bins fade; exact values stay.
            self._keep(own, kept)
        if forgets and self.limit:  # If few bins are left, use exact values again.
            bits[self._bins.sizes[span] < self.limit // 4] = 0

    def summary(self, attribute: int) -> dict[str, Any]:
        seen = self.bins.of(np.array([attribute]))
        counts, mean = seen.counts[:, 0], seen.means()
        weight, squares = counts.sum(axis=1), np.vecdot(counts, np.square(seen.values - mean))
        return {"weight": weight, "mean": mean[:, 0], "std": np.sqrt(squares / weight)}

    def get_state(self) -> dict[str, Any]:
        values, counts, starts, sizes, bits = self.bins
        spans = map(slice, starts.tolist(), (starts + sizes).tolist())
        return {
            "histograms": [
                {"values": values[own], "counts": counts[:, own].copy(), "dropped_bits": dropped}
                for own, dropped in zip(spans, bits.tolist(), strict=True)
            ]
        }

    def set_state(self, state: dict[str, Any]) -> None:
        keys, counts = [], []
        for attribute, saved in zip(range(self.shape[1]), state["histograms"], strict=True):
            self._bits[attribute] = saved["dropped_bits"]
            keys.append(_keys(attribute, saved["values"]))
            counts.append(saved["counts"].reshape(self.shape[0], len(saved["values"])))
        self._store(np.concatenate(keys), np.concatenate(counts, axis=1))

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._bins = self._bins._replace(values=self._keys.imag, bits=self._bits)

    # Batches are counted apart and wait, because each change to the set of bins copies them all.

    def _learn_column(self, column: Column) -> None:
        attribute = column.attribute
        values = snapped(self.estimator.transform(column.values), self._bits[attribute])
        distinct = sorted_distinct(values)
        if self.limit and len(distinct) > self.limit:
            bits = self._bits[attribute] = bits_to_drop(distinct, self.limit)
            values, distinct = snapped(values, bits), sorted_distinct(snapped(distinct, bits))
        places = places_in(distinct, values)
        self._wait(_keys(attribute, distinct), column.classes, places, column.weights)

    def _wait(self, keys: Array, classes: Indexes, places: Indexes, weights: Floats) -> None:
        """Count weights, each at a class and at a place among the keys."""
        self._waiting.append((keys, _tally((self.shape[0], len(keys)), classes, places, weights)))
        self._room -= (len(keys) + 16) * self.shape[0]
        if self._room < 0:
            self._add_waiting()

    def _add_waiting(self) -> None:
        """Add the waiting counts to the bins. In unlearning, they are negative."""
        old = self._bins.counts[:, :-1]
        keys = np.concatenate([self._keys[:-1], *(keys for keys, _ in self._waiting)])
        new = np.concatenate([counts for _, counts in self._waiting], axis=1)
        keys, places = self._fitted(keys)
        shape, classes = (self.shape[0], len(keys)), np.arange(self.shape[0])[:, None]
        change = _tally(shape, classes, places[old.shape[1] :], new)
        counts = add_checked(_tally(shape, classes, places[: old.shape[1]], old), change, keys.real)
        used = counts.any(axis=0)
        self._store(keys[used], counts.compress(used, axis=1))

    def _fitted(self, keys: Array) -> tuple[Array, Indexes]:
        """Drop bits until the keys fit the limit. Return the distinct keys, and their places."""
        keys = self._snapped_keys(keys.real.astype(np.intp), keys.imag)
        order = keys.argsort(kind="stable")  # They come in sorted runs.
        keys, places = keys[order], np.empty_like(order)
        is_first = run_starts(keys)
        keys, places[order] = keys[is_first], is_first.cumsum() - 1
        sizes = np.bincount(keys.real.astype(np.intp))
        if not self.limit or sizes.max(initial=0) <= self.limit:
            return keys, places
        ends = sizes.cumsum()
        for attribute in np.flatnonzero(sizes > self.limit):
            own = keys.imag[ends[attribute] - sizes[attribute] : ends[attribute]]
            self._bits[attribute] = bits_to_drop(own, self.limit)
        keys, moves = self._fitted(keys)
        return keys, moves[places]

    def _snapped_keys(self, attributes: Indexes, values: Floats) -> Array:
        return _keys(attributes, snapped(values, self._bits[attributes]))

    # Changes to the set of bins

    def _insert(self, keys: Array, places: list[int]) -> None:
        """Put an empty bin for each key before its place."""
        counts, all_keys, all_counts = self._bins.counts, list[Array](), list[Floats]()
        for index, (start, stop) in enumerate(pairwise([0, *places, None])):
            all_keys += self._keys[start:stop], keys[index : index + 1]
            all_counts += counts[:, start:stop], counts[:, -1:]
        self._set(np.concatenate(all_keys), np.concatenate(all_counts[:-1], axis=1))

    def _keep(self, span: slice, kept: Mask) -> None:
        """Drop the bins of a span that are not marked."""
        if not everywhere(kept):
            everything = np.ones(len(self._keys), bool)
            everything[span] = kept
            self._set(self._keys[everything], self._bins.counts.compress(everything, axis=1))

    def _store(self, keys: Array, counts: Floats) -> None:
        self._set(np.append(keys, np.inf), padded(counts, (len(counts), len(keys) + 1)))

    def _set(self, keys: Array, counts: Floats) -> None:
        edges = keys.searchsorted(_keys(np.arange(len(self._bits) + 1), -np.inf))
        bins = Bins(keys.imag, counts, edges[:-1], edges[1:] - edges[:-1], self._bits)
        waiting: list[tuple[Array, Floats]] = []
        # In one statement, so that Ctrl-C during a prediction cannot count a batch twice.
        self._keys, self._bins, self._waiting = keys, bins, waiting
        self._room = max(counts.size, 1 << 22)


def _keys(attributes: Any, values: Any) -> Array:
    """Pair attributes with values as complex numbers, which numpy sorts by one, then the other."""
    keys = np.empty(np.shape(values) or np.shape(attributes), np.complex128)
    keys.real, keys.imag = attributes, values
    return keys


def _tally(shape: tuple[int, int], classes: Indexes, places: Indexes, weights: Floats) -> Floats:
    counts = np.zeros(shape)
    np.add.at(counts.reshape(-1), (classes * shape[1] + places).ravel(), weights.ravel())
    return counts
