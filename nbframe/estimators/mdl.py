"""Counts of numbers in bins that are cut to separate the classes."""

from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Floats, Indexes
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.cuts import are_whole, bin_names, cuts_of_each
from nbframe.estimators.settings import number
from nbframe.estimators.statistics.counts import laplace
from nbframe.estimators.statistics.histogram import Histogram
from nbframe.estimators.statistics.value_counts import ValueCounts, picked, ranks, snapped


@attrs.define(slots=False, eq=False, repr=False)
class MDLEstimator(ArrayEstimator):
    """Numbers in bins that Fayyad and Irani's method cuts by class; then Laplace counts.

    The cuts come from the same bounded counts as `KernelEstimator` keeps, so they follow the data
    online. They need several classes: on its own it has one bin.

    >>> import nbframe as nb
    >>> data = nb.Instances.from_arrays([[1], [3]], ["low", "high"], weights=[8, 8])
    >>> model = nb.NaiveBayes(numeric=MDLEstimator).build_classifier(data)
    >>> model.distributions["x0"]["low"].describe()
    {'(-inf, 2]': 8.0, '(2, inf]': 0.0}
    """

    alpha: float = number(1.0, above=0)

    normalized = False
    statistics = Histogram

    def parameters(self, seen: ValueCounts) -> tuple[Floats, Floats, Indexes]:
        counts = seen.counts
        if not are_whole(counts):
            # Rounded, so that the order in which weights were summed cannot decide a tie.
            fractions, powers = np.frexp(counts)
            counts = np.ldexp(np.rint(fractions * 2**32), powers - 32)
        cuts = cuts_of_each(seen.values, counts, seen.sizes)
        ends = np.full((len(cuts), 1), np.inf)
        below = seen.values[:, None] <= np.hstack([-ends, cuts, ends])[:, :, None]
        members = (below[:, 1:] ^ below[:, :-1]).astype(np.float64)  # Attributes, bins, values.
        return cuts, (members @ seen.counts.transpose(1, 2, 0)).transpose(2, 0, 1), seen.bits

    def log_density(self, x: Floats, cuts: Floats, counts: Floats, bits: Indexes) -> Any:
        bins = (cuts < np.inf).sum(axis=1, keepdims=True) + 1
        logs = np.log(laplace(counts, counts.sum(axis=2, keepdims=True), bins, self.alpha))
        return picked(logs, ranks(cuts, snapped(x, bits[:, None])))

    def figures(self, seen: ValueCounts, cuts: Floats, counts: Floats, _: Any) -> dict[str, Any]:
        return {"counts": dict(zip(bin_names(cuts[0]), np.moveaxis(counts, 2, 0), strict=True))}
