"""Extra analysis for the report page: the most informative attributes, and the worst mistakes."""

from typing import NamedTuple

import numpy as np

from nbframe.classifier.features.explanation import Explanation
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.data import Instances
from nbframe.errors import DataError
from nbframe.evaluation.holdout import built_quietly
from nbframe.evaluation.metrics import Evaluation
from nbframe.report.plots import top_predictions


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
