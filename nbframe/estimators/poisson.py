"""The Poisson distribution."""

from typing import Any

import numpy as np

from nbframe.arrays import Floats
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.statistics.counts import smoothed_mean
from nbframe.estimators.statistics.sums import Sums


class PoissonEstimator(ArrayEstimator):
    """Counts of independent events: P(k) = rate^k * exp(-rate) / k!.

    The rate is the class's mean, smoothed with one pseudo-observation at the mean of all classes.

    >>> calls = PoissonEstimator()
    >>> calls.add_value(3, weight=2.0)
    >>> round(calls.get_probability(0), 4)  # exp(-3)
    0.0498
    """

    support = "count"
    statistics = Sums
    shortcut = "line"
    cautious = True

    def parameters(self, seen: Sums) -> tuple[Floats, Floats]:
        rate = smoothed_mean(seen.weight, seen.total)
        return np.log(rate), -rate

    def log_density(self, x: Floats, slope: Floats, offset: Floats) -> Any:
        from scipy.special import gammaln

        return slope * x + offset - gammaln(x + 1)

    def figures(self, seen: Sums, slope: Floats, offset: Floats) -> dict[str, Any]:
        return {"rate": -offset, "weight": seen.weight}
