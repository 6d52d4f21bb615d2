"""The exponential distribution."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.estimators.handle import TableEstimator
from nbframe.estimators.tables.linear import LinearTable, shrunk_mean


class ExponentialTable(LinearTable):
    """The formulas of `ExponentialEstimator`."""

    def derive(self, *state: Floats) -> tuple[Floats, ...]:
        weight, total = state
        # Zeros alone have no scale, and must favour no class.
        rate = np.where(total.any(axis=0), 1 / shrunk_mean(weight, total), 1.0)
        return -rate, np.log(rate)

    def describe(self, attribute: int) -> dict[Any, Sequence[Any] | Array]:
        mean = -1 / self.parameters[0][:, attribute]
        return {"mean": mean, "weight": self.state[0][:, attribute]}


@attrs.define(slots=False, eq=False)
class ExponentialEstimator(TableEstimator):
    """Waiting times and the like: p(x) = exp(-x / mean) / mean.

    The mean is the class's, with one made-up row at the mean of all classes.

    >>> waits = ExponentialEstimator()
    >>> waits.add_values([1.0, 3.0], [1.0, 1.0])
    >>> round(waits.get_probability(0.0), 4)
    0.5
    """

    support = "nonnegative"
    table_class = ExponentialTable
