"""The description of one column."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any, get_args

import attrs

from nbframe.arrays import Array
from nbframe.data.columns import Cells, column_of
from nbframe.data.values import (
    MISSING_MARKS,
    NOT_SINGLE,
    Kind,
    Unusable,
    label_text,
    plain_value,
    read_label,
    to_datetime,
)
from nbframe.errors import DataError, listed, shown

KINDS = get_args(Kind)


def _as_labels(labels: Iterable[Any]) -> tuple[str, ...]:
    return tuple([label if type(label) is str else label_text(label) for label in labels])


@attrs.frozen(slots=False)
class Attribute:
    """A column's name and kind.

    A nominal attribute has `labels`. A relational attribute has `bag`, the `Header` of its
    nested rows.

    The other fields remember how the values were written, so that later data is read in the same
    way, and take no part in equality. `date_format` is a Java pattern, which also gives the order
    of day and month. `decimal_mark` is `"."`, `","` or `"mixed"`. `unit` is such as `$` or `mm`.

    >>> Attribute("outlook", "nominal", ["sunny", "rainy"]).labels
    ('sunny', 'rainy')
    """

    name: str
    kind: Kind = "numeric"
    labels: tuple[str, ...] = attrs.field(default=(), converter=_as_labels)
    date_format: str | None = attrs.field(default=None, eq=False, repr=False)
    bag: Any = attrs.field(default=None, repr=False)
    decimal_mark: str | None = attrs.field(default=None, eq=False, repr=False)
    unit: str | None = attrs.field(default=None, eq=False, repr=False)

    def __attrs_post_init__(self) -> None:
        if not isinstance(self.name, str):
            problem = "needs text as its name"
        elif self.kind not in KINDS:
            problem = f"has the kind {shown(self.kind)}; the kinds are {listed(KINDS)}"
        elif self.labels and self.kind != "nominal":
            problem = f"is {self.kind}, and only a nominal attribute has labels"
        elif self.labels and len(self.indexes) < len(self.labels):
            twice = Counter(self.labels).most_common(1)[0][0]
            problem = f"declares the label {shown(twice)} twice. Remove one of them"
        else:
            return
        raise DataError(f"attribute {shown(self.name)} {problem}.")

    @classmethod
    def from_example(cls, name: str, value: Any) -> "Attribute":
        """Describe a column that holds this one value, by the rules for any table.

        Raises `DataError` if the value is None, or is not a single value.
        """
        from nbframe.data.kinds import decide

        if value is None:
            raise DataError(
                f"attribute {shown(name)} is None in the example, so its kind is unknown. "
                "Give it a typical value, or leave it out and call add_attribute later."
            )
        if isinstance(plain_value(value), Unusable):
            raise DataError(f"attribute {shown(name)} is {shown(str(value))}, {NOT_SINGLE}")
        column = column_of([value])
        if isinstance(column, Cells) and column.declared:
            return cls(name, "nominal", filter(None, column.values))
        style = decide(column, MISSING_MARKS, typed=True, rows=None)
        labels = [read_label({}, value)] if style.kind == "nominal" else []
        return cls(name, labels=labels, **style._asdict())

    @cached_property
    def indexes(self) -> dict[str, int]:
        """The index of each label."""
        return {label: index for index, label in enumerate(self.labels)}

    @property
    def holds_objects(self) -> bool:
        """Whether its column holds objects (texts or bags) in place of floats."""
        return self.kind in ("string", "relational")

    def with_new_labels(self, labels: Iterable[str]) -> "Attribute":
        """Append labels that are known to be new, without checking the existing ones again."""
        grown = Attribute(self.name, self.kind)
        object.__setattr__(grown, "labels", (*self.labels, *labels))
        return grown

    def decode(self, column: Array) -> list[Any]:
        """Turn a stored column into floats, labels, texts or datetimes, with None for missing."""
        values: list[Any] = column.tolist()
        if self.kind == "nominal":
            return [self.labels[int(value)] if value == value else None for value in values]
        if self.kind == "date":
            return [to_datetime(value) if value == value else None for value in values]
        if self.kind == "numeric":
            return [value if value == value else None for value in values]
        return values


def numeric_attributes(names: Iterable[str]) -> list[Attribute]:
    """Do as `Attribute(name)` for each name, several times faster, for very wide data."""
    attributes = []
    for name in names:
        attributes.append(attribute := object.__new__(Attribute))
        object.__setattr__(attribute, "name", name)
    return attributes


# Those attributes store only their names, and find their other fields in the class.
for _field in attrs.fields(Attribute)[1:]:
    setattr(Attribute, _field.name, _field.default)
