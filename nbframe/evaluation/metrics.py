"""The figures of an evaluation."""

from functools import cached_property
from typing import Any, Literal

import attrs
import numpy as np

from nbframe.arrays import Floats, Indexes, ignore_float_errors
from nbframe.classifier.features.costs import cost_matrix, decisions
from nbframe.errors import DataError
from nbframe.text import aligned, html_table, value_text

_SMALLEST_PROBABILITY = 1e-15
_WIDEST_CONFUSION_MATRIX = 40


def losses(probabilities: Floats, actual: Indexes) -> Floats:
    """Return each row's log loss. For a row without a class, it is meaningless."""
    of_true_class = np.take_along_axis(probabilities, actual[:, None], axis=1)[:, 0]
    each: Floats = -np.log(np.maximum(of_true_class, _SMALLEST_PROBABILITY))
    return each


def confusion(predicted: Indexes, actual: Indexes, weights: Floats, classes: int) -> Floats:
    """Sum weights by true and predicted class. Rows without a class must have no weight."""
    cells = np.maximum(actual, 0) * classes + predicted
    return np.bincount(cells, weights, classes**2).reshape(classes, classes).astype(np.float64)


def ranked_counts(scores: Floats, positive: Floats, negative: Floats) -> tuple[Floats, Floats]:
    """Return the positive and negative weight at or above each distinct score, from the top.

    Both start with a 0, for a threshold above all scores.
    """
    order = np.argsort(scores)[::-1]
    ordered = scores[order]
    ends = np.flatnonzero(np.append(ordered[1:] != ordered[:-1], True)[: len(order)])
    hits, misses = (np.append(0.0, each[order].cumsum()[ends]) for each in (positive, negative))
    return hits, misses


def roc_area(hits: Floats, misses: Floats) -> float:
    """Return the area under the curve of `ranked_counts`; ties count half."""
    return float(ratio(np.trapezoid(hits, misses), hits[-1] * misses[-1]))


def pr_area(hits: Floats, misses: Floats) -> float:
    """Return the average precision of `ranked_counts`: each step in recall times its precision."""
    precision = np.nan_to_num(ratio(hits, hits + misses))
    return float(ratio(np.diff(hits) @ precision[1:], hits[-1]))


@ignore_float_errors
def log_odds(logs: Floats) -> Floats:
    """Turn log probabilities, rows by classes, into each class's log odds against the rest."""
    odds: Floats = logs - np.log1p(-np.exp(logs))
    # For the best class, 1 - p may round to 0. The sum of the other classes stays accurate.
    winners = np.arange(len(logs)), logs.argmax(axis=1)
    others = logs.copy()
    others[winners] = -np.inf
    second = np.fmax(others.max(axis=1, keepdims=True), -1e300)
    odds[winners] = logs[winners] - second[:, 0] - np.log(np.exp(others - second).sum(axis=1))
    return np.where(logs > -np.inf, odds, -np.inf)


def ratio(part: Any, whole: Any) -> Floats:
    """Divide, with NaN for 0 / 0."""
    shares: Floats = np.asarray(part) / np.where(np.asarray(whole) > 0, whole, np.nan)
    return shares


