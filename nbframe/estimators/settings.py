"""The settings of built-in families, as checked attrs fields."""

import math
from typing import Any

import attrs

from nbframe.errors import EstimatorError


def number(default: float, *, above: float | None = None, least: float | None = None) -> Any:
    """Declare a setting that is a finite number, `above` a bound or at `least` a bound."""

    def check(estimator: object, field: "attrs.Attribute[float]", value: float) -> None:
        low = (above is not None and value <= above) or (least is not None and value < least)
        if low or not math.isfinite(value):
            bound = f" above {above:g}" if above is not None else ""
            bound += f", {least:g} or more" if least is not None else ""
            name = type(estimator).__name__
            raise EstimatorError(f"{name}'s {field.name} must be a number{bound}, not {value}.")

    return attrs.field(default=default, converter=float, validator=check)


def settings_of(estimator: object, compared: bool = False) -> dict[str, Any]:
    """Return an estimator's attrs settings: all, or those that must agree for a merge."""
    fields = getattr(estimator, "__attrs_attrs__", ())
    chosen = [field.name for field in fields if field.init and (field.eq or not compared)]
    return {name: getattr(estimator, name) for name in chosen}


def set_defaults(estimator: object) -> None:
    """Give an estimator its default settings, in case its `__init__` skips the inherited one."""
    for field in getattr(estimator, "__attrs_attrs__", ()):
        if isinstance(field.default, int | float | None):
            object.__setattr__(estimator, field.name, field.default)


def keep_all_fields_in_copies(kind: type) -> None:
    """Remove the pickling that attrs gives a class with slots, which keeps only the settings."""
    for name in ("__getstate__", "__setstate__"):
        if getattr(vars(kind).get(name), "__name__", "").startswith("slots_"):
            delattr(kind, name)
