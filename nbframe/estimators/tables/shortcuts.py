"""Faster ways to sum a table's log terms over many rows. A family names one as its `shortcut`.

Each returns classes by rows, and may leave out a part that all classes share. With `t` for the
family's `transform(x)`, its `log_density` and `parameters` must have this form:

- "line": `slope * t + offset`, from `(slope, offset)`.
- "parabola": `peak + curvature * (t - mean) ** 2`, from `(mean, curvature, peak)`.
- "lookup": anything, on `LabelCounts`.
"""

from typing import Any

import numpy as np

from nbframe.arrays import TILE, Array, Floats, Mask, Sparse, row_blocks, tile_product
from nbframe.estimators.statistics.counts import TINY
from nbframe.estimators.tables.array_table import ArrayTable
from nbframe.estimators.tables.table import Table
from nbframe.spellings import written_after
from nbframe.threads import for_each_tile


def dense_sums(table: Table, span: slice, values: Array, exponents: Floats) -> Floats | None:
    """Sum the terms of attributes by rows, times their exponents. None means no shortcut."""
    if (shortcut := _shortcut_of(table)) is None:
        return None
    limited = _with_few_rows(table)[span]
    sums: Floats | None = SHORTCUTS[shortcut](table, span, values, exponents * ~limited)
    if sums is not None and limited.any():
        sums += exponents[limited] @ table.log_terms(
            table.indexes[span][limited, None], values[limited]
        )
    return sums


def sparse_sums(table: Any, matrix: Sparse, exponents: Floats) -> Floats | None:
    """Do the same for a sparse matrix of rows by attributes."""
    if _shortcut_of(table) != "line" or table.usable(matrix.data) is not None:
        return None
    if _with_few_rows(table).any():
        return None
    transform = table.estimator.transform
    if table.usable(np.zeros(1)) is not None or transform(np.zeros(1))[0] != 0:
        return None
    slope, offset = _parameters(table, slice(None))
    factors = np.multiply(slope.T, exponents[:, None], order="C")
    sums = np.empty((len(slope), matrix.shape[0]))

    def multiply(rows: slice) -> None:
        ends = matrix.indptr[rows.start : rows.stop + 1]
        own, shape = slice(ends[0], ends[-1]), (len(ends) - 1, matrix.shape[1])
        parts = transform(matrix.data[own]), matrix.indices[own], ends - ends[0]
        sums[:, rows] = (type(matrix)(parts, shape) @ factors).T

    for_each_tile(multiply, row_blocks(matrix.shape[0], TILE * matrix.shape[0] // (matrix.nnz + 1)))
    sums += (offset @ exponents)[:, None]
    return sums


def _with_few_rows(table: Any) -> Mask:
    """Mark the attributes whose log odds have a limit, which no shortcut knows of."""
    margins = table.margins()
    return np.zeros(table.shape[1], bool) if margins is None else np.isfinite(margins).any(axis=0)


def _shortcut_of(table: Table) -> str | None:
    # An inherited shortcut knows nothing of a formula that a subclass overrides.
    kind = type(table.estimator)
    if not isinstance(table, ArrayTable) or written_after(kind, "log_density", "shortcut"):
        return None
    shortcut: str | None = table.estimator.shortcut
    return shortcut


def _parameters(table: ArrayTable, span: slice) -> list[Floats]:
    return [
        (each if np.shape(each) == table.shape else np.broadcast_to(each, table.shape))[:, span]
        for each in table.parameters()
    ]


def _lines(table: ArrayTable, span: slice, values: Array, exponents: Floats) -> Floats:
    slope, offset = (parameter * exponents for parameter in _parameters(table, span))
    usable = table.usable(values)
    transformed = table.estimator.transform(table.with_stand_ins(values, usable))
    if usable is None:
        sums: Floats = slope @ transformed + offset.sum(axis=1, keepdims=True)
    else:
        sums = slope @ (transformed * usable) + offset @ usable
    return sums


def _parabolas(table: ArrayTable, span: slice, values: Array, exponents: Floats) -> Floats:
    """Expand all classes' parabolas about one centre, which turns the sums into products."""
    mean, curvature, peak = _parameters(table, span)
    # The narrowest classes lose the most digits far from the centre, so they pull it nearest.
    centre = (mean * curvature).sum(axis=0) / (curvature.sum(axis=0) - TINY)
    fall = curvature * (centre - mean) ** 2
    # Where the expansion would still lose digits, the terms are summed one by one.
    inexact = np.flatnonzero(fall.min(axis=0) < -1e4)
    kept = exponents.copy()
    kept[inexact] = 0
    usable = table.usable(values)
    offsets = table.estimator.transform(table.with_stand_ins(values, usable)) - centre[:, None]
    if usable is not None:
        offsets *= usable
    sums = tile_product(2 * curvature * (centre - mean) * kept, offsets)
    offsets *= offsets
    sums += tile_product(curvature * kept, offsets)
    at_centre = peak + fall
    sums += (at_centre @ kept)[:, None] if usable is None else (at_centre * kept) @ usable
    if len(inexact):
        attributes = table.indexes[span][inexact, None]
        sums += exponents[inexact] @ table.log_terms(attributes, values[inexact])
    return sums


def _lookups(table: ArrayTable, span: slice, values: Array, exponents: Floats) -> Floats | None:
    counts, classes = table.statistics, len(table.classes)
    if "lookup" not in table.cache:
        if values.size < counts.counts.shape[1] // 8:  # Too few to pay for scoring every label.
            return None
        owners = table.indexes.repeat(np.diff(counts.offsets))
        labels = np.arange(len(owners)) - counts.offsets[owners]
        real = np.flatnonzero(labels < table.label_counts[owners])
        logs = table.cache["lookup"] = np.zeros((len(owners) + 1, classes))
        logs[real] = table.log_probabilities(owners[real], labels[real]).T
    keys, sums = counts.keys(span, values), np.empty((values.shape[1], classes))
    for rows in row_blocks(len(sums), TILE // (len(keys) * classes)):
        terms = table.cache["lookup"].take(keys[:, rows], axis=0)
        exponents.dot(terms.reshape(len(keys), -1), out=sums[rows].reshape(-1))
    return np.ascontiguousarray(sums.T)


SHORTCUTS: dict[str, Any] = {"line": _lines, "parabola": _parabolas, "lookup": _lookups}
