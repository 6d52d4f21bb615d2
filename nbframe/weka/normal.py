"""Weka's normal estimator."""

from typing import Any, Self

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.estimators.statistics.unlearning import add_checked
from nbframe.weka.base import RoundingEstimator, normal_mass, running_sums


class NormalEstimator(RoundingEstimator):
    """A normal distribution of rounded values, whose deviation is at least `precision / 6`.

    P(x) is its mass within half a step of the rounded x, divided by the step.

    >>> heat = NormalEstimator(precision=1.0)
    >>> heat.add_values([18.2, 21.7], [1.0, 1.0])
    >>> heat.mean, heat.deviation, round(heat.get_probability(20.3), 4)
    (20.0, 2.0, 0.1974)
    """

    waived_rules = ("far from zero",)  # Weka keeps raw sums, which lose the variance there.

    def __init__(self, precision: float | None = None) -> None:
        super().__init__(precision)
        self.weight = self.total = self.squares = self.spread = 0.0

    @property
    def mean(self) -> float:
        """The mean of the rounded values, or 0 while there are none."""
        return self.total / self.weight if self.weight else 0.0

    @property
    def deviation(self) -> float:
        """The standard deviation in use."""
        return max(self.spread, self.precision / 6)

    def add_values(self, values: Array, weights: Floats) -> None:
        values, weights = self.rounded(values), np.asarray(weights, np.float64)
        self._store_sums(
            running_sums(self.weight, weights),
            running_sums(self.total, values * weights),
            running_sums(self.squares, values * values * weights),
        )

    def _store_sums(self, weight: Floats, total: Floats, squares: Floats) -> None:
        """Store the last of the running sums, and the last deviation above 1e-10, as Weka does."""
        with np.errstate(divide="ignore", invalid="ignore"):
            spreads = np.sqrt(np.abs(squares - total / weight * total) / weight)
        if len(usable := spreads[spreads > 1e-10]):
            self.spread = float(usable[-1])
        self.weight, self.total, self.squares = weight.item(-1), total.item(-1), squares.item(-1)

    def probabilities(self, values: Array) -> Floats:
        distances = self.rounded(values) - self.mean
        return normal_mass(distances, self.precision, self.deviation) / self.precision

    def merge(self, other: Self) -> None:
        self.require_same_precision(other)
        weight = add_checked(np.array([self.weight]), np.array([other.weight]), 0)
        sums = np.array([[self.total + other.total], [self.squares + other.squares]])
        self.spread = 0.0
        self._store_sums(weight, *(sums if weight[0] else np.zeros((2, 1))))

    def scale(self, factor: float) -> None:
        self.weight *= factor
        self.total *= factor
        self.squares *= factor

    def describe(self) -> dict[Any, Any]:
        return {
            "mean": self.mean,
            "std. dev.": self.deviation,
            "weight sum": self.weight,
            "precision": self.precision,
        }
