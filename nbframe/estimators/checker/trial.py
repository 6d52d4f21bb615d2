"""A small matrix of one estimator, and made-up rows within its support."""

import copy
import math
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.data import Attribute
from nbframe.data.values import is_missing
from nbframe.errors import EstimatorError, shown
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.base import Estimator, call_hook_on_copy, has_method
from nbframe.estimators.statistics.base import Pairing
from nbframe.estimators.support import LARGEST, Support, bounds, outside, support_text
from nbframe.estimators.table_choice import make_table
from nbframe.estimators.tables.table import Table

# Some estimators pool their classes or their attributes, and show little with only one.
ATTRIBUTES, CLASSES = ("x", "y"), ("a", "b", "c")
# Each class's values, as steps on a scale of 0 to 23. They are skewed, they repeat, and they
# differ enough by class for an estimator that cuts between classes to do so.
_STEPS = ((1, 4, 2, 0, 3, 1, 5, 9), (12, 8, 10, 7, 13, 10, 6, 15), (20, 14, 17, 23, 16, 19, 11, 17))
_WEIGHTS = (1.0, 3.0, 2.0, 1.0, 0.5, 4.0, 1.5, 2.0)
_WORDS = ("red", "green", "blue", "sky", "sea", "leaf", "rain")


class RuleBroken(Exception):
    """The estimator breaks a rule. The message is the example."""


class RuleSkipped(Exception):
    """A rule does not apply. The message says why."""


class Example(NamedTuple):
    """A value for each attribute, with a class and a weight."""

    values: tuple[Any, ...]
    class_index: int
    weight: float


