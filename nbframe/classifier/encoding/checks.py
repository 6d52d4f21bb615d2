"""The values that a model refuses, and the messages for them."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any, cast

import numpy as np

from nbframe.arrays import ALL, TILE, Floats, Mask, ignore_float_errors, row_blocks
from nbframe.classifier.encoding.encoded import DenseColumns, EncodedRows, SparseColumns
from nbframe.data import Attribute, Instances
from nbframe.data.conversion import convert_value
from nbframe.errors import DataError, RowError, shown
from nbframe.estimators.serialization import same_state
from nbframe.estimators.support import LARGEST, any_outside, outside, support_text
from nbframe.estimators.tables.array_table import ArrayTable
from nbframe.estimators.tables.table import Table
from nbframe.threads import for_each_tile

_WAY_OUT = "Correct the value, or mark it as missing (? in a file, None in Python)"


def checked_number(attribute: Attribute, value: Any) -> float:
    """Convert one value of a numeric or date attribute, and refuse it if it is too large."""
    number = cast(float, convert_value(attribute, value))
    if abs(number) > LARGEST:
        raise DataError(too_large(attribute.name, number))
    return number


def too_large(name: str, value: float) -> str:
    """Write the message for a value that is infinite or nearly so."""
    what = "infinite" if np.isinf(value) else "too large"
    return (
        f"attribute {shown(name)} is {value}, which is {what}: "
        f"a model takes magnitudes up to 1e100. {_WAY_OUT}."
    )


def unsupported(name: str, estimator: Any, value: float) -> str:
    """Write the message for a training value outside the estimator's support."""
    return (
        f"attribute {shown(name)} is {value}, but "
        f"{type(estimator).__name__} needs {support_text(estimator.support)}. "
        f"{_WAY_OUT}, or use another estimator for this attribute."
    )


def checked_weight(weight: Any) -> float:
    """Return a row's weight as a float, if it can be one."""
    try:
        if 0 <= weight <= LARGEST:
            return float(weight)
    except (TypeError, ValueError):
        pass
    raise DataError(
        f"the weight is {shown(weight)}, but must be a finite number, and not negative."
    )


def check_values(tables: list[Table], rows: EncodedRows, data: Instances, learning: bool) -> None:
    """Raise `RowError` for the first row that holds a value that the model cannot take."""
    faults = []
    if learning and not 0 <= rows.weights.min(initial=0) <= rows.weights.max(initial=0) <= LARGEST:
        row = int(np.argmin((rows.weights >= 0) & (rows.weights <= LARGEST)))
        faults.append((row, f"the weight is {rows.weights[row]}, but must be from 0 to 1e100."))
    for table, columns in zip(tables, rows.columns, strict=True):
        kind, restricted = table.attributes[0].kind, learning and table.restricted
        if restricted or kind in ("numeric", "date"):
            learned = (rows.classes >= 0) & (rows.weights > 0) if restricted else None
            find = _sparse_faults if isinstance(columns, SparseColumns) else _dense_faults
            for row, attribute, value in find(table, columns, learned):
                name = table.attributes[attribute].name
                large = abs(value) > LARGEST
                cause = (
                    too_large(name, value) if large else unsupported(name, table.estimator, value)
                )
                faults.append((int(row), cause))
    if faults:
        row, cause = min(faults)
        raise RowError(f"{data.place(row)}: {cause}", row)


def _refused(table: Table, values: Floats, learned: Mask | None) -> Mask | None:
    flat = values.ravel("K")
    # One quick pass clears most data. It fails on gaps too, and then each value is checked.
    with np.errstate(over="ignore"):
        refused: Mask | None = None if flat.dot(flat) <= LARGEST**2 else np.abs(values) > LARGEST
    if learned is not None and any_outside(table.estimator.support, values):
        beyond = outside(table.estimator.support, values)
        refused = beyond & learned if refused is None else refused | (beyond & learned)
    return refused if refused is not None and refused.any() else None


def _dense_faults(
    table: Table, columns: Any, learned: Mask | None
) -> Iterator[tuple[int, int, float]]:
    assert isinstance(columns, DenseColumns)

    def first_fault(rows: slice) -> tuple[int, int, float] | None:
        values = columns.read(ALL, rows)
        refused = _refused(table, values, None if learned is None else learned[rows])
        if refused is None:
            return None
        row, attribute = np.argwhere(refused.T)[0].tolist()
        return rows.start + row, attribute, values[attribute, row]

    blocks = row_blocks(len(columns.matrix), 2 * TILE // len(table.attributes))
    return islice(filter(None, for_each_tile(first_fault, blocks)), 1)


def _sparse_faults(
    table: Table, columns: Any, learned: Mask | None
) -> Iterator[tuple[int, int, float]]:
    matrix = columns.sparse
    lengths = np.diff(matrix.indptr)
    by_value = None
    if learned is not None:
        by_value = learned[:1] if learned.all() else learned.repeat(lengths)
    refused = _refused(table, matrix.data, by_value)
    if refused is not None:
        at = refused.argmax()
        yield matrix.indptr.searchsorted(at, side="right") - 1, matrix.indices[at], matrix.data[at]
    if learned is not None and outside(table.estimator.support, np.zeros(1))[0]:
        for row in np.flatnonzero(learned & (lengths < matrix.shape[1]))[:1].tolist():
            yield row, int(np.argmin(matrix[[row]].toarray()[0] != 0)), 0.0


def empty_attributes(tables: Iterable[Table]) -> set[str]:
    """Name the attributes that were taken for numbers while empty, and still have no value.

    Their true kind is unknown, so prediction takes any value for them, and gets no evidence.
    """
    names = set()
    for table in tables:
        for place, attribute in enumerate(table.attributes):
            if attribute.provisional and attribute.kind == "numeric":
                table.owner.learn_waiting()
                if _is_empty(table, place):
                    names.add(attribute.name)
    return names


@ignore_float_errors
def _is_empty(table: Table, place: int) -> bool:
    if isinstance(table, ArrayTable):
        figures = table.statistics.summary(place) or table.describe(place)
        return not np.any(figures.get("weight", figures.get("total", 1)))
    cells = (table.cell(place, index) for index in range(len(table.classes)))
    return all(same_state(cell, table.templates[place]) for cell in cells)
