"""Advice for the user when an evaluation shows that a model is poor."""

import shlex

import numpy as np

from nbframe.errors import shown
from nbframe.evaluation.metrics import Evaluation, fixed, percent
from nbframe.text import value_text

# A class is "hardly ever predicted" if it has enough rows, and predictions < rows * _RARE_SHARE.
_FEWEST_ROWS, _RARE_SHARE = 10, 0.2


def beats_baseline(evaluation: Evaluation) -> bool:
    """Tell whether the model has a lower cost or error rate than always predicting one class."""
    return evaluation.mean_cost < evaluation.baseline_cost * (1 - 1e-9)


def hints(evaluation: Evaluation) -> list[str]:
    """Return a hint if a baseline is as good as the model, and one for a rarely predicted class."""
    return [line for line in (_baseline_hint(evaluation), costs_hint(evaluation)) if line]


def _baseline_hint(evaluation: Evaluation) -> str:
    rows = evaluation.confusion_matrix.sum(axis=1)
    shares, faults = rows[rows > 0] / rows.sum(), []
    if not beats_baseline(evaluation):
        faults.append(
            f"costs no less than always predicting one class ({fixed(evaluation.baseline_cost, 4)})"
            if evaluation.costs
            else f"does no better than the majority class ({percent(evaluation.majority_accuracy)})"
        )
    if evaluation.log_loss >= (entropy := -shares @ np.log(shares)):
        faults.append(f"has probabilities no better than the priors (log loss {entropy:.4f})")
    if not faults or len(shares) < 2:
        return ""
    return f"The model {', and '.join(faults)}. Try nbframe compare."


def costs_hint(evaluation: Evaluation) -> str:
    """Name the largest class without a cost that is hardly ever predicted, or return ''."""
    rows, predicted = (evaluation.confusion_matrix.sum(axis=axis) for axis in (1, 0))
    neglected = np.flatnonzero((rows >= _FEWEST_ROWS) & (predicted < _RARE_SHARE * rows))
    excluded = evaluation.unseen_labels | (evaluation.costs or {})
    for index in sorted(neglected, key=lambda index: -rows[index]):
        if (label := evaluation.classes[index]) not in excluded:
            costs = shlex.quote(f"{label}={max(rows.max() / rows[index], 2):.0f}")
            return (
                f"{shown(label)} is hardly ever predicted: {predicted[index]:.0f} times for "
                f"{value_text(rows[index], 7)} rows. If missing it costs more, try --costs {costs}."
            )
    return ""
