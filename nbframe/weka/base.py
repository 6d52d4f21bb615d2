"""Base classes and helpers for Weka's estimators."""

import math
from typing import Any, Self

import numpy as np

from nbframe.arrays import Array, Floats, Indexes
from nbframe.errors import EstimatorError, shown
from nbframe.estimators.base import Estimator

DEFAULT_PRECISION = 0.01


class WekaEstimator(Estimator):
    """Derives the single-value methods from a subclass's `add_values` and `probabilities`."""

    def add_value(self, value: Any, weight: float = 1.0) -> None:
        self.add_values(np.array([value]), np.array([weight], np.float64))

    def get_probability(self, value: Any) -> float:
        return float(self.probabilities(np.array([value]))[0])


class RoundingEstimator(WekaEstimator):
    """Rounds every value to a multiple of `precision`.

    By default, a batch build sets the precision to the mean gap between the training column's
    distinct values. Without a batch build, the default is 0.01.
    """

    # The density does not integrate to 1: it is constant over each step, and loses its upper tail.
    normalized = False
    least_precision = 0.0

    def __init__(self, precision: float | None = None) -> None:
        if precision is not None and not 0 < precision < math.inf:
            raise EstimatorError(f"precision must be a number above 0, not {shown(precision)}.")
        self.adapts = precision is None
        self.precision = max(float(precision or DEFAULT_PRECISION), self.least_precision)

    def __repr__(self) -> str:
        return f"weka.{type(self).__name__}(precision={self.precision!r})"

    def for_column(self, values: Array, classes: Indexes, weights: Floats) -> Self:
        gaps = np.diff(np.sort(values))
        if self.adapts and (count := np.count_nonzero(gaps)):
            self.precision = max(float(sum_in_order(0.0, gaps) / count), self.least_precision)
        return self

    def rounded(self, values: Array) -> Floats:
        """Return the nearest multiples of the precision; a tie is rounded to the even one."""
        multiples: Floats = np.rint(np.asarray(values, np.float64) / self.precision)
        return multiples * self.precision

    def require_same_precision(self, other: "RoundingEstimator") -> None:
        """Refuse to merge values that were rounded differently."""
        if other.precision != self.precision:
            raise EstimatorError(f"{self!r} cannot merge with {other!r}: they round differently.")


def normal_mass(distances: Floats, precision: float, deviation: float) -> Floats:
    """Return a normal distribution's mass within half a step of each distance from its mean.

    To match Weka, this must be this exact subtraction, which gives 0 above 8.3 deviations.
    """
    from scipy.special import ndtr

    half = precision / 2
    mass: Floats = ndtr((distances + half) / deviation) - ndtr((distances - half) / deviation)
    return mass


def running_sums(start: float, terms: Floats) -> Floats:
    """Return `start`, then the sum after each term. `np.sum` would add them in another order."""
    return np.concatenate([[start], terms]).cumsum()


def sum_in_order(start: float, terms: Floats) -> float:
    """Add the terms to `start` one at a time."""
    return float(running_sums(start, terms)[-1])
