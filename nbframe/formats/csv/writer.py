"""Write CSV that is safe to open in a spreadsheet, and that reads back unchanged."""

import re

from nbframe.arrays import Array
from nbframe.data import Attribute, Instances, Stream
from nbframe.formats.csv.cells import escaped, needs_escape
from nbframe.formats.output import date_texts, label_texts, number_texts, plain_tables, writing
from nbframe.formats.source import PathOrFile

_NEEDS_QUOTES = re.compile('[",;|\t\r\n\ufeff]')
_ZERO_TIME = re.compile(r"(T00:00:00)?\.000$")


def csv_cell(text: str) -> str:
    """Write a text as one cell that reads back the same, and that no spreadsheet runs.

    >>> print(csv_cell("=1+1"), csv_cell("Ash, Upper"), csv_cell("-1"))
    '=1+1 "Ash, Upper" -1
    """
    if needs_escape(text):
        text = escaped(text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def save_csv(data: Instances | Stream, target: PathOrFile) -> None:
    """Write a table or a stream to an open file, or to a path, which is replaced atomically.

    A missing value is an empty cell. Raise `DataError` for weighted rows and relational attributes.
    """
    write_delimited(data, target, ",")


def write_delimited(data: Instances | Stream, target: PathOrFile, delimiter: str) -> None:
    """Implement `save_csv`, with any delimiter."""
    with writing(target) as write:
        write(delimiter.join(map(csv_cell, data.header.names)) + "\n")
        for table in plain_tables(data, "CSV", may_grow=False):
            cells = [
                column_cells(a, table.column(j)) for j, a in enumerate(table.header.attributes)
            ]
            # A row of empty cells would be read as no row at all.
            empty = delimiter * (len(cells) - 1)
            rows = map(delimiter.join, zip(*cells, strict=True))
            write("".join([f"?{row}\n" if row == empty else f"{row}\n" for row in rows]))


def column_cells(attribute: Attribute, column: Array) -> list[str]:
    """Write a stored column as cells that read back unchanged."""
    if attribute.kind == "numeric":
        return number_texts(column, missing="")
    if attribute.kind == "date":
        return [_ZERO_TIME.sub("", text).replace("T", " ") for text in date_texts(column, "")]
    if attribute.kind == "nominal":
        return label_texts(attribute, column, csv_cell, missing="")
    return ["" if text is None else csv_cell(text) for text in column.tolist()]
