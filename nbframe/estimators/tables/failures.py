"""The errors for an estimator that fails. Each names the attribute, the class and the value."""

import numpy as np

from nbframe.arrays import Array, Floats, Indexes
from nbframe.errors import EstimatorError, shown
from nbframe.estimators.tables.table import Table

HALF_LEARNED = " Rows may have been learned in part: rebuild the model, or load a saved one."


def raised(
    table: Table, error: Exception, attribute: int, class_index: int, values: Array, more: str = ""
) -> EstimatorError:
    """Make the error for an exception in a cell that was given these values."""
    value = getattr(error, "failed_value", values.tolist()[0])
    others = "" if hasattr(error, "failed_value") or len(values) == 1 else " or a later one"
    place = _place(table, attribute, class_index, value)
    return EstimatorError(f"{_name(table)} failed {place}{others}: {_cause(error)}.{more}")


def formula_raised(table: Table, error: Exception, more: str = "") -> EstimatorError:
    """Make the error for an exception in a formula, which works on many cells at once."""
    attribute = table.attributes[getattr(error, "failed_attribute", 0)]
    place = f"for attribute {shown(attribute.name)}"
    if hasattr(error, "failed_value"):
        place += f" and value {shown(error.failed_value)}"
    elif len(table.attributes) > 1:
        place += " or a later one"
    return EstimatorError(f"{_name(table)} failed {place}: {_cause(error)}.{more}")


def impossible(
    table: Table, answers: Floats, attributes: Indexes, values: Array, log: bool
) -> EstimatorError:
    """Make the error for the first answer, in classes by values, that is not a probability."""
    possible = (answers >= (-np.inf if log else 0)) & (answers < np.inf)
    class_index, *where = np.argwhere(~possible)[0].tolist()
    attribute = int(np.broadcast_to(attributes, values.shape)[*where])
    place = _place(table, attribute, class_index, values.item(*where))
    return EstimatorError(
        f"{_name(table)} gave the {'log ' if log else ''}probability "
        f"{answers[class_index, *where]} {place}. A probability must be finite, and 0 or more."
    )


def _name(table: Table) -> str:
    return type(table.estimator).__name__


def _cause(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).rstrip('. ')}"


def _place(table: Table, attribute: int, class_index: int, value: object) -> str:
    name, labels = table.attributes[attribute].name, table.attributes[attribute].labels
    is_label = isinstance(value, int | float) and 0 <= value < len(labels)
    label = f" ({shown(labels[int(value)])})" if is_label else ""  # type: ignore[call-overload]
    owner = shown(table.classes[class_index])
    return f"for attribute {shown(name)}, class {owner} and value {shown(value)}{label}"
