"""The table behind a model's class estimator."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from nbframe.arrays import Array, Floats, Indexes, class_sum
from nbframe.data import Attribute
from nbframe.data.values import find_label
from nbframe.errors import DataError, listed, shown, suggestion
from nbframe.estimators.discrete import DiscreteEstimator
from nbframe.estimators.statistics.counts import laplace
from nbframe.estimators.tables.array_table import ArrayTable


class ClassTable(ArrayTable):
    """One cell, whose labels are the classes. With given priors it counts, but answers by them."""

    def __init__(self, name: str, priors: Mapping[str, float] | str | None) -> None:
        super().__init__(DiscreteEstimator())
        self.priors = priors
        self.fixed: Floats | None = None
        self.grow([Attribute(name, "nominal")], [self.estimator], ["all"])

    def set_classes(self, classes: Sequence[str]) -> None:
        """Take the full list of classes, after it has grown."""
        self.set_label_count(0, len(classes))
        self.fixed = fixed_priors(self.priors, classes)

    @property
    def class_weights(self) -> Floats:
        """The weight of each class's rows. It is a view, and the matrix adds to it directly."""
        weights: Floats | None = self.cache.get("weights")
        if weights is None:
            weights = self.statistics.counts_of(0)[0]
            self.cache["weights"] = weights
        return weights

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"cache": {}}  # A copy of the view would no longer be a view.

    def learn_classes(self, classes: Indexes, weights: Floats) -> None:
        """Learn the classes of many rows."""
        self.class_weights[:] += np.bincount(classes, weights, self.label_counts[0])

    def shares(self, weights: Floats) -> Floats:
        """Return the priors that go with these weights: by class, or by class and row."""
        if self.fixed is None:
            return laplace(weights, class_sum(weights), len(weights), 1.0)
        return self.fixed if weights.ndim == 1 else self.fixed[:, None]

    def probabilities(self, attributes: Indexes, values: Array) -> Floats:
        return self.shares(self.class_weights).take(values.astype(np.intp))[None]

    def log_probabilities(self, attributes: Indexes, values: Array) -> Any:
        return np.log(self.probabilities(attributes, values))


def fixed_priors(priors: Mapping[str, float] | str | None, classes: Sequence[str]) -> Floats | None:
    """Return given priors in the order of the classes, scaled to sum to 1."""
    if priors is None:
        return None
    shares = np.ones(len(classes))
    if not isinstance(priors, str):
        positions, amounts = {label: i for i, label in enumerate(priors)}, list(priors.values())
        for index, label in enumerate(classes):
            if (position := find_label(positions, label)) is None:
                raise DataError(
                    f"priors has no value for the class {shown(label)}, only for "
                    f"{listed(priors)}.{suggestion(label, priors)}"
                )
            shares[index] = amounts[position]
    return shares / (shares.sum() or 1.0)
