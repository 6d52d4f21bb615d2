"""Counts of numbers in bins."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Floats
from nbframe.errors import EstimatorError
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.settings import number
from nbframe.estimators.statistics.counts import laplace
from nbframe.estimators.statistics.histogram import Histogram
from nbframe.estimators.statistics.value_counts import ValueCounts, picked, ranks


class _AllBins(Histogram):
    limit = None


def _as_edges(edges: Iterable[float] | None) -> tuple[float, ...] | None:
    return None if edges is None else tuple(map(float, edges))


@attrs.define(slots=False, eq=False, repr=False)
class BinnedEstimator(ArrayEstimator):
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
    statistics = _AllBins

    def __attrs_post_init__(self) -> None:
        if (self.width is None) == (self.edges is None):
            raise EstimatorError(
                "BinnedEstimator needs either a width or edges, such as binned(width=5)."
            )
        if self.width is not None and not 1e-200 < self.width < np.inf:
            raise EstimatorError(f"BinnedEstimator's width must be above 0, not {self.width}.")
        if not all(low < high for low, high in pairwise([-np.inf, *(self.edges or ()), np.inf])):
            raise EstimatorError(f"BinnedEstimator's edges must be finite and rise: {self.edges}.")

    def transform(self, x: Floats) -> Any:
        """Return the number of each value's bin."""
        if self.edges is not None:
            return np.searchsorted(self.edges, x, side="right").astype(np.float64)
        # 0.3 / 0.1 is just under 3, but 0.3 belongs in the bin that starts there.
        return np.floor(x / self.width + 1e-9)

    def parameters(self, seen: ValueCounts) -> tuple[Floats, Floats]:
        # The extra, empty bin stands for every bin that no class has seen.
        counts = np.dstack([seen.counts, np.zeros(seen.counts.shape[:2])])
        bins = seen.sizes[:, None] + 1 if self.edges is None else len(self.edges) + 1
        shares = laplace(counts, counts.sum(axis=2, keepdims=True), bins, self.alpha)
        return np.column_stack([seen.values, np.full(len(seen.values), np.inf)]), np.log(shares)

    def log_density(self, x: Floats, seen_bins: Floats, log_shares: Floats) -> Any:
        bins = self.transform(x)
        places = ranks(seen_bins, bins)
        is_seen = picked(seen_bins[None], places)[0] == bins
        return picked(log_shares, np.where(is_seen, places, seen_bins.shape[1] - 1))

    def figures(self, seen: ValueCounts, *parameters: Floats) -> dict[str, Any]:
        edges, width = [-np.inf, *(self.edges or ()), np.inf], self.width
        bounds = [
            (index * width, (index + 1) * width) if width else edges[int(index) : int(index) + 2]
            for index in seen.values[0, : seen.sizes[0]]
        ]
        names = (f"[{low:.12g}, {high:.12g})" for low, high in bounds)
        return {"counts": dict(zip(names, np.moveaxis(seen.counts, 2, 0), strict=False))}
