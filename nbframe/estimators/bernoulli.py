"""Whether a value is above a threshold."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.estimators.handle import TableEstimator, number
from nbframe.estimators.tables.counts import NEVER_ADDED, laplace, refuse_where
from nbframe.estimators.tables.linear import LinearTable
from nbframe.estimators.tables.table import Pairing


class BernoulliTable(LinearTable):
    """The formulas of `BernoulliEstimator`."""

    def statistic(self, values: Floats) -> Array:
        on: Floats = (values > self.estimator.threshold).astype(np.float64)
        return on

    def derive(self, *state: Floats) -> tuple[Floats, ...]:
        weight, above = state
        on, off = (
            np.log(laplace(count, weight, 2, self.estimator.alpha))
            for count in (above, np.maximum(weight - above, 0))
        )
        return on - off, off

    def merge(self, other: LinearTable, pairing: Pairing) -> None:
        super().merge(other, pairing)
        weight, above = self.state
        refuse_where(above > weight * (1 + 1e-9) + 1e-9, NEVER_ADDED, self.indexes)

    def describe(self, attribute: int) -> dict[Any, Sequence[Any] | Array]:
        on = np.exp(np.sum([parameter[:, attribute] for parameter in self.parameters], axis=0))
        return {f"P(> {self.estimator.threshold:g})": on, "weight": self.state[0][:, attribute]}


@attrs.define(slots=False, eq=False)
class BernoulliEstimator(TableEstimator):
    """On or off: a value is on if it is above `threshold`. P(on) = (n + alpha) / (N + 2 alpha).

    >>> ink = BernoulliEstimator(threshold=50)
    >>> ink.add_values([0, 200, 255], [1.0, 1.0, 1.0])
    >>> round(ink.get_probability(99), 4)
    0.6
    """

    threshold: float = number(0.0)
    alpha: float = number(1.0, above=0)

    normalized = False
    table_class = BernoulliTable
