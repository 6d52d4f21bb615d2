"""The figures that the cells of an `ArrayTable` show: each is a name, and a value by class."""

import inspect
from typing import Any

import numpy as np

from nbframe.arrays import ignore_float_errors


@ignore_float_errors
def figures_by_class(table: Any, attribute: int) -> dict[Any, Any]:
    """Return one attribute's figures for `str(model)`, with a row for each label or bin."""
    figures = _of_family(table, attribute) or _of_statistics(table, attribute)
    return dict(figures.get("counts", figures))


@ignore_float_errors
def of_cell(table: Any, attribute: int, class_index: int) -> dict[str, Any]:
    """Return all figures of one cell, with its `counts` as one array."""
    figures = _of_statistics(table, attribute) | _of_family(table, attribute)
    return {
        "std" if name == "std. dev." else name: (
            np.array([row[class_index] for row in figure.values()])
            if name == "counts"
            else figure[class_index].item()
        )
        for name, figure in figures.items()
    }


def _of_statistics(table: Any, attribute: int) -> dict[str, Any]:
    summary: dict[str, Any] = table.statistics.summary(attribute)
    if table.estimator._transforms_values():  # The mean would not be that of the values.
        return {name: figure for name, figure in summary.items() if name in ("weight", "counts")}
    return summary


def _of_family(table: Any, attribute: int) -> dict[str, Any]:
    family = table.estimator
    if table.works_by_column:
        return dict(table.figures(attribute))
    if not table.by_cell:
        return {}
    if "figures" not in table.cache:
        seen, parameters = table.statistics, table.parameters()
        names = list(inspect.signature(family.log_density).parameters)[1:]
        by_name = dict(zip(names, parameters, strict=False)) | {"weight": seen.weight}
        table.cache["figures"] = family.figures(seen, *parameters) or by_name
    figures = table.cache["figures"].items()
    return {name: np.broadcast_to(each, table.shape)[:, attribute] for name, each in figures}
