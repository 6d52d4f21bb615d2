"""The weight and the total of each cell's values."""

from typing import Any, Self

import numpy as np

from nbframe.arrays import ALL, Array, Floats, ignore_float_errors, known_values
from nbframe.estimators.statistics.base import CellStatistics, Pairing
from nbframe.estimators.statistics.batches import Batch, filled
from nbframe.estimators.statistics.counts import scale_counts
from nbframe.estimators.statistics.unlearning import add_checked, totals_after_removal
from nbframe.estimators.support import sample_values


class Sums(CellStatistics):
    """Keeps `weight` and `total`, the weighted sum of the transformed values.

    Each is an array of classes by attributes.
    """

    fields = ("weight", "total")
    total: Floats

    def learn(self, batch: Batch) -> None:
        total = batch.total(self.estimator.transform(batch.values))
        if self.learns_zeros:
            self.weight[:, batch.span] += batch.weight()
        self.total[:, batch.span] += total

    def learn_row(self, values: Array, class_index: int, weight: float) -> None:
        known = known_values(values)
        weights = weight if known is None else known * weight
        transformed = self.estimator.transform(filled(values, known, self.stand_in))
        if self.learns_zeros:
            self.weight[class_index] += weights
        self.total[class_index] += weights * transformed

    def merge(self, other: Self, pairing: Pairing) -> None:
        more_weight, more_total = other.weight[pairing.theirs], other.total[pairing.theirs]
        weight = add_checked(self.weight[pairing.ours], more_weight, pairing.attributes)
        total, signed = self.total[pairing.ours], self._can_be_negative()
        if (more_weight < 0).any() or (not signed and (more_total < 0).any()):
            emptied = (more_weight < 0) & (weight == 0)
            total = totals_after_removal(total, more_total, emptied, pairing.attributes, signed)
        else:
            total += more_total
        self.weight[pairing.ours], self.total[pairing.ours] = weight, total

    @ignore_float_errors
    def _can_be_negative(self) -> bool:
        """Tell whether a total below 0 is possible, or shows that a row was never learned."""
        return bool((self.estimator.transform(sample_values(self.estimator.support)) < 0).any())

    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        scale_counts(self.weight[classes, span], factor)
        scale_counts(self.total[classes, span], factor)

    def summary(self, attribute: int) -> dict[str, Any]:
        if not self.learns_zeros:
            return {}
        weight = self.weight[:, attribute]
        return {
            "weight": weight,
            "mean": self.total[:, attribute] / np.where(weight, weight, np.nan),
        }
