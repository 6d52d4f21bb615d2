"""What a model knows of its data: a header whose attributes and labels can grow."""

import math
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import attrs

from nbframe.data import Attribute, Header
from nbframe.data.values import find_label, is_missing, label_text
from nbframe.errors import DataError, listed, shown


class Labels(dict[str, int]):
    """The index of each label. Any value can be looked up; NaN means missing or unknown."""

    def __init__(self, labels: Iterable[str] = ()) -> None:
        super().__init__((label, index) for index, label in enumerate(labels))
        self._aliases: dict[tuple[type, Any], int] = {}

    def __missing__(self, value: Any) -> float:
        alias = type(value), value  # With its type, because True == 1.
        if alias not in self._aliases:
            if is_missing(value) or (index := find_label(self, value)) is None:
                return math.nan
            self._aliases[alias] = index
        return self._aliases[alias]

    def extend(self, labels: Iterable[str]) -> None:
        """Add new labels after the old."""
        for label in labels:
            self[label] = len(self)
        self._aliases.clear()

    def indexes_with(self, values: Iterable[Any], new: list[str]) -> list[int]:
        """Index values as if the unknown ones were added, and append those to `new`."""
        added: dict[str, int] = {}
        indexes = []
        index: Any
        for value in values:
            if (index := self[value]) != index and (index := find_label(added, value)) is None:
                index = added[label_text(value)] = len(self) + len(added)
            indexes.append(index)
        new += added
        return indexes


class Schema:
    """The attributes by name, the class among them, and the labels met so far."""

    def __init__(self, header: Header, ignore: Collection[str]) -> None:
        self.relation, self.ignore = header.relation, frozenset(ignore)
        self.class_name = class_of(header).name
        self.labels: dict[str, Labels] = {}
        #: The attributes in order, with the labels that they came with.
        self.declared: tuple[Attribute, ...] = ()
        self.add_attributes(header)
        self._header: Header | None = header

    @cached_property
    def attributes(self) -> dict[str, Attribute]:
        """The declared attributes by name."""
        return {attribute.name: attribute for attribute in self.declared}

    @property
    def header(self) -> Header:
        """All of it, as it stands."""
        if self._header is None:
            grown = {
                name: attrs.evolve(self.attributes[name], labels=labels)
                for name, labels in self.labels.items()
                if len(labels) > len(self.attributes[name].labels)
            }
            self._header = Header(
                self.relation, (self.attributes | grown).values(), self.class_name
            )
        return self._header

    @property
    def classes(self) -> Labels:
        """The index of each class."""
        return self.labels[self.class_name]

    @property
    def skipped(self) -> frozenset[str]:
        """The names that have no row in the matrix: the class, and those ignored."""
        return self.ignore | {self.class_name}

    def in_use(self) -> list[Attribute]:
        """List the attributes that have a row in the matrix."""
        skipped = self.skipped
        return [attribute for attribute in self.declared if attribute.name not in skipped]

    def add_attributes(self, added: Header) -> None:
        """Add a header's attributes after the old."""
        self.declared += added.attributes
        if "attributes" in vars(self):
            self.attributes.update(zip(added.names, added.attributes, strict=True))
        for attribute in map(added.attribute, added.positions_of("nominal")):
            if attribute.name not in self.ignore:
                self.labels[attribute.name] = Labels(attribute.labels)
        self._header = None

    def add_labels(self, new: Mapping[str, Sequence[str]]) -> None:
        """Add labels to the attributes that are named."""
        for name, labels in new.items():
            self.labels[name].extend(labels)
            self._header = None


def class_of(header: Header) -> Attribute:
    """Return the class attribute, or say how to choose one that can be predicted."""
    chosen = header.class_attribute
    if chosen is not None and chosen.kind == "nominal":
        return chosen
    nominal = [attribute.name for attribute in header.attributes if attribute.kind == "nominal"]
    problem = "the data has no class attribute"
    if chosen is not None:
        problem = (
            f"the class {shown(chosen.name)} is {chosen.kind}, but Naive Bayes predicts labels"
        )
    choices = f"The nominal attributes are {listed(nominal)}."
    raise DataError(
        f"{problem}. Choose another with class_attribute=NAME, or --class NAME. "
        + (choices if nominal else "None is nominal: declare the class's labels, as in {0,1}.")
    )
