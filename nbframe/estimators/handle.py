"""The base of estimators whose numbers live in a table of arrays."""

import copy
import sys
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import attrs
import numpy as np

from nbframe.arrays import Array, Floats, Indexes
from nbframe.data import Attribute
from nbframe.errors import DataError, EstimatorError, shown
from nbframe.estimators.base import Estimator
from nbframe.estimators.state import same_state
from nbframe.estimators.support import LARGEST, outside, wording
from nbframe.estimators.tables.batches import Block
from nbframe.estimators.tables.overridden import OverriddenTable
from nbframe.estimators.tables.table import Pairing, Table
from nbframe.spellings import overrides, written_after

_WORK = {
    "learning": ("add_value", "add_values"),
    "scoring": ("get_probability", "probabilities", "log_probabilities"),
    "merge": ("merge",),
    "scale": ("scale",),
}


# By support and type, the lowest value that needs no further check.
_LOWEST_PLAIN = {("real", float): -LARGEST, ("real", int): -LARGEST, ("real", np.float64): -LARGEST}
_LOWEST_PLAIN |= {("label", int): 0, ("count", int): 0, ("nonnegative", float): 0}
_SMALLEST_NORMAL = sys.float_info.min


class _Tail(float):
    """A probability that has underflowed. If an override hands it on untouched, `log` serves."""

    log: float


class _Cell(NamedTuple):
    table: Table
    attribute: int
    class_index: int
    #: Only an estimator on its own has one.
    backlog: "_Backlog | None" = None

    @property
    def span(self) -> slice:
        return slice(self.attribute, self.attribute + 1)


class _Backlog(list[tuple[float, float]]):
    """The guard of an estimator on its own: plain values wait here, and any use learns them."""

    owner: "TableEstimator"

    def __enter__(self) -> None:
        if self:
            values, weights = np.array(self, np.float64).T
            self.clear()
            self.owner._add(values, weights)

    def __exit__(self, *_: object) -> None:
        pass


