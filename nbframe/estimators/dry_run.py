"""Trying a plug-in once at the build, so that common mistakes do not wait for the first row."""

import inspect
from typing import Any

import numpy as np

from nbframe.arrays import ignore_float_errors
from nbframe.data import Attribute
from nbframe.errors import EstimatorError
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.base import Estimator
from nbframe.estimators.support import inner_value
from nbframe.estimators.tables.array_table import ArrayTable
from nbframe.estimators.tables.histogram_table import array_table
from nbframe.estimators.tables.table import Table


def dry_run(table: Table) -> None:
    """Raise `EstimatorError` if the table's estimator could never learn or score a value."""
    if not type(table.estimator).__module__.startswith("nbframe."):
        _check_signature(table.estimator)
        if isinstance(table, ArrayTable):
            _try_formulas(table.estimator)


def _check_signature(estimator: Estimator) -> None:
    try:
        inspect.signature(estimator.add_value).bind(0.0, 1.0)
    except TypeError:
        raise EstimatorError(
            f"{type(estimator).__name__}.add_value must take a value and its weight, as in "
            "add_value(self, value, weight=1.0)."
        ) from None


@ignore_float_errors
def _try_formulas(family: ArrayEstimator) -> None:
    """Learn and score a row in a spare table, so that a faulty formula fails at the build."""
    value = {"text": "a text", "label": 0.0}.get(str(family.support))
    values = np.array([inner_value(family.support) if value is None else value] * 2)
    kind: Any = {"text": "string", "label": "nominal"}.get(str(family.support), "numeric")
    attributes = [Attribute(name, kind, "a" * (kind == "nominal")) for name in ("x", "y")]
    table, values = array_table(family), values.astype(object if kind == "string" else float)
    table.grow(attributes, [family] * 2, ["p", "q"])
    try:
        table.learn_row(values, 0, 1.0)
        table.log_terms(table.indexes, values)
    except EstimatorError as error:
        # Other errors may be due to this made-up row, and are reported if real data causes them.
        if isinstance(cause := error.__cause__, TypeError | AttributeError | NameError):
            raise EstimatorError(
                f"{type(family).__name__}'s formulas fail on arrays: "
                f"{type(cause).__name__}: {cause}."
            ) from cause
