"""Summing Gaussian kernels at many values, in a time that does not grow with their number."""

from functools import partial
from typing import NamedTuple

import numpy as np

from nbframe.arrays import TILE, Floats, once_each, row_blocks

_NODES_PER_BANDWIDTH = 8
_NEIGHBOURS = np.arange(-1.0, 3.0)[:, None]
# Times the powers of a value's place between two nodes, these weigh four nodes into a cubic.
_CUBIC = np.array([[0, -2, 3, -1], [6, -3, -6, 3], [0, 6, 3, -3], [0, -1, 0, 1]]) / 6


class Kernels(NamedTuple):
    """One attribute's kernels. Each is height * exp(curvature * (distance from its centre)^2)."""

    origin: float
    bandwidth: float
    #: Measured from the origin, in bandwidths.
    centres: Floats
    curvatures: Floats
    #: Classes by kernels.
    heights: Floats


def log_sums(kernels: Kernels, values: Floats) -> Floats:
    """Return the log of the sum of each class's kernels: classes by values."""
    if len(values) > 4096 and len(np.unique(values[:1024])) > 1000:  # Hardly any value repeats.
        blocks = row_blocks(len(values), 16 * TILE // len(kernels.heights))
        return np.hstack([_interpolated(kernels, values[rows]) for rows in blocks])
    return once_each(partial(_interpolated, kernels), values)


def _interpolated(kernels: Kernels, values: Floats) -> Floats:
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


def _at_nodes(kernels: Kernels, nodes: Floats) -> Floats:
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
