"""Checks for unlearning. They refuse rows that were never learned, and inaccurate results."""

from typing import Any

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.errors import DataError
from nbframe.estimators.statistics.counts import EPSILON

#: Multiplied by a cell's `noise`, this is an upper bound on weight * (the error of its mean)^2.
MEAN_ERROR = 1e4 * EPSILON

NEVER_ADDED = "has less weight than these rows would remove, so they were not all learned"
ROUNDED_AWAY = (
    "has lost its other values to rounding, because the values to remove are far larger. "
    "Rebuild the model from the rows that should stay"
)


class UnlearnError(DataError):
    """Rows cannot be unlearned. `attribute` is the index of the attribute in its table."""

    def __init__(self, cause: str, attribute: int = 0) -> None:
        super().__init__(cause)
        self.attribute = attribute


def refuse_where(faulty: Array, cause: str, attributes: Any = None) -> None:
    """Raise `UnlearnError` for the first marked cell. `attributes` has each column's attribute."""
    if faulty.any():
        attributes = np.arange(faulty.shape[-1]) if attributes is None else attributes
        raise UnlearnError(cause, int(np.broadcast_to(attributes, faulty.shape)[faulty][0]))


def add_checked(
    counts: Floats, change: Floats, attributes: Any, unit: Any = 1.0, signed: bool = False
) -> Floats:
    """Return `counts + change`. After a subtraction, rounding errors near 0 are set to 0.

    A result below 0 is refused, unless the sums are `signed`. Errors far smaller than `unit` do
    not matter; for counts, that is the 1 that smooths them.
    """
    result: Floats = counts + change
    if not signed and change.min(initial=0) >= 0:
        return result
    removed = np.abs(change) if signed else np.maximum(-change, 0)
    rounding = 4 * EPSILON * removed
    result[np.abs(result) <= 1e-9 * np.minimum(removed, 1e3 * unit) + rounding] = 0
    if not signed:
        refuse_where(result < 0, NEVER_ADDED, attributes)
    refuse_where(rounding > 1e-6 * np.maximum(np.abs(result), unit), ROUNDED_AWAY, attributes)
    return result


def totals_after_removal(
    total: Floats, change: Floats, emptied: Array, attributes: Any, signed: bool
) -> Floats:
    """Add a change to the totals of `Sums`. A cell that loses all its weight must end at 0."""
    # Totals are in the user's units, so errors are compared with the totals that clearly remain.
    left = np.abs(total + change)
    largest = (left * (left > 1e-12 * np.abs(total))).max(axis=0, initial=0)
    unit = np.where(emptied, np.inf, np.where(largest > 0, largest, 1.0))
    total = add_checked(total, change, attributes, unit, signed)
    if signed:  # Values that cancel leave a residue of unknown size.
        return np.where(emptied, 0.0, total)
    refuse_where(emptied & (total > 0), NEVER_ADDED, attributes)
    return total


def noise_of_removal(ours: Any, theirs: Any, left: Floats, attributes: Any) -> Floats:
    """Bound the rounding error that subtracting `theirs` from `ours` leaves in the squares.

    Both are `Moments` of the same shape, and `left` is the weight that remains.
    """
    weight, mean, squares = ours.weight, ours.mean, ours.squares
    removing, gap = theirs.weight < 0, np.abs(theirs.mean - mean)
    # A cell that is emptied must have held exactly what is subtracted.
    mismatch = np.abs(squares + theirs.squares) + weight * gap**2
    allowed = 1e-6 * squares + 1e3 * ours.noise + 1e-18 * weight * mean**2
    refuse_where(removing & (left == 0) & (mismatch > allowed), NEVER_ADDED, attributes)
    # The error of a sum of squares stays the same size when most of the sum is taken away.
    magnitude = np.abs(mean) + np.abs(theirs.mean)
    drift = magnitude * (gap * weight + np.sqrt(weight * squares))
    rounding = squares * weight + drift * -theirs.weight
    rounding *= 4 * EPSILON / np.where(left > 0, left, 1)
    rounding += weight * (EPSILON * magnitude) ** 2
    return np.where(removing & (left > 0), rounding, 0)


def clear_noise(moments: Any) -> None:
    """Remove the rounding errors of unlearning from `Moments`. Refuse if they hide the variance."""
    weight, mean, squares, noise = moments.weight, moments.mean, moments.squares, moments.noise
    # Rounding errors also build up while values are added, hence the margins.
    refuse_where(squares < -1e3 * noise, NEVER_ADDED)
    squares[squares <= 30 * noise] = 0
    overall = moments.overall()
    # Where no spread is left within the classes, compare the error with a coarser scale.
    odd = moments.oddities(overall)
    coarser = np.where(odd and odd.constant, 1e-6 * overall.mean**2, overall.variance)
    scale = np.where(overall.squares > 0, overall.squares / overall.weight, coarser)
    # Zeros have no scale. Values rounded away by a huge typo look like zeros, hence the bound.
    doubt = MEAN_ERROR * noise
    all_zero = ((squares == 0) & (weight * mean**2 <= doubt) & (doubt < 1e-8)).all(axis=0)
    # A cell that comes out constant most likely is constant, so it is allowed a larger error.
    # A single row has no spread to lose. Only its mean can be wrong, and by far less.
    tolerance = np.where(squares > 0, 1e-6, np.where(weight == 1, 1e4, 1e-4))
    hidden = (noise > tolerance * np.maximum(squares, weight * scale)) & ~all_zero
    refuse_where(hidden, ROUNDED_AWAY)
