"""Find and explain the most confident mistakes, for the report page."""

from typing import NamedTuple

import numpy as np

from nbframe.classifier.features.explanation import Explanation
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.data import Instances
from nbframe.errors import DataError
from nbframe.evaluation.holdout import built_without_warnings
from nbframe.evaluation.metrics import Evaluation, evaluated_rows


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
    """Explain the most confident mistakes, taken in turn from each pair of classes."""
    probabilities, actual, weights = evaluated_rows(evaluation)
    predicted, fold = evaluation.predicted, np.asarray(evaluation.fold)
    wrong = np.flatnonzero((weights > 0) & (predicted != actual))
    wrong = wrong[np.argsort(-evaluation.log_odds[wrong, predicted[wrong]], kind="stable")]
    pairs = actual[wrong] * len(evaluation.classes) + predicted[wrong]
    by_pair, turns = np.argsort(pairs, kind="stable"), np.empty(len(wrong), np.intp)
    turns[by_pair] = np.arange(len(wrong)) - pairs[by_pair].searchsorted(pairs[by_pair])
    rows = wrong[np.argsort(turns, kind="stable")[:most]]
    explanations: dict[int, Explanation] = {}
    for index in np.unique(fold[rows]):
        tested = model
        if is_cross_validation(evaluation):
            tested = built_without_warnings(model, data[fold != index])
        explanations |= {row: tested.explain(data[row]) for row in rows[fold[rows] == index]}
    for row, explanation in explanations.items():
        own = explanation.probabilities
        if (
            len(own) > probabilities.shape[1]
            or explanation.prediction != evaluation.classes[predicted[row]]
            or abs(own - probabilities[row, : len(own)]).max() > 1e-4
        ):
            raise DataError(
                f"{data.place(row)}: the model's prediction differs from the evaluation's. "
                "Give the report the same model, unchanged, and seed any estimator that is random."
            )
    return [Mistake(int(row), evaluation.classes[actual[row]], explanations[row]) for row in rows]
