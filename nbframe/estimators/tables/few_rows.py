"""A limit on how sure an attribute can be while it has had only a few values.

Ages of 41 and 42 in two classes suggest a spread so small that 34 would have log odds of 120. So
with N values in all, log odds past 4 / (1 - N / 10) grow only as half a logarithm, as in the heavy
tail of Student's t. From ten values on, there is no limit.
"""

import numpy as np

from nbframe.arrays import Floats, class_max, class_sum, everywhere, ignore_float_errors
from nbframe.estimators.statistics.counts import NEGLIGIBLE

_ENOUGH_VALUES, _FIRST_LIMIT = np.array(10.0), 4.0


def has_enough(weight: Floats) -> bool:
    """Tell whether every attribute has enough values, given the weight of each cell."""
    return everywhere(class_sum(weight) >= _ENOUGH_VALUES)


def margins_of(weight: Floats) -> Floats:
    """Return how far below each cell's log density the other classes' may be."""
    lack = 1 - class_sum(weight) / _ENOUGH_VALUES
    limits = np.divide(_FIRST_LIMIT, lack, out=np.full(lack.shape, np.inf), where=lack > 0)
    return np.where(weight > NEGLIGIBLE, limits, np.inf)


@ignore_float_errors
def limited(logs: Floats, margins: Floats) -> Floats:
    """Raise the log densities that are too far below the best class's. Their order stays."""
    floor = class_max(logs - margins)
    return np.where(logs < floor, floor - np.log1p(floor - logs) / 2, logs)
