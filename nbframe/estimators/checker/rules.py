"""The rules. Each takes a trial and rows, and may raise `RuleBroken` or `RuleSkipped`."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from nbframe.arrays import ALL, Floats
from nbframe.errors import EstimatorError
from nbframe.estimators.base import Estimator
from nbframe.estimators.checker import extremes
from nbframe.estimators.checker.mass import integral, total_of_counts
from nbframe.estimators.checker.trial import (
    Example,
    RuleBroken,
    RuleSkipped,
    Trial,
    add_rows,
    learned_text,
    merge_tables,
    probability,
)
from nbframe.estimators.serialization import decode, encode
from nbframe.estimators.statistics.batches import DenseBatch
from nbframe.estimators.support import bounds
from nbframe.estimators.tables import shortcuts
from nbframe.estimators.tables.history import score_then_learn
from nbframe.estimators.tables.running_totals import RunningTotals

Examples = Sequence[Example]
Rule = Callable[[Trial, Examples], None]


def _answers(trial: Trial, rows: Examples) -> None:
    table = trial.table(rows)
    try:
        trial.answers(table, rows)
    except RuleBroken as error:
        raise RuleBroken(f"after learning {len(rows)} values, {error}") from None
    if trial.given:
        extremes.try_each(trial, rows, trial.given)


def _copies(trial: Trial, rows: Examples) -> None:
    table = trial.table(rows)
    before = trial.answers(table, rows)
    trial.table(trial.examples[-1:] + list(rows[:1]))
    trial.compare(rows, before, table, "once another copy has learned more. Make state in __init__")


def _empty(trial: Trial, rows: Examples) -> None:
    trial.answers(trial.table(), rows)
    # A class may also be the only one without rows.
    trial.answers(trial.table(trial.examples[-3:]), rows[:1])


def _total(trial: Trial, rows: Examples) -> None:
    if trial.support is None or not trial.estimator.normalized:
        why = "support is None" if trial.support is None else "normalized is False"
        raise RuleSkipped(f"it gives a score ({why})")
    if trial.support == "text":
        raise RuleSkipped("texts cannot be summed over")
    if trial.given and len({row.values[0] for row in rows}) < 3:
        raise RuleSkipped("too few values differ")
    table = trial.table(rows)
    for attribute, class_index in {(0, rows[0].class_index), (1, rows[-1].class_index)}:
        cell = table.cell(attribute, class_index)
        knots = trial.array([row.values for row in rows])
        density, verb, tolerance = partial(_density, cell), "sums", 1e-4
        if trial.support == "label":
            # If the attribute does not give the number of labels, try every possible number.
            count = table.label_counts[attribute] if trial.gets_label_count else 1000
            first = -1 if trial.gets_label_count else trial.labels - 1
            totals = density(np.arange(count)).cumsum()[first:]
            total = totals[np.argmax(np.abs(totals - 1) < 1e-9)]
        elif trial.support == "count":
            total = total_of_counts(density)
        else:
            verb, tolerance = "integrates", 2e-3
            total = integral(density, *bounds(trial.support), knots)
        if not abs(total - 1) <= tolerance:
            raise RuleBroken(
                f"{learned_text(rows, attribute, class_index)}, it {verb} to {total:.5g} over the "
                f"support {trial.support!r}. Correct the formula or the support; for a score, "
                "set normalized = False"
            )


def _density(cell: Estimator, values: Floats) -> Floats:
    """Return densities, with 0 where a formula fails: even a correct one can overflow."""
    failures = (ArithmeticError, LookupError, ValueError)
    try:
        answers = np.array(cell.probabilities(values.copy()), np.float64)
    except failures:
        answers = np.zeros(len(values))
        for at, value in enumerate(values.tolist()):
            with suppress(*failures):
                answers[at] = cell.get_probability(value)
    answers[~np.isfinite(answers)] = 0
    if answers.min() < -1e-12:
        probability(cell, values[answers.argmin()].item())
    return answers


def _weights(trial: Trial, rows: Examples) -> None:
    table = trial.table(rows)
    for unit in (1.0, 0.25):
        copies = [
            row._replace(weight=part)
            for row in rows
            for part in [unit] * int(row.weight // unit) + [row.weight % unit]
            if part
        ]
        trial.compare(rows, table, trial.table(copies), f"from copies of weight {unit:g}")
    # A value with weight 0 must change nothing, even if it is the estimator's first.
    first, second = (row._replace(class_index=0, weight=0.0) for row in trial.examples[-2:])
    padded = trial.table([first, rows[0], second, *rows[1:]])
    trial.compare(rows, table, padded, "with two more values of weight 0")


def _order(trial: Trial, rows: Examples) -> None:
    table = trial.table(rows)
    trial.compare(rows, table, trial.table(rows[::-1]), "in the reverse order")
    trial.compare(rows, table, trial.table([*rows[1::2], *rows[::2]]), "in another order")


def _asking(trial: Trial, rows: Examples) -> None:
    first, rest = _split(rows)
    table = trial.table(first)
    trial.answers(table, first)
    how = "if it was also asked before the last values. Is a cached figure out of date?"
    trial.compare(rows, trial.table([*first, *rest]), add_rows(table, rest), how)


def _arrays(trial: Trial, rows: Examples) -> None:
    table, batched = trial.table(rows), trial.table()
    expected = trial.answers(table, rows)
    for part in (rows[: len(rows) // 2], rows[len(rows) // 2 :]):
        values, classes, weights = zip(*part, strict=True)
        columns = trial.array(values).T
        labels = np.array(classes), np.array(weights)
        batched.learn(DenseBatch(ALL, columns, *labels, table.shape[0], table.stand_in))
    trial.compare(rows, expected, batched, "through add_values")
    # A table answers for all classes at once, so all must have rows.
    rows = [*rows, *(row for row in trial.examples if row.class_index > rows[-1].class_index)]
    table = trial.table(rows)
    expected = trial.answers(table, rows)
    ask = table.indexes[:, None], trial.array([trial.queries] * table.shape[1])
    trial.compare(rows, expected, table.probabilities(*ask), "through probabilities")
    logs = table.log_probabilities(*ask)
    trial.compare(rows, expected, np.exp(logs), "through log_probabilities")
    # Test-then-train gives the formulas one more axis. These rows are scored, and not learned.
    count = len(trial.queries)
    not_learned = RunningTotals(np.full(count, -1), np.ones(count), table.shape[0], 1.0)
    before_each = np.exp(score_then_learn(table, not_learned, ask[1]))
    trial.compare(rows, expected, before_each, "in test-then-train, where seen has an axis of rows")
    # The sums may leave out any part that all classes share.
    if (sums := shortcuts.dense_sums(table, ALL, ask[1], np.ones(table.shape[1]))) is None:
        return
    gaps = sums - logs.sum(axis=1)
    for query in np.flatnonzero(np.ptp(gaps, axis=0) > 1e-6)[:1]:
        raise RuleBroken(
            f"for {trial.queries[query]!r}, the shortcut does not give the sum of log_density: "
            f"by class, they differ by {gaps[:, query].round(6).tolist()}. Set shortcut = None"
        )


def _merging(trial: Trial, rows: Examples) -> None:
    _require(trial, "merge")
    whole = trial.table(rows)
    first, rest = _split(rows)
    merged, other = trial.table(first), trial.table(rest)
    trial.answers(merged, first)  # Fills any cache, which the merge must then clear.
    trial.compare(rows, whole, merge_tables(merged, other), "when merged from two parts")
    merged = merge_tables(merge_tables(trial.table(), trial.table()), other := trial.table(rows))
    trial.compare(rows, whole, merged, "when merged into an empty one")
    add_rows(merged, first)
    trial.compare(rows, whole, other, "once it is merged into another, which learns more")
    trial.compare(rows, whole, merge_tables(other, trial.table()), "when merged with an empty one")


def _scaling(trial: Trial, rows: Examples) -> None:
    _require(trial, "scale")
    first, rest = _split(rows)
    scaled = trial.table()
    scaled.scale(0.5)  # A model that forgets scales its empty cells too.
    trial.answers(add_rows(scaled, [row._replace(weight=4 * row.weight) for row in first]), first)
    scaled.scale(0.25)
    trial.compare(first, trial.table(first), scaled, "from 4 times the weights, then scale(0.25)")
    trial.compare(rows, trial.table(rows), add_rows(scaled, rest), "if it was scaled on the way")


def _unlearning(trial: Trial, rows: Examples) -> None:
    _require(trial, "merge")
    _require(trial, "scale")
    extra = [row._replace(class_index=0) for row in trial.examples[-2:]]
    removed = trial.table(extra)
    try:
        removed.scale(-1.0)
    except ValueError as error:
        raise RuleSkipped(f"it refuses scale(-1): {error}") from None
    table = merge_tables(trial.table([*rows, *extra]), removed)
    how = "once two more values are learned, then taken back by a merge after scale(-1)"
    trial.compare(rows, trial.table(rows), table, how)


def _renumbering(trial: Trial, rows: Examples) -> None:
    if trial.support != "label":
        raise RuleSkipped("it does not take labels")
    _require(trial, "renumber")
    _require(trial, "merge")
    count = trial.labels + 2
    indexes = [(label + 1) % trial.labels for label in range(trial.labels - 1)] + [count - 1]

    def grown(rows: Examples) -> Any:
        table = trial.table(rows)
        for attribute in range(table.shape[1]):
            table.set_label_count(attribute, max(count, int(table.label_counts[attribute])))
        return table

    def larger(rows: Examples) -> Any:
        return trial.table(rows, count) if trial.gets_label_count else add_rows(grown([]), rows)

    trial.compare(rows, larger(rows), grown(rows), f"if it grew to {count} labels afterwards")
    moved = [row._replace(values=tuple(indexes[label] for label in row.values)) for row in rows]
    how = f"from other labels, then renumber({indexes}, {count})"
    trial.compare(moved, larger(moved), merge_tables(larger([]), trial.table(rows), indexes), how)


def _saving(trial: Trial, rows: Examples) -> None:
    def reloaded(state: Any) -> Any:
        return decode(json.loads(json.dumps(encode(state, type(trial.estimator).__name__))))

    first, rest = _split(rows)
    table, loaded = trial.table(first), trial.table(estimator=reloaded(trial.estimator))
    before = trial.answers(table, first)
    loaded.set_state(reloaded(table.get_state()))
    trial.compare(first, before, loaded, "once saved and loaded")
    how = "if saved and loaded on the way"
    trial.compare(rows, add_rows(table, rest), add_rows(loaded, rest), how)


def _split(rows: Examples) -> tuple[Examples, Examples]:
    """Split off every third row. Each class keeps at least two."""
    return [row for at, row in enumerate(rows) if at % 3 != 2], rows[2::3]


def _require(trial: Trial, method: str) -> None:
    table = trial.table(trial.examples)
    try:
        table.require(method, "the check")
    except EstimatorError:
        raise RuleSkipped(f"it has no {method}()") from None


UNLEARNING = "unlearning takes values back"
#: The other rules mean nothing unless these hold.
BASIC_RULES: dict[str, Rule] = {
    "answers are finite and not negative": _answers,
    "copies share no state": _copies,
}
RULES: dict[str, Rule] = BASIC_RULES | {
    "an empty estimator answers": _empty,
    "the density sums or integrates to 1": _total,
    "weights count as copies": _weights,
    "order does not matter": _order,
    "the ends of the support work": extremes.ends,
    "values far from zero work": extremes.far_from_zero,
    "asking changes nothing": _asking,
    "array and scalar forms agree": _arrays,
    "merge equals the whole": _merging,
    "scale multiplies every weight": _scaling,
    UNLEARNING: _unlearning,
    "renumber moves the labels": _renumbering,
    "saving round-trips": _saving,
}
