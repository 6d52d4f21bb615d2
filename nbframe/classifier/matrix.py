"""The matrix of estimators, attributes by classes, and the class estimator."""

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.classifier.priors import ClassTable
from nbframe.estimators.tables.table import Owner, Table


class Matrix:
    """The cells, held in one table for each estimator in use."""

    #: The factor by which each row shrinks all earlier ones. See `learning/forgetting.py`.
    decay = 1.0

    def __init__(self, class_table: ClassTable, owner: Owner) -> None:
        self.class_table, self.owner = class_table, owner
        class_table.owner = owner
        self.classes: list[str] = []
        self.tables: list[Table] = []
        #: For each table, the weights of its attributes. Online weights also differ by class.
        self.exponents: list[Floats] = []
        #: How far a log term may fall below the best class's, if there is a limit.
        self.floor: float | None = None
        #: What online weights add to each class's log prior.
        self.bias: Floats | None = None

    def learn_row(self, values: list[Array], class_index: int, weight: float) -> None:
        """Learn one row, given as each table's values."""
        for index, table in enumerate(self.tables):
            table.learn_row(values[index], class_index, weight)
        self.class_table.class_weights[class_index] += weight

    def scale(self, factor: float) -> None:
        """Multiply every weight learned so far."""
        for table in self.all_tables:
            table.scale(factor)

    def add_classes(self, classes: Sequence[str]) -> None:
        """Give each new class a column of empty cells."""
        self.classes += classes
        self.class_table.set_classes(self.classes)
        for table in self.tables:
            table.grow(classes=classes)

    def adopt(self, table: Table) -> None:
        """Prepare a new table for this matrix, or raise `EstimatorError` if it does not suit."""
        table.owner = self.owner

    def set_tables(self, tables: list[Table]) -> None:
        """Take the tables after they have been given new attributes."""
        self.tables = tables
        vars(self).pop("places", None)

    def set_attribute_weights(self, weights: Mapping[str, float], floor: float | None) -> None:
        """Set the attributes' weights, which are 1 unless given."""
        self.floor = floor
        self.exponents = [
            np.array([weights.get(attribute.name, 1.0) for attribute in table.attributes])
            if weights
            else np.ones(len(table.attributes))
            for table in self.tables
        ]

    @property
    def all_tables(self) -> list[Table]:
        """The class estimator's table, then the attributes' tables."""
        return [self.class_table, *self.tables]

    @cached_property
    def places(self) -> dict[str, tuple[int, int]]:
        """For each attribute, in the header's order: its table, and its index in that table."""
        found = [
            (position, table.attributes[place].name, (index, place))
            for index, table in enumerate(self.tables)
            for place, position in enumerate(table.positions.tolist())
        ]
        return {name: place for _, name, place in sorted(found)}

    def find(self, name: str) -> tuple[Table, int]:
        """Return an attribute's table, and its index in that table."""
        index, attribute = self.places[name]
        return self.tables[index], attribute
