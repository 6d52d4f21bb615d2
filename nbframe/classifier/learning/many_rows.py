"""Learning many rows at once, dense or sparse, in pieces that fit the processor's cache."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from nbframe.arrays import ALL, TILE, Floats, Indexes, row_blocks
from nbframe.classifier.encoding.encoded import Columns, EncodedRows, sparse_blocks
from nbframe.classifier.matrix import Matrix
from nbframe.estimators.statistics.base import Pairing
from nbframe.estimators.statistics.batches import DenseBatch, SparseBatch
from nbframe.estimators.statistics.counts import NEGLIGIBLE
from nbframe.estimators.tables.array_table import ArrayTable
from nbframe.estimators.tables.table import Table
from nbframe.threads import TILES_IN_A_RUN, runs_of, thread_map

#: Each tile is a span of attributes and a slice of rows.
Tiles = Sequence[tuple[slice, slice]]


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
            learn = partial(_learn_dense, columns, kept, classes, weights)
            _learn_in_parts(table, learn, tiles(table, len(classes)))
            continue
        # Each block also costs a pass over all cells, so it must hold many more values than that.
        entries = max((32 if table.learns_zeros else 256) * TILE, 8 * count * table.shape[1])
        sparse = columns.sparse if kept is None else columns.sparse[kept]
        for own, block in sparse_blocks(sparse, entries):
            table.learn(SparseBatch(block, classes[own], weights[own], count, table.learns_zeros))
    matrix.class_table.learn_classes(classes, weights)


def _learn_dense(
    columns: Columns,
    kept: Indexes | None,
    classes: Indexes,
    weights: Floats,
    table: Table,
    own: Tiles,
) -> Table:
    for span, rows in own:
        values = columns.read(span, rows if kept is None else kept[rows])
        count = len(table.classes)
        table.learn(DenseBatch(span, values, classes[rows], weights[rows], count, table.stand_in))
    return table


def _learn_in_parts(table: Table, learn: Callable[[Table, Tiles], Table], every: Tiles) -> None:
    """Let threads learn runs of tiles in empty tables, and merge those in order."""
    classes, attributes = table.shape
    merges_quickly = type(table) is ArrayTable and table.by_cell and classes * attributes <= TILE
    if len(every) <= 2 * TILES_IN_A_RUN or not merges_quickly:
        learn(table, every)
        return

    def learn_apart(own: Tiles) -> Table:
        empty = ArrayTable(table.estimator)
        empty.grow(table.attributes, table.templates, table.classes)
        return learn(empty, own)

    pairing = Pairing(table.indexes, table.indexes, np.arange(classes), np.arange(classes), {})
    with thread_map() as apply:
        for learned in apply(learn_apart, runs_of(every)):
            table.merge(learned, pairing)


def tiles(table: Table, rows: int) -> Tiles:
    """Cut a table's work on many rows into spans of attributes and slices of rows."""
    classes, attributes = table.shape
    if table.works_by_column:
        spans = row_blocks(attributes, TILE // max(rows * classes, 1))
        blocks = row_blocks(rows, 256 * TILE // max(classes, 1))
        return [(span, block) for block in blocks for span in spans]
    # Each tile also costs a pass over all cells, so it must have more rows than there are classes.
    size = max(2 * TILE // max(attributes, classes, 1), min(4 * classes, 32 * TILE // attributes))
    return [(ALL, block) for block in row_blocks(rows, size)]
