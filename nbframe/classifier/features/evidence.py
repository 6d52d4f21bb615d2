"""Per-attribute likelihoods for a batch of rows, before they are combined."""

from collections.abc import Iterator

import numpy as np

from nbframe.arrays import TILE, Array, Floats, Indexes, ignore_float_errors, row_blocks
from nbframe.classifier import scoring
from nbframe.classifier.encoding.encoded import EncodedRows
from nbframe.classifier.features.batch_scoring import batch_scores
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

    @ignore_float_errors
    def reasons(self, chosen: Indexes) -> tuple[Indexes, Floats, Floats]:
        """Explain a chosen class for each row, as `NaiveBayes.explain` does for one row.

        Return each row's runner-up, the attributes' log odds against it (attributes by rows, in
        the header's order), and the prior's log odds.
        """
        matrix, scores = self._matrix, self.scores()
        order = np.argsort(-scores, axis=0, kind="stable")[:2]
        rivals = np.where(order[0] == chosen, order[-1], order[0])

        def log_odds(terms: Floats, rows: slice) -> Floats:
            each = np.arange(terms.shape[-1])
            first, second = terms[chosen[rows], ..., each], terms[rivals[rows], ..., each]
            return np.where(first == second, 0.0, first - second).T

        log_prior = scoring.log_prior(matrix, matrix.class_table.class_weights)[:, None]
        odds = np.empty((len(matrix.places), len(self)))
        for rows in row_blocks(len(self), 16 * TILE // max(len(odds) * len(scores), 1)):
            odds[:, rows] = log_odds(self._weighted_terms(rows, log_prior), rows)
        # The prior is what is left of the scores, which also holds for a class without rows.
        explained, everything = odds.sum(axis=0), slice(None)
        left = log_odds(scores, everything) - explained
        plain = log_odds(np.broadcast_to(log_prior, scores.shape), everything)
        return rivals, odds, np.where(abs(explained) < scoring.LARGEST_ACCURATE_SUM, left, plain)

    def _weighted_terms(self, rows: slice, log_prior: Floats) -> Floats:
        """Return classes by attributes by rows. They are 0 for a row that rules out every class."""
        matrix = self._matrix
        present = scoring.classes_with_rows(matrix.class_table.class_weights)
        terms = np.empty((len(log_prior), len(matrix.places), len(self._rows.classes[rows])))
        order = np.sort(np.concatenate([[], *(table.positions for table in matrix.tables)]))
        for table, columns, exponents in zip(
            matrix.tables, self._rows.columns, matrix.exponents, strict=True
        ):
            logs = table.log_terms(table.indexes[:, None], columns.read(rows=rows))
            terms[:, order.searchsorted(table.positions)] = scoring.weighted_relative_terms(
                logs, exponents[..., None], matrix.floor, present
            )
        totals = terms.sum(axis=1) + log_prior
        terms[..., (totals if present is None else totals[present]).max(axis=0) == -np.inf] = 0
        return terms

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
