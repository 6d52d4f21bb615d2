"""Split blocks of JSON Lines into named columns."""

import json
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from itertools import chain
from typing import Any

import numpy as np

from nbframe.data.columns import Cells, flatten
from nbframe.data.frame_columns import flat_row_columns
from nbframe.data.values import LARGEST_EXACT
from nbframe.errors import shown
from nbframe.formats import limits
from nbframe.formats.blocks import BlockReader
from nbframe.formats.columns import RawRows
from nbframe.formats.problems import naming_errors
from nbframe.formats.source import WRONG_ENCODING, LineBlock, has_undecoded

_ONE_OBJECT = (
    'Write each row as one object on a line of its own, as in {"size": 1.5, "sold": "yes"}.'
)
_EXAMPLES = 100


class LineSplitter(BlockReader[RawRows]):
    """Reads JSON Lines. The bulk path accepts the fields and types that the row path has seen."""

    def __init__(self, source: str, ignore: Collection[Any]) -> None:
        self._source, self._ignore = source, ignore
        self._example: dict[str, Any] = {}

    def parse(self, block: LineBlock) -> RawRows | None:
        import pyarrow as pa
        from pyarrow import json as arrow_json

        from nbframe.data.arrow import arrow_column, flat_arrays

        octets = np.frombuffer(block.data, np.uint8)
        starts, lasts = block.bounds[:-1], block.bounds[1:] - 2
        lasts -= octets[lasts] == ord("\r")
        filled = np.flatnonzero(lasts >= starts)
        if not ((octets[starts[filled]] == ord("{")) & (octets[lasts[filled]] == ord("}"))).all():
            return None
        table = arrow_json.read_json(
            pa.BufferReader(block.data),
            arrow_json.ReadOptions(use_threads=False, block_size=len(block.data) + 1),
            arrow_json.ParseOptions(pa.schema(_arrow_type(self._example)), False, "error"),
        )
        nested = map(partial(flat_arrays, ignore=self._ignore), table.column_names, table.columns)
        arrays = [(name, a) for name, a in chain.from_iterable(nested) if a.null_count < len(a)]
        columns = {name: arrow_column(array) for name, array in arrays}
        numbers = (column for column in columns.values() if not isinstance(column, Cells))
        is_rounded = any((np.abs(column) >= LARGEST_EXACT).any() for column in numbers)
        if is_rounded or len(table) != len(filled) or len(columns) < len(arrays):
            return None
        return RawRows(list(columns.values()), block.first + filled, names=list(columns))

    def read_rows(self, block: LineBlock) -> Iterator[RawRows]:
        objects, rows, lines, problems = [], [], [], {}
        for number, line in enumerate(block.lines(), block.first):
            if line := line.lstrip("\ufeff").strip():
                try:
                    nested, flat = _read_line(line, self._ignore)
                except ValueError as error:
                    problems[number] = str(error)
                    continue
                objects.append(nested)
                rows.append(flat)
                lines.append(number)
        for nested in objects[:: len(objects) // _EXAMPLES + 1]:
            self._example = _merged(self._example, nested)
        with naming_errors(self._source):
            columns = flat_row_columns(rows)
        yield RawRows(
            list(columns.values()), np.array(lines, np.intp), problems, names=list(columns)
        )


def _read_line(line: str, ignore: Collection[Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Return a line's object, nested and flat, or raise `ValueError` with the problem."""
    if "\0" in line or has_undecoded(line):
        raise ValueError(WRONG_ENCODING)
    try:
        nested = _DECODER.decode(line)
        if not isinstance(nested, dict):
            raise ValueError(
                f"this line holds {shown(line)}, which is not an object. {_ONE_OBJECT}"
            )
        flat = flatten(nested, ignore) if "{" in line[1:] else nested
        if line.count("{") > limits.JSON_NESTING and _depth(nested) > limits.JSON_NESTING:
            raise RecursionError
    except json.JSONDecodeError as error:
        cause = f"{error.msg.removesuffix(' at')} at character {error.colno}"
        raise ValueError(f"this line is not JSON ({cause}). {_ONE_OBJECT}") from None
    except RecursionError:
        raise ValueError(
            f"this line is nested deeper than the limit of {limits.JSON_NESTING}."
        ) from None
    return nested, flat


def _object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    fields = dict(pairs)
    if len(fields) < len(pairs):
        twice = Counter(name for name, _ in pairs).most_common(1)[0][0]
        raise ValueError(f"this line has the field {shown(twice)} twice. Remove one.")
    return fields


_DECODER = json.JSONDecoder(object_pairs_hook=_object, strict=False)


def _depth(value: Any) -> int:
    return 1 + max(map(_depth, value.values()), default=0) if isinstance(value, dict) else 0


def _merged(old: Any, new: Any) -> Any:
    """Return an example that has the fields of both, with the newer values that are not null."""
    if isinstance(old, dict) and isinstance(new, dict):
        return old | {name: _merged(old.get(name), value) for name, value in new.items()}
    return old if new is None else new


def _arrow_type(example: Any) -> Any:
    """Declare every type, since pyarrow would guess that some texts are dates."""
    import pyarrow as pa

    if isinstance(example, Mapping):
        return pa.struct({name: _arrow_type(value) for name, value in example.items()})
    if isinstance(example, bool):
        return pa.bool_()
    return pa.float64() if isinstance(example, int | float) else pa.string()