class TableEstimator(Estimator):
    """An estimator that is a handle on one cell of a `table_class`, which holds the formulas.

    Its own fields are its settings. On its own it makes a table of one cell.
    """

    table_class: ClassVar[type[Table]]

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # With slots, attrs would pickle and copy the settings alone, and lose the cell.
        for name in ("__getstate__", "__setstate__"):
            if getattr(vars(cls).get(name), "__name__", "").startswith("slots_"):
                delattr(cls, name)

    def __new__(cls, *arguments: Any, **settings: Any) -> Self:
        # A subclass's __init__ need not call the inherited one.
        estimator = super().__new__(cls)
        for field in getattr(cls, "__attrs_attrs__", ()):
            if isinstance(field.default, int | float | None):
                object.__setattr__(estimator, field.name, field.default)
        return estimator

    def make_table(self) -> Table:
        if "_cell" in vars(self):
            raise EstimatorError(f"this {self!r} has been used. A model needs an unused one.")
        table = self.table_class(self)
        kind = type(self)
        changed = {work for work, names in _WORK.items() if overrides(kind, TableEstimator, *names)}
        return OverriddenTable(self, table, changed) if changed else table

    def shares_table_with(self, other: Estimator) -> bool:
        return type(other) is type(self) and same_state(self, other)

    def handle(self, table: Table, attribute: int, class_index: int) -> Self:
        """Return a copy of this estimator that stands for one cell of a table."""
        handle = copy.copy(self)
        vars(handle)["_cell"] = _Cell(table, attribute, class_index)
        return handle

    @cached_property
    def _cell(self) -> _Cell:
        table = self.table_class(copy.copy(self))
        table.grow([Attribute("value")], [table.estimator], ["all"])
        table.guard = backlog = _Backlog()
        backlog.owner = self
        return _Cell(table, 0, 0, backlog)

    def add_value(self, value: Any, weight: float = 1.0) -> None:
        """Learn one value. Weight 3 is three copies of it."""
        backlog, low = self._cell.backlog, _LOWEST_PLAIN.get((str(self.support), type(value)))
        plain = low is not None and low <= value <= LARGEST and type(weight) in (float, int)
        if backlog is not None and plain and 0 <= weight <= LARGEST and len(backlog) < 1024:
            backlog.append((value, weight))
        else:
            self._add([value], [weight])

    def add_values(self, values: Array, weights: Floats) -> None:
        """Learn an array of values."""
        if written_after(type(self), "add_value", "add_values"):
            super().add_values(values, weights)
        else:
            self._add(values, weights)

    def get_probability(self, value: Any) -> float:
        """Return the probability, or the density, of a value."""
        if (probability := float(self._ask([value], log=False)[0])) >= _SMALLEST_NORMAL:
            return probability
        tail = _Tail(probability)
        tail.log = float(self._ask([value], log=True)[0])
        return tail

    def probabilities(self, values: Array) -> Floats:
        """Return the probabilities of an array of values."""
        if written_after(type(self), "get_probability", "probabilities"):
            return super().probabilities(values)
        return self._ask(values, log=False)

    def log_probabilities(self, values: Array) -> Floats:
        """Return their logarithms, which stay finite far into the tails."""
        scalar = ("get_probability", "probabilities")
        if not any(written_after(type(self), name, "log_probabilities") for name in scalar):
            return self._ask(values, log=True)
        logs = super().log_probabilities(values)
        for at in np.flatnonzero(logs < np.log(_SMALLEST_NORMAL)):
            logs[at] = getattr(self.get_probability(values[at]), "log", logs[at])
        return logs

    def merge(self, other: "TableEstimator") -> None:
        """Add what another estimator of the same kind has learned."""
        if not isinstance(other, TableEstimator) or other.table_class is not self.table_class:
            raise EstimatorError(f"{self!r} cannot merge with {other!r}, which is of another kind.")
        if _settings(self) != _settings(other):
            raise EstimatorError(f"{self!r} cannot merge with {other!r}: their settings differ.")
        ours, theirs = self._cell, other._cell
        indexes = (theirs.attribute, ours.attribute, theirs.class_index, ours.class_index)
        one = [np.array([index]) for index in indexes]
        # A fixed order, so that two threads that merge opposite ways cannot block each other.
        first, second = sorted([ours.table.guard, theirs.table.guard], key=id)
        with first, second:
            ours.table.merge(theirs.table, Pairing(one[0], one[1], one[2], one[3], {}))

    def scale(self, factor: float) -> None:
        """Multiply every weight learned so far."""
        cell = self._cell
        with cell.table.guard:
            cell.table.scale(factor, slice(cell.class_index, cell.class_index + 1), cell.span)

    def describe(self) -> dict[Any, Any]:
        """Return the figures that `str(model)` shows for this cell."""
        cell = self._cell
        with cell.table.guard:
            figures = cell.table.describe(cell.attribute)
            return {name: np.asarray(row)[cell.class_index].item() for name, row in figures.items()}

    def get_state(self) -> dict[str, Any]:
        """Return its settings and, if it is on its own, what it has learned."""
        state = super().get_state()
        cell = state.pop("_cell", None)
        if cell is None or cell.backlog is None:
            return state
        with cell.backlog:
            return state | {"_learned": cell.table.get_state()}

    def set_state(self, state: dict[str, Any]) -> None:
        """Take on what `get_state` returned."""
        super().set_state({name: value for name, value in state.items() if name != "_learned"})
        if "_learned" in state:
            with self._cell.table.guard:
                self._cell.table.set_state(state["_learned"])

    def _add(self, values: Any, weights: Any) -> None:
        values, weights = self._as_array(values), np.asarray(weights, np.float64)
        if weights.shape != values.shape or not ((weights >= 0) & (weights <= LARGEST)).all():
            raise DataError(f"each value needs a weight, 0 or more, but got {shown(weights)}.")
        if self.support != "text":
            bad = outside(self.support, values) | ~(np.abs(values) <= LARGEST)
            if bad.any():
                raise self._refusal(values[bad].item(0))
        values, weights = values[weights > 0], weights[weights > 0]
        if not len(values):
            return
        table, attribute, class_index, _ = cell = self._cell
        with table.guard:
            if self.support == "label" and values.max() >= table.label_counts[attribute]:
                self._admit_label(int(values.max()))
            if len(values) == 1:
                table.learn_row(values, class_index, float(weights[0]), cell.span)
            else:
                classes = np.full(len(values), class_index)
                table.learn(Block(cell.span, values[None], classes, weights, len(table.classes)))

    def _admit_label(self, index: int) -> None:
        table, attribute, _, backlog = self._cell
        if backlog is None:
            raise DataError(
                f"attribute {shown(table.attributes[attribute].name)} has no label number {index}. "
                "A new label comes in through update_classifier."
            )
        table.set_label_count(attribute, index + 1)

    @np.errstate(divide="ignore", over="ignore")
    def _ask(self, values: Any, log: bool) -> Floats:
        values = self._as_array(values)
        table, attribute, class_index, _ = self._cell
        answers = np.full(len(values), -np.inf if log else 0.0)
        with table.guard:
            inside = np.ones(len(values), bool)
            if self.support != "text":
                inside = ~outside(self.support, values) & (np.abs(values) <= LARGEST)
            if self.support == "label":
                inside &= values < table.label_counts[attribute]
            if inside.any():
                ask = table.log_probabilities if log else table.probabilities
                attributes: Indexes = np.array([[attribute]])
                answers[inside] = ask(attributes, values[inside][None])[class_index, 0]
        return answers

    def _as_array(self, values: Any) -> Array:
        if self.support == "text":
            for value in values:
                if not isinstance(value, str):
                    raise self._refusal(value)
            return np.array(values, object)
        try:
            return np.asarray(values, np.float64)
        except (TypeError, ValueError):
            raise self._refusal(values[0] if len(values) == 1 else values) from None

    def _refusal(self, value: Any) -> DataError:
        needs = wording(self.support)
        return DataError(f"{type(self).__name__} needs {needs}, but got {shown(value)}.")


def _settings(estimator: TableEstimator) -> dict[str, Any]:
    kind: type = type(estimator)
    fields = attrs.fields(kind) if attrs.has(kind) else ()
    return {
        field.name: getattr(estimator, field.name) for field in fields if field.init and field.eq
    }


def number(default: float, *, above: float | None = None, least: float | None = None) -> Any:
    """Declare a setting that is a finite number within a bound."""

    def check(estimator: Estimator, field: "attrs.Attribute[float]", value: float) -> None:
        low = (above is not None and value <= above) or (least is not None and value < least)
        if low or not np.isfinite(value):
            bound = f" above {above:g}" if above is not None else ""
            bound += f", {least:g} or more" if least is not None else ""
            name = type(estimator).__name__
            raise EstimatorError(f"{name}'s {field.name} must be a number{bound}, not {value}.")

    return attrs.field(default=default, converter=float, validator=check)
