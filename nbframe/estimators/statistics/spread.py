"""The centre and the spread of weighted values, for many attributes at once."""

from typing import NamedTuple

import numpy as np

from nbframe.arrays import Floats, Indexes
from nbframe.estimators.statistics.counts import EPSILON, TINY

QUARTILES = np.array([[0.25], [0.75]])
_SIDES = np.array([0.0, 1.0])


class Spread(NamedTuple):
    """The values of all classes together. Each field has one number for each attribute."""

    weight: Floats
    mean: Floats
    deviation: Floats
    #: The interquartile range.
    iqr: Floats
    #: The distance from the mean to the farthest value.
    reach: Floats


def spread_of(values: Floats, weights: Floats, sizes: Indexes) -> Spread:
    """Take attributes by sorted values, and how many of them each attribute uses."""
    middle = values[np.arange(len(values)), sizes >> 1]
    offsets = values - middle[:, None]  # These keep the digits of values far from 0.
    total = np.add.reduce(weights, axis=1) + TINY
    shift = np.vecdot(weights, offsets) / total
    iqr = interquartile_range(offsets, weights, middle)
    offsets -= shift[:, None]
    deviation = np.sqrt(np.vecdot(weights * offsets, offsets) / total)
    return Spread(total, middle + shift, deviation, iqr, np.maximum(offsets[:, -1], -offsets[:, 0]))


def interquartile_range(offsets: Floats, weights: Floats, centre: Floats) -> Floats:
    """Take attributes by sorted values, as offsets from a centre. Mere rounding gives 0.

    Averaging the sorted values over a window of one row's weight is the usual interpolated
    quartile for whole weights, and changes smoothly with others.
    """
    count, size = weights.shape
    running = weights.cumsum(axis=1)
    total = running[:, -1:, None]
    window = np.minimum(total, 1.0)
    edges = QUARTILES * (total - window) + _SIDES * window  # Attributes by quartiles by sides.
    # Only the few values from one side of a window to the other are looked at.
    reached = (running[:, None, None] >= edges[..., None]).argmax(axis=3)
    length = (reached[..., 1] - reached[..., 0]).max() + 1
    first = np.minimum(reached[..., :1], size - length)
    near = first + np.arange(0, count * size, size)[:, None, None] + np.arange(length)
    running, offsets = running.take(near), offsets.take(near if len(offsets) > 1 else near % size)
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
