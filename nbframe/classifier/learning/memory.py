"""How a model with one matrix learns and predicts."""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np

from nbframe.arrays import Array, Floats, row_blocks
from nbframe.classifier.encoding.encoded import EncodedRows
from nbframe.classifier.learning import forgetting
from nbframe.classifier.learning.online_weights import OnlineWeights
from nbframe.classifier.learning.predict_then_learn import (
    TOO_FEW_FOR_A_BLOCK,
    predict_then_learn,
    values_of,
)
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.schema import NewLabel
from nbframe.classifier.scoring import row_scores

# A slice takes a second or so at most, and its scores a few megabytes.
_VALUES_IN_A_SLICE = 1 << 25
_SCORES_IN_A_SLICE = 1 << 19
_VALUES_IN_A_SLOW_SLICE = 1 << 13
_row_of = attrgetter("row")


class Memory:
    """One matrix. `AutoMemory` extends it to several."""

    def __init__(self, matrices: list[Matrix], online: bool) -> None:
        self.matrices, self.matrix = matrices, matrices[0]
        self.online = {matrix: OnlineWeights(matrix) for matrix in matrices if online}
        #: True if learning depends on what the model would have predicted.
        self.predicts_to_learn = online or len(matrices) > 1

    def resize(self) -> None:
        """Take note that the matrices have new classes or attributes."""
        for weights in self.online.values():
            weights.resize()

    def get_state(self) -> dict[str, Any]:
        """Return what it has learned besides the cells."""
        return {"online_weights": [weights.get_state() for weights in self.online.values()]}

    def set_state(self, state: dict[str, Any]) -> None:
        """Restore what `get_state` returned."""
        for weights, saved in zip(
            self.online.values(), state.get("online_weights", ()), strict=True
        ):
            weights.set_state(saved)

    def scores(self, score: Callable[..., Floats], rows: Any) -> Floats:
        """Return the model's scores, given a function of a matrix and these rows."""
        if self.online and score is row_scores:
            return self.online[self.matrix].row_scores(rows)
        return score(self.matrix, rows)

    def learn_row(self, values: list[Array], class_index: int, weight: float) -> None:
        """Learn one row, given as each table's values."""
        for matrix in self.matrices:
            if self.online:
                self.online[matrix].learn_row(values, class_index, weight)
            matrix.learn_row(values, class_index, weight)

    def learn_rows(self, rows: EncodedRows) -> None:
        """Learn rows whose labels are all known."""
        rows = _without_weightless(rows)
        if self.predicts_to_learn:
            self.predict_then_learn(rows)
        else:
            forgetting.learn_rows(self.matrix, rows)

    def learn_with_labels(
        self,
        rows: EncodedRows,
        new: list[NewLabel],
        add_labels: Callable[[list[NewLabel]], None],
        scores: Floats | None,
    ) -> None:
        """Learn rows that bring new labels, and fill `scores` with those before each row."""
        if scores is None and not self.predicts_to_learn:
            add_labels(new)
            self.learn_rows(rows)
            return

        rows = _without_weightless(rows)

        def run(span: slice, part: EncodedRows) -> None:
            own = self.predict_then_learn(part)
            if scores is not None:
                scores[: len(own), span] = own

        start = 0
        # A new label changes every smoothed count, so its row is scored before it is added.
        for row, labels in groupby(new, _row_of):
            part = rows.sliced(span := slice(start, row + 1))
            run(span, EncodedRows(part.columns, np.append(part.classes[:-1], -1), part.weights))
            add_labels(list(labels))
            values = [each[:, 0] for each in values_of(self.matrix, rows, slice(row, row + 1))]
            self.learn_row(values, int(rows.classes[row]), float(rows.weights[row]))
            start = row + 1
        run(span := slice(start, len(rows)), rows.sliced(span))

    def predict_then_learn(self, rows: EncodedRows) -> Floats:
        """Score each row, then learn it. Return the scores: classes by rows."""
        scores = np.zeros((len(self.matrix.classes), len(rows)))
        if len(rows) > TOO_FEW_FOR_A_BLOCK and len(scores):
            return self.predict_then_learn_block(rows)
        for row in range(len(rows) if len(scores) else 0):
            values = [each[:, 0] for each in values_of(self.matrix, rows, slice(row, row + 1))]
            scores[:, row] = self.scores(row_scores, values)
            if rows.classes[row] >= 0:
                self.learn_row(values, int(rows.classes[row]), float(rows.weights[row]))
        return scores

    def predict_then_learn_block(self, rows: EncodedRows) -> Floats:
        """Do the same with array arithmetic, which pays for all but a few rows."""
        return predict_then_learn(self.matrix, rows, self.online.get(self.matrix))

    def slices(
        self, rows: EncodedRows, new: list[NewLabel], classes: int, predict: bool
    ) -> Iterator[tuple[slice, list[NewLabel]]]:
        """Cut rows into slices of bounded time and memory, each with its own new labels."""
        width = max(sum(columns.values_per_row for columns in rows.columns), 1)
        size = _VALUES_IN_A_SLICE // width
        if predict or self.predicts_to_learn:
            size = min(size, _SCORES_IN_A_SLICE // max(classes, 1))
            if any(table.works_by_column for table in self.matrix.tables):
                size = min(size, _VALUES_IN_A_SLOW_SLICE // width)
        for span in row_blocks(len(rows), size):
            first, last = (bisect_left(new, row, key=_row_of) for row in (span.start, span.stop))
            yield span, [each._replace(row=each.row - span.start) for each in new[first:last]]


def _without_weightless(rows: EncodedRows) -> EncodedRows:
    """Take the class away from rows of weight 0, so that they do not age the others."""
    if rows.weights.all():
        return rows
    return EncodedRows(rows.columns, np.where(rows.weights > 0, rows.classes, -1), rows.weights)
