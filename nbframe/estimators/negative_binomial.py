"""The negative binomial distribution."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.estimators.handle import TableEstimator, number
from nbframe.estimators.tables.linear import shrunk_mean
from nbframe.estimators.tables.moments import MomentsTable


class NegativeBinomialTable(MomentsTable):
    """The formulas of `NegativeBinomialEstimator`."""

    def derive(self, *state: Floats) -> tuple[Floats, ...]:
        weight, own_mean = state[:2]
        mean = np.maximum(shrunk_mean(weight, weight * own_mean), 1e-9)
        # The family has no variance at or below the mean; just above it, it is all but Poisson.
        variance = np.maximum(self.fitted(*state)[1], 1.001 * mean)
        return mean**2 / (variance - mean), mean / variance

    def log_density(self, statistic: Array, *parameters: Floats) -> Floats:
        from scipy.special import betaln

        size, share = parameters
        ways = -betaln(size, statistic + 1) - np.log(size + statistic)
        logs: Floats = ways + size * np.log(share) + statistic * np.log1p(-share)
        return logs

    def describe(self, attribute: int) -> dict[Any, Sequence[Any] | Array]:
        size, share = (parameter[:, attribute] for parameter in self.parameters)
        mean = size * (1 - share) / share
        return {"mean": mean, "variance": mean / share, "weight": self.state[0][:, attribute]}


@attrs.define(slots=False, eq=False)
class NegativeBinomialEstimator(TableEstimator):
    """Counts that vary more than a Poisson's, fitted by their mean and variance.

    With m the mean and v the variance, it has size m^2 / (v - m) and success probability m / v.
    The mean is `PoissonEstimator`'s, and the variance is `NormalEstimator`'s.

    >>> visits = NegativeBinomialEstimator()
    >>> visits.add_values([0, 4], [1.0, 1.0])
    >>> round(visits.get_probability(0), 4)  # The size is 2, so (2 / 4) ** 2.
    0.25
    """

    shrinkage: float = number(3.0, least=0)

    support = "count"
    table_class = NegativeBinomialTable
