"""The table for a subclass of an `ArrayEstimator` that overrides `add_value` or the like."""

import copy
from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import repeat
from typing import Any

import numpy as np

from nbframe.arrays import ALL, TILE, Array, Floats, Indexes, ignore_float_errors, row_blocks
from nbframe.data import Attribute
from nbframe.errors import EstimatorError
from nbframe.estimators.base import Estimator, missing_method
from nbframe.estimators.serialization import same_state
from nbframe.estimators.statistics.base import Pairing
from nbframe.estimators.statistics.batches import Batch, DenseBatch
from nbframe.estimators.support import sample_values
from nbframe.estimators.tables.histogram_table import array_table
from nbframe.estimators.tables.object_table import ObjectTable
from nbframe.spellings import written_after

#: The methods that do each kind of work.
WORK = {
    "learning": ("add_value", "add_values"),
    "scoring": ("get_probability", "probabilities", "log_probabilities"),
    "merge": ("merge",),
    "scale": ("scale",),
}


class OverrideTable(ObjectTable):
    """Its objects are live cells of an `inner` table, which does the work not overridden."""

    def __init__(self, estimator: Estimator, overridden: set[str]) -> None:
        super().__init__(estimator)
        self.inner, self.overridden = array_table(estimator), overridden
        self._gives_logs = True  # The inherited method calls whichever one is overridden.
        kind = type(estimator)
        self._adds_arrays = written_after(kind, "add_values", "add_value")
        self._scores_arrays = any(
            written_after(kind, name, "get_probability") for name in WORK["scoring"][1:]
        )

    def _table_for(self, work: str) -> Any:
        return super() if work in self.overridden else self.inner

    def learn_row(self, values: Array, class_index: int, weight: float) -> None:
        if self._adds_arrays:
            classes, weights = np.array([class_index]), np.array([weight])
            self.learn(DenseBatch(ALL, values[:, None], classes, weights, self.shape[0], 0.0))
        else:
            self._table_for("learning").learn_row(values, class_index, weight)

    def learn(self, batch: Batch) -> None:
        self._table_for("learning").learn(batch)

    def log_probabilities(self, attributes: Indexes, values: Array) -> Floats:
        logs: Floats = self._table_for("scoring").log_probabilities(attributes, values)
        return logs

    def _score_row(self, attributes: Indexes, values: Array) -> Floats | None:
        if self._scores_arrays:
            return None
        own = self.inner.indexes if attributes is self.indexes else attributes
        self._answer_ahead(own, values, attributes.tolist())
        return super()._score_row(attributes, values)

    def _score(self, attribute: int, values: Array, log: bool = False) -> Floats:
        if self._scores_arrays or "scoring" not in self.overridden:
            return super()._score(attribute, values, log)
        answers = np.empty((len(self.classes), len(values)))
        for block in row_blocks(len(values), TILE // len(self.classes)):
            self._answer_ahead(np.array([[attribute]]), values[None, block], repeat(attribute))
            answers[:, block] = super()._score(attribute, values[block], log)
        self.inner.cache.pop("answers", None)
        return answers

    @ignore_float_errors
    def _answer_ahead(self, attributes: Indexes, values: Array, owners: Iterable[int]) -> None:
        """Compute at array speed what `super().get_probability` would, for the cells to look up."""
        # If the inherited formula fails and the override does call it, it fails again there.
        with suppress(EstimatorError):
            answers = self.inner.probabilities(attributes, values).reshape(len(self.classes), -1)
            keys = zip(owners, values.ravel().tolist(), strict=False)
            self.inner.cache["answers"] = dict(zip(keys, answers.T.tolist(), strict=True))

    def new_cell(self, attribute: int, class_index: int) -> Estimator:
        template: Any = copy.deepcopy(self.templates[attribute])
        cell: Estimator = template._as_cell(self.inner, attribute, class_index)
        return cell

    def merge(self, other: Any, pairing: Pairing) -> None:
        self._table_for("merge").merge(
            other if "merge" in self.overridden else other.inner, pairing
        )

    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        self._table_for("scale").scale(factor, classes, span)

    def get_state(self) -> dict[str, Any]:
        return super().get_state() | {"table": self.inner.get_state()}

    def set_state(self, state: dict[str, Any]) -> None:
        super().set_state(state)
        self.inner.set_state(state["table"])

    def grow(
        self,
        attributes: Sequence[Attribute] = (),
        templates: Sequence[Estimator] = (),
        classes: Sequence[str] = (),
    ) -> None:
        self.inner.owner = self.owner
        self.inner.grow(attributes, templates, classes)
        super().grow(attributes, templates, classes)

    def set_label_count(self, attribute: int, count: int) -> None:
        self.inner.set_label_count(attribute, count)
        self.label_counts[attribute] = count

    def takes(self, attribute: Attribute) -> bool:
        return self.inner.takes(attribute) or self.overridden >= {"learning", "scoring"}

    def require(self, method: str, job: str) -> None:
        if method not in self.overridden:
            self.inner.require(method, job)
            # The inherited method knows nothing of what a subclass learns in fields of its own.
            if "learning" in self.overridden and self._learns_into_own_fields():
                raise missing_method(self.estimator, method, f"with fields of its own, {job}")

    @ignore_float_errors
    def _learns_into_own_fields(self) -> bool:
        """Look at the cells, and at a copy that is given sample values, as they may be empty."""
        support, tried = self.estimator.support, copy.deepcopy(self.estimator)
        others: dict[str, list[Any]] = {"text": ["some text"], "label": [0, 1]}
        for value in others.get(str(support)) or sample_values(support).tolist():
            with suppress(Exception):
                tried.add_value(value, 1.0)
        vars(tried).pop("_cell", None)
        pairs = [(self.estimator, [tried]), *zip(self.templates, self.cells, strict=True)]
        return not all(same_state(template, cell) for template, cells in pairs for cell in cells)
