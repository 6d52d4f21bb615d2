"""Split lines into rows of cells, and undo what was done to a cell to keep it text."""

import csv
import re
import unicodedata
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from nbframe.arrays import Indexes
from nbframe.formats import limits
from nbframe.formats.source import UNDECODED, WRONG_ENCODING, Block, Source

QUOTE, SPACE = b'" '
OPEN_QUOTE = (
    'a quote (") that opens a cell here is not closed at the end of a cell. Close it, and write '
    'a quote inside a cell as two ("").'
)
_FORMULA = re.compile(r"(?![+-]\.?\d++\.?\d*+([eE][+-]?\d+)?\Z)[=+\-@\uff1d\uff0b\uff0d\uff20]")


class Record(NamedTuple):
    """A row's first line, its cells as they are written, and what is wrong with it, if anything."""

    line: int
    cells: list[str]
    problem: str | None = None

    @property
    def is_blank(self) -> bool:
        """Whether it holds nothing but separators and spaces."""
        return not self.problem and not any(map(str.strip, self.cells))

    @property
    def extent(self) -> int:
        """The number of cells up to the last one that is not empty."""
        return next((j for j in range(len(self.cells), 0, -1) if self.cells[j - 1].strip()), 0)

    def fits(self, count: int) -> bool:
        """Tell whether it has `count` cells, not counting empty ones after them."""
        return len(self.cells) == count or len(self.cells) > count >= self.extent

    def repeats(self, cells: list[str]) -> bool:
        """Tell whether it has these cells, perhaps after the byte-order mark of a joined file."""
        return self.cells[-1:] == cells[-1:] and [c.lstrip("\ufeff") for c in self.cells] == cells


def records(block: Block, delimiter: str) -> Iterator[Record]:
    """Split a block, as its rows are asked for."""
    csv.field_size_limit(max(csv.field_size_limit(), 4 * limits.LINE_BYTES))
    # An open quote takes in the line after the last, and so gives itself away.
    reader = csv.reader(chain(block.lines(), ["\n"]), delimiter=delimiter, skipinitialspace=True)
    start = 0
    while start < block.size:
        cells, problem = next(reader), None
        stop = reader.line_num
        if stop > start + 1 and not _closes(block.part(start, stop), delimiter):
            problem = OPEN_QUOTE
        elif not (text := "".join(cells)).isascii() and UNDECODED.search(text):
            problem = WRONG_ENCODING
        yield Record(block.first + start, cells, problem)
        start = stop


def _closes(row: Block, delimiter: str) -> bool:
    """Tell a cell with line breaks from a stray quote that has swallowed the next rows."""
    cell = rf' *+"(?:[^"]++|"")*+" *|(?! *")[^{delimiter}\r\n]*+'
    return bool(re.fullmatch(rf"(?:(?:{cell})(?:[{delimiter}]|\r?\n|\r))++".encode(), row.data))


def row_starts(block: Block, delimiter: str) -> Indexes | None:
    """Return the lines that start outside quotes, counting the one after the block.

    This counts quotes, so it gives None unless each of them is at the edge of a cell.
    """
    if b'"' not in block.data:
        return np.arange(block.size + 1)
    octets = np.frombuffer(block.data, np.uint8)
    quotes = np.flatnonzero(octets == QUOTE)
    is_edge = np.isin(np.arange(256), list(f'{delimiter}"\r\n'.encode()))
    # The block ends with a line break, so that is also what comes before its first byte.
    if is_edge[octets[quotes[::2] - 1]].all() and is_edge[octets[quotes[1::2] + 1]].all():
        return np.flatnonzero(quotes.searchsorted(block.bounds) % 2 == 0)
    return None


def whole_records(source: Source, blocks: Iterable[Block], delimiter: str) -> Iterator[Block]:
    """Move a row that a block's end cuts through to the start of the next block."""
    held: list[Block] = []
    size = 0
    for block in blocks:
        held.append(block)
        size += len(block.data)
        if len(held) == 1 or b'"' in block.data:
            block = Block.join(held)
            whole = _whole_lines(block, delimiter)
            if whole:
                yield block if whole == block.size else block.part(0, whole)
            held = [block.part(whole)] if whole < block.size else []
            size = len(held[0].data) if held else 0
        if size > limits.LINE_BYTES:
            raise source.error(held[0].first, OPEN_QUOTE)
    if held:
        yield Block.join(held)


def _whole_lines(block: Block, delimiter: str) -> int:
    if (starts := row_starts(block, delimiter)) is not None:
        return int(starts[-1])
    # Only an open quote keeps a further, empty line from being a row of its own.
    longer = Block.of(block.data + b" \n", 0)
    return max(record.line for record in records(longer, delimiter))


def normalized(text: str) -> str:
    """Spell accents and spaces in one way, so that labels which look the same are the same."""
    return unicodedata.normalize("NFC", text).replace("\u00a0", " ")


def is_at_risk(text: str) -> bool:
    """Tell whether a spreadsheet would run a text as a formula, or a reader would trim it."""
    core = text.strip("'")
    return core != core.strip() or bool(_FORMULA.match(core)) or (not core and bool(text))


def is_changed_by_reading(text: str) -> bool:
    """Tell whether a text would be read as missing, or as another spelling."""
    return text.strip("'") in ("", "?") or normalized(text) != text


def guarded(text: str) -> str:
    """Mark a cell as literal text in the way of spreadsheets, with a leading apostrophe."""
    return f"'{text}'" if text.strip("'")[-1:].isspace() else f"'{text}"


def cell_text(cell: str, normalize: bool = True) -> str:
    """Return the text that a cell stands for: trimmed, or exact if it is `guarded`.

    >>> cell_text(" red "), cell_text(guarded("=1+1 ")), cell_text("'tis")
    ('red', '=1+1 ', "'tis")
    """
    text = cell.strip()
    if text[:1] == "'" and (is_at_risk(text) or is_changed_by_reading(text)):
        return text[1:-1] if text.strip("'")[-1:].isspace() else text[1:]
    return normalized(text) if normalize else text
