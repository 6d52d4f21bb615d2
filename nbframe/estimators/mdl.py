"""Counts of numbers in bins that are cut to separate the classes."""

from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Floats
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.cuts import bin_names, cut_points
from nbframe.estimators.settings import number
from nbframe.estimators.statistics.counts import laplace
from nbframe.estimators.statistics.histogram import Histogram, ValueCounts, snapped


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

    def parameters(self, seen: ValueCounts) -> tuple[Floats, Floats, int]:
        # Rounded, so that the order in which weights were summed cannot decide a tie.
        fractions, powers = np.frexp(seen.counts)
        cuts = cut_points(seen.values, np.ldexp(np.round(fractions * 2**32), powers - 32))
        members = cuts.searchsorted(seen.values)[:, None] == np.arange(len(cuts) + 1)
        return cuts, seen.counts @ members, seen.bits

    def log_density(self, x: Floats, cuts: Floats, counts: Floats, bits: int) -> Any:
        totals = counts.sum(axis=1, keepdims=True)
        logs = np.log(laplace(counts, totals, len(cuts) + 1, self.alpha))
        return logs.take(cuts.searchsorted(snapped(x, bits)), axis=1)

    def figures(self, seen: ValueCounts, cuts: Floats, counts: Floats, bits: int) -> dict[str, Any]:
        return {"counts": dict(zip(bin_names(cuts), counts.T, strict=True))}
