"""Weka's estimators for labels, and for numbers that are split into bins."""

from typing import Any, Self

import numpy as np

from nbframe.arrays import Array, Floats, Indexes
from nbframe.data import Attribute
from nbframe.errors import EstimatorError
from nbframe.estimators.cuts import bin_names, cut_points
from nbframe.estimators.statistics.counts import NEGLIGIBLE
from nbframe.estimators.statistics.unlearning import add_checked
from nbframe.weka.base import WekaEstimator, sum_in_order


class DiscreteEstimator(WekaEstimator):
    """Labels, by their index: P(label) = count / total. With `laplace`, counts start at 1.

    In a model, the attribute gives the number of labels. Outside a model, it starts with `labels`
    labels, and grows when a higher index is added.

    >>> sky = DiscreteEstimator(3, laplace=True)
    >>> sky.add_value(0, weight=2.0)
    >>> sky.counts, sky.get_probability(0)
    (array([3., 1., 1.]), 0.6)
    """

    support = "label"

    def __init__(self, labels: int = 0, laplace: bool = True) -> None:
        self.start = float(bool(laplace))
        self.counts, self.total = np.full(labels, self.start), labels * self.start

    def __repr__(self) -> str:
        return f"weka.DiscreteEstimator({len(self.counts)}, laplace={bool(self.start)})"

    def for_attribute(self, attribute: Attribute) -> Self:
        self._grow(len(attribute.labels))
        return self

    def _grow(self, labels: int) -> None:
        if labels > len(self.counts):
            self.renumber(np.arange(len(self.counts)), labels)

    def _indexes(self, values: Array) -> Indexes:
        indexes = np.asarray(values).astype(np.intp, copy=False)
        if indexes.min(initial=0) < 0:
            raise EstimatorError(f"a label's index is 0 or more, not {indexes.min()}.")
        return indexes

    def add_values(self, values: Array, weights: Floats) -> None:
        indexes = self._indexes(values)
        self._grow(int(indexes.max(initial=-1)) + 1)
        np.add.at(self.counts, indexes, weights)
        self.total = sum_in_order(self.total, weights)

    def probabilities(self, values: Array) -> Floats:
        counts: Floats = np.append(self.counts, 0.0).take(self._indexes(values), mode="clip")
        return counts / (self.total or 1.0)

    def renumber(self, indexes: Indexes, count: int) -> None:
        counts = np.full(count, self.start)
        counts[indexes] = self.counts[: len(indexes)]
        self.total += (count - len(self.counts)) * self.start
        self.counts = counts

    def merge(self, other: Self) -> None:
        self._grow(len(other.counts))
        change = np.pad(other.counts - other.start, (0, len(self.counts) - len(other.counts)))
        self._set_learned_counts(add_checked(self.counts - self.start, change, 0))

    def scale(self, factor: float) -> None:
        self._set_learned_counts((self.counts - self.start) * factor)

    def _set_learned_counts(self, learned: Floats) -> None:
        self.counts = learned + self.start
        self.total = float(self.counts.sum())

    def describe(self) -> dict[Any, Any]:
        return dict(enumerate(self.counts.tolist()))


class DiscretizedEstimator(DiscreteEstimator):
    """Laplace counts of numbers in bins, which a batch build cuts by Fayyad and Irani's method.

    A value equal to one of the `cuts` is in the lower bin. Without training rows there is one bin.

    >>> bins = DiscretizedEstimator().for_column([1.0, 3.0] * 8, [0, 1] * 8, [1.0] * 16)
    >>> bins.add_value(2.0)
    >>> bins.describe()
    {'(-inf, 2]': 2.0, '(2, inf]': 1.0}
    """

    support = "real"
    normalized = False

    def __init__(self) -> None:
        super().__init__(1)
        self.cuts = np.zeros(0)

    def __repr__(self) -> str:
        return f"weka.DiscretizedEstimator(cuts={self.cuts.tolist()})"

    def for_attribute(self, attribute: Attribute) -> Self:
        return self

    def for_column(self, values: Array, classes: Indexes, weights: Floats) -> Self:
        if len(values):
            distinct, places = np.unique(values, return_inverse=True)
            classes, weights, size = np.asarray(classes), np.asarray(weights), len(distinct)
            cells, weights = classes * size + places, weights * (weights > NEGLIGIBLE)
            counts = np.bincount(cells, weights, (classes.max() + 1) * size).reshape(-1, size)
            self.cuts = cut_points(distinct, counts, np.bincount(places))
            self._grow(len(self.cuts) + 1)
        return self

    def _indexes(self, values: Array) -> Indexes:
        return self.cuts.searchsorted(values)

    def merge(self, other: Self) -> None:
        if not np.array_equal(self.cuts, other.cuts):
            raise EstimatorError(f"{self!r} cannot merge with {other!r}: their bins differ.")
        super().merge(other)

    def describe(self) -> dict[Any, Any]:
        return dict(zip(bin_names(self.cuts), self.counts.tolist(), strict=True))
