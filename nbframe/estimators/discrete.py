"""Counts of labels."""

import operator
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Array, Floats, Indexes, row_blocks
from nbframe.estimators.handle import TableEstimator, number
from nbframe.estimators.tables.arrays import learn_timeline
from nbframe.estimators.tables.batches import Batch, known_values
from nbframe.estimators.tables.counts import added, laplace, padded, scale_counts
from nbframe.estimators.tables.table import ALL, TILE, Pairing, Table
from nbframe.estimators.tables.timeline import Timeline


class DiscreteTable(Table):
    """The formulas of `DiscreteEstimator`.

    `counts` is classes by *keys*. Each attribute owns a run of keys, from its entry in `offsets`,
    with room to spare once it has grown. The last key is no label's; missing values use it.
    """

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.counts, self.totals = np.zeros((0, 1)), np.zeros((0, 0))
        self.offsets = np.zeros(1, np.intp)
        self._logs: Floats | None = None

    def resize(self) -> None:
        np.maximum(self.label_counts, self.estimator.labels, out=self.label_counts)
        room = np.maximum(self.label_counts[len(self.offsets) - 1 :], 1)
        self.offsets = np.concatenate([self.offsets, self.offsets[-1] + room.cumsum()])
        self.counts = padded(self.counts, (len(self.classes), int(self.offsets[-1]) + 1))
        self.totals, self._logs = padded(self.totals, self.shape), None

    def set_label_count(self, attribute: int, count: int) -> None:
        super().set_label_count(attribute, max(count, int(self.label_counts[attribute])))
        start, end = self.offsets[attribute : attribute + 2]
        if count > end - start:
            more = count + count // 2 - (end - start)
            self.counts = np.ascontiguousarray(np.insert(self.counts, [end] * more, 0, axis=1))
            self.offsets[attribute + 1 :] += more
        self._logs = None

    def keys_of(self, attribute: int) -> slice:
        """Return the keys of an attribute's labels."""
        return slice(
            self.offsets[attribute], self.offsets[attribute] + self.label_counts[attribute]
        )

    def learn(self, batch: Batch) -> None:
        cells = batch.values.astype(np.intp)
        cells += self.offsets[:-1][batch.span][batch.attributes]
        cells += batch.classes * self.counts.shape[1]
        weights = np.broadcast_to(batch.weights, cells.shape)
        # Clipping only ever moves the weightless stand-in for a missing value.
        np.minimum(cells, self.counts.size - 1, out=cells)
        np.add.at(self.counts.reshape(-1), cells.ravel(), weights.ravel())
        self.totals[:, batch.span] += batch.weight()
        self._logs = None

    def learn_row(self, values: Array, class_index: int, weight: float, span: slice = ALL) -> None:
        keys, known = self.offsets[:-1][span] + values, known_values(values)
        self.counts[class_index][(keys if known is None else keys[known]).astype(np.intp)] += weight
        self.totals[class_index, span] += weight if known is None else known * weight
        self._logs = None

    def probabilities(self, attributes: Indexes, values: Array) -> Floats:
        counts = self.counts.take(self.offsets.take(attributes) + values.astype(np.intp), axis=1)
        totals, labels = self.totals.take(attributes, axis=1), self.label_counts.take(attributes)
        return laplace(counts, totals, labels, self.estimator.alpha)

    def log_probabilities(self, attributes: Indexes, values: Array) -> Floats:
        return np.log(self.probabilities(attributes, values))

    def log_sums(self, span: slice, values: Array, exponents: Floats) -> Floats | None:
        if self._logs is None:
            if values.size < self.counts.shape[1] // 8:  # Too few to repay scoring every label.
                return None
            owners = self.indexes.repeat(np.diff(self.offsets))
            logs = self.log_probabilities(owners, np.arange(len(owners)) - self.offsets[owners])
            self._logs = np.concatenate([logs.T, np.zeros((1, len(self.classes)))])
        keys, sums = self._keys(span, values), np.empty((values.shape[1], len(self.classes)))
        for rows in row_blocks(len(sums), TILE // (len(keys) * len(self.classes))):
            terms = self._logs.take(keys[:, rows], axis=0)
            exponents.dot(terms.reshape(len(keys), -1), out=sums[rows].reshape(-1))
        return np.ascontiguousarray(sums.T)

    def replay(self, timeline: Timeline, values: Array) -> Floats:
        known, keys = known_values(values), self._keys(ALL, values).ravel()
        # Sorted by key, the earlier rows with a row's label stand just before it.
        order = keys.astype(np.min_scalar_type(self.offsets[-1])).argsort(kind="stable")
        rows = np.tile(np.arange(values.shape[1]), len(values)).take(order)
        running = np.zeros((len(self.classes), len(keys) + 1), timeline.weights.dtype)
        members = timeline.classes.take(rows) == np.arange(len(self.classes))[:, None]
        steps = members * timeline.weights.take(rows)
        np.add.accumulate(steps, axis=1, dtype=running.dtype, out=running[:, 1:])
        keys = keys.take(order)
        starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
        counts = self.counts[:, keys[starts]] - running[:, starts]
        counts = counts.repeat(np.diff(starts, append=len(keys)), axis=1)
        counts += running[:, :-1]
        if running.dtype.kind == "f":  # Rounding must not leave an absent label below 0.
            np.maximum(counts, 0, out=counts)
        places = np.empty_like(order)
        places[order] = np.arange(len(order))
        counts = timeline.faded(counts.take(places.reshape(values.shape), axis=1, mode="wrap"))
        totals = timeline.sums_before(*timeline.weight_steps(self.totals, known))
        logs = np.log(laplace(counts, totals, self.label_counts[:, None], self.estimator.alpha))
        learn_timeline(self, timeline, values)
        return logs if known is None else np.where(known, logs, 0.0)

    def _keys(self, span: slice, values: Floats) -> Indexes:
        offsets = self.offsets[:-1][span, None]
        if known_values(values) is not None:
            values = np.fmin(values, (self.offsets[-1] - offsets).astype(np.float64))
        keys: Indexes = values.astype(np.intp, order="C")
        keys += offsets
        return keys

    def merge(self, other: "DiscreteTable", pairing: Pairing) -> None:
        for theirs, ours in pairing.attribute_pairs():
            counts = other.counts[pairing.their_classes, other.keys_of(theirs)]
            labels = pairing.labels.get(theirs, np.arange(counts.shape[1]))
            self.set_label_count(ours, int(labels.max(initial=-1)) + 1)
            cells = pairing.classes[:, None], self.offsets[ours] + labels
            self.counts[cells] = added(self.counts[cells], counts[:, : len(labels)], ours)
            self.totals[:, ours] = self.counts[:, self.keys_of(ours)].sum(axis=1)

    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        start, stop, _ = span.indices(len(self.attributes))
        scale_counts(self.counts[classes, self.offsets[start] : self.offsets[stop]], factor)
        scale_counts(self.totals[classes, span], factor)
        self._logs = None

    def describe(self, attribute: int) -> dict[Any, Sequence[Any] | Array]:
        return dict(enumerate(self.counts[:, self.keys_of(attribute)].T))

    def get_state(self) -> dict[str, Any]:
        counts = [self.counts[:, self.keys_of(attribute)] for attribute in range(self.shape[1])]
        return {"counts": counts, "totals": self.totals}

    def set_state(self, state: dict[str, Any]) -> None:
        for attribute, counts in zip(range(self.shape[1]), state["counts"], strict=True):
            self.set_label_count(attribute, counts.shape[1])
            self.counts[:, self.keys_of(attribute)] = counts
        self.totals = state["totals"].reshape(self.shape)


@attrs.define(slots=False, eq=False)
class DiscreteEstimator(TableEstimator):
    """Labels, by their index: the default for nominal attributes.

    P(label) = (n + alpha) / (N + alpha * labels). In a model the attribute says how many labels
    there are. On its own it has `labels` of them, and more once a higher index is added.

    >>> sky = DiscreteEstimator(3)
    >>> sky.add_value(0, weight=2.0)
    >>> sky.get_probability(0), sky.get_probability(2)
    (0.6, 0.2)
    """

    labels: int = attrs.field(default=0, eq=False, converter=operator.index)
    alpha: float = number(1.0, least=0)

    support = "label"
    table_class = DiscreteTable
