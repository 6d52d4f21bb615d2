"""Scoring many rows at once."""

from functools import partial

import numpy as np

from nbframe.arrays import TILE, Floats, ignore_float_errors, row_blocks
from nbframe.classifier import scoring
from nbframe.classifier.encoding.encoded import Columns, EncodedRows
from nbframe.classifier.features.sparse_scoring import sparse_sums
from nbframe.classifier.learning.many_rows import tiles
from nbframe.classifier.matrix import Matrix
from nbframe.estimators.tables import shortcuts
from nbframe.estimators.tables.table import Table
from nbframe.threads import for_each_tile


@ignore_float_errors
def batch_scores(matrix: Matrix, rows: EncodedRows) -> Floats:
    """Return what `row_scores` would for each row: classes by rows."""
    weights, floor = matrix.class_table.class_weights, matrix.floor
    present, prior = scoring.classes_with_rows(weights), scoring.log_prior(matrix, weights)
    scores = np.empty((len(weights), len(rows)))
    blocks = row_blocks(len(rows), 2 * TILE // len(weights))

    def start(block: slice) -> None:
        scores[:, block] = prior[:, None]

    def add(table: Table, columns: Columns, exponents: Floats, tile: tuple[slice, slice]) -> None:
        span, block = tile
        values, own = columns.read(span, block), exponents[..., span]
        sums = shortcuts.dense_sums(table, span, values, own) if floor is None else None
        if sums is None or not scoring.sums_are_accurate(sums, present):
            terms = table.log_terms(table.indexes[span, None], values)
            sums = scoring.sum_of_terms(terms, own, floor, present)
        scores[:, block] += sums

    def shift(block: slice) -> None:
        scores[:, block] = scoring.shift_to_best_class(scores[:, block], matrix, weights, present)

    for_each_tile(start, blocks)
    for table, columns, exponents in zip(
        matrix.tables, rows.columns, matrix.exponents, strict=True
    ):
        if columns.sparse is not None:
            scores += sparse_sums(table, columns.sparse, exponents, floor, present)
        elif table.works_by_column:  # Its tiles share rows, and it may call a plug-in's objects.
            for tile in tiles(table, len(rows)):
                add(table, columns, exponents, tile)
        else:
            for_each_tile(partial(add, table, columns, exponents), tiles(table, len(rows)))
    for_each_tile(shift, blocks)
    return scores


def normalised_rows(scores: Floats, log: bool) -> Floats:
    """Turn scores into probabilities or their logarithms, in place. Return rows by classes."""
    blocks = row_blocks(scores.shape[1], 2 * TILE // len(scores))
    for_each_tile(lambda block: scoring.normalised(scores[:, block], log), blocks)
    return scores.T
