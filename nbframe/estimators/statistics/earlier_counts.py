"""What one attribute's histogram held just before each of some rows, without a copy for each.

Most bins are *steady*: they only fade, all at one rate. The rest are present for a part of the
time: each row's own value, and each bin that fades away.
"""

import numpy as np

from nbframe.arrays import Floats, Indexes, Mask, sorted_distinct
from nbframe.estimators.statistics.counts import FADED, NEGLIGIBLE
from nbframe.estimators.statistics.spread import Spread, interquartile_range
from nbframe.estimators.statistics.value_counts import (
    ValueCounts,
    bits_to_drop,
    snapped,
    widths_of_bins,
)

# Sums about the old mean lose as many digits as the weight grows by.
_MOST_GROWTH = 1e4
_QUARTILES = np.array([[0.25], [0.75]])


class EarlierCounts:
    """It has the methods of `ValueCounts`, but gives a figure for each row, not each attribute.

    `seen` holds the attribute before the first row. `x` is NaN in a row that is not learned.
    `fade` is what is left of a weight before each row and after the last, and the rows'
    `weights` are divided by what is left after them.
    """

    def __init__(
        self, seen: ValueCounts, x: Floats, classes: Indexes, weights: Floats, fade: Floats
    ) -> None:
        values, counts, self.bits = seen.values[0], seen.counts[:, 0], seen.bits
        rows, totals = np.flatnonzero(x == x), counts.sum(axis=0)
        new, weights = snapped(x[rows], self.bits[0]), weights[rows]
        places = np.minimum(values.searchsorted(new), len(values) - 1)
        is_known = values[places] == new
        ends = np.full(len(values), len(fade))
        if self.bits[0] and fade[-1] < min(FADED / totals.min(), 1):
            ends = (-fade).searchsorted(-np.minimum(FADED / totals, 1), side="right")
            ends[places[is_known & (rows + 1 < ends[places])]] = len(fade)  # Renewed in time.
        #: Which of the old bins have faded away after the last row.
        self.faded: Mask = ends < len(fade)
        self._steady = len(values) - np.count_nonzero(self.faded)
        self._old, self._unknown, self._rows_of_unknown = values, new[~is_known], rows[~is_known]
        self._is_plain = totals[~self.faded].sum() * _MOST_GROWTH > weights.sum() and (
            fade[-1] == 1
            or (
                counts[counts > 0].min() * fade[-1] > NEGLIGIBLE
                and weights.min(initial=np.inf) * fade[-1] >= FADED
            )
        )
        order, times = self.faded.argsort(kind="stable"), np.arange(len(x))[:, None]
        own = (classes[rows] == np.arange(len(counts))[:, None]) * weights
        #: One row of all values, the steady ones first, and their counts before any fading.
        self.values = np.concatenate([values[order], new])[None]
        self.counts = np.concatenate([counts[:, order], own], axis=1)[:, None]
        #: Rows by the values that are not steady: 1 where the value is present, or else 0.
        self.present = np.concatenate([times < ends[self.faded], times > rows], axis=1) * 1.0
        self.fade, self._fades = fade[:-1], fade[-1] < 1

    def is_exact(self, limit: int) -> bool:
        """Tell whether it equals learning row by row, up to any `overflow`."""
        keeps_bins = not self.bits[0] or self._steady >= limit // 4 or not self._fades
        return bool(self._is_plain and keeps_bins)

    def overflow(self, limit: int) -> tuple[int, int] | None:
        """Return the row whose value is one too many, if any, and how many bits must then go."""
        if len(self._old) + len(self._unknown) <= limit:
            return None
        old = sorted_distinct(self._old)
        firsts = np.sort(np.unique(self._unknown, return_index=True)[1])[: limit + 1 - len(old)]
        if len(old) + len(firsts) <= limit:
            return None
        values = np.sort(np.concatenate([old, self._unknown[firsts]]))
        return int(self._rows_of_unknown[firsts[-1]]), bits_to_drop(values, limit)

    def weight(self) -> Floats:
        return self._sums(self.counts[:, 0])

    def spread(self) -> Spread:
        values, weights, steady = self.values[0], self.counts[:, 0].sum(axis=0), self._steady
        centre = (
            values[0] + weights[:steady] @ (values[:steady] - values[0]) / weights[:steady].sum()
        )
        offsets = values - centre
        total, first, second = self._sums(
            np.array([weights, weights * offsets, weights * offsets**2])
        )
        shift = first / total
        deviation = np.sqrt(np.maximum(second / total - shift**2, 0))
        iqr = interquartile_range(*self._near_quartiles(weights, total), total)
        changing = np.where(self.present, offsets[steady:], offsets[0])
        lowest = changing.min(axis=1, initial=offsets[0])
        highest = changing.max(axis=1, initial=offsets[steady - 1])
        reach = np.maximum(highest - shift, shift - lowest)
        return Spread(total, centre + shift, deviation, iqr, reach)

    def bin_widths(self, least: Floats) -> Floats:
        ends = np.abs(self.values).max(axis=1)
        return widths_of_bins(self.values, ends, self.bits, least)

    def _sums(self, amounts: Floats) -> Floats:
        """Sum any number of quantities by value into the same by row."""
        steady = amounts[:, : self._steady].sum(axis=1, keepdims=True)
        sums: Floats = (steady + amounts[:, self._steady :] @ self.present.T) * self.fade
        return sums

    def _near_quartiles(self, weights: Floats, total: Floats) -> tuple[Floats, Floats]:
        """Return the sorted values and their weights by row, pooled where no quartile can fall."""
        order, steady, rows = self.values[0].argsort(kind="stable"), self._steady, len(total)
        window = np.minimum(total, 1.0)
        starts = _QUARTILES * (total - window)
        most, least = weights[order].cumsum(), (weights[order] * (order < steady)).cumsum()
        firsts = most.searchsorted((starts / self.fade).min(axis=1)) - 1
        lasts = least.searchsorted(((starts + window) / self.fade).max(axis=1)) + 2
        begins = np.zeros(len(order), bool)
        for first, last in zip(firsts.tolist(), lasts.tolist(), strict=True):
            begins[max(first, 0) : last + 1] = True
        begins[0] = True
        pools, count = np.empty_like(order), np.count_nonzero(begins)
        pools[order] = begins.cumsum() - 1
        places = pools[steady:] + count * np.arange(rows)[:, None]
        changing = np.bincount(
            places.ravel(), (self.present * weights[steady:]).ravel(), rows * count
        )
        pooled = changing.reshape(rows, count) + np.bincount(
            pools[:steady], weights[:steady], count
        )
        return self.values[:, order[begins]], pooled * self.fade[:, None]
