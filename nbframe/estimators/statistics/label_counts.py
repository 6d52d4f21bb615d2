"""The weight of each label in each cell."""

from typing import Any, NamedTuple, Self

import numpy as np

from nbframe.arrays import ALL, Array, Floats, Indexes, Mask, known_values, padded
from nbframe.estimators.statistics.base import Pairing, Statistics
from nbframe.estimators.statistics.batches import Batch
from nbframe.estimators.statistics.counts import scale_counts
from nbframe.estimators.statistics.unlearning import add_checked


class SeenLabels(NamedTuple):
    """What is known about some labels that are to be scored. Classes are the first axis."""

    #: The weight of the label in each class.
    count: Floats  # type: ignore[assignment]
    #: The weight of all its attribute's labels in each class.
    weight: Floats
    #: How many labels its attribute has.
    labels: Indexes


class LabelCounts(Statistics):
    """Keeps a count for each class and label. A family is given `SeenLabels`.

    `counts` is classes by *keys*. Each attribute owns a run of keys that starts at its entry in
    `offsets`, with spare room once it has grown. The last key belongs to no label: missing values
    use it. `weight` is classes by attributes.
    """

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.counts, self.weight = np.zeros((0, 1)), np.zeros((0, 0))
        self.offsets, self.label_counts = np.zeros(1, np.intp), np.zeros(0, np.intp)
        self.stand_in = 0.0

    def seen(self, attributes: Indexes, labels: Array) -> SeenLabels:
        """Look up labels by their indexes. `attributes` says whose each one is."""
        keys = self.offsets.take(attributes) + labels.astype(np.intp)
        weight = self.weight.take(attributes, axis=1)
        return SeenLabels(
            self.counts.take(keys, axis=1), weight, self.label_counts.take(attributes)
        )

    def learn_row(self, values: Array, class_index: int, weight: float) -> None:
        keys, known = self.offsets[:-1] + values, known_values(values)
        self.counts[class_index][(keys if known is None else keys[known]).astype(np.intp)] += weight
        self.weight[class_index] += weight if known is None else known * weight

    def learn(self, batch: Batch) -> None:
        cells = batch.values.astype(np.intp)
        cells += self.offsets[:-1][batch.span][batch.attributes]
        cells += batch.classes * self.counts.shape[1]
        weights = np.broadcast_to(batch.weights, cells.shape)
        np.add.at(self.counts.reshape(-1), cells.ravel(), weights.ravel())
        self.weight[:, batch.span] += batch.weight()

    def keys(self, span: slice, values: Floats) -> Indexes:
        """Return the key of each value in an array of attributes by rows."""
        offsets = self.offsets[:-1][span, None]
        if known_values(values) is not None:
            values = np.fmin(values, (self.offsets[-1] - offsets).astype(np.float64))
        keys: Indexes = values.astype(np.intp, order="C")
        keys += offsets
        return keys

    def counts_of(self, attribute: int) -> Floats:
        """Return a view of one attribute's counts: classes by labels."""
        start = self.offsets[attribute]
        return self.counts[:, start : start + self.label_counts[attribute]]

    def resize(self, classes: int, label_counts: Indexes) -> None:
        # The array is shared with the table, so that both always know the number of labels.
        self.shape, self.label_counts = (classes, len(label_counts)), label_counts
        np.maximum(label_counts, getattr(self.estimator, "labels", 0), out=label_counts)
        room = np.maximum(label_counts[len(self.offsets) - 1 :], 1)
        self.offsets = np.concatenate([self.offsets, self.offsets[-1] + room.cumsum()])
        self.counts = padded(self.counts, (classes, int(self.offsets[-1]) + 1))
        self.weight = padded(self.weight, self.shape)

    def add_labels(self, attribute: int, count: int) -> None:
        """Give an attribute at least this many labels."""
        self.label_counts[attribute] = max(count, self.label_counts[attribute])
        start, end = self.offsets[attribute : attribute + 2]
        if count > end - start:
            more = count + count // 2 - (end - start)
            self.counts = np.ascontiguousarray(np.insert(self.counts, [end] * more, 0, axis=1))
            self.offsets[attribute + 1 :] += more

    def keep_labels(self, attribute: int, kept: Mask) -> None:
        """Drop an attribute's labels that are not marked, and move the others up."""
        counts = self.counts_of(attribute)
        staying = counts[:, kept]
        counts[:] = padded(staying, counts.shape)
        self.label_counts[attribute] = staying.shape[1]
        self.weight[:, attribute] = staying.sum(axis=1)

    def merge(self, other: Self, pairing: Pairing) -> None:
        for theirs, ours in pairing.attribute_pairs():
            more = other.counts_of(theirs)[pairing.their_classes]
            labels = pairing.labels.get(theirs, np.arange(more.shape[1]))
            self.add_labels(ours, int(labels.max(initial=-1)) + 1)
            counts, cells = self.counts_of(ours), (pairing.classes[:, None], labels)
            counts[cells] = add_checked(counts[cells], more[:, : len(labels)], ours)
            self.weight[:, ours] = counts.sum(axis=1)

    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        start, stop, _ = span.indices(self.shape[1])
        scale_counts(self.counts[classes, self.offsets[start] : self.offsets[stop]], factor)
        scale_counts(self.weight[classes, span], factor)

    def summary(self, attribute: int) -> dict[str, Any]:
        counts = self.counts_of(attribute)
        return {"weight": counts.sum(axis=1), "counts": dict(enumerate(counts.T))}

    def get_state(self) -> dict[str, Any]:
        return {"counts": list(map(self.counts_of, range(self.shape[1]))), "totals": self.weight}

    def set_state(self, state: dict[str, Any]) -> None:
        for attribute, counts in zip(range(self.shape[1]), state["counts"], strict=True):
            self.add_labels(attribute, counts.shape[1])
            self.counts_of(attribute)[:] = counts
        self.weight = state["totals"].reshape(self.shape)
