"""Load, stream or write a Parquet file. In a message, a row's number takes the place of a line."""

import io
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import parquet

from nbframe.arrays import Array
from nbframe.data import Attribute, Header, Instances, Stream
from nbframe.data.arrow import to_cells, to_numpy
from nbframe.data.columns import Cells, join
from nbframe.data.frame_columns import frame_columns
from nbframe.data.options import ReadOptions
from nbframe.errors import DataError, shown
from nbframe.formats.atomic import replacing
from nbframe.formats.columns import RawRows, file_reader, load_table, stream_table
from nbframe.formats.output import plain_tables
from nbframe.formats.problems import OnBadRow, naming_errors, reading_errors
from nbframe.formats.source import MISSING, PathOrFile, name_of

_CELLS_AT_ONCE = 1_000_000


def load_parquet(
    source: PathOrFile,
    class_attribute: str | int | None = -1,
    header: Header | None = None,
    nominal: Iterable[str | int] = (),
    string: Iterable[str | int] = (),
    missing: Iterable[str] = MISSING,
    ignore: Iterable[str | int] = (),
) -> Instances:
    """Read a Parquet file, given as a path or an open binary file.

    The arguments are those of `load_csv`. Structs become dotted names, and a stored pandas index
    is left out. Raises `DataError`, with the row's number, for a bad value.
    """
    options = ReadOptions(class_attribute, header, (), nominal, string, missing, ignore)
    return read_parquet(source, options)


def stream_parquet(
    source: PathOrFile,
    class_attribute: str | int | None = -1,
    header: Header | None = None,
    nominal: Iterable[str | int] = (),
    string: Iterable[str | int] = (),
    missing: Iterable[str] = MISSING,
    ignore: Iterable[str | int] = (),
) -> Stream:
    """Read as `load_parquet` does, a part at a time. The first 1,000 rows decide the kinds."""
    options = ReadOptions(class_attribute, header, (), nominal, string, missing, ignore)
    return open_parquet(source, options)


def read_parquet(
    source: PathOrFile, options: ReadOptions, on_bad_row: OnBadRow = None
) -> Instances:
    """Read all rows into memory."""
    name = name_of(source)
    with _reading(name), _open(source) as file:
        # Parquet stores most text as dictionaries, and taking those is quicker than making them.
        schema = parquet.ParquetFile(file).schema_arrow
        texts = [f.name for f in schema if f.type in (pa.string(), pa.large_string())]
        rows = _raw_rows(parquet.ParquetFile(file, read_dictionary=texts).read(), 1, texts)
    return load_table(file_reader(name, rows.names, rows.columns, options), rows, on_bad_row)


def open_parquet(source: PathOrFile, options: ReadOptions) -> Stream:
    """Stream a source."""
    name = name_of(source)

    def chunks(file: Any) -> Iterator[RawRows]:
        first = 1
        with _reading(name):
            for batch in file.iter_batches(max(_CELLS_AT_ONCE // max(len(file.schema), 1), 1000)):
                yield _raw_rows(batch, first)
                first += len(batch)
            if first == 1:
                yield _raw_rows(file.read(), first)

    with ExitStack() as stack:
        with _reading(name):
            rest = chunks(parquet.ParquetFile(stack.enter_context(_open(source))))
        rows = next(rest)
        reader = file_reader(name, rows.names, rows.columns, options)
        return stream_table(reader, chain([rows], rest), stack.pop_all().close)


def save_parquet(data: Instances | Stream, target: str | os.PathLike[str]) -> None:
    """Write a table or a stream to a path, atomically. Nominal attributes become categories.

    Raises `DataError` for weighted rows and relational attributes.
    """
    schema = _arrow_table(Instances.concatenate(data.header, [])).schema
    with replacing(target) as file, parquet.ParquetWriter(file, schema) as writer:
        for table in plain_tables(data, "Parquet", may_grow=False):
            writer.write_table(_arrow_table(table))


@contextmanager
def _open(source: Any) -> Iterator[Any]:
    with ExitStack() as stack:
        if isinstance(source, str | os.PathLike):
            # Given the name itself, pyarrow would treat some names as URLs to fetch.
            opener = pa.OSFile if os.path.isfile(source) else io.FileIO
            source = stack.enter_context(opener(os.fspath(source)))
        if not hasattr(source, "read") or isinstance(source, io.TextIOBase):
            raise DataError(
                f"{shown(source)} is neither a path nor a file that is open in binary mode."
            )
        # Parquet is read from its end, so a pipe is read whole first.
        yield source if source.seekable() else pa.BufferReader(source.read())


@contextmanager
def _reading(name: str) -> Iterator[None]:
    with reading_errors(name), naming_errors(name):
        try:
            yield
        except (DataError, FileNotFoundError, IsADirectoryError):
            raise
        except (OSError, ValueError, pa.ArrowException) as error:
            cause = getattr(error, "strerror", None) or str(error).strip().rstrip(".")
            raise DataError(f"the file cannot be read as Parquet: {cause}.") from None


def _raw_rows(table: Any, first: int, texts: Sequence[str] = ()) -> RawRows:
    """Convert a table in which the dictionaries of the columns in `texts` are not categories."""
    plain = {name for name in texts if table.schema.get_field_index(name) >= 0}
    pairs = list(frame_columns(table, skips=plain.__contains__))
    columns = [join(list(map(_text_cells, table[n].chunks))) if n in plain else c for n, c in pairs]
    return RawRows(columns, np.arange(first, first + len(table)), names=[n for n, _ in pairs])


def _text_cells(encoded: Any) -> Cells:
    """Convert a dictionary array. Re-encode it unless its values are in order of first use."""
    highest = np.maximum.accumulate(to_numpy(encoded.indices.drop_null(), np.int32))
    steps = np.count_nonzero(highest[1:] != highest[:-1]) + bool(len(highest))
    if steps != len(encoded.dictionary):
        encoded = encoded.dictionary_decode().dictionary_encode()
    return to_cells(encoded)


def _arrow_table(table: Instances) -> Any:
    arrays = [_arrow_array(a, table.column(j)) for j, a in enumerate(table.header.attributes)]
    return pa.Table.from_arrays(arrays, list(table.header.names))


def _arrow_array(attribute: Attribute, column: Array) -> Any:
    if attribute.holds_objects:
        return pa.array(column.tolist(), pa.large_string())
    floats = pa.array(
        np.rint(column) if attribute.kind == "date" else column, mask=np.isnan(column)
    )
    if attribute.kind == "nominal":
        return pa.DictionaryArray.from_arrays(
            floats.cast(pa.int32()), pa.array(attribute.labels, pa.string())
        )
    if attribute.kind == "date":
        return floats.cast(pa.int64()).cast(pa.timestamp("ms", "UTC"))
    return floats
