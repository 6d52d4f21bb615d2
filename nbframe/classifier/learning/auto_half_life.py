"""`half_life="auto"`: several matrices forget at different rates, and the best one predicts."""

import math

import numpy as np

from nbframe.arrays import Array, Floats, Indexes, row_blocks
from nbframe.classifier.encoding.encoded import EncodedRows
from nbframe.classifier.learning.forgetting import decay_of
from nbframe.classifier.learning.memory import Memory
from nbframe.classifier.learning.predict_then_learn import predict_then_learn
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.scoring import normalised, row_scores

HALF_LIVES = (math.inf, 1000.0, 100.0, 10.0)
_ERROR_HALF_LIFE = 100
_ERROR_DECAY = decay_of(_ERROR_HALF_LIFE)


class AutoMemory(Memory):
    """A matrix for each of `HALF_LIVES`. `matrix` is the one with the lowest recent error."""

    predicts_to_learn = True

    def __init__(self, *matrices: Matrix) -> None:
        super().__init__(*matrices)
        #: Each matrix's squared error, summed over rows that fade.
        self.errors = np.zeros(len(matrices))

    def select_half_life(self) -> None:
        """Let the matrix with the lowest recent error predict."""
        self.matrix = self.matrices[int(_leader(self.errors))]

    def learn_row(self, values: list[Array], class_index: int, weight: float) -> None:
        scores = np.array([row_scores(matrix, values) for matrix in self.matrices]).T
        mistakes = normalised(scores, log=False)
        mistakes[class_index] -= 1
        self.errors = self.errors * _ERROR_DECAY + np.square(mistakes).sum(axis=0)
        for matrix in self.matrices:
            matrix.learn_row(values, class_index, weight)
        self.select_half_life()

    def predict_then_learn_block(self, rows: EncodedRows) -> Floats:
        scores = np.stack([predict_then_learn(matrix, rows) for matrix in self.matrices], axis=1)
        leaders = self._leaders_before_each_row(normalised(scores.copy(), log=False), rows.classes)
        self.select_half_life()
        chosen: Floats = np.take_along_axis(scores, leaders[None, None], axis=1)[:, 0]
        return chosen

    def _leaders_before_each_row(self, probabilities: Floats, classes: Indexes) -> Indexes:
        """Also bring `errors` up to date. `probabilities` is classes by matrices by rows."""
        leaders = np.empty(len(classes), np.intp)
        for rows in row_blocks(len(classes), 100 * _ERROR_HALF_LIFE):
            truth = classes[rows] == np.arange(len(probabilities))[:, None, None]
            labelled = classes[rows] >= 0
            losses = np.square(probabilities[:, :, rows] - truth).sum(axis=0) * labelled
            fade = _ERROR_DECAY ** labelled.cumsum()
            after = (self.errors[:, None] + (losses / fade).cumsum(axis=1)) * fade
            leaders[rows] = _leader(np.concatenate([self.errors[:, None], after[:, :-1]], axis=1))
            self.errors = after[:, -1].copy()
        return leaders


def _leader(errors: Floats) -> Indexes:
    """Pick the lowest error. A tie, up to rounding, goes to the longest half-life."""
    first: Indexes = (errors <= errors.min(axis=0) * (1 + 1e-9) + 1e-12).argmax(axis=0)
    return first
