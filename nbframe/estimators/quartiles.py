"""The interquartile range of weighted values, for many attributes at once."""

import numpy as np

from nbframe.arrays import Floats
from nbframe.estimators.statistics.counts import EPSILON, TINY

_SHARES = np.array([[0.25], [0.75]])
_SIDES = np.array([0.0, 1.0])


def interquartile_range(offsets: Floats, weights: Floats, centre: Floats) -> Floats:
    """Take attributes by sorted values, as offsets from a centre. Mere rounding gives 0.

    Averaging the sorted values over a window of one row's weight is the usual interpolated
    quartile for whole weights, and changes smoothly with others.
    """
    count, size = weights.shape
    running = weights.cumsum(axis=1)
    total = running[:, -1:, None]
    window = np.minimum(total, 1.0)
    edges = _SHARES * (total - window) + _SIDES * window  # Attributes by quartiles by sides.
    # Only the few values from one side of a window to the other are looked at.
    reached = (running[:, None, None] >= edges[..., None]).argmax(axis=3)
    length = (reached[..., 1] - reached[..., 0]).max() + 1
    first = np.minimum(reached[..., :1], size - length)
    near = first + np.arange(0, count * size, size)[:, None, None] + np.arange(length)
    running, offsets = running.take(near), offsets.take(near)
    covered = np.minimum(running, edges[..., 1:])
    covered -= np.maximum(running - weights.take(near), edges[..., :1])
    np.maximum(covered, 0, out=covered)
    lower, upper = (np.vecdot(covered, offsets) / (np.add.reduce(covered, axis=2) + TINY)).T
    # Rounding in the running weights lets a window touch its neighbour by about this much.
    touched = np.add.reduce(np.abs(offsets) * (covered > 0), axis=(1, 2))
    rounding = 1e3 * np.maximum(total[:, 0, 0], 1.0) * touched + 4 * np.abs(centre + upper)
    spread: Floats = upper - lower
    spread *= spread > 1.34 * EPSILON * rounding
    return spread
