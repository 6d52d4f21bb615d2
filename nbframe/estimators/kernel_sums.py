"""Summing Gaussian kernels at many values, in a time that does not grow with their number.

Log densities are computed at the nodes of a fixed lattice, and interpolated between the four
nearest. So one value costs four nodes, and a million values cost a few hundred; both get the
same answer. A cubic is exact in the tails, which are parabolas.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from nbframe.arrays import TILE, Floats, everywhere, once_each, row_blocks

_NODES_PER_BANDWIDTH = 8
_RUN = np.arange(4)
# Times the powers of a value's place between two nodes, these weigh four nodes into a cubic.
_CUBIC = np.array([[0, -2, 3, -1], [6, -3, -6, 3], [0, 6, 3, -3], [0, -1, 0, 1]]) / 6
# exp is slow where it underflows, and kernels this many widths away add nothing.
_REACH = 34.0


class Kernels(NamedTuple):
    """The kernels of several attributes. Arrays have classes first, then attributes, then kernels.

    A class's density is `own` times the sum of its kernels, plus `borrowed` times all classes'.
    """

    origin: Floats
    bandwidth: Floats
    centres: Floats
    widths: Floats
    counts: Floats
    own: Floats
    borrowed: Floats

    def of(self, attributes: Any) -> "Kernels":
        """Return those of some attributes."""
        shared, by_class = self[:4], self[4:]
        return Kernels(*(a[attributes] for a in shared), *(a[:, attributes] for a in by_class))


def log_sums(kernels: Kernels, x: Floats) -> Floats:
    """Return each class's log density at `x`, which is attributes by values."""
    classes, attributes, size = kernels.counts.shape
    if x.shape[1] > 16 and x.shape[1] * (size + classes) > 2048:
        sums = [_of_column(kernels.of(slice(at, at + 1)), own) for at, own in enumerate(x)]
        return sums[0][:, None] if attributes == 1 else np.stack(sums, axis=1)
    blocks = row_blocks(attributes, TILE // 4 // (x.shape[1] * (size + classes)))
    if len(blocks) == 1:
        return _each_alone(kernels, x)
    return np.concatenate([_each_alone(kernels.of(own), x[own]) for own in blocks], axis=1)


def _each_alone(kernels: Kernels, x: Floats) -> Floats:
    """Give each value four nodes of its own."""
    first, weights = _on_lattice(kernels, x)
    return _interpolated(_at_nodes(kernels, first), weights)


def _of_column(kernels: Kernels, values: Floats) -> Floats:
    """Score many values of one attribute: classes by values."""
    if len(values) > 4096 and len(np.unique(values[:1024])) > 1000:  # Hardly any value repeats.
        blocks = row_blocks(len(values), 16 * TILE // len(kernels.counts))
        return np.hstack([_sharing_nodes(kernels, values[rows]) for rows in blocks])
    return once_each(partial(_sharing_nodes, kernels), values)


def _sharing_nodes(kernels: Kernels, values: Floats) -> Floats:
    """Compute only the runs of four nodes that are in use, each once."""
    first, weights = _on_lattice(kernels, values[None])
    lowest, highest = first.min(), first.max() + 3
    if highest - lowest < 16 * len(values) and max(-lowest, highest) < 2**52:
        at = (first - lowest).astype(np.intp) + _RUN[:, None]
        used = np.bincount(at[::3].ravel() >> 2) > 0
        if not everywhere(used):
            at -= 4 * (~used).cumsum().take(at >> 2)
        starts = lowest + 4 * np.flatnonzero(used)
    else:
        starts, at = np.unique(first[0], return_inverse=True)
        at = 4 * at + _RUN[:, None]
    blocks = row_blocks(len(starts), TILE // 4 // kernels.centres.size)
    logs = np.concatenate([_at_nodes(kernels, starts[None, own]) for own in blocks], axis=3)
    logs = logs[:, :, 0].swapaxes(1, 2).reshape(len(logs), -1)
    return _interpolated(logs.take(at, axis=1), weights[:, 0])


def _on_lattice(kernels: Kernels, x: Floats) -> tuple[Floats, Floats]:
    """Return the first of each value's four nodes, and the weights of all four."""
    places = (x - kernels.origin[:, None]) / kernels.bandwidth[:, None]
    places = np.minimum(np.maximum(places, -1e140), 1e140) * _NODES_PER_BANDWIDTH
    below = np.floor(places)
    fraction = (places - below).ravel()
    square = fraction * fraction
    weights = _CUBIC @ np.array([np.ones(len(square)), fraction, square, square * fraction])
    return below - 1, weights.reshape(4, *x.shape)


def _interpolated(logs: Floats, weights: Floats) -> Floats:
    answers = np.einsum("ci...,i...->c...", logs, weights)
    densities: Floats = answers[:-1] + answers[-1]
    return densities


def _at_nodes(kernels: Kernels, first: Floats) -> Floats:
    """Return the log densities at runs of four nodes: classes by 4 by attributes by runs.

    A part that all classes share is left out, and comes as a last class. It can be huge far from
    the data, and would round the differences away.
    """
    step = (kernels.bandwidth / _NODES_PER_BANDWIDTH)[:, None, None]
    scale = 1 / kernels.widths[:, None]
    centres = (kernels.centres - kernels.origin[:, None])[:, None]
    distances = first[:, :, None] * step - centres
    distances *= scale
    logs = np.zeros((len(kernels.counts) + 1, 4, *first.shape))
    curves = _curves_by_ratio(distances, step * scale, scale)
    far = np.add.reduce(curves[0], axis=2) * step[:, 0] < 1e-30
    if not everywhere(~far):
        at = far.nonzero()[0]
        nodes = (first[far] + _RUN[:, None])[..., None] * step[at, 0]
        own = scale[at, 0]
        curves[:, far], logs[-1][:, far] = _curves_by_nearest((nodes - centres[at, 0]) * own, own)
    if first.shape[1] == 1:
        sums = (kernels.counts.swapaxes(0, 1) @ curves[:, :, 0].transpose(1, 2, 0))[..., None]
        sums = sums.transpose(1, 2, 0, 3)
    else:
        sums = (curves @ kernels.counts.transpose(1, 2, 0)).transpose(3, 0, 1, 2)
    own, borrowed = kernels.own[:, None, :, None], kernels.borrowed[:, None, :, None]
    np.log(own * sums + borrowed * np.add.reduce(sums), out=logs[:-1])
    logs[-1] -= 0.5 * math.log(2 * math.pi)
    return logs


def _curves_by_ratio(distances: Floats, steps: Floats, heights: Floats) -> Floats:
    """Return heights * exp(-d^2 / 2) at these distances, and at one, two and three steps on.

    From step to step, the ratio of a bell curve's values changes by a constant factor. That
    saves half of the calls to exp, which take most of the time.
    """
    distances.clip(-_REACH, _REACH, out=distances)
    curves = np.empty((4, *distances.shape))
    exponents = np.square(distances, out=curves[0])
    exponents *= -0.5
    np.exp(exponents, out=exponents)
    curves[0] *= heights
    distances += 0.5 * steps
    distances *= -steps
    ratios = np.exp(distances, out=distances)
    factors: Any = math.exp(-(_NODES_PER_BANDWIDTH**-2))
    if not everywhere(usual := steps > (1 - 1e-14) / _NODES_PER_BANDWIDTH):
        factors = np.full(steps.shape, factors)
        factors[~usual] = np.exp(-np.square(steps[~usual]))
    np.multiply(curves[0], ratios, out=curves[1])
    for node in (2, 3):
        ratios *= factors
        np.multiply(curves[node - 1], ratios, out=curves[node])
    return curves


def _curves_by_nearest(distances: Floats, heights: Floats) -> tuple[Floats, Floats]:
    """Far from all kernels, return the curves over the nearest one's, and the log of that."""
    exponents = -0.5 * np.square(distances)
    nearest = exponents.max(axis=-1)
    exponents -= nearest[..., None]
    return heights * np.exp(np.maximum(exponents, -0.5 * _REACH**2)), nearest
