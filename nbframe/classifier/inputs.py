"""The forms in which a model takes rows."""

import os
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np

from nbframe.classifier.schema import Schema
from nbframe.data import Instance, Instances, Stream

Row: TypeAlias = Mapping[str, Any]
#: Many rows. A data frame serves too.
Rows: TypeAlias = Instances | Stream | Iterable[Row]


def as_table(data: Any, schema: Schema) -> Instances | None:
    """Take `Instances`, or the columns of a data frame that a model uses. Else return None."""
    if isinstance(data, Instances):
        return data
    if not hasattr(data, "columns"):
        return None
    from nbframe.data.frames import from_frame

    return from_frame(data, schema.class_name, only=schema.attributes.keys() - schema.ignore)


def as_row(row: Any) -> dict[str, Any]:
    """Take any mapping, a pandas series too."""
    if isinstance(row, Instance):
        return row
    if not hasattr(row, "keys"):
        kind = type(row).__name__
        raise TypeError(f"a row is a mapping from attribute names to values, not {kind}.")
    return dict(row)


def as_rows(data: Any) -> Iterable[Row]:
    """Take an iterable of rows."""
    if isinstance(data, str | os.PathLike | np.ndarray | Mapping) or not isinstance(data, Iterable):
        raise TypeError(
            f"expected Instances, a stream, a data frame or mappings, not {type(data).__name__}. "
            "load_arff reads a file, and Instances.from_arrays wraps a matrix."
        )
    return data
