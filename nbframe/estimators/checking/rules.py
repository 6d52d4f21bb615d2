"""The rules. Each takes a trial and rows, and raises `Broken` or `Skipped` unless it holds."""

import json
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from nbframe.arrays import Floats
from nbframe.errors import EstimatorError
from nbframe.estimators.base import Estimator
from nbframe.estimators.checking.mass import integral, total_of_counts
from nbframe.estimators.checking.trial import (
    Broken,
    Row,
    Skipped,
    Trial,
    bounds,
    learn,
    lesson,
    merge,
    probability,
)
from nbframe.estimators.state import decode, encode
from nbframe.estimators.tables.batches import Block
from nbframe.estimators.tables.table import ALL

Rows = Sequence[Row]
Rule = Callable[[Trial, Rows], None]


def _answers(trial: Trial, rows: Rows) -> None:
    table = trial.table(rows)
    try:
        trial.answers(table, rows)
    except Broken as error:
        raise Broken(f"after learning {len(rows)} values, {error}") from None


def _copies(trial: Trial, rows: Rows) -> None:
    table = trial.table(rows)
    before = trial.answers(table, rows)
    trial.table(trial.rows[-1:] + list(rows[:1]))
    trial.compare(rows, before, table, "once another copy has learned more. Make state in __init__")


def _empty(trial: Trial, rows: Rows) -> None:
    trial.answers(trial.table(), rows)
    # A class may also be the only one without rows.
    trial.answers(trial.table(trial.rows[-3:]), rows[:1])


def _total(trial: Trial, rows: Rows) -> None:
    if trial.support is None or not trial.estimator.normalized:
        why = "support is None" if trial.support is None else "normalized is False"
        raise Skipped(f"it gives a score ({why})")
    if trial.support == "text":
        raise Skipped("texts cannot be summed over")
    table = trial.table(rows)
    for attribute, class_index in {(0, rows[0].class_index), (1, rows[-1].class_index)}:
        cell = table.cell(attribute, class_index)
        knots = trial.array([row.values for row in rows])
        density, verb, tolerance = partial(_density, cell), "sums", 1e-4
        if trial.support == "label":
            # Unless the attribute sized it, only the estimator knows where its labels end.
            count = table.label_counts[attribute] if trial.is_sized else 1000
            totals = density(np.arange(count)).cumsum()[
                -1 if trial.is_sized else trial.labels - 1 :
            ]
            total = totals[np.argmax(np.abs(totals - 1) < 1e-9)]
        elif trial.support == "count":
            total = total_of_counts(density)
        else:
            verb, tolerance = "integrates", 2e-3
            total = integral(density, *bounds(trial.support), knots)
        if not abs(total - 1) <= tolerance:
            raise Broken(
                f"{lesson(rows, attribute, class_index)}, it {verb} to {total:.5g} over the "
                f"support {trial.support!r}. Correct the formula or the support; for a score, "
                "set normalized = False"
            )


def _density(cell: Estimator, values: Floats) -> Floats:
    """Take 0 where a formula overflows, as right ones do far out; any lost mass still shows."""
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


