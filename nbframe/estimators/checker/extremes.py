"""The rules for extreme values: the ends of the support, and values such as timestamps."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from nbframe.errors import shown
from nbframe.estimators.checker.trial import (
    Example,
    RuleBroken,
    RuleSkipped,
    Trial,
    add_rows,
    probability,
)
from nbframe.estimators.support import bounds

_TIMESTAMP = 1.7e9  # Seconds since 1970.
_MOST_VALUES = 10_000


def ends(trial: Trial, rows: Sequence[Example]) -> None:
    """Each end that belongs to the support can be scored and learned."""
    values: list[Any] = [end for end in bounds(trial.support) if math.isfinite(end)]
    if trial.kind != "numeric":
        values = [0, trial.labels - 1] if trial.kind == "nominal" else ["", " "]
    elif trial.support == "positive" or not values:
        raise RuleSkipped("its support has no closed end")
    try_each(trial, rows, values)


def try_each(trial: Trial, rows: Sequence[Example], values: Sequence[Any]) -> None:
    """Score the values, learn them, and score them and the usual queries again."""
    values = [*values[:: len(values) // _MOST_VALUES + 1], values[-1]]
    table = trial.table(rows)
    cell = table.cell(0, 0)
    for value in values:
        probability(cell, value)
    add_rows(table, [Example((value, value), 0, 1.0) for value in values])
    try:
        for value in [*values, *trial.queries]:
            probability(cell, value)
    except RuleBroken as error:
        learned = f"{shown(values[0])} to {shown(values[-1])}"
        raise RuleBroken(f"after learning values from {learned}, {error}") from None


def far_from_zero(trial: Trial, rows: Sequence[Example]) -> None:
    """Large values are learned and scored without an error, and without losing their spread."""
    low, high = bounds(trial.support)
    if trial.kind != "numeric" or trial.support == "count" or high < math.inf or trial.given:
        raise RuleSkipped("its support has no such values")
    usual = [trial.value(step) for step in range(24)]

    def trial_of(values: list[float]) -> Trial:
        return Trial(trial.estimator, values)

    def answers(of: Trial) -> Any:
        return of.answers(of.table(of.examples), of.examples)

    # Values with a lower bound are made large by scaling, and unbounded values by shifting.
    is_real = low == -math.inf
    far = trial_of([x + _TIMESTAMP if is_real else low + (x - low) * _TIMESTAMP for x in usual])
    found, examples = answers(far), far.examples
    advice = "Raw sums of x and x**2 lose the variance: keep a running mean, or use nb.Moments"
    near = answers(usual_trial := trial_of(usual))
    backwards = usual_trial.answers(usual_trial.table(usual_trial.examples[::-1]), examples)
    if np.allclose(backwards, near, 1e-6, 0):  # Otherwise the order matters at any size.
        far.compare(examples, found, far.table(examples[::-1]), f"in the reverse order. {advice}")
    # If a small shift of all values changes no answer, a large one must not either.
    if is_real and np.allclose(answers(trial_of([x + 37.3 for x in usual])), near, 1e-6, 0):
        far.compare(examples, found, near, f"with {_TIMESTAMP:g} taken off all values. {advice}")
