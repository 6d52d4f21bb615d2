"""The settings that `compare` tries by default."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nbframe.data import Instances

_FOR_NUMBERS = ["normal", "kernel", "mdl"]
_FOR_COUNTS = ["poisson", "negative_binomial", "multinomial"]
_FOR_SPARSE_COUNTS = ["multinomial", "multinomial(complement=True)", "bernoulli"]


def default_candidates(data: Instances, fixed: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Return settings that suit the data, by name. None of them sets an argument in `fixed`."""
    taken = {*fixed.get("ignore", ()), *fixed.get("estimators", ())}
    families = [] if "numeric" in fixed else _families(data, taken)
    plain = {name: {"numeric": name} for name in families} or {"plain": {}}
    if "attribute_weights" in fixed:
        return plain
    return plain | {
        f"{name}, learned weights": settings | {"attribute_weights": "learn"}
        for name, settings in plain.items()
    }


def _families(data: Instances, taken: set[str]) -> list[str]:
    used = [
        each
        for each in data.header.attributes
        if each.kind in ("numeric", "date") and each.name not in taken
    ]
    if not used:
        return []
    if any(each.kind == "date" for each in used):
        return _FOR_NUMBERS
    columns = (data.column(each.name) for each in used)
    if data.is_sparse:
        return _FOR_NUMBERS if (data.matrix.data < 0).any() else ["normal", *_FOR_SPARSE_COUNTS]
    are_counts = not any(((values < 0) | (np.floor(values) < values)).any() for values in columns)
    return _FOR_NUMBERS + _FOR_COUNTS * are_counts
