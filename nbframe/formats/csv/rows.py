"""Split blocks of CSV rows into columns, once the layout and the columns' kinds are known."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np

from nbframe.arrays import Array
from nbframe.data.columns import Cells, RawColumn, count_rows
from nbframe.data.conversion import convert_column
from nbframe.data.numbers import NO_NUMBER, plain_numbers
from nbframe.data.table_reader import TableReader
from nbframe.errors import shown
from nbframe.formats.blocks import MOST_COLUMNS, BlockReader
from nbframe.formats.columns import RawRows
from nbframe.formats.csv.cells import unescaped_cells
from nbframe.formats.csv.layout import CsvLayout
from nbframe.formats.csv.records import Record, records, row_starts, whole_records
from nbframe.formats.source import LineBlock
from nbframe.text import counted

_FEW_NUMBERS = 12
_INTEGER = re.compile("0|-?[1-9][0-9]{0,14}")


class RowSplitter(BlockReader[RawRows]):
    """The bulk and row paths for CSV. Plain numbers are parsed here; other columns stay text.

    Where the `whole` file decides the kinds, a column with few numbers stays text too, unless they
    are plain integers: later rows may show that they are labels, whose spelling must be kept.
    """

    def __init__(self, layout: CsvLayout, reader: TableReader, whole: bool) -> None:
        self.dialect, self.header_line = layout.dialect, layout.header_line
        self.attributes, self.missing = reader.header.attributes, reader.missing
        self.unparsed = [reader.is_unparsed(attribute.name) for attribute in self.attributes]
        self.has_bulk_path = self.dialect.width <= MOST_COLUMNS
        self.missing_marks = NO_NUMBER | reader.missing
        marks = Counter(a.decimal_mark or "." for a in self.attributes if a.kind == "numeric")
        self.mark = "," if marks[","] > marks["."] else "."
        least = _FEW_NUMBERS if whole and not reader.options.header else 0
        self.numeric = [
            a.kind == "numeric"
            and (a.decimal_mark or ".") == self.mark
            and self._is_plain(cells, least)
            for a, cells in zip(self.attributes, layout.sample, strict=True)
        ]

    def _is_plain(self, sample: Cells, least: int) -> bool:
        first = dict.fromkeys(sample.values[:40])
        distinct = islice(first if len(first) >= 30 else dict.fromkeys(sample.values), 30)
        texts = [
            text.replace(self.mark, ".") for text in distinct if text not in self.missing_marks
        ]
        keeps_spelling = bool(texts) and all(map(_INTEGER.fullmatch, texts[:least]))
        return (len(texts) >= least or keeps_spelling) and plain_numbers(texts) is not None

    def whole_rows(self, blocks: Iterable[LineBlock]) -> Iterable[LineBlock]:
        return whole_records(blocks, self.dialect)

    def parse(self, block: LineBlock) -> RawRows | None:
        from nbframe.formats.arrow import split_columns

        if (starts := row_starts(block, self.dialect)) is None or starts[-1] < block.size:
            return None
        numeric = self.numeric + [False] * (self.dialect.width - len(self.numeric))
        syntax = {
            "delimiter": self.dialect.delimiter,
            "newlines_in_values": len(starts) <= block.size,
        }
        read = split_columns(block.data, numeric, sorted(self.missing_marks), self.mark, **syntax)
        named, spare = read[: len(self.numeric)], read[len(self.numeric) :]
        if not all(_blanks(column).all() for column in spare) or _may_have_blank_row(named):
            return None
        names = zip(named[1:], self.header_line[1:], strict=False)
        if self.header_line and all(
            isinstance(c, Cells) and name.strip() in map(str.strip, c.values) for c, name in names
        ):
            return None
        starts = starts[:-1]
        if count_rows(named[0]) < len(starts):  # pyarrow has skipped empty lines.
            openings = np.frombuffer(block.data, np.uint8)[block.bounds[starts]]
            starts = starts[(openings != ord("\n")) & (openings != ord("\r"))]
        columns = [self._texts(j, c) if isinstance(c, Cells) else c for j, c in enumerate(named)]
        return RawRows(columns, block.first + starts)

    def read_rows(self, block: LineBlock) -> Iterator[RawRows]:
        count, rows, lines, problems = len(self.numeric), [], [], {}
        for row in records(block, self.dialect):
            if row.is_blank:
                continue
            if row.problem or not row.fits(count):
                problems[row.line] = row.problem or _wrong_count(row, count, self.dialect.delimiter)
            elif row.repeats(self.header_line):
                problems[row.line] = "this row repeats the header line. Remove it."
            else:
                rows.append(row.cells[:count])
                lines.append(row.line)
        written = list(zip(*rows, strict=True)) or [()] * count
        yield RawRows(
            list(map(self._column, range(count), written)), np.array(lines, np.intp), problems
        )

    def _column(self, j: int, written: Sequence[str]) -> RawColumn:
        if self.numeric[j] and self.mark == "." and (numbers := plain_numbers(written)) is not None:
            return numbers
        cells = self._texts(j, Cells.of(written))
        if not self.numeric[j]:
            return cells
        converted = convert_column(self.attributes[j], cells, self.missing)
        return cells if converted.bad else converted.values

    def _texts(self, j: int, cells: Cells) -> Cells:
        """Mark what is missing now, since a bare `?` must not match a model's label `?`."""
        texts: list[Any] = unescaped_cells(cells.values)
        if not self.unparsed[j] and not self.missing.isdisjoint(texts):
            texts = [None if t in self.missing and type(t) is str else t for t in texts]
        return cells._replace(values=texts)


def _blanks(column: RawColumn) -> Array:
    if isinstance(column, Cells):
        return np.array([not text.strip() for text in column.values]).take(column.indexes)
    return np.isnan(column)


def _may_have_blank_row(columns: list[RawColumn]) -> bool:
    """Tell whether a row has no values. Only the row path can see whether it is blank."""
    blank = _blanks(columns[0])
    return all((blank := blank & _blanks(column)).any() for column in columns)


def _wrong_count(row: Record, count: int, delimiter: str) -> str:
    advice = "Leave a cell empty for a missing value, and remove lines that are not data."
    if len(row.cells) > count:
        advice = f"Name every column, and put double quotes around a value with {shown(delimiter)}."
    cells = counted(len(row.cells), "cell")
    return f"the row {shown(delimiter.join(row.cells))} has {cells}, not {count}. {advice}"
