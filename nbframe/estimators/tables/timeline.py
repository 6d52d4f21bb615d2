"""A run of rows in time order, for finding what a table held just before each of them."""

from functools import cached_property

import numpy as np

from nbframe.arrays import Floats, Indexes


class Timeline:
    """The classes and weights of consecutive rows; a row of class -1 is not learned.

    Forgetting shrinks the past at each row. Here later rows grow instead, by the same ratio, so
    that plain running sums serve; `faded` turns such a sum back into the true one.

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
        self.fade = decay ** (steps - self.labelled) if decay < 1 else None
        self.final_fade = float(decay ** steps[-1])

    def faded(self, sums: Floats) -> Floats:
        """Turn running sums, with rows as their last axis, into the true ones, in place."""
        if self.fade is not None:
            sums *= self.fade
        return sums

    def running(self, start: Floats, steps: Floats) -> Floats:
        """Add up each class's `steps` (attributes by rows) from `start` (classes by attributes)."""
        slots = np.concatenate([start.T, steps], axis=1).take(self._sources, axis=1)
        for first, last in zip(self.starts.tolist(), self._ends.tolist(), strict=True):
            if last > first + 1:
                np.cumsum(slots[:, first:last], axis=1, out=slots[:, first:last])
        return slots

    def before(self, slots: Floats) -> Floats:
        """Give every class's state before each row: classes by attributes by rows."""
        return slots.take(self._latest, axis=1).swapaxes(0, 1)

    def sums_before(self, start: Floats, quantity: Floats) -> Floats:
        """Give the true weighted sums of a quantity before each row."""
        return self.faded(self.before(self.running(start, quantity * self.weights)))

    @cached_property
    def starts(self) -> Indexes:
        """The slot of each class's starting state."""
        return np.concatenate([[0], self._ends[:-1]])

    @cached_property
    def previous(self) -> Indexes:
        """The slot of each row's own class just before it. The next slot includes the row."""
        return self._latest[self.classes, np.arange(len(self.classes))]

    @cached_property
    def owners(self) -> Indexes:
        """The class of each slot."""
        return np.arange(self.class_count).repeat(self._ends - self.starts)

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
        latest: Indexes = member.cumsum(axis=1) - member + self.starts[:, None]
        return latest
