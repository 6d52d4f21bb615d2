"""`half_life="auto"`: several matrices forget at different rates, and the best one leads."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from nbframe.arrays import (
    Array,
    Floats,
    Indexes,
    class_max,
    class_sum,
    everywhere,
    row_blocks,
)
from nbframe.classifier.encoding.encoded import EncodedRows
from nbframe.classifier.learning.forgetting import decay_of
from nbframe.classifier.learning.memory import Memory
from nbframe.classifier.learning.predict_then_learn import predict_then_learn
from nbframe.classifier.learning.side_by_side import SideBySide
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.scoring import normalised, row_scores, without_near_ties
from nbframe.estimators.statistics.counts import NEGLIGIBLE

HALF_LIVES = (math.inf, 1000.0, 100.0, 10.0)
_ERROR_HALF_LIFE = 100
_ERROR_DECAY = np.array(decay_of(_ERROR_HALF_LIFE))
_ONE = np.array(1.0)

# The leader's share of the answer is this, plus its part of the rest, which all matrices share.
_LEADER_SHARE = 0.8
_SHARES = _LEADER_SHARE * np.eye(len(HALF_LIVES)) + (1 - _LEADER_SHARE) / len(HALF_LIVES)


class AutoMemory(Memory):
    """A matrix for each of `HALF_LIVES`. `matrix` is the *leader*: it has the lowest recent error.

    The answer is mostly the leader's. The others' part keeps it from being sure and wrong when
    the leader is out of date, as it is when labels come late.
    """

    def __init__(self, matrices: list[Matrix], online: bool) -> None:
        super().__init__(matrices, online)
        #: Each matrix's squared error, summed over rows that fade.
        self.errors, self.leader = np.zeros(len(matrices)), 0
        self._side_by_side: SideBySide | None = None

    def resize(self) -> None:
        super().resize()
        self._side_by_side = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_side_by_side": None}  # Copies of its views would not be views.

    def _together(self) -> SideBySide | None:
        if self._side_by_side is None or not self._side_by_side.is_current():
            suits = SideBySide.suits(self.matrix)
            self._side_by_side = SideBySide(self.matrices) if suits else None
        return self._side_by_side

    def _row_scores(self, values: list[Array]) -> Floats:
        if together := self._together():
            return together.scores(values)
        if self.online:
            return np.array([each.row_scores(values) for each in self.online.values()]).T
        return np.array([row_scores(matrix, values) for matrix in self.matrices]).T

    def select_half_life(self) -> None:
        """Make the matrix with the lowest recent error the leader."""
        self.leader = int(_leader(self.errors))
        self.matrix = self.matrices[self.leader]

    def get_state(self) -> dict[str, Any]:
        return super().get_state() | {"errors": self.errors}

    def set_state(self, state: dict[str, Any]) -> None:
        super().set_state(state)
        self.errors = state["errors"]
        self.select_half_life()

    def scores(self, score: Callable[..., Floats], rows: Any) -> Floats:
        if score is row_scores:
            return _blended(self._row_scores(rows), _SHARES[self.leader])
        each = np.stack([score(matrix, rows) for matrix in self.matrices], axis=1)
        return _blended(each, _SHARES[self.leader, :, None])

    def learn_row(self, values: list[Array], class_index: int, weight: float) -> None:
        mistakes = normalised(self._row_scores(values).copy(), log=False)
        mistakes[class_index] -= _ONE
        self.errors = self.errors * _ERROR_DECAY + class_sum(np.square(mistakes))
        if self._side_by_side:
            self._side_by_side.learn_row(values, class_index, weight)
        else:
            super().learn_row(values, class_index, weight)
        self.select_half_life()

    def predict_then_learn_block(self, rows: EncodedRows) -> Floats:
        self._side_by_side = None
        each = [
            predict_then_learn(matrix, rows, self.online.get(matrix)) for matrix in self.matrices
        ]
        scores = np.stack(each, axis=1)
        leaders = self._leaders_before_each_row(normalised(scores.copy(), log=False), rows.classes)
        self.select_half_life()
        return _blended(scores, _SHARES[:, leaders])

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


def _blended(scores: Floats, shares: Floats) -> Floats:
    """Mix the matrices' probabilities (axis 1), and return the result as scores."""
    unscaled = np.exp(scores)
    shares = shares / class_sum(unscaled)
    mixed = unscaled.dot(shares) if scores.ndim == 2 else (unscaled * shares).sum(axis=1)
    if everywhere(mixed > NEGLIGIBLE):
        logs = np.log(mixed)
    else:  # Logarithms keep the tails from underflowing.
        logs = np.logaddexp.reduce(scores + np.log(shares), axis=1)
    logs -= class_max(logs)
    return without_near_ties(logs)


def _leader(errors: Floats) -> Indexes:
    """Pick the lowest error. A tie, up to rounding, goes to the longest half-life."""
    first: Indexes = (errors <= -class_max(-errors) * (1 + 1e-9) + 1e-12).argmax(axis=0)
    return first
