"""Read a frame, dicts or other columns that are in memory, as a header and stored values."""

from collections.abc import Mapping, Sequence
from typing import Any

from nbframe.arrays import Array
from nbframe.data.columns import Column, missing_column
from nbframe.data.frame_columns import frame_columns, row_columns
from nbframe.data.header import Header
from nbframe.data.names import absent_names, match_names, name_key
from nbframe.data.options import Container, ReadOptions
from nbframe.data.table_reader import TableReader
from nbframe.errors import DataError, RowError


def read_frame(frame: Any, options: ReadOptions) -> tuple[Header, list[Array]]:
    """Read a pandas, polars or Arrow table. Columns that a model does not use are left out."""
    header = None if options.new_attributes else options.header
    known = header.names if header else ()
    # A struct is wanted if any of its fields is.
    wanted = {name_key(part) for name in known for part in (name, name.split(".")[0])}
    asked = [options.class_attribute, *options.nominal, *options.string]
    by_position = any(isinstance(key, int) for key in asked[options.class_attribute == -1 :])

    def skips(name: str) -> bool:
        if name in options.ignore:
            return name != options.class_attribute
        return (
            bool(header) and not by_position and name_key(name) not in wanted and name not in asked
        )

    pairs = list(frame_columns(frame, skips))
    names, columns = [name for name, _ in pairs], [column for _, column in pairs]
    return read_columns(names, columns, options, Container("frame"))


def read_rows(
    rows: Sequence[Mapping[str, Any]], options: ReadOptions
) -> tuple[Header, list[Array]]:
    """Read mappings. An attribute that a row lacks is missing there."""
    columns = row_columns(rows)
    if not columns and not options.header:
        raise DataError("there are no rows with values, so the attributes are unknown.")
    for name in absent_names(match_names(list(columns), options.header), options.header):
        columns[name] = missing_column(len(rows))
    return read_columns(list(columns), list(columns.values()), options, Container("rows"))


def read_columns(
    names: Sequence[str], columns: Sequence[Column], options: ReadOptions, container: Container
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
