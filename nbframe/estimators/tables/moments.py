"""The table of families that are fitted by a mean and a variance."""

from typing import Any

import numpy as np

from nbframe.arrays import Array, Floats, Mask, class_sum, everywhere
from nbframe.estimators.tables.arrays import ArrayTable
from nbframe.estimators.tables.batches import Batch, filled, known_values
from nbframe.estimators.tables.counts import (
    EPSILON,
    NEGLIGIBLE,
    NEVER_ADDED,
    ROUNDED_AWAY,
    added,
    refuse_where,
    scale_counts,
)
from nbframe.estimators.tables.table import ALL, Pairing
from nbframe.estimators.tables.timeline import Timeline

TINY = np.array(1e-290)  # Keeps 0 / 0 at 0, and is lost in the rounding of any real weight.
_MEAN_DOUBT = 1e4 * EPSILON  # Times a cell's noise, it bounds weight * (the mean's error)^2.
_FLOOR = np.array(1e-9)  # No variance is less than this share of all classes'.


def pool(weight: Floats, mean: Floats, squares: Floats, more: Any, more_mean: Any) -> None:
    """Add a weight at a mean to cells, in place, by Chan's update.

    The caller adds the squared deviations within what is added.
    """
    gap = more_mean - mean
    spread = gap * weight
    weight += more
    gap *= more / (weight + TINY)
    mean += gap
    squares += spread * gap


