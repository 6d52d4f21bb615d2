"""Run the rules, and report the results."""

from collections.abc import Iterable, Sequence
from typing import Any

import attrs
import numpy as np

from nbframe.errors import EstimatorError, listed, shown
from nbframe.estimators.checker.rules import BASIC_RULES, RULES, UNLEARNING, Rule
from nbframe.estimators.checker.trial import Example, RuleBroken, RuleSkipped, Trial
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


def check_estimator(
    estimator: EstimatorSpec, values: Iterable[Any] | None = None, skip: Iterable[str] = ()
) -> CheckReport:
    """Test an estimator (a class, an unused instance or a name) on sample values in its support.

    `values` are more values to test, such as a column of your data. `skip` lists rules to leave
    out, each by its name or a part of it, such as "order". Rules for methods that the estimator
    lacks are skipped too.

    Return a `CheckReport`. Raise `EstimatorError` with an example of each broken rule.

    >>> check_estimator("poisson", values=[0, 7, 2500]).skipped["renumber moves the labels"]
    'it does not take labels'
    """
    estimator = make_estimator(estimator)
    skipped = dict.fromkeys(_rules_named(estimator.waived_rules), "the estimator waives it")
    skipped |= dict.fromkeys(_rules_named(skip), "it was waived")
    trials = [Trial(estimator)]
    if values is not None:
        trials.append(Trial(estimator, list(values)))
    passed, failures = [], {}
    for title, rule in RULES.items():
        if title in skipped:
            continue
        # Values of very different sizes may be impossible to unlearn, even for a correct estimator.
        error = _first_failure(rule, trials[:1] if title == UNLEARNING else trials)
        if error is None:
            passed.append(title)
        elif isinstance(error, RuleSkipped):
            skipped[title] = str(error)
        else:
            failures[title] = error
            if title in BASIC_RULES:
                break
    name = type(estimator).__name__
    if failures:
        lines = [f"  FAILED  {title}: {_example(error)}" for title, error in failures.items()]
        if failures.keys() & BASIC_RULES.keys():
            lines.append("  The other rules depend on this one, and were not tried.")
        raised = (error for error in failures.values() if not isinstance(error, RuleBroken))
        heading = f"{name} breaks {len(failures)} of the rules for estimators:"
        raise EstimatorError("\n".join([heading, *lines])) from next(raised, None)
    return CheckReport(name, tuple(passed), skipped)


def _rules_named(names: Iterable[str]) -> list[str]:
    titles = []
    for name in [names] if isinstance(names, str) else names:
        found = [title for title in RULES if str(name).lower() in title]
        found = [title for title in found if title.startswith(str(name).lower())] or found
        if len(found) != 1:
            raise EstimatorError(
                f"skip names {shown(name)}, which is not one rule. "
                f"Choose from {listed(found or RULES, 20)}."
            )
        titles += found
    return titles


def _first_failure(rule: Rule, trials: Sequence[Trial]) -> Exception | None:
    """Return why the rule fails or is skipped. A failure on a few examples is preferred."""
    for trial in trials:
        error = _outcome(rule, trial, trial.examples)
        if isinstance(error, RuleSkipped) and trial is not trials[0]:
            continue
        if error is not None:
            small = _outcome(rule, trial, trial.examples[:_SMALL_EXAMPLE])
            return small if small and type(small) is type(error) else error
    return None


def _outcome(rule: Rule, trial: Trial, examples: Sequence[Example]) -> Exception | None:
    try:
        with np.errstate(all="ignore"):
            rule(trial, examples)
    except Exception as error:
        return error
    return None


def _example(error: Exception) -> str:
    text = str(error)
    if not isinstance(error, RuleBroken | EstimatorError):
        text = " ".join([f"it raised {error!r}", *getattr(error, "__notes__", ())])
    return text if text.endswith((".", "?")) else f"{text}."
