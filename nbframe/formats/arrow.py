"""Split text with pyarrow, for the bulk paths."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from nbframe.arrays import Array, Floats, Indexes
from nbframe.data.arrow import to_cells, to_numpy
from nbframe.data.columns import Cells
from nbframe.formats.blocks import MOST_COLUMNS

LABELS = pa.dictionary(pa.int32(), pa.string())
PADDINGS = [("", ""), (" ", ""), ("", " "), (" ", " ")]


def split_columns(
    data: Any,
    numeric: Sequence[bool],
    missing_marks: Sequence[str],
    decimal: str = ".",
    **syntax: Any,
) -> list[Floats | Cells]:
    """Read delimited rows as numbers and texts. Anything irregular raises `ValueError`."""
    if len(numeric) > MOST_COLUMNS:
        raise ValueError("the rows are too wide")
    names = [str(j) for j in range(len(numeric))]
    types = [pa.float64() if is_number else LABELS for is_number in numeric]
    buffer = pa.py_buffer(data)
    if buffer[:3].to_pybytes() == b"\xef\xbb\xbf":
        raise ValueError("pyarrow would drop this character")
    table = csv.read_csv(
        pa.BufferReader(buffer),
        csv.ReadOptions(column_names=names, use_threads=False, block_size=buffer.size + 1),
        csv.ParseOptions(**syntax),
        csv.ConvertOptions(
            column_types=dict(zip(names, types, strict=True)),
            null_values=[left + mark + right for mark in missing_marks for left, right in PADDINGS],
            decimal_point=decimal,
        ),
    )
    (batch,) = table.to_batches()
    return [
        to_numpy(column, np.float64) if is_number else to_cells(column)
        for column, is_number in zip(batch.columns, numeric, strict=True)
    ]


def spans(octets: Array, starts: Indexes, stops: Indexes) -> Any:
    """Copy ranges of bytes, which are in order and do not overlap, as a string array."""
    offsets = np.stack([starts, stops], axis=1).astype(np.int32)
    buffers = [None, pa.py_buffer(offsets), pa.py_buffer(octets)]
    with_gaps = pa.Array.from_buffers(pa.string(), offsets.size - 1, buffers)
    return with_gaps.take(from_numpy(np.arange(0, offsets.size, 2), np.int64))


def from_numpy(values: Array, dtype: type) -> Any:
    """Make an Arrow array of numbers. `pa.array` would import pandas, which is slow."""
    buffer = pa.py_buffer(np.ascontiguousarray(values, dtype))
    return pa.Array.from_buffers(pa.from_numpy_dtype(dtype), len(values), [None, buffer])
