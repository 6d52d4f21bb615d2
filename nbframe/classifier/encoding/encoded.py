"""Rows in a model's own terms: each table's values, and class and label indexes."""

from collections.abc import Sequence
from functools import cached_property
from typing import TypeAlias

import attrs
import numpy as np

from nbframe.arrays import ALL, Array, Floats, Indexes, Sparse


class DenseColumns:
    """One table's values, left where they are: each is a column of a matrix, or an array."""

    sparse = None

    def __init__(self, matrix: Array, sources: Sequence[int | Array] | range) -> None:
        self.matrix, self.sources, self.values_per_row = matrix, sources, len(sources)

    def read(self, span: slice = ALL, rows: slice | Indexes = ALL) -> Array:
        """Return attributes by rows, as float64 or as text. It may be a view."""
        sources = self.sources[span]
        if isinstance(sources, range):
            block = self.matrix[rows, sources.start : sources.stop]
            return block.T.astype(np.float64, copy=False)
        columns = [
            self.matrix[rows, source] if isinstance(source, int) else source[rows]
            for source in sources
        ]
        return np.array(columns, object if columns[0].dtype == object else np.float64)

    def sliced(self, rows: slice) -> "DenseColumns":
        """Return some of the rows."""
        sources = self.sources
        if not isinstance(sources, range):
            sources = [source if isinstance(source, int) else source[rows] for source in sources]
        return DenseColumns(self.matrix[rows], sources)


class SparseColumns:
    """One table's values as a sparse matrix of rows by attributes."""

    def __init__(self, sparse: Sparse) -> None:
        self.sparse, self.values_per_row = sparse, sparse.nnz // max(sparse.shape[0], 1)

    def read(self, span: slice = ALL, rows: slice | Indexes = ALL) -> Array:
        """Return attributes by rows, dense."""
        dense: Array = (
            (self.sparse[rows] if span is ALL else self._by_column[:, span][rows]).toarray().T
        )
        return dense

    @cached_property
    def _by_column(self) -> Sparse:
        return self.sparse.tocsc()

    def sliced(self, rows: slice) -> "SparseColumns":
        """Return some of the rows."""
        return SparseColumns(self.sparse[rows])


Columns: TypeAlias = DenseColumns | SparseColumns


@attrs.define(eq=False)
class EncodedRows:
    """The columns of each of the model's tables, with each row's class (-1 if none) and weight."""

    columns: list[Columns]
    classes: Indexes
    weights: Floats
    #: In a table that is to be predicted, how often each attribute has each unknown label.
    unknown: dict[str, dict[str, int]] = attrs.field(factory=dict)

    def __len__(self) -> int:
        return len(self.classes)

    def sliced(self, rows: slice) -> "EncodedRows":
        """Return some of the rows."""
        if rows == slice(0, len(self)):
            return self
        columns = [each.sliced(rows) for each in self.columns]
        return EncodedRows(columns, self.classes[rows], self.weights[rows])


def sparse_blocks(matrix: Sparse, entries: int) -> list[tuple[slice, Sparse]]:
    """Cut a sparse matrix into runs of rows that store about this many values each."""
    if matrix.nnz <= entries:
        return [(ALL, matrix)]
    cuts = matrix.indptr.searchsorted(np.arange(entries, matrix.nnz, entries)).tolist()
    bounds = sorted({0, *cuts, matrix.shape[0]})
    return [(rows, matrix[rows]) for rows in map(slice, bounds, bounds[1:])]
