"""Kernel density estimates."""

import math
from typing import Any

import numpy as np

from nbframe.arrays import Floats
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.kernel_sums import Kernels, log_sums
from nbframe.estimators.statistics.counts import EPSILON, NEGLIGIBLE
from nbframe.estimators.statistics.histogram import Histogram, ValueCounts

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

    def parameters(self, seen: ValueCounts) -> tuple[Kernels | None, int]:
        return _kernels(seen), len(seen.counts)

    def log_density(self, x: Floats, kernels: Kernels | None, classes: int) -> Floats:
        return log_sums(kernels, x) if kernels else np.zeros((classes, len(x)))

    def figures(self, seen: ValueCounts, kernels: Kernels | None, classes: int) -> dict[str, Any]:
        summary = seen.summary()
        return {
            "mean": summary["mean"],
            "bandwidth": np.full(classes, kernels.bandwidth if kernels else 0.0),
            "kernels": np.count_nonzero(seen.counts, axis=1),
            "weight": summary["weight"],
        }


def _kernels(seen: ValueCounts) -> Kernels | None:
    """Put a kernel at each value. Return None for a constant attribute."""
    values, counts = seen.values, seen.counts
    if len(values) < 2:
        return None
    all_classes = counts.sum(axis=0)
    origin, width = bandwidth(values, all_classes)
    if width <= 4 * EPSILON * abs(origin) * all_classes.sum() ** -0.2 or width < 1e-150:
        return None
    # Steps of a fraction of the width must show in floating point, even at the farthest value.
    width = max(width, 1e-12 * max(values[-1] - origin, origin - values[0]))
    # A kernel is at least as wide as its bin, which hides the grid. Bins widen away from 0.
    widths = np.maximum(width, np.spacing(np.abs(values)) * 2.0**seen.bits)
    weights = counts.sum(axis=1, keepdims=True)
    shares = all_classes / all_classes.sum()
    own = np.where(weights > NEGLIGIBLE, counts / np.maximum(weights, NEGLIGIBLE), shares)
    heights = ((1 - _BORROWED) * own + _BORROWED * shares) / (widths * math.sqrt(2 * math.pi))
    return Kernels(origin, width, (values - origin) / width, -0.5 * (width / widths) ** 2, heights)


def bandwidth(values: Floats, weights: Floats) -> tuple[float, float]:
    """Return the mean and 0.7 * min(sd, IQR / 1.34) * N^-0.2 of sorted, weighted values."""
    running = weights.cumsum()
    total = float(running[-1])
    offsets = values - values[len(values) // 2]
    shift = float(weights @ offsets) / total
    deviation = math.sqrt(float(weights @ np.square(offsets - shift)) / total)
    # Averaging the sorted values over a window of one row's weight is the usual interpolated
    # quartile for whole weights, and changes smoothly with others.
    window = min(total, 1.0)
    starts = np.array([[0.25], [0.75]]) * (total - window)
    covered = np.minimum(running, starts + window) - np.maximum(running - weights, starts)
    covered = np.maximum(covered, 0)
    lower, upper = covered @ offsets / covered.sum(axis=1).clip(NEGLIGIBLE)
    robust = (upper - lower) / 1.34
    # Rounding in the running weights lets a window touch its neighbour by about this much.
    touch = 1e3 * EPSILON * max(total, 1.0) * float(np.abs(offsets) @ (covered > 0).any(axis=0))
    is_zero = robust <= touch + 4 * EPSILON * abs(values[len(values) // 2] + upper)
    spread = deviation if is_zero else min(deviation, robust)
    return float(values[len(values) // 2] + shift), 0.7 * spread * total**-0.2
