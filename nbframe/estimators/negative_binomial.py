"""The negative binomial distribution."""

from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Floats
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.normal import mean_and_variance
from nbframe.estimators.settings import number
from nbframe.estimators.statistics.counts import smoothed_mean
from nbframe.estimators.statistics.moments import Moments


@attrs.define(slots=False, eq=False, repr=False)
class NegativeBinomialEstimator(ArrayEstimator):
    """Counts with more variance than a Poisson distribution has, fitted by their mean and variance.

    With m the mean and v the variance, it has size m^2 / (v - m) and success probability m / v.
    The mean is `PoissonEstimator`'s, and the variance is `NormalEstimator`'s.

    >>> visits = NegativeBinomialEstimator()
    >>> visits.add_values([0, 4], [1.0, 1.0])
    >>> round(visits.get_probability(0), 4)  # The size is 2, so (2 / 4) ** 2.
    0.25
    """

    shrinkage: float = number(3.0, least=0)

    support = "count"
    statistics = Moments
    cautious = True

    def parameters(self, seen: Moments) -> tuple[Floats, Floats]:
        mean = np.maximum(smoothed_mean(seen.weight, seen.weight * seen.mean), 1e-9)
        # The variance must be above the mean. Just above it, the distribution is nearly Poisson.
        variance = np.maximum(mean_and_variance(seen, self.shrinkage)[1], 1.001 * mean)
        return mean**2 / (variance - mean), mean / variance

    def log_density(self, x: Floats, size: Floats, success: Floats) -> Any:
        from scipy.special import betaln

        log_ways = -betaln(size, x + 1) - np.log(size + x)
        return log_ways + size * np.log(success) + x * np.log1p(-success)

    def figures(self, seen: Moments, size: Floats, success: Floats) -> dict[str, Any]:
        mean = size * (1 - success) / success
        return {"mean": mean, "variance": mean / success, "weight": seen.weight}
