"""Running totals over consecutive rows, which give what a table held just before each row."""

from functools import cached_property

import numpy as np

from nbframe.arrays import Array, Floats, Indexes, Mask
from nbframe.estimators.tables.table import Table


class RunningTotals:
    """The classes and weights of consecutive rows; a row of class -1 is not learned.

    Forgetting shrinks all earlier weights at each row. Here later weights grow instead, by the
    same ratio, so that plain running sums work. `faded` turns such a sum back into the true one.

    Running sums are kept in *slots*: for each class its starting state, then its state after
    each of its rows. A row changes one class, so this costs one slot a row, not one a class.
    """

    def __init__(self, classes: Indexes, weights: Floats, class_count: int, decay: float) -> None:
        self.labelled = classes >= 0
        self.classes = np.maximum(classes, 0)
        self.true_weights = weights * self.labelled
        self.class_count, self.decay = class_count, decay
        steps = self.labelled.cumsum()
        self.weights = self.true_weights * decay**-steps if decay < 1 else self.true_weights
        if ((self.weights == 1) | (self.weights == 0)).all():
            # numpy's running sums of integers are ten times faster than those of floats.
            self.weights = self.weights.astype(np.int32)
        self.fade = decay ** (steps - self.labelled) if decay < 1 else None
        self.final_fade = float(decay ** steps[-1])

    def teach_row(self, table: Table, row: int, values: Array) -> None:
        """Let a table forget and learn what it would with this one row."""
        if self.decay < 1 and self.labelled[row]:
            table.scale(self.decay)
        if weight := float(self.true_weights[row]):
            table.learn_row(values, int(self.classes[row]), weight)

    def part(self, rows: slice) -> "RunningTotals":
        """Return the totals of some of the rows, as if they were the first."""
        classes = np.where(self.labelled, self.classes, -1)[rows]
        return RunningTotals(classes, self.true_weights[rows], self.class_count, self.decay)

    def faded(self, sums: Floats) -> Floats:
        """Turn running sums, with rows as their last axis, into the true ones, in place."""
        if self.fade is not None:
            sums *= self.fade
        return sums

    def running(self, start: Floats, steps: Array) -> Floats:
        """Add up each class's `steps` (attributes by rows) from `start` (classes by attributes)."""
        zeros = np.zeros((len(steps), self.class_count), steps.dtype)
        slots = np.concatenate([zeros, steps], axis=1).take(self._sources, axis=1)
        for first, last in zip(self.starts.tolist(), self._ends.tolist(), strict=True):
            if last > first + 2:
                own = slots[:, first:last]
                np.add.accumulate(own, axis=1, dtype=steps.dtype, out=own)
        sums: Floats = slots + self.by_slot(start)
        return sums

    def by_slot(self, by_cell: Floats) -> Floats:
        """Give each slot the figures of its class."""
        return by_cell.T.repeat(self._ends - self.starts, axis=1)

    def before(self, slots: Floats) -> Floats:
        """Give every class's state before each row: classes by attributes by rows."""
        return slots.take(self._latest, axis=1, mode="wrap").swapaxes(0, 1)

    def sums_before(self, start: Floats, steps: Array) -> Floats:
        """Give the true sums before each row."""
        return self.faded(self.before(self.running(start, steps)))

    def weight_steps(self, start: Floats, known: Mask | None) -> tuple[Floats, Array]:
        """Return the start and steps of the cells' weights: of one attribute, if all agree."""
        if known is None and (start == start[:, :1]).all():
            return start[:, :1], self.weights[None]
        steps = self.weights if known is None else known * self.weights
        return start, np.broadcast_to(steps, (start.shape[1], len(self.classes)))

    @cached_property
    def starts(self) -> Indexes:
        """The slot of each class's starting state."""
        return np.concatenate([[0], self._ends[:-1]])

    @cached_property
    def previous(self) -> Indexes:
        """The slot of each row's own class just before it. The next slot includes the row."""
        return self._latest[self.classes, np.arange(len(self.classes))]

    @cached_property
    def _ends(self) -> Indexes:
        return (np.bincount(self.classes, minlength=self.class_count) + 1).cumsum()

    @cached_property
    def _sources(self) -> Indexes:
        owners = np.concatenate([np.arange(self.class_count), self.classes])
        return owners.astype(np.uint16).argsort(kind="stable")

    @cached_property
    def _latest(self) -> Indexes:
        member = self.classes == np.arange(self.class_count)[:, None]
        latest: Indexes = member.cumsum(axis=1) + self.starts[:, None]
        latest -= member
        return latest
