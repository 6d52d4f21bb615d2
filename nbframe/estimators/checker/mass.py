"""Summing or integrating a density of unknown shape over its support."""

from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from nbframe.arrays import Floats
from nbframe.estimators.support import LARGEST

Density: TypeAlias = Callable[[Floats], Floats]

_SUMMED = 1024
_MOST_PANELS = 20_000  # Without a limit, a noisy density would be subdivided forever.
_STEPS = 4.0 ** np.arange(-250, 167)  # Up to the largest value that a model takes.
_FIFTHS = np.linspace(0, 1, 5)[:, None]
_SIMPSON = np.array([[2, 0, 8, 0, 2], [1, 4, 2, 4, 1]]) / 12  # On a panel, and on its halves.


def total_of_counts(density: Density) -> float:
    """Sum over 0, 1, 2, ... A heavy tail beyond the first `_SUMMED` values is integrated."""
    terms = density(np.arange(_SUMMED, dtype=np.float64))
    # Skip a light tail: a formula with a factorial would be far too slow on huge values.
    if terms[_SUMMED // 2 :].sum() < 1e-9:
        return float(terms.sum())
    start = _SUMMED - 0.5
    tail = integral(lambda values: density(np.rint(values)), start, np.inf, np.array([start + 1]))
    return float(terms.sum()) + tail


def integral(density: Density, low: float, high: float, knots: Floats) -> float:
    """Integrate between two bounds by Simpson's rule, halving panels until they converge.

    Panels shrink geometrically towards each knot and bound, and grow geometrically into the tails.
    So narrow peaks at the knots, poles at the bounds and heavy tails are all covered.
    """
    edges = _edges(max(low, -LARGEST), min(high, LARGEST), np.unique(knots))
    starts, widths, total = edges[:-1], np.diff(edges), 0.0
    while len(starts):
        heights = density((starts + _FIFTHS * widths).ravel()).reshape(5, -1)
        coarse, fine = _SIMPSON @ heights * widths
        inaccurate = np.abs(fine - coarse) > 1e-6 * max(total + fine.sum(), 1)
        inaccurate &= (widths > 1e-14 * np.abs(starts)) & (len(starts) < _MOST_PANELS)
        total += float(fine[~inaccurate].sum())
        starts, widths = starts[inaccurate], widths[inaccurate] / 2
        starts, widths = np.append(starts, starts + widths), np.append(widths, widths)
    return total


def _edges(low: float, high: float, knots: Floats) -> Floats:
    ends = np.concatenate([[low], knots, [high]])
    edges = [knots, low + _STEPS[low + _STEPS < knots[0]], high - _STEPS[high - _STEPS > knots[-1]]]
    steps = _STEPS[1e-9 * (np.ptp(knots) or 1) < _STEPS]
    for before, knot, after in zip(ends, knots, ends[2:], strict=False):
        edges += [knot - steps[steps < knot - before], knot + steps[steps < after - knot]]
    merged: Floats = np.unique(np.concatenate(edges))
    return merged[(merged > low) & (merged < high)]
