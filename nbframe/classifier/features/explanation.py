"""Why a row got its class."""

from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Array, Floats, Mask, ignore_float_errors
from nbframe.classifier import scoring
from nbframe.classifier.features.predicting import some_classes
from nbframe.classifier.features.score_parts import runners_up, split_scores
from nbframe.classifier.features.words import evidence_by_term, largest_first, table_of_terms
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.state import ModelState
from nbframe.data.values import find_label
from nbframe.errors import DataError, listed, shown, suggestion
from nbframe.text import aligned, value_text

_TERMS_SHOWN = 5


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
    #: The class that is explained: the model's decision, or the label that was asked for.
    prediction: str
    #: For each text attribute, its known terms' log evidence. They add up to `evidence[name]`.
    words: dict[str, dict[str, Floats]] = attrs.field(factory=dict)
    #: Which classes have rows, or None if all do. The attributes say nothing about the others.
    _has_rows: Mask | None = attrs.field(default=None, repr=False)

    @property
    def runner_up(self) -> str:
        """The most probable other class that has rows, if there is one."""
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

    def ranked_words(self, name: str) -> list[tuple[str, float]]:
        """List the same for each known term of the text attribute `name`.

        Raise `DataError` if that is not a text attribute in use.
        """
        if name not in self.words:
            raise DataError(
                f"attribute {shown(name)} has no words. Attributes with words: "
                f"{listed(self.words)}." + suggestion(name, self.words)
            )
        top_two = self._top_two
        odds = [(_log_odds(logs, *top_two), term) for term, logs in self.words[name].items()]
        return [(term, each) for each, term in sorted(odds, key=largest_first)]

    @property
    def _top_two(self) -> tuple[int, int]:
        first = self.classes.index(self.prediction)
        # By the logs, since the losers' probabilities may all round to 0.
        scores = sum(self.evidence.values(), self.prior)[:, None]
        return first, int(runners_up(scores, np.array([first]), self._has_rows)[0])

    def __str__(self) -> str:
        rows = []
        for name, odds in self.ranked():
            rows.append([name, value_text(self.values.get(name)), f"{odds:+.3f}"])
            terms = self.ranked_words(name)[:_TERMS_SHOWN] if name in self.words else []
            rows += [["", f"  {value_text(term)}", f"{each:+.3f}"] for term, each in terms]
        rows.append(["(prior)", "", f"{self.prior_log_odds:+.3f}"])
        probability = self.probabilities[self._top_two[0]]
        title = f"{self.prediction} ({probability:.1%}) against {self.runner_up}"
        return f"{title}\n{aligned([['attribute', 'value', 'log odds'], *rows], left=2)}"


def _log_odds(terms: Floats, first: int, second: int) -> float:
    return 0.0 if terms[first] == terms[second] else float(terms[first] - terms[second])


def explain(
    state: ModelState, row: dict[str, Any], probabilities: Floats, label: Any
) -> Explanation:
    """Implement `NaiveBayes.explain`, given the row's predicted probabilities."""
    classes = some_classes(tuple(state.schema.classes))
    if (index := find_label(state.schema.classes, label)) is None:
        raise DataError(
            f"there is no class {shown(label)}. The classes are {listed(classes)}."
            + suggestion(label, classes)
        )
    values, memory = state.encoder.values(row), state.memory
    scores = memory.scores(scoring.row_scores, values)[:, None]
    parts = split_scores(memory, state.encoder.as_rows(row), scores)
    by_attribute = (parts.terms + parts.offsets)[:, :, 0].T
    prior, evidence = parts.prior[:, 0], dict(zip(memory.matrix.places, by_attribute, strict=True))
    words = _words(memory.matrix, values, evidence)
    has_rows = scoring.classes_with_rows(memory.matrix.class_table.class_weights)
    chosen = classes[index]
    return Explanation(classes, prior, evidence, dict(row), probabilities, chosen, words, has_rows)


@ignore_float_errors
def _words(
    matrix: Matrix, values: list[Array], evidence: dict[str, Floats]
) -> dict[str, dict[str, Floats]]:
    """Split each text attribute's evidence among its terms."""
    words, tables = {}, [table_of_terms(table) for table in matrix.tables]
    for name, (t, a) in matrix.places.items():
        if (table := tables[t]) is not None:
            weights = np.broadcast_to(matrix.exponents[t], table.shape)[:, a]
            words[name] = evidence_by_term(table, a, values[t][a], evidence[name], weights)
    return words
