"""What a model knows of its data: a header whose attributes and labels can grow."""

from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from itertools import compress
from typing import NamedTuple

import attrs

from nbframe.data import Attribute, Header
from nbframe.data.label_index import Labels
from nbframe.data.names import is_ignored, parents
from nbframe.errors import ClassChoiceError, DataError, listed, shown


class NewLabel(NamedTuple):
    """A label that the model does not know, and the first row that it is learned from."""

    name: str
    label: str
    row: int = 0


def by_name(new: Iterable[NewLabel]) -> dict[str, list[str]]:
    """Group new labels by their attribute."""
    grouped: dict[str, list[str]] = {}
    for name, label, _ in new:
        grouped.setdefault(name, []).append(label)
    return grouped


class Schema:
    """The attributes by name, the class among them, and the labels met so far."""

    def __init__(self, header: Header, ignore: Collection[str]) -> None:
        self.relation, self.class_name = header.relation, class_of(header).name
        #: The names in the option, and the attributes that are nested in them.
        self.ignore = ignored_names(header, ignore)
        self.labels: dict[str, Labels] = {}
        #: The labels of the attributes whose labels have changed. A list is only appended to.
        self._label_lists: dict[str, list[str]] = {}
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
        """The attributes with all their labels."""
        if self._header is None:
            grown = {
                name: self.attributes[name].with_labels(labels, self.declared_count(name))
                for name, labels in self._label_lists.items()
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

    def is_new(self, name: str) -> bool:
        """Tell a name that is neither an attribute nor ignored."""
        return name not in self.attributes and not is_ignored(name, self.ignore, ())

    def in_use(self) -> list[Attribute]:
        """List the attributes that have a row in the matrix."""
        skipped = self.skipped
        return [attribute for attribute in self.declared if attribute.name not in skipped]

    def check_addition(self, added: Header) -> None:
        """Refuse attributes that we have, and those that would change what `ignore` covers."""
        for name in added.names:
            if name in self.attributes:
                raise DataError(f"the model already has an attribute {shown(name)}.")
            if name in self.ignore:
                conflicts = any(name in parents(other) for other in self.attributes)
            else:
                conflicts = bool(self.ignore) and is_ignored(name, self.ignore, ())
            if conflicts:
                raise DataError(
                    f"the attribute {shown(name)} cannot be added: ignore leaves out its object."
                )

    def add_attributes(self, added: Header) -> None:
        """Add a header's attributes after the old."""
        self.declared += added.attributes
        if "attributes" in vars(self):
            self.attributes.update(zip(added.names, added.attributes, strict=True))
        for attribute in map(added.attribute, added.positions_of("nominal")):
            if attribute.name not in self.ignore:
                self.labels[attribute.name] = Labels(attribute.labels)
        self._header = None

    def add_labels(self, name: str, labels: Sequence[str]) -> None:
        """Add labels to an attribute, after its old ones."""
        if name not in self._label_lists:
            self._label_lists[name] = list(self.labels[name])
        self._label_lists[name] += labels
        self.labels[name].extend(labels)
        self._header = None

    def declared_count(self, name: str) -> int:
        """Return how many of an attribute's first labels were declared, and so never expire."""
        attribute = self.attributes[name]
        return (
            len(attribute.labels) if attribute.declared_count is None else attribute.declared_count
        )

    def with_undeclared_labels(self) -> list[str]:
        """List the attributes, other than the class, that have labels which were not declared."""
        names = self.labels.keys() - {self.class_name}
        return [name for name in names if len(self.labels[name]) > self.declared_count(name)]

    def keep_labels(self, name: str, kept: Sequence[bool]) -> None:
        """Drop an attribute's labels that are not marked, and move the others up."""
        labels, self._header = self.labels[name], None
        self._label_lists[name] = list(compress(labels, kept))
        labels.clear()  # In place, since row encoders hold this very object.
        labels.extend(self._label_lists[name])
        # Tables that have the old attribute must no longer be taken to have our indexes.
        self.attributes[name] = only_declared(self.attributes[name])
        self.declared = tuple(self.attributes.values())

    def match_labels(self, header: Header) -> tuple[dict[str, list[int]], list[NewLabel]]:
        """Find our index for each label of another header, as if the new ones had been added."""
        indexes, new = {}, []
        for attribute in map(header.attribute, header.positions_of("nominal")):
            if (labels := self.labels.get(attribute.name)) is not None:
                added: list[str] = []
                indexes[attribute.name] = labels.indexes_with(attribute.labels, added)
                new += [NewLabel(attribute.name, label) for label in added]
        return indexes, new

    def declare(self, header: Header) -> None:
        """Add the new labels of another header."""
        for name, labels in by_name(self.match_labels(header)[1]).items():
            self.add_labels(name, labels)


def ignored_names(header: Header, ignore: Collection[str]) -> frozenset[str]:
    """Return `ignore`, and the attributes other than the class that are nested in its names."""
    if not ignore:
        return frozenset()
    nested = [each for each in header.attributes if "." in each.name]
    names = (each.name for each in nested if each is not header.class_attribute)
    return frozenset([*ignore, *(n for n in names if is_ignored(n, ignore, header.positions))])


def only_declared(attribute: Attribute) -> Attribute:
    """Return an attribute without the labels that were only met in the data."""
    if attribute.declared_count is None:
        return attribute
    return attrs.evolve(attribute, labels=attribute.declared_labels, declared_count=None)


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
    raise ClassChoiceError(
        f"{problem}. Choose another with class_attribute=NAME, or --class NAME. "
        + (choices if nominal else "None is nominal: declare the class's labels, as in {0,1}.")
    )
