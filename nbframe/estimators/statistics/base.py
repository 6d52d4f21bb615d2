"""What all statistics can do, and the two ways in which they are laid out."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from nbframe.arrays import ALL, Array, Floats, Indexes, padded
from nbframe.estimators.statistics.batches import Batch, DenseBatch
from nbframe.estimators.support import inner_value


class Pairing(NamedTuple):
    """For a merge: which cells of the other table are added to which cells of this one."""

    their_attributes: Indexes
    attributes: Indexes
    their_classes: Indexes
    classes: Indexes
    #: For each nominal attribute of theirs, our index of each of its labels.
    labels: Mapping[int, Indexes]

    @property
    def theirs(self) -> tuple[Indexes, Indexes]:
        """An index into their arrays of classes by attributes."""
        return self.their_classes[:, None], self.their_attributes

    @property
    def ours(self) -> tuple[Indexes, Indexes]:
        """An index into our arrays of classes by attributes."""
        return self.classes[:, None], self.attributes

    def attribute_pairs(self) -> Iterator[tuple[int, int]]:
        """Yield each of their attributes with ours."""
        return zip(self.their_attributes.tolist(), self.attributes.tolist(), strict=True)


class Statistics(ABC):
    """What the cells of one table have learned, for every class and attribute.

    They are given the family's estimator for its `support` and its `transform`.
    """

    #: False if a value of 0 changes nothing, so that sparse data can skip it.
    learns_zeros: ClassVar[bool] = True

    def __init__(self, estimator: Any) -> None:
        self.estimator, self.shape = estimator, (0, 0)
        #: It takes the place of missing values in the formulas, with no weight.
        self.stand_in = inner_value(estimator.support)

    @abstractmethod
    def resize(self, classes: int, label_counts: Indexes) -> None:
        """Add empty cells, up to this many classes and one attribute for each label count."""

    @abstractmethod
    def learn(self, batch: Batch) -> None:
        """Learn a batch of values."""

    def learn_row(self, values: Array, class_index: int, weight: float) -> None:
        """Learn one value for each attribute. A missing one is NaN or None."""
        classes, weights = np.array([class_index]), np.array([weight])
        self.learn(DenseBatch(ALL, values[:, None], classes, weights, self.shape[0], self.stand_in))

    @abstractmethod
    def merge(self, other: Any, pairing: Pairing) -> None:
        """Add another table's statistics. In unlearning, their weights are negative."""

    @abstractmethod
    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        """Multiply the weights in all cells, or in some classes of a span of attributes."""

    @abstractmethod
    def summary(self, attribute: int) -> dict[str, Any]:
        """Return one attribute's weight, and such figures as its values' mean, each by class."""

    @abstractmethod
    def get_state(self) -> dict[str, Any]:
        """Return what has been learned, as numbers, strings, lists, dicts and arrays."""

    @abstractmethod
    def set_state(self, state: dict[str, Any]) -> None:
        """Restore what `get_state` returned for the same classes and attributes."""


class CellStatistics(Statistics):
    """A few numbers for each cell, kept as arrays of classes by attributes."""

    #: The names of those arrays.
    fields: ClassVar[tuple[str, ...]]
    weight: Floats

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.set_state({name: np.zeros((0, 0)) for name in self.fields})

    def resize(self, classes: int, label_counts: Indexes) -> None:
        self.shape = classes, len(label_counts)
        self.set_state({name: padded(old, self.shape) for name, old in self.get_state().items()})

    def with_arrays(self, *arrays: Floats) -> Self:
        """Return a copy that holds other arrays, in the order of `fields`."""
        twin = copy.copy(self)
        vars(twin).update(zip(self.fields, arrays, strict=True))
        return twin

    def get_state(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.fields}

    def set_state(self, state: dict[str, Any]) -> None:
        for name in self.fields:
            setattr(self, name, state[name].reshape(self.shape))


class ColumnStatistics(Statistics):
    """An object for each attribute, since each attribute has values or words of its own.

    The object has this class's methods for one attribute.
    """

    #: The name under which the model file keeps the list of objects.
    saved_as: ClassVar[str]

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.columns: list[Any] = []

    @abstractmethod
    def new_column(self, attribute: int) -> Any:
        """Return the object for an attribute that has learned nothing."""

    def resize(self, classes: int, label_counts: Indexes) -> None:
        self.shape = classes, len(label_counts)
        self.columns += map(self.new_column, range(len(self.columns), len(label_counts)))
        for column in self.columns:
            column.resize(classes)

    def learn(self, batch: Batch) -> None:
        for attribute, values, classes, weights in batch.columns():
            self.columns[attribute].learn(values, classes, weights)

    def merge(self, other: Self, pairing: Pairing) -> None:
        for theirs, ours in pairing.attribute_pairs():
            self.columns[ours].merge(other.columns[theirs], pairing.their_classes, pairing.classes)

    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        for column in self.columns[span]:
            column.scale(factor, classes)

    def summary(self, attribute: int) -> dict[str, Any]:
        figures: dict[str, Any] = self.columns[attribute].summary()
        return figures

    def get_state(self) -> dict[str, Any]:
        return {self.saved_as: [column.get_state() for column in self.columns]}

    def set_state(self, state: dict[str, Any]) -> None:
        for column, saved in zip(self.columns, state[self.saved_as], strict=True):
            column.set_state(saved)
