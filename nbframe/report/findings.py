"""Extra analysis for the report page: the most informative attributes, and the worst mistakes."""

from typing import NamedTuple

import numpy as np

from nbframe.arrays import Floats, Indexes, row_blocks
from nbframe.classifier.building import build_from_table
from nbframe.classifier.explanation import Explanation
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.classifier.weights import affordable, floored_terms, held_out_terms
from nbframe.data import Instances
from nbframe.errors import DataError
from nbframe.estimators.tables.table import TILE
from nbframe.evaluation.holdout import built_quietly
from nbframe.evaluation.metrics import Evaluation
from nbframe.report.plots import top_predictions

# The terms are also tried scaled down, so that an overconfident attribute (text) is not underrated.
_TEMPERATURES = (1.0, 0.5, 0.2)


class Mistake(NamedTuple):
    """A row's index, its true class, and the explanation of its wrong prediction."""

    row_index: int
    actual: str
    explanation: Explanation


def is_cross_validation(evaluation: Evaluation) -> bool:
    """Tell whether each fold of the rows was predicted by a model of its own."""
    return evaluation.fold is not None and bool(evaluation.fold.any())


def confident_mistakes(
    evaluation: Evaluation, model: NaiveBayes, data: Instances, most: int
) -> list[Mistake]:
    """Explain the wrong predictions that had the highest probabilities."""
    confidence, right, weights = top_predictions(evaluation)
    actual, fold = np.asarray(evaluation.actual), np.asarray(evaluation.fold)
    wrong = np.flatnonzero((weights > 0) & ~right)
    # If several confidences round to 1, the true class's probability breaks the tie.
    probabilities = np.asarray(evaluation.probabilities)
    true_class_values = probabilities[wrong, actual[wrong]]
    rows = wrong[np.lexsort((true_class_values, -confidence[wrong]))[:most]]
    explanations: dict[int, Explanation] = {}
    for index in np.unique(fold[rows]):
        tested = model
        if is_cross_validation(evaluation):
            tested = built_quietly(model, data[fold != index])
        explanations |= {row: tested.explain(data[row]) for row in rows[fold[rows] == index]}
    for row, explanation in explanations.items():
        own = explanation.probabilities
        if (
            len(own) > probabilities.shape[1]
            or abs(own - probabilities[row, : len(own)]).max() > 1e-4
        ):
            raise DataError(
                f"{data.place(row)}: the model's prediction differs from the evaluation's. "
                "Give the report the same model, unchanged, and seed any estimator that is random."
            )
    return [Mistake(int(row), evaluation.classes[actual[row]], explanations[row]) for row in rows]


def ranked_attributes(
    evaluation: Evaluation, model: NaiveBayes, data: Instances, learned: bool
) -> list[tuple[str, float]]:
    """List the share of the class's entropy that each attribute removes alone, largest first.

    It is measured on a sample of rows. If the model has `learned` them, they are held out in
    inner folds, because an ID would otherwise seem to predict the class perfectly.
    """
    with model.learner as learner:
        names, most = affordable(learner, data)
        if not names:
            return []
        if learned:
            held_out = held_out_terms(learner, build_from_table, data, names, most)
            if held_out is None:
                return [(name, 0.0) for name in names]
            terms, _, classes, weights = held_out
        else:
            actual = np.asarray(evaluation.actual)
            rows = np.flatnonzero((actual >= 0) & (actual < len(model.classes)))
            rows = np.random.default_rng(0).permutation(rows[data.weights[rows] > 0])[:most]
            terms = floored_terms(learner, data[rows], names)
            classes, weights = actual[rows], data.weights[rows]
    shares = _entropy_removed(terms[: len(names)], classes, weights).tolist()
    return sorted(zip(names, shares, strict=True), key=lambda pair: -pair[1])


def _entropy_removed(terms: Floats, classes: Indexes, weights: Floats) -> Floats:
    removed = np.zeros(len(terms))
    if len(np.unique(classes)) < 2:
        return removed
    weights = weights / weights.sum()
    prior = np.bincount(classes, weights, terms.shape[1])
    entropy = -weights @ np.log(prior[classes])
    for span in row_blocks(len(terms), TILE // terms[0].size):
        true_class_values = terms[span, classes, np.arange(len(classes))]
        for temperature in _TEMPERATURES:
            gains = temperature * true_class_values - np.log(
                prior @ np.exp(temperature * terms[span])
            )
            removed[span] = np.maximum(removed[span], gains @ weights / entropy)
    return removed
