"""Per-attribute likelihoods for a batch of rows, before they are combined."""

from collections.abc import Iterator

import numpy as np

from nbframe.arrays import TILE, Array, Floats, Indexes, ignore_float_errors, row_blocks
from nbframe.classifier.encoding.encoded import EncodedRows
from nbframe.classifier.features.batch_scoring import batch_scores
from nbframe.classifier.features.score_parts import split_scores
from nbframe.classifier.learning.memory import Memory


class Evidence:
    """The argument of `NaiveBayes.combine`. Nothing is computed until it is asked for."""

    def __init__(self, memory: Memory, rows: EncodedRows) -> None:
        self._memory, self._matrix, self._rows = memory, memory.matrix, rows

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def prior(self) -> Floats:
        """The class estimator's probability of each class."""
        table = self._matrix.class_table
        return table.shares(table.class_weights)

    def scores(self) -> Floats:
        """Return Naive Bayes' log scores, classes by rows, with the best class's at 0."""
        return self._memory.scores(batch_scores, self._rows)

    def reasons(self, chosen: Indexes) -> tuple[Indexes, Floats, Floats]:
        """Explain a chosen class for each row, as `NaiveBayes.explain` does for one row.

        Return each row's runner-up, the attributes' log odds against it (attributes by rows, in
        the header's order), and the prior's log odds.
        """
        scores = self.scores()
        order = np.argsort(-scores, axis=0, kind="stable")[:2]
        rivals = np.where(order[0] == chosen, order[-1], order[0])
        odds, prior_odds = np.empty((len(self._matrix.places), len(self))), np.empty(len(self))
        for rows in row_blocks(len(self), 16 * TILE // max(len(odds) * len(scores), 1)):
            parts = split_scores(self._memory, self._rows.sliced(rows), scores[:, rows])
            odds[:, rows] = _log_odds(parts.terms, chosen[rows], rivals[rows])
            prior_odds[rows] = _log_odds(parts.prior, chosen[rows], rivals[rows])
        return rivals, odds, prior_odds

    def values(self, name: str) -> Array:
        """Return an attribute's values as its estimators take them. NaN or None is missing."""
        index, attribute = self._matrix.places[name]
        values: Array = self._rows.columns[index].read(slice(attribute, attribute + 1))[0]
        return values

    def probabilities(self) -> Iterator[tuple[str, Floats]]:
        """Yield each attribute's name and probabilities, classes by rows, in the header's order.

        They are 1 where the value is missing, unknown or outside the estimator's support.
        """
        for name in self._matrix.places:
            (table, attribute), values = self._matrix.find(name), self.values(name)[None]
            usable, score = table.usable(values), ignore_float_errors(table.probabilities)
            if usable is None:
                yield name, score(np.array([[attribute]]), values)[:, 0]
                continue
            answers = np.ones((len(table.classes), len(self)))
            if usable.any():
                answers[:, usable[0]] = score(np.array([[attribute]]), values[:, usable[0]])[:, 0]
            yield name, answers


@ignore_float_errors
def _log_odds(logs: Floats, chosen: Indexes, rivals: Indexes) -> Floats:
    """Subtract each row's rival's logs from its chosen class's. Rows are the last axis."""
    each = np.arange(len(chosen))
    first, second = logs[chosen, ..., each], logs[rivals, ..., each]
    return np.where(first == second, 0.0, first - second).T
