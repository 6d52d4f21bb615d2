"""What the classifier asks of a table: the cells of all attributes that share an estimator."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from nbframe.arrays import ALL, Array, Floats, Indexes, Mask, groups, known_values, row_blocks
from nbframe.data import Attribute
from nbframe.estimators.base import Estimator, missing_method
from nbframe.estimators.statistics.base import Pairing
from nbframe.estimators.statistics.batches import Batch
from nbframe.estimators.support import any_outside, inner_value, is_restricted, outside


class Owner:
    """Whoever holds a table. A live cell takes the lock and calls `learn_waiting` before any use.

    This class serves an estimator on its own; a model's state extends it.
    """

    lock: AbstractContextManager[Any] = nullcontext()

    def learn_waiting(self) -> None:
        """Bring the tables up to date."""


class Table(ABC):
    """Cells by class and attribute. Arrays put classes first, then attributes, then rows."""

    #: False if a value of 0 changes nothing, so that sparse data can skip it.
    learns_zeros = True
    #: True if it is fastest on long runs of one attribute's values.
    works_by_column = True

    def __init__(self, estimator: Any) -> None:
        self.estimator, self.owner = estimator, Owner()
        self.attributes: list[Attribute] = []
        #: For each attribute, the empty estimator that its cells start as.
        self.templates: list[Estimator] = []
        self.classes: list[str] = []
        self.label_counts = np.zeros(0, np.intp)
        #: Its attributes' indexes in this table, and their positions in the model's header.
        self.indexes: Indexes = np.arange(0)
        self.positions: Indexes = np.arange(0)
        self.restricted = is_restricted(estimator.support)
        self.stand_in = 0.0 if estimator.support == "label" else inner_value(estimator.support)

    @abstractmethod
    def learn_row(self, values: Array, class_index: int, weight: float) -> None:
        """Learn one value for each attribute. A missing one is NaN or None."""

    @abstractmethod
    def learn(self, batch: Batch) -> None:
        """Learn a batch of values."""

    @abstractmethod
    def log_probabilities(self, attributes: Indexes, values: Array) -> Floats:
        """Score values, none of them missing. The result is classes by the shape of `values`.

        `attributes` says whose each value is, and broadcasts with `values`.
        """

    @abstractmethod
    def probabilities(self, attributes: Indexes, values: Array) -> Floats:
        """Do the same without the logarithm."""

    def log_terms(self, attributes: Indexes, values: Array) -> Floats:
        """Return `log_probabilities`, with 0 for a value that is missing or outside the support."""
        usable = self.usable(values)
        if usable is None:
            return self.log_probabilities(attributes, values)
        terms = np.zeros((len(self.classes), *values.shape))
        if np.count_nonzero(usable):
            if values.ndim > 1:
                attributes = np.broadcast_to(attributes, values.shape)
            terms[:, usable] = self.log_probabilities(attributes[usable], values[usable])
        return terms

    def usable(self, values: Array) -> Mask | None:
        """Mark the values that can give evidence. Return None if all can."""
        known = known_values(values)
        if self.restricted and any_outside(self.estimator.support, values):
            inside = ~outside(self.estimator.support, values)
            return inside if known is None else known & inside
        return known

    @abstractmethod
    def cell(self, attribute: int, class_index: int) -> Estimator:
        """Return one live cell."""

    @abstractmethod
    def describe(self, attribute: int) -> dict[Any, Any]:
        """Return the figures to show for an attribute, each by class."""

    @abstractmethod
    def merge(self, other: Any, pairing: Pairing) -> None:
        """Add another table's cells. In unlearning, their weights are negative."""

    @abstractmethod
    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        """Multiply the weights in all cells, or in some classes of a span of attributes."""

    @abstractmethod
    def get_state(self) -> dict[str, Any]:
        """Return what has been learned, as numbers, strings, lists, dicts and arrays."""

    @abstractmethod
    def set_state(self, state: dict[str, Any]) -> None:
        """Restore what `get_state` returned for the same classes and attributes."""

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of classes and attributes."""
        return len(self.classes), len(self.attributes)

    def grow(
        self,
        attributes: Sequence[Attribute] = (),
        templates: Sequence[Estimator] = (),
        classes: Sequence[str] = (),
    ) -> None:
        """Add attributes, each with its template, and classes. A subclass adds their cells."""
        self.attributes += attributes
        self.templates += templates
        self.classes += classes
        labels = np.zeros(len(attributes), np.intp)
        if attributes and attributes[0].kind == "nominal":
            labels[:] = [len(attribute.labels) for attribute in attributes]
        self.label_counts = np.concatenate([self.label_counts, labels])
        self.indexes = np.arange(len(self.attributes))

    def set_label_count(self, attribute: int, count: int) -> None:
        """Give a nominal attribute new labels, after its old ones."""
        self.label_counts[attribute] = count

    def takes(self, attribute: Attribute) -> bool:
        """Tell whether the estimator can learn this kind of attribute."""
        if self.estimator.support == "label":
            return attribute.kind == "nominal"
        return bool((self.estimator.support == "text") == (attribute.kind == "string"))

    def require(self, method: str, job: str) -> None:
        """Raise `EstimatorError` if the cells lack an optional method that a job needs."""
        if method == "renumber" and self.estimator.support != "label":
            raise missing_method(self.estimator, method, job)

    def by_attribute(
        self, answer: Callable[[int, Array], Floats], attributes: Indexes, values: Array
    ) -> Floats:
        """Score values with a function that takes one attribute and its values at a time."""
        answers = np.empty((len(self.classes), *values.shape))
        parts: Iterable[tuple[int, Indexes | slice | int]]
        if values.ndim == 2:
            parts = zip(attributes[:, 0].tolist(), range(len(values)), strict=True)
        elif attributes is self.indexes:
            parts = enumerate(row_blocks(len(values), 1))
        else:
            parts = groups(attributes)
        for attribute, where in parts:
            answers[:, where] = answer(attribute, values[where])
        return answers
