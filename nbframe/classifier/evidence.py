"""What the estimators say of some rows, before it is combined."""

from collections.abc import Iterator

import numpy as np

from nbframe.arrays import Floats
from nbframe.classifier.coded import Coded
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.scoring import quietly, table_scores


class Evidence:
    """The argument of `NaiveBayes.combine`. Nothing is computed until it is asked for."""

    def __init__(self, matrix: Matrix, coded: Coded) -> None:
        self._matrix, self._coded = matrix, coded

    def __len__(self) -> int:
        return len(self._coded.classes)

    @property
    def prior(self) -> Floats:
        """The class estimator's probability of each class."""
        table = self._matrix.class_table
        return table.shares(table.class_weights())

    def scores(self) -> Floats:
        """Return Naive Bayes' log scores, classes by rows, with the best class's at 0."""
        return table_scores(self._matrix, self._coded)

    def probabilities(self) -> Iterator[tuple[str, Floats]]:
        """Yield each attribute's name and probabilities, classes by rows, in the header's order.

        They are 1 where the value is missing, unknown or outside the estimator's support.
        """
        for name, (index, attribute) in self._matrix.places.items():
            table = self._matrix.tables[index]
            values = self._coded.parts[index].read(slice(attribute, attribute + 1))
            usable, ask = table.usable(values), quietly(table.probabilities)
            if usable is None:
                yield name, ask(np.array([[attribute]]), values)[:, 0]
                continue
            answers = np.ones((len(table.classes), len(self)))
            if usable.any():
                answers[:, usable[0]] = ask(np.array([[attribute]]), values[:, usable[0]])[:, 0]
            yield name, answers
