"""Scoring sparse rows in a time that grows with their stored values."""

import numpy as np

from nbframe.arrays import TILE, Floats, Indexes, Mask, Sparse, row_blocks
from nbframe.classifier.encoding.encoded import sparse_blocks
from nbframe.classifier.scoring import sums_are_accurate, weighted_relative_terms
from nbframe.estimators.tables import shortcuts
from nbframe.estimators.tables.table import Table


def sparse_sums(
    table: Table, matrix: Sparse, exponents: Floats, floor: float | None, present: Mask | None
) -> Floats:
    """Sum a table's weighted terms: score a row of zeros once, then correct for stored values."""
    quick = shortcuts.sparse_sums(table, matrix, exponents) if floor is None else None
    if quick is not None and sums_are_accurate(quick, present):
        return quick

    def terms_of(attributes: Indexes, values: Floats) -> Floats:
        terms = table.log_terms(attributes, values)
        return weighted_relative_terms(terms, exponents[..., attributes], floor, present)

    # For a nominal attribute, 0 is the first label. One without labels gives no evidence.
    has_zero = (table.label_counts > 0) | (table.attributes[0].kind != "nominal")
    at_zero = terms_of(table.indexes, np.where(has_zero, 0.0, np.nan))
    # A term that rules a class out, or nearly so, cannot be subtracted from a sum again.
    extreme = at_zero.min(axis=0) < -1e4
    at_zero[:, extreme] = 0
    sums: Floats = at_zero.sum(axis=1, keepdims=True).repeat(matrix.shape[0], axis=1)
    for rows, block in sparse_blocks(matrix, max(16 * TILE // len(sums), 8 * len(extreme))):
        changes = terms_of(block.indices, block.data) - at_zero.take(block.indices, axis=1)
        changes[:, extreme[block.indices]] = 0
        if len(stored := np.flatnonzero(np.diff(block.indptr))):
            sums[:, rows][:, stored] += np.add.reduceat(changes, block.indptr[stored], axis=1)
    if len(dense := np.flatnonzero(extreme)):
        columns = matrix[:, dense]
        for rows in row_blocks(matrix.shape[0], 16 * TILE // (len(dense) * len(sums))):
            sums[:, rows] += terms_of(dense[:, None], columns[rows].toarray().T).sum(axis=1)
    return sums
