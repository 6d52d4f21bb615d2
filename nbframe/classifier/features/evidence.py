"""Per-attribute likelihoods for a batch of rows, before they are combined."""

from collections.abc import Iterator

import numpy as np

from nbframe.arrays import Array, Floats, ignore_float_errors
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
