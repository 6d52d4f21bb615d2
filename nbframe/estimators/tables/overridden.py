"""The table for a subclass of a built-in that overrides how values are learned or scored."""

import copy
from collections.abc import Sequence
from typing import Any

from nbframe.arrays import Array, Floats, Indexes
from nbframe.data import Attribute
from nbframe.estimators.base import Estimator, lacking
from nbframe.estimators.state import same_state
from nbframe.estimators.tables.batches import Batch
from nbframe.estimators.tables.cells import CellTable
from nbframe.estimators.tables.table import ALL, Pairing, Table


class OverriddenTable(CellTable):
    """Loops over lasting handles on the built-in's table, for the overridden work only."""

    def __init__(self, estimator: Estimator, inner: Table, overridden: set[str]) -> None:
        super().__init__(estimator)
        self.inner, self.overridden = inner, overridden
        self._gives_logs = True  # A handle's own method turns to whichever one is overridden.

    def grow(
        self,
        attributes: Sequence[Attribute] = (),
        templates: Sequence[Estimator] = (),
        classes: Sequence[str] = (),
    ) -> None:
        self.inner.guard = self.guard
        self.inner.grow(attributes, templates, classes)
        super().grow(attributes, templates, classes)

    def new_cell(self, attribute: int, class_index: int) -> Estimator:
        template: Any = copy.deepcopy(self.templates[attribute])
        handle: Estimator = template.handle(self.inner, attribute, class_index)
        return handle

    def takes(self, attribute: Attribute) -> bool:
        return self.inner.takes(attribute) or self.overridden >= {"learning", "scoring"}

    def require(self, method: str, job: str) -> None:
        if method not in self.overridden:
            self.inner.require(method, job)
            # The inherited method knows nothing of what a subclass learns in fields of its own.
            pairs = zip(self.templates, self.cells, strict=True)
            if "learning" in self.overridden and not all(
                same_state(template, cell) for template, cells in pairs for cell in cells
            ):
                raise lacking(self.estimator, method, f"with fields of its own, {job}")

    def require_new_labels(self, job: str) -> None:
        self.inner.require_new_labels(job)

    def set_label_count(self, attribute: int, count: int) -> None:
        self.inner.set_label_count(attribute, count)
        self.label_counts[attribute] = count

    def _doer(self, work: str) -> Any:
        return super() if work in self.overridden else self.inner

    def learn(self, batch: Batch) -> None:
        self._doer("learning").learn(batch)

    def learn_row(self, values: Array, class_index: int, weight: float, span: slice = ALL) -> None:
        self._doer("learning").learn_row(values, class_index, weight, span)

    def log_probabilities(self, attributes: Indexes, values: Array) -> Floats:
        logs: Floats = self._doer("scoring").log_probabilities(attributes, values)
        return logs

    def merge(self, other: Any, pairing: Pairing) -> None:
        if "merge" in self.overridden:
            super().merge(other, pairing)
        else:
            self.inner.merge(other.inner, pairing)

    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        self.require("scale", "forgetting")
        self._doer("scale").scale(factor, classes, span)

    def get_state(self) -> dict[str, Any]:
        return super().get_state() | {"table": self.inner.get_state()}

    def set_state(self, state: dict[str, Any]) -> None:
        super().set_state(state)
        self.inner.set_state(state["table"])
