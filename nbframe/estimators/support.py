"""The sets of values that an estimator can declare as its support."""

from numbers import Real
from typing import TypeAlias

import numpy as np

from nbframe.arrays import Floats, Mask
from nbframe.errors import EstimatorError, listed

Support: TypeAlias = str | tuple[float, float] | None

LARGEST = 1e100  # Beyond it, squares and their sums would overflow.

_WORDING = {
    "real": "a number",
    "nonnegative": "a number, 0 or more",
    "positive": "a number above 0",
    "count": "a whole number, 0 or more",
    "label": "a label's index: a whole number, 0 or more",
    "text": "text",
}


def wording(support: Support) -> str:
    """Describe a support for a message, or raise if it is none."""
    if isinstance(support, tuple | list):
        if len(support) != 2 or not all(isinstance(bound, Real) for bound in support):
            raise EstimatorError(f"support is {support!r}; bounds are two numbers, or math.inf.")
        return f"a number from {support[0]:g} to {support[1]:g}"
    if support is not None and support not in _WORDING:
        known = listed(_WORDING)
        raise EstimatorError(f"support is {support!r}, but must be {known}, two bounds or None.")
    return _WORDING[support or "real"]


def is_restricted(support: Support) -> bool:
    """Tell whether an attribute of the right kind can hold values outside the support."""
    return support not in ("real", "label", "text", None)


def any_outside(support: Support, values: Floats) -> bool:
    """Tell whether any number is outside a support. For a range, the extremes settle that."""
    if support in ("nonnegative", "positive") and values.size > 1000:
        values = np.fmin.reduce(values, axis=None, keepdims=True)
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
