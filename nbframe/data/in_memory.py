"""Read a frame, dicts or other columns that are in memory, as a header and stored values."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.data.columns import RawColumn, missing_column
from nbframe.data.frame_columns import frame_columns, listed_rows, row_columns
from nbframe.data.header import Header, dense_storage
from nbframe.data.instance import Instance
from nbframe.data.names import absent_names, match_names, name_key
from nbframe.data.options import Container, ReadOptions
from nbframe.data.table_reader import TableReader
from nbframe.errors import DataError, RowError

#: The arguments of `Instances`: header, matrix, further columns and weights.
Stored: TypeAlias = tuple[Header, Floats, dict[int, Array], Floats | None]


def read_frame(frame: Any, options: ReadOptions) -> Stored:
    """Read a pandas, polars or Arrow table. Columns that a model does not use are left out."""
    header = None if options.new_attributes else options.header
    known = header.names if header else ()
    # A struct is wanted if any of its fields is.
    wanted = {name_key(part) for name in known for part in (name, name.split(".")[0])}
    asked = [options.class_attribute, *options.nominal, *options.string]
    skips_others = bool(header) and not options.has_positions

    def skips(name: str) -> bool:
        if name in options.ignore:
            return name != options.class_attribute
        return skips_others and name_key(name) not in wanted and name not in asked

    pairs = list(frame_columns(frame, skips))
    names, columns = [name for name, _ in pairs], [column for _, column in pairs]
    found, values = read_columns(names, columns, options, Container("frame"))
    return found, *dense_storage(found, values, len(frame)), None


def read_dicts(data: Any, options: ReadOptions) -> Stored:
    """Read mappings. An attribute that a row lacks is missing there."""
    rows, header = listed_rows(data), options.header
    columns = row_columns(rows, options.ignore)
    if not columns and not header:
        raise DataError("there are no rows with values, so the attributes are unknown.")
    columns = dict(zip(match_names(list(columns), header), columns.values(), strict=True))
    absent = header.names if header and not rows else absent_names(list(columns), header)
    columns |= dict.fromkeys(absent, missing_column(len(rows)))
    if header and not options.has_positions:
        columns = {name: columns[name] for name in header.names if name in columns} | columns
    found, values = read_columns(list(columns), list(columns.values()), options, Container("rows"))
    weights = np.array([row.weight if isinstance(row, Instance) else 1 for row in rows], float)
    check_weights(weights)
    return found, *dense_storage(found, values, len(rows)), weights


def check_weights(weights: Floats) -> None:
    """Raise `RowError` for a weight that is negative, infinite or NaN."""
    for row in np.flatnonzero(~(np.isfinite(weights) & (weights >= 0)))[:1].tolist():
        problem = f"the weight is {weights[row]}, but must be a number, 0 or more"
        raise RowError(f"row {row}: {problem}.", row)


def read_columns(
    names: Sequence[str], columns: Sequence[RawColumn], options: ReadOptions, container: Container
) -> tuple[Header, list[Array]]:
    """Decide the kinds of whole columns and convert them, or raise `RowError` for a bad row."""
    reader = TableReader(names, columns, options, container)
    if not columns:
        return reader.header, []
    values, problems = reader.convert(columns, "row {}".format, whole=True)
    for row in sorted(problems)[:1]:
        raise RowError(f"row {row}: {problems[row]()}", row)
    reader.warn_of_totals(columns[0], f"row {len(values[0]) - 1}")
    return reader.header, values
