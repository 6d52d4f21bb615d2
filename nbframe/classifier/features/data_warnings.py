"""Warnings about training data that is legal, but will probably mislead."""

import re
from collections.abc import Collection

import numpy as np

from nbframe.classifier.options import Options
from nbframe.data import Attribute, Instances
from nbframe.errors import listed, warn

SPARSE_COUNTS = (
    "the data looks like sparse counts, which the default normal estimator fits badly. "
    'Use numeric="multinomial" (--numeric multinomial), or say "normal" to keep it.'
)
_FEWEST_ROWS = 20  # Fewer are all distinct by chance too often.
_SCREENED_ROWS = 32
_MOST_ROWS = 10_000
_ID_NAME = re.compile(
    r"(?i:(^|[\W_])(id|uid|key|index|idx|no|nr|row|rownum)($|[\W_]))|[a-z](ID|Id)$"
)


def warn_about_training(data: Instances, options: Options, default_numeric: bool) -> None:
    """Issue a `DataWarning` for each thing in a training table that will probably mislead."""
    warn_of_identifiers(data, options.ignore)
    if default_numeric:
        warn_of_sparse_counts(data)


def warn_of_identifiers(data: Instances, ignore: Collection[str]) -> None:
    """Name the attributes in use that look like row numbers or IDs."""
    if len(data) < _FEWEST_ROWS:
        return
    # Few columns get past this screen, so wide data costs little.
    top, candidates = data.matrix[:_SCREENED_ROWS], np.arange(data.matrix.shape[1])
    if data.is_sparse:
        candidates = np.flatnonzero(np.bincount(top.indices) >= top.shape[0] - 3)
        top = top[:, candidates].toarray()
    top = np.sort(top, axis=0)
    distinct = ((top[1:] == top[:-1]).sum(axis=0) <= 2) & (np.floor(top * 1.0) == top).all(axis=0)
    positions = sorted({*candidates[distinct].tolist(), *data.columns} - {data.header.class_index})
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
    if attribute.kind in ("date", "relational") or 0 < len(attribute.labels) < _FEWEST_ROWS:
        return False
    values = data.column(attribute.name)[:_MOST_ROWS]
    named = bool(_ID_NAME.search(attribute.name))
    if len(set(values.tolist())) < (0.9 if named or attribute.labels else 1) * len(values):
        return False
    if attribute.kind == "string":
        return all(text and not re.search(r"\s", text) and text.isascii() for text in values)
    if not (np.floor(values) == values).all():
        return False
    steps = np.diff(values)
    in_order = (steps > 0).all() or (steps < 0).all()
    return bool(named or attribute.labels or in_order or np.ptp(values) < 2 * len(data))


def warn_of_sparse_counts(data: Instances) -> None:
    """Point out that counts of words and the like have a better estimator than the default."""
    if not data.is_sparse or not data.matrix.nnz or data.matrix.shape[1] < 10:
        return
    values, (rows, width) = data.matrix.data[:_MOST_ROWS], data.matrix.shape
    counts = ((values >= 0) & (np.floor(values) == values)).all()
    numeric = len(data.header.positions_of("numeric"))
    if counts and numeric > width / 2 and data.matrix.nnz < rows * width / 2:
        warn(SPARSE_COUNTS)
