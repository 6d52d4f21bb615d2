"""Read just some of a data frame's columns."""

from collections.abc import Container as Names
from typing import Any

from nbframe.data.frame_columns import frame_columns
from nbframe.data.in_memory import read_columns
from nbframe.data.instances import Instances, dense_table
from nbframe.data.options import Container, ReadOptions


def from_frame(frame: Any, class_attribute: str | None, only: Names[str]) -> Instances:
    """Read the columns named in `only`, which may lack the class."""
    columns = {n: c for n, c in frame_columns(frame, lambda name: name not in only) if n in only}
    chosen = class_attribute if class_attribute in columns else None
    options = ReadOptions(chosen, nominal=chosen)
    header, values = read_columns(
        list(columns), list(columns.values()), options, Container("frame")
    )
    return dense_table(header, values, len(frame))
