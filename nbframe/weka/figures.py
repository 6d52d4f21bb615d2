"""Predictions on test rows, and the figures that Weka derives from them."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nbframe.arrays import Floats, Indexes
from nbframe.data import Instances
from nbframe.data.label_index import actual_classes
from nbframe.errors import DataError, listed, shown
from nbframe.evaluation.metrics import confusion, ranked_counts, ratio, roc_area
from nbframe.weka.classifier import NaiveBayes


class Predictions(NamedTuple):
    """One model's predictions for one test table or fold. A missing class is -1."""

    probabilities: Floats
    actual: Indexes
    weights: Floats
    #: The training rows' class shares, which the relative errors compare with.
    prior: Floats

    @classmethod
    def of(cls, model: NaiveBayes, test: Instances, train: Instances | None) -> "Predictions":
        """Predict the test rows. The training rows of a loaded model are unknown."""
        classes, name = model.classes, model.class_name
        actual, unseen = actual_classes(test, name, classes)
        if unseen:
            raise DataError(
                f"the test data has {listed(unseen)} for the class {shown(name)}, and the model "
                f"only {listed(classes)}. Declare the same labels in both files."
            )
        counts = np.ones(len(classes))
        if train is not None:
            training_classes = actual_classes(train, name, classes)[0]
            by_class = np.bincount(training_classes + 1, train.weights, len(classes) + 1)
            counts += by_class[1 : len(classes) + 1]  # Without missing and unknown classes.
        prior = counts / counts.sum()
        return cls(model.distributions_for_instances(test), actual, test.weights, prior)


class Figures:
    """Weka's figures for one test table, or for all folds together. 0 / 0 is NaN."""

    def __init__(self, predictions: Sequence[Predictions]) -> None:
        self.predictions = predictions
        self.probabilities = np.concatenate([fold.probabilities for fold in predictions])
        self.actual = np.concatenate([fold.actual for fold in predictions])
        self.weights = np.concatenate([fold.weights for fold in predictions])
        known, predicted = self.actual >= 0, self.probabilities.argmax(axis=1)
        classes = self.probabilities.shape[1]
        self.matrix = confusion(predicted, self.actual, self.weights * known, classes)
        self.total, self.unknown = self.weights[known].sum(), self.weights[~known].sum()
        self.correct = self.weights[predicted == self.actual].sum()
        self.incorrect = self.weights[known & (predicted != self.actual)].sum()

    @property
    def kappa(self) -> float:
        """Cohen's kappa. As in Weka, it is 1 if the agreement expected by chance is 1."""
        chance = ratio(self.matrix.sum(axis=0) @ self.matrix.sum(axis=1), self.total**2)
        return float((self.correct / self.total - chance) / (1 - chance)) if chance < 1 else 1.0

    @cached_property
    def errors(self) -> Floats:
        """The mean absolute and the root mean squared error."""
        return self._errors([fold.probabilities for fold in self.predictions])

    @property
    def relative_errors(self) -> Floats:
        """Both errors as percentages of a baseline that predicts the training class shares."""
        return ratio(100 * self.errors, self._errors([fold.prior for fold in self.predictions]))

    def _errors(self, per_fold: list[Floats]) -> Floats:
        sums, classes = np.zeros(2), len(self.matrix)
        for fold, predicted in zip(self.predictions, per_fold, strict=True):
            misses = np.abs(predicted - (fold.actual[:, None] == np.arange(classes)))
            weights = fold.weights * (fold.actual >= 0)
            sums += [(weights @ misses).sum(), (weights @ misses**2).sum()]
        return ratio(sums, classes * self.total) ** [1, 0.5]

    def by_class(self) -> dict[str, Floats]:
        """Return each figure for every class, then their average weighted by actual class."""
        matrix, others = self.matrix, 1 - np.eye(len(self.matrix))
        hits, wrong = matrix.diagonal(), matrix * others
        false_positives, false_negatives = wrong.sum(axis=0), wrong.sum(axis=1)
        true_negatives = (others * (others @ matrix)).sum(axis=1)
        actual, predicted = hits + false_negatives, hits + false_positives
        recall, precision = ratio(hits, actual), ratio(hits, predicted)
        f_measure = ratio(2 * precision * recall, precision + recall)
        actual_negatives = true_negatives + false_positives
        mcc = ratio(
            hits * true_negatives - false_positives * false_negatives,
            np.sqrt(predicted * actual * actual_negatives * (true_negatives + false_negatives)),
        )
        areas = np.array([self._areas(index) for index in range(len(matrix))])
        figures = {
            "TP Rate": recall,
            "FP Rate": ratio(false_positives, actual_negatives),
            "Precision": precision,
            "Recall": recall,
            "F-Measure": np.where(precision + recall == 0, 0.0, f_measure),
            "MCC": mcc,
            "ROC Area": areas[:, 0],
            "PRC Area": areas[:, 1],
        }
        return {
            name: np.append(values, ratio(sum((values * actual)[actual > 0]), sum(actual)))
            for name, values in figures.items()
        }

    def _areas(self, class_index: int) -> tuple[float, float]:
        # A row without a class is a negative for every class.
        positive = self.weights * (self.actual == class_index)
        scores = self.probabilities[:, class_index]
        hits, misses = ranked_counts(scores, positive, self.weights - positive)
        gains = ratio(hits, hits + misses)[1:] * np.diff(hits)
        # Precision is undefined while only rows of weight 0 rank on top. Weka skips one such point.
        gained = np.nansum(gains[:1]) + gains[1:].sum()
        return roc_area(hits, misses), float(ratio(gained, hits[-1]))
