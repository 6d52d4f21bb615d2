"""Kernel density estimates."""

from typing import Any

import numpy as np

from nbframe.arrays import Floats
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.kernel_sums import Kernels, log_sums
from nbframe.estimators.statistics.counts import EPSILON, NEGLIGIBLE, TINY
from nbframe.estimators.statistics.histogram import Histogram
from nbframe.estimators.statistics.spread import Spread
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
    takes_earlier_counts = True  # Optional: a faster test-then-train. See `EarlierCounts`.

    def parameters(self, seen: ValueCounts) -> tuple[Kernels, Floats]:
        weight, overall = seen.weight(), seen.spread()
        width, varies = bandwidth(overall)
        # A kernel is at least as wide as its bin, which hides the grid. Bins widen away from 0.
        widths = seen.bin_widths(least=width)
        # A class that has not seen the attribute is taken to be like all classes together.
        own = (1 - _BORROWED) * (weight > NEGLIGIBLE)
        shares = own / (weight + TINY), (1 - own) / overall.weight
        return Kernels.at(seen, overall.mean, width, widths, *shares), varies

    def log_density(self, x: Floats, kernels: Kernels, varies: Floats) -> Floats:
        return np.where(varies[:, None], log_sums(kernels, x), 0.0)

    def figures(self, seen: ValueCounts, kernels: Kernels, varies: Floats) -> dict[str, Any]:
        return {
            "mean": seen.means(),
            "bandwidth": kernels.bandwidth * varies,
            "kernels": np.count_nonzero(seen.counts, axis=2),
            "weight": seen.weight(),
        }


def bandwidth(values: Spread) -> tuple[Floats, Floats]:
    """Return each attribute's bandwidth, and whether it varies. A constant's is a stand-in."""
    robust = np.minimum(values.deviation, values.iqr / 1.34)
    spread = 0.7 * np.where(robust > 0, robust, values.deviation)
    width = spread * values.weight**-0.2
    varies = (spread > 4 * EPSILON * np.abs(values.mean)) & (width >= 1e-150)
    # Steps of a fraction of the width must show in floating point, even at the farthest value.
    return np.where(varies, np.maximum(width, 1e-12 * values.reach), 1.0), varies
