"""Summing Gaussian kernels at many values, in a time that does not grow with their number.

Log densities are computed at the nodes of a fixed lattice, and interpolated between the four
nearest. So one value costs four nodes, and a million values cost a few hundred; both get the
same answer. A cubic is exact in the tails, which are parabolas.
"""

import math
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from nbframe.arrays import ALL, TILE, Floats, everywhere, once_each, row_blocks

_NODES_PER_BANDWIDTH = 8
_STEP = 1 / _NODES_PER_BANDWIDTH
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
    #: These three may have one attribute that stands for all, and `widths` one kernel.
    centres: Floats
    widths: Floats
    counts: Floats
    own: Floats
    borrowed: Floats
    #: If given, it is 0 for those of the last kernels that an attribute lacks, and otherwise 1.
    present: Floats | None

    @classmethod
    def at(cls, seen: Any, origin: Floats, bandwidth: Floats, widths: Floats, *shares: Any) -> Self:
        """Put a kernel at each value of `ValueCounts` or of `EarlierCounts`."""
        own, borrowed = shares
        if (present := getattr(seen, "present", None)) is not None:
            own, borrowed = own * seen.fade, borrowed * seen.fade
        return cls(origin, bandwidth, seen.values, widths, seen.counts, own, borrowed, present)

    def of(self, span: slice) -> "Kernels":
        """Return those of some attributes."""
        shared = span if len(self.centres) > 1 else ALL
        return Kernels(
            self.origin[span],
            self.bandwidth[span],
            self.centres[shared],
            self.widths[span],
            self.counts[:, shared],
            self.own[:, span],
            self.borrowed[:, span],
            None if self.present is None else self.present[span],
        )


def log_sums(kernels: Kernels, x: Floats) -> Floats:
    """Return each class's log density at `x`, which is attributes by values."""
    (classes, _, size), attributes = kernels.counts.shape, len(x)
    if x.shape[1] > 16 and x.shape[1] * (size + classes) > 2048:
        sums = [_of_column(kernels.of(slice(at, at + 1)), own) for at, own in enumerate(x)]
        return sums[0][:, None] if attributes == 1 else np.stack(sums, axis=1)
    # With few values, each has four nodes of its own.
    first, weights = _on_lattice(kernels, x)
    blocks = row_blocks(attributes, TILE // 4 // (x.shape[1] * (size + classes)))
    if len(blocks) == 1:
        return _interpolated(_at_nodes(kernels, first), weights)
    logs = np.concatenate([_at_nodes(kernels.of(own), first[own]) for own in blocks], axis=2)
    return _interpolated(logs, weights)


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
    densities: Floats = answers[:-1] + (answers[-1] - 0.5 * math.log(2 * math.pi))
    return densities


def _at_nodes(kernels: Kernels, first: Floats) -> Floats:
    """Return the log densities at runs of four nodes: classes by 4 by attributes by runs.

    A part that all classes share is left out, and comes as a last class. It can be huge far from
    the data, and would round the differences away.
    """
    bandwidth, present = kernels.bandwidth[:, None, None], kernels.present
    # Each kernel's height, and its step from node to node, relative to one of the usual width.
    narrowness = bandwidth / kernels.widths[:, None] if kernels.widths.shape[1] > 1 else None
    centres = (kernels.centres - kernels.origin[:, None])[:, None]
    centres *= 1 / bandwidth
    distances = first[:, :, None] * _STEP - centres
    curves = _curves_by_ratio(distances, narrowness, present)
    logs = np.zeros((len(kernels.counts) + 1, 4, *first.shape))
    densities = _mixed(kernels, curves)
    if not everywhere(near := densities[0, 0] > 1e-30):
        far = ~near
        at = far.nonzero()[0]
        distances = (first[far] + _RUN[:, None])[..., None] * _STEP - centres[at, 0]
        if present is not None:
            distances[..., distances.shape[2] - present.shape[1] :][:, present[at] == 0] = np.inf
        own = 1.0 if narrowness is None else narrowness[at, 0]
        curves[:, far], logs[-1][:, far] = _curves_by_nearest(distances * own, own)
        densities = _mixed(kernels, curves)
    np.log(densities, out=logs[:-1])
    logs[-1] -= np.log(bandwidth[:, 0])
    return logs


def _mixed(kernels: Kernels, curves: Floats) -> Floats:
    """Sum curves, 4 by attributes by runs by kernels, into classes by the first three."""
    counts, shape = kernels.counts, curves.shape
    if counts.shape[1] == 1:
        sums = (curves.reshape(-1, shape[3]) @ counts[:, 0].T).T.reshape(-1, *shape[:3])
    else:
        by_attribute = curves.swapaxes(0, 1).reshape(shape[1], -1, shape[3])
        sums = by_attribute @ counts.transpose(1, 2, 0)
        sums = sums.reshape(shape[1], 4, shape[2], -1).transpose(3, 1, 0, 2)
    mixed: Floats = kernels.own[:, None, :, None] * sums
    mixed += kernels.borrowed[:, None, :, None] * np.add.reduce(sums)
    return mixed


def _curves_by_ratio(
    distances: Floats, narrowness: Floats | None, present: Floats | None
) -> Floats:
    """Return the kernels' values at these distances, and at one, two and three steps on.

    From step to step, the ratio of a bell curve's values changes by a constant factor. That
    saves half of the calls to exp, which take most of the time.
    """
    step: Any = _STEP
    factor: Any = math.exp(-(_STEP**2))
    if narrowness is not None:
        distances *= narrowness
        step, factor = _STEP * narrowness, np.full(narrowness.shape, factor)
        wide = narrowness < 1
        factor[wide] = np.exp(-np.square(step[wide]))
    distances.clip(-_REACH, _REACH, out=distances)
    curves = np.empty((4, *distances.shape))
    nearest = np.square(distances, out=curves[0])
    nearest *= -0.5
    np.exp(nearest, out=nearest)
    if narrowness is not None:
        nearest *= narrowness
    if present is not None:
        nearest[:, 0, nearest.shape[2] - present.shape[1] :] *= present
    distances += 0.5 * step
    distances *= -step
    ratios = np.exp(distances, out=distances)
    np.multiply(nearest, ratios, out=curves[1])
    for node in (2, 3):
        ratios *= factor
        np.multiply(curves[node - 1], ratios, out=curves[node])
    return curves


def _curves_by_nearest(distances: Floats, heights: Any) -> tuple[Floats, Floats]:
    """Far from all kernels, return the curves over the nearest one's, and the log of that."""
    exponents = -0.5 * np.square(distances)
    nearest = exponents.max(axis=-1)
    exponents -= nearest[..., None]
    return heights * np.exp(np.maximum(exponents, -0.5 * _REACH**2)), nearest
