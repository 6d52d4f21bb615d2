"""The bulk path: numpy finds the rows in a block, and pyarrow splits them.

A block is accepted only if every cell turns out to be one whole value, which the row path would
have split in the same way. The steps before that check can therefore assume regular rows. Any
step raises `ValueError` to pass the block to the row path.
"""

from typing import Any

import numpy as np
import pyarrow as pa

from nbframe.arrays import Array, Floats, Indexes
from nbframe.data import Attribute, Instances, Origin
from nbframe.data.arrow import to_cells, to_numpy
from nbframe.data.columns import Cells
from nbframe.data.instances import dense_table
from nbframe.data.numbers import NO_NUMBER
from nbframe.formats import arrow
from nbframe.formats.arff.syntax import BLANKS, VALUE
from nbframe.formats.arff.values import HeaderIndex, convert_tokens
from nbframe.formats.source import LineBlock

COMMA, OPEN, CLOSE, COMMENT, NEWLINE, SPACE, BACKSLASH = b",{}%\n \\"
HIDDEN_COMMA = "\x1f"
LONGEST_PADDING = 200


def read_bulk(index: HeaderIndex, name: str, block: LineBlock) -> Instances:
    """Read a block of rows that are all dense or all sparse."""
    _require(not index.header.positions_of("relational"))
    octets = np.frombuffer(block.data, np.uint8)
    starts, stops = block.bounds[:-1], block.bounds[1:]
    firsts = _skip_blanks(octets, starts, stops - 1, +1, commas=True)
    rows = np.flatnonzero((octets[firsts] > SPACE) & (octets[firsts] != COMMENT))
    _require(len(rows) and HIDDEN_COMMA.encode() not in block.data)
    origin = Origin(name, block.first + rows)
    starts, stops, firsts = starts[rows], stops[rows], firsts[rows]
    if index.may_quote_commas:
        octets = _hide_quoted_commas(block.data, starts, stops, firsts)
    weights = None
    if b"{" in block.data:
        octets = octets.copy()
        lasts = _skip_blanks(octets, stops - 1, firsts, -1)
        weights, lasts, stops = _cut_weights(octets, firsts, lasts, stops)
        if octets[firsts[0]] == OPEN:
            _require((octets[firsts] == OPEN).all() and (octets[lasts] == CLOSE).all())
            return _sparse(index, octets, firsts, lasts, weights, origin)
    data = _join(octets, starts, stops)
    attributes = index.header.attributes
    numeric = [attribute.kind == "numeric" for attribute in attributes]
    # Only rows that are separated by commas can have empty fields.
    delimiter = next((mark for mark in ",\t " if mark.encode() in block.data), ",")
    missing_marks = sorted(NO_NUMBER if delimiter == "," else NO_NUMBER - {""})
    cells = arrow.split_columns(data, numeric, missing_marks, delimiter=delimiter, quote_char=False)
    texts = (text for column in cells if isinstance(column, Cells) for text in column.values)
    _require(delimiter == "," or all(text.strip(BLANKS) for text in texts))
    values = list(map(_values, attributes, cells))
    return dense_table(index.header, values, len(rows), weights, origin)


def _require(condition: object) -> None:
    if not condition:
        raise ValueError("the block is irregular")


def _skip_blanks(
    octets: Array, places: Indexes, limits: Indexes, step: int, commas: bool = False
) -> Indexes:
    """Move each offset by `step` until it is at a byte that is not blank, or at its limit."""
    places, moving = places.copy(), np.arange(len(places))
    for _ in range(LONGEST_PADDING):
        found = octets[places[moving]]
        blank = (found <= SPACE) | (found == COMMA) if commas else found <= SPACE
        moving = moving[blank]
        moving = moving[places[moving] != limits[moving]]
        if not len(moving):
            return places
        places[moving] += step
    raise ValueError("the padding is very long")


def _join(octets: Array, starts: Indexes, stops: Indexes) -> Any:
    """Return the rows' bytes, without the comments and weights between them."""
    breaks = np.flatnonzero(starts[1:] != stops[:-1])
    starts, stops = starts[np.append(0, breaks + 1)], stops[np.append(breaks, -1)]
    if len(starts) == 1:
        return octets[starts[0] : stops[0]]
    view = octets.data
    return b"".join([view[a:b] for a, b in zip(starts.tolist(), stops.tolist(), strict=True)])


