"""Columns that count the parts of one whole, such as the words of a document."""

from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Floats
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.settings import number
from nbframe.estimators.statistics.counts import laplace
from nbframe.estimators.statistics.sums import Sums


class _Totals(Sums):
    """Only the totals matter, so the zeros of sparse data cost nothing."""

    learns_zeros = False


@attrs.define(slots=False, eq=False, repr=False)
class MultinomialEstimator(ArrayEstimator):
    """Columns of counts or tf-idf. All attributes with the same settings form one group.

    A value x scores share^x, where share = (the column's total + alpha) / (the group's total +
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
    waived_rules = ("far from zero",)  # share^-x overflows there, though its logarithm does not.
    statistics = _Totals
    shortcut = "line"

    def parameters(self, seen: Sums) -> tuple[Floats, float]:
        sizes = seen.total.sum(axis=1, keepdims=True)
        return self.slopes(seen.total, sizes, seen.total.shape[1]), 0.0

    def slopes(self, totals: Floats, sizes: Floats, columns: int) -> Floats:
        """Return the log score of a count of 1, given some columns' totals and the whole bag's."""
        if self.complement:
            totals, sizes = totals.sum(axis=0) - totals, sizes.sum(axis=0) - sizes
        logs: Floats = np.log(laplace(totals, sizes, columns, self.alpha))
        return -logs if self.complement else logs

    def log_density(self, x: Floats, slope: Floats, offset: float) -> Any:
        return slope * x

    def figures(self, seen: Sums, slope: Floats, offset: float) -> dict[str, Any]:
        name = "1 / share elsewhere" if self.complement else "share"
        return {"total": seen.total, name: np.exp(slope)}
