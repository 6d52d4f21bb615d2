"""Warnings about training data that is legal, but will probably mislead."""

import re
from collections.abc import Collection

import numpy as np

from nbframe.arrays import Array, Floats, Mask, known_values
from nbframe.classifier.options import Options
from nbframe.classifier.schema import ignored_names
from nbframe.data import Attribute, Instances
from nbframe.data.values import is_prose
from nbframe.errors import listed, warn

SPARSE_COUNTS = (
    "the data looks like sparse counts, which the default normal estimator fits badly. "
    'Use numeric="multinomial" (--numeric multinomial), or say "normal" to keep it.'
)
_FEWEST_ROWS = 20  # Fewer rows are too often all distinct by chance.
_SCREENED_ROWS = 32
_MOST_ROWS = 10_000
_LARGEST_GROUP = 12
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uid|key|index|idx|no|nr|row|rownum)($|[\W_]))|[a-z](ID|Id)$"
)


def warn_about_training(data: Instances, options: Options, default_numeric: bool) -> None:
    """Issue a `DataWarning` for each thing in a training table that will probably mislead."""
    warn_of_small_weights(data.weights)
    warn_of_identifiers(data, ignored_names(data.header, options.ignore))
    if default_numeric:
        warn_of_sparse_counts(data)


def warn_of_small_weights(weights: Floats) -> None:
    """Point out weights that were scaled to sum to 1, as boosting does. Here they are counts."""
    rows, total = np.count_nonzero(weights), float(weights.sum())
    if rows >= 5 and total < min(5, rows / 3):
        warn(
            f"the weights of {rows} rows add up to only {total:.3g}. A weight counts as that many "
            "rows, so smoothing will outweigh the data. Scale the weights to a mean of 1: "
            "weights * len(weights) / weights.sum()."
        )


def warn_of_identifiers(data: Instances, ignore: Collection[str]) -> None:
    """Name the attributes in use that look like row numbers, IDs, or IDs of small groups."""
    if len(data) < _FEWEST_ROWS:
        return
    # Few columns pass this test on the first rows, so wide data costs little.
    top, candidates = data.matrix[:_SCREENED_ROWS], np.arange(data.matrix.shape[1])
    if data.is_sparse:
        candidates = np.flatnonzero(np.bincount(top.indices) >= top.shape[0] - _LARGEST_GROUP)
        top = top[:, candidates].toarray()
    top = top * 1.0
    changes, distinct = ((each[1:] != each[:-1]).sum(axis=0) for each in (top, np.sort(top, 0)))
    in_runs = (changes <= distinct + 2) & (distinct >= 2)
    likely = (in_runs | (2 * distinct > len(top))) & ~(np.floor(top) < top).any(axis=0)
    positions = sorted({*candidates[likely].tolist(), *data.columns} - {data.header.class_index})
    attributes = [data.header.attributes[position] for position in positions]
    suspects = [
        attribute.name
        for attribute in attributes
        if attribute.name not in ignore and _is_identifier(attribute, data)
    ]
    if suspects:
        looks = (
            "looks like a row number or ID"
            if len(suspects) == 1
            else "look like row numbers or IDs"
        )
        warn(
            f"{listed(suspects)} {looks}. In data sorted by class, such a column gives a false, "
            f"high accuracy. Leave it out with ignore={suspects[:8]!r}, or --ignore."
        )


def _is_identifier(attribute: Attribute, data: Instances) -> bool:
    if attribute.kind in ("date", "relational") or 0 < len(attribute.labels) < 10:
        return False
    if attribute.labels and is_prose(attribute.labels[:_SCREENED_ROWS], 1):
        return False
    values = data.column(attribute.name)[:_MOST_ROWS]
    known = known_values(values)
    values = values if known is None else values[known]
    distinct = len(set(values.tolist()))
    if len(values) < _FEWEST_ROWS - 2 or distinct < max(len(values) / _LARGEST_GROUP, 10):
        return False
    if attribute.kind == "string":
        if not all(text and not re.search(r"\s", text) and text.isascii() for text in values):
            return False
    elif not (np.floor(values) == values).all():
        return False
    named = bool(_ID_NAME.search(attribute.name))
    if distinct < 0.9 * len(values):
        return _is_group_id(values, distinct, named, data, known)
    if named or attribute.kind != "numeric":
        return True
    # A measurement, such as a salary, may be all distinct too, but it is neither sorted nor dense.
    steps = np.diff(values)
    is_dense = distinct == len(values) and np.ptp(values) < 2 * len(data)
    return bool((steps > 0).all() or (steps < 0).all() or is_dense)


def _is_group_id(
    values: Array, groups: int, named: bool, data: Instances, known: Mask | None
) -> bool:
    """Tell whether each value belongs to a few rows of one class, as a patient's visits do."""
    if data.header.class_index is None:
        return False
    classes = data.column(data.header.class_index)[:_MOST_ROWS]
    classes = classes if known is None else classes[known]
    pairs = zip(values.tolist(), classes.tolist(), strict=True)
    most = groups + 0.05 * min(groups, len(values) - groups)  # A few exceptions are allowed.
    is_pure = len({pair for pair in pairs if pair[1] == pair[1]}) <= most
    is_in_runs = np.count_nonzero(values[1:] != values[:-1]) < most
    return is_pure and bool(named or is_in_runs)


def warn_of_sparse_counts(data: Instances) -> None:
    """Point out that counts of words and the like have a better estimator than the default."""
    if not data.is_sparse or not data.matrix.nnz or data.matrix.shape[1] < 10:
        return
    values, (rows, width) = data.matrix.data[:_MOST_ROWS], data.matrix.shape
    counts = ((values >= 0) & (np.floor(values) == values)).all()
    numeric = len(data.header.positions_of("numeric"))
    if counts and numeric > width / 2 and data.matrix.nnz < rows * width / 2:
        warn(SPARSE_COUNTS)
