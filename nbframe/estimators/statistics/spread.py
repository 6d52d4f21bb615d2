"""The centre and the spread of weighted values, for many attributes at once."""

from typing import NamedTuple

import numpy as np

from nbframe.arrays import Floats, Indexes
from nbframe.estimators.statistics.counts import EPSILON, TINY

# Shares of the weight are summed as integers of this scale, which numpy does ten times faster.
_WHOLE = 2.0**60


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
    iqr = interquartile_range(values, weights, total)
    offsets -= shift[:, None]
    deviation = np.sqrt(np.vecdot(weights * offsets, offsets) / total)
    return Spread(total, middle + shift, deviation, iqr, np.maximum(offsets[:, -1], -offsets[:, 0]))


def interquartile_range(values: Floats, weights: Floats, total: Floats) -> Floats:
    """Take attributes by sorted values, and each attribute's total weight. Rounding alone gives 0.

    The range is the sum of the gaps between values in the middle half of the weight. A gap within
    one row's weight of a quartile counts in part. For whole weights that is the usual
    interpolation, and it changes smoothly with other weights.
    """
    scale = (_WHOLE / total)[:, None]
    one_row = np.minimum(scale, _WHOLE)
    shares = (weights * scale).astype(np.int64)
    shares[:, 0] -= int(_WHOLE) // 2
    past_median = shares.cumsum(axis=1)
    # How far inside the middle half each gap lies.
    depth = np.abs(past_median, out=past_median).astype(np.float64)
    np.subtract(0.25 * (_WHOLE + one_row), depth, out=depth)
    depth[depth < 1e3 * EPSILON * _WHOLE] = 0
    median = values[np.arange(len(values)), depth.argmax(axis=1)]
    np.minimum(depth, np.minimum(one_row, 0.5 * (_WHOLE - one_row)), out=depth)
    iqr: Floats = np.vecdot(depth[:, :-1], values[:, 1:] - values[:, :-1]) / one_row[:, 0]
    iqr *= iqr > 6 * EPSILON * np.abs(median)
    return iqr
