"""Weka's kernel estimator."""

import math
from typing import Any, Self

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.estimators.statistics.unlearning import add_checked
from nbframe.weka.base import RoundingEstimator, normal_mass, sum_in_order
from nbframe.weka.kernel_sums import OrderedKernels


class KernelEstimator(RoundingEstimator):
    """One normal kernel for each distinct rounded value, in `centres`, with its `weights`.

    The deviation is (largest value - smallest value) / sqrt(total weight), and at least
    `precision / 6`. P(x) is the kernels' mean mass within half a step of the rounded x, divided by
    the step. Distant kernels are left out once they could add no more than 1%.

    >>> heat = KernelEstimator(precision=1.0)
    >>> heat.add_values([18.2, 17.9, 21.7], [1.0, 1.0, 2.0])
    >>> heat.centres, heat.deviation, round(heat.get_probability(20), 4)
    (array([18., 22.]), 2.0, 0.121)
    """

    least_precision = 1e-6

    def __init__(self, precision: float | None = None) -> None:
        super().__init__(precision)
        self.centres: Floats = np.zeros(0)
        self.weights: Floats = np.zeros(0)
        self.weight = 0.0

    @property
    def deviation(self) -> float:
        """Each kernel's standard deviation."""
        span = float(self.centres[-1] - self.centres[0]) if self.weight > 0 else 0.0
        return max(span and span / math.sqrt(self.weight), self.precision / 6)

    def add_values(self, values: Array, weights: Floats) -> None:
        weights = np.asarray(weights, np.float64)
        values = self.rounded(values)[weights != 0]
        self._add(values, weights[weights != 0])
        self.weight = sum_in_order(self.weight, weights)

    def _add(self, values: Floats, weights: Floats) -> None:
        every = np.concatenate([self.centres, values])
        centres, places = np.unique(every, return_inverse=True)
        if len(zeros := every[every == 0]):  # Weka prints the sign of the first zero, as in -0.
            centres[centres == 0] = zeros[0]
        self.centres = centres
        self.weights = np.bincount(places, np.concatenate([self.weights, weights]))

    def probabilities(self, values: Array) -> Floats:
        values = self.rounded(values)
        if self.weight <= 0:
            return normal_mass(values, self.precision, self.deviation)
        queries, places = np.unique(values, return_inverse=True)
        kernels = OrderedKernels(
            self.centres, self.weights, self.weight, self.precision, self.deviation
        )
        densities: Floats = kernels.sums(queries) / (self.weight * self.precision)
        return densities.take(places)

    def merge(self, other: Self) -> None:
        self.require_same_precision(other)
        centres = np.union1d(self.centres, other.centres)
        own, change = np.zeros((2, len(centres)))
        own[centres.searchsorted(self.centres)] = self.weights
        change[centres.searchsorted(other.centres)] = other.weights
        weights = add_checked(own, change, 0)
        self.centres, self.weights = centres[weights > 0], weights[weights > 0]
        self.weight = float(weights.sum())

    def scale(self, factor: float) -> None:
        self.weights = self.weights * factor
        self.weight *= factor

    def describe(self) -> dict[Any, Any]:
        return {
            "# kernels": len(self.centres),
            "std. dev": self.deviation,
            "precision": self.precision,
        }
