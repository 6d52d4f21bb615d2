"""The exponential distribution."""

from typing import Any

import numpy as np

from nbframe.arrays import Floats
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.statistics.counts import smoothed_mean
from nbframe.estimators.statistics.sums import Sums


class ExponentialEstimator(ArrayEstimator):
    """Waiting times and the like: p(x) = exp(-x / mean) / mean.

    The class's mean is smoothed with one pseudo-observation at the mean of all classes.

    >>> waits = ExponentialEstimator()
    >>> waits.add_values([1.0, 3.0], [1.0, 1.0])
    >>> round(waits.get_probability(0.0), 4)
    0.5
    """

    support = "nonnegative"
    statistics = Sums
    shortcut = "line"
    cautious = True

    def parameters(self, seen: Sums) -> tuple[Floats, Floats]:
        # An attribute that is always 0 has no scale, and must favour no class.
        rate = np.where(seen.total.any(axis=0), 1 / smoothed_mean(seen.weight, seen.total), 1.0)
        return -rate, np.log(rate)

    def log_density(self, x: Floats, slope: Floats, offset: Floats) -> Any:
        return slope * x + offset

    def figures(self, seen: Sums, slope: Floats, offset: Floats) -> dict[str, Any]:
        return {"mean": -1 / slope, "weight": seen.weight}
