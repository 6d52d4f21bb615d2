"""The row path: slower than the bulk path, but it reads any ARFF row and reports bad ones."""

import re
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Any

import numpy as np

from nbframe.arrays import Floats
from nbframe.data import Attribute, Header, Instances, Origin, Stream
from nbframe.data.columns import Cells, Converted, Problem, cell_problem, objects
from nbframe.data.instances import dense_table
from nbframe.data.numbers import plain_numbers, read_plain_numbers
from nbframe.errors import DataError, shown
from nbframe.formats.arff.syntax import tokens, unquote
from nbframe.formats.arff.values import HeaderIndex, convert_tokens
from nbframe.formats.problems import with_errors
from nbframe.formats.source import LineBlock, has_undecoded
from nbframe.text import counted

LineValues = list[str] | dict[int, str]
_PLAIN = re.compile(r"""[^\0-\x20{}%'",][^\0-\x20{}%'"]*+""")


def read_rows(index: HeaderIndex, name: str, block: LineBlock) -> Iterator[Instances | DataError]:
    """Split each line into values, then convert those a column at a time."""
    width = len(index.header.attributes)
    rows, weights, lines = [], [], []
    problems: dict[int, str | Problem] = {}
    for number, line in enumerate(block.lines(), block.first):
        try:
            row, weight = split_row(line.rstrip("\r\n"), width)
        except DataError as error:
            problems[number] = str(error)
            continue
        if row is not None:
            rows.append(row)
            weights.append(weight)
            lines.append(number)
    build = _sparse if any(isinstance(row, dict) for row in rows) else _dense
    table, bad = build(index, rows, np.array(weights), Origin(name, np.array(lines, np.intp)))
    return with_errors(table, problems | bad)


def read_bag(header: Header, text: str) -> Instances:
    """Read the nested rows in one value of a relational attribute."""
    block = LineBlock(f"{text}\n".encode(), 1)
    bag = Stream(header, read_rows(HeaderIndex(header), "bag", block)).read()
    bag.origin = None
    return bag


def split_row(line: str, width: int) -> tuple[LineValues | None, float]:
    """Return a line's values and its weight.

    A sparse row's values are keyed by position. A blank line or a comment gives None.
    """
    is_plain = _PLAIN.fullmatch(line) and not has_undecoded(line)
    if is_plain and len(values := line.split(",", width)) == width:
        return values, 1.0
    found = tokens(line)
    words = [token for token in found if token != ","]
    weight = 1.0
    if len(words) > 3 and words[-3] == "{" and words[-1] == "}":
        weight = _weight(unquote(words[-2]))
        del words[-3:], found[-found[::-1].index("{") - 1 :]
        if found[-1] == ",":
            found.pop()
    is_sparse = len(words) > 1 and words[0] == "{" and words[-1] == "}"
    values = words[1:-1] if is_sparse else words
    if "{" in values or "}" in values:
        raise DataError(
            "a brace is out of place. Braces go around a sparse row, as in {0 1.5, 3 red}, or "
            "a weight at the end, as in {2}. Put quotes around a value that contains a brace."
        )
    if is_sparse:
        return _by_position(values, width), weight
    if not values or len(values) == width:
        return values or None, weight
    # Empty fields are missing values, if the row then has the right number of values.
    fields = [
        "" if token == "," else token
        for before, token in zip([",", *found], [*found, ","], strict=True)
        if token != "," or before == ","
    ]
    if len(fields) == width:
        return fields, weight
    advice = "Write ? for a missing value, and put quotes around a value with %."
    if len(values) > width:
        advice = "Put quotes around a value that contains a space or a comma."
    count = counted(len(values), "value")
    raise DataError(f"this row has {count}, but the header declares {width}. {advice}")


def _weight(text: str) -> float:
    weights, _ = read_plain_numbers([text])
    if not 0 <= weights[0] < np.inf:
        raise DataError(f"the row's weight is {shown(text)}, but must be a number, 0 or more.")
    return float(weights[0])


def _by_position(words: list[str], width: int) -> dict[int, str]:
    if len(words) % 2:
        raise DataError("a sparse row needs a position before each value, as in {0 1.5, 3 red}.")
    row: dict[int, str] = {}
    for key, value in zip(words[::2], words[1::2], strict=True):
        position = int(key) if key.isascii() and key.isdigit() and len(key) < 20 else width
        if position >= width:
            raise DataError(f"the position {shown(key)} must be a whole number, 0 to {width - 1}.")
        if position in row:
            raise DataError(f"this sparse row gives position {position} twice. Remove one.")
        row[position] = value
    return row


def _column(attribute: Attribute, written: Sequence[str]) -> Converted:
    if attribute.kind == "numeric" and (numbers := plain_numbers(written)) is not None:
        return Converted(numbers)
    cells = Cells.of(written)
    if attribute.bag:
        return _bags(attribute.bag, cells.values).for_rows(cells.indexes)
    return convert_tokens(attribute, cells.values).for_rows(cells.indexes)


def _bags(header: Header, written: list[str]) -> Converted:
    bags: list[Instances | None] = [None] * len(written)
    errors = {}
    for i, token in enumerate(written):
        try:
            bags[i] = None if token in ("?", "") else read_bag(header, unquote(token))
        except DataError as error:
            errors[i] = f"has a bad row, at {error}"
    return Converted(objects(bags), list(errors), errors.__getitem__)


def _dense(
    index: HeaderIndex, rows: list[Any], weights: Floats, origin: Origin
) -> tuple[Instances, dict[int, Problem]]:
    header = index.header
    if not rows:
        return Instances(header, np.empty((0, 0)), origin=origin), {}
    converted = list(map(_column, header.attributes, zip(*rows, strict=True)))
    table = dense_table(header, [each.values for each in converted], len(rows), weights, origin)
    problems: dict[int, Problem] = {}
    for name, column in zip(header.names, converted, strict=True):
        for row in column.bad:
            problems.setdefault(int(origin.lines[row]), cell_problem(name, column, row))
    return table, problems


def _sparse(
    index: HeaderIndex, rows: list[Any], weights: Floats, origin: Origin
) -> tuple[Instances, dict[int, Problem]]:
    rows = [row if isinstance(row, dict) else dict(enumerate(row)) for row in rows]
    owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
    positions = np.fromiter(chain.from_iterable(rows), np.intp)
    written = objects([value for row in rows for value in row.values()])
    values, bad = [], {}
    for attribute, group in index.groups(positions):
        converted = _column(attribute, written[group].tolist())
        values.append((group, converted.values))
        for i in converted.bad:
            bad[group[i]] = cell_problem(index.header.names[positions[group[i]]], converted, i)
    problems = {int(origin.lines[owners[i]]): bad[i] for i in sorted(bad, reverse=True)}
    return index.table(owners, positions, values, weights, origin), problems
