"""Counts of numbers in bins that are cut to separate the classes."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.estimators.cuts import bin_names, cut_points
from nbframe.estimators.handle import TableEstimator, number
from nbframe.estimators.tables.counts import laplace
from nbframe.estimators.tables.histogram import Histogram, HistogramTable, snapped


class MDLTable(HistogramTable):
    """The formulas of `MDLEstimator`."""

    def derive(self, histogram: Histogram) -> tuple[Floats, Floats]:
        # Rounded, so that the order in which weights were summed cannot settle a tie.
        fractions, powers = np.frexp(histogram.counts)
        cuts = cut_points(histogram.values, np.ldexp(np.round(fractions * 2**32), powers - 32))
        members = cuts.searchsorted(histogram.values)[:, None] == np.arange(len(cuts) + 1)
        return cuts, histogram.counts @ members

    def column_log_probabilities(self, attribute: int, values: Array) -> Floats:
        cuts, counts = self.parameters(attribute)
        totals = counts.sum(axis=1, keepdims=True)
        logs = np.log(laplace(counts, totals, len(cuts) + 1, self.estimator.alpha))
        bins = cuts.searchsorted(snapped(values, self.histograms[attribute].bits))
        answers: Floats = logs.take(bins, axis=1)
        return answers

    def describe(self, attribute: int) -> dict[Any, Sequence[Any] | Array]:
        cuts, counts = self.parameters(attribute)
        return dict(zip(bin_names(cuts), counts.T, strict=True))


@attrs.define(slots=False, eq=False)
class MDLEstimator(TableEstimator):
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
    table_class = MDLTable
