"""Arrow arrays as numpy arrays and columns. pyarrow's own conversion would import pandas."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np
import pyarrow as pa

from nbframe.arrays import Array
from nbframe.data.columns import Cells, RawColumn, column_of, join
from nbframe.data.values import LARGEST_EXACT

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def to_numpy(array: Any, dtype: Any, null: Any = np.nan) -> Array:
    """View an Arrow array of this type. One with nulls is copied, to hold `null` in their place."""
    if not len(array):
        return np.empty(0, dtype)
    validity, data = array.buffers()
    end = array.offset + len(array)
    values = np.frombuffer(data, dtype, end)[array.offset :]
    if not array.null_count:
        return values
    valid = np.unpackbits(np.frombuffer(validity, np.uint8), count=end, bitorder="little")
    return np.where(valid[array.offset :].view(bool), values, null)


def to_cells(encoded: Any) -> Cells:
    """Convert a dictionary array of text or integers."""
    values = encoded.dictionary.to_pylist()
    indexes = to_numpy(encoded.indices, np.int32, null=len(values))
    return Cells([*values, None] if encoded.null_count else values, indexes)


def flat_arrays(name: str, array: Any, ignore: Collection[Any] = ()) -> Iterator[tuple[str, Any]]:
    """Yield an array with its name, or a struct's fields with dotted names unless it is ignored."""
    if not pa.types.is_struct(array.type):
        yield name, array
    elif name not in ignore:
        for field, child in zip(array.type, array.flatten(), strict=True):
            yield from flat_arrays(f"{name}.{field.name}", child, ignore)


def arrow_column(array: Any) -> RawColumn:
    """Convert an array, whole or in chunks, of any type but struct."""
    kind, types = array.type, pa.types
    if types.is_dictionary(kind):
        # Each chunk may have categories of its own.
        chunks = getattr(array, "chunks", [array])
        return join(
            [Cells.of_categories(c.dictionary.to_pylist(), _floats(c.indices)) for c in chunks]
        )
    if types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        return to_cells(_whole(array.cast(pa.large_string()).dictionary_encode()))
    if types.is_boolean(kind):
        return Cells.of_categories([False, True], _floats(array))
    if types.is_floating(kind):
        return _floats(array)
    if types.is_decimal(kind) and kind.scale > 0:
        return _floats(array.cast(pa.large_string()))  # A direct cast is not rounded correctly.
    if types.is_integer(kind):
        floats = _floats(array)
        is_exact = kind.bit_width < 64 or not (np.abs(floats) >= LARGEST_EXACT).any()
        return floats if is_exact else to_cells(_whole(array).dictionary_encode())
    if types.is_duration(kind):
        return _floats(array.cast(pa.int64())) / _PER_SECOND[kind.unit]
    if types.is_timestamp(kind) or types.is_date(kind):
        array = array.cast(pa.timestamp("ms")) if types.is_date(kind) else array
        moments = to_numpy(_whole(array), f"datetime64[{array.type.unit}]", np.datetime64("NaT"))
        return column_of(moments)
    return column_of(array.to_pylist())


def _whole(array: Any) -> Any:
    if not isinstance(array, pa.ChunkedArray):
        return array
    return array.chunk(0) if array.num_chunks == 1 else array.combine_chunks()


def _floats(array: Any) -> Array:
    if array.type != pa.float64():
        array = array.cast(pa.float64(), safe=False)
    return to_numpy(_whole(array), np.float64)
