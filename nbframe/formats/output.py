"""Helpers for the writers: opening the target, splitting the data, and formatting columns."""

import gzip
import io
import os
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np
import pyarrow as pa

from nbframe.arrays import Floats, row_blocks
from nbframe.data import Attribute, Instances, Stream
from nbframe.data.columns import objects
from nbframe.data.instances import check_plain
from nbframe.errors import DataError, shown
from nbframe.formats import limits
from nbframe.formats.arrow import from_numpy
from nbframe.formats.atomic import replacing
from nbframe.formats.source import COMPRESSED_SUFFIXES, PathOrFile

CELLS_AT_ONCE = 500_000


@contextmanager
def writing(target: PathOrFile) -> Iterator[Callable[[str], object]]:
    """Yield a function that writes text. A path is replaced only if there is no error."""
    with ExitStack() as stack:
        file: Any = target
        if isinstance(target, str | os.PathLike):
            suffix = os.path.splitext(target)[1].lower()
            if suffix in COMPRESSED_SUFFIXES and suffix != ".gz":
                raise DataError(f"{target}: {suffix} files are not written. Use .gz to compress.")
            file = stack.enter_context(replacing(target))
            if suffix == ".gz":
                file = stack.enter_context(gzip.GzipFile("", "wb", 5, file, mtime=0))
        takes_text = isinstance(file, io.TextIOBase) or hasattr(file, "encoding")

        def write(text: str) -> None:
            data = text.encode()
            lines = data.splitlines(keepends=True) if len(data) > limits.LINE_SEPARATORS else []
            if any(len(x) > limits.LINE_SEPARATORS and limits.is_too_long(x) for x in lines):
                raise DataError(f"a line to write {limits.TOO_LONG}. Shorten the long texts.")
            file.write(text if takes_text else data)

        try:
            yield write
        except UnicodeEncodeError as error:
            text = error.object[max(error.start - 20, 0) : error.end + 20]
            raise DataError(f"{shown(text)} cannot be written as {error.encoding}.") from None


def small_tables(data: Instances | Stream, dense: bool = False) -> Iterator[Instances]:
    """Split the data into tables that are small enough to format in memory."""
    for chunk in data.chunks() if isinstance(data, Stream) else [data]:
        width = len(chunk.header.attributes)
        if chunk.is_sparse and not dense:
            width = len(chunk.columns) + chunk.matrix.nnz // max(len(chunk), 1)
        for rows in row_blocks(len(chunk), max(CELLS_AT_ONCE // max(width, 1), 100)):
            yield chunk[rows]


def plain_tables(data: Instances | Stream, form: str, may_grow: bool = True) -> Iterator[Instances]:
    """Yield the rows in small tables, or raise `DataError` for weights and bags.

    Unless the format `may_grow`, an attribute that a stream gains later is an error too.
    """
    width = len(data.header.attributes)
    check_plain(Instances.concatenate(data.header, []), form)
    for table in small_tables(data, dense=True):
        check_plain(table, form)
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


def number_texts(column: Floats, missing: str) -> list[str]:
    """Write each number in the fewest digits that read back the same."""
    texts: list[str] = from_numpy(column, np.float64).cast(pa.string()).to_pylist()
    for row in np.flatnonzero(~np.isfinite(column)).tolist():
        texts[row] = {"inf": "Infinity", "-inf": "-Infinity"}.get(texts[row], missing)
    return texts


def date_texts(column: Floats, missing: str) -> list[str]:
    """Write dates in UTC, as 2024-01-31T12:00:00.000."""
    known = column == column
    moments = np.where(known, np.rint(column), 0).astype(np.int64).astype("datetime64[ms]")
    texts: list[str] = np.where(known, np.datetime_as_string(moments), missing).tolist()
    return texts


def label_texts(
    attribute: Attribute, column: Floats, spell: Callable[[str], str], missing: str
) -> list[str]:
    """Write labels. `spell` quotes a label, and is called once for each that occurs."""
    used, rows = np.unique(column, return_inverse=True)
    spelled = [missing if label is None else spell(label) for label in attribute.decode(used)]
    texts: list[str] = objects(spelled).take(rows).tolist()
    return texts
