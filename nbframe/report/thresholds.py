"""Plots of what happens as the threshold for predicting one class moves."""

from typing import Any

import numpy as np
from matplotlib.ticker import PercentFormatter

from nbframe.classifier.features.costs import cost_matrix
from nbframe.errors import DataError
from nbframe.evaluation.metrics import Evaluation, evaluated_rows, ratio
from nbframe.report.canvas import (
    COLOURS,
    INK,
    MUTED,
    Plot,
    add_legend,
    literal_text_style,
    new_plot,
    set_title,
    shortened,
)
from nbframe.report.plots import class_index

_POINTS = 201


def plot_precision_recall(evaluation: Evaluation, label: Any = None) -> Plot:
    """Draw precision against recall for the class `label`, by default the rarest.

    Return a matplotlib figure. Raise `DataError` for an unknown label, or if `evaluation` is of a
    stream.
    """
    evaluated_rows(evaluation)  # Refuses the evaluation of a stream.
    index = class_index(evaluation, label)
    hits, misses = (counts[1:] for counts in evaluation.roc_counts(index))
    kept = np.unique(hits.searchsorted(np.linspace(0, hits[-1], _POINTS)))
    recall, precision = ratio(hits[kept], hits[-1]), ratio(hits, hits + misses)
    figure, axes = new_plot()
    colour = COLOURS[index % len(COLOURS)]
    steps = np.append(0, recall), np.append(precision[kept[0]], precision[kept])
    (curve,) = axes.plot(*steps, color=colour, lw=1.7, drawstyle="steps-pre")
    chance = axes.axhline(precision[-1], color=MUTED, lw=0.8, ls=":")
    (now,) = axes.plot(evaluation.recall[index], evaluation.precision[index], "o", color=INK, ms=5)
    name = f"{shortened(evaluation.classes[index])} ({evaluation.pr_area[index]:.3f})"
    add_legend(axes, [(curve, name), (now, "as predicted"), (chance, "chance")], "best")
    axes.set(xlabel="Recall", ylabel="Precision", xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))
    set_title(axes, "Precision-recall curve and area")
    return figure


def plot_cost(evaluation: Evaluation) -> Plot:
    """Draw the mean cost against the probability threshold for the rarer of two classes.

    Without costs, that is the error rate. Return a matplotlib figure. Raise `DataError` unless
    there are two classes, or if `evaluation` is of a stream.
    """
    probabilities, actual, weights = evaluated_rows(evaluation)
    if len(evaluation.classes) != 2:
        raise DataError(f"a threshold needs two classes, not {len(evaluation.classes)}.")
    rare = class_index(evaluation, None)
    costs = cost_matrix(evaluation.costs, evaluation.classes)
    # By true class: what predicting the rarer class adds to the cost of predicting the other.
    extra = costs[:, rare] - costs[:, 1 - rare]
    thresholds = np.linspace(0, 1, _POINTS)
    steps = thresholds[:-1].searchsorted(probabilities[:, rare], "right") - 1
    added = np.bincount(steps, weights * extra[actual], _POINTS)[::-1].cumsum()[::-1]
    mean_costs = (weights @ costs[actual, 1 - rare] + added) / weights.sum()
    figure, axes = new_plot()
    (curve,) = axes.plot(thresholds, mean_costs, color=COLOURS[rare], lw=1.7)
    entries = [(curve, f"least at {thresholds[mean_costs.argmin()]:.0%}")]
    if 0 <= (in_use := float(ratio(extra[1 - rare], extra[1 - rare] - extra[rare]))) <= 1:
        (now,) = axes.plot(in_use, evaluation.mean_cost, "o", color=INK, ms=5)
        entries.append((now, f"as predicted, at {in_use:.0%}"))
    baseline = axes.axhline(evaluation.baseline_cost, color=MUTED, lw=0.8, ls=":")
    add_legend(axes, [*entries, (baseline, "always one class")], "best")
    name = shortened(evaluation.classes[rare], 14)
    axes.set_xlabel(f"Probability from which to predict {name}", **literal_text_style(name))
    axes.set_ylabel("Mean cost" if evaluation.costs else "Error rate")
    axes.set_ylim(bottom=0)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    set_title(axes, "Cost against threshold")
    return figure
