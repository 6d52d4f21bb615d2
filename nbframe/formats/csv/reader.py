"""Load or stream a CSV file."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing

from nbframe.data import Header, Instances, Stream
from nbframe.data.options import ReadOptions
from nbframe.data.table_reader import TableReader
from nbframe.formats.blocks import read_blocks
from nbframe.formats.columns import RawRows, file_reader, join_rows, load_table, stream_table
from nbframe.formats.csv.layout import find_layout
from nbframe.formats.csv.rows import RowSplitter
from nbframe.formats.problems import OnBadRow
from nbframe.formats.source import ENCODING, MISSING, PathOrFile, Source


def load_csv(
    source: PathOrFile,
    class_attribute: str | int | None = -1,
    header: Header | None = None,
    names: Sequence[str] | None = None,
    nominal: Iterable[str | int] = (),
    string: Iterable[str | int] = (),
    missing: Iterable[str] = MISSING,
    encoding: str = ENCODING,
    ignore: Iterable[str | int] = (),
) -> Instances:
    """Read delimited text, given as a path or an open file, compressed or not.

    `class_attribute` is a name, a position or None. With `header=model.header`, the columns get
    the same kinds as in the model. `names` names the columns of a file without a header line.
    `nominal` and `string` list columns that have that kind, in place of a guess. `missing` lists
    the texts that mean a missing value, besides an empty cell. `encoding` is the text's encoding.
    The columns in `ignore` are kept as text, and never cause an error.

    Return `Instances`. Raise `DataError`, with the line, for a bad row.

    >>> from io import StringIO
    >>> load_csv(StringIO("size;grade\\n1,5;2\\n;1"))[0]
    {'size': 1.5, 'grade': '2'}
    """
    options = ReadOptions(class_attribute, header, names, nominal, string, missing, ignore)
    return read_csv(Source(source, encoding, whole=True), options)


def stream_csv(
    source: PathOrFile,
    class_attribute: str | int | None = -1,
    header: Header | None = None,
    names: Sequence[str] | None = None,
    nominal: Iterable[str | int] = (),
    string: Iterable[str | int] = (),
    missing: Iterable[str] = MISSING,
    encoding: str = ENCODING,
    ignore: Iterable[str | int] = (),
) -> Stream:
    """Read as `load_csv` does, in constant memory.

    The first 1,000 rows decide the columns' kinds, and labels are added as they appear.
    """
    options = ReadOptions(class_attribute, header, names, nominal, string, missing, ignore)
    return open_csv(Source(source, encoding), options)


def open_csv(source: Source, options: ReadOptions) -> Stream:
    """Stream a source."""
    with source.closing_on_error():
        return stream_table(*_start(source, options, whole=False), source.close)


def read_csv(source: Source, options: ReadOptions, on_bad_row: OnBadRow = None) -> Instances:
    """Read all rows into memory."""
    with closing(source):
        reader, rest = _start(source, options, whole=True)
        chunks = []
        for chunk in rest:
            chunks.append(chunk)
            if chunk.problems and not on_bad_row:
                break
    rows = join_rows(chunks, len(reader.header.names))
    return load_table(reader, rows, on_bad_row)


def _start(
    source: Source, options: ReadOptions, whole: bool
) -> tuple[TableReader, Iterator[RawRows]]:
    layout = find_layout(source, options.header, options.names or None)
    delimiter = layout.dialect.delimiter
    reader = file_reader(source.name, layout.names, layout.sample, options, delimiter=delimiter)
    return reader, read_blocks(source, RowSplitter(layout, reader, whole))
