"""Summing Gaussian kernels at many values, in a time that does not grow with their number.

Log densities are computed at the nodes of a fixed lattice, and interpolated between the four
nearest. So one value costs four nodes, and a million values cost a few hundred; both get the
same answer. A cubic is exact in the tails, which are parabolas.
"""

import math
from functools import partial
from typing import Any, NamedTuple, Self

import numpy as np

from nbframe.arrays import ALL, TILE, Floats, Indexes, everywhere, once_each, row_blocks

_STEP = 1 / 8  # From node to node, in bandwidths.
_RUN = np.arange(4)
# Times the powers of a value's place between two nodes, these weigh four nodes into a cubic.
_CUBIC = np.array([[0, -2, 3, -1], [6, -3, -6, 3], [0, 6, 3, -3], [0, -1, 0, 1]]) / 6
# exp is slow where it underflows, and kernels this many widths away add nothing.
_REACH = 34.0
# The log of the factor that `_curves` leaves out, at each of the four nodes.
_LEFT_OUT = -0.5 * (_STEP * _RUN[:, None, None]) ** 2
_LOG_PEAK = -0.5 * math.log(2 * math.pi)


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

    def of(self, span: slice | Indexes) -> "Kernels":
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
    first, fraction = _on_lattice(kernels, x)  # With few values, each has four nodes of its own.
    return _interpolated(_at_nodes(kernels, first), fraction)


def _of_column(kernels: Kernels, values: Floats) -> Floats:
    """Score many values of one attribute: classes by values."""
    if len(values) > 4096 and len(np.unique(values[:1024])) > 1000:  # Hardly any value repeats.
        return _sharing_nodes(kernels, values)
    return once_each(partial(_sharing_nodes, kernels), values)


