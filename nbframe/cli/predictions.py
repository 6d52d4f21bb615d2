"""Predictions as CSV on standard output, formatted and flushed a chunk at a time."""

import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv

from nbframe.arrays import Array, Floats
from nbframe.cli.output import detecting_closed_pipe, printable
from nbframe.data import Header, Instances
from nbframe.formats.arrow import from_numpy
from nbframe.formats.csv.writer import column_cells, csv_cell


class PredictionWriter:
    """Writes a CSV table: first the data's columns named in `keep`, then the columns `names`."""

    def __init__(self, header: Header, keep: Sequence[str], names: Iterable[str]) -> None:
        self._kept = list(map(header.position, keep))
        distinct: dict[str, None] = {}
        for name in (*keep, *names):
            while name in distinct:  # A class may be named "prediction", or like a kept column.
                name += "_"
            distinct[name] = None
        _write(",".join(map(csv_cell, distinct)) + "\n")

    def write(self, chunk: Instances, *columns: Sequence[str]) -> None:
        """Write a line for each of the chunk's rows."""
        attributes = chunk.header.attributes
        kept = [column_cells(attributes[j], chunk.column(j)) for j in self._kept]
        _write("\n".join(map(",".join, zip(*kept, *columns, strict=True))) + "\n")


def label_cells(labels: Iterable[str]) -> Array:
    """Write labels as an array of cells, to be indexed by row. The index -1 gives an empty cell."""
    return np.array([*map(csv_cell, labels), ""], object)


def number_cells(numbers: Floats) -> list[str]:
    """Write each row of a matrix as cells, in the fewest digits that read back the same."""
    columns = [from_numpy(column, np.float64) for column in numbers.T]
    text = pa.BufferOutputStream()
    table = pa.Table.from_arrays(columns, [""] * len(columns))
    csv.write_csv(table, text, csv.WriteOptions(include_header=False))
    lines: list[str] = text.getvalue().to_pybytes().decode().splitlines()
    return lines


def _write(text: str) -> None:
    if sys.stdout.isatty():
        text = printable(text)
    # Bypass Python's buffer: after a signal, text left in it would block the exit on a full pipe.
    file: Any = getattr(sys.stdout.buffer, "raw", sys.stdout.buffer)
    rest = memoryview(text.encode(errors="backslashreplace"))
    with detecting_closed_pipe():
        while rest:
            rest = rest[file.write(rest) or 0 :]
