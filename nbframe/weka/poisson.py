"""Weka's Poisson estimator, which its classifier does not use."""

from typing import Self

import attrs
import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.estimators.statistics.unlearning import add_checked
from nbframe.weka.base import WekaEstimator, sum_in_order


@attrs.define(slots=False, eq=False)
class PoissonEstimator(WekaEstimator):
    """Counts: P(k) = rate^k * exp(-rate) / k!, where the rate is their plain mean.

    >>> calls = PoissonEstimator()
    >>> calls.add_value(3)
    >>> round(calls.get_probability(0), 4)
    0.0498
    """

    weight: float = attrs.field(default=0.0, init=False, repr=False)
    total: float = attrs.field(default=0.0, init=False, repr=False)

    support = "count"

    def add_values(self, values: Array, weights: Floats) -> None:
        self.weight = sum_in_order(self.weight, weights)
        self.total = sum_in_order(self.total, np.multiply(values, weights))

    def probabilities(self, values: Array) -> Floats:
        from scipy.special import gammaln, xlogy

        rate = self.total / self.weight if self.weight else 0.0
        masses: Floats = np.exp(xlogy(values, rate) - rate - gammaln(np.add(values, 1)))
        return masses

    def merge(self, other: Self) -> None:
        own, change = (np.array([each.weight, each.total]) for each in (self, other))
        self.weight, self.total = add_checked(own, change, 0).tolist()

    def scale(self, factor: float) -> None:
        self.weight *= factor
        self.total *= factor
