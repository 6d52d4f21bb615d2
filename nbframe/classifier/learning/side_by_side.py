"""One row's work for several matrices at once, with the matrices as one more array axis.

On one row's small arrays, nearly all the time is numpy's fixed cost for each call. So four
matrices side by side cost little more than one.
"""

from operator import attrgetter, is_
from typing import Any

import numpy as np

from nbframe.arrays import Array, Floats, ignore_float_errors
from nbframe.classifier import scoring
from nbframe.classifier.learning.last_row import key_of
from nbframe.classifier.matrix import Matrix
from nbframe.estimators.statistics.counts import scale_counts
from nbframe.estimators.tables.array_table import ArrayTable
from nbframe.estimators.tables.stacked import stack_of

_cache_of = attrgetter("cache")


class SideBySide:
    """Scores and learns single rows for matrices that differ only in how fast they forget.

    It holds only until something else changes them, which `is_current` tells.
    """

    def __init__(self, matrices: list[Matrix]) -> None:
        self._matrices, self._decays = matrices, np.array([each.decay for each in matrices])
        groups = zip(*(matrix.tables for matrix in matrices), strict=True)
        self._stacks = [stack_of(list(tables), self._decays) for tables in groups]
        self._tables = [table for matrix in matrices for table in matrix.all_tables]
        self._caches = list(map(_cache_of, self._tables))
        own = [each.class_table.class_weights for each in matrices]
        self._weights = np.stack(own, axis=1)
        self._weight_copies = list(zip(own, self._weights.T, strict=True))
        self._last: tuple[Any, Floats] | None = None

    @staticmethod
    def suits(matrix: Matrix) -> bool:
        """Tell whether the matrices share their attribute weights, and show when they change."""
        return matrix.bias is None and all(isinstance(each, ArrayTable) for each in matrix.tables)

    def is_current(self) -> bool:
        """Tell whether the tables are as it left them. Any change gives a table a new cache."""
        return all(map(is_, map(_cache_of, self._tables), self._caches))

    def scores(self, values: list[Array]) -> Floats:
        """Score one row: classes by matrices. A row is mostly scored again to be learned."""
        key = key_of(values)
        if self._last is None or self._last[0] != key:
            self._last = key, self._scored(values)
        return self._last[1]

    @ignore_float_errors
    def _scored(self, values: list[Array]) -> Floats:
        matrix, weights = self._matrices[0], self._weights
        present, scores = scoring.classes_with_rows(weights), scoring.prior_scores(matrix, weights)
        for index, stack in enumerate(self._stacks):
            terms, exponents = stack.log_terms(values[index]), matrix.exponents[index]
            scores = scores + scoring.sum_of_terms(terms, exponents, matrix.floor, present)
        return scoring.shift_to_best_class(scores, matrix, weights, present)

    def learn_row(self, values: list[Array], class_index: int, weight: float) -> None:
        """Let each matrix forget, and learn one row."""
        self._last = None
        for index, stack in enumerate(self._stacks):
            stack.fade_and_learn(values[index], class_index, weight)
        scale_counts(self._weights, self._decays)
        self._weights[class_index] += weight
        for own, weights in self._weight_copies:
            own[...] = weights
        self._caches = list(map(_cache_of, self._tables))
