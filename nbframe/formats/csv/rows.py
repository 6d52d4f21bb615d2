"""Read blocks of CSV rows, once the layout and the columns' kinds are known."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from nbframe.arrays import Array, Floats, Indexes
from nbframe.data import Header, Instances, Origin
from nbframe.data.instances import dense_table
from nbframe.errors import DataError, shown
from nbframe.formats import columns
from nbframe.formats.blocks import BlockReader
from nbframe.formats.columns import NO_NUMBER, Cells, Converted
from nbframe.formats.csv.cells import CellReader, Labels
from nbframe.formats.csv.layout import Layout
from nbframe.formats.csv.records import Record, records, row_starts, whole_records
from nbframe.formats.source import Block, Source
from nbframe.text import counted


class RowReader(BlockReader):
    """Both paths for CSV. Only an empty cell is missing in the `verbatim` columns."""

    def __init__(
        self,
        source: Source,
        layout: Layout,
        header: Header,
        cells: CellReader,
        verbatim: Collection[int],
    ) -> None:
        self.source, self.header, self.header_line = source, header, layout.header_line
        self.delimiter, self.width, self.mark = layout.delimiter, layout.width, cells.notation.mark
        keeping = cells._replace(missing=frozenset([""]))
        self.readers = [keeping if j in verbatim else cells for j in range(len(header.names))]
        self.numeric = [attribute.kind == "numeric" for attribute in header.attributes]
        self.gaps = sorted(NO_NUMBER | cells.missing)
        self.gap_numbers = list(
            map(cells.notation.read, filter(cells.notation.reads, cells.missing))
        )
        # Whoever scores a test file reports its unknown classes, and in more detail.
        self.labels = {
            j: Labels(a, source.name, watchful=not (a.labels and j == header.class_index))
            for j, a in enumerate(header.attributes)
            if a.kind == "nominal"
        }

    def whole_rows(self, blocks: Iterable[Block]) -> Iterable[Block]:
        return whole_records(self.source, blocks, self.delimiter)

    def parse(self, block: Block) -> tuple[list[Floats | Cells], Indexes] | None:
        from nbframe.formats.arrow import read_columns

        if (starts := row_starts(block, self.delimiter)) is None or starts[-1] < block.size:
            return None
        openings = np.frombuffer(block.data, np.uint8)[block.bounds[starts[:-1]]]
        lines = block.first + starts[:-1][(openings != 10) & (openings != 13)]
        numeric = self.numeric + [False] * (self.width - len(self.numeric))
        syntax = {"delimiter": self.delimiter, "newlines_in_values": len(starts) <= block.size}
        read = read_columns(block.data, numeric, self.gaps, self.mark, **syntax)
        named, spare = read[: len(self.numeric)], read[len(self.numeric) :]
        if not all(_blanks(column).all() for column in spare) or _may_have_blank_row(named):
            return None
        names = zip(named[1:], self.header_line[1:], strict=False)
        if self.header_line and all(
            isinstance(c, Cells) and n in map(str.lstrip, c.texts) for c, n in names
        ):
            return None
        return named, lines

    def finish(self, parsed: Any) -> Instances | None:
        cells, lines = parsed
        converted = [self._convert(j, column) for j, column in enumerate(cells)]
        if any(column.bad for column in converted):
            return None
        return self._table(cells, [column.values for column in converted], lines)

    def read_rows(self, block: Block) -> Iterator[Instances | DataError]:
        count, rows, lines = len(self.numeric), [], []
        problems: dict[int, str | Callable[[], str]] = {}
        for row in records(block, self.delimiter):
            if row.is_blank:
                continue
            if row.problem or not row.fits(count):
                problems[row.line] = row.problem or _wrong_count(row, count, self.delimiter)
            elif row.repeats(self.header_line):
                problems[row.line] = "this row repeats the header line. Remove it."
            else:
                rows.append(row.cells[:count])
                lines.append(row.line)
        written = list(zip(*rows, strict=True)) or [()] * count
        cells = list(map(self._cells, self.numeric, written))
        converted = [self._convert(j, column) for j, column in enumerate(cells)]
        problems |= columns.bad_values(self.header.names, converted, lines)
        values = [column.values for column in converted]
        good = np.flatnonzero([line not in problems for line in lines])
        if len(good) < len(lines):  # A bad row must leave no labels behind.
            for j, column in enumerate(written):
                if j in self.labels:
                    cells[j] = Cells.of([column[row] for row in good])
                else:
                    values[j] = values[j][good]
        table = self._table(cells, values, np.array(lines, np.intp)[good])
        return columns.with_errors(table, problems)

    def _cells(self, is_number: bool, written: Sequence[str]) -> Floats | Cells:
        numbers = columns.plain_numbers(written) if is_number and self.mark == "." else None
        return Cells.of(written) if numbers is None else numbers

    def _convert(self, j: int, cells: Floats | Cells) -> Converted:
        if j in self.labels:  # These cannot fail, and wait until the good rows are known.
            return Converted(np.empty(0))
        if isinstance(cells, Cells):
            attribute = self.header.attributes[j]
            converted = self.readers[j].convert(attribute, cells.texts).spread(cells.indexes)
        else:
            converted = Converted(cells)
        if self.numeric[j] and self.gap_numbers:
            values = converted.values
            return converted._replace(
                values=np.where(np.isin(values, self.gap_numbers), np.nan, values)
            )
        return converted

    def _table(self, cells: list[Any], values: list[Array], lines: Indexes) -> Instances:
        grown = {}
        for j, labels in self.labels.items():
            values[j] = labels.encode(self.readers[j].texts(cells[j].texts)).take(cells[j].indexes)
            if labels.attribute is not self.header.attributes[j]:
                grown[j] = labels.attribute
        if grown:
            self.header = self.header.replace(grown)
        return dense_table(self.header, values, len(lines), origin=Origin(self.source.name, lines))


def _blanks(column: Floats | Cells) -> Array:
    if isinstance(column, Cells):
        return np.array([not text.strip() for text in column.texts]).take(column.indexes)
    return np.isnan(column)


def _may_have_blank_row(cells: list[Floats | Cells]) -> bool:
    """Tell whether a row is all gaps. Only the row path can see whether it is empty, and no row."""
    blank = _blanks(cells[0])
    return all((blank := blank & _blanks(column)).any() for column in cells)


def _wrong_count(row: Record, count: int, delimiter: str) -> str:
    advice = "Leave a cell empty for a missing value, and remove lines that are not data."
    if len(row.cells) > count:
        advice = f"Name every column, and put double quotes around a value with {shown(delimiter)}."
    cells = counted(len(row.cells), "cell")
    return f"the row {shown(delimiter.join(row.cells))} has {cells}, not {count}. {advice}"
