"""Fayyad and Irani's search for the points at which to cut a numeric attribute."""

import math
from itertools import pairwise
from typing import Any

import numpy as np

from nbframe.arrays import TILE, Floats, Indexes, everywhere
from nbframe.estimators.statistics.value_counts import similar_sizes

_RUN = 16


def cut_points(values: Floats, counts: Floats, rows: Floats | None = None) -> Floats:
    """Cut sorted distinct values where that tells enough about the class to pay for the cut.

    `counts` holds weights, classes by values. `rows` is the number of rows at each value, where
    that should differ from their weight.

    >>> cut_points(np.array([1.0, 2.0, 4.0]), np.array([[9.0, 9.0, 0.0], [0.0, 0.0, 9.0]]))
    array([3.])
    """
    sizes, by_value = np.array([len(values)]), None if rows is None else rows[None]
    cuts: Floats = cuts_of_each(values[None], counts[:, None], sizes, by_value)[0]
    return cuts


def cuts_of_each(
    values: Floats, counts: Floats, sizes: Indexes, rows: Floats | None = None
) -> Floats:
    """Do the same for attributes by values, of which each attribute uses its first `sizes`.

    The result is attributes by cuts, filled up with infinity.
    """
    width, fractional = values.shape[1], not are_whole(counts)
    # The ranges that may be cut next lie end to end. An empty value comes last, for padding.
    counts = np.concatenate([counts.reshape(len(counts), -1), np.zeros((len(counts), 1))], axis=1)
    rows = None if rows is None else np.append(rows, 0)
    starts, found = np.arange(len(values)) * width, [np.arange(0)]
    while len(starts := starts[sizes > 1]):
        sizes = sizes[sizes > 1]
        lefts = np.empty_like(sizes)
        for own in similar_sizes(sizes, 16 * TILE // len(counts)):
            steps = np.arange(sizes[own].max())
            places = np.where(steps < sizes[own, None], starts[own, None] + steps, -1)
            own_rows = None if rows is None else rows.take(places).sum(axis=1)
            lefts[own] = _best_cuts(counts.take(places, axis=1), sizes[own], own_rows, fractional)
        starts, sizes, lefts = starts[lefts > 0], sizes[lefts > 0], lefts[lefts > 0]
        found.append(starts + lefts)
        starts, sizes = np.concatenate([starts, found[-1]]), np.concatenate([lefts, sizes - lefts])
    places = np.sort(np.concatenate(found))
    owners = places // max(width, 1)
    order = np.arange(len(places)) - owners.searchsorted(owners)
    cuts = np.full((len(values), order.max(initial=-1) + 1), np.inf)
    cuts[owners, order] = (values.take(places - 1) + values.take(places)) / 2
    return cuts


def are_whole(counts: Floats) -> bool:
    """Tell whether counts are whole numbers, small enough for their sums to be exact."""
    return everywhere(counts == np.rint(counts)) and bool(counts.sum() < 2**53)


def _best_cuts(counts: Floats, sizes: Indexes, rows: Floats | None, fractional: bool) -> Indexes:
    """Take classes by ranges by values. Return how many go left of each best cut, or 0 for none."""
    classes, ranges, width = counts.shape
    # numpy's running sums of integers are several times faster than those of floats.
    running = counts.cumsum(axis=2, dtype=np.float64 if fractional else np.int64) * 1.0
    whole = running[:, :, -1]
    hopeful = np.flatnonzero(_hopeful_cuts(running) & (np.arange(1, width + 1) < sizes[:, None]))
    owners, left = hopeful // width, running.reshape(classes, -1).take(hopeful, axis=1)
    if fractional:  # Weka takes weights off one at a time, and its rounding decides close cases.
        rights = np.subtract.accumulate(np.dstack([whole, counts]), axis=2)
        right = rights.reshape(classes, -1).take(hopeful + owners + 1, axis=1)
    else:
        right = whole.take(owners, axis=1) - left
    entropies = np.full((ranges, width), np.inf)
    entropies.put(hopeful, _entropy(left, right))
    best = entropies.argmin(axis=1)
    chosen = np.arange(ranges) * width + best
    at = np.minimum(hopeful.searchsorted(chosen), len(hopeful) - 1)
    parts = np.concatenate([whole, left[:, at], right[:, at]], axis=1)
    present, own = (parts > 0).sum(axis=0).reshape(3, -1), _entropy(parts).reshape(3, -1)
    described = present[0] * own[0] - present[1] * own[1] - present[2] * own[2]
    weight, gain = whole.sum(axis=0), own[0] - entropies.take(chosen)
    rows = weight if rows is None else rows
    # Past 600 classes 3 ** classes would overflow, and subtracting 2 has long stopped showing.
    few = np.minimum(np.maximum(present[0], 1), 600)
    choices = np.log2(3.0**few - 2) + (present[0] - few) * math.log2(3)
    cost = np.log2(np.maximum(rows - 1, 1)) + choices - described
    return np.where(
        (rows >= 2) & (gain > 0) & (gain > cost / np.maximum(weight, 1e-300)), best + 1, 0
    )


def _hopeful_cuts(running: Floats) -> Any:
    """Mark the runs of cuts that may hold a range's best one.

    Weight times entropy never falls as a side gains rows. So no cut of a run does better than
    the left side of its first cut together with the right side of its last.
    """
    width, whole = running.shape[2], running[:, :, -1:]
    if width < 4 * _RUN or running[0].size < 64 * _RUN:
        return True
    ends = np.concatenate([running[:, :, ::_RUN], whole], axis=2)
    sides = np.concatenate([ends, whole - ends], axis=1)
    weighted = _times_log(sides.sum(axis=0)) - _times_log(sides).sum(axis=0)
    lefts, rights = weighted.reshape(2, *ends.shape[1:])
    lowest = (lefts + rights).min(axis=1, keepdims=True) + 1e-9 * whole.sum(axis=0)
    return (lefts[:, :-1] + rights[:, 1:] <= lowest).repeat(_RUN, axis=1)[:, :width]


def _entropy(*sides: Floats) -> Floats:
    """Return the class entropy in bits, averaged over the sides of each cut."""
    total, weight = np.zeros(sides[0].shape[1]), np.zeros(sides[0].shape[1])
    for side in sides:
        # The order of these sums settles ties between cuts, so it is fixed.
        for term in _times_log(side):
            total += term
        total -= _times_log(size := side.sum(axis=0))
        weight += size
    entropy: Floats = -total / (np.maximum(weight, 1e-300) * math.log(2))
    return entropy


def _times_log(counts: Floats) -> Floats:
    product: Floats = counts * np.log(np.where(counts > 0, counts, 1.0))
    return product


def bin_names(cuts: Floats) -> list[str]:
    """Name the bins between cuts. A value equal to a cut goes left."""
    return [f"({low:.12g}, {high:.12g}]" for low, high in pairwise([-np.inf, *cuts, np.inf])]
