"""Rows in a model's own terms: each table's values, and class and label indexes."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nbframe.arrays import Array, Floats, Indexes, Sparse
from nbframe.estimators.tables.table import ALL


class DensePart:
    """One table's values, left where they are: each is a column of a matrix, or an array."""

    sparse = None

    def __init__(self, matrix: Array, sources: Sequence[int | Array] | range) -> None:
        self.matrix, self.sources = matrix, sources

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

    def sliced(self, rows: slice) -> "DensePart":
        """Return some of the rows."""
        sources = self.sources
        if not isinstance(sources, range):
            sources = [source if isinstance(source, int) else source[rows] for source in sources]
        return DensePart(self.matrix[rows], sources)


class SparsePart:
    """One table's values as a sparse matrix of rows by attributes."""

    def __init__(self, sparse: Sparse) -> None:
        self.sparse = sparse

    def read(self, span: slice = ALL, rows: slice | Indexes = ALL) -> Array:
        """Return attributes by rows, dense."""
        dense: Array = (
            (self.sparse[rows] if span is ALL else self._by_column[:, span][rows]).toarray().T
        )
        return dense

    @cached_property
    def _by_column(self) -> Sparse:
        return self.sparse.tocsc()

    def sliced(self, rows: slice) -> "SparsePart":
        """Return some of the rows."""
        return SparsePart(self.sparse[rows])


class Coded(NamedTuple):
    """A part for each of the model's tables. A missing class is -1."""

    parts: list[DensePart | SparsePart]
    classes: Indexes
    weights: Floats

    def sliced(self, rows: slice) -> "Coded":
        """Return some of the rows."""
        if rows == slice(0, len(self.classes)):
            return self
        parts = [part.sliced(rows) for part in self.parts]
        return Coded(parts, self.classes[rows], self.weights[rows])


def sparse_blocks(matrix: Sparse, entries: int) -> list[tuple[slice, Sparse]]:
    """Cut a sparse matrix into runs of rows that store about this many values each."""
    if matrix.nnz <= entries:
        return [(ALL, matrix)]
    cuts = matrix.indptr.searchsorted(np.arange(entries, matrix.nnz, entries)).tolist()
    bounds = sorted({0, *cuts, matrix.shape[0]})
    return [(rows, matrix[rows]) for rows in map(slice, bounds, bounds[1:])]
