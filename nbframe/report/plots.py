"""Plots of evaluations and explanations."""

from collections.abc import Mapping
from itertools import cycle
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import LinearSegmentedColormap, PowerNorm
from matplotlib.ticker import EngFormatter, PercentFormatter

from nbframe.arrays import Floats
from nbframe.classifier.features.explanation import Explanation
from nbframe.classifier.features.reasons import WORDS_SHOWN
from nbframe.data.label_index import Labels
from nbframe.data.values import find_label
from nbframe.errors import DataError, listed, shown
from nbframe.evaluation.metrics import Evaluation, evaluated_rows, ratio
from nbframe.evaluation.online import OnlineEvaluation
from nbframe.report.canvas import (
    COLOURS,
    INK,
    MUTED,
    PALE,
    Plot,
    add_legend,
    class_colours,
    draw_curves,
    literal_text_style,
    new_plot,
    set_title,
    set_y_labels,
    shortened,
)
from nbframe.text import value_text

_MOST_CONFUSED = 30
_ROC_POINTS = 200
_CALIBRATION_BINS, _FEWEST_ROWS_PER_BIN = 10, 10
_BLUES = LinearSegmentedColormap.from_list("blues", ["white", COLOURS[0]])


def plot_confusion_matrix(evaluation: Evaluation) -> Plot:
    """Draw true against predicted classes, shaded by the share of the true class's rows.

    Take any `Evaluation`, and return a matplotlib figure. If there are more than 30 classes,
    those involved in the most mistakes are shown.
    """
    matrix = evaluation.confusion_matrix
    mistakes = matrix.sum(axis=0) + matrix.sum(axis=1) - 2 * matrix.diagonal()
    kept = np.sort(np.argsort(-mistakes, kind="stable")[:_MOST_CONFUSED])
    counts = matrix[np.ix_(kept, kept)]
    shares = np.nan_to_num(ratio(counts, matrix.sum(axis=1)[kept, None]))
    labels = [shortened(evaluation.classes[index], 20) for index in kept]
    longest = max(map(len, labels), default=0)
    side = max(3.0, 0.3 * len(kept))
    slanted = longest * len(kept) > 11 * side
    figure, axes = new_plot(
        max(side + 0.7 + 0.08 * longest, 5.2), side + 0.9 + slanted * longest / 20
    )
    # A square-root scale keeps a few mistakes visible next to a large diagonal.
    axes.imshow(shares, _BLUES, PowerNorm(0.5, 0, 1), aspect="auto", interpolation="none")
    borders = np.arange(len(kept) + 1) - 0.5
    for draw in (axes.hlines, axes.vlines):
        draw(borders, borders[0], borders[-1], color=PALE, lw=0.4)
    for row, column in np.argwhere(counts > 0).tolist():
        colour = "white" if shares[row, column] > 0.55 else INK
        text = axes.text(column, row, _count_text(counts[row, column]), ha="center", va="center")
        text.set(size=10 if len(kept) <= 6 else 7.5, color=colour, in_layout=False)
    slant: dict[str, Any] = (
        {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {}
    )
    axes.set_xticks(range(len(kept)), labels, **literal_text_style(*labels), **slant)
    set_y_labels(axes, labels)
    axes.set(xlabel="Predicted class", ylabel="True class")
    remark = f": the {len(kept)} most confused of {len(matrix):,} classes"
    set_title(axes, "Confusion matrix" + remark * (len(kept) < len(matrix)))
    return figure


def _count_text(weight: float) -> str:
    if weight < 999.5:
        return f"{weight:.0f}" if weight >= 10 else f"{weight:.2g}"
    return EngFormatter(sep="")(float(f"{weight:.3g}")) if weight >= 1e4 else f"{weight:.0f}"


def plot_roc(evaluation: Evaluation) -> Plot:
    """Draw each class's ROC curve against the rest. Of many classes, the weakest are coloured.

    Return a matplotlib figure. Raise `DataError` if `evaluation` is of a stream, because that
    does not keep each row's probabilities.
    """
    evaluated_rows(evaluation)  # Refuses the evaluation of a stream.
    areas = evaluation.roc_area
    colours, pale = class_colours(-areas)
    figure, axes = new_plot()
    axes.plot([0, 1], [0, 1], color=MUTED, lw=0.8, ls=":")
    curves = {index: _roc_curve(evaluation, index) for index in [*colours, *pale]}
    names = [
        f"{shortened(label)} ({area:.3f})"
        for label, area in zip(evaluation.classes, areas, strict=True)
    ]
    add_legend(axes, draw_curves(axes, curves, colours, names), "lower right")
    axes.set(xlabel="False positive rate", ylabel="True positive rate")
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    set_title(axes, "ROC curves and areas" + ", the weakest in colour" * bool(pale))
    return figure


def _roc_curve(evaluation: Evaluation, index: int) -> tuple[Floats, Floats]:
    hits, misses = (counts / counts[-1] for counts in evaluation.roc_counts(index))
    # Both ends of each step along the curve are kept, so corners stay where they are.
    after = (hits + misses).searchsorted(np.linspace(0, 2, _ROC_POINTS))
    kept = np.union1d(after - 1, after).clip(0, len(hits) - 1)
    return misses[kept], hits[kept]


def plot_calibration(evaluation: Evaluation, label: Any = None) -> Plot:
    """Draw how often predictions were right against the probability that they were given.

    Points below the diagonal are overconfident. The bars show each bin's share of the rows, and
    a hollow point has fewer than ten rows. With a `label`, it draws how often that class was the
    true one against its probability.

    Return a matplotlib figure. Raise `DataError` if `evaluation` is of a stream, because that
    does not keep each row's probabilities.
    """
    probabilities, actual, weights = evaluated_rows(evaluation)
    confidence = probabilities.max(axis=1)
    right = (probabilities.argmax(axis=1) == actual) & (confidence > 0)
    title, event, subject = "Calibration", "right", "the predicted class"
    if label is not None:
        index = class_index(evaluation, label)
        confidence, right = probabilities[:, index], actual == index
        subject = shortened(evaluation.classes[index], 14)
        title, event = f"Calibration of {subject}", "observed"
    bins = np.minimum(confidence * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(np.intp)
    rows, expected, observed = (
        np.bincount(bins, weights * each, _CALIBRATION_BINS) for each in (1, confidence, right)
    )
    used = np.flatnonzero(rows)
    figure, axes = new_plot()
    width = 1 / _CALIBRATION_BINS
    bars = axes.bar((used + 0.5) * width, rows[used] / rows.sum(), 0.92 * width, color="#e4e8ed")
    (ideal,) = axes.plot([0, 1], [0, 1], color=MUTED, lw=0.8, ls=":")
    x, y = expected[used] / rows[used], observed[used] / rows[used]
    # A bin of a few rows is mostly noise, so it is left out of the line.
    has_enough_rows = (
        np.bincount(bins[weights > 0], minlength=_CALIBRATION_BINS)[used] >= _FEWEST_ROWS_PER_BIN
    )
    axes.plot(x[~has_enough_rows], y[~has_enough_rows], "o", color=COLOURS[0], ms=3, mfc="white")
    (line,) = axes.plot(
        x[has_enough_rows], y[has_enough_rows], "o-", color=COLOURS[0], lw=1.7, ms=5
    )
    add_legend(axes, [(line, event), (ideal, "ideal"), (bars, "share of rows")], "upper left")
    axes.set_xlabel(f"Probability of {subject}", **literal_text_style(subject))
    axes.set(xlim=(0, 1.02), ylim=(-0.02, 1.02))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_formatter(PercentFormatter(1))
    gap = float(ratio(np.abs(expected - observed).sum(), rows.sum()))
    set_title(axes, f"{title}: {100 * gap:.1f} points off")
    return figure


def class_index(evaluation: Evaluation, label: Any) -> int:
    """Find a class by its label. None means the rarest class that has rows."""
    if label is None:
        rows = evaluation.confusion_matrix.sum(axis=1)
        return len(rows) - 1 - int(np.where(rows > 0, rows, np.inf)[::-1].argmin())
    if (index := find_label(Labels(evaluation.classes), label)) is None:
        raise DataError(f"there is no class {shown(label)}, only {listed(evaluation.classes)}.")
    return index


def plot_learning_curve(evaluation: OnlineEvaluation | Mapping[str, OnlineEvaluation]) -> Plot:
    """Draw how the accuracy on recent rows changed during `prequential`.

    `evaluation` is one result, which is drawn with its baselines, or a mapping from names to
    results. Return a matplotlib figure. Raise `TypeError` for any other kind of evaluation.
    """
    runs = dict(evaluation) if isinstance(evaluation, Mapping) else {"model": evaluation}
    if not runs or not all(isinstance(run, OnlineEvaluation) for run in runs.values()):
        raise TypeError(
            "a learning curve needs the result of prequential, or a mapping of several."
        )
    figure, axes = new_plot(7.5, 3.6)
    entries = []
    for (name, run), colour in zip(runs.items(), cycle(COLOURS)):
        (line,) = axes.plot(run.curve["rows"], run.curve["window_accuracy"], color=colour, lw=1.5)
        entries.append((line, f"{shortened(str(name))} ({run.accuracy:.1%})"))
    baselines = [("majority", "majority class", "--"), ("repeat", "repeat last label", ":")]
    for key, name, dashes in baselines if len(runs) == 1 else ():
        recent = run.curve["rows"], run.curve[f"window_{key}_accuracy"]
        (line,) = axes.plot(*recent, color=MUTED, lw=1, ls=dashes, zorder=1)
        entries.append((line, f"{name} ({getattr(run, f'{key}_accuracy'):.1%})"))
    add_legend(axes, entries)
    axes.set_xlabel("Rows")
    axes.set_ylim(max(axes.get_ylim()[0], -0.01), min(axes.get_ylim()[1], 1.01))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", color=PALE, lw=0.5)
    windows = " or ".join(f"{size:,}" for size in sorted({run.window for run in runs.values()}))
    set_title(axes, f"Accuracy on the last {windows} rows (overall in brackets)")
    return figure


def plot_explanation(explanation: Explanation) -> Plot:
    """Draw the evidence for the prediction against the runner-up. The bars add up to the odds.

    `explanation` comes from `model.explain(row)`. Under a text, thin bars show its strongest words.
    Return a matplotlib figure.
    """
    terms = explanation_terms(explanation, most=12, longest=24)
    names, odds, are_words = zip(*terms, strict=True)
    figure, axes = new_plot(6.5, 1.1 + 0.27 * len(names))
    lengths = bar_lengths(terms)
    colours = [COLOURS[0] if term >= 0 else COLOURS[1] for term in odds]
    bars = axes.barh(range(len(names)), lengths, np.where(are_words, 0.3, 0.7), color=colours)
    axes.bar_label(bars, list(map(log_odds_text, odds)), padding=3, size=8.5, color=INK)
    axes.axvline(0, color=MUTED, lw=0.8)
    set_y_labels(axes, names)
    axes.set(xlim=(min(*lengths, 0) - 0.3, max(*lengths, 0) + 0.3), xticks=[], xlabel="Log odds")
    axes.spines[:].set_visible(False)
    winner, second = shortened(explanation.prediction, 20), shortened(explanation.runner_up, 20)
    title = f"{winner} ({probability_text(explanation)}) against {second}"
    figure.suptitle(title, size=11, color=INK, **literal_text_style(title))
    return figure


def probability_text(explanation: Explanation) -> str:
    """Write the probability of the explained class. With costs, it need not be the highest."""
    probability = explanation.probabilities[explanation.classes.index(explanation.prediction)]
    return "over 99.99%" if probability > 0.9999 else f"{probability:.2%}"


class Term(NamedTuple):
    """A line of an explanation. A word's log odds are part of those of the text above it."""

    label: str
    odds: float
    is_word: bool = False


def explanation_terms(explanation: Explanation, most: int, longest: int) -> list[Term]:
    """List the log odds of the `most` strongest attributes, of all the others, and of the prior.

    Each attribute is labelled with its name and value, both cut to `longest` characters. A text
    is followed by its strongest words.
    """
    ranked, terms = explanation.ranked(), list[Term]()
    count = len(ranked) if len(ranked) <= most + 1 else most
    for name, odds in ranked[:count]:
        value = explanation.values.get(name)
        text = value if isinstance(value, str) else value_text(value)
        terms.append(Term(f"{shortened(name, longest)} = {shortened(text, longest)}", odds))
        words = explanation.ranked_words(name)[:WORDS_SHOWN] if name in explanation.words else []
        terms += [Term(f"“{shortened(str(word))}”", each, True) for word, each in words]
    if rest := ranked[count:]:
        terms.append(Term(f"{len(rest):,} other attributes", sum(odds for _, odds in rest)))
    return [*terms, Term("prior", explanation.prior_log_odds)]


def bar_lengths(terms: list[Term]) -> Floats:
    """Scale log odds to between -1 and 1. Infinite ones, which rule a class out, reach the ends."""
    odds = np.array([term.odds for term in terms])
    longest = np.abs(odds[np.isfinite(odds)]).max(initial=0) * (1 + np.isinf(odds).any())
    lengths: Floats = np.nan_to_num(odds / (longest or 1)).clip(-1, 1)
    return lengths


def log_odds_text(odds: float) -> str:
    """Write log odds briefly."""
    return f"{odds:+z.2f}" if abs(odds) < 1e4 else f"{odds:+.3g}"
