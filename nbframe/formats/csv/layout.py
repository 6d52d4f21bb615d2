"""Find the table in a file: its delimiter, the line on which it starts, and its columns' names."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from nbframe.data import Header
from nbframe.data.columns import Cells
from nbframe.data.kinds import SAMPLE_ROWS
from nbframe.data.names import match_names
from nbframe.errors import DataError, listed
from nbframe.formats import limits
from nbframe.formats.blocks import PATIENCE_SECONDS, first_lines
from nbframe.formats.csv import heading
from nbframe.formats.csv.cells import unescaped_cells
from nbframe.formats.csv.heading import TOP_LINES, most_common
from nbframe.formats.csv.names import holds_names, names_by_position, names_in_header_line
from nbframe.formats.csv.records import Dialect, Record, records, row_starts
from nbframe.formats.source import LineBlock, Source

DELIMITERS = "\t;,|"  # In a tie, the one that is less often part of a value wins.


class CsvLayout(NamedTuple):
    """How a file is laid out. The dialect's width counts any empty columns after the named ones.

    `header_line` has the cells of the header line. It is empty if the names were known in advance.
    """

    dialect: Dialect
    names: list[str]
    sample: list[Cells]
    header_line: list[str]


def find_layout(source: Source, header: Header | None, names: Sequence[str] | None) -> CsvLayout:
    """Look at the start of a source, and leave it at the first row of data."""
    wait = 0 if header else PATIENCE_SECONDS
    block = first_lines(source, lambda lines: _has_begun(lines, header, names), wait)
    if max(map(block.part(0, 1).data.count, DELIMITERS.encode())) >= limits.ATTRIBUTES:
        raise source.error(1, f"there are more columns than the limit of {limits.ATTRIBUTES:,}.")
    if re.match(rb'\s*(\[\s*)?\{\s*"[^"]*"\s*:', block.data):
        raise DataError(
            f"{source.name}: this is JSON, not CSV. Write one object on each line, without [ and "
            "], and read it as JSON Lines (load_jsonl)."
        )
    if re.match(rb"(?i)(?:\s*+%.*)*+\s*@relation\s", block.data):
        raise DataError(f"{source.name}: this is ARFF, not CSV. Read it with load_arff.")
    if stated := re.match(rb'"?sep=([\t!#-/:-@[-`{-~])"?[;,]* *[\r\n]', block.data):
        block = block.part(1)
    # A long preamble would leave no rows to look at. Its last line may hold the names.
    if preamble := re.match(rb"(?:[#%](?: .*)?\r?\n){50,}+", block.data):
        block = block.part(preamble[0].count(b"\n") - 1)
    known = names or (header.names if header else ())
    delimiter = stated[1].decode() if stated else _delimiter(block.part(0, TOP_LINES), known)
    rows = list(islice(records(block, Dialect(delimiter)), SAMPLE_ROWS + TOP_LINES))
    filled = [row for row in rows if not row.is_blank]
    if not filled:
        raise DataError(f"{source.name}: the file is empty.")
    blank_lines = {row.line for row in rows if row.is_blank}
    titles = heading.count_titles(filled[:TOP_LINES], blank_lines)
    at = heading.find_header_line(filled[:TOP_LINES], titles, blank_lines)
    if known and holds_names(filled[titles], header, names):
        at = titles
    elif any(tuple(map(str.strip, row.cells)) == tuple(known) for row in filled[at + 1 : at + 2]):
        at += 1  # The title is shaped like a row.
    first, body, header_line = filled[at], filled[at + 1 :], []
    try:
        if known and not holds_names(first, header, names):
            body = filled[heading.count_comments(filled[:titles], len(known)) :]
            found, start = list(names or names_by_position(header, body)), body[0].line
        else:
            found = names_in_header_line(first, body[:SAMPLE_ROWS])
            start = next((r.line for r in rows if r.line > first.line), block.first + block.size)
        if not known:
            header_line = first.cells if len(found) > 1 else []
            body = [row for row in body if not row.repeats(header_line)]
            if heading.is_data(first, body[:TOP_LINES]):
                raise DataError(
                    f"this line ({listed(found, 3)}) looks like data, not like the columns' "
                    "names. Add a header line, or give the names with names= or --names."
                )
    except DataError as error:
        raise source.error(first.line, error) from None
    block = block.part(start - block.first)
    source.put_back([block])
    good = _good_rows(body, len(found))
    dialect = Dialect.of(delimiter, most_common(map(len, good)) if good else len(found), good)
    if header:
        matched = enumerate(match_names(found, header))
        dialect = dialect.with_attributes(
            {j: header.attribute(n) for j, n in matched if n in header.positions}
        )
    if any(after.line > row.line + 1 for row, after in pairwise(rows)):
        # Split again: the usual rows now help to tell stray quotes from cells with line breaks.
        again = (row for row in records(block, dialect) if not row.is_blank)
        good = _good_rows((row for row in again if not row.repeats(header_line)), len(found))
    written = list(islice(zip(*good, strict=False), len(found))) or [()] * len(found)
    indexes = np.arange(len(good))
    sample = [Cells(unescaped_cells(cells), indexes) for cells in written]
    return CsvLayout(dialect, found, sample, header_line)


def _good_rows(rows: Iterable[Record], count: int) -> list[list[str]]:
    return [row.cells for row in islice(rows, SAMPLE_ROWS) if not row.problem and row.fits(count)]


def _has_begun(block: LineBlock, header: Header | None, names: Sequence[str] | None) -> bool:
    """Tell whether the table's first line has arrived, and also a row if kinds must be guessed."""
    lines = [line for line in block.lines() if line.strip(f"{DELIMITERS} \r\n")]
    table = [line for line in lines if any(delimiter in line for delimiter in DELIMITERS)]
    if header:
        return bool(table or (lines and len(header.attributes) <= 2))
    return len(table or lines) > (0 if names and table and names[0] not in table[0] else 1)


def _delimiter(top: LineBlock, names: Sequence[str]) -> str:
    """Choose the delimiter that splits the most rows into the same number of cells."""
    opening = next(filter(None, map(str.strip, top.lines())), "").strip('"')
    if len(names) <= 2 and opening in names:  # One column, whose values may hold commas.
        return min(";\t|", key=lambda delimiter: top.data.count(delimiter.encode()))

    def score(delimiter: str) -> int:
        # A tab that follows another delimiter is padding.
        pattern = rb"(?<![,;\t])\t" if delimiter == "\t" else f"[{delimiter}]".encode()
        if not re.search(pattern, top.data):
            return 0
        widths = [len(row.cells) for row in records(top, Dialect(delimiter)) if not row.is_blank]
        width = most_common([width for width in widths if width > 1] or [0])
        if not width:
            return 0
        table = widths[widths.index(width) :]
        agreeing = table.count(width)
        if table != widths and width != len(names) and not 1 < agreeing >= table.count(1):
            return 0
        # The right delimiter also leaves quotes at the edges of cells.
        quotes_fit = row_starts(top, Dialect(delimiter)) is not None
        return 2 * max(agreeing - table.count(1), 0) + quotes_fit

    scores = {delimiter: score(delimiter) for delimiter in DELIMITERS}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","
