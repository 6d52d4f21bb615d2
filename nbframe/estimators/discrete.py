"""Counts of labels."""

import operator
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Floats
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.settings import number
from nbframe.estimators.statistics.counts import laplace
from nbframe.estimators.statistics.label_counts import LabelCounts, SeenLabels


@attrs.define(slots=False, eq=False, repr=False)
class DiscreteEstimator(ArrayEstimator):
    """Labels, by their index: the default for nominal attributes.

    P(label) = (n + alpha) / (N + alpha * labels). In a model the attribute says how many labels
    there are. On its own it has `labels` of them, and more once a higher index is added.

    >>> sky = DiscreteEstimator(3)
    >>> sky.add_value(0, weight=2.0)
    >>> sky.get_probability(0), sky.get_probability(2)
    (0.6, 0.2)
    """

    labels: int = attrs.field(default=0, eq=False, converter=operator.index)
    alpha: float = number(1.0, least=0)

    support = "label"
    statistics = LabelCounts
    shortcut = "lookup"

    def parameters(self, seen: SeenLabels) -> tuple[Floats]:
        return (laplace(seen.count, seen.weight, seen.labels, self.alpha),)

    def log_density(self, x: Floats, share: Floats) -> Any:
        return np.log(share)

    def density(self, x: Floats, share: Floats) -> Any:
        return share
