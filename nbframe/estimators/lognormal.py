"""The log-normal distribution."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.estimators.handle import TableEstimator, number
from nbframe.estimators.normal import NormalTable


class LogNormalTable(NormalTable):
    """The formulas of `LogNormalEstimator`."""

    def statistic(self, values: Floats) -> Array:
        return np.log(values)

    def log_base(self, values: Floats) -> Floats:
        return -np.log(values)

    def describe(self, attribute: int) -> dict[Any, Sequence[Any] | Array]:
        figures = super().describe(attribute).items()
        return {name if name == "weight" else f"{name} of log": row for name, row in figures}


@attrs.define(slots=False, eq=False)
class LogNormalEstimator(TableEstimator):
    """Positive, skewed amounts, such as prices: `NormalEstimator` on their logarithms.

    >>> prices = LogNormalEstimator()
    >>> prices.add_values([np.exp(-1), np.exp(1)], [1.0, 1.0])
    >>> round(prices.get_probability(1.0), 4)  # The logarithms have mean 0 and variance 1.
    0.3989
    """

    shrinkage: float = number(3.0, least=0)

    support = "positive"
    table_class = LogNormalTable