def _sharing_nodes(kernels: Kernels, values: Floats) -> Floats:
    """Compute only the runs of four nodes that are in use, each once."""
    (first,), (fraction,) = _on_lattice(kernels, values[None])
    lowest, highest = first.min(), first.max() + 3
    if highest - lowest < 16 * len(values) and max(-lowest, highest) < 2**52:
        at = (first - lowest).astype(np.intp)
        used = np.zeros(int(highest - lowest) // 4 + 1, bool)
        used[at >> 2] = used[(at + 3) >> 2] = True
        if not everywhere(used):
            at -= (4 * (~used).cumsum()).take(at >> 2)
        starts = lowest + 4 * np.flatnonzero(used)
    else:
        starts, at = np.unique(first, return_inverse=True)
        at *= 4
    logs = _at_nodes(kernels, starts[None])[:, :, 0].swapaxes(1, 2).reshape(-1, 4 * len(starts))
    answers = np.empty((len(logs) - 1, len(values)))
    for rows in row_blocks(len(values), TILE // 2 // len(logs)):
        nodes = logs.take(at[rows] + _RUN[:, None], axis=1, mode="wrap")
        answers[:, rows] = _interpolated(nodes, fraction[rows])
    return answers


def _on_lattice(kernels: Kernels, x: Floats) -> tuple[Floats, Floats]:
    """Return the first of each value's four nodes, and its place between the middle two."""
    places = x - kernels.origin[:, None]
    places /= kernels.bandwidth[:, None] * _STEP
    places.clip(-8e140, 8e140, out=places)
    below = np.floor(places)
    places -= below
    below -= 1
    return below, places


def _interpolated(logs: Floats, fraction: Floats) -> Floats:
    powers = np.ones((4, fraction.size))
    powers[1] = fraction.ravel()
    np.square(powers[1], out=powers[2])
    np.multiply(powers[1], powers[2], out=powers[3])
    answers = np.einsum("ci...,i...->c...", logs, _CUBIC.dot(powers).reshape(4, *fraction.shape))
    densities: Floats = answers[:-1] + answers[-1]
    return densities


def _at_nodes(kernels: Kernels, first: Floats) -> Floats:
    """Return the log densities at runs of four nodes: classes by 4 by attributes by runs.

    A part that all classes share is left out, and comes as a last class. It can be huge far from
    the data, and would round the differences away.
    """
    sums = _near_sums(kernels, first)
    logs = np.empty((len(sums) + 1, *sums.shape[1:]))
    logs[-1] = _LEFT_OUT
    densities = _mixed(kernels, sums)
    if not everywhere(near := densities[0, 0] > 1e-30):
        attributes, runs = np.nonzero(~near)
        for block in row_blocks(len(runs), TILE // kernels.counts[:, 0].size):
            at, own = attributes[block], runs[block]
            sums[:, :, at, own], logs[-1][:, at, own] = _far_sums(kernels.of(at), first[at, own])
        densities = _mixed(kernels, sums)
    np.log(densities, out=logs[:-1])
    logs[-1] += _LOG_PEAK - np.log(kernels.bandwidth[:, None])
    return logs


def _mixed(kernels: Kernels, sums: Floats) -> Floats:
    """Turn each class's sums into its density, with the share that it borrows from all."""
    mixed: Floats = kernels.own[:, None, :, None] * sums
    mixed += kernels.borrowed[:, None, :, None] * np.add.reduce(sums)
    return mixed


def _near_sums(kernels: Kernels, first: Floats) -> Floats:
    """Sum each class's kernels at runs of four nodes. The sums are too high far from them all."""
    (classes, _, size), (attributes, runs) = kernels.counts.shape, first.shape
    sums, room = np.empty((classes, 4, attributes, runs)), TILE // 4 // size
    slopes, intercepts = (_STEP / kernels.bandwidth)[:, None], first * -(_STEP**2)
    product = _as_product(kernels, slopes, intercepts) if len(kernels.centres) == 1 else None
    for span in row_blocks(attributes, room // runs):
        own = kernels if span.stop - span.start == attributes else kernels.of(span)
        narrowness = None
        if own.widths.shape[1] > 1:
            narrowness = (own.bandwidth[:, None] / own.widths)[:, None]
        for block in row_blocks(runs, room):
            if product:
                steps = product[0][span, block].reshape(-1, 2).dot(product[1])
                steps = steps.reshape(len(own.origin), -1, size)
            else:
                steps = own.centres - own.origin[:, None]
                steps *= slopes[span]
                steps = steps[:, None] + intercepts[span, block, None]
            curves = _curves(steps, narrowness, own.present)
            sums[:, :, span, block] = _weighted_sums(curves, own.counts)
    return sums


def _as_product(kernels: Kernels, slopes: Floats, intercepts: Floats) -> list[Floats] | None:
    """Return two matrices whose product is the `steps` to shared kernels, which is faster."""
    shifts = (kernels.origin - kernels.origin[0])[:, None] * slopes
    if np.abs(shifts).max() > 100:  # One origin for all would lose digits.
        return None
    lines, points = np.empty((*intercepts.shape, 2)), np.ones((2, kernels.centres.size))
    lines[..., 0], lines[..., 1] = slopes, intercepts - shifts
    points[0] = kernels.centres[0] - kernels.origin[0]
    return [lines, points]


def _curves(steps: Floats, narrowness: Floats | None, present: Floats | None) -> Floats:
    """Return the kernels' values at four nodes, divided by `exp(_LEFT_OUT)`.

    `steps` is the distance from the first node to each kernel, in bandwidths, times `_STEP`. From
    node to node, a bell curve is multiplied by `exp(steps)` and by a factor that is the same for
    all kernels of one width. `narrowness` is the bandwidth over each kernel's width.
    """
    if narrowness is not None:
        steps *= narrowness
    steps.clip(-_REACH * _STEP, _REACH * _STEP, out=steps)
    curves = np.empty((4, *steps.shape))
    first = np.square(steps, out=curves[0])
    first *= -0.5 / _STEP**2
    np.exp(first, out=first)
    if present is not None:
        first[:, 0, first.shape[2] - present.shape[1] :] *= present
    if narrowness is not None:
        first *= narrowness
        steps *= narrowness
        bend = (1 - np.square(narrowness)) * (0.5 * _STEP**2)
        steps += bend
        change = np.exp(2 * bend)
    ratios = np.exp(steps, out=steps)
    for node in (1, 2, 3):
        np.multiply(curves[node - 1], ratios, out=curves[node])
        if narrowness is not None and node < 3:
            ratios *= change
    return curves


def _weighted_sums(curves: Floats, counts: Floats) -> Floats:
    """Sum curves, 4 by attributes by runs by kernels, into classes by the first three."""
    sums: Floats
    (_, attributes, runs, size), classes = curves.shape, len(counts)
    if classes <= 4 and size >= 64:  # A matrix product would first copy the curves.
        sums = np.vecdot(counts[:, None, :, None], curves)
    elif counts.shape[1] == 1:
        sums = (counts[:, 0] @ curves.reshape(-1, size).T).reshape(-1, 4, attributes, runs)
    else:
        sums = curves.swapaxes(0, 1).reshape(attributes, -1, size) @ counts.transpose(1, 2, 0)
        sums = sums.reshape(attributes, 4, runs, -1).transpose(3, 1, 0, 2)
    return sums


def _far_sums(kernels: Kernels, first: Floats) -> tuple[Floats, Floats]:
    """Return the sums at one run per attribute, divided by the largest kernel, and its log."""
    bandwidth, present = kernels.bandwidth[:, None], kernels.present
    narrowness = bandwidth / kernels.widths
    centres = (kernels.centres - kernels.origin[:, None]) / bandwidth
    distances = (first + _RUN[:, None])[..., None] * _STEP - centres
    exponents = -0.5 * np.square(distances * narrowness)
    if present is not None:
        exponents[..., exponents.shape[2] - present.shape[1] :][:, present == 0] = -np.inf
    nearest = exponents.max(axis=2)
    curves = narrowness * np.exp(np.maximum(exponents - nearest[..., None], -0.5 * _REACH**2))
    return np.vecdot(kernels.counts[:, None], curves), nearest
