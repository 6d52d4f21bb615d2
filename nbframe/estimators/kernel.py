"""Kernel density estimates."""

import math
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import attrs
import numpy as np

from nbframe.arrays import Array, Floats, row_blocks
from nbframe.estimators.handle import TableEstimator
from nbframe.estimators.tables.columns import once_each
from nbframe.estimators.tables.counts import EPSILON, NEGLIGIBLE
from nbframe.estimators.tables.histogram import Histogram, HistogramTable
from nbframe.estimators.tables.table import TILE

_BORROWED = 0.1  # The share of a class's density that comes from all classes' values.
_NODES_PER_BANDWIDTH = 8
_NEIGHBOURS = np.arange(-1.0, 3.0)[:, None]
# Times the powers of a value's place between two nodes, the weights of the cubic through four.
_CUBIC = np.array([[0, -2, 3, -1], [6, -3, -6, 3], [0, 6, 3, -3], [0, -1, 0, 1]]) / 6


class _Kernels(NamedTuple):
    origin: float
    bandwidth: float
    centres: Floats  # From the origin, in bandwidths.
    curvatures: Floats
    heights: Floats  # Classes by kernels.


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


class KernelTable(HistogramTable):
    """The formulas of `KernelEstimator`."""

    def derive(self, histogram: Histogram) -> _Kernels | tuple[()]:
        values, counts = histogram.values, histogram.counts
        if len(values) < 2:
            return ()
        everyone = counts.sum(axis=0)
        origin, width = bandwidth(values, everyone)
        if width <= 4 * EPSILON * abs(origin) * everyone.sum() ** -0.2 or width < 1e-150:
            return ()
        # Nodes must stay apart in floating point, even out at the farthest value.
        width = max(width, 1e-12 * max(values[-1] - origin, origin - values[0]))
        # A kernel as wide as its bin hides the grid. Bins widen with distance from 0.
        widths = np.maximum(width, np.spacing(np.abs(values)) * 2.0**histogram.bits)
        weights = counts.sum(axis=1, keepdims=True)
        shares = everyone / everyone.sum()
        own = np.where(weights > NEGLIGIBLE, counts / np.maximum(weights, NEGLIGIBLE), shares)
        heights = ((1 - _BORROWED) * own + _BORROWED * shares) / (widths * math.sqrt(2 * math.pi))
        return _Kernels(
            origin, width, (values - origin) / width, -0.5 * (width / widths) ** 2, heights
        )

    def column_log_probabilities(self, attribute: int, values: Array) -> Floats:
        kernels = self.parameters(attribute)
        if not kernels:
            return np.zeros((len(self.classes), len(values)))
        if len(values) > 4096 and len(np.unique(values[:1024])) > 1000:  # Hardly any repeat.
            blocks = row_blocks(len(values), 16 * TILE // len(self.classes))
            return np.hstack([_interpolated(kernels, values[rows]) for rows in blocks])
        return once_each(partial(_interpolated, kernels), values)

    def describe(self, attribute: int) -> dict[Any, Sequence[Any] | Array]:
        histogram, kernels = self.histograms[attribute], self.parameters(attribute)
        weights = histogram.counts.sum(axis=1)
        return {
            "mean": histogram.counts @ histogram.values / np.where(weights > 0, weights, np.nan),
            "bandwidth": np.full(len(weights), kernels.bandwidth if kernels else 0.0),
            "kernels": np.count_nonzero(histogram.counts, axis=1),
            "weight": weights,
        }


def _interpolated(kernels: _Kernels, values: Floats) -> Floats:
    """Interpolate the log densities between the four nearest nodes of a fixed lattice.

    Only the nodes in use are computed, so one value costs four, and a million values cost a few
    hundred; both get the same answer. A cubic is exact in the tails, which are parabolas.
    """
    places = np.clip((values - kernels.origin) / kernels.bandwidth, -1e140, 1e140)
    places *= _NODES_PER_BANDWIDTH
    below = np.floor(places)
    fraction = places - below
    first, last = below.min() - 1, below.max() + 2
    if last - first < 4 * len(values) and max(-first, last) < 2**52:
        at = (below - first + _NEIGHBOURS).astype(np.intp)
        used = np.bincount(at.ravel()) > 0
        nodes, at = first + np.flatnonzero(used), (used.cumsum() - 1).take(at)
    else:
        nodes, at = np.unique(below + _NEIGHBOURS, return_inverse=True)
        at = at.reshape(4, -1)
    logs = _at_nodes(kernels, nodes / _NODES_PER_BANDWIDTH)
    weights = _CUBIC @ np.array(
        [np.ones(len(values)), fraction, fraction**2, fraction**2 * fraction]
    )
    answers: Floats = np.einsum("cin,in->cn", logs.take(at, axis=1), weights)
    densities: Floats = answers[:-1] + answers[-1]
    return densities


def _at_nodes(kernels: _Kernels, nodes: Floats) -> Floats:
    """Return the log densities by class, less a shared part that comes as a last row.

    The shared part can be huge far from the data, and would round the differences away.
    """
    logs = np.empty((len(kernels.heights) + 1, len(nodes)))
    for block in row_blocks(len(nodes), TILE // len(kernels.centres)):
        exponents = nodes[block, None] - kernels.centres
        exponents *= exponents
        exponents *= kernels.curvatures
        logs[-1, block] = nearest = exponents.max(axis=1)
        exponents -= nearest[:, None]
        # exp is slow where it underflows, and such kernels add nothing.
        np.exp(np.maximum(exponents, -600, out=exponents), out=exponents)
        logs[:-1, block] = np.log(kernels.heights @ exponents.T)
    return logs


@attrs.define(slots=False, eq=False)
class KernelEstimator(TableEstimator):
    """Any shape of numeric distribution: a small bell curve at each value.

    The bandwidth is 0.7 * min(sd, IQR / 1.34) * N^-0.2 over all classes' values, and a class's
    density is 0.9 of its own plus 0.1 of all classes'. Past 1,024 distinct values, an attribute
    keeps 1,024 bins, so memory is bounded. A constant column gives 1 everywhere.

    >>> peaks = KernelEstimator()
    >>> peaks.add_values([0.0, 10.0], [50.0, 50.0])
    >>> peaks.get_probability(0.0) > 100 * peaks.get_probability(5.0)
    True
    """

    table_class = KernelTable
