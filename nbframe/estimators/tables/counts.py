"""Arithmetic on counts that several families share."""

from typing import Any

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.errors import DataError

EPSILON = float(np.finfo(np.float64).eps)
# A weight that forgetting has shrunk this far counts as none, well before it would underflow.
# As an array, a constant costs numpy half as much on one row's small arrays.
NEGLIGIBLE = np.array(1e-200)
# A value that has faded to this weight is not worth a place on a full grid.
FADED = 1e-9


class UnlearnError(DataError):
    """Rows cannot be taken back from the attribute at this index of a table."""

    def __init__(self, cause: str, attribute: int = 0) -> None:
        super().__init__(cause)
        self.attribute = attribute


NEVER_ADDED = "holds less than these rows would take back, so they were not all learned"
ROUNDED_AWAY = (
    "has lost its other values in the rounding of the far larger ones to be taken back. "
    "Rebuild the model from the rows that should stay"
)


def laplace(count: Any, total: Any, labels: Any, alpha: float) -> Floats:
    """Return (count + alpha) / (total + alpha * labels), which is even where all are 0."""
    if alpha == 0:
        even: Floats = np.where(
            total > 0, count / np.maximum(total, NEGLIGIBLE), 1 / np.maximum(labels, 1)
        )
        return even
    share: Floats = (count + alpha) / (total + alpha * labels)
    return share


def added(counts: Floats, change: Floats, attributes: Any, unit: Any = 1.0) -> Floats:
    """Add a change to counts. A negative one leaves neither a negative count nor a residue.

    `attributes` gives, for an error, the attribute that each column of counts belongs to.
    Errors far smaller than `unit` do not matter: for counts, that is the 1 that smooths them.
    """
    result: Floats = counts + change
    if change.min(initial=0) >= 0:
        return result
    removed = np.maximum(-change, 0)
    rounding = 4 * EPSILON * removed
    result[np.abs(result) <= 1e-9 * np.minimum(removed, 1e3 * unit) + rounding] = 0
    refuse_where(result < 0, NEVER_ADDED, attributes)
    refuse_where(rounding > 1e-6 * np.maximum(result, unit), ROUNDED_AWAY, attributes)
    return result


def refuse_where(faulty: Array, cause: str, attributes: Any) -> None:
    """Raise `UnlearnError` for the first cell that is marked."""
    if faulty.any():
        raise UnlearnError(cause, int(np.broadcast_to(attributes, faulty.shape)[faulty][0]))


def scale_counts(counts: Floats, factor: float) -> None:
    """Multiply counts in place, and drop those that forgetting has made negligible."""
    counts *= factor
    if 0 <= factor < 1:
        counts[np.abs(counts) <= NEGLIGIBLE] = 0


def padded(array: Floats, shape: tuple[int, ...]) -> Floats:
    """Return the array grown to a shape with zeros."""
    if array.shape == shape:
        return array
    grown = np.zeros(shape)
    grown[tuple(map(slice, array.shape))] = array
    return grown
