"""What the formats other than ARFF can hold: plain values, without weights or bags."""

from collections.abc import Iterator

import numpy as np

from nbframe.data import Instances, Stream
from nbframe.errors import DataError, shown
from nbframe.formats.output import small_tables


def plain_tables(data: Instances | Stream, form: str, may_grow: bool = True) -> Iterator[Instances]:
    """Yield the rows in small tables, or raise `DataError` at what this format cannot hold.

    Unless it `may_grow`, that includes an attribute that a stream gains after its start.
    """
    width = len(data.header.attributes)
    for attribute in data.header.attributes:
        if attribute.kind == "relational":
            raise DataError(
                f"{form} cannot hold the bags of {shown(attribute.name)}. Save as ARFF."
            )
    for table in small_tables(data, dense=True):
        for row in np.flatnonzero(table.weights != 1)[:1].tolist():
            raise DataError(
                f"{table.place(row)}: the row's weight is {table.weights[row]:g}, and {form} "
                "has no place for weights. Save as ARFF."
            )
        if not may_grow:
            check_width(table, width)
        yield table


def check_width(table: Instances, width: int) -> None:
    """Refuse a stream's table if it has more attributes than the rows that are already written."""
    for name in table.header.names[width : width + 1]:
        raise DataError(
            f"{table.place(0)}: the field {shown(name)} first appears here or soon after, when "
            "the columns are already written. Load the whole file, and save that."
        )
