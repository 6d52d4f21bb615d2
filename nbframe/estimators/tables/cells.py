"""The default table: a copy of the estimator in each cell."""

import copy
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from nbframe.arrays import Array, Floats, Indexes, everywhere
from nbframe.data import Attribute
from nbframe.errors import EstimatorError, shown
from nbframe.estimators.base import Estimator, has_method, lacking
from nbframe.estimators.tables.batches import Column, groups
from nbframe.estimators.tables.columns import ColumnTable, once_each
from nbframe.estimators.tables.table import ALL, Pairing
from nbframe.spellings import written_after

_HALF_LEARNED = " Rows may have been learned in part: rebuild the model, or load a saved one."
_KINDS = {"nominal": np.intp, "string": object}


class CellTable(ColumnTable):
    """Loops over plug-in estimators, and says which one is at fault when one fails."""

    can_wait = False

    def __init__(self, estimator: Estimator) -> None:
        super().__init__(estimator)
        self.cells: list[list[Estimator]] = []
        # An inherited array method knows nothing of a scalar one that a subclass wrote later.
        kind = type(estimator)
        self._adds_singly = written_after(kind, "add_value", "add_values")
        self._adds_arrays = written_after(kind, "add_values", "add_value")
        self._asks_singly = written_after(kind, "get_probability", "probabilities")
        self._gives_logs = has_method(estimator, "log_probabilities") and not any(
            written_after(kind, name, "log_probabilities")
            for name in ("get_probability", "probabilities")
        )

    def resize(self) -> None:
        self.cells += [[] for _ in self.attributes[len(self.cells) :]]
        for attribute, cells in enumerate(self.cells):
            cells += [self.new_cell(attribute, c) for c in range(len(cells), len(self.classes))]

    def new_cell(self, attribute: int, class_index: int) -> Estimator:
        """Make an empty cell."""
        return copy.deepcopy(self.templates[attribute])

    def cell(self, attribute: int, class_index: int) -> Estimator:
        return self.cells[attribute][class_index]

    def require(self, method: str, job: str) -> None:
        if not has_method(self.estimator, method):
            raise lacking(self.estimator, method, job)

    def require_new_labels(self, job: str) -> None:
        if has_method(self.estimator, "for_attribute"):
            self.require("renumber", job)

    def takes(self, attribute: Attribute) -> bool:
        # A plug-in that declares no support may be meant for any kind.
        return self.estimator.support in ("real", None) or super().takes(attribute)

    def set_label_count(self, attribute: int, count: int) -> None:
        if has_method(self.estimator, "renumber"):
            self.templates[attribute] = copy.deepcopy(self.templates[attribute])
            for cell in [self.templates[attribute], *self.cells[attribute]]:
                cell.renumber(np.arange(self.label_counts[attribute]), count)
        super().set_label_count(attribute, count)

    def learn_column(self, column: Column) -> None:
        values = self._typed(column.attribute, column.values)
        for class_index, rows in groups(column.classes):
            cell = self.cells[column.attribute][class_index]
            add = partial(Estimator.add_values, cell) if self._adds_singly else cell.add_values
            try:
                add(values[rows], column.weights[rows])
            except Exception as error:
                failure = self._raised(error, column.attribute, class_index, values[rows])
                raise EstimatorError(failure + _HALF_LEARNED) from error

    def learn_row(self, values: Array, class_index: int, weight: float, span: slice = ALL) -> None:
        if self._adds_arrays:
            return super().learn_row(values, class_index, weight, span)
        nominal = self.attributes[0].kind == "nominal"
        for attribute, value in enumerate(values.tolist(), span.start or 0):
            if value is None or value != value:
                continue
            try:
                self.cells[attribute][class_index].add_value(
                    int(value) if nominal else value, weight
                )
            except Exception as error:
                failure = self._raised(error, attribute, class_index, np.array([value]))
                raise EstimatorError(failure + _HALF_LEARNED) from error

    def log_probabilities(self, attributes: Indexes, values: Array) -> Floats:
        one_row = attributes is self.indexes or (
            values.ndim == 1 and len(values) <= len(self.cells) and (np.diff(attributes) > 0).all()
        )
        if one_row and not self._gives_logs and not has_method(self.estimator, "probabilities"):
            pairs = zip(attributes.tolist(), self._typed(0, values).tolist(), strict=True)
            # Whatever goes wrong goes wrong again below, where it is named.
            with suppress(Exception):
                answers = [[cell.get_probability(x) for cell in self.cells[a]] for a, x in pairs]
                logs: Floats = np.log(np.array(answers, np.float64).T)
                if everywhere(logs < np.inf):
                    return logs
        return super().log_probabilities(attributes, values)

    def column_log_probabilities(self, attribute: int, values: Array) -> Floats:
        if self._gives_logs:
            return once_each(partial(self._ask, attribute, log=True), values)
        return once_each(lambda distinct: np.log(self._ask(attribute, distinct)), values)

    def probabilities(self, attributes: Indexes, values: Array) -> Floats:
        return self.by_attribute(
            lambda attribute, column: once_each(partial(self._ask, attribute), column),
            attributes,
            values,
        )

    def _ask(self, attribute: int, values: Array, log: bool = False) -> Floats:
        values = self._typed(attribute, values)
        answers = np.empty((len(self.classes), len(values)))
        ask: Callable[[Array], Floats]
        for class_index, cell in enumerate(self.cells[attribute]):
            if log:
                ask = cell.log_probabilities
            else:
                ask = (
                    partial(Estimator.probabilities, cell)
                    if self._asks_singly
                    else cell.probabilities
                )
            try:
                # A copy, since it may be a view of the caller's data, and plug-ins may write to it.
                answers[class_index] = ask(values.copy())
            except Exception as error:
                raise EstimatorError(self._raised(error, attribute, class_index, values)) from error
        lowest = -np.inf if log else 0
        if not (answers.min(initial=0) >= lowest and answers.max(initial=0) < np.inf):
            class_index, at = np.argwhere(~((answers >= lowest) & (answers < np.inf)))[0].tolist()
            what = f"gave the {'log ' if log else ''}probability {answers[class_index, at]}"
            place = self._place(attribute, class_index, values.tolist()[at])
            raise EstimatorError(
                f"{self._name} {what} {place}. A probability must be finite, and 0 or more."
            )
        return answers

    def merge(self, other: "CellTable", pairing: Pairing) -> None:
        for theirs, ours in pairing.attribute_pairs():
            for their_class, our_class in zip(pairing.their_classes, pairing.classes, strict=True):
                cell = other.cells[theirs][their_class]
                if theirs in pairing.labels and has_method(cell, "renumber"):
                    cell = copy.deepcopy(cell)
                    cell.renumber(pairing.labels[theirs], int(self.label_counts[ours]))
                target: Any = self.cells[ours][our_class]
                try:
                    if isinstance(result := target.merge(cell), Estimator) and result is not target:
                        raise TypeError("merge must change the estimator, not return a new one")
                except Exception as error:
                    name, label = shown(self.attributes[ours].name), shown(self.classes[our_class])
                    raise EstimatorError(
                        f"{self._name} failed to merge attribute {name}, class {label}: {error}"
                    ) from error

    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        for cells in self.cells[span]:
            for cell in cells[classes]:
                cell.scale(factor)

    def describe(self, attribute: int) -> dict[Any, Sequence[Any] | Array]:
        described = [cell.describe() for cell in self.cells[attribute]]
        names = dict.fromkeys(name for figures in described for name in figures)
        return {name: [figures.get(name) for figures in described] for name in names}

    def get_state(self) -> dict[str, Any]:
        return {"cells": [[cell.get_state() for cell in cells] for cells in self.cells]}

    def set_state(self, state: dict[str, Any]) -> None:
        for cells, states in zip(self.cells, state["cells"], strict=True):
            for cell, cell_state in zip(cells, states, strict=True):
                cell.set_state(cell_state)

    @property
    def _name(self) -> str:
        return type(self.estimator).__name__

    def _typed(self, attribute: int, values: Array) -> Array:
        return values.astype(_KINDS.get(self.attributes[attribute].kind, np.float64), copy=False)

    def _raised(self, error: Exception, attribute: int, class_index: int, values: Array) -> str:
        value = getattr(error, "failed_value", values.tolist()[0])
        place = self._place(attribute, class_index, value)
        others = "" if hasattr(error, "failed_value") or len(values) == 1 else " or a later one"
        return f"{self._name} failed {place}{others}: {type(error).__name__}: {error}."

    def _place(self, attribute: int, class_index: int, value: Any) -> str:
        name, labels = self.attributes[attribute].name, self.attributes[attribute].labels
        label = f" ({shown(labels[int(value)])})" if labels and value < len(labels) else ""
        owner = shown(self.classes[class_index])
        return f"for attribute {shown(name)}, class {owner} and value {shown(value)}{label}"
