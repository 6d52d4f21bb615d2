"""Weka's early-stopping sum over kernels, for many queries at once."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nbframe.arrays import Floats, Indexes, row_blocks
from nbframe.weka.base import normal_mass

_TOLERANCE = 0.01
# So many deviations above and below a query, a kernel's mass is exactly 0.
_REACH = {1: 9, -1: 39}
_QUERIES_AT_ONCE = 1024
# Up to this many kernels, every term is Weka's to the last bit, so ties fall as they do there.
_MOST_KERNELS_WALKED = 1000
_LEAPS = (128, 16)


class _Progress(NamedTuple):
    """For each query: the next kernel, the sum so far, and the weight visited."""

    queries: Floats
    places: Indexes
    sums: Floats
    visited: Floats


class Kernels(NamedTuple):
    """Kernels in the order in which they are visited; `weight` is their total."""

    centres: Floats
    weights: Floats
    weight: float
    precision: float
    deviation: float

    def sums(self, queries: Floats) -> Floats:
        """Sum weighted masses upwards from each query, then downwards, until little is left."""
        above = self.centres.searchsorted(queries)
        sums, visited = np.zeros((2, len(queries)))
        for direction, places in ((1, above), (-1, len(self.centres) - above)):
            # A last, weightless kernel at infinity ends every walk.
            side = self._replace(
                centres=np.append(self.centres[::direction], direction * np.inf),
                weights=np.append(self.weights[::direction], 0.0),
            )
            masses = self._masses_by_step(direction)
            for rows in row_blocks(len(queries), _QUERIES_AT_ONCE):
                progress = _Progress(queries[rows], places[rows].copy(), sums[rows], visited[rows])
                if masses is not None:
                    side._leap(progress, direction, masses)
                side._walk(progress, direction)
        answers: Floats = sums
        return answers

    def _walk(self, progress: _Progress, direction: int) -> None:
        """Take the kernels one at a time, a growing block of steps for all queries together."""
        queries, places, sums, visited = progress
        active, width = np.arange(len(queries)), max(8, 256 // len(queries))
        while len(active):
            at = places[active] + np.arange(min(width, len(self.centres)))[:, None]
            distances = self.centres.take(at, mode="clip") - queries[active]
            masses = normal_mass(distances, self.precision, self.deviation)
            weights = self.weights.take(at, mode="clip")
            terms = masses * weights
            terms[0] += sums[active]
            weights[0] += visited[active]
            terms, weights = terms.cumsum(axis=0), weights.cumsum(axis=0)
            stops = masses * (self.weight - weights) < terms * _TOLERANCE
            going = ~stops.any(axis=0)
            last = np.where(going, -1, stops.argmax(axis=0)), np.arange(len(active))
            sums[active], visited[active], places[active] = terms[last], weights[last], at[-1] + 1
            # With a sum of 0 the rule never stops: Weka visits all the rest, and adds nothing.
            spent = direction * distances[-1] > _REACH[direction] * self.deviation + self.precision
            if len(ended := active[going & spent]):
                visited[ended] += self.weights[::-1].cumsum()[::-1].take(places[ended], mode="clip")
            active, width = active[going & ~spent], min(2 * width, 256)

    def _masses_by_step(self, direction: int) -> Floats | None:
        """Tabulate the mass at each whole number of steps, if that is quicker and loses nothing."""
        steps = _REACH[1] * self.deviation / self.precision
        if len(self.centres) <= _MOST_KERNELS_WALKED or steps > 1e6:
            return None
        if np.abs(self.centres).max() > 1e5 * self.deviation:  # Weka's own rounding would show.
            return None
        distances = direction * np.arange(int(steps) + 2) * self.precision
        return normal_mass(distances, self.precision, self.deviation)

    def _leap(self, progress: _Progress, direction: int, masses: Floats) -> None:
        """Add whole runs of kernels, with tabulated masses, in which the sum is sure to go on.

        Masses and the weight left only fall, and the sum only rises. So if the rule does not stop
        at a run's last kernel, it stops at none before it.
        """
        queries, places, sums, visited = progress
        steps, origins = (
            np.rint(np.clip(direction * values / self.precision, -1e18, 1e18)).astype(np.intp)
            for values in (self.centres, queries)
        )
        before = np.append(0.0, self.weights.cumsum())
        for length in _LEAPS:
            runs, weights = (sliding_window_view(each, length) for each in (steps, self.weights))
            active = np.arange(len(queries))
            while len(active := active[places[active] < len(runs)]):
                at = places[active]
                offsets = runs[at]
                offsets -= origins[active, None]
                own = masses.take(offsets, mode="clip")
                total = sums[active] + np.einsum("ij,ij->i", own, weights[at])
                seen = visited[active] + (before[at + length] - before[at])
                # With margins, since the smallest masses are mostly rounding, and may rise.
                sure = own[:, -1] * (self.weight - seen) > 1.01 * _TOLERANCE * total
                sure &= own[:, -1] > 1e-13
                active = active[sure]
                sums[active], visited[active] = total[sure], seen[sure]
                places[active] += length
