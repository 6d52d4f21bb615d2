"""Load or stream a JSON Lines file."""

from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain

from nbframe.data import Header, Instances, Stream
from nbframe.data.columns import RawColumn, check_absent_cells, has_values, missing_column
from nbframe.data.names import absent_names, match_names, parents
from nbframe.data.options import ReadOptions
from nbframe.data.table_reader import TableReader
from nbframe.errors import DataError
from nbframe.formats.blocks import PATIENCE_SECONDS, SAMPLE_LINES, first_lines, read_blocks
from nbframe.formats.columns import RawRows, file_reader, join_rows, load_table, stream_table
from nbframe.formats.jsonl.lines import LineSplitter
from nbframe.formats.problems import OnBadRow, naming_errors
from nbframe.formats.source import ENCODING, JSON_DOCUMENT, MISSING, PathOrFile, Source


def load_jsonl(
    source: PathOrFile,
    class_attribute: str | int | None = -1,
    header: Header | None = None,
    nominal: Iterable[str | int] = (),
    string: Iterable[str | int] = (),
    missing: Iterable[str] = MISSING,
    encoding: str = ENCODING,
    ignore: Iterable[str | int] = (),
) -> Instances:
    """Read a file with one JSON object on each line. The arguments are those of `load_csv`.

    Nested objects become dotted names, and a field that a line lacks is missing there. By default
    the class is the field that ends most lines. Raises `DataError`, with the line, for a bad row.

    >>> from io import StringIO
    >>> load_jsonl(StringIO('{"user": {"age": 31}, "sold": true}'))[0]
    {'user.age': 31.0, 'sold': 'true'}
    """
    options = ReadOptions(class_attribute, header, (), nominal, string, missing, ignore)
    return read_jsonl(Source(source, encoding, whole=True), options)


def stream_jsonl(
    source: PathOrFile,
    class_attribute: str | int | None = -1,
    header: Header | None = None,
    nominal: Iterable[str | int] = (),
    string: Iterable[str | int] = (),
    missing: Iterable[str] = MISSING,
    encoding: str = ENCODING,
    ignore: Iterable[str | int] = (),
) -> Stream:
    """Read as `load_jsonl` does, in constant memory.

    A field joins the stream's header with its first value, even if `header` lacks it.
    """
    options = ReadOptions(class_attribute, header, (), nominal, string, missing, ignore, True)
    return open_jsonl(Source(source, encoding), options)


def open_jsonl(source: Source, options: ReadOptions) -> Stream:
    """Stream a source."""
    with source.closing_on_error():
        first, rest = _split(source, options)
        model, chosen = options.header, options.class_attribute
        if model and chosen == -1:
            chosen = model.class_attribute.name if model.class_attribute else None
        columns = _columns(first, model)
        # A field that is null so far has no kind yet. The class may come later.
        kept = {*(model.names if model else ()), chosen, *list(columns)[-1:] * (chosen == -1)}
        columns = {name: c for name, c in columns.items() if name in kept or has_values(c)}
        late = [chosen] if isinstance(chosen, str) and (model or source.live) else []
        for name in [*absent_names(list(columns), model), *late]:
            columns.setdefault(name, missing_column(len(first.lines)))
        reader = file_reader(
            source.name, list(columns), list(columns.values()), options, fields_vary=True
        )
        return stream_table(reader, _growing(reader, chain([first], rest)), source.close)


def read_jsonl(source: Source, options: ReadOptions, on_bad_row: OnBadRow = None) -> Instances:
    """Read all rows into memory."""
    with closing(source):
        first, rest = _split(source, options)
        chunks, found, seen = [], [], dict[str, RawColumn]()
        count = filled = 0
        for chunk in chain([first], rest):
            chunks.append(chunk)
            found.append(columns := _columns(chunk, options.header))
            seen |= columns
            count += len(chunk.lines)
            filled += len(chunk.lines) * len(columns)
            with naming_errors(source.name):
                check_absent_cells(count * len(seen) - filled)
            if chunk.problems and not on_bad_row:
                break
    # The usual class stays last, after any fields that came late.
    last = list(found[0])[-1:]
    names = [name for name in seen if name not in last] + last
    names += absent_names(names, options.header)
    parts = [_arranged(names, each, chunk) for each, chunk in zip(found, chunks, strict=True)]
    rows = join_rows(parts, len(names))
    return load_table(file_reader(source.name, names, rows.columns, options), rows, on_bad_row)


def _split(source: Source, options: ReadOptions) -> tuple[RawRows, Iterator[RawRows]]:
    """Read the first lines now, and the others when they are asked for."""
    wait = 0 if options.header else PATIENCE_SECONDS
    block = first_lines(source, lambda lines: bool(lines.data.strip()), wait)
    if JSON_DOCUMENT.match(block.data):
        raise DataError(
            f"{source.name}: this is one JSON array or indented object, but JSON Lines has one "
            "object on each line. Convert an array with jq -c '.[]' data.json > data.jsonl, or "
            "in Python pass json.load(file) to Instances.from_rows."
        )
    count = min(block.size, SAMPLE_LINES)
    source.put_back([block.part(count)])
    opened = {parent for name in options.keep for parent in parents(name)}
    splitter = LineSplitter(source.name, set(options.ignore) - opened)
    first = next(splitter.read_rows(block.part(0, count)))
    if not len(first.lines) and not first.problems:
        raise DataError(f"{source.name}: the file is empty.")
    if not first.names and not options.header:
        for line, problem in first.problems.items():
            raise source.error(line, problem)
        raise DataError(f"{source.name}: its first lines have no fields.")
    return first, read_blocks(source, splitter)


def _columns(chunk: RawRows, header: Header | None) -> dict[str, RawColumn]:
    return dict(zip(match_names(chunk.names, header), chunk.columns, strict=True))


def _growing(reader: TableReader, chunks: Iterable[RawRows]) -> Iterator[RawRows]:
    """Add each chunk's new fields to the header."""
    for chunk in chunks:
        columns, known = _columns(chunk, reader.options.header), reader.header.positions
        if new := {name: c for name, c in columns.items() if name not in known and has_values(c)}:
            reader.add_columns(list(new), list(new.values()), rows=None)
        with naming_errors(str(reader.container.source)):
            check_absent_cells(len(chunk.lines) * (len(reader.header.names) - len(columns)))
        yield _arranged(reader.header.names, columns, chunk)


def _arranged(names: Iterable[str], columns: dict[str, RawColumn], rows: RawRows) -> RawRows:
    absent = missing_column(len(rows.lines))
    return rows._replace(columns=[columns.get(name, absent) for name in names])
