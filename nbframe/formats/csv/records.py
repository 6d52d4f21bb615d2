"""Split lines into rows of cells. An unmatched quote affects only its own line."""

import csv
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from nbframe.arrays import Indexes
from nbframe.data import Attribute
from nbframe.formats import limits
from nbframe.formats.source import WRONG_ENCODING, LineBlock, Source, has_undecoded

OPEN_QUOTE = (
    'a quote (") that opens a cell here is not closed at the end of a cell. Close it, and write '
    'a quote inside a cell as two ("").'
)
_INSIDE = r'(?:[^"]++|"")*+'
_INSIDE_WITH_BACKSLASHES = r'(?:[^"\\]++|\\.)*+'
_QUOTED_CELL = re.compile(rf' *+"({_INSIDE})" *')
_NUMBER = re.compile(r"[-+]?[\d.,]+")


class Dialect(NamedTuple):
    """A file's delimiter and, once they are known, its width and the values that recur in it."""

    delimiter: str
    width: int = 0
    usual_values: Mapping[int, frozenset[str]] = {}

    @classmethod
    def of(cls, delimiter: str, width: int, rows: Sequence[Sequence[str]]) -> "Dialect":
        """Note the columns in which these rows hold numbers or a few labels."""
        columns = zip(*rows[:: len(rows) // (60 if width < 200 else 8) + 1], strict=False)
        sample = list(islice(columns, width))
        found = [frozenset(map(_value_key, set(column))) for column in sample]
        recurring = {j: each for j, each in enumerate(found) if 0 < 2 * len(each) <= len(sample[j])}
        return cls(delimiter, width, recurring)

    def with_attributes(self, attributes: Mapping[int, Attribute]) -> "Dialect":
        """Add what a model expects in these columns, since the sample of a pipe may be one row."""
        usual = dict(self.usual_values)
        for j, attribute in attributes.items():
            if attribute.kind in ("numeric", "nominal"):
                expected = map(_value_key, ["", *(attribute.labels[:1000] or "0")])
                usual[j] = usual.get(j, frozenset()).union(expected)
        return self._replace(usual_values=usual)

    def starts_with_stray_quote(self, lines: LineBlock) -> bool:
        """Tell whether lines that a quote would join into one row are in fact separate rows."""
        first = list(islice(lines.lines(), 3))
        rows = [line.split(self.delimiter) for line in first]
        if len(rows) < 2 or not len(rows[0]) == len(rows[1]) == self.width > 1:
            return False
        if self.delimiter == "\t" and len(rows) == 3 and len(rows[2]) == self.width:
            return True  # Text with a tab in each of its lines is far rarer than a stray quote.
        usual = self.usual_values
        return all(
            2 * sum(_value_key(row[j]) in usual[j] for j in usual) > len(usual) for row in rows[:2]
        )


def _value_key(cell: str) -> str:
    return "0" if _NUMBER.fullmatch(text := cell.strip()) else text


class Record(NamedTuple):
    """A row's first line, its cells as they are written, and what is wrong with it, if anything.

    It `may_continue` if it has a quote that lines after its block could still close.
    """

    line: int
    cells: list[str]
    problem: str | None = None
    may_continue: bool = False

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


def records(block: LineBlock, dialect: Dialect) -> Iterator[Record]:
    """Yield the rows of a block."""
    csv.field_size_limit(max(csv.field_size_limit(), 4 * limits.LINE_BYTES))
    start = 0
    for index, line in enumerate(block.lines()):
        if index < start:
            continue
        if '"' in line:
            record, start = _quoted_record(block, index, line, dialect)
        else:
            record = Record(block.first + index, line.rstrip("\r\n").split(dialect.delimiter))
        if has_undecoded("".join(record.cells) if '"' in line else line):
            record = record._replace(problem=WRONG_ENCODING)
        yield record


def _quoted_record(block: LineBlock, index: int, line: str, dialect: Dialect) -> tuple[Record, int]:
    """Split the row that starts on this line, and return it with the index of the next row."""
    delimiter, number, offset = dialect.delimiter, block.first + index, int(block.bounds[index])
    syntax = _syntax(delimiter, dialect.width)
    if syntax.line.fullmatch(line):
        return Record(number, _split(line, delimiter)), index + 1
    if '\\"' in line and syntax.line_with_backslashes.fullmatch(line):
        doubled = re.sub(r'\\(["\\])', lambda match: match[1].replace('"', '""'), line)
        return Record(number, _split(doubled, delimiter)), index + 1
    match = syntax.several_lines.match(block.data, offset)
    stop = int(block.bounds.searchsorted(match.end())) if match else index
    if match and dialect.starts_with_stray_quote(block.part(index, min(stop, index + 3))):
        match = None
    if match and not match["open"]:
        return Record(number, _split(match[0].decode("utf-8", "surrogateescape"), delimiter)), stop
    # The quotes are part of the text. Between tabs that is usual, as most writers add none.
    text = line.rstrip("\r\n")
    written = text.split("\t") if delimiter == "\t" else syntax.loose_cell.findall(text + delimiter)
    is_open = delimiter != "\t" and any(
        cell.lstrip(" ")[:1] == '"' and not _QUOTED_CELL.match(cell) for cell in written
    )
    cells = [m[1].replace('""', '"') if (m := _QUOTED_CELL.fullmatch(c)) else c for c in written]
    return Record(number, cells, OPEN_QUOTE if is_open else None, bool(match)), index + 1


def _split(text: str, delimiter: str) -> list[str]:
    return next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))


