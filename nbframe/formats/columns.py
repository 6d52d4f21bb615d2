"""Make a table or a stream of the rows that CSV, JSON Lines or Parquet has split into columns."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

import numpy as np

from nbframe.arrays import Floats, Indexes
from nbframe.data import Instances, Origin, Stream
from nbframe.data.columns import Cells, RawColumn, join
from nbframe.data.header import dense_storage
from nbframe.data.options import Container, ReadOptions
from nbframe.data.table_reader import TableReader
from nbframe.errors import DataError
from nbframe.formats.problems import OnBadRow, naming_errors, with_errors


class RawRows(NamedTuple):
    """Rows as unconverted columns, each row's line, and what is wrong with any other lines."""

    columns: Sequence[RawColumn]
    lines: Indexes
    problems: Mapping[int, str] = {}
    matrix: Floats | None = None  # It may hold some of the columns, each at its position.
    names: Sequence[str] = ()  # The columns' names, in the formats that repeat them.


def file_reader(
    source: str,
    names: Sequence[str],
    sample: Sequence[RawColumn],
    options: ReadOptions,
    **form: Any,
) -> TableReader:
    """Decide the kinds of a file's columns. `form` gives the other fields of its `Container`."""
    relation = os.path.basename(source).strip("<>").partition(".")[0]
    with naming_errors(source):
        return TableReader(names, sample, options, Container(relation, source, **form))


def stream_table(
    reader: TableReader, chunks: Iterable[RawRows], close: Callable[[], object]
) -> Stream:
    """Convert each chunk when it is asked for."""
    parts = _converted(reader, chunks, whole=False)
    if not reader.options.header:  # A new model can then start with the first rows' labels.
        parts = chain(list(islice(parts, 1)), parts)
    stream = Stream(reader.header, parts, close, partial(setattr, reader, "keeps_labels"))
    stream.fields_vary = reader.container.fields_vary
    return stream


def load_table(reader: TableReader, rows: RawRows, on_bad_row: OnBadRow) -> Instances:
    """Convert all of a file's rows at once, so that all rows are used to decide the kinds."""
    tables = []
    for part in _converted(reader, [rows], whole=True):
        if isinstance(part, Instances):
            tables.append(part)
        elif on_bad_row:
            on_bad_row(part)
        else:
            raise part
    return Instances.concatenate(reader.header, tables)


def join_rows(chunks: Sequence[RawRows], width: int) -> RawRows:
    """Put consecutive chunks together, with their numbers already in a table's matrix."""
    first = chunks[0].columns if len(chunks) > 1 else ()
    numeric = max((j + 1 for j, c in enumerate(first) if not isinstance(c, Cells)), default=0)
    matrix = np.zeros((sum(len(chunk.lines) for chunk in chunks), numeric), order="F")
    places = [*matrix.T, *[None] * (width - numeric)]
    return RawRows(
        [join([chunk.columns[j] for chunk in chunks], places[j]) for j in range(width)],
        np.concatenate([np.empty(0, np.intp), *(chunk.lines for chunk in chunks)]),
        {line: problem for chunk in chunks for line, problem in chunk.problems.items()},
        matrix,
    )


def _converted(
    reader: TableReader, chunks: Iterable[RawRows], whole: bool
) -> Iterator[Instances | DataError]:
    source, last = str(reader.container.source), None
    for columns, lines, problems, matrix, _ in chunks:
        place = Origin(source, lines).place
        values, bad = reader.convert(columns, place, whole)
        good = np.delete(lines, list(bad))
        stored = dense_storage(reader.header, values, len(good), matrix)
        table = Instances(reader.header, *stored, origin=Origin(source, good))
        yield from with_errors(table, {**problems, **{int(lines[row]): bad[row] for row in bad}})
        if len(lines):
            last = None if len(lines) - 1 in bad else (columns[0], place(-1))
    if last:
        reader.warn_of_totals(*last)
