"""The weight, the mean and the spread of each cell's values."""

from typing import Any, NamedTuple, Self

import numpy as np

from nbframe.arrays import (
    ALL,
    Array,
    Floats,
    Mask,
    class_sum,
    class_sum_for,
    everywhere,
    known_values,
)
from nbframe.estimators.statistics import unlearning
from nbframe.estimators.statistics.base import CellStatistics, Pairing
from nbframe.estimators.statistics.batches import Batch, filled
from nbframe.estimators.statistics.counts import EPSILON, NEGLIGIBLE, TINY, scale_counts

_FLAG_TOLERANCE = np.array(1e-9)


class Overall(NamedTuple):
    """The values of all classes together. Each field has one number for each attribute."""

    weight: Floats
    mean: Floats
    variance: Floats
    #: The sum of the classes' own `squares`.
    squares: Floats


class Oddities(NamedTuple):
    """Masks of the cases that a family's usual formula may not suit."""

    #: The cells that have seen no value.
    empty: Mask
    #: The attributes whose values are all the same, and those whose values are all 0 or 1.
    constant: Mask
    flag: Mask


class Moments(CellStatistics):
    """Keeps `weight`, `mean`, and `squares`: the sum of squared deviations from the mean.

    Each is an array of classes by attributes, and is 0 for an empty cell. Raw sums of x and x²
    would lose the variance of values far from zero, such as timestamps.
    """

    fields = ("weight", "mean", "squares", "noise")
    mean: Floats
    squares: Floats
    #: A bound on the rounding error that unlearning has left in `squares`.
    noise: Floats
    #: A spread below this share of the mean counts as none. Forgetting raises it.
    resolution = 0.0
    _has_noise = _is_ordinary = False

    def learn_row(self, values: Array, class_index: int, weight: float) -> None:
        known = known_values(values)
        weights = np.array(weight) if known is None else known * weight
        values = self.estimator.transform(filled(values, known, self.stand_in))
        own = class_index
        add_moments(self.weight[own], self.mean[own], self.squares[own], weights, values)

    def learn(self, batch: Batch) -> None:
        values, more = self.estimator.transform(batch.values), batch.weight()
        weight, mean = self.weight[:, batch.span], self.mean[:, batch.span]
        # Deviations must be taken from near the values. The cells' own means are near enough,
        # unless the batch far outweighs them.
        has_means = everywhere(16 * weight >= more)
        origin = mean.copy() if has_means else batch.total(values) / (more + TINY)
        deviations = batch.per_value(origin)
        np.subtract(values, deviations, out=deviations)
        # This also takes the rounding error out of the mean, so a constant stays constant.
        shift = batch.total(deviations) / (more + TINY)
        squares = batch.total(np.square(deviations, out=deviations)) - more * shift**2
        add_moments(weight, mean, self.squares[:, batch.span], more, origin + shift)
        self.squares[:, batch.span] += np.maximum(squares, 0)

    def overall(self) -> Overall:
        """Return the weight, mean, variance and summed squares of all classes together."""
        total = class_sum_for(self.weight)
        weight, squares = total(self.weight) + TINY, total(self.squares)
        mean = total(self.weight * self.mean) / weight
        between_classes = total(np.square(self.mean - mean) * self.weight)
        return Overall(weight, mean, (squares + between_classes) / weight, squares)

    def oddities(self, overall: Overall) -> Oddities | None:
        """Mark empty cells, constant attributes and flags. Return None if there are none."""
        if self._is_ordinary:
            return None
        weight, mean, variance, _ = overall
        # The means of a constant attribute may still differ by their rounding errors.
        mean_squared = np.square(mean)
        rounding = max((16 + self.shape[0]) * EPSILON, self.resolution) ** 2 * mean_squared + TINY
        if self._has_noise:
            rounding += unlearning.MEAN_ERROR * class_sum(self.noise) / weight
        # For 0 and 1, x * (1 - x) is 0. That is tried on all classes together first.
        has_rows, varies = self.weight > NEGLIGIBLE, variance > rounding
        no_flag = abs(mean - mean_squared - variance) > _FLAG_TOLERANCE * mean
        if not everywhere(no_flag):
            gaps = abs(self.weight * self.mean * (1 - self.mean) - self.squares)
            no_flag = class_sum(gaps) > _FLAG_TOLERANCE * mean * weight
        elif everywhere(varies) and everywhere(has_rows):
            # More rows cannot make it odd again, unless the old ones fade.
            self._is_ordinary = not self.resolution
            return None
        return Oddities(~has_rows, ~varies, ~no_flag)

    def merge(self, other: Self, pairing: Pairing) -> None:
        ours = self.with_arrays(*(array[pairing.ours] for array in self.get_state().values()))
        theirs = other.with_arrays(*(array[pairing.theirs] for array in other.get_state().values()))
        left = unlearning.add_checked(ours.weight, theirs.weight, pairing.attributes)
        noise = unlearning.noise_of_removal(ours, theirs, left, pairing.attributes)
        noise = np.hypot(np.hypot(ours.noise, theirs.noise), noise)
        add_moments(ours.weight, ours.mean, ours.squares, theirs.weight * (left > 0), theirs.mean)
        merged = left, ours.mean, ours.squares + theirs.squares, noise
        for array, cells in zip(self.get_state().values(), merged, strict=True):
            array[pairing.ours] = np.where(left > 0, cells, 0)
        self._has_noise, self._is_ordinary = bool(self.noise.any()), False
        if (theirs.weight < 0).any():
            unlearning.clear_noise(self)

    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        weight, squares = self.weight[classes, span], self.squares[classes, span]
        self._is_ordinary = False
        squares *= factor
        if scale_counts(weight, factor):
            squares[weight == 0] = 0
        if self._has_noise:
            self.noise[classes, span] *= abs(factor)

    def summary(self, attribute: int) -> dict[str, Any]:
        weight = self.weight[:, attribute]
        mean = np.where(weight, self.mean[:, attribute], np.nan)
        return {"weight": weight, "mean": mean, "std": np.sqrt(self.squares[:, attribute] / weight)}

    def set_state(self, state: dict[str, Any]) -> None:
        super().set_state(state)
        self._has_noise, self._is_ordinary = bool(self.noise.any()), False


def add_moments(weight: Floats, mean: Floats, squares: Floats, more: Any, more_mean: Any) -> None:
    """Add the weight `more` at the value `more_mean` to cells, in place (Chan's update).

    If what is added has a spread of its own, the caller adds its squared deviations.
    """
    gap = more_mean - mean
    weighted_gap = gap * weight
    weight += more
    step = gap * (more / (weight + TINY))
    mean += step
    squares += weighted_gap * step
