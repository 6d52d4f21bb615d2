"""What the classifier asks of a table."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar, NamedTuple

import numpy as np

from nbframe.arrays import Array, Floats, Indexes, Mask, Sparse, row_blocks
from nbframe.data import Attribute
from nbframe.estimators.base import Estimator, lacking
from nbframe.estimators.support import Support, any_outside, is_restricted, outside
from nbframe.estimators.tables.batches import Batch, Block, known_values
from nbframe.estimators.tables.timeline import Timeline

ALL = slice(None)
TILE = 1 << 16  # This many floats, with their temporaries, stay in the processor's cache.


class Pairing(NamedTuple):
    """Which cells of another table go to which of this one, in a merge."""

    their_attributes: Indexes
    attributes: Indexes
    their_classes: Indexes
    classes: Indexes
    #: For each nominal attribute of theirs, our index of each of its labels.
    labels: Mapping[int, Indexes]

    @property
    def theirs(self) -> tuple[Indexes, Indexes]:
        """Index their arrays of classes by attributes."""
        return self.their_classes[:, None], self.their_attributes

    @property
    def ours(self) -> tuple[Indexes, Indexes]:
        """Index our arrays of classes by attributes."""
        return self.classes[:, None], self.attributes

    def attribute_pairs(self) -> Iterator[tuple[int, int]]:
        """Yield each of their attributes with ours."""
        return zip(self.their_attributes.tolist(), self.attributes.tolist(), strict=True)


class Table(ABC):
    """The cells, for every class, of the attributes that share an estimator.

    Arrays put classes first, then attributes, then rows. The abstract methods are all that a
    table must write; the others have defaults, and are there to be made faster.
    """

    #: Whether omitted zeros change what it learns.
    learns_zeros: ClassVar[bool] = True
    #: Whether single rows may wait to be learned together: its cells must be handles.
    can_wait: ClassVar[bool] = True

    def __init__(self, estimator: Any) -> None:
        self.estimator = estimator
        self.attributes: list[Attribute] = []
        self.templates: list[Estimator] = []
        self.classes: list[str] = []
        self.label_counts = np.zeros(0, np.intp)
        self.indexes: Indexes = np.arange(0)
        #: Where its attributes stand in the model's header.
        self.positions: Indexes = np.arange(0)
        self.restricted = is_restricted(estimator.support)
        #: Cells enter it before they read or write; a model's locks, and learns waiting rows.
        self.guard: AbstractContextManager[Any] = nullcontext()

    def grow(
        self,
        attributes: Sequence[Attribute] = (),
        templates: Sequence[Estimator] = (),
        classes: Sequence[str] = (),
    ) -> None:
        """Add attributes, each with the estimator that its cells start as, and classes."""
        self.attributes += attributes
        self.templates += templates
        self.classes += classes
        labels = np.zeros(len(attributes), np.intp)
        if attributes and attributes[0].kind == "nominal":
            labels[:] = [len(attribute.labels) for attribute in attributes]
        self.label_counts = np.concatenate([self.label_counts, labels])
        self.indexes = np.arange(len(self.attributes))
        self.resize()

    def set_label_count(self, attribute: int, count: int) -> None:
        """Note that a nominal attribute has new labels, after its old ones."""
        self.label_counts[attribute] = count

    def takes(self, attribute: Attribute) -> bool:
        """Tell whether the estimator can learn this kind of attribute."""
        support: Support = self.estimator.support
        if support == "label":
            return attribute.kind == "nominal"
        return (support == "text") == (attribute.kind == "string")

    def require(self, method: str, job: str) -> None:
        """Raise `EstimatorError` if the cells lack an optional method that a job needs."""
        if method == "renumber" and self.estimator.support != "label":
            raise lacking(self.estimator, method, job)

    def require_new_labels(self, job: str) -> None:  # noqa: B027
        """Raise `EstimatorError` if the cells cannot take labels that were not declared."""

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of classes and attributes."""
        return len(self.classes), len(self.attributes)

    @abstractmethod
    def resize(self) -> None:
        """Give the new attributes and classes empty cells."""

    @abstractmethod
    def learn(self, batch: Batch) -> None:
        """Learn a batch of values."""

    @abstractmethod
    def log_probabilities(self, attributes: Indexes, values: Array) -> Floats:
        """Return classes by the shape of `values`, none of which is missing.

        `attributes` says whose each value is, and broadcasts with `values`.
        """

    @abstractmethod
    def merge(self, other: Any, pairing: Pairing) -> None:
        """Add another table's cells, whose weights are negative in unlearning."""

    @abstractmethod
    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        """Multiply the weights in all cells, or in some."""

    @abstractmethod
    def get_state(self) -> dict[str, Any]:
        """Return what has been learned, as numbers, strings, lists, dicts and arrays."""

    @abstractmethod
    def set_state(self, state: dict[str, Any]) -> None:
        """Take on what `get_state` of a table of the same shape returned."""

    def describe(self, attribute: int) -> dict[Any, Sequence[Any] | Array]:
        """Return the figures to show for an attribute, each by class."""
        return {}

    def cell(self, attribute: int, class_index: int) -> Estimator:
        """Return one cell, live."""
        handle: Estimator = self.estimator.handle(self, attribute, class_index)
        return handle

    def tiles(self, rows: int) -> list[tuple[slice, slice]]:
        """Cut the work on many rows into spans of attributes and slices of rows."""
        classes, attributes = self.shape
        # Each tile also costs a pass over the cells, which its rows must outweigh.
        size = max(TILE // max(attributes, classes, 1), min(4 * classes, 32 * TILE // attributes))
        return [(ALL, block) for block in row_blocks(rows, size)]

    def learn_row(self, values: Array, class_index: int, weight: float, span: slice = ALL) -> None:
        """Learn one value for each attribute in the span."""
        classes, weights = np.array([class_index]), np.array([weight])
        self.learn(Block(span, values[:, None], classes, weights, len(self.classes)))

    def probabilities(self, attributes: Indexes, values: Array) -> Floats:
        """Do as `log_probabilities`, without the logarithm."""
        return np.exp(self.log_probabilities(attributes, values))

    def usable(self, values: Array) -> Mask | None:
        """Mark the queries that can give evidence, or return None if all can."""
        known = known_values(values)
        if self.restricted and any_outside(self.estimator.support, values):
            refused = outside(self.estimator.support, values)
            return ~refused if known is None else known & ~refused
        return known

    def log_terms(self, attributes: Indexes, values: Array) -> Floats:
        """Do as `log_probabilities`, with 0 for a value that is missing or outside the support."""
        usable = self.usable(values)
        if usable is None:
            return self.log_probabilities(attributes, values)
        terms = np.zeros((len(self.classes), *values.shape))
        if np.count_nonzero(usable):
            owners = (
                attributes if values.ndim == 1 else np.broadcast_to(attributes, values.shape)
            )[usable]
            terms[:, usable] = self.log_probabilities(owners, values[usable])
        return terms

    def log_sums(self, span: slice, values: Array, exponents: Floats) -> Floats | None:
        """Sum the terms of a tile times their exponents, classes by rows, in some quicker way.

        A part that all classes share may be left out. None has the terms summed one by one.
        """
        return None

    def sparse_log_sums(self, matrix: Sparse, exponents: Floats) -> Floats | None:
        """Do as `log_sums` for sparse rows."""
        return None

    def replay(self, timeline: Timeline, values: Array) -> Floats:
        """Give each row's terms, then learn it: classes by attributes by rows."""
        terms = np.empty((len(self.classes), *values.shape))
        for row, column in enumerate(values.T):
            terms[:, :, row] = self.log_terms(self.indexes, column)
            if timeline.labelled[row] and timeline.decay < 1:
                self.scale(timeline.decay)
            if weight := float(timeline.true_weights[row]):
                self.learn_row(column, int(timeline.classes[row]), weight)
        return terms
