"""The table that keeps an estimator object in each cell, and loops over them."""

import copy
import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from nbframe.arrays import ALL, Array, Floats, Indexes, groups, once_each
from nbframe.data import Attribute
from nbframe.errors import EstimatorError, shown
from nbframe.estimators.base import Estimator, has_method, missing_method
from nbframe.estimators.statistics.base import Pairing
from nbframe.estimators.statistics.batches import Batch
from nbframe.estimators.tables import failures
from nbframe.estimators.tables.table import Table
from nbframe.spellings import written_after

_TYPES = {"nominal": np.intp, "string": object}


class ObjectTable(Table):
    """One row uses the cells' scalar methods, and a batch their array methods, if they have any."""

    def __init__(self, estimator: Estimator) -> None:
        super().__init__(estimator)
        self.cells: list[list[Estimator]] = []
        # An inherited array method knows nothing of a scalar one that a subclass overrides.
        kind = type(estimator)
        self._adds_singly = written_after(kind, "add_value", "add_values")
        self._scores_singly = written_after(kind, "get_probability", "probabilities")
        self._gives_logs = has_method(estimator, "log_probabilities") and not any(
            written_after(kind, name, "log_probabilities")
            for name in ("get_probability", "probabilities")
        )

    def learn_row(self, values: Array, class_index: int, weight: float) -> None:
        is_nominal = self.attributes[0].kind == "nominal"
        for cells, value in zip(self.cells, values.tolist(), strict=True):
            if value is not None and value == value:
                try:
                    cells[class_index].add_value(int(value) if is_nominal else value, weight)
                except Exception as error:
                    attribute = next(a for a, each in enumerate(self.cells) if each is cells)
                    place = attribute, class_index, np.array([value])
                    raise failures.raised(self, error, *place, failures.HALF_LEARNED) from error

    def learn(self, batch: Batch) -> None:
        for attribute, values, classes, weights in batch.columns():
            values = self._typed(values)
            for class_index, rows in groups(classes):
                cell = self.cells[attribute][class_index]
                add = partial(Estimator.add_values, cell) if self._adds_singly else cell.add_values
                try:
                    add(values[rows], weights[rows])
                except Exception as error:
                    place = attribute, class_index, values[rows]
                    raise failures.raised(self, error, *place, failures.HALF_LEARNED) from error

    def log_probabilities(self, attributes: Indexes, values: Array) -> Floats:
        is_one_row = attributes is self.indexes or (
            values.ndim == 1 and len(values) <= len(self.cells) and (np.diff(attributes) > 0).all()
        )
        if is_one_row and (logs := self._score_row(attributes, values)) is not None:
            return logs
        score = partial(self._score, log=True) if self._gives_logs else self._log_of_score
        return self.by_attribute(
            lambda attribute, own: once_each(partial(score, attribute), own), attributes, values
        )

    def probabilities(self, attributes: Indexes, values: Array) -> Floats:
        return self.by_attribute(
            lambda attribute, own: once_each(partial(self._score, attribute), own),
            attributes,
            values,
        )

    def _score_row(self, attributes: Indexes, values: Array) -> Floats | None:
        """Score one row with the least overhead. Return None if anything unusual happens."""
        rows = self.cells if attributes is self.indexes else [self.cells[a] for a in attributes]
        pairs = zip(rows, self._typed(values).tolist(), strict=True)
        try:
            answers = [cell.get_probability(value) for cells, value in pairs for cell in cells]
            # Where a probability has underflowed, `log_probabilities` may know more.
            if min(answers) >= (1e-300 if self._gives_logs else 0) and math.isfinite(sum(answers)):
                logs: Floats = np.log(np.array(answers, np.float64)).reshape(len(rows), -1).T
                return logs
        except Exception:
            pass  # It fails again in `_score`, which says where.
        return None

    def _log_of_score(self, attribute: int, values: Array) -> Floats:
        return np.log(self._score(attribute, values))

    def _score(self, attribute: int, values: Array, log: bool = False) -> Floats:
        values = self._typed(values)
        answers = np.empty((len(self.classes), len(values)))
        score: Callable[[Array], Floats]
        for class_index, cell in enumerate(self.cells[attribute]):
            if log:
                score = cell.log_probabilities
            elif self._scores_singly:
                score = partial(Estimator.probabilities, cell)
            else:
                score = cell.probabilities
            try:
                # A copy, since it may be a view of the caller's data, and plug-ins may write to it.
                answers[class_index] = score(values.copy())
            except Exception as error:
                raise failures.raised(self, error, attribute, class_index, values) from error
        lowest = -np.inf if log else 0
        if not (answers.min(initial=0) >= lowest and answers.max(initial=0) < np.inf):
            raise failures.impossible(self, answers, np.array(attribute), values, log)
        return answers

    def _typed(self, values: Array) -> Array:
        return values.astype(_TYPES.get(self.attributes[0].kind, np.float64), copy=False)

    def cell(self, attribute: int, class_index: int) -> Estimator:
        return self.cells[attribute][class_index]

    def new_cell(self, attribute: int, class_index: int) -> Estimator:
        """Make an empty cell."""
        return copy.deepcopy(self.templates[attribute])

    def describe(self, attribute: int) -> dict[Any, Any]:
        described = [cell.describe() for cell in self.cells[attribute]]
        names = dict.fromkeys(name for figures in described for name in figures)
        return {name: [figures.get(name) for figures in described] for name in names}

    def merge(self, other: "ObjectTable", pairing: Pairing) -> None:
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
                        f"{type(target).__name__} failed to merge attribute {name}, "
                        f"class {label}: {error}"
                    ) from error

    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        for cells in self.cells[span]:
            for cell in cells[classes]:
                cell.scale(factor)

    def get_state(self) -> dict[str, Any]:
        return {"cells": [[cell.get_state() for cell in cells] for cells in self.cells]}

    def set_state(self, state: dict[str, Any]) -> None:
        for cells, states in zip(self.cells, state["cells"], strict=True):
            for cell, cell_state in zip(cells, states, strict=True):
                cell.set_state(cell_state)

    def grow(
        self,
        attributes: Sequence[Attribute] = (),
        templates: Sequence[Estimator] = (),
        classes: Sequence[str] = (),
    ) -> None:
        super().grow(attributes, templates, classes)
        self.cells += [[] for _ in attributes]
        for attribute, cells in enumerate(self.cells):
            cells += [self.new_cell(attribute, c) for c in range(len(cells), len(self.classes))]

    def set_label_count(self, attribute: int, count: int) -> None:
        if has_method(self.estimator, "renumber"):
            self.templates[attribute] = copy.deepcopy(self.templates[attribute])
            for cell in [self.templates[attribute], *self.cells[attribute]]:
                cell.renumber(np.arange(self.label_counts[attribute]), count)
        super().set_label_count(attribute, count)

    def takes(self, attribute: Attribute) -> bool:
        # A plug-in that declares no support may be meant for any kind.
        return self.estimator.support in ("real", None) or super().takes(attribute)

    def require(self, method: str, job: str) -> None:
        if not has_method(self.estimator, method):
            raise missing_method(self.estimator, method, job)
