"""Find the header line, between any titles above it and the rows below it."""

import re
from collections import Counter
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from nbframe.data.numbers import NO_NUMBER, as_number, split_unit
from nbframe.formats.csv.records import Record

TOP_LINES = 100
_COMMENT_MARKS = ("#", "%")
_DIGITS = re.compile(r"[-+]?[0-9][0-9.,]*")


def is_number(cell: str) -> bool:
    """Tell whether a cell is a number, with or without a unit."""
    return as_number(split_unit(cell)[0]) is not None


def most_common(counts: Iterable[int]) -> int:
    """Return the most common count. In a tie, return the largest."""
    tally = Counter(counts)
    return max(tally, key=lambda count: (tally[count], count))


def count_titles(rows: list[Record], blank_lines: set[int]) -> int:
    """Count the first rows that look like titles, export details or names of column groups."""
    width = most_common([len(row.cells) for row in rows if len(row.cells) > 1] or [1])
    extent = most_common([row.extent for row in rows if len(row.cells) == width] or [1])
    if extent == 1:
        extent = max(row.extent for row in rows) if width > 1 else 1
    for index, row in enumerate(rows):
        used, opening = sum(map(bool, map(str.strip, row.cells))), row.cells[0].strip()
        if opening.startswith(_COMMENT_MARKS) and len(row.cells) != width:
            continue
        set_apart = opening.endswith(":") or row.line + 1 in blank_lines or used == 1
        if row.problem or not (2 * used <= extent > 2 or (set_apart and row.extent < extent)):
            return index
    return 0


def count_comments(titles: list[Record], width: int) -> int:
    """In a file without a header line, count the first lines that cannot be even partial rows."""
    for index, row in enumerate(titles):
        opening = row.cells[0].strip()
        # Where the class may be absent, one cell can be a whole row.
        is_words = len(row.cells) == 1 and width > 2 and not is_number(opening)
        if row.fits(width) or not (is_words or opening.startswith((*_COMMENT_MARKS, "|"))):
            return index
    return len(titles)


def find_header_line(rows: list[Record], titles: int, blank_lines: set[int]) -> int:
    """Return the header line's index. The cells' content may overrule the count of `titles`."""
    width, later = most_common(len(row.cells) for row in rows), titles
    while later + 1 < len(rows) and (
        len(rows[later].cells) < width  # A title may hold the delimiter.
        or rows[later].cells[0].startswith(_COMMENT_MARKS)
        or rows[later].line + 1 in blank_lines
        or (_is_sentence(rows[later]) and not _is_sentence(rows[later + 1]))
    ):
        later += 1
    if later > titles and all(map(str.strip, rows[later].cells[:width])):
        below = rows[later + 1 :]
        clues = _header_clues(rows[later], below, thorough=True)
        # If the line above could be the header, a new value proves little unless the others recur.
        is_reliable = len(rows[later - 1].cells) < width or all(
            2 * len(_column(below, j)) <= len(below) for j in range(width)
        )
        has_proof = clues.has_word_above_numbers or (is_reliable and len(below) >= 10)
        if has_proof and not clues.numbers and not any(clues.recurring):
            return later
    if titles and rows[titles - 1].extent > 1:  # A header line may leave many columns unnamed.
        row, below = rows[titles], rows[titles + 1 :]
        clues = _header_clues(row, below)
        if is_data(row, below) or (any(clues.recurring) and not clues.has_word_above_numbers):
            return titles - 1
    return titles


def _is_sentence(row: Record) -> bool:
    """Tell whether a space follows every delimiter, as it does in a sentence."""
    return all(cell.startswith(" ") for cell in row.cells[1:])


def is_data(first: Record, below: list[Record]) -> bool:
    """Tell whether the first row is like those below it."""
    has_word_above_numbers, numbers, recurring = _header_clues(first, below)
    if has_word_above_numbers:
        return False
    # Columns may be named by rising numbers, such as years or wavelengths.
    steps = [b - a for a, b in pairwise(numbers)]
    if min(steps, default=1) <= 0 or (len(numbers) <= 4 and any(n % 1 for n in numbers)):
        return True
    is_series = set(steps) == {1} or (len(steps) > 1 and len(set(steps)) == 1) or len(steps) > 3
    is_series |= numbers in ([0], [1]) or all(1900 <= number <= 2100 for number in numbers)
    alike = [
        _is_like(cell, _column(below, j))
        for j, cell in enumerate(map(str.strip, first.cells))
        if _DIGITS.search(cell) and not (is_series and as_number(cell) is not None)
    ]
    if 2 * sum(alike) > len(alike):
        return True
    if numbers and set(steps) != {1} and any(row.cells[-1] == first.cells[-1] for row in below):
        return bool(first.cells[-1].strip()) or any(recurring)
    return 2 * sum(recurring) > len(recurring) or bool(numbers and any(recurring))


def _is_like(cell: str, others: set[str]) -> bool:
    """Tell whether a cell is a number near the others, or differs from them only in its digits."""
    if (number := as_number(cell)) is None:
        shape = _DIGITS.sub("0", cell)
        return 2 * sum(_DIGITS.sub("0", other) == shape for other in others) > len(others)
    found = [each for each in map(as_number, others) if each is not None]
    low, high = min(found, default=0), max(found, default=0)
    return low < high and 2 * low - high <= number <= 2 * high - low


def _column(rows: list[Record], j: int) -> set[str]:
    return {row.cells[j].strip() for row in rows if j < len(row.cells)}


class _HeaderClues(NamedTuple):
    """What suggests that a row is, or is not, the header line."""

    #: Whether one of its words is above a column of numbers.
    has_word_above_numbers: bool
    numbers: list[float]
    #: For each of its words, whether the column below has that word too.
    recurring: list[bool]


def _header_clues(first: Record, rows: list[Record], thorough: bool = False) -> _HeaderClues:
    has_word_above_numbers, numbers, recurring = False, [], []
    for j, cell in enumerate(map(str.strip, first.cells)):
        if cell in NO_NUMBER:
            continue
        if (number := as_number(cell)) is not None:
            numbers.append(number)
            continue
        below = _column(rows, j)
        if cell in below or cell.count(" ") < 2:  # Sentences rarely repeat.
            recurring.append(cell in below)
        if not has_word_above_numbers and cell not in below and not is_number(cell):
            has_word_above_numbers = 2 * sum(map(is_number, below)) > len(below)
        if has_word_above_numbers and not thorough:
            break
    return _HeaderClues(has_word_above_numbers, numbers, recurring)