class Trial:
    """Makes tables of one estimator, as a model would, and compares their answers."""

    def __init__(self, estimator: Estimator, values: Sequence[Any] | None = None) -> None:
        self.estimator, self.support = estimator, estimator.support
        self.kind: Any = {"label": "nominal", "text": "string"}.get(str(self.support), "numeric")
        #: The values to use in place of made-up ones, if any.
        self.given = None if values is None else _checked_values(self.support, values)
        is_array = isinstance(estimator, ArrayEstimator)
        #: Whether the attribute tells it how many labels there are.
        self.gets_label_count = is_array or has_method(estimator, "for_attribute")
        self.labels = 0
        if self.kind == "nominal":
            self.labels = 4 if self.gets_label_count else _labels_taken(estimator)
            self.labels = max(self.labels, self.given[-1] + 1 if self.given else 0)
        self.examples = [
            Example((self.value(step), self.value((5 * step + at) % 24)), class_index, weight)
            for class_index, steps in enumerate(_STEPS)
            for at, (step, weight) in enumerate(zip(steps, _WEIGHTS, strict=True))
        ]
        self.queries = list(dict.fromkeys(map(self.value, [2, 0, 1, 3, 7, 10, 14, 18, 21, 23])))
        make_table(estimator)  # An ill-formed estimator is refused here, not by a rule.

    def value(self, step: int) -> Any:
        """Return the value at a step of the scale."""
        if self.given:
            return self.given[round(step * (len(self.given) - 1) / 23)]
        if self.kind == "nominal":
            return step % self.labels
        if self.kind == "string":
            return " ".join(_WORDS[at % 7] for at in (step // 4, step, 3 * step)[: 1 + step % 3])
        if self.support == "count":
            return float(step // 2 + step % 2 * (step // 3))
        low, high = bounds(self.support)
        if math.isfinite(high - low):
            return low + (high - low) * (step + 1) / 25
        if math.isfinite(low):
            return low + (step + (self.support != "nonnegative")) / 4
        return high - (step + 1) / 4 if math.isfinite(high) else (step - 3) / 4

    def array(self, values: Any) -> Array:
        """Return values as a table takes them."""
        return np.array(values, object if self.kind == "string" else np.float64)

    def table(
        self, rows: Iterable[Example] = (), labels: int = 0, estimator: Estimator | None = None
    ) -> Table:
        """Return a new table that has learned these rows, one value at a time."""
        names = range(labels or self.labels)
        attributes = [Attribute(name, self.kind, names) for name in ATTRIBUTES]
        estimator = copy.deepcopy(self.estimator) if estimator is None else estimator
        template = call_hook_on_copy(estimator, "for_attribute", attributes[0])
        values, classes, weights = zip(*self.examples, strict=True)
        column = self.array(values)[:, 0]
        column = column.astype(np.intp) if self.kind == "nominal" else column
        template = call_hook_on_copy(
            template, "for_column", column, np.array(classes), np.array(weights)
        )
        table = make_table(template)
        table.grow(attributes, [template] * len(attributes), CLASSES)
        return add_rows(table, rows)

    def answers(self, table: Table, rows: Sequence[Example]) -> Floats:
        """Return the probabilities in these rows' classes: classes by attributes by queries."""
        answers = np.zeros((len(CLASSES), len(ATTRIBUTES), len(self.queries)))
        for class_index in sorted({row.class_index for row in rows}):
            for attribute, own in enumerate(answers[class_index]):
                cell = table.cell(attribute, class_index)
                own[:] = [probability(cell, query) for query in self.queries]
        return answers

    def compare(self, rows: Sequence[Example], expected: Any, found: Any, how: str) -> None:
        """Raise `RuleBroken` if two tables or answers differ. `how` describes the second."""
        expected, found = (
            self.answers(each, rows) if isinstance(each, Table) else each
            for each in (expected, found)
        )
        # Given values may be large compared with their spread, so any estimator loses digits.
        # Unlearning leaves a rounding error that is proportional to the largest answer.
        close = np.isclose(
            found, expected, rtol=1e-3 if self.given else 1e-6, atol=1e-13 * expected.max()
        )
        for class_index, attribute, query in np.argwhere(~close)[:1].tolist():
            at = class_index, attribute, query
            raise RuleBroken(
                f"{learned_text(rows, attribute, class_index)}, get_probability"
                f"({shown(self.queries[query])}) is {expected[at]:.8g}, but {found[at]:.8g} {how}"
            )


def _checked_values(support: Support, values: Sequence[Any]) -> list[Any]:
    """Return the user's distinct values, sorted and without the missing ones."""
    kept = set()
    for value in (value for value in values if not is_missing(value)):
        if support == "text":
            fits = isinstance(value, str)
        else:
            fits = isinstance(value, Real) and abs(float(value)) <= LARGEST
            fits = fits and not outside(support, np.array([float(value)]))[0]
        if not fits:
            raise EstimatorError(
                f"values holds {shown(value)}, but the estimator needs {support_text(support)}."
            )
        kept.add(value if support == "text" else int(value) if support == "label" else float(value))
    if not kept:
        raise EstimatorError("values is empty. Give some, or leave the argument out.")
    return sorted(kept)


def add_rows(table: Table, rows: Iterable[Example]) -> Table:
    """Add each value to its cell, and return the table."""
    for values, class_index, weight in rows:
        for attribute, value in enumerate(values):
            cell = table.cell(attribute, class_index)
            _call_with_note(cell, "add_value", value, weight)
    return table


def merge_tables(table: Table, other: Table, labels: Sequence[int] | None = None) -> Table:
    """Merge each cell of another table into the matching cell, and return the first table."""
    attributes, classes = np.arange(len(ATTRIBUTES)), np.arange(len(CLASSES))
    moved = {} if labels is None else dict.fromkeys(attributes.tolist(), np.array(labels))
    table.merge(other, Pairing(attributes, attributes, classes, classes, moved))
    return table


def probability(cell: Estimator, value: Any) -> float:
    """Call `get_probability`. Raise `RuleBroken` unless the answer is finite and not negative."""
    answer = _call_with_note(cell, "get_probability", value)
    number = answer.item() if isinstance(answer, np.ndarray) and not answer.ndim else answer
    if not (isinstance(number, Real) and 0 <= float(number) < math.inf):
        raise RuleBroken(f"get_probability({shown(value)}) is {answer}")
    return float(number)


def learned_text(rows: Sequence[Example], attribute: int, class_index: int) -> str:
    """Say what one cell has learned."""
    own = [row for row in rows if row.class_index == class_index]
    values = ", ".join(shown(row.values[attribute]) for row in own)
    weights = ", ".join(f"{row.weight:g}" for row in own)
    return f"after learning {values} with weights {weights}"


def _call_with_note(cell: Estimator, method: str, *arguments: Any) -> Any:
    try:
        return getattr(cell, method)(*arguments)
    except Exception as error:
        error.add_note(f"in {method}({', '.join(map(shown, arguments))})")
        raise


def _labels_taken(estimator: Estimator) -> int:
    """Find how many labels to use on an estimator whose own settings fix their number."""
    for labels in (4, 3):
        try:
            copy.deepcopy(estimator).add_value(labels - 1, 1.0)
        except Exception:
            continue
        return labels
    return 2
