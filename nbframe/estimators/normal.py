"""The normal distribution."""

from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Floats, everywhere
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.settings import number
from nbframe.estimators.statistics.counts import NEGLIGIBLE, TINY
from nbframe.estimators.statistics.moments import Moments


@attrs.define(slots=False, eq=False, repr=False)
class NormalEstimator(ArrayEstimator):
    """A bell curve: the default for numeric and date attributes.

    A cell's variance is (SS + shrinkage * pooled) / (n + shrinkage), where SS is its sum of squared
    deviations and `pooled` is the variance within all classes. So a class with few rows borrows
    from the others. `shrinkage=0` is the textbook model. A constant column gives 1 everywhere.

    >>> heights = NormalEstimator()
    >>> heights.add_values([1.0, 3.0], [1.0, 1.0])
    >>> round(heights.get_probability(2.0), 4)  # The mean is 2 and the variance 1.
    0.3989
    """

    shrinkage: float = number(3.0, least=0)

    statistics = Moments
    shortcut = "parabola"  # Optional, and only right for this shape of `log_density`.

    def parameters(self, seen: Moments) -> tuple[Floats, Floats, Floats]:
        mean, variance = mean_and_variance(seen, self.shrinkage)
        curvature, peak = -0.5 / variance, -0.5 * np.log(2 * np.pi * variance)
        if not everywhere(varies := variance > 0):  # A constant attribute favours no class.
            curvature, peak = np.where(varies, curvature, 0), np.where(varies, peak, 0)
        return mean, curvature, peak

    def log_density(self, x: Floats, mean: Floats, curvature: Floats, peak: Floats) -> Any:
        return np.square(x - mean) * curvature + peak

    def figures(self, seen: Moments, *parameters: Floats) -> dict[str, Any]:
        mean, variance = mean_and_variance(seen, self.shrinkage)
        return {"mean": mean, "std. dev.": np.sqrt(variance), "weight": seen.weight}


def mean_and_variance(seen: Moments, shrinkage: float) -> tuple[Floats, Floats]:
    """Return each cell's mean and variance. The variance is 0 only for a constant attribute."""
    overall = seen.overall()
    # One made-up row has the variance of all values. Without it, one row in each class would
    # show no spread at all, and overrule every other attribute.
    pooled = (overall.squares + overall.variance) / (overall.weight + 1)
    variance = (seen.squares + shrinkage * pooled) / (seen.weight + (shrinkage + TINY))
    mean, variance = seen.mean, np.maximum(variance, 1e-9 * overall.variance)
    if not everywhere(has_rows := seen.weight > NEGLIGIBLE):
        # A class that has not seen the attribute is taken to be like all classes together.
        mean = np.where(has_rows, mean, overall.mean)
        variance = np.where(has_rows, variance, overall.variance)
    if shrinkage and (flags := seen.flags(overall)) is not None:
        # Each of 0 and 1 stands for an interval of width 1, which has this variance. Otherwise a
        # flag that is rare in a class would count as almost impossible there.
        variance = variance + flags / 12
    return mean, variance * (overall.variance > 0)
