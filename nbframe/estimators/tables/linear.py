"""The table of families whose log probability is a straight line in one statistic."""

import numpy as np

from nbframe.arrays import Array, Floats, Mask, Sparse
from nbframe.estimators.tables.arrays import ArrayTable
from nbframe.estimators.tables.batches import Batch
from nbframe.estimators.tables.counts import (
    NEGLIGIBLE,
    NEVER_ADDED,
    added,
    refuse_where,
    scale_counts,
)
from nbframe.estimators.tables.table import ALL, Pairing
from nbframe.estimators.tables.timeline import Timeline


class LinearTable(ArrayTable):
    """Keeps each cell's weight and total. A family's `derive` gives a slope and an offset."""

    fields = ("weight", "total")

    def learn(self, batch: Batch) -> None:
        weight, total = self.state
        if self.learns_zeros:
            weight[:, batch.span] += batch.weight()
        total[:, batch.span] += batch.total(self.statistic(batch.values))
        self.derived = None

    def log_density(self, statistic: Array, *parameters: Floats) -> Floats:
        slope, offset = parameters
        logs: Floats = slope * statistic + offset
        return logs

    def log_sums(self, span: slice, values: Array, exponents: Floats) -> Floats:
        slope, offset = (parameter[:, span] * exponents for parameter in self.parameters)
        usable = self.usable(values)
        statistic = self.statistic(self.with_stand_ins(values, usable))
        if usable is None:
            sums: Floats = slope @ statistic + offset.sum(axis=1, keepdims=True)
        else:
            sums = slope @ (statistic * usable) + offset @ usable
        return sums

    def sparse_log_sums(self, matrix: Sparse, exponents: Floats) -> Floats | None:
        if self.statistic(np.zeros(1))[0] != 0 or self.usable(matrix.data) is not None:
            return None
        slope, offset = self.parameters
        stored = (self.statistic(matrix.data), matrix.indices, matrix.indptr)
        products = type(matrix)(stored, matrix.shape) @ np.multiply(
            slope.T, exponents[:, None], order="C"
        )
        sums: Floats = products.T + (offset @ exponents)[:, None]
        return sums

    def history(self, timeline: Timeline, statistic: Array, known: Mask | None) -> list[Floats]:
        weight, steps = timeline.weight_steps(self.state[0], known)
        totals = timeline.sums_before(self.state[1], statistic * steps)
        return [timeline.sums_before(weight, steps), totals]

    def merge(self, other: "LinearTable", pairing: Pairing) -> None:
        weight, total = (array[pairing.ours] for array in self.state)
        more, more_total = (array[pairing.theirs] for array in other.state)
        weight = added(weight, more, pairing.attributes)
        # Totals come in the user's units, so errors are judged beside those that clearly remain.
        left = total + more_total
        largest = (left * (left > 1e-12 * total)).max(axis=0, initial=0)
        unit = np.where(largest > 0, largest, 1.0)
        emptied = (more < 0) & (weight == 0)
        total = added(total, more_total, pairing.attributes, np.where(emptied, np.inf, unit))
        refuse_where(emptied & (total > 0), NEVER_ADDED, pairing.attributes)
        self.state[0][pairing.ours], self.state[1][pairing.ours] = weight, total
        self.derived = None

    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        for array in self.state:
            scale_counts(array[classes, span], factor)
        self.derived = None


def shrunk_mean(weight: Floats, total: Floats) -> Floats:
    """Return each cell's mean with one more row at the mean of all classes, or 1 with no rows.

    So a class that has met only zeros does not rule out other values, whatever the units.
    """
    everyone = weight.sum(axis=0)
    overall = np.where(everyone > 0, total.sum(axis=0) / np.maximum(everyone, NEGLIGIBLE), 1.0)
    mean: Floats = np.maximum((total + overall) / (weight + 1), NEGLIGIBLE)
    return mean
