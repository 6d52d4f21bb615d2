"""The description of a table."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Array, Floats, Indexes
from nbframe.data.attribute import KINDS, Attribute
from nbframe.data.columns import flatten
from nbframe.data.values import Kind, read_label
from nbframe.errors import ClassChoiceError, DataError, listed, shown, suggestion


def as_list(given: Any) -> list[Any]:
    """Turn None, a single name or position, or an iterable of them into a list."""
    return [] if given is None else [given] if isinstance(given, str | int) else list(given)


@attrs.frozen(slots=False, init=False)
class Header:
    """A relation's name, its attributes, and which of them is the class.

    `class_attribute` is given as a name, a position or None, and read as an `Attribute`.

    >>> header = Header.from_example({"heat": 21.5, "sky": "clear", "play": "yes"}, "play")
    >>> [attribute.kind for attribute in header.attributes]
    ['numeric', 'nominal', 'nominal']
    """

    relation: str
    attributes: tuple[Attribute, ...]
    class_attribute: Attribute | None

    def __init__(
        self,
        relation: str,
        attributes: Iterable[Attribute],
        class_attribute: Attribute | str | int | None = -1,
    ) -> None:
        self.__attrs_init__(relation, tuple(attributes), None)
        try:
            distinct = set(self.names)
        except AttributeError:
            raise DataError(
                "a header is made of Attribute objects, such as Attribute('age', 'numeric')."
            ) from None
        if len(distinct) < len(self.attributes):
            twice = Counter(self.names).most_common(1)[0][0]
            raise DataError(f"two attributes are named {shown(twice)}. Rename one of them.")
        if class_attribute is not None:
            try:
                object.__setattr__(self, "class_attribute", self.attribute(class_attribute))
            except DataError as error:
                raise ClassChoiceError(*error.args) from None

    @classmethod
    def from_example(
        cls,
        example: Mapping[str, Any],
        class_attribute: str | int = -1,
        nominal: Iterable[str | int] = (),
        string: Iterable[str | int] = (),
    ) -> "Header":
        """Describe rows like `example`, by the rules for any table. The class is always nominal.

        `nominal` and `string` list attributes whose kind is not to be guessed. Raises `DataError`
        if any other attribute is None, since its kind is then unknown.
        """
        values = flatten(example)
        header = cls("example", map(Attribute, values), class_attribute)
        declared: dict[int | None, Kind] = {header.position(k): "string" for k in as_list(string)}
        declared |= {header.position(key): "nominal" for key in as_list(nominal)}
        declared[header.class_index] = "nominal"
        attributes = []
        for j, (name, value) in enumerate(values.items()):
            if j not in declared:
                attributes.append(Attribute.from_example(name, value))
                continue
            label = read_label({}, value) if declared[j] == "nominal" else None
            labels = [] if label is None else [label]
            attributes.append(Attribute(name, declared[j], labels, declared_count=0))
        return cls("example", attributes, header.class_index)

    @cached_property
    def names(self) -> tuple[str, ...]:
        """The attributes' names, in order."""
        return tuple([attribute.name for attribute in self.attributes])

    @cached_property
    def positions(self) -> dict[str, int]:
        """The position of each name."""
        return dict(zip(self.names, range(len(self.names)), strict=True))

    @cached_property
    def kinds(self) -> Indexes:
        """Each attribute's kind, as its index in `KINDS`, for work on very wide data."""
        codes = {kind: index for index, kind in enumerate(KINDS)}
        return np.array([codes[attribute.kind] for attribute in self.attributes], np.intp)

    def positions_of(self, kind: Kind) -> list[int]:
        """List the positions of the attributes of one kind."""
        positions: list[int] = np.flatnonzero(self.kinds == KINDS.index(kind)).tolist()
        return positions

    @property
    def class_index(self) -> int | None:
        """The position of the class, if there is one."""
        return None if self.class_attribute is None else self.positions[self.class_attribute.name]

    def position(self, key: Attribute | str | int) -> int:
        """Find an attribute by name or by position, which may count from the end."""
        count = len(self.attributes)
        if isinstance(key, int | Integral):
            if not -count <= key < count:
                raise DataError(f"there is no attribute at position {key}: there are {count}.")
            return int(key) % count
        name = key.name if isinstance(key, Attribute) else key
        if name not in self.positions:
            hint = suggestion(name, self.names) or f" The attributes are {listed(self.names)}."
            raise DataError(f"there is no attribute named {shown(name)}.{hint}")
        return self.positions[name]

    def attribute(self, key: Attribute | str | int) -> Attribute:
        """Return the attribute with this name or position."""
        return self.attributes[self.position(key)]

    def replace(self, changed: Mapping[int, Attribute]) -> "Header":
        """Return a header with other attributes at the given positions."""
        attributes = [changed.get(i, attribute) for i, attribute in enumerate(self.attributes)]
        return Header(self.relation, attributes, self.class_index)


def shared_class(header: Header, model: Header) -> str | None:
    """Return the name of a model's class, or None if the data's `header` lacks it."""
    wanted = model.class_attribute
    return wanted.name if wanted and wanted.name in header.positions else None


def dense_storage(
    header: Header, columns: Sequence[Array], rows: int, matrix: Floats | None = None
) -> tuple[Floats, dict[int, Array]]:
    """Put numbers and dates into a matrix, and return it with the other columns.

    The `matrix` given is used if it has the right shape. What is already in it is not copied.
    """
    inside = [j for j, a in enumerate(header.attributes) if a.kind in ("numeric", "date")]
    shape = rows, max(inside, default=-1) + 1
    if matrix is None or matrix.shape != shape:
        matrix = np.zeros(shape, order="F")
    beside = dict(enumerate(columns))
    for j in inside:
        matrix[:, j] = beside.pop(j)
    return matrix, beside
