"""Test, then train: evaluation on rows in the order of their arrival."""

from numbers import Integral
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Floats, Indexes, padded
from nbframe.classifier.encoding.inputs import Rows
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.data import Header, Instances, Stream
from nbframe.data.label_index import actual_classes
from nbframe.data.streaming import learn_stream
from nbframe.errors import DataError, listed, shown, warn
from nbframe.evaluation.holdout import in_memory
from nbframe.evaluation.metrics import Evaluation, confusion, fixed, losses, percent, ratio

_FIGURES = ("accuracy", "log_loss", "majority_accuracy", "repeat_accuracy")
_MOST_CURVE_POINTS = 1000


@attrs.frozen(slots=False, eq=False, kw_only=True)
class OnlineEvaluation(Evaluation):
    """An `Evaluation` with two online baselines, figures for the last `window` rows, and a curve.

    The baselines predict the commonest class so far, and the last row's class. `curve` maps
    "rows" and each figure's name to an array, at up to 1,000 evenly spaced points.
    """

    repeat_accuracy: float
    window: int
    window_accuracy: float
    window_log_loss: float
    window_majority_accuracy: float
    window_repeat_accuracy: float
    curve: dict[str, Floats] = attrs.field(repr=False)

    def _figure_names(self) -> list[str]:
        recent = [f"window_{name}" for name in _FIGURES]
        return [*super()._figure_names(), "repeat_accuracy", "window", *recent]

    def summary_rows(self) -> list[list[str]]:
        accuracy, majority, kappa, log_loss = super().summary_rows()
        return [
            ["", "All rows", f"Last {self.window}", ""],
            [*accuracy[:2], percent(self.window_accuracy), accuracy[2]],
            [*majority[:2], percent(self.window_majority_accuracy)],
            [
                "Repeat last label",
                *map(percent, (self.repeat_accuracy, self.window_repeat_accuracy)),
            ],
            kappa,
            [*log_loss[:2], fixed(self.window_log_loss, 4)],
        ]


