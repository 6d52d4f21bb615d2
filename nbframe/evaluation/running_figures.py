"""The figures of a test-then-train run, overall and for recent rows, in constant memory."""

import numpy as np

from nbframe.arrays import Floats, Indexes, padded
from nbframe.evaluation.metrics import confusion, losses, ratio

FIGURES = ("accuracy", "log_loss", "majority_accuracy", "repeat_accuracy")
_MOST_CURVE_POINTS = 1000


class Baselines:
    """Predicts the majority class so far, and the last class. Labels are `delay` rows late."""

    def __init__(self, delay: int) -> None:
        self.delay, self._class_weights, self._last, self._rows = delay, np.zeros(0), -1, 0
        self._pending: Indexes = np.zeros((2, 0), np.intp)

    def predict(self, actual: Indexes, weights: Floats, classes: int) -> Indexes:
        """Return both predictions for each of the next rows. Rows without a class weigh 0."""
        if not len(actual):
            return np.zeros((2, 0), np.intp)
        latest = np.maximum.accumulate(np.where(weights > 0, np.arange(1, len(actual) + 1), 0))
        repeated = np.append(self._last, actual)[np.append(0, latest)]
        undelayed = np.array([self._majority(actual, weights, classes), repeated[:-1]])
        # Until the first label has come, they predict as they do for the first row.
        waiting = min(max(self.delay - self._rows, 0), len(actual))
        before_labels = np.repeat([[0], [-1]], waiting, axis=1)
        predictions = np.concatenate([before_labels, self._pending, undelayed], axis=1)
        self._pending, self._last = predictions[:, len(actual) :], repeated[-1]
        self._rows += len(actual)
        return predictions[:, : len(actual)]

    def _majority(self, actual: Indexes, weights: Floats, classes: int) -> Indexes:
        start = padded(self._class_weights, (classes,))
        self._class_weights = start + np.bincount(np.maximum(actual, 0), weights, classes)
        leaders, most = np.zeros(len(actual), np.intp), np.full(len(actual), -1.0)
        for index in np.flatnonzero(self._class_weights >= start.max()):
            own = np.append(start[index], (weights * (actual == index))[:-1]).cumsum()
            leaders[own > most] = index
            np.maximum(most, own, out=most)
        return leaders


class RunningFigures:
    """A confusion matrix, and running sums for each of `FIGURES`."""

    def __init__(self, window: int) -> None:
        self.window, self.rows, self.confusion = window, 0, np.zeros((0, 0))
        # The sums of the weight and of each figure, after each of the last rows.
        self._sums = np.zeros((1 + len(FIGURES), 1))
        self._curve, self._spacing = np.zeros((1 + 2 * len(FIGURES), 0)), 1

    def add(
        self,
        probabilities: Floats,
        predicted: Indexes,
        baselines: Indexes,
        actual: Indexes,
        weights: Floats,
    ) -> None:
        """Count rows that have a class."""
        classes = probabilities.shape[1]
        self.confusion = padded(self.confusion, (classes, classes))
        self.confusion += confusion(predicted, actual, weights, classes)
        right, loss = predicted == actual, losses(probabilities, actual)
        figures = np.array([np.ones(len(actual)), right, loss, *(baselines == actual)])
        sums = (figures * weights).cumsum(axis=1) + self._sums[:, -1:]
        self._sums = np.concatenate([self._sums, sums], axis=1)
        before, self.rows = self.rows, self.rows + len(actual)
        while self.rows > _MOST_CURVE_POINTS * self._spacing:
            self._spacing *= 2
            self._curve = self._curve[:, 1::2]
        first = before - before % self._spacing + self._spacing
        points = self._points(np.arange(first, self.rows + 1, self._spacing))
        self._curve = np.concatenate([self._curve, points], axis=1)
        self._sums = self._sums[:, -self.window - 1 :].copy()

    def now_and_curve(self) -> tuple[dict[str, float], dict[str, Floats]]:
        """Return the figures as they are now, and at evenly spaced rows, by name."""
        names = ["rows", *FIGURES, *(f"window_{name}" for name in FIGURES)]
        now = self._points(np.array([self.rows]))
        curve = np.hstack([self._curve, now]) if self.rows % self._spacing else self._curve
        figures = dict(zip(names[1:], now[1:, 0].tolist(), strict=True))
        return figures, dict(zip(names, curve, strict=True))

    def _points(self, rows: Indexes) -> Floats:
        """Return the overall and the recent figures after these numbers of rows."""
        places = rows - self.rows + self._sums.shape[1] - 1
        overall = self._sums[:, places]
        recent = overall - self._sums[:, np.maximum(places - self.window, 0)]
        return np.vstack([rows, *(ratio(sums[1:], sums[0]) for sums in (overall, recent))])
