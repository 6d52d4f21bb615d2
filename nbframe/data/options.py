"""The options for reading a table, and a description of its source."""

from collections.abc import Callable
from typing import Any, NamedTuple

import attrs

from nbframe.data.header import Header, as_list
from nbframe.errors import DataError


@attrs.frozen
class ReadOptions:
    """The options for reading a table. `load_csv` explains most of these.

    With `new_attributes`, the kinds of columns that `header` lacks are guessed. Otherwise those
    columns are left unparsed, like the ones in `ignore`. An ignored JSON object is read as one
    empty column, unless `keep` names a field of it.
    """

    class_attribute: str | int | None = -1
    header: Header | None = None
    names: list[str] = attrs.field(default=None, converter=as_list)
    nominal: list[str | int] = attrs.field(default=None, converter=as_list)
    string: list[str | int] = attrs.field(default=None, converter=as_list)
    missing: list[Any] = attrs.field(default="?", converter=as_list)
    ignore: list[str | int] = attrs.field(default=None, converter=as_list)
    new_attributes: bool = False
    keep: list[str] = attrs.field(default=None, converter=as_list, kw_only=True)
    on_bad_cell: Callable[[DataError], object] | None = None

    @property
    def has_positions(self) -> bool:
        """Whether a column is chosen by its position, other than the default class."""
        chosen = [] if self.class_attribute == -1 else [self.class_attribute]
        return any(
            isinstance(key, int) for key in [*chosen, *self.nominal, *self.string, *self.ignore]
        )


class Container(NamedTuple):
    """Where columns come from.

    `source` is the file's name, and None in memory, where labels are sorted. `delimiter` is set
    only for delimited text. Where `fields_vary`, options may name columns that come later.
    """

    relation: str
    source: str | None = None
    delimiter: str | None = None
    fields_vary: bool = False