def _weights(trial: Trial, rows: Rows) -> None:
    table = trial.table(rows)
    for unit in (1.0, 0.25):
        copies = [
            row._replace(weight=part)
            for row in rows
            for part in [unit] * int(row.weight // unit) + [row.weight % unit]
            if part
        ]
        trial.compare(rows, table, trial.table(copies), f"from copies of weight {unit:g}")


def _order(trial: Trial, rows: Rows) -> None:
    table = trial.table(rows)
    trial.compare(rows, table, trial.table(rows[::-1]), "in the reverse order")
    trial.compare(rows, table, trial.table([*rows[1::2], *rows[::2]]), "in another order")


def _asking(trial: Trial, rows: Rows) -> None:
    first, rest = _split(rows)
    table = trial.table(first)
    trial.answers(table, first)
    how = "if it was also asked before the last values. Is a cached figure out of date?"
    trial.compare(rows, trial.table([*first, *rest]), learn(table, rest), how)


def _arrays(trial: Trial, rows: Rows) -> None:
    table, batched = trial.table(rows), trial.table()
    expected = trial.answers(table, rows)
    for part in (rows[: len(rows) // 2], rows[len(rows) // 2 :]):
        values, classes, weights = zip(*part, strict=True)
        columns = trial.array(values).T
        batched.learn(Block(ALL, columns, np.array(classes), np.array(weights), table.shape[0]))
    trial.compare(rows, expected, batched, "through add_values")
    # A table answers for all classes at once, so all must have rows.
    rows = [*rows, *(row for row in trial.rows if row.class_index > rows[-1].class_index)]
    table = trial.table(rows)
    expected = trial.answers(table, rows)
    ask = table.indexes[:, None], trial.array([trial.queries] * table.shape[1])
    trial.compare(rows, expected, table.probabilities(*ask), "through probabilities")
    logs = table.log_probabilities(*ask)
    trial.compare(rows, expected, np.exp(logs), "through log_probabilities")
    # The sums may leave out any part that all classes share.
    if (sums := table.log_sums(ALL, ask[1], np.ones(table.shape[1]))) is None:
        return
    gaps = sums - logs.sum(axis=1)
    for query in np.flatnonzero(np.ptp(gaps, axis=0) > 1e-6)[:1]:
        raise Broken(
            f"for {trial.queries[query]!r}, the table's log_sums is not the sum of its "
            f"log_probabilities: by class, they differ by {gaps[:, query].round(6).tolist()}"
        )


def _merging(trial: Trial, rows: Rows) -> None:
    _require(trial, "merge")
    whole = trial.table(rows)
    first, rest = _split(rows)
    merged, other = trial.table(first), trial.table(rest)
    trial.answers(merged, first)  # Fills any cache, which the merge must then clear.
    trial.compare(rows, whole, merge(merged, other), "when merged from two parts")
    merged = merge(merge(trial.table(), trial.table()), other := trial.table(rows))
    trial.compare(rows, whole, merged, "when merged into an empty one")
    learn(merged, first)
    trial.compare(rows, whole, other, "once it is merged into another, which learns more")
    trial.compare(rows, whole, merge(other, trial.table()), "when merged with an empty one")


def _scaling(trial: Trial, rows: Rows) -> None:
    _require(trial, "scale")
    first, rest = _split(rows)
    scaled = trial.table()
    scaled.scale(0.5)  # A model that forgets scales its empty cells too.
    trial.answers(learn(scaled, [row._replace(weight=4 * row.weight) for row in first]), first)
    scaled.scale(0.25)
    trial.compare(first, trial.table(first), scaled, "from 4 times the weights, then scale(0.25)")
    trial.compare(rows, trial.table(rows), learn(scaled, rest), "if it was scaled on the way")


def _unlearning(trial: Trial, rows: Rows) -> None:
    _require(trial, "merge")
    _require(trial, "scale")
    extra = [row._replace(class_index=0) for row in trial.rows[-2:]]
    removed = trial.table(extra)
    try:
        removed.scale(-1.0)
    except ValueError as error:
        raise Skipped(f"it refuses scale(-1): {error}") from None
    table = merge(trial.table([*rows, *extra]), removed)
    how = "once two more values are learned, then taken back by a merge after scale(-1)"
    trial.compare(rows, trial.table(rows), table, how)


def _renumbering(trial: Trial, rows: Rows) -> None:
    if trial.support != "label":
        raise Skipped("it does not take labels")
    _require(trial, "renumber")
    _require(trial, "merge")
    count = trial.labels + 2
    indexes = [(label + 1) % trial.labels for label in range(trial.labels - 1)] + [count - 1]

    def grown(rows: Rows) -> Any:
        table = trial.table(rows)
        for attribute in range(table.shape[1]):
            table.set_label_count(attribute, max(count, int(table.label_counts[attribute])))
        return table

    def larger(rows: Rows) -> Any:
        return trial.table(rows, count) if trial.is_sized else learn(grown([]), rows)

    trial.compare(rows, larger(rows), grown(rows), f"if it grew to {count} labels afterwards")
    moved = [row._replace(values=tuple(indexes[label] for label in row.values)) for row in rows]
    how = f"from other labels, then renumber({indexes}, {count})"
    trial.compare(moved, larger(moved), merge(larger([]), trial.table(rows), indexes), how)


def _saving(trial: Trial, rows: Rows) -> None:
    def reloaded(state: Any) -> Any:
        return decode(json.loads(json.dumps(encode(state, type(trial.estimator).__name__))))

    first, rest = _split(rows)
    table, loaded = trial.table(first), trial.table(estimator=reloaded(trial.estimator))
    before = trial.answers(table, first)
    loaded.set_state(reloaded(table.get_state()))
    trial.compare(first, before, loaded, "once saved and loaded")
    trial.compare(rows, learn(table, rest), learn(loaded, rest), "if saved and loaded on the way")


def _split(rows: Rows) -> tuple[Rows, Rows]:
    """Take every third row aside, which leaves each class at least two."""
    return [row for at, row in enumerate(rows) if at % 3 != 2], rows[2::3]


def _require(trial: Trial, method: str) -> None:
    table = trial.table(trial.rows)  # A subclass's own fields show only once it has learned.
    try:
        table.require(method, "the check")
    except EstimatorError:
        raise Skipped(f"it has no {method}()") from None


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
    "asking changes nothing": _asking,
    "array and scalar forms agree": _arrays,
    "merge equals the whole": _merging,
    "scale multiplies every weight": _scaling,
    "unlearning takes values back": _unlearning,
    "renumber moves the labels": _renumbering,
    "saving round-trips": _saving,
}
