"""Scoring many rows at once."""

import numpy as np

from nbframe.arrays import TILE, Floats, ignore_float_errors, row_blocks
from nbframe.classifier import scoring
from nbframe.classifier.encoding.encoded import EncodedRows
from nbframe.classifier.features.sparse_scoring import sparse_sums
from nbframe.classifier.learning.many_rows import tiles
from nbframe.classifier.matrix import Matrix
from nbframe.estimators.tables import shortcuts


@ignore_float_errors
def batch_scores(matrix: Matrix, rows: EncodedRows) -> Floats:
    """Return what `row_scores` would for each row: classes by rows."""
    weights, floor = matrix.class_table.class_weights, matrix.floor
    present = scoring.classes_with_rows(weights)
    scores = np.empty((len(weights), len(rows)))
    scores[:] = scoring.log_prior(matrix, weights)[:, None]
    for table, columns, exponents in zip(
        matrix.tables, rows.columns, matrix.exponents, strict=True
    ):
        if columns.sparse is not None:
            scores += sparse_sums(table, columns.sparse, exponents, floor, present)
            continue
        for span, block in tiles(table, len(rows)):
            values, own = columns.read(span, block), exponents[..., span]
            sums = shortcuts.dense_sums(table, span, values, own) if floor is None else None
            if sums is None or not scoring.sums_are_accurate(sums, present):
                terms = table.log_terms(table.indexes[span, None], values)
                sums = scoring.sum_of_terms(terms, own, floor, present)
            scores[:, block] += sums
    for block in row_blocks(len(rows), TILE // len(weights)):
        scores[:, block] = scoring.shift_to_best_class(scores[:, block], matrix, weights, present)
    return scores