class _Syntax(NamedTuple):
    line: re.Pattern[str]
    line_with_backslashes: re.Pattern[str]
    several_lines: re.Pattern[bytes]
    loose_cell: re.Pattern[str]


@lru_cache(maxsize=16)
def _syntax(delimiter: str, width: int) -> _Syntax:
    mark, end = re.escape(delimiter), r"(?:\r?\n|\r)"
    cell, other = (
        rf'(?: *+"{inside}" *+|(?! *")[^{mark}\r\n]*+)'
        for inside in (_INSIDE, _INSIDE_WITH_BACKSLASHES)
    )
    # A bound on the cells keeps a chain of stray quotes from taking quadratic time.
    most = width + 20 if width else 2000
    return _Syntax(
        re.compile(rf"(?:{cell}{mark})*+{cell}{end}"),
        re.compile(rf"(?:{other}{mark})*+{other}{end}"),
        re.compile(
            rf'(?:{cell}{mark}){{0,{most}}}+(?:{cell}{end}|(?P<open> *+"){_INSIDE}\Z)'.encode()
        ),
        re.compile(rf'((?: *+"{_INSIDE}")?[^{mark}]*+){mark}'),
    )


def row_starts(block: LineBlock, dialect: Dialect) -> Indexes | None:
    """Return the lines that start outside quotes, counting the one after the block.

    This counts quotes, so it returns None unless each of them opens or closes a cell.
    """
    if b'"' not in block.data:
        return np.arange(block.size + 1)
    octets = np.frombuffer(block.data, np.uint8)
    quotes = np.flatnonzero(octets == ord('"'))
    is_edge = np.isin(np.arange(256), list(f'{dialect.delimiter}"\r\n'.encode()))
    # The block ends with a line break, so that is also what comes before its first byte.
    if not (is_edge[octets[quotes[::2] - 1]].all() and is_edge[octets[quotes[1::2] + 1]].all()):
        return None
    starts = np.flatnonzero(quotes.searchsorted(block.bounds) % 2 == 0)
    stops = np.minimum(np.append(starts[1:], block.size), starts + 3)
    joined = np.flatnonzero(stops - starts > 1).tolist()
    if any(dialect.starts_with_stray_quote(block.part(starts[i], stops[i])) for i in joined):
        return None
    return starts


def whole_records(blocks: Iterable[LineBlock], dialect: Dialect) -> Iterator[LineBlock]:
    """If a block ends in the middle of a row, move that row to the start of the next block."""
    held: list[LineBlock] = []
    size = 0
    for block in blocks:
        held.append(block)
        size += len(block.data)
        is_too_long = len(held) > 1 and size > limits.LINE_BYTES
        if is_too_long or b'"' in block.data or block.first - held[0].first < 3:
            block = LineBlock.join(held)
            # Past the limit, the open quote counts as a stray one.
            whole = _whole_lines(block, dialect) or int(is_too_long)
            if whole:
                yield block if whole == block.size else block.part(0, whole)
            held = [block.part(whole)] if whole < block.size else []
            size = sum(len(each.data) for each in held)
    if held and isinstance(blocks, Source) and blocks.growing:
        blocks.growing.has_unfinished_line = True  # Its writer may yet close the quote.
    elif held:
        yield LineBlock.join(held)


def _whole_lines(block: LineBlock, dialect: Dialect) -> int:
    if (starts := row_starts(block, dialect)) is not None:
        return int(starts[-1])
    unfinished = (record.line for record in records(block, dialect) if record.may_continue)
    return next(unfinished, block.first + block.size) - block.first
