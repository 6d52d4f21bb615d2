"""Why a row got its class."""

from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.scoring import (
    SOUND,
    log_prior,
    present_classes,
    quietly,
    row_scores,
    weighed,
)
from nbframe.text import aligned, value_text


@attrs.frozen(eq=False)
class Explanation:
    """Log terms by class: `prior`, and `evidence[name]` for each attribute in use.

    Their sum is the log of the predicted distribution, up to the constant that normalises it.
    """

    classes: tuple[str, ...]
    prior: Floats
    evidence: dict[str, Floats]
    values: dict[str, Any]
    probabilities: Floats

    @property
    def prediction(self) -> str:
        """The most probable class."""
        return self.classes[self._top_two[0]]

    @property
    def runner_up(self) -> str:
        """The second most probable class, or the only one."""
        return self.classes[self._top_two[1]]

    @property
    def prior_log_odds(self) -> float:
        """The prior's evidence for the prediction against the runner-up."""
        return _log_odds(self.prior, *self._top_two)

    def ranked(self) -> list[tuple[str, float]]:
        """List each attribute's log odds for the prediction against the runner-up.

        The largest come first, whichever class they favour.
        """
        top_two = self._top_two
        odds = [(name, _log_odds(terms, *top_two)) for name, terms in self.evidence.items()]
        return sorted(odds, key=lambda pair: -abs(pair[1]))

    @property
    def _top_two(self) -> tuple[int, int]:
        first = int(self.probabilities.argmax())
        # By the logs, since the losers' probabilities may all round to 0.
        order = np.argsort(-sum(self.evidence.values(), self.prior), kind="stable").tolist()
        return first, next((index for index in order if index != first), first)

    def __str__(self) -> str:
        rows = [
            [name, value_text(self.values.get(name)), f"{odds:+.3f}"]
            for name, odds in self.ranked()
        ]
        rows.append(["(prior)", "", f"{self.prior_log_odds:+.3f}"])
        title = f"{self.prediction} ({self.probabilities.max():.1%}) against {self.runner_up}"
        return f"{title}\n{aligned([['attribute', 'value', 'log odds'], *rows], left=2)}"


def _log_odds(terms: Floats, first: int, second: int) -> float:
    return 0.0 if terms[first] == terms[second] else float(terms[first] - terms[second])


@quietly
def explained_terms(matrix: Matrix, values: list[Array]) -> tuple[Floats, dict[str, Floats]]:
    """Split one row's scores into the prior's terms and each attribute's."""
    weights = matrix.class_table.class_weights()
    present = present_classes(weights)
    with_rows = np.ones(len(weights), bool) if present is None else present
    prior, by_table = log_prior(matrix, weights), []
    for table, own, exponents in zip(matrix.tables, values, matrix.exponents, strict=True):
        terms = table.log_terms(table.indexes, own)
        best = terms[with_rows].max(axis=0)
        # Terms are shown as the estimators gave them, unless their size would drown the rest.
        offsets = np.where(np.abs(best) < SOUND, best, 0.0) * exponents
        by_table.append(weighed(terms, exponents, matrix.floor, present) + offsets)
    total = sum((terms.sum(axis=1) for terms in by_table), np.zeros(len(weights)))
    if (total + prior)[with_rows].max() == -np.inf:  # The prior stands.
        return row_scores(matrix, values), {name: np.zeros(len(weights)) for name in matrix.places}
    if present is not None:
        # No attribute speaks of a class without rows; its set share is told as its prior.
        best_score = (total + prior)[present].max()
        prior = np.where(present, prior, best_score + row_scores(matrix, values) - total)
    return prior, {name: by_table[t][:, a] for name, (t, a) in matrix.places.items()}
