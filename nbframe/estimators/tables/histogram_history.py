"""Test-then-train on histograms, a block of rows at a time.

Any family can score copies of the bins, made before each row. One that `takes_earlier_counts`
needs no copies, except in rare cases of forgetting.
"""

import numpy as np

from nbframe.arrays import ALL, TILE, Floats, Indexes, Mask, ignore_float_errors, row_blocks
from nbframe.errors import EstimatorError
from nbframe.estimators.statistics.batches import DenseBatch
from nbframe.estimators.statistics.earlier_counts import EarlierCounts
from nbframe.estimators.statistics.value_counts import snapped
from nbframe.estimators.tables import failures
from nbframe.estimators.tables.histogram_table import SMALL_BUFFER, HistogramTable
from nbframe.estimators.tables.running_totals import RunningTotals
from nbframe.spellings import written_after

# Each row of a block is one more kernel for the others, while each block has a fixed cost.
ROWS_IN_A_BLOCK = 96
# With fewer cells than this in an attribute's copies, they cost less than `EarlierCounts`.
_FEWEST_CELLS = 8192


@ignore_float_errors
def score_then_learn(table: HistogramTable, totals: RunningTotals, values: Floats) -> Floats:
    """Score each row, then learn it. Return the log terms: classes by attributes by rows."""
    np.setbufsize(SMALL_BUFFER)
    usable, terms = table.usable(values), np.empty((len(table.classes), *values.shape))
    safe, count = table.with_stand_ins(values, usable), values.shape[1]
    try:
        for rows in row_blocks(count, -(-count // -(-count // ROWS_IN_A_BLOCK))):
            _block(table, totals.part(rows), values[:, rows], safe[:, rows], terms[:, :, rows])
    except EstimatorError:
        raise
    except Exception as error:
        raise failures.formula_raised(table, error) from error
    if usable is not None:
        terms = np.where(usable, terms, 0.0)
    return table.checked(terms, table.indexes[:, None], values)


def _block(
    table: HistogramTable, totals: RunningTotals, values: Floats, safe: Floats, terms: Floats
) -> None:
    """Fill in `terms` for the `safe` values, which have no gaps, and learn `values`."""
    bins, family = table.statistics.bins, table.estimator
    learned, weights = np.where(totals.true_weights > 0, values, np.nan), totals.weights * 1.0
    fade = np.append(totals.faded(np.ones(len(weights))), totals.final_fade)
    is_left, faded = np.ones(len(values), bool), np.zeros(len(bins.values), bool)
    cells = (bins.sizes + 8) * (len(table.classes) + 4) * len(weights)
    if _takes_earlier_counts(type(family)) and cells.mean() >= _FEWEST_CELLS:
        for attribute in np.flatnonzero(bins.sizes).tolist():
            rows = learned[attribute], totals.classes, weights, fade
            gone = _by_earlier_counts(table, attribute, rows, safe[attribute], terms[:, attribute])
            if gone is not None:
                is_left[attribute], faded[bins.starts[attribute] :][: len(gone)] = False, gone
    if is_left.any():
        _by_copies(table, totals, values, np.flatnonzero(is_left), safe, terms)
        return
    table.changing().bins.counts[:, faded] = 0
    table.learn(DenseBatch(ALL, learned, totals.classes, weights, table.shape[0], 0.0))
    if totals.final_fade < 1:
        table.scale(totals.final_fade)


def _by_earlier_counts(
    table: HistogramTable, attribute: int, rows: tuple[Floats, ...], x: Floats, terms: Floats
) -> Mask | None:
    """Fill in one attribute's terms, and mark its bins that fade away. None means it cannot."""
    before, limit, start = table.seen(attribute), table.statistics.limit, 0
    while True:
        seen = EarlierCounts(before, *rows)
        overflow = seen.overflow(limit)
        # Bins that fade away leave room for others, so the overflow would come at another row.
        if not seen.is_exact(limit) or ((overflow or start) and seen.faded.any()):
            return None
        terms[:, start:] = table.estimator.log_density(x[:, None], *table.derive(seen))[
            :, start:, 0
        ]
        if overflow is None:
            return seen.faded
        # The later rows are scored again, as if the wider bins had been there all along.
        start, bits = overflow[0] + 1, overflow[1]
        before = before._replace(values=snapped(before.values, bits), bits=np.array([bits]))


def _by_copies(
    table: HistogramTable,
    totals: RunningTotals,
    values: Floats,
    attributes: Indexes,
    safe: Floats,
    terms: Floats,
) -> None:
    """Learn row by row, and score these attributes for many rows at once."""
    states = []
    for row, column in enumerate(values.T):
        states.append(bins := table.statistics.bins.copy())
        totals.teach_row(table, row, column)
        if len(states) * bins.counts.size >= TILE or row == values.shape[1] - 1:
            rows = slice(row + 1 - len(states), row + 1)
            terms[:, attributes, rows] = table.score_each(
                states, attributes, safe[attributes, rows]
            )
            states = []


def _takes_earlier_counts(family: type) -> bool:
    # A subclass that overrides a formula may need more than `EarlierCounts` offers.
    names = "statistics", "transform", "parameters", "log_density"
    return getattr(family, "takes_earlier_counts", False) and not any(
        written_after(family, name, "takes_earlier_counts") for name in names
    )
