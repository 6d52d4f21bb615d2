"""Test, then train: evaluation on rows in the order of their arrival."""

from numbers import Integral
from typing import Any, NamedTuple

import attrs
import numpy as np

from nbframe.arrays import Floats, Indexes, padded, row_blocks
from nbframe.classifier.encoding.inputs import Rows, as_source, table_for
from nbframe.classifier.features.costs import decisions
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.data import Header, Instances, Stream
from nbframe.data.label_index import actual_classes
from nbframe.data.streaming import learn_stream
from nbframe.errors import DataError, listed, shown, warn
from nbframe.evaluation.late_labels import LateLabels
from nbframe.evaluation.metrics import Evaluation, fixed, percent
from nbframe.evaluation.running_figures import FIGURES, Baselines, RunningFigures
from nbframe.interrupts import uninterrupted

_PROBABILITIES_AT_ONCE = 1 << 20
_LATE_ROWS_AT_ONCE = 4096  # Ctrl-C waits for this many.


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
        recent = [f"window_{name}" for name in FIGURES]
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


class Predicted(NamedTuple):
    """For each row, the index of the predicted class (-1 before any class), and its probability."""

    classes: Indexes
    probabilities: Floats


class Prequential:
    """A test-then-train run that is given its rows a chunk at a time.

    It takes constant memory, unless it must `keep` every row's probabilities.
    """

    def __init__(
        self,
        model: NaiveBayes,
        header: Header,
        window: int = 1000,
        delay: int = 0,
        keep: bool = False,
    ) -> None:
        for name, rows, least in (("window", window, 1), ("delay", delay, 0)):
            if not isinstance(rows, int | Integral) or rows < least:
                raise DataError(
                    f"{name} must be a whole number of rows, {least} or more, not {shown(rows)}."
                )
        self.is_new = not model.is_built
        if self.is_new:
            model.options.check_names(header, complete=True)
            model.build_classifier(header)
        self.model, self.rows = model, 0
        self._trained_classes = model.classes if model.class_distribution.weight else ()
        self._late = LateLabels(model, int(delay)) if delay else None
        self._figures, self._baselines = RunningFigures(window), Baselines(int(delay))
        self._kept: list[tuple[Floats, Indexes]] | None = [] if keep else None

    def step(self, chunk: Instances, position: int | None = None) -> Predicted:
        """Test and train on a chunk. `position` is the stream's after it, which the model records.

        A bad row raises `RowError` before any row of the chunk is learned.
        """
        model, target = self.model, chunk.header.class_attribute
        classes = len(model.classes) + len(target.labels if target else ())
        size = _PROBABILITIES_AT_ONCE // max(classes, 1)
        size = min(size, _LATE_ROWS_AT_ONCE) if self._late else size
        parts = [Predicted(np.zeros(0, np.intp), np.zeros(0))]
        with model.lock:
            if self._late or len(chunk) > size:
                model.check_rows(chunk)
            for rows in row_blocks(len(chunk), size):
                part = chunk if len(chunk) <= size else chunk[rows]
                reached = None if position is None else position - len(chunk) + rows.stop
                parts.append(self._decide(self._test_then_train(part, reached)))
        if not self.rows:
            self._warn_about(chunk)
        self.rows += len(chunk)
        return Predicted(*map(np.concatenate, zip(*parts, strict=True)))

    @uninterrupted
    def finish(self) -> None:
        """Learn and score the rows whose labels are still to come."""
        if self._late and (rest := self._late.finish()):
            self._score(*rest)

    def result(self, weights: Floats | None = None) -> OnlineEvaluation:
        """Return the figures so far. With the rows' `weights`, it holds what was kept."""
        classes, count = self.model.classes, len(self.model.classes)
        now, curve = self._figures.now_and_curve()
        figures: dict[str, Any] = {name: now[name] for name in now if name != "accuracy"}
        if self._kept is not None and weights is not None:
            kept = self._kept or [(np.zeros((0, count)), np.zeros(0, np.intp))]
            figures |= {
                "probabilities": np.concatenate([padded(p, (len(p), count)) for p, _ in kept]),
                "actual": np.concatenate([actual for _, actual in kept]),
                "weights": weights,
                "fold": np.zeros(len(weights), np.intp),
            }
        return OnlineEvaluation(
            method="Test, then train" + (f" {self._late.delay} rows later" if self._late else ""),
            class_name=self.model.class_name,
            classes=classes,
            confusion_matrix=padded(self._figures.confusion, (count, count)).copy(),
            window=self._figures.window,
            curve=curve,
            costs=self.model.costs,
            **figures,
        )

    def _test_then_train(self, rows: Instances, position: int | None) -> Floats:
        if self._late:
            probabilities, learned, earlier = uninterrupted(self._late.step)(rows, position)
            self._score(learned, earlier)
        else:
            self._score(rows, probabilities := self.model.test_then_train(rows, position))
        return probabilities

    def _decide(self, probabilities: Floats) -> Predicted:
        if not probabilities.shape[1]:
            return Predicted(np.full(len(probabilities), -1), np.zeros(len(probabilities)))
        chosen = decisions(probabilities, self.model.costs, self.model.classes)
        own = np.take_along_axis(probabilities, chosen[:, None], axis=1)[:, 0]
        if not own.all():  # Before its first class, a model predicts nothing.
            chosen[~probabilities.any(axis=1)] = -1
        return Predicted(chosen, own)

    def _score(self, rows: Instances, probabilities: Floats) -> None:
        """Count rows that have been learned, given the probabilities that they were predicted."""
        classes = self.model.classes
        actual, _ = actual_classes(rows, self.model.class_name, classes)
        actual[actual >= len(classes)] = -1  # Only rows of weight 0 have had that class.
        probabilities = padded(probabilities, (len(rows), len(classes)))
        if self._kept is not None:
            self._kept.append((probabilities, actual))
        weights, predicted = rows.weights * (actual >= 0), self._decide(probabilities).classes
        baselines = self._baselines.predict(actual, weights, max(len(classes), 1))
        counted = (actual >= 0) & (predicted >= 0)
        if counted.any():
            scored = slice(None) if counted.all() else counted
            outcomes = predicted[scored], baselines[:, scored], actual[scored], weights[scored]
            self._figures.add(probabilities[scored], *outcomes)

    def _warn_about(self, first_chunk: Instances) -> None:
        if self.is_new:
            self.model.warn_about(first_chunk)
        elif known := self._trained_classes:
            actual, unknown = actual_classes(first_chunk, self.model.class_name, known)
            if (actual >= len(known)).sum() == (actual >= 0).sum() > 1:
                warn(
                    f"the model knew none of these rows' classes, {listed(unknown)}, and adds "
                    f"them to {listed(known)}. If they mean the same, relabel them."
                )


def prequential(
    model: NaiveBayes,
    data: Rows,
    window: int = 1000,
    delay: int = 0,
    class_attribute: str | int | None = None,
) -> OnlineEvaluation:
    """Predict each row, then learn it, and return the figures. This trains (and builds) the model.

    `window` is the number of rows that count as recent. With `delay`, a row is learned only after
    that many later rows have been predicted, as when labels come late. The class is chosen as
    in `build_classifier`. A row without a class is predicted, but neither scored nor learned. A bad
    row raises `DataError`.

    >>> data = Instances.from_arrays([[1.0], [9.0], [2.0], [8.0]], list("abab"))
    >>> prequential(NaiveBayes(), data).correct
    3.0
    """
    take: Any = as_source if isinstance(data, Stream) else table_for
    source: Instances | Stream = take(model, data, class_attribute)
    run = Prequential(model, source.header, window, delay, keep=isinstance(source, Instances))
    try:
        if isinstance(source, Instances):
            run.step(source)
        else:
            learn_stream(source, run.step, model)
    except DataError:
        run.finish()
        raise
    run.finish()
    return run.result(source.weights if isinstance(source, Instances) else None)
