"""Fayyad and Irani's search for the points at which to cut a numeric attribute."""

import math
from itertools import pairwise

import numpy as np

from nbframe.arrays import Floats, Indexes

_RUN = 16


def cut_points(values: Floats, counts: Floats, rows: Floats | None = None) -> Floats:
    """Cut sorted distinct values where that tells enough about the class to pay for the cut.

    `counts` holds weights, classes by values. `rows` is the number of rows at each value, where
    that should differ from their weight.

    >>> cut_points(np.array([1.0, 2.0, 4.0]), np.array([[9.0, 9.0, 0.0], [0.0, 0.0, 9.0]]))
    array([3.])
    """
    rows = counts.sum(axis=0) if rows is None else rows
    cuts, waiting = [], [(0, len(values))]
    fractional = not np.array_equal(counts, np.rint(counts))
    while waiting:
        start, stop = waiting.pop()
        if size := _best_cut(counts[:, start:stop], float(rows[start:stop].sum()), fractional):
            middle = start + size
            cuts.append((values[middle - 1] + values[middle]) / 2)
            waiting += [(start, middle), (middle, stop)]
    return np.sort(cuts)


def _best_cut(counts: Floats, rows: float, fractional: bool) -> int:
    """Return how many values go to the left of the best cut, or 0 if no cut pays."""
    if counts.shape[1] < 2 or rows < 2:
        return 0
    left = counts.cumsum(axis=1)
    whole, left = left[:, -1:], left[:, :-1]
    hopeful = _hopeful_cuts(left, whole)
    left = left.take(hopeful, axis=1)
    right = whole - left
    if fractional:  # Weka takes weights off one at a time, and its rounding decides close cases.
        right = np.subtract.accumulate(np.hstack([whole, counts]), axis=1).take(hopeful + 1, axis=1)
    entropies = _entropy(left, right)
    best = int(entropies.argmin())
    parts = [whole, left[:, best : best + 1], right[:, best : best + 1]]
    present = [int(np.count_nonzero(part > 0)) for part in parts]
    own = [float(_entropy(part)[0]) for part in parts]
    described = present[0] * own[0] - present[1] * own[1] - present[2] * own[2]
    cost = math.log2(rows - 1) + math.log2(3 ** present[0] - 2) - described
    gain = own[0] - entropies[best]
    return int(hopeful[best]) + 1 if gain > 0 and gain > cost / whole.sum() else 0


def _hopeful_cuts(left: Floats, whole: Floats) -> Indexes:
    """Leave out the runs of cuts that cannot hold the best one.

    Weight times entropy never falls as a side gains rows. So no cut of a run does better than
    the left side of its first cut together with the right side of its last.
    """
    cuts = np.arange(left.shape[1])
    if len(cuts) < 64 * _RUN:
        return cuts
    ends = left.take(np.append(cuts[::_RUN], cuts[-1]), axis=1)
    lefts, rights = (_entropy(side) * side.sum(axis=0) for side in (ends, whole - ends))
    rounding = 1e-9 * whole.sum()
    hopeful = lefts[:-1] + rights[1:] <= (lefts + rights).min() + rounding
    return np.flatnonzero(hopeful.repeat(_RUN)[: len(cuts)])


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
