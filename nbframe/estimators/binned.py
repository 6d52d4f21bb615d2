"""Counts of numbers in bins."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.errors import EstimatorError
from nbframe.estimators.handle import TableEstimator, number
from nbframe.estimators.tables.columns import places_in
from nbframe.estimators.tables.counts import laplace
from nbframe.estimators.tables.histogram import Histogram, HistogramTable


class BinnedTable(HistogramTable):
    """The formulas of `BinnedEstimator`."""

    limit = None

    def statistic(self, values: Floats) -> Floats:
        if self.estimator.width is None:
            return np.searchsorted(self.estimator.edges, values, side="right").astype(np.float64)
        # 0.3 / 0.1 is just under 3, but 0.3 belongs in the bin that starts there.
        bins: Floats = np.floor(values / self.estimator.width + 1e-9)
        return bins

    def derive(self, histogram: Histogram) -> Floats:
        # The extra, empty bin stands for every bin that no class has met.
        counts = np.concatenate([histogram.counts, np.zeros((len(self.classes), 1))], axis=1)
        edges = self.estimator.edges
        bins = counts.shape[1] if edges is None else len(edges) + 1
        totals = counts.sum(axis=1, keepdims=True)
        return np.log(laplace(counts, totals, bins, self.estimator.alpha))

    def column_log_probabilities(self, attribute: int, values: Array) -> Floats:
        met, bins = np.append(self.histograms[attribute].values, np.inf), self.statistic(values)
        at = places_in(met, bins)
        logs: Floats = self.parameters(attribute).take(np.where(met[at] == bins, at, -1), axis=1)
        return logs

    def describe(self, attribute: int) -> dict[Any, Sequence[Any] | Array]:
        histogram, width = self.histograms[attribute], self.estimator.width
        edges = [-np.inf, *(self.estimator.edges or ()), np.inf]
        bounds = [
            edges[int(index) : int(index) + 2]
            if width is None
            else (index * width, (index + 1) * width)
            for index in histogram.values
        ]
        names = (f"[{low:.12g}, {high:.12g})" for low, high in bounds)
        return dict(zip(names, histogram.counts.T, strict=True))


def _as_edges(edges: Iterable[float] | None) -> tuple[float, ...] | None:
    return None if edges is None else tuple(map(float, edges))


@attrs.define(slots=False, eq=False)
class BinnedEstimator(TableEstimator):
    """Numbers in bins of one `width`, from 0, or between given `edges`; then Laplace counts.

    A value on an edge goes to the bin above. With a width, the bins are those met in any class,
    and one more for all the rest.

    >>> ages = BinnedEstimator(edges=[18, 65])
    >>> ages.add_values([18, 40], [1.0, 1.0])
    >>> round(ages.get_probability(64), 4)  # (2 + 1) / (2 + 3)
    0.6
    """

    width: float | None = attrs.field(default=None, converter=attrs.converters.optional(float))
    edges: tuple[float, ...] | None = attrs.field(default=None, converter=_as_edges)
    alpha: float = number(1.0, above=0)

    normalized = False
    table_class = BinnedTable

    def __attrs_post_init__(self) -> None:
        if (self.width is None) == (self.edges is None):
            raise EstimatorError(
                "BinnedEstimator needs either a width or edges, such as binned(width=5)."
            )
        if self.width is not None and not 1e-200 < self.width < np.inf:
            raise EstimatorError(f"BinnedEstimator's width must be above 0, not {self.width}.")
        if not all(low < high for low, high in pairwise([-np.inf, *(self.edges or ()), np.inf])):
            raise EstimatorError(f"BinnedEstimator's edges must be finite and rise: {self.edges}.")
