"""Test-then-train on a block of rows: score each row by what the table held just before it.

The statistics get one more axis, of rows, and the family's formulas work on them unchanged.
"""

from typing import Any

import numpy as np

from nbframe.arrays import ALL, Array, Floats, Mask
from nbframe.estimators.statistics.batches import DenseBatch
from nbframe.estimators.statistics.counts import TINY
from nbframe.estimators.statistics.label_counts import LabelCounts, SeenLabels
from nbframe.estimators.statistics.moments import Moments, add_moments
from nbframe.estimators.statistics.sums import Sums
from nbframe.estimators.tables import failures, few_rows, histogram_history
from nbframe.estimators.tables.array_table import ArrayTable
from nbframe.estimators.tables.histogram_table import HistogramTable
from nbframe.estimators.tables.running_totals import RunningTotals
from nbframe.estimators.tables.table import Table


def score_then_learn(table: Table, totals: RunningTotals, values: Array) -> Floats:
    """Score each row, then learn it. Return the log terms: classes by attributes by rows."""
    if isinstance(table, HistogramTable):
        return histogram_history.score_then_learn(table, totals, values)
    if not isinstance(table, ArrayTable) or table.works_by_column:
        return _row_by_row(table, totals, values)
    usable = table.usable(values)
    safe = table.with_stand_ins(values, usable)
    try:
        seen = _before_each_row(table, totals, safe if table.by_cell else values, usable)
        terms: Floats = table.estimator.log_density(safe, *table.derive(seen))
    except Exception as error:
        raise failures.formula_raised(table, error) from error
    if table.is_cautious and not few_rows.has_enough(table.statistics.weight * totals.final_fade):
        terms = few_rows.limited(terms, few_rows.margins_of(seen.weight))
    if usable is not None:
        terms, values = np.where(usable, terms, 0.0), np.where(usable, safe, np.nan)
    table.checked(terms, table.indexes[:, None], values)
    if totals.final_fade < 1:
        table.scale(totals.final_fade)
    weights = totals.weights * totals.final_fade
    table.learn(DenseBatch(ALL, values, totals.classes, weights, table.shape[0], table.stand_in))
    return terms


def _row_by_row(table: Table, totals: RunningTotals, values: Array) -> Floats:
    terms = np.empty((len(table.classes), *values.shape))
    for row, column in enumerate(values.T):
        terms[:, :, row] = table.log_terms(table.indexes, column)
        totals.teach_row(table, row, column)
    return terms


def _before_each_row(
    table: ArrayTable, totals: RunningTotals, values: Floats, known: Mask | None
) -> Any:
    statistics = table.statistics
    if isinstance(statistics, LabelCounts):
        return _label_counts(statistics, totals, values, known)
    running = _moments if isinstance(statistics, Moments) else _sums
    arrays = running(statistics, totals, table.estimator.transform(values), known)
    shape = len(table.classes), *values.shape
    return statistics.with_arrays(*(np.broadcast_to(array, shape) for array in arrays))


def _sums(sums: Sums, totals: RunningTotals, values: Array, known: Mask | None) -> list[Floats]:
    weight, steps = totals.weight_steps(sums.weight, known)
    return [totals.sums_before(weight, steps), totals.sums_before(sums.total, values * steps)]


def _moments(
    moments: Moments, totals: RunningTotals, values: Array, known: Mask | None
) -> list[Floats]:
    moments.oddities(moments.overall())  # If there are none now, no row needs to look for them.
    weight, steps = totals.weight_steps(moments.weight, known)
    origin = mean = moments.mean
    if (empty := weight < 1e-9).any():
        # Sums about an origin far from the values would lose digits, so take the first value.
        learned = np.nonzero(np.broadcast_to(steps, values.shape))
        attributes, rows = (index[::-1] for index in learned)
        first = mean.copy()
        first[totals.classes[rows], attributes] = values[attributes, rows]
        origin = np.where(empty, first, mean)
    weights = totals.running(weight, steps)
    steps = steps.astype(np.float64)
    deviations = values - origin.T.take(totals.classes, axis=1)
    deviations *= steps
    means = totals.running(weight * (mean - origin), deviations)
    means /= weights + TINY
    means += totals.by_slot(origin)
    means[:, totals.starts] = mean.T
    # Adding each row to the state before it gives that row's step in the squares.
    square_steps = np.zeros(values.shape)
    before = (slots.take(totals.previous, axis=1) for slots in (weights, means))
    add_moments(next(before), next(before), square_steps, steps, values)
    return [
        totals.faded(totals.before(weights)),
        totals.before(means),
        totals.sums_before(moments.squares, square_steps),
        moments.noise[:, :, None],
    ]


def _label_counts(
    labels: LabelCounts, totals: RunningTotals, values: Array, known: Mask | None
) -> SeenLabels:
    keys, classes = labels.keys(ALL, values).ravel(), labels.shape[0]
    # Sorted by key, the earlier rows with a row's label come just before it.
    order = keys.astype(np.min_scalar_type(labels.offsets[-1])).argsort(kind="stable")
    rows = np.tile(np.arange(values.shape[1]), len(values)).take(order)
    running = np.zeros((classes, len(keys) + 1), totals.weights.dtype)
    steps = (totals.classes.take(rows) == np.arange(classes)[:, None]) * totals.weights.take(rows)
    np.add.accumulate(steps, axis=1, dtype=running.dtype, out=running[:, 1:])
    keys = keys.take(order)
    starts = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
    counts = labels.counts[:, keys[starts]] - running[:, starts]
    counts = counts.repeat(np.diff(starts, append=len(keys)), axis=1)
    counts += running[:, :-1]
    if running.dtype.kind == "f":  # Rounding must not leave an absent label below 0.
        np.maximum(counts, 0, out=counts)
    places = np.empty_like(order)
    places[order] = np.arange(len(order))
    counts = totals.faded(counts.take(places.reshape(values.shape), axis=1, mode="wrap"))
    weight = totals.sums_before(*totals.weight_steps(labels.weight, known))
    return SeenLabels(counts, weight, labels.label_counts[:, None])
