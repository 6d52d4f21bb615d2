"""The log-normal distribution."""

from typing import Any

import numpy as np

from nbframe.arrays import Floats
from nbframe.estimators.normal import NormalEstimator
from nbframe.estimators.statistics.moments import Moments


class LogNormalEstimator(NormalEstimator):
    """Positive, skewed amounts, such as prices: `NormalEstimator` on their logarithms.

    >>> prices = LogNormalEstimator()
    >>> prices.add_values([np.exp(-1), np.exp(1)], [1.0, 1.0])
    >>> round(prices.get_probability(1.0), 4)  # The logarithms have mean 0 and variance 1.
    0.3989
    """

    support = "positive"
    shortcut = "parabola"

    def transform(self, x: Floats) -> Any:
        return np.log(x)

    def log_density(self, x: Floats, *parameters: Floats) -> Any:
        logs = np.log(x)
        return super().log_density(logs, *parameters) - logs

    def figures(self, seen: Moments, *parameters: Floats) -> dict[str, Any]:
        figures = super().figures(seen, *parameters).items()
        return {name if name == "weight" else f"{name} of log": each for name, each in figures}
