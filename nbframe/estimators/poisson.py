"""The Poisson distribution."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.estimators.handle import TableEstimator
from nbframe.estimators.tables.linear import LinearTable, shrunk_mean


class PoissonTable(LinearTable):
    """The formulas of `PoissonEstimator`."""

    def derive(self, *state: Floats) -> tuple[Floats, ...]:
        rate = shrunk_mean(*state)
        return np.log(rate), -rate

    def log_base(self, values: Floats) -> Floats:
        from scipy.special import gammaln

        logs: Floats = -gammaln(values + 1)
        return logs

    def describe(self, attribute: int) -> dict[Any, Sequence[Any] | Array]:
        return {"rate": -self.parameters[1][:, attribute], "weight": self.state[0][:, attribute]}


@attrs.define(slots=False, eq=False)
class PoissonEstimator(TableEstimator):
    """Counts of independent events: P(k) = rate^k * exp(-rate) / k!.

    The rate is the class's mean, with one made-up row at the mean of all classes.

    >>> calls = PoissonEstimator()
    >>> calls.add_value(3, weight=2.0)
    >>> round(calls.get_probability(0), 4)  # exp(-3)
    0.0498
    """

    support = "count"
    table_class = PoissonTable