class Prequential:
    """A test-then-train run, in constant memory, that is given its rows a chunk at a time."""

    def __init__(self, model: NaiveBayes, header: Header, window: int = 1000) -> None:
        if not isinstance(window, int | Integral) or window < 1:
            raise DataError(f"window must be a whole number, 1 row or more, not {shown(window)}.")
        self._fresh = not model.is_built
        if self._fresh:
            model.options.check_names(header, complete=True)
            model.build_classifier(header)
        self.model, self.window, self.rows = model, window, 0
        self._confusion, self._class_weights, self._last = np.zeros((0, 0)), np.zeros(0), -1
        # Running sums of the weight and of each figure, after each of the last rows.
        self._sums = np.zeros((1 + len(_FIGURES), 1))
        self._scored, self._spacing = 0, 1
        self._curve = np.zeros((1 + 2 * len(_FIGURES), 0))

    def step(self, chunk: Instances, position: int | None = None) -> tuple[Floats, Indexes]:
        """Test and train on a chunk, and return its probabilities and true classes.

        `position` is the stream's after it, which the model records.
        """
        with self.model.lock:
            known, trained = (
                len(self.model.classes),
                self.rows or self.model.class_distribution.weight,
            )
            probabilities = self.model.test_then_train(chunk, position)
            actual, _ = actual_classes(chunk, self.model.class_name, self.model.classes)
        if self._fresh and not self.rows:
            self.model.warn_about(chunk)
        elif trained and not self.rows and (actual >= known).sum() == (actual >= 0).sum() > 1:
            classes = self.model.classes
            warn(
                f"the model knew none of these rows' classes, {listed(classes[known:])}, and has "
                f"added them to {listed(classes[:known])}. If they mean the same, relabel them."
            )
        self.rows += len(chunk)
        # A class that only weightless rows have had is not the model's.
        actual[actual >= probabilities.shape[1]] = -1
        counted = actual >= 0
        if not known:  # Before its first class, a model predicts nothing.
            counted &= probabilities.any(axis=1)
        scored = slice(None) if counted.all() else counted
        if len(truth := actual[scored]):
            self._score(probabilities[scored], truth, chunk.weights[scored])
        return probabilities, actual

    def _score(self, probabilities: Floats, actual: Indexes, weights: Floats) -> None:
        classes = probabilities.shape[1]
        predicted = probabilities.argmax(axis=1)
        self._confusion = padded(self._confusion, (classes, classes))
        self._confusion += confusion(predicted, actual, weights, classes)
        figures = [
            np.ones(len(actual)),
            predicted == actual,
            losses(probabilities, actual),
            self._majority(actual, weights, classes) == actual,
            np.append(self._last, actual[:-1]) == actual,
        ]
        self._last = actual[-1]
        sums = (np.array(figures) * weights).cumsum(axis=1) + self._sums[:, -1:]
        self._sums = np.concatenate([self._sums, sums], axis=1)
        before, self._scored = self._scored, self._scored + len(actual)
        while self._scored > _MOST_CURVE_POINTS * self._spacing:
            self._spacing *= 2
            self._curve = self._curve[:, 1::2]
        first = before - before % self._spacing + self._spacing
        points = self._points(np.arange(first, self._scored + 1, self._spacing))
        self._curve = np.concatenate([self._curve, points], axis=1)
        self._sums = self._sums[:, -self.window - 1 :].copy()

    def _majority(self, actual: Indexes, weights: Floats, classes: int) -> Indexes:
        """Return the commonest class before each row."""
        start = padded(self._class_weights, (classes,))
        self._class_weights = start + np.bincount(actual, weights, classes)
        leaders, most = np.zeros(len(actual), np.intp), np.full(len(actual), -1.0)
        for index in np.flatnonzero(self._class_weights >= start.max()):
            own = np.append(start[index], (weights * (actual == index))[:-1]).cumsum()
            leaders[own > most] = index
            np.maximum(most, own, out=most)
        return leaders

    def _points(self, rows: Indexes) -> Floats:
        """Return the overall and the recent figures after these numbers of rows."""
        at = rows - self._scored + self._sums.shape[1] - 1
        overall = self._sums[:, at]
        recent = overall - self._sums[:, np.maximum(at - self.window, 0)]
        return np.vstack([rows, *(ratio(sums[1:], sums[0]) for sums in (overall, recent))])

    def result(self, **table: Any) -> OnlineEvaluation:
        """Return the figures so far."""
        names = ["rows", *_FIGURES, *(f"window_{name}" for name in _FIGURES)]
        now = self._points(np.array([self._scored]))
        curve = np.hstack([self._curve, now]) if self._scored % self._spacing else self._curve
        figures: dict[str, Any] = dict(zip(names[1:], now[1:, 0].tolist(), strict=True))
        del figures["accuracy"]  # It follows from the confusion matrix.
        classes = self.model.classes
        return OnlineEvaluation(
            method="Test, then train",
            class_name=self.model.class_name,
            classes=classes,
            confusion_matrix=padded(self._confusion, (len(classes), len(classes))).copy(),
            window=self.window,
            curve=dict(zip(names, curve, strict=True)),
            **figures,
            **table,
        )


def prequential(model: NaiveBayes, data: Rows, window: int = 1000) -> OnlineEvaluation:
    """Predict each row, then learn it. This trains the model, and builds it if need be.

    A row without a class is predicted, but neither scored nor learned.

    >>> data = Instances.from_arrays([[1.0], [9.0], [2.0], [8.0]], list("abab"))
    >>> prequential(NaiveBayes(), data).correct
    3.0
    """
    if not isinstance(data, Stream):
        data = in_memory(data, model)
        run = Prequential(model, data.header, window)
        probabilities, actual = run.step(data)
        fold = np.zeros(len(data), np.intp)
        return run.result(
            probabilities=probabilities, actual=actual, weights=data.weights, fold=fold
        )
    run = Prequential(model, data.header, window)
    learn_stream(data, run.step, model)
    return run.result()
