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
    ignore_float_errors,
    row_blocks,
)
from nbframe.classifier.encoding.encoded import EncodedRows
from nbframe.classifier.learning.forgetting import decay_of
from nbframe.classifier.learning.memory import Memory
from nbframe.classifier.learning.predict_then_learn import predict_then_learn
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.scoring import normalised, row_scores, without_near_ties

HALF_LIVES = (math.inf, 1000.0, 100.0, 10.0)
_ERROR_HALF_LIFE = 100
_ERROR_DECAY = decay_of(_ERROR_HALF_LIFE)


# The leader's share of the answer is this, plus its part of the rest, which all matrices share.
_LEADER_SHARE = 0.8
_LOG_SHARES = np.log(
    _LEADER_SHARE * np.eye(len(HALF_LIVES)) + (1 - _LEADER_SHARE) / len(HALF_LIVES)
)


class AutoMemory(Memory):
    """A matrix for each of `HALF_LIVES`. `matrix` is the *leader*: it has the lowest recent error.

    The answer is mostly the leader's. The others' part keeps it from being sure and wrong when
    the leader is out of date, as it is when labels come late.
    """

    def __init__(self, matrices: list[Matrix], online: bool) -> None:
        super().__init__(matrices, online)
        #: Each matrix's squared error, summed over rows that fade.
        self.errors, self.leader = np.zeros(len(matrices)), 0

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

    def scores(self, score: Callable[..., Floats], rows: object) -> Floats:
        each = np.stack([score(matrix, rows) for matrix in self.matrices], axis=1)
        log_shares = _LOG_SHARES[self.leader]
        return _blended(each, log_shares if each.ndim == 2 else log_shares[:, None])

    def learn_row(self, values: list[Array], class_index: int, weight: float) -> None:
        scores = np.array([row_scores(matrix, values) for matrix in self.matrices]).T
        mistakes = normalised(scores, log=False)
        mistakes[class_index] -= 1
        self.errors = self.errors * _ERROR_DECAY + class_sum(np.square(mistakes))
        super().learn_row(values, class_index, weight)
        self.select_half_life()

    def predict_then_learn_block(self, rows: EncodedRows) -> Floats:
        each = [
            predict_then_learn(matrix, rows, self.online.get(matrix)) for matrix in self.matrices
        ]
        scores = np.stack(each, axis=1)
        leaders = self._leaders_before_each_row(normalised(scores.copy(), log=False), rows.classes)
        self.select_half_life()
        return _blended(scores, _LOG_SHARES[:, leaders])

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


@ignore_float_errors
def _blended(scores: Floats, log_shares: Floats) -> Floats:
    """Mix the matrices' probabilities (axis 1). Logarithms keep the tails from underflowing."""
    logs = scores + (log_shares - np.log(class_sum(np.exp(scores))))
    largest = np.maximum(np.maximum.reduce(logs, axis=1), -1e300)
    mixed = largest + np.log(np.add.reduce(np.exp(logs - largest[:, None]), axis=1))
    mixed -= class_max(mixed)
    return without_near_ties(mixed)


def _leader(errors: Floats) -> Indexes:
    """Pick the lowest error. A tie, up to rounding, goes to the longest half-life."""
    first: Indexes = (errors <= errors.min(axis=0) * (1 + 1e-9) + 1e-12).argmax(axis=0)
    return first
