"""One cell of an `ArrayTable`. It checks the values that a user gives it directly."""

import copy
from typing import Any, Self

import attrs
import numpy as np

from nbframe.arrays import Array, Floats, ignore_float_errors
from nbframe.data import Attribute
from nbframe.errors import DataError, shown
from nbframe.estimators.statistics.base import Pairing
from nbframe.estimators.statistics.batches import DenseBatch
from nbframe.estimators.support import LARGEST, outside, support_text
from nbframe.estimators.tables import figures
from nbframe.estimators.tables.array_table import ArrayTable
from nbframe.estimators.tables.histogram_table import array_table
from nbframe.text import value_text

# By support and type, the lowest value that needs no other check.
_LOWEST_PLAIN: dict[tuple[Any, type], float] = {
    **{("real", kind): -LARGEST for kind in (float, int, np.float64)},
    ("nonnegative", float): 0,
    ("positive", float): 5e-324,
    ("count", int): 0,
}


@attrs.define(eq=False)
class Cell:
    """A place in a table. An estimator that is not in a model has a table of its own."""

    table: ArrayTable
    attribute: int = 0
    class_index: int = 0
    is_alone: bool = False

    @classmethod
    def alone(cls, estimator: Any) -> Self:
        """Make the only cell of a new table."""
        table = array_table(copy.copy(estimator))
        table.grow([Attribute("value")], [table.estimator], ["all"])
        return cls(table, is_alone=True)

    def add_value(self, value: Any, weight: float) -> None:
        """Learn one value."""
        table = self.table
        lowest = _LOWEST_PLAIN.get((str(table.estimator.support), type(value)))
        plain_weight = type(weight) in (float, int) and 0 < weight <= LARGEST
        if lowest is None or not (lowest <= value <= LARGEST and plain_weight):
            return self.add_values([value], [weight])
        with table.owner.lock:
            table.owner.learn_waiting()
            table.queue(self.attribute, self.class_index, value, weight)

    def add_values(self, values: Any, weights: Any) -> None:
        """Learn values, or raise `DataError` and learn none."""
        table, support = self.table, self.table.estimator.support
        values, weights = self._as_array(values), np.asarray(weights, np.float64)
        if weights.shape != values.shape or not ((weights >= 0) & (weights <= LARGEST)).all():
            raise DataError(f"each value needs a weight, 0 or more, but got {shown(weights)}.")
        if not (inside := self._inside(values)).all():
            raise self._refusal(values[~inside].item(0))
        values, weights = values[weights > 0], weights[weights > 0]
        if not len(values):
            return
        with table.owner.lock:
            table.owner.learn_waiting()
            if support == "label" and values.max() >= table.label_counts[self.attribute]:
                self._add_label(int(values.max()))
            if len(values) == 1 and support != "text":
                return table.queue(self.attribute, self.class_index, values[0], weights[0])
            classes, count = np.full(len(values), self.class_index), len(table.classes)
            table.learn(DenseBatch(self._span, values[None], classes, weights, count, 0.0))

    def probability(self, value: Any) -> float:
        """Return one value's probability, which an `OverrideTable` may have computed ahead."""
        try:
            known: float = self.table.cache["answers"][self.attribute, value][self.class_index]
        except (KeyError, TypeError):
            return float(self.score([value], log=False)[0])
        return known

    @ignore_float_errors
    def score(self, values: Any, log: bool) -> Floats:
        """Return the values' probabilities, or their logarithms. Outside the support they are 0."""
        table, values = self.table, self._as_array(values)
        answers, inside = np.full(len(values), -np.inf if log else 0.0), self._inside(values)
        with table.owner.lock:
            table.owner.learn_waiting()
            if table.estimator.support == "label":
                inside &= values < table.label_counts[self.attribute]
            if inside.any():
                score = table.log_probabilities if log else table.probabilities
                scores = score(np.array([[self.attribute]]), values[inside][None])
                answers[inside] = scores[self.class_index, 0]
        return answers

    def merge(self, other: "Cell") -> None:
        """Add what another cell has learned."""
        indexes = other.attribute, self.attribute, other.class_index, self.class_index
        one = [np.array([index]) for index in indexes]
        # A fixed order, so that two threads that merge opposite ways cannot block each other.
        first, second = sorted([self.table.owner, other.table.owner], key=id)
        with first.lock, second.lock:
            first.learn_waiting()
            second.learn_waiting()
            self.table.merge(other.table, Pairing(one[0], one[1], one[2], one[3], {}))

    def scale(self, factor: float) -> None:
        """Multiply every weight."""
        with self.table.owner.lock:
            self.table.owner.learn_waiting()
            self.table.scale(factor, slice(self.class_index, self.class_index + 1), self._span)

    def describe(self) -> dict[Any, Any]:
        """Return the figures that `str(model)` shows for this cell."""
        with self.table.owner.lock:
            self.table.owner.learn_waiting()
            by_class = self.table.describe(self.attribute).items()
            return {name: np.asarray(row)[self.class_index].item() for name, row in by_class}

    def figures(self) -> dict[str, Any]:
        """Return all its figures, such as `weight` and `mean`."""
        with self.table.owner.lock:
            self.table.owner.learn_waiting()
            return figures.of_cell(self.table, self.attribute, self.class_index)

    def __str__(self) -> str:
        def text(figure: Any) -> str:
            if not isinstance(figure, np.ndarray):
                return value_text(figure)
            return f"[{', '.join([*map(value_text, figure[:10]), *['...'] * (len(figure) > 10)])}]"

        return ", ".join(f"{name}={text(figure)}" for name, figure in self.figures().items())

    @property
    def _span(self) -> slice:
        return slice(self.attribute, self.attribute + 1)

    def _add_label(self, index: int) -> None:
        if not self.is_alone:
            name = shown(self.table.attributes[self.attribute].name)
            raise DataError(
                f"attribute {name} has no label number {index}. "
                "A new label comes in through update_classifier."
            )
        self.table.set_label_count(self.attribute, index + 1)

    def _as_array(self, values: Any) -> Array:
        if self.table.estimator.support == "text":
            for value in values:
                if not isinstance(value, str):
                    raise self._refusal(value)
            return np.array(values, object)
        try:
            return np.asarray(values, np.float64)
        except (TypeError, ValueError):
            raise self._refusal(values[0] if len(values) == 1 else values) from None

    def _inside(self, values: Array) -> Array:
        if values.dtype.hasobject:
            return np.ones(len(values), bool)
        inside: Array = ~outside(self.table.estimator.support, values) & (np.abs(values) <= LARGEST)
        return inside

    def _refusal(self, value: Any) -> DataError:
        estimator = self.table.estimator
        needs = support_text(estimator.support)
        return DataError(f"{type(estimator).__name__} needs {needs}, but got {shown(value)}.")
