"""The description of one column."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import islice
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
    way, and are ignored by `==`. `date_format` is a Java pattern, which also gives the order of
    day and month. `decimal_mark` is `"."`, `","` or `"mixed"`. `unit` is `$`, `mm`, etc.
    `declared_count` is how many of the first labels were declared, if the others were only found in
    the data. A model that forgets may drop those others. A nominal attribute is `provisional` if
    that kind was guessed from only a few values. A model makes it text if sentences follow. A
    numeric one is `provisional` if its column was empty.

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
    declared_count: int | None = attrs.field(default=None, eq=False, repr=False)
    provisional: bool | None = attrs.field(default=None, eq=False, repr=False)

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
        from nbframe.data.kinds import guess_style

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
        style = guess_style(column, MISSING_MARKS, typed=True, rows=None)
        if style.kind == "nominal":
            return cls(name, "nominal", [read_label({}, value)], declared_count=0, provisional=True)
        return cls(name, **style._asdict())

    @cached_property
    def indexes(self) -> dict[str, int]:
        """The index of each label."""
        return {label: index for index, label in enumerate(self.labels)}

    @property
    def holds_objects(self) -> bool:
        """Whether its column holds objects (texts or bags) in place of floats."""
        return self.kind in ("string", "relational")

    @property
    def declared_labels(self) -> tuple[str, ...]:
        """The labels, without those that were only found in the data."""
        return self.labels[: self.declared_count]

    def with_labels(self, labels: list[str], declared_count: int | None) -> "Attribute":
        """Return this nominal attribute with the distinct labels that the list holds now.

        They are copied only when they are first read, so the list may only be appended to.
        """
        grown = object.__new__(Attribute)
        vars(grown).update(name=self.name, kind="nominal", declared_count=declared_count)
        vars(grown).update(provisional=self.provisional, _label_source=(labels, len(labels)))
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


def renamed(attribute: Attribute, name: str) -> Attribute:
    """Copy an attribute under another name, without checking its labels again."""
    copy = object.__new__(Attribute)
    vars(copy).update(vars(attribute), name=name)
    return copy


def numeric_attributes(names: Iterable[str]) -> list[Attribute]:
    """Return `Attribute(name)` for each name. This is several times faster, for very wide data."""
    attributes = []
    for name in names:
        attributes.append(attribute := object.__new__(Attribute))
        object.__setattr__(attribute, "name", name)
    return attributes


def _copied_labels(attribute: Attribute) -> tuple[str, ...]:
    return tuple(islice(*vars(attribute).get("_label_source", ((), 0))))


# `numeric_attributes` and `with_labels` skip `__init__`. Class attributes supply the other fields.
for _field in attrs.fields(Attribute)[1:]:
    setattr(Attribute, _field.name, _field.default)
Attribute.labels = cached_property(_copied_labels)  # type: ignore[assignment]
vars(Attribute)["labels"].__set_name__(Attribute, "labels")
