"""Find the table in a file: its delimiter, the line on which it starts, and its columns' names."""

import re
import time
from collections.abc import Sequence
from itertools import chain, islice
from typing import NamedTuple

from nbframe.data import Attribute, Header
from nbframe.errors import DataError, listed
from nbframe.formats import limits
from nbframe.formats.csv import heading
from nbframe.formats.csv.heading import TOP_LINES, usual
from nbframe.formats.csv.names import column_names, holds_names, names_by_position
from nbframe.formats.csv.numbers import Notation
from nbframe.formats.csv.records import records, row_starts
from nbframe.formats.source import Block, Source

SAMPLE_ROWS = 1000
SAMPLE_BYTES = 8 << 20
PATIENCE_SECONDS = 0.5
DELIMITERS = "\t;,|"  # In a tie, the one that is less often part of a value wins.


class Layout(NamedTuple):
    """How a file is laid out. `width` also counts any empty columns after the named ones.

    `header_line` has the cells of a header line that was found without help, and else is empty.
    """

    delimiter: str
    names: list[str]
    width: int
    sample: list[Sequence[str]]
    notation: Notation
    header_line: list[str]


def find_layout(source: Source, header: Header | None, names: Sequence[str] | None) -> Layout:
    """Look at the start of a source, and leave it at the first row of data."""
    block = _start(source, header, names)
    if stated := re.match(rb"sep=([\t;,|])[;,]* *[\r\n]", block.data):
        block = block.part(1)
    # A long preamble would leave no rows to look at. Its last line may hold the names.
    if preamble := re.match(rb"(?:[#%](?: .*)?\r?\n){50,}+", block.data):
        block = block.part(preamble[0].count(b"\n") - 1)
    known = names or (header.names if header else ())
    delimiter = stated[1].decode() if stated else _delimiter(block.part(0, TOP_LINES), known)
    rows = list(islice(records(block, delimiter), SAMPLE_ROWS + TOP_LINES))
    filled = [row for row in rows if not row.is_blank]
    if not filled:
        raise DataError(f"{source.name}: the file is empty.")
    blank_lines = {row.line for row in rows if row.is_blank}
    titles = heading.count_titles(filled[:TOP_LINES], blank_lines)
    cells = chain.from_iterable(row.cells for row in filled[titles + 1 :][:SAMPLE_ROWS])
    notation = Notation.of(dict.fromkeys(cells), delimiter)
    at = heading.find(filled[:TOP_LINES], titles, blank_lines, notation)
    if known and holds_names(filled[titles], header, names, notation):
        at = titles
    elif any(tuple(map(str.strip, row.cells)) == tuple(known) for row in filled[at + 1 : at + 2]):
        at += 1  # The title is shaped like a row.
    first, body, header_line = filled[at], filled[at + 1 :], []
    try:
        if known and not holds_names(first, header, names, notation):
            body = filled[heading.count_remarks(filled[:titles], len(known), notation) :]
            found, start = list(names or names_by_position(header, body)), body[0].line
        else:
            found = column_names(first, body[:SAMPLE_ROWS], header)
            start = next((r.line for r in rows if r.line > first.line), block.first + block.size)
        if not known:
            header_line = first.cells if len(found) > 1 else []
            body = [row for row in body if not row.repeats(header_line)]
            if heading.is_data(first, body[:TOP_LINES], notation):
                raise DataError(
                    f"this line ({listed(found, 3)}) looks like data, not like the columns' "
                    "names. Add a header line, or give the names with names= or --names."
                )
        Header("", map(Attribute, found), None)  # It refuses a name that is used twice.
    except DataError as error:
        raise source.error(first.line, error) from None
    source.put_back([block.part(start - block.first)])
    good = [row.cells for row in body[:SAMPLE_ROWS] if not row.problem and row.fits(len(found))]
    sample: list[Sequence[str]] = list(islice(zip(*good, strict=False), len(found)))
    width = usual(map(len, good)) if good else len(found)
    return Layout(delimiter, found, width, sample or [()] * len(found), notation, header_line)


def _start(source: Source, header: Header | None, names: Sequence[str] | None) -> Block:
    """Gather the lines of the sample. On a slow pipe, make do with those that come soon."""
    blocks: list[Block] = []
    lines = size = 0
    deadline = None
    for block in source:
        blocks.append(block)
        lines, size = lines + block.size, size + len(block.data)
        if lines >= SAMPLE_ROWS + TOP_LINES or size >= SAMPLE_BYTES:
            break
        if source.live and (deadline or _has_begun(Block.join(blocks), header, names)):
            deadline = deadline or time.monotonic() + (0 if header else PATIENCE_SECONDS)
            if not source.has_more(max(deadline - time.monotonic(), 0)):
                break
    block = Block.join(blocks) if blocks else Block.of(b"\n", 1)
    if max(map(block.part(0, 1).data.count, DELIMITERS.encode())) >= limits.ATTRIBUTES:
        raise source.error(1, f"there are more columns than the limit of {limits.ATTRIBUTES:,}.")
    return block


def _has_begun(block: Block, header: Header | None, names: Sequence[str] | None) -> bool:
    """Tell whether enough has come: the table's first line, and a row if kinds must be guessed."""
    lines = [line for line in block.lines() if line.strip(f"{DELIMITERS} \r\n")]
    table = [line for line in lines if any(delimiter in line for delimiter in DELIMITERS)]
    if header:
        return bool(table or (lines and len(header.attributes) <= 2))
    return len(table or lines) > (0 if names and table and names[0] not in table[0] else 1)


def _delimiter(top: Block, names: Sequence[str]) -> str:
    """Choose the delimiter that splits the most rows into the same number of cells."""
    opening = next(filter(None, map(str.strip, top.lines())), "").strip('"')
    if len(names) <= 2 and opening in names:  # One column, whose values may hold commas.
        return min(";\t|", key=lambda delimiter: top.data.count(delimiter.encode()))

    def score(delimiter: str) -> int:
        # A tab that follows another delimiter is padding.
        if not re.search(
            rb"(?<![,;\t])\t" if delimiter == "\t" else f"[{delimiter}]".encode(), top.data
        ):
            return 0
        widths = [len(row.cells) for row in records(top, delimiter) if not row.is_blank]
        width = usual([width for width in widths if width > 1] or [0])
        if not width:
            return 0
        table = widths[widths.index(width) :]
        agreeing = table.count(width)
        if table != widths and width != len(names) and not 1 < agreeing >= table.count(1):
            return 0
        # The right delimiter also leaves quotes at the edges of cells.
        return 2 * max(agreeing - table.count(1), 0) + (row_starts(top, delimiter) is not None)

    scores = {delimiter: score(delimiter) for delimiter in DELIMITERS}
    return max(scores, key=scores.__getitem__) if any(scores.values()) else ","