@attrs.frozen(slots=False, eq=False, kw_only=True)
class Evaluation:
    """How well a model predicted. Counts are sums of weights; rows without a class are left out.

    `confusion_matrix` has true classes in its rows. `precision`, `recall`, `f_measure`, `roc_area`
    and `pr_area` are arrays in the order of `classes`, with NaN for 0 / 0. For a table,
    `probabilities`, `log_probabilities`, `actual` (class indexes, -1 for missing), `weights` and
    `fold` are in row order; for a stream they are None. After repeated cross-validation, `runs`
    has each repeat's evaluation, the figures are their means, and the rows are the first one's.
    """

    method: str
    class_name: str
    classes: tuple[str, ...]
    confusion_matrix: Floats = attrs.field(repr=False)
    log_loss: float
    majority_accuracy: float
    unseen_labels: dict[str, float] = attrs.field(factory=dict)
    probabilities: Floats | None = attrs.field(default=None, repr=False)
    actual: Indexes | None = attrs.field(default=None, repr=False)
    weights: Floats | None = attrs.field(default=None, repr=False)
    fold: Indexes | None = attrs.field(default=None, repr=False)
    log_probabilities: Floats | None = attrs.field(default=None, repr=False)
    costs: dict[str, Any] | None = None
    runs: tuple["Evaluation", ...] = attrs.field(default=(), repr=False)

    @property
    def total(self) -> float:
        """The weight of all rows that have a class."""
        return float(self.confusion_matrix.sum())

    @property
    def correct(self) -> float:
        """The weight of the rows that were classified correctly."""
        return float(self.confusion_matrix.trace())

    @property
    def accuracy(self) -> float:
        """The share that was classified correctly, from 0 to 1."""
        return float(ratio(self.correct, self.total))

    @property
    def accuracy_std(self) -> float:
        """The standard deviation of the accuracy over all folds. NaN without cross-validation."""
        by_fold = () if self.fold is None else self.by_fold("accuracy")
        return float(np.std(by_fold, ddof=1)) if len(by_fold) > 1 else np.nan

    @property
    def mean_cost(self) -> float:
        """The mean cost per row. Without `costs`, every mistake costs 1."""
        costs = self.confusion_matrix * cost_matrix(self.costs, self.classes)
        return float(ratio(costs.sum(), self.total))

    @property
    def baseline_cost(self) -> float:
        """The mean cost of always predicting the one class for which that is cheapest."""
        costs = self.confusion_matrix.sum(axis=1) @ cost_matrix(self.costs, self.classes)
        return float(ratio(costs.min(initial=np.inf), self.total))

    @property
    def kappa(self) -> float:
        """Cohen's kappa: 0 is agreement by chance, and 1 is perfect."""
        matrix = ratio(self.confusion_matrix, self.total)
        chance = float(matrix.sum(axis=0) @ matrix.sum(axis=1))
        return 1.0 if chance >= 1 else (self.accuracy - chance) / (1 - chance)

    @property
    def precision(self) -> Floats:
        """For each class, the share of its predictions that were right."""
        return ratio(self.confusion_matrix.diagonal(), self.confusion_matrix.sum(axis=0))

    @property
    def recall(self) -> Floats:
        """For each class, the share of its rows that were found."""
        return ratio(self.confusion_matrix.diagonal(), self.confusion_matrix.sum(axis=1))

    @property
    def f_measure(self) -> Floats:
        """For each class, the harmonic mean of precision and recall."""
        matrix = self.confusion_matrix
        return ratio(2 * matrix.diagonal(), matrix.sum(axis=0) + matrix.sum(axis=1))

    @property
    def roc_area(self) -> Floats:
        """For each class against the rest, the area under the ROC curve. NaN for a stream."""
        return self._areas[:, 0]

    @property
    def pr_area(self) -> Floats:
        """For each class, the area under its precision-recall curve. NaN for a stream."""
        return self._areas[:, 1]

    @cached_property
    def _areas(self) -> Floats:
        areas = np.full((len(self.classes), 2), np.nan)
        if self.runs:
            areas[:] = np.mean([run._areas for run in self.runs], axis=0)
        elif self.probabilities is not None:
            for index in range(len(self.classes)):
                counts = self.roc_counts(index)
                areas[index] = roc_area(*counts), pr_area(*counts)
        return areas

    @cached_property
    def log_odds(self) -> Floats:
        """Each class against the rest, rows by classes. Unlike probabilities, these rarely tie."""
        if self.log_probabilities is not None:
            return log_odds(self.log_probabilities)
        with np.errstate(divide="ignore"):
            return log_odds(np.log(evaluated_rows(self)[0]))

    @cached_property
    def predicted(self) -> Indexes:
        """Each row's predicted class, as an index: the most probable or the least costly."""
        known = len(self.classes) - len(self.unseen_labels)
        return decisions(evaluated_rows(self)[0][:, :known], self.costs, self.classes)

    def roc_counts(self, class_index: int) -> tuple[Floats, Floats]:
        """Return a class's true and false positives at each threshold, from the highest."""
        _, actual, weights = evaluated_rows(self)
        positive = weights * (actual == class_index)
        return ranked_counts(self.log_odds[:, class_index], positive, weights - positive)

    def by_fold(self, figure: Literal["accuracy", "log_loss", "mean_cost"]) -> Floats:
        """Return a figure for each fold of each repeat, leaving out folds that have no weight."""
        if self.runs:
            return np.concatenate([run.by_fold(figure) for run in self.runs])
        probabilities, actual, weights = evaluated_rows(self)
        if figure == "log_loss":
            by_row = losses(probabilities, actual)
        elif figure == "mean_cost":
            by_row = cost_matrix(self.costs, self.classes)[actual, self.predicted]
        elif figure == "accuracy":
            by_row = self.predicted == actual
        else:
            raise ValueError(f"figure is 'accuracy', 'log_loss' or 'mean_cost', not {figure!r}.")
        sums, totals = (np.bincount(np.asarray(self.fold), weights * each) for each in (by_row, 1))
        return ratio(sums, totals)[totals > 0]

    def to_dict(self) -> dict[str, Any]:
        """Return the figures as a dict that `json.dumps` accepts, with None for NaN."""
        return {name: _for_json(getattr(self, name)) for name in self._figure_names()}

    def _figure_names(self) -> list[str]:
        return [
            *("method", "class_name", "classes", "correct", "total", "accuracy"),
            *("majority_accuracy", "kappa", "log_loss", "confusion_matrix", "precision"),
            *("recall", "f_measure", "roc_area", "pr_area", "unseen_labels"),
            *("accuracy_std", "costs", "mean_cost", "baseline_cost"),
        ]

    def summary_rows(self) -> list[list[str]]:
        """List the overall figures as text."""
        counts = f"{value_text(self.correct, 7)} of {value_text(self.total, 7)}"
        return [
            ["Accuracy", percent(self.accuracy), f"({counts})"],
            ["Majority class", percent(self.majority_accuracy), ""],
            ["Kappa", fixed(self.kappa, 4), ""],
            ["Log loss", fixed(self.log_loss, 4), ""],
        ]

    def class_rows(self) -> list[list[str]]:
        """List the figures by class as text, under a row of headings."""
        columns = {"Precision": self.precision, "Recall": self.recall, "F": self.f_measure}
        if self.probabilities is not None:
            columns |= {"ROC area": self.roc_area, "PR area": self.pr_area}
        rows = self.confusion_matrix.sum(axis=1)
        return [["Class", "Rows", *columns]] + [
            [label, value_text(rows[i], 7), *(fixed(column[i], 3) for column in columns.values())]
            for i, label in enumerate(self.classes)
        ]

    def confusion_rows(self) -> list[list[str]]:
        """List the confusion matrix as text; with long labels, its columns are numbered."""
        labels, heads = list(self.classes), list(self.classes)
        if sum(map(len, labels)) > 60:
            heads = [str(number) for number in range(1, len(labels) + 1)]
            labels = [f"{head} {label}" for head, label in zip(heads, labels, strict=True)]
        return [["True \\ predicted", *heads]] + [
            [label, *(value_text(count, 7) for count in row)]
            for label, row in zip(labels, self.confusion_matrix, strict=True)
        ]

    def _tables(self) -> list[list[list[str]]]:
        tables = [[[f"{self.method}; the class is {self.class_name!r}"], [], *self.summary_rows()]]
        if self.runs:
            spread = f"(standard deviation over {len(self.by_fold('accuracy'))} folds)"
            tables[0].insert(3, ["Spread", percent(self.accuracy_std), spread])
        if self.costs:
            baseline = f"(always one class: {fixed(self.baseline_cost, 4)})"
            tables[0].append(["Mean cost", fixed(self.mean_cost, 4), baseline])
        tables.append(self.class_rows())
        if len(self.classes) <= _WIDEST_CONFUSION_MATRIX:
            tables.append(self.confusion_rows())
        if self.unseen_labels:
            unseen = [[label, value_text(rows, 7)] for label, rows in self.unseen_labels.items()]
            tables.append([["Labels that the model never saw", "Rows"], *unseen])
        return tables

    def __str__(self) -> str:
        return "\n\n".join(map(aligned, self._tables()))

    def _repr_html_(self) -> str:
        return "".join(map(html_table, self._tables()))


def evaluated_rows(evaluation: Evaluation) -> tuple[Floats, Indexes, Floats]:
    """Return each row's probabilities, true class, and weight, which is 0 without a class."""
    probabilities, actual, weights = evaluation.probabilities, evaluation.actual, evaluation.weights
    if probabilities is None or actual is None or weights is None:
        raise DataError(
            "this needs each row's probabilities, which the evaluation of a stream does not keep. "
            "Evaluate a table: stream.read() gives one."
        )
    return probabilities, actual, weights * (actual >= 0)


def percent(share: float) -> str:
    """Write a share as a percentage."""
    return f"{share:.2%}" if share == share else "?"


def fixed(number: float, places: int) -> str:
    """Write a number with this many decimals, with ? for NaN."""
    return f"{number:z.{places}f}" if number == number else "?"


def _for_json(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, list | tuple):
        return [_for_json(item) for item in value]
    return None if value != value else value
