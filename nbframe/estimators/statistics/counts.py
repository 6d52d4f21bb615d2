"""Arithmetic on counts that several families share."""

from typing import Any

import numpy as np

from nbframe.arrays import Floats, everywhere

EPSILON = float(np.finfo(np.float64).eps)
# These constants are arrays because numpy takes half as long with those on one row's small arrays.
#: Added to a divisor, it keeps 0 / 0 at 0, and is lost in the rounding of any real weight.
TINY = np.array(1e-290)
#: A weight that forgetting has shrunk this far counts as 0, well before it would underflow.
NEGLIGIBLE = np.array(1e-200)
#: A value whose weight has faded this far is not worth keeping.
FADED = 1e-9


def laplace(count: Any, total: Any, labels: Any, alpha: float) -> Floats:
    """Return (count + alpha) / (total + alpha * labels), or 1 / labels where that is 0 / 0."""
    if alpha == 0:
        even: Floats = np.where(
            total > 0, count / np.maximum(total, NEGLIGIBLE), 1 / np.maximum(labels, 1)
        )
        return even
    share: Floats = (count + alpha) / (total + alpha * labels)
    return share


def smoothed_mean(weight: Floats, total: Floats) -> Floats:
    """Return each cell's mean, with one made-up row at the mean of all classes (1 if empty).

    A class that has seen only zeros then does not rule out other values, whatever the units.
    """
    all_weight = weight.sum(axis=0)
    overall = np.where(all_weight > 0, total.sum(axis=0) / np.maximum(all_weight, NEGLIGIBLE), 1.0)
    mean: Floats = np.maximum((total + overall) / (weight + 1), NEGLIGIBLE)
    return mean


def scale_counts(counts: Floats, factor: float | Floats) -> bool:
    """Multiply counts in place, and set to 0 those that forgetting has made negligible.

    Return True if it has set any.
    """
    counts *= factor
    if isinstance(factor, np.ndarray) or 0 <= factor < 1:
        kept = abs(counts) > NEGLIGIBLE
        if not everywhere(kept):
            counts *= kept
            return True
    return False
