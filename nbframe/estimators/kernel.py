"""Kernel density estimates."""

from typing import Any

import numpy as np

from nbframe.arrays import Floats, class_sum
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.kernel_sums import Kernels, log_sums
from nbframe.estimators.quartiles import interquartile_range
from nbframe.estimators.statistics.counts import EPSILON, NEGLIGIBLE, TINY
from nbframe.estimators.statistics.histogram import Histogram
from nbframe.estimators.statistics.value_counts import ValueCounts

_BORROWED = 0.1  # The share of a class's density that comes from all classes' values.


class KernelEstimator(ArrayEstimator):
    """Any shape of numeric distribution: a small bell curve at each value.

    The bandwidth is 0.7 * min(sd, IQR / 1.34) * N^-0.2 over all classes' values, and a class's
    density is 0.9 of its own plus 0.1 of all classes'. Past 1,024 distinct values, an attribute
    keeps 1,024 bins, so memory is bounded. A constant column gives 1 everywhere.

    >>> peaks = KernelEstimator()
    >>> peaks.add_values([0.0, 10.0], [50.0, 50.0])
    >>> peaks.get_probability(0.0) > 100 * peaks.get_probability(5.0)
    True
    """

    statistics = Histogram

    def parameters(self, seen: ValueCounts) -> tuple[Kernels, Floats]:
        weight = np.add.reduce(seen.counts, axis=2)
        total = class_sum(weight) + TINY
        mean, width = mean_and_bandwidth(seen, total)
        varies = width > 0
        width = np.where(varies, width, 1.0)
        # A kernel is at least as wide as its bin, which hides the grid. Bins widen away from 0.
        widths = np.maximum(width[:, None], seen.bin_widths(seen.values))
        # A class that has not seen the attribute is taken to be like all classes together.
        own = (1 - _BORROWED) * (weight > NEGLIGIBLE)
        shares = own / (weight + TINY), (1 - own) / total
        return Kernels(mean, width, seen.values, widths, seen.counts, *shares), varies

    def log_density(self, x: Floats, kernels: Kernels, varies: Floats) -> Floats:
        return np.where(varies[:, None], log_sums(kernels, x), 0.0)

    def figures(self, seen: ValueCounts, kernels: Kernels, varies: Floats) -> dict[str, Any]:
        return {
            "mean": seen.means(),
            "bandwidth": kernels.bandwidth * varies,
            "kernels": np.count_nonzero(seen.counts, axis=2),
            "weight": seen.counts.sum(axis=2),
        }


def mean_and_bandwidth(seen: ValueCounts, total: Floats) -> tuple[Floats, Floats]:
    """Return both for each attribute, over all classes. A constant has a bandwidth of 0."""
    values, weights = seen.values, np.add.reduce(seen.counts)
    middle = values[np.arange(len(values)), seen.sizes // 2]
    offsets = values - middle[:, None]  # These keep the digits of values far from 0.
    shift = np.vecdot(weights, offsets) / total
    deviation = np.sqrt(np.vecdot(weights, np.square(offsets - shift[:, None])) / total)
    robust = interquartile_range(offsets, weights, middle) / 1.34
    spread = 0.7 * np.where(robust > 0, np.minimum(deviation, robust), deviation)
    mean, width = middle + shift, spread * total**-0.2
    varies = (spread > 4 * EPSILON * np.abs(mean)) & (width >= 1e-150)
    # Steps of a fraction of the width must show in floating point, even at the farthest value.
    farthest = np.maximum(values[:, -1] - mean, mean - values[:, 0])
    return mean, np.maximum(width, 1e-12 * farthest) * varies
