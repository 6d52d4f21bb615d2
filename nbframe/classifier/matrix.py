"""The matrix of estimators, held as tables, and the class estimator."""

import math
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from functools import cached_property
from typing import Any

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.classifier.coded import Coded, sparse_blocks
from nbframe.classifier.layout import Group
from nbframe.classifier.priors import ClassTable
from nbframe.data import Attribute, Header
from nbframe.errors import DataError, shown
from nbframe.estimators.base import Estimator
from nbframe.estimators.tables.batches import Block, Entries
from nbframe.estimators.tables.counts import FADED, NEGLIGIBLE
from nbframe.estimators.tables.table import TILE, Table


class Matrix:
    """Attributes by classes. Before each row is learned, all weights shrink by `decay`."""

    def __init__(
        self, class_table: ClassTable, decay: float, guard: AbstractContextManager[Any]
    ) -> None:
        self.class_table, self.decay, self.guard = class_table, decay, guard
        class_table.guard = guard
        self.classes: list[str] = []
        self.tables: list[Table] = []
        #: For each table, its attributes' weights; and how far a term may lag the best class's.
        self.exponents: list[Floats] = []
        self.floor: float | None = None

    @cached_property
    def places(self) -> dict[str, tuple[int, int]]:
        """Each attribute's table and its index there, in the header's order."""
        found = [
            (position, table.attributes[place].name, (index, place))
            for index, table in enumerate(self.tables)
            for place, position in enumerate(table.positions.tolist())
        ]
        return {name: place for _, name, place in sorted(found)}

    def add_attributes(self, added: Header, offset: int, groups: Sequence[Group]) -> None:
        """Give attributes rows of empty cells, or change nothing if one cannot have them.

        They stand from `offset` on in the model's header.
        """
        tables = [(table, _storage(table.attributes[0])) for table in self.tables]
        members: dict[Table, list[Group]] = {}
        for group in groups:
            first = added.attributes[group.positions[0]]
            for table, kind in tables:
                if kind == _storage(first) and table.estimator.shares_table_with(group.template):
                    break
            else:
                tables.append((table := self._new_table(first, group.template), _storage(first)))
            members.setdefault(table, []).append(group)
        for table, own in members.items():
            positions = np.concatenate([group.positions for group in own])
            templates = np.fromiter((group.template for group in own), object)
            templates = templates.repeat([len(group.positions) for group in own])
            order = positions.argsort(kind="stable")
            attributes = list(map(added.attributes.__getitem__, positions[order].tolist()))
            table.positions = np.append(table.positions, offset + positions[order])
            table.grow(attributes, templates[order].tolist(), self.classes[len(table.classes) :])
        self.tables = [table for table, _ in tables]
        vars(self).pop("places", None)

    def _new_table(self, attribute: Attribute, template: Estimator) -> Table:
        table = template.make_table()
        if not table.takes(attribute):
            hint = " For whole numbers, use binned(width=1)." if template.support == "label" else ""
            raise DataError(
                f"attribute {shown(attribute.name)} is {attribute.kind}, which "
                f"{type(template).__name__} cannot learn. Give it another estimator.{hint}"
            )
        if self.decay < 1:
            table.require("scale", "forgetting")
        table.guard = self.guard
        return table

    def add_classes(self, classes: Sequence[str]) -> None:
        """Give each class a column of empty cells."""
        self.classes += classes
        self.class_table.set_classes(self.classes)
        for table in self.tables:
            table.grow(classes=classes)

    def weigh(self, weights: Mapping[str, float], floor: float | None) -> None:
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
        """The class estimator's table, then the attributes'."""
        return [self.class_table, *self.tables]

    def scale(self, factor: float) -> None:
        """Multiply every weight."""
        for table in self.all_tables:
            table.scale(factor)

    def learn_row(self, values: list[Array], class_index: int, weight: float) -> None:
        """Learn one row, given as each table's values."""
        if self.decay < 1:
            self.scale(self.decay)
        if weight:
            for index, table in enumerate(self.tables):
                table.learn_row(values[index], class_index, weight)
            self.class_table.count(class_index, weight)

    def learn(self, coded: Coded) -> None:
        """Learn rows, with the result of learning them one by one."""
        # Rows long forgotten come in a batch of their own, so that they shape no kernel's grid.
        recent = math.ceil(math.log(FADED**2, self.decay)) if self.decay < 1 else math.inf
        if (old := len(coded.classes) - recent) > 0:
            self._learn(coded.sliced(slice(0, int(old))))
            coded = coded.sliced(slice(int(old), None))
        self._learn(coded)

    def _learn(self, coded: Coded) -> None:
        classes, weights, count = coded.classes, coded.weights, len(self.classes)
        if self.decay < 1 and len(classes):
            steps = (classes >= 0).cumsum()
            self.scale(float(self.decay ** steps[-1]))
            weights = weights * self.decay ** (steps[-1] - steps)
        wanted = (classes >= 0) & (weights > NEGLIGIBLE)
        if not wanted.any():
            return
        kept = None if wanted.all() else np.flatnonzero(wanted)
        if kept is not None:
            classes, weights = classes[kept], weights[kept]
        for table, part in zip(self.tables, coded.parts, strict=True):
            if part.sparse is None:
                for span, rows in table.tiles(len(classes)):
                    values = part.read(span, rows if kept is None else kept[rows])
                    table.learn(Block(span, values, classes[rows], weights[rows], count))
                continue
            # Each block also costs a pass over the cells, which its values must outweigh.
            entries = max(
                (32 if table.learns_zeros else 256) * TILE, 8 * count * len(table.attributes)
            )
            matrix = part.sparse if kept is None else part.sparse[kept]
            for rows, block in sparse_blocks(matrix, entries):
                zeros = table.learns_zeros
                table.learn(Entries(block, classes[rows], weights[rows], count, zeros))
        self.class_table.count_all(classes, weights)


def _storage(attribute: Attribute) -> str:
    return "numeric" if attribute.kind == "date" else attribute.kind
