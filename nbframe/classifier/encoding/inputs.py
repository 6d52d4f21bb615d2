"""The forms in which a model takes rows."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol, TypeAlias

import numpy as np

from nbframe.classifier.schema import Schema
from nbframe.data import Header, Instance, Instances, Stream


class Frame(Protocol):
    """A pandas, polars or Arrow table."""

    @property
    def columns(self) -> Any: ...


class Series(Protocol):
    """One row of a pandas frame."""

    def keys(self) -> Any: ...
    def __getitem__(self, name: Any, /) -> Any: ...


Row: TypeAlias = Mapping[str, Any] | Series
Rows: TypeAlias = Instances | Stream | Frame | Iterable[Row]


def is_frame(data: Any) -> bool:
    """Tell whether this is a data frame. Its type is asked, as a row may have a field `columns`."""
    return hasattr(type(data), "columns")


def is_row(data: Any) -> bool:
    """Tell whether this is one row: any mapping, or a pandas series."""
    return hasattr(data, "keys") and not is_frame(data)


def as_source(data: Any) -> Instances | Stream | Header:
    """Take what a model can be built from. A data frame's class is its last column."""
    if isinstance(data, Instances | Stream | Header):
        return data
    if is_frame(data):
        return Instances.from_frame(data)
    raise TypeError(
        f"expected Instances, a stream, a data frame or a Header, not {type(data).__name__}. "
        "See load_arff, Instances.from_arrays and Header.from_example."
    )


def as_table(data: Any, schema: Schema) -> Instances | None:
    """Take `Instances`, or the columns of a data frame that a model uses. Else return None."""
    if isinstance(data, Instances):
        return data
    if not is_frame(data):
        return None
    from nbframe.data.frames import from_frame

    return from_frame(data, schema.class_name, only=schema.attributes.keys() - schema.ignore)


def as_row(row: Any) -> dict[str, Any]:
    """Take one row."""
    if isinstance(row, Instance):
        return row
    if not hasattr(row, "keys"):
        kind = type(row).__name__
        raise TypeError(f"a row is a mapping from attribute names to values, not {kind}.")
    return dict(row)


def each_row(data: Any, schema: Schema) -> Iterator[dict[str, Any]]:
    """Take many rows in any form, and yield them one by one."""
    if (table := as_table(data, schema)) is not None:
        return iter(table)
    if isinstance(data, str | os.PathLike | np.ndarray | Mapping) or not isinstance(data, Iterable):
        raise TypeError(
            f"expected Instances, a stream, a data frame or mappings, not {type(data).__name__}. "
            "load_arff reads a file, and Instances.from_arrays wraps a matrix."
        )
    return map(as_row, data)
