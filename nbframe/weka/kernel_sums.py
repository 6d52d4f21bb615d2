"""Weka's early-stopping sum over kernels, for many queries at once."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nbframe.arrays import Floats, Indexes, row_blocks
from nbframe.weka.base import normal_mass

_TOLERANCE = 0.01
# A kernel's mass is exactly 0 this many deviations above (1) or below (-1) a query.
_REACH = {1: 9, -1: 39}
_QUERIES_AT_ONCE = 1024
# Up to this many kernels, every term equals Weka's bit for bit, so ties are broken the same way.
_MOST_KERNELS_WITHOUT_TABLE = 1000
_RUN_LENGTHS = (128, 16)


class _Progress(NamedTuple):
    """For each query: the next kernel, the sum so far, and the weight visited."""

    queries: Floats
    places: Indexes
    sums: Floats
    visited: Floats


class OrderedKernels(NamedTuple):
    """Kernels in the order in which they are visited; `weight` is their total."""

    centres: Floats
    weights: Floats
    weight: float
    precision: float
    deviation: float

    def sums(self, queries: Floats) -> Floats:
        """Sum weighted masses upwards from each query, then downwards, until the rest is small."""
        above = self.centres.searchsorted(queries)
        sums, visited = np.zeros((2, len(queries)))
        for direction, places in ((1, above), (-1, len(self.centres) - above)):
            # An extra kernel at infinity, with weight 0, makes every sum stop.
            side = self._replace(
                centres=np.append(self.centres[::direction], direction * np.inf),
                weights=np.append(self.weights[::direction], 0.0),
            )
            masses = self._masses_by_step(direction)
            for batch in row_blocks(len(queries), _QUERIES_AT_ONCE):
                progress = _Progress(
                    queries[batch], places[batch].copy(), sums[batch], visited[batch]
                )
                if masses is not None:
                    side._add_runs(progress, direction, masses)
                side._add_one_by_one(progress, direction)
        answers: Floats = sums
        return answers

    def _add_one_by_one(self, progress: _Progress, direction: int) -> None:
        """Add kernels one by one until the stopping rule holds, for all queries together."""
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
            continuing = ~stops.any(axis=0)
            last = np.where(continuing, -1, stops.argmax(axis=0)), np.arange(len(active))
            sums[active], visited[active], places[active] = terms[last], weights[last], at[-1] + 1
            # With a sum of 0 the rule never stops: Weka visits all the rest, and adds nothing.
            out_of_reach = (
                direction * distances[-1] > _REACH[direction] * self.deviation + self.precision
            )
            if len(ended := active[continuing & out_of_reach]):
                visited[ended] += self.weights[::-1].cumsum()[::-1].take(places[ended], mode="clip")
            active, width = active[continuing & ~out_of_reach], min(2 * width, 256)

    def _masses_by_step(self, direction: int) -> Floats | None:
        """Tabulate the mass at each whole number of steps, if that is faster and accurate."""
        steps = _REACH[1] * self.deviation / self.precision
        if len(self.centres) <= _MOST_KERNELS_WITHOUT_TABLE or steps > 1e6:
            return None
        if np.abs(self.centres).max() > 1e5 * self.deviation:  # Weka's rounding errors matter.
            return None
        distances = direction * np.arange(int(steps) + 2) * self.precision
        return normal_mass(distances, self.precision, self.deviation)

    def _add_runs(self, progress: _Progress, direction: int, masses: Floats) -> None:
        """Add whole runs of kernels from tabulated masses, while the stopping rule cannot hold.

        From one kernel to the next, the mass and the remaining weight decrease, and the sum
        increases. So if the rule does not stop at a run's last kernel, it cannot stop earlier.
        """
        queries, places, sums, visited = progress
        steps, origins = (
            np.rint(np.clip(direction * values / self.precision, -1e18, 1e18)).astype(np.intp)
            for values in (self.centres, queries)
        )
        before = np.append(0.0, self.weights.cumsum())
        for length in _RUN_LENGTHS:
            runs, weights = (sliding_window_view(each, length) for each in (steps, self.weights))
            active = np.arange(len(queries))
            while len(active := active[places[active] < len(runs)]):
                at = places[active]
                offsets = runs[at]
                offsets -= origins[active, None]
                run_masses = masses.take(offsets, mode="clip")
                total = sums[active] + np.einsum("ij,ij->i", run_masses, weights[at])
                seen = visited[active] + (before[at + length] - before[at])
                # Leave a margin: the smallest masses are mostly rounding error, and may rise.
                cannot_stop = run_masses[:, -1] * (self.weight - seen) > 1.01 * _TOLERANCE * total
                cannot_stop &= run_masses[:, -1] > 1e-13
                active = active[cannot_stop]
                sums[active], visited[active] = total[cannot_stop], seen[cannot_stop]
                places[active] += length
