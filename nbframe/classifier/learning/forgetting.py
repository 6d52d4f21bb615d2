"""Forgetting: each row that is learned shrinks the weights of all earlier rows."""

import math

from nbframe.arrays import Array
from nbframe.classifier.encoding.encoded import EncodedRows
from nbframe.classifier.learning import many_rows
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.priors import ClassTable
from nbframe.estimators.statistics.counts import FADED
from nbframe.estimators.statistics.moments import Moments
from nbframe.estimators.tables.table import Owner, Table


def decay_of(half_life: float) -> float:
    """Return the factor by which each row shrinks the earlier ones."""
    return float(2.0 ** (-1 / half_life))


class ForgettingMatrix(Matrix):
    """A matrix in which a row's weight halves with every `half_life` rows after it."""

    def __init__(self, class_table: ClassTable, owner: Owner, half_life: float) -> None:
        super().__init__(class_table, owner)
        self.decay = decay_of(half_life)

    def adopt(self, table: Table) -> None:
        table.require("scale", "forgetting")
        super().adopt(table)
        statistics = getattr(getattr(table, "inner", table), "statistics", None)
        if isinstance(statistics, Moments):
            # The variance of a column that has stopped changing fades towards 0. It must count as
            # 0 well before it is as small as the rounding errors of the means.
            statistics.resolution = 1e-10

    def learn_row(self, values: list[Array], class_index: int, weight: float) -> None:
        self.scale(self.decay)
        super().learn_row(values, class_index, weight)


def learn_rows(matrix: Matrix, rows: EncodedRows) -> None:
    """Learn many rows, with the same result as one by one, whether or not the matrix forgets."""
    if matrix.decay == 1:
        many_rows.learn_rows(matrix, rows)
        return
    # Rows long forgotten are a batch of their own, so that they do not shape a kernel's grid.
    learned = (rows.classes >= 0).cumsum()
    old = int(learned.searchsorted(learned[-1:] - math.log(FADED**2, matrix.decay), "right").sum())
    for part in (rows.sliced(slice(0, old)), rows.sliced(slice(old, len(rows)))):
        if len(part):
            steps = (part.classes >= 0).cumsum()
            matrix.scale(float(matrix.decay ** steps[-1]))
            weights = part.weights * matrix.decay ** (steps[-1] - steps)
            many_rows.learn_rows(matrix, EncodedRows(part.columns, part.classes, weights))
