"""Columns that count the parts of one whole, such as the words of a document."""

from collections.abc import Sequence
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.estimators.handle import TableEstimator, number
from nbframe.estimators.tables.counts import laplace
from nbframe.estimators.tables.linear import LinearTable


class MultinomialTable(LinearTable):
    """The formulas of `MultinomialEstimator`."""

    learns_zeros = False

    def derive(self, *state: Floats) -> tuple[Floats, ...]:
        counts, complement = state[1], self.estimator.complement
        if complement:
            counts = counts.sum(axis=0) - counts
        totals = counts.sum(axis=1, keepdims=True)
        logs = np.log(laplace(counts, totals, counts.shape[1], self.estimator.alpha))
        return -logs if complement else logs, np.zeros(logs.shape)

    def describe(self, attribute: int) -> dict[Any, Sequence[Any] | Array]:
        name = "1 / share elsewhere" if self.estimator.complement else "share"
        return {
            "total": self.state[1][:, attribute],
            name: np.exp(self.parameters[0][:, attribute]),
        }


@attrs.define(slots=False, eq=False)
class MultinomialEstimator(TableEstimator):
    """Columns of counts or tf-idf. All attributes with the same settings form one bag.

    A value x scores share^x, where share = (the column's total + alpha) / (the bag's total +
    alpha * columns) within the class. With `complement`, it scores share^-x with the share taken
    over the other classes, which suits classes of very unequal size.

    >>> import nbframe as nb
    >>> data = nb.Instances.from_arrays([[3, 1]], ["spam"])
    >>> model = nb.NaiveBayes(numeric=MultinomialEstimator).build_classifier(data)
    >>> round(model.distributions["x0"]["spam"].get_probability(1), 4)  # 4 / 6
    0.6667
    """

    alpha: float = number(1.0, above=0)
    complement: bool = attrs.field(default=False, converter=bool)

    support = "nonnegative"
    normalized = False
    table_class = MultinomialTable
