"""The normal distribution."""

import math
from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Array, Floats, tile_product
from nbframe.estimators.handle import TableEstimator, number
from nbframe.estimators.tables.moments import TINY, MomentsTable

_MINUS_HALF, _TWO_PI = np.array(-0.5), np.array(2 * math.pi)


class NormalTable(MomentsTable):
    """The formulas of `NormalEstimator`."""

    def derive(self, *state: Floats) -> tuple[Floats, ...]:
        mean, variance, constant = self.fitted(*state)
        if constant is not None:
            variance += constant
        curvature = _MINUS_HALF / variance
        variance *= _TWO_PI
        peak = np.log(variance, out=variance)
        peak *= _MINUS_HALF
        if constant is not None:
            curvature *= ~constant
            peak *= ~constant
        return mean, curvature, peak

    def log_density(self, statistic: Array, *parameters: Floats) -> Floats:
        mean, curvature, peak = parameters
        logs: Floats = statistic - mean
        logs *= logs
        logs *= curvature
        logs += peak
        return logs

    def log_sums(self, span: slice, values: Array, exponents: Floats) -> Floats:
        """Expand the parabolas about one centre, which turns the sums into matrix products."""
        mean, curvature, peak = (parameter[:, span] for parameter in self.parameters)
        # The narrowest classes lose the most digits far from the centre, so they pull it nearest.
        centre = (mean * curvature).sum(axis=0) / (curvature.sum(axis=0) - TINY)
        at_centre = self.log_density(centre, mean, curvature, peak)
        unsafe = np.flatnonzero((peak - at_centre).max(axis=0) > 1e4)
        kept = exponents.copy()
        kept[unsafe] = 0
        usable = self.usable(values)
        offsets = self.statistic(self.with_stand_ins(values, usable)) - centre[:, None]
        if usable is not None:
            offsets *= usable
        sums = tile_product(2 * curvature * (centre - mean) * kept, offsets)
        offsets *= offsets
        sums += tile_product(curvature * kept, offsets)
        sums += (at_centre @ kept)[:, None] if usable is None else (at_centre * kept) @ usable
        if len(unsafe):
            attributes = self.indexes[span][unsafe, None]
            sums += exponents[unsafe] @ self.log_terms(attributes, values[unsafe])
        return sums

    def describe(self, attribute: int) -> dict[Any, Sequence[Any] | Array]:
        mean, variance, constant = self.fitted(*(array[:, [attribute]] for array in self.state))
        deviation = np.sqrt(variance[:, 0]) * (constant is None)
        return {"mean": mean[:, 0], "std. dev.": deviation, "weight": self.state[0][:, attribute]}


@attrs.define(slots=False, eq=False)
class NormalEstimator(TableEstimator):
    """A bell curve: the default for numeric and date attributes.

    The variance is (SS + shrinkage * pooled) / (n + shrinkage), where SS is the sum of squared
    deviations and `pooled` is the variance within all classes. So a class with few rows borrows
    from the others, and `shrinkage=0` is the textbook model. A constant column gives 1 everywhere.

    >>> heights = NormalEstimator()
    >>> heights.add_values([1.0, 3.0], [1.0, 1.0])
    >>> round(heights.get_probability(2.0), 4)  # The mean is 2 and the variance 1.
    0.3989
    """

    shrinkage: float = number(3.0, least=0)

    table_class = NormalTable
