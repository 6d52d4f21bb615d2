"""The base of tables whose state is a few arrays of classes by attributes."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np

from nbframe.arrays import Array, Floats, Indexes, Mask
from nbframe.estimators.tables.batches import Block, filled
from nbframe.estimators.tables.counts import padded
from nbframe.estimators.tables.table import ALL, Table
from nbframe.estimators.tables.timeline import Timeline


class ArrayTable(Table):
    """A family writes `derive` and `log_density`; they serve a row, a batch and a timeline.

    Both must work on arrays of classes by attributes, with or without a further axis of rows.
    """

    #: The names of the arrays that hold what is learned, the weights first.
    fields: ClassVar[tuple[str, ...]]

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.state = [np.zeros((0, 0)) for _ in self.fields]
        self.derived: tuple[Floats, ...] | None = None

    @abstractmethod
    def derive(self, *state: Floats) -> tuple[Floats, ...]:
        """Turn the state into parameters."""

    @abstractmethod
    def log_density(self, statistic: Array, *parameters: Floats) -> Floats:
        """Return the log probability of a value's statistic, in a new array."""

    @abstractmethod
    def history(self, timeline: Timeline, statistic: Array, known: Mask | None) -> list[Floats]:
        """Return the state before each row of a timeline."""

    def statistic(self, values: Floats) -> Array:
        """Return the function of the values that is learned in their place."""
        return values

    def log_base(self, values: Floats) -> Floats | None:
        """Return the part of the log probability that depends on the value alone, if any."""
        return None

    @property
    def parameters(self) -> tuple[Floats, ...]:
        """The parameters, derived once after each change."""
        if self.derived is None:
            self.derived = self.derive(*self.state)
        return self.derived

    def resize(self) -> None:
        self.state, self.derived = [padded(array, self.shape) for array in self.state], None

    def log_probabilities(self, attributes: Indexes, values: Array) -> Floats:
        parameters = self.parameters
        if attributes is not self.indexes:
            parameters = tuple(parameter.take(attributes, axis=1) for parameter in parameters)
        return self._log_probabilities(values, parameters)

    def log_terms(self, attributes: Indexes, values: Array) -> Floats:
        usable = self.usable(values)
        if usable is None:
            return self.log_probabilities(attributes, values)
        terms = self.log_probabilities(attributes, self.with_stand_ins(values, usable))
        return np.where(usable, terms, 0.0)

    def with_stand_ins(self, values: Floats, usable: Mask | None) -> Floats:
        """Replace the unusable values by one on which the formulas do not fail."""
        if usable is not None and self.restricted:
            return np.where(usable, values, 1.0)
        return filled(values, usable)

    def replay(self, timeline: Timeline, values: Array) -> Floats:
        usable = self.usable(values)
        safe = self.with_stand_ins(values, usable)
        history = self.history(timeline, self.statistic(safe), usable)
        terms = self._log_probabilities(safe, self.derive(*history))
        learn_timeline(self, timeline, values if usable is None else np.where(usable, safe, np.nan))
        return terms if usable is None else np.where(usable, terms, 0.0)

    def get_state(self) -> dict[str, Any]:
        return dict(zip(self.fields, self.state, strict=True))

    def set_state(self, state: dict[str, Any]) -> None:
        self.state, self.derived = [state[name].reshape(self.shape) for name in self.fields], None

    def _log_probabilities(self, values: Floats, parameters: tuple[Floats, ...]) -> Floats:
        logs = self.log_density(self.statistic(values), *parameters)
        if (base := self.log_base(values)) is not None:
            logs += base
        return logs


def learn_timeline(table: Table, timeline: Timeline, values: Floats) -> None:
    """Bring a table to its state after the last row of a timeline."""
    if timeline.final_fade < 1:
        table.scale(timeline.final_fade)
    weights = timeline.weights * timeline.final_fade
    table.learn(Block(ALL, values, timeline.classes, weights, len(table.classes)))
