"""The tables that several matrices have for the same attributes, treated as one."""

import copy
from typing import Any

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.estimators.tables.array_table import ArrayTable


class TableStack:
    """Calls each table in turn. `decays` says how fast each one forgets."""

    def __init__(self, tables: list[ArrayTable], decays: Floats) -> None:
        self.tables, self.decays = tables, decays

    def log_terms(self, values: Array) -> Floats:
        """Score one row: classes by attributes by tables."""
        terms = [table.log_terms(table.indexes, values) for table in self.tables]
        return np.array(terms).transpose(1, 2, 0)

    def fade_and_learn(self, values: Array, class_index: int, weight: float) -> None:
        """Shrink the earlier rows, and learn this one."""
        for table, decay in zip(self.tables, self.decays.tolist(), strict=True):
            if decay < 1:
                table.scale(decay)
            table.learn_row(values, class_index, weight)


class SharedArrays(TableStack):
    """Gives the statistics a last axis, of tables. Each table then holds a view of its part."""

    def __init__(self, tables: list[ArrayTable], decays: Floats) -> None:
        super().__init__(tables, decays)
        parts = [table.changing() for table in tables]
        fields = parts[0].fields
        arrays = [np.stack([getattr(part, name) for part in parts], axis=-1) for name in fields]
        for index, part in enumerate(parts):
            vars(part).update(zip(fields, (array[..., index] for array in arrays), strict=True))
        self._whole = copy.copy(tables[-1])
        self._whole.cache, self._whole._statistics = {}, parts[-1].with_arrays(*arrays)
        self._whole.indexes = self._whole.indexes[:, None]

    def log_terms(self, values: Array) -> Floats:
        for_each_table = values[:, None].repeat(len(self.tables), 1)
        return self._whole.log_terms(self._whole.indexes, for_each_table)

    def fade_and_learn(self, values: Array, class_index: int, weight: float) -> None:
        self._whole.scale(self.decays)  # type: ignore[arg-type]
        self._whole.learn_row(values[:, None], class_index, weight)
        for table in self.tables:
            table.cache, table.may_have_few_rows = {}, table.is_cautious


def stack_of(tables: list[Any], decays: Floats) -> TableStack:
    """Join tables, in the fastest way that their statistics allow."""
    return (SharedArrays if tables[0].by_cell else TableStack)(tables, decays)