def _hide_quoted_commas(data: bytes, starts: Indexes, stops: Indexes, firsts: Indexes) -> Array:
    """Replace each comma inside quotes with `HIDDEN_COMMA`, where pyarrow does not split."""
    octets = np.frombuffer(data, np.uint8)
    found = [place for quote in b"'\"" if (place := data.find(quote, firsts[0])) >= 0]
    if not found:
        return octets
    quotes = np.flatnonzero(octets == data[min(found)])
    quotes = quotes[(octets[quotes - 1] != BACKSLASH) | (octets[quotes - 2] == BACKSLASH)]
    before = quotes.searchsorted(starts)
    row = np.minimum(stops.searchsorted(quotes, "right"), len(stops) - 1)
    opens = np.flatnonzero((np.arange(len(quotes)) - before[row])[:-1] % 2 == 0)
    opens = opens[(quotes[opens] >= starts[row[opens]]) & (quotes[opens + 1] < stops[row[opens]])]
    edges = np.concatenate([[0], quotes[opens[:, None] + [0, 1]].ravel(), [len(octets)]])
    inside = np.repeat(np.arange(len(edges) - 1) % 2 == 1, np.diff(edges))
    hidden = octets.copy()
    hidden[inside & (octets == COMMA)] = ord(HIDDEN_COMMA)
    return hidden


def _cut_weights(
    octets: Array, firsts: Indexes, lasts: Indexes, stops: Indexes
) -> tuple[Floats, Indexes, Indexes]:
    """Cut `, {weight}` off each row. Return the weights, and the new `lasts` and `stops`."""
    braces = np.flatnonzero(octets == OPEN)
    opens = braces[np.maximum(braces.searchsorted(lasts) - 1, 0)]
    rows = np.flatnonzero((octets[lasts] == CLOSE) & (opens > firsts) & (opens < lasts))
    rows = rows[~np.isin(octets[lasts[rows] - 1], list(b"'\""))]
    weights = np.ones(len(firsts))
    if len(rows):
        written = arrow.spans(octets, opens[rows] + 1, lasts[rows])
        weights[rows] = to_numpy(written.cast(pa.float64()), np.float64)
        commas = _skip_blanks(octets, opens[rows] - 1, firsts[rows], -1)
        _require(((weights >= 0) & (weights < np.inf)).all() and (octets[commas] == COMMA).all())
        octets[commas] = NEWLINE
        lasts[rows], stops[rows] = _skip_blanks(octets, commas, firsts[rows], -1), commas + 1
    return weights, lasts, stops


def _values(attribute: Attribute, cells: Floats | Cells) -> Array:
    if not isinstance(cells, Cells):
        return cells
    written = [text.replace(HIDDEN_COMMA, ",").strip(BLANKS) for text in cells.values]
    _require(all(map(VALUE.fullmatch, filter(None, written))))
    converted = convert_tokens(attribute, written)
    _require(not converted.bad)
    return converted.values.take(cells.indexes)


def _sparse(
    index: HeaderIndex,
    octets: Array,
    opens: Indexes,
    closes: Indexes,
    weights: Floats | None,
    origin: Origin,
) -> Instances:
    from pyarrow import compute

    marks = octets == COMMA
    marks[opens] = marks[closes] = True
    places = np.flatnonzero(marks)
    # Each entry lies between two marks. Skip the gaps between one row and the next.
    rows = opens.searchsorted(places[:-1], "right") - 1
    real = (rows >= 0) & (places[:-1] < closes[rows]) & (np.diff(places) > 1)
    rows, starts, stops = rows[real], places[:-1][real] + 1, places[1:][real]
    if not len(rows):
        return index.table(rows, rows, [], weights, origin)
    entries = compute.ascii_trim_whitespace(arrow.spans(octets, starts, stops))
    words = compute.ascii_split_whitespace(entries, max_splits=1).flatten()
    _require(len(words) == 2 * len(rows))
    keys = words.take(arrow.from_numpy(np.arange(0, len(words), 2), np.int64))
    _require(compute.all(compute.ascii_is_decimal(keys)).as_py())
    positions, width = to_numpy(keys.cast(pa.int64()), np.int64), len(index.header.attributes)
    _require(positions.max() < width and np.diff(np.sort(rows * width + positions)).all())
    values = []
    for attribute, group in index.groups(positions):
        written = words.take(arrow.from_numpy(2 * group + 1, np.int64))
        values.append((group, _values(attribute, _cells(attribute, written))))
    return index.table(rows, positions, values, weights, origin)


def _cells(attribute: Attribute, written: Any) -> Floats | Cells:
    if attribute.kind == "numeric":
        try:
            return to_numpy(written.cast(pa.float64()), np.float64)
        except ValueError:  # Some are missing.
            pass
    return to_cells(written.dictionary_encode())
