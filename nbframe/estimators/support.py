"""The sets of values that an estimator can declare as its support."""

import math
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from nbframe.arrays import Floats, Mask
from nbframe.errors import EstimatorError, listed, suggestion

Support: TypeAlias = str | tuple[float, float] | None

LARGEST = 1e100  # Beyond it, squares and their sums would overflow.

_DESCRIPTIONS = {
    "real": "a number",
    "nonnegative": "a number, 0 or more",
    "positive": "a number above 0",
    "count": "a whole number, 0 or more",
    "label": "a label's index: a whole number, 0 or more",
    "text": "text",
}


def check_support(estimator: Any) -> None:
    """Raise `EstimatorError` if an estimator's `support` is misspelt, in its value or its name."""
    kind, support = type(estimator), estimator.support
    if isinstance(support, tuple | list):
        are_numbers = len(support) == 2 and all(isinstance(bound, Real) for bound in support)
        if not (are_numbers and support[0] < support[1]):
            raise EstimatorError(
                f"{kind.__name__}'s support is {support!r}, but bounds must be two numbers, the "
                "lower one first. Write math.inf for an open end."
            )
    elif support is not None and not (isinstance(support, str) and support in _DESCRIPTIONS):
        raise EstimatorError(
            f"{kind.__name__}'s support is {support!r}, but must be {listed(_DESCRIPTIONS)}, two "
            f"bounds or None.{suggestion(support, _DESCRIPTIONS)}"
        )
    for name, value in vars(kind).items() if "support" not in vars(kind) else ():
        is_support = isinstance(value, tuple) or (isinstance(value, str) and value in _DESCRIPTIONS)
        if is_support and (hint := suggestion(name, ["support"], 0.85)):
            raise EstimatorError(f"{kind.__name__} sets {name!r}, which has no effect.{hint}")


def support_text(support: Support) -> str:
    """Describe a support for a message."""
    if isinstance(support, tuple | list):
        return f"a number from {support[0]:g} to {support[1]:g}"
    return _DESCRIPTIONS[support or "real"]


def bounds(support: Support) -> tuple[float, float]:
    """Return the ends of a numeric support."""
    if isinstance(support, tuple | list):
        return float(support[0]), float(support[1])
    return -math.inf if support in ("real", None) else 0.0, math.inf


def inner_value(support: Support) -> float:
    """Return a number well inside a support, for which an estimator's formulas do not fail."""
    low, high = bounds(support)
    if low < 1 < high:
        return 1.0
    if math.isfinite(high - low):
        return (low + high) / 2
    return low + max(abs(low), 1) if math.isfinite(low) else high - max(abs(high), 1)


def sample_values(support: Support) -> Floats:
    """Return numbers of many sizes within a support, with the ends that belong to it."""
    sizes, (low, high) = 10.0 ** np.arange(-12, 13), bounds(support)
    values = np.concatenate([[0, low, high, inner_value(support)], sizes, -sizes])
    inside: Floats = values[np.isfinite(values) & ~outside(support, values)]
    return inside


def is_restricted(support: Support) -> bool:
    """Tell whether an attribute of the right kind can hold values outside the support."""
    return support not in ("real", "label", "text", None)


def any_outside(support: Support, values: Floats) -> bool:
    """Tell whether any number is outside a support."""
    if support in ("nonnegative", "positive") and values.size > 1000:
        values = np.fmin.reduce(values, axis=None, keepdims=True)  # The lowest one decides.
    return bool(np.count_nonzero(outside(support, values)))


def outside(support: Support, values: Floats) -> Mask:
    """Mark the numbers outside a support. NaN is not marked."""
    if isinstance(support, tuple | list):
        return (values < support[0]) | (values > support[1])
    if support in ("count", "label"):
        return (values < 0) | (np.floor(values) < values)
    if support in ("positive", "nonnegative"):
        return values <= 0 if support == "positive" else values < 0
    return np.zeros(values.shape, bool)
