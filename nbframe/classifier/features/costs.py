"""The costs of mistakes, and the class with the least expected cost."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from nbframe.arrays import Floats, Indexes
from nbframe.data.values import find_label, label_text
from nbframe.errors import DataError, listed, shown, suggestion

#: By true class: the cost of missing it, or the cost of each prediction. Other mistakes cost 1.
Costs: TypeAlias = Mapping[Any, float | Mapping[Any, float]]


def checked_costs(costs: Any) -> dict[str, Any] | None:
    """Return a copy of the costs with labels as text. Raise `DataError` for an invalid cost."""
    if costs is None:
        return None
    if not hasattr(costs, "items"):
        raise DataError(f"costs must be a mapping such as {{'yes': 5}}, not {shown(costs)}.")
    checked = {
        label_text(actual): (
            {label_text(predicted): _amount(actual, cost) for predicted, cost in own.items()}
            if hasattr(own, "items")
            else _amount(actual, own)
        )
        for actual, own in costs.items()
    }
    return checked or None


def require_known_classes(costs: Costs | None, classes: Sequence[str]) -> None:
    """Raise `DataError` if the costs name a label that is not among the classes."""
    indexes = dict.fromkeys(classes, 0)
    for actual, own in (costs or {}).items():
        for label in [actual, *(own if isinstance(own, Mapping) else ())]:
            if find_label(indexes, label) is None:
                raise DataError(
                    f"costs names {shown(label)}, but the classes are {listed(classes)}."
                    + suggestion(label, classes)
                )


def cost_matrix(costs: Costs | None, classes: Sequence[str]) -> Floats:
    """Return the cost of each outcome: true classes by predicted classes."""
    matrix = 1 - np.eye(len(classes))
    indexes = {label: index for index, label in enumerate(classes)}
    for actual, own in (costs or {}).items():
        if (row := find_label(indexes, actual)) is None:
            continue
        if not isinstance(own, Mapping):
            matrix[row] *= own
            continue
        for predicted, cost in own.items():
            if (column := find_label(indexes, predicted)) is not None:
                matrix[row, column] = cost
    return matrix


def decisions(probabilities: Floats, costs: Costs | None, classes: Sequence[str]) -> Indexes:
    """Return the index of the class to predict, for probabilities whose last axis is the class.

    That is the most probable class or, with costs, the least costly. A tie goes to the first.
    """
    if not costs:
        most_probable: Indexes = probabilities.argmax(axis=-1)
        return most_probable
    expected = probabilities @ cost_matrix(costs, classes[: probabilities.shape[-1]])
    least = expected.min(axis=-1, keepdims=True)
    cheapest: Indexes = (expected <= least * (1 + 1e-12)).argmax(axis=-1)
    return cheapest


def _amount(actual: Any, cost: Any) -> float:
    if not (isinstance(cost, Real) and 0 <= float(cost) < math.inf):
        raise DataError(
            f"costs gives {shown(actual)} the value {shown(cost)}, but it must be a number, and "
            "not negative."
        )
    return float(cost)
