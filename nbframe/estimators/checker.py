"""Checking an estimator against the contract."""

from collections.abc import Sequence

import attrs
import numpy as np

from nbframe.errors import EstimatorError
from nbframe.estimators.checking.rules import BASIC_RULES, RULES, Rule
from nbframe.estimators.checking.trial import Broken, Row, Skipped, Trial
from nbframe.estimators.registry import EstimatorSpec, make_estimator

_SMALL_EXAMPLE = 3


@attrs.frozen(repr=False)
class CheckReport:
    """The rules that an estimator `passed`, and those `skipped`, each with the reason."""

    estimator: str
    passed: tuple[str, ...]
    skipped: dict[str, str]

    def __repr__(self) -> str:
        lines = [
            f"  skipped  {rule}: {self.skipped[rule]}"
            if rule in self.skipped
            else f"  passed   {rule}"
            for rule in RULES
        ]
        counts = f"{len(self.passed)} rules passed, {len(self.skipped)} skipped"
        return "\n".join([f"{self.estimator}: {counts}", *lines])


def check_estimator(estimator: EstimatorSpec) -> CheckReport:
    """Try an estimator (a class, an unused instance or a name) on made-up rows in its support.

    Raise `EstimatorError`, with a small example for each rule that it breaks. Rules for methods
    that it lacks are skipped.

    >>> check_estimator("poisson").skipped
    {'renumber moves the labels': 'it does not take labels'}
    """
    trial = Trial(make_estimator(estimator))
    name, passed, skipped = type(trial.estimator).__name__, [], {}
    failures = []
    for title, rule in RULES.items():
        error = _outcome(rule, trial, trial.rows)
        if error is None:
            passed.append(title)
        elif isinstance(error, Skipped):
            skipped[title] = str(error)
        else:
            small = _outcome(rule, trial, trial.rows[:_SMALL_EXAMPLE])
            failures.append((title, small if small and type(small) is type(error) else error))
            if title in BASIC_RULES:
                break
    if failures:
        lines = [f"  FAILED  {title}: {_example(error)}" for title, error in failures]
        if failures[0][0] in BASIC_RULES:
            lines.append("  The other rules rest on this one, and were not tried.")
        raised = (error for _, error in failures if not isinstance(error, Broken))
        heading = f"{name} breaks {len(failures)} of the rules for estimators:"
        raise EstimatorError("\n".join([heading, *lines])) from next(raised, None)
    return CheckReport(name, tuple(passed), skipped)


def _outcome(rule: Rule, trial: Trial, rows: Sequence[Row]) -> Exception | None:
    try:
        with np.errstate(all="ignore"):
            rule(trial, rows)
    except Exception as error:
        return error
    return None


def _example(error: Exception) -> str:
    text = str(error)
    if not isinstance(error, Broken | EstimatorError):
        text = " ".join([f"it raised {error!r}", *getattr(error, "__notes__", ())])
    return text if text.endswith((".", "?")) else f"{text}."
