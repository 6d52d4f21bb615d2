"""The normal distribution."""

from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Floats, everywhere
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.settings import number
from nbframe.estimators.statistics.moments import Moments

# As arrays, constants cost numpy half as much on one row's small arrays.
_ZERO, _ONE, _MINUS_HALF, _TWO_PI, _FLOOR = map(np.array, [0.0, 1.0, -0.5, 2 * np.pi, 1e-9])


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

    @property
    def cautious(self) -> bool:  # type: ignore[override]
        """Except in the textbook model, an attribute with few values is never sure."""
        return self.shrinkage > 0

    def parameters(self, seen: Moments) -> tuple[Floats, Floats, Floats]:
        mean, variance = mean_and_variance(seen, self.shrinkage)
        curvature, peak = _MINUS_HALF / variance, np.log(_TWO_PI * variance) * _MINUS_HALF
        if not everywhere(varies := variance > _ZERO):  # A constant attribute favours no class.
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
    pooled = (overall.squares + overall.variance) / (overall.weight + _ONE)
    variance = (seen.squares + shrinkage * pooled) / (seen.weight + shrinkage)
    mean, variance = seen.mean, np.maximum(variance, _FLOOR * overall.variance, out=variance)
    if odd := seen.oddities(overall):
        # A class that has not seen the attribute is taken to be like all classes together.
        mean = np.where(odd.empty, overall.mean, mean)
        variance = np.where(odd.empty, overall.variance, variance)
        # Each of 0 and 1 stands for an interval of width 1, whose variance is 1/12. Without that,
        # a flag that is rare in a class would count as almost impossible there.
        variance = (variance + odd.flag * (1 / 12 if shrinkage else 0)) * ~odd.constant
    return mean, variance
