"""Whether a value is above a threshold."""

from typing import Any, Self

import attrs
import numpy as np

from nbframe.arrays import Floats
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.settings import number
from nbframe.estimators.statistics.base import Pairing
from nbframe.estimators.statistics.counts import laplace
from nbframe.estimators.statistics.sums import Sums
from nbframe.estimators.statistics.unlearning import NEVER_ADDED, refuse_where


class _SumsOfFlags(Sums):
    """Sums of 0s and 1s. A total above the weight means that unlearning removed an unknown row."""

    def merge(self, other: Self, pairing: Pairing) -> None:
        super().merge(other, pairing)
        refuse_where(self.total > self.weight * (1 + 1e-9) + 1e-9, NEVER_ADDED)


@attrs.define(slots=False, eq=False, repr=False)
class BernoulliEstimator(ArrayEstimator):
    """On or off: a value is on if it is above `threshold`. P(on) = (n + alpha) / (N + 2 alpha).

    >>> ink = BernoulliEstimator(threshold=50)
    >>> ink.add_values([0, 200, 255], [1.0, 1.0, 1.0])
    >>> round(ink.get_probability(99), 4)
    0.6
    """

    threshold: float = number(0.0)
    alpha: float = number(1.0, above=0)

    normalized = False
    statistics = _SumsOfFlags
    shortcut = "line"

    def transform(self, x: Floats) -> Any:
        return (x > self.threshold).astype(np.float64)

    def parameters(self, seen: Sums) -> tuple[Floats, Floats]:
        on = np.log(laplace(seen.total, seen.weight, 2, self.alpha))
        off = np.log(laplace(np.maximum(seen.weight - seen.total, 0), seen.weight, 2, self.alpha))
        return on - off, off

    def log_density(self, x: Floats, slope: Floats, offset: Floats) -> Any:
        return slope * self.transform(x) + offset

    def figures(self, seen: Sums, slope: Floats, offset: Floats) -> dict[str, Any]:
        return {f"P(> {self.threshold:g})": np.exp(slope + offset), "weight": seen.weight}
