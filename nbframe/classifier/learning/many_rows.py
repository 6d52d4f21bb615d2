"""Learning many rows at once, dense or sparse, in pieces that fit the processor's cache."""

import numpy as np

from nbframe.arrays import ALL, TILE, row_blocks
from nbframe.classifier.encoding.encoded import EncodedRows, sparse_blocks
from nbframe.classifier.matrix import Matrix
from nbframe.estimators.statistics.batches import DenseBatch, SparseBatch
from nbframe.estimators.statistics.counts import NEGLIGIBLE
from nbframe.estimators.tables.table import Table


def learn_rows(matrix: Matrix, rows: EncodedRows) -> None:
    """Add rows to the cells. Those without a class or a weight are left out."""
    classes, weights, count = rows.classes, rows.weights, len(matrix.classes)
    wanted = (classes >= 0) & (weights > NEGLIGIBLE)
    if not wanted.any():
        return
    kept = None if wanted.all() else np.flatnonzero(wanted)
    if kept is not None:
        classes, weights = classes[kept], weights[kept]
    for table, columns in zip(matrix.tables, rows.columns, strict=True):
        if columns.sparse is None:
            for span, own in tiles(table, len(classes)):
                values = columns.read(span, own if kept is None else kept[own])
                table.learn(
                    DenseBatch(span, values, classes[own], weights[own], count, table.stand_in)
                )
            continue
        # Each block also costs a pass over all cells, so it must hold many more values than that.
        entries = max((32 if table.learns_zeros else 256) * TILE, 8 * count * table.shape[1])
        sparse = columns.sparse if kept is None else columns.sparse[kept]
        for own, block in sparse_blocks(sparse, entries):
            table.learn(SparseBatch(block, classes[own], weights[own], count, table.learns_zeros))
    matrix.class_table.learn_classes(classes, weights)


def tiles(table: Table, rows: int) -> list[tuple[slice, slice]]:
    """Cut a table's work on many rows into spans of attributes and slices of rows."""
    classes, attributes = table.shape
    if table.works_by_column:
        spans = row_blocks(attributes, TILE // max(rows * classes, 1))
        blocks = row_blocks(rows, 256 * TILE // max(classes, 1))
        return [(span, block) for block in blocks for span in spans]
    # Each tile also costs a pass over all cells, so it must have more rows than there are classes.
    size = max(TILE // max(attributes, classes, 1), min(4 * classes, 32 * TILE // attributes))
    return [(ALL, block) for block in row_blocks(rows, size)]
