"""Test, then train: the scores of the row-by-row loop, computed a block of rows at a time."""

import math

import numpy as np

from nbframe.arrays import ALL, TILE, Array, Floats, ignore_float_errors, row_blocks
from nbframe.classifier import scoring
from nbframe.classifier.encoding.encoded import EncodedRows
from nbframe.classifier.learning.online_weights import OnlineWeights
from nbframe.classifier.matrix import Matrix
from nbframe.estimators.tables.history import score_then_learn
from nbframe.estimators.tables.running_totals import RunningTotals
from nbframe.estimators.tables.table import Table

# Within a block, weights grow by up to 2 to this power, and differences of their sums lose as much.
_HALF_LIVES_IN_A_BLOCK = 16
TOO_FEW_FOR_A_BLOCK = 4


@ignore_float_errors
def predict_then_learn(matrix: Matrix, rows: EncodedRows, online: OnlineWeights | None) -> Floats:
    """Score each row, then learn it. The matrix must know every label of the rows it learns."""
    classes = len(matrix.classes)
    scores = np.zeros((classes, len(rows)))
    widest = max((len(table.attributes) for table in matrix.tables), default=1)
    size = 3 * TILE // 2 // max(classes * widest, 1)
    if matrix.decay < 1:
        size = min(size, int(-_HALF_LIVES_IN_A_BLOCK / math.log2(matrix.decay)))
    for block in row_blocks(len(rows), size):
        totals = RunningTotals(rows.classes[block], rows.weights[block], classes, matrix.decay)
        start = matrix.class_table.class_weights[:, None]
        weights = totals.sums_before(start, totals.weights[None])[:, 0]
        present, sums = scoring.classes_with_rows(weights), scores[:, block]
        pairs = zip(matrix.tables, values_of(matrix, rows, block), strict=True)
        terms = (score_then_learn(table, totals, values) for table, values in pairs)
        sums += np.log(matrix.class_table.shares(weights))
        if online:
            labels = rows.classes[block], rows.weights[block]
            sums += online.score_then_learn(list(terms), weights, present, *labels)
        else:
            for own, exponents in zip(terms, matrix.exponents, strict=True):
                sums += scoring.sum_of_terms(own, exponents, matrix.floor, present)
        scores[:, block] = scoring.shift_to_best_class(sums, matrix, weights, present)
        matrix.class_table.scale(totals.final_fade)
        matrix.class_table.learn_classes(totals.classes, totals.weights * totals.final_fade)
    return scores


def values_of(matrix: Matrix, rows: EncodedRows, block: slice) -> list[Array]:
    """Return each table's values for a block of rows: attributes by rows."""
    pairs = zip(matrix.tables, rows.columns, strict=True)
    return [_known_labels(table, columns.read(ALL, block)) for table, columns in pairs]


def _known_labels(table: Table, values: Array) -> Array:
    """Treat as missing the labels that the table will only be given later."""
    if table.attributes[0].kind != "nominal":
        return values
    later = values >= table.label_counts[:, None]
    return np.where(later, np.nan, values) if later.any() else values