class MomentsTable(ArrayTable):
    """Keeps each cell's weight, mean and sum of squared deviations, never raw sums.

    `noise` bounds the rounding that unlearning has left in the squares.
    """

    fields = ("weight", "mean", "squares", "noise")

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self._shrinkage = np.array(estimator.shrinkage + TINY)

    def learn(self, batch: Batch) -> None:
        statistic, weight = self.statistic(batch.values), batch.weight()
        mean = batch.total(statistic) / (weight + TINY)
        deviations = batch.spread(mean)
        np.subtract(statistic, deviations, out=deviations)
        # The second pass takes the rounding out of the mean, so a constant stays constant.
        correction = batch.total(deviations) / (weight + TINY)
        squares = batch.total(np.square(deviations, out=deviations)) - weight * correction**2
        cells = [array[:, batch.span] for array in self.state]
        pool(cells[0], cells[1], cells[2], weight, mean + correction)
        cells[2] += np.maximum(squares, 0)
        self.derived = None

    def learn_row(self, values: Array, class_index: int, weight: float, span: slice = ALL) -> None:
        known, (weights, means, squares, _) = known_values(values), self.state
        more = np.array(weight) if known is None else known * weight
        cells = class_index if span is ALL else (class_index, span)
        statistic = self.statistic(values if known is None else filled(values, known))
        pool(weights[cells], means[cells], squares[cells], more, statistic)
        self.derived = None

    def history(self, timeline: Timeline, statistic: Array, known: Mask | None) -> list[Floats]:
        _, mean, squares, noise = self.state
        weight, steps = timeline.weight_steps(self.state[0], known)
        origin = mean
        if (empty := weight < 1e-9).any():
            # Sums about an origin far from the values would lose their digits.
            taught = np.nonzero(np.broadcast_to(steps, statistic.shape))
            attributes, rows = (index[::-1] for index in taught)
            first = mean.copy()
            first[timeline.classes[rows], attributes] = statistic[attributes, rows]
            origin = np.where(empty, first, mean)
        weights = timeline.running(weight, steps)
        steps = steps.astype(np.float64)
        deviations = statistic - origin.T.take(timeline.classes, axis=1)
        deviations *= steps
        means = timeline.running(weight * (mean - origin), deviations)
        means /= weights + TINY
        means += timeline.by_slot(origin)
        means[:, timeline.starts] = mean.T
        # Pooling each row with the state before it gives that row's step in the squares.
        gains = np.zeros(statistic.shape)
        before = (slots.take(timeline.previous, axis=1) for slots in (weights, means))
        pool(next(before), next(before), gains, steps, statistic)
        return [
            timeline.faded(timeline.before(weights)),
            timeline.before(means),
            timeline.sums_before(squares, gains),
            noise[:, :, None],
        ]

    def merge(self, other: "MomentsTable", pairing: Pairing) -> None:
        weight, mean, squares, noise = (array[pairing.ours] for array in self.state)
        more, more_mean, more_squares, more_noise = (array[pairing.theirs] for array in other.state)
        left = added(weight, more, pairing.attributes)
        removing = more < 0
        # A cell that is emptied must have held just what is taken back.
        mismatch = np.abs(squares + more_squares) + weight * (more_mean - mean) ** 2
        allowed = 1e-6 * squares + 1e3 * noise + 1e-18 * weight * mean**2
        refuse_where(removing & (left == 0) & (mismatch > allowed), NEVER_ADDED, pairing.attributes)
        # A sum of squares is known to about this much, which stays when most of it is taken away.
        magnitude = np.abs(mean) + np.abs(more_mean)
        drift = magnitude * (np.abs(more_mean - mean) * weight + np.sqrt(weight * squares))
        rounding = 4 * EPSILON * (squares * weight + drift * -more) / np.where(left > 0, left, 1)
        rounding += weight * (EPSILON * magnitude) ** 2
        pool(weight, mean, squares, np.where(left > 0, more, 0), more_mean)
        noise = np.hypot(np.hypot(noise, more_noise), np.where(removing & (left > 0), rounding, 0))
        merged = [left, mean, squares + more_squares, noise]
        for array, cells in zip(self.state, merged, strict=True):
            array[pairing.ours] = np.where(left > 0, cells, 0)
        self.derived = None
        if removing.any():
            self._settle_removal()

    def _settle_removal(self) -> None:
        """Clear the rounding that unlearning left, or refuse where it hides the variance."""
        weight, mean, squares, noise = self.state
        # Rounding also gathers while values are added, hence the margins.
        refuse_where(squares < -1e3 * noise, NEVER_ADDED, self.indexes)
        squares[squares <= 30 * noise] = 0
        total, pooled = within_classes(weight, squares)
        centre, overall = over_classes(weight, mean, total, pooled)
        # Where no spread is left within classes, the error is judged beside a coarser scale.
        coarser = np.where(is_constant(overall, centre, total, noise), 1e-6 * centre**2, overall)
        scale, doubt = np.where(pooled > 0, pooled, coarser), _MEAN_DOUBT * noise
        # Zeros have no scale. Values rounded away by a vast typo look the same, hence the bound.
        all_zero = ((squares == 0) & (weight * mean**2 <= doubt) & (doubt < 1e-8)).all(axis=0)
        # A cell that has come out constant most likely is, so it may pass with more doubt.
        # One row has no spread to lose at all: only its mean is in doubt, and far less so.
        tolerance = np.where(squares > 0, 1e-6, np.where(weight == 1, 1e4, 1e-4))
        hidden = (noise > tolerance * np.maximum(squares, weight * scale)) & ~all_zero
        refuse_where(hidden, ROUNDED_AWAY, self.indexes)

    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        weight, _, squares, noise = (array[classes, span] for array in self.state)
        scale_counts(weight, factor)
        squares *= factor * (weight != 0)
        noise *= abs(factor)
        self.derived = None

    def fitted(self, *state: Floats) -> tuple[Floats, Floats, Mask | None]:
        """Return each cell's mean and variance, and mark any attributes that are constant."""
        weight, mean, squares, noise = state
        total, pooled = within_classes(weight, squares)
        variance = squares + self._shrinkage * pooled
        variance /= weight + self._shrinkage
        # Mostly every cell has rows, and a variance above the floor even by this cheap bound.
        bound = class_sum(mean * mean)
        bound += pooled
        bound *= _FLOOR
        if everywhere(variance > bound) and everywhere(weight > NEGLIGIBLE):
            return mean, variance, None
        centre, overall = over_classes(weight, mean, total, pooled)
        np.maximum(variance, _FLOOR * overall, out=variance)
        if not everywhere(taught := weight > NEGLIGIBLE):
            mean, variance = np.where(taught, mean, centre), np.where(taught, variance, overall)
        constant = is_constant(overall, centre, total, noise)
        return mean, variance, constant if np.count_nonzero(constant) else None


def within_classes(weight: Floats, squares: Floats) -> tuple[Floats, Floats]:
    """Return all classes' weight, and their pooled variance."""
    total = class_sum(weight)
    total += TINY
    return total, class_sum(squares) / total


def over_classes(weight: Floats, mean: Floats, total: Floats, pooled: Floats) -> tuple[Floats, ...]:
    """Return the mean and variance of all classes' values together."""
    centre = class_sum(weight * mean) / total
    between = np.square(mean - centre)
    between *= weight
    return centre, pooled + class_sum(between) / total


def is_constant(overall: Floats, centre: Floats, total: Floats, noise: Floats) -> Mask:
    """Mark the attributes whose whole variance is no more than the rounding of their means."""
    rounding = np.square((16 + len(noise)) * EPSILON * centre)
    constant: Mask = overall <= rounding + _MEAN_DOUBT * class_sum(noise) / total + TINY
    return constant
