"""`attribute_weights="online"`: weights that follow the gradient of the log loss.

Just before a row is learned, its terms are a held-out sample. The gradient is summed over every
16 rows, counted from the model's first, so that it does not matter how the rows are passed. Then
AdaGrad takes one step.
"""

from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from nbframe.arrays import Array, Floats, Indexes, Mask, ignore_float_errors
from nbframe.classifier.learning.last_row import LastRow
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.scoring import (
    FLOOR,
    classes_with_rows,
    prior_scores,
    relative_terms,
    shift_to_best_class,
)

_ROWS_IN_A_STEP = 16
_WEIGHT_RATE, _BIAS_RATE, _CORRECTION_RATE = 0.3, 0.5, 0.2


class OnlineWeights:
    """Keeps one matrix's `exponents` and `bias` up to date.

    Its arrays have a row for each class and a column for each attribute, in the tables' order.
    These hold corrections. A last row holds the weights that all classes share, and a last column
    each class's bias, which is the weight of a term that is always 1.
    """

    def __init__(self, matrix: Matrix) -> None:
        self.matrix, self.names, self.rows_in_step = matrix, list[str](), 0
        self.values, self.gradient, self.squares = np.zeros((3, 1, 1))
        #: Rows of the present step: their terms, the classes' weights, their class and weight.
        self._waiting: list[tuple[Floats, Floats, int, float]] = []
        self._scored: LastRow | None = None

    @property
    def by_name(self) -> dict[str, float]:
        """Each attribute's weight, as a mean over the classes."""
        corrections = self.values[:-1, :-1].sum(axis=0) / max(len(self.values) - 1, 1)
        weights = np.maximum(self.values[-1, :-1] + corrections, 0)
        return dict(zip(self.names, weights.tolist(), strict=True))

    def resize(self) -> None:
        """Make room for the matrix's new classes and attributes."""
        self._learn_waiting()
        self._scored = None
        names = [attribute.name for table in self.matrix.tables for attribute in table.attributes]
        places = {name: place for place, name in enumerate(names)}
        old = np.ix_([*range(len(self.values) - 1), -1], [*map(places.__getitem__, self.names), -1])
        values, gradient, squares = np.zeros((3, len(self.matrix.classes) + 1, len(names) + 1))
        values[-1, :-1] = 1
        values[old], gradient[old], squares[old] = self.values, self.gradient, self.squares
        self.names, self.values, self.gradient, self.squares = names, values, gradient, squares
        self._rates = np.full(values.shape, _CORRECTION_RATE)
        self._rates[-1], self._rates[:, -1], self._rates[-1, -1] = _WEIGHT_RATE, _BIAS_RATE, 0
        self._exponents = values[:-1] + values[-1]
        self._publish()

    @ignore_float_errors
    def row_scores(self, values: list[Array]) -> Floats:
        """Do as `scoring.row_scores`, and keep the terms for when the row is learned."""
        matrix, weights = self.matrix, self.matrix.class_table.class_weights
        present = classes_with_rows(weights)
        terms = self._row_terms(values, present)
        self._scored = LastRow(matrix, values, terms)
        scores = np.vecdot(terms, self._exponents[:, :-1]) + prior_scores(matrix, weights)
        return shift_to_best_class(scores, matrix, weights, present)

    def learn_row(self, values: list[Array], class_index: int, weight: float) -> None:
        """Learn from one row, which the matrix has not learned yet.

        The weights change only at the end of a step, so until then the row can wait.
        """
        weights, scored, self._scored = self.matrix.class_table.class_weights, self._scored, None
        if scored and scored.is_same(values):
            terms = scored.answer
        else:
            terms = ignore_float_errors(self._row_terms)(values, classes_with_rows(weights))
        self._waiting.append((terms, weights.copy(), class_index, weight))
        if self.rows_in_step + len(self._waiting) == _ROWS_IN_A_STEP:
            self._learn_waiting()

    def _row_terms(self, values: list[Array], present: Mask | None) -> Floats:
        tables = self.matrix.tables
        terms = [table.log_terms(table.indexes, values[t]) for t, table in enumerate(tables)]
        return _floored(terms, present) if terms else np.zeros((len(self.matrix.classes), 0))

    @ignore_float_errors
    def _learn_waiting(self) -> None:
        if waiting := self._waiting:
            self._waiting = []
            terms, class_weights, classes, weights = map(np.array, zip(*waiting, strict=True))
            present = classes_with_rows(class_weights.T)
            self._learn(terms.transpose(1, 2, 0), class_weights.T, present, classes, weights)

    def score_then_learn(
        self,
        terms: list[Floats],
        class_weights: Floats,
        present: Mask | None,
        classes: Indexes,
        weights: Floats,
    ) -> Floats:
        """Return each row's weighted terms plus the bias, classes by rows, and learn from them.

        Each table's `terms`, and `class_weights`, are as they were just before each row.
        """
        self._learn_waiting()
        floored = _floored(terms or [np.zeros((len(class_weights), 0, len(classes)))], present)
        return self._learn(floored, class_weights, present, classes, weights)

    def _learn(
        self,
        terms: Floats,
        class_weights: Floats,
        present: Mask | None,
        classes: Indexes,
        weights: Floats,
    ) -> Floats:
        every = np.concatenate([terms, np.ones((len(class_weights), 1, len(classes)))], axis=1)
        # The classes' own shares are used. With given priors, the bias would try to undo them.
        log_priors, truth = np.log1p(class_weights), classes == np.arange(len(every))[:, None]
        can_win = truth & (class_weights > 0)  # No weights could make a class without rows win.
        if present is not None:
            log_priors, can_win = np.where(present, log_priors, -np.inf), can_win & present
        importance = weights * can_win.any(axis=0)
        counted = self.rows_in_step + (classes >= 0).cumsum()
        steps = counted.searchsorted(np.arange(_ROWS_IN_A_STEP, counted[-1] + 1, _ROWS_IN_A_STEP))
        self.rows_in_step = int(counted[-1]) % _ROWS_IN_A_STEP
        sums = np.empty(class_weights.shape)
        for index, (start, stop) in enumerate(pairwise([0, *(steps + 1).tolist(), len(classes)])):
            if index:
                self._step()
            if start == stop:
                break
            own = every[:, :, (rows := slice(start, stop))]
            sums[:, rows] = (self._exponents[:, None] @ own)[:, 0]
            scores = sums[:, rows] + log_priors[:, rows]
            shares = np.exp(scores - np.maximum.reduce(scores))
            errors = (shares / np.add.reduce(shares) - truth[:, rows]) * importance[rows]
            self.gradient[:-1] += (own @ errors[:, :, None])[:, :, 0]
        if len(steps):
            self._publish()
        return sums

    def _step(self) -> None:
        gradient = self.gradient
        gradient[-1] = np.add.reduce(gradient[:-1])
        self.squares += np.square(gradient)
        self.values -= self._rates * gradient / np.sqrt(self.squares + 1)
        np.maximum(self.values[-1], 0, out=self.values[-1])
        self._exponents = self.values[:-1] + self.values[-1]
        gradient.fill(0)

    def _publish(self) -> None:
        matrix, ends = self.matrix, accumulate([0, *(t.shape[1] for t in self.matrix.tables)])
        matrix.exponents = [self._exponents[:, start:stop] for start, stop in pairwise(ends)]
        matrix.bias, matrix.floor = self._exponents[:, -1], FLOOR

    def get_state(self) -> dict[str, Any]:
        """Return what saving keeps."""
        self._learn_waiting()
        names = "names", "rows_in_step", "values", "gradient", "squares"
        return {name: getattr(self, name) for name in names}

    def set_state(self, state: dict[str, Any]) -> None:
        """Restore what `get_state` returned."""
        vars(self).update({name: state[name] for name in self.get_state()})
        self.resize()


def _floored(terms: list[Floats], present: Mask | None) -> Floats:
    every = terms[0] if len(terms) == 1 else np.concatenate(terms, axis=1)
    return relative_terms(every, FLOOR, present)
