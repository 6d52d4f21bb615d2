"""A small matrix of one estimator, and made-up rows within its support."""

import copy
import math
from collections.abc import Iterable, Sequence
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.data import Attribute
from nbframe.errors import shown
from nbframe.estimators.base import Estimator, has_method, specialised
from nbframe.estimators.support import Support
from nbframe.estimators.tables.cells import CellTable
from nbframe.estimators.tables.table import Pairing, Table

# Some estimators pool their classes or their attributes, and show little with only one.
ATTRIBUTES, CLASSES = ("x", "y"), ("a", "b", "c")
# Each class's values, as steps on a scale of 0 to 23. They are skewed, they repeat, and they
# differ enough by class for an estimator that cuts between classes to do so.
_STEPS = ((1, 4, 2, 0, 3, 1, 5, 9), (12, 8, 10, 7, 13, 10, 6, 15), (20, 14, 17, 23, 16, 19, 11, 17))
_WEIGHTS = (1.0, 3.0, 2.0, 1.0, 0.5, 4.0, 1.5, 2.0)
_WORDS = ("red", "green", "blue", "sky", "sea", "leaf", "rain")


class Broken(Exception):
    """The estimator breaks a rule. The message is the example."""


class Skipped(Exception):
    """A rule does not apply. The message says why."""


class Row(NamedTuple):
    """A value for each attribute, with a class and a weight."""

    values: tuple[Any, ...]
    class_index: int
    weight: float


class Trial:
    """Makes tables of one estimator, as a model would, and compares their answers."""

    def __init__(self, estimator: Estimator) -> None:
        self.estimator, self.support = estimator, estimator.support
        self.kind: Any = {"label": "nominal", "text": "string"}.get(str(self.support), "numeric")
        #: Whether the attribute tells it how many labels there are.
        self.is_sized = has_method(estimator, "for_attribute") or not isinstance(
            estimator.make_table(), CellTable
        )
        self.labels = 0
        if self.kind == "nominal":
            self.labels = 4 if self.is_sized else _labels_taken(estimator)
        self.rows = [
            Row((self.value(step), self.value((5 * step + at) % 24)), class_index, weight)
            for class_index, steps in enumerate(_STEPS)
            for at, (step, weight) in enumerate(zip(steps, _WEIGHTS, strict=True))
        ]
        self.queries = list(dict.fromkeys(map(self.value, [2, 0, 1, 3, 7, 10, 14, 18, 21, 23])))

    def value(self, step: int) -> Any:
        """Return the value at a step of the scale."""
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
        self, rows: Iterable[Row] = (), labels: int = 0, estimator: Estimator | None = None
    ) -> Table:
        """Return a new table that has learned these rows, one value at a time."""
        names = range(labels or self.labels)
        attributes = [Attribute(name, self.kind, names) for name in ATTRIBUTES]
        estimator = copy.deepcopy(self.estimator) if estimator is None else estimator
        template = specialised(estimator, "for_attribute", attributes[0])
        values, classes, weights = zip(*self.rows, strict=True)
        column = self.array(values)[:, 0]
        column = column.astype(np.intp) if self.kind == "nominal" else column
        template = specialised(template, "for_column", column, np.array(classes), np.array(weights))
        table = template.make_table()
        table.grow(attributes, [template] * len(attributes), CLASSES)
        return learn(table, rows)

    def answers(self, table: Table, rows: Sequence[Row]) -> Floats:
        """Ask the cells of these rows' classes: classes by attributes by queries."""
        answers = np.zeros((len(CLASSES), len(ATTRIBUTES), len(self.queries)))
        for class_index in sorted({row.class_index for row in rows}):
            for attribute, own in enumerate(answers[class_index]):
                cell = table.cell(attribute, class_index)
                own[:] = [probability(cell, query) for query in self.queries]
        return answers

    def compare(self, rows: Sequence[Row], expected: Any, found: Any, how: str) -> None:
        """Raise `Broken` unless two tables, or their answers, agree. `how` tells of the second."""
        expected, found = (
            self.answers(each, rows) if isinstance(each, Table) else each
            for each in (expected, found)
        )
        # Where rows are taken back, rounding leaves a trace on the scale of the largest answer.
        close = np.isclose(found, expected, rtol=1e-6, atol=1e-13 * expected.max())
        for class_index, attribute, query in np.argwhere(~close)[:1].tolist():
            at = class_index, attribute, query
            raise Broken(
                f"{lesson(rows, attribute, class_index)}, get_probability"
                f"({shown(self.queries[query])}) is {expected[at]:.8g}, but {found[at]:.8g} {how}"
            )


def bounds(support: Support) -> tuple[float, float]:
    """Return the ends of a numeric support."""
    if isinstance(support, tuple | list):
        return float(support[0]), float(support[1])
    return 0.0 if support in ("nonnegative", "positive", "count") else -math.inf, math.inf


def learn(table: Table, rows: Iterable[Row]) -> Table:
    """Add each value to its cell, and return the table."""
    for values, class_index, weight in rows:
        for attribute, value in enumerate(values):
            cell = table.cell(attribute, class_index)
            _call(cell, "add_value", value, weight)
    return table


def merge(table: Table, other: Table, labels: Sequence[int] | None = None) -> Table:
    """Merge each cell of another table into its like, and return the first table."""
    attributes, classes = np.arange(len(ATTRIBUTES)), np.arange(len(CLASSES))
    moved = {} if labels is None else dict.fromkeys(attributes.tolist(), np.array(labels))
    table.merge(other, Pairing(attributes, attributes, classes, classes, moved))
    return table


def probability(cell: Estimator, value: Any) -> float:
    """Ask a cell, and raise `Broken` unless the answer can be a probability or a density."""
    answer = _call(cell, "get_probability", value)
    number = answer.item() if isinstance(answer, np.ndarray) and not answer.ndim else answer
    if not (isinstance(number, Real) and 0 <= float(number) < math.inf):
        raise Broken(f"get_probability({shown(value)}) is {answer}")
    return float(number)


def lesson(rows: Sequence[Row], attribute: int, class_index: int) -> str:
    """Say what one cell has learned."""
    own = [row for row in rows if row.class_index == class_index]
    values = ", ".join(shown(row.values[attribute]) for row in own)
    weights = ", ".join(f"{row.weight:g}" for row in own)
    return f"after learning {values} with weights {weights}"


def _call(cell: Estimator, method: str, *arguments: Any) -> Any:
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
