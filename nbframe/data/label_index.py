"""Matching values to a list of labels by their text."""

import math
from collections.abc import Iterable
from typing import Any

import numpy as np

from nbframe.arrays import Floats, Indexes
from nbframe.data.columns import recode
from nbframe.data.from_arrays import encode_labels
from nbframe.data.instances import Instances
from nbframe.data.values import ExactText, find_label, label_text, read_label
from nbframe.errors import DataError, shown


class Labels(dict[str, int]):
    """The index of each label. Any value can be looked up; NaN means missing or unknown."""

    def __init__(self, labels: Iterable[str] = ()) -> None:
        super().__init__((label, index) for index, label in enumerate(labels))
        self._aliases: dict[tuple[type, Any], int] = {}

    def __missing__(self, value: Any) -> float:
        alias = type(value), value  # With its type, because True == 1.
        if alias not in self._aliases:
            if value is None or (index := self.get(read_label(self, value))) is None:  # type: ignore[arg-type]
                return math.nan
            self._aliases[alias] = index
        return self._aliases[alias]

    def extend(self, labels: Iterable[str]) -> None:
        """Add new labels after the old."""
        for label in labels:
            self[label] = len(self)
        self._aliases.clear()

    def indexes_with(self, values: Iterable[Any], new: list[str]) -> list[int]:
        """Return the values' indexes as if the unknown ones were added. Append those to `new`."""
        added: dict[str, int] = {}
        indexes = []
        index: Any
        for value in map(declared, values):
            if (index := self[value]) != index and (index := find_label(added, value)) is None:
                index = added[label_text(value)] = len(self) + len(added)
            indexes.append(index)
        new += added
        return indexes


def declared(value: Any) -> Any:
    """Mark a table's label or text as already read, so it is not trimmed or taken as missing."""
    return ExactText(value) if type(value) is str else value


def labels_of(data: Instances, position: int) -> tuple[list[Any], Floats]:
    """Read a column of any kind as distinct values, and each row's index among them."""
    attribute, column = data.header.attributes[position], data.column(position)
    if attribute.kind == "nominal":
        return list(attribute.labels), column
    labels, codes = encode_labels(column)
    # As numbers, they can match the label 1.0 as well as 1.
    values = labels if attribute.holds_objects else [float(label) for label in labels]
    return values, codes.astype(np.float64)


def used_labels(data: Instances, position: int) -> tuple[list[Any], Floats]:
    """Do the same in a time that does not grow with the labels that only the header has."""
    labels = data.header.attributes[position].labels
    if len(labels) <= len(data):
        return labels_of(data, position)
    codes = data.column(position)
    used = np.unique(codes[codes == codes])
    indexes = np.where(codes == codes, used.searchsorted(codes), np.nan)
    return [labels[code] for code in used.astype(np.intp).tolist()], indexes


def actual_classes(
    data: Instances, name: str, classes: tuple[str, ...]
) -> tuple[Indexes, list[str]]:
    """Index each row's class, -1 if missing. Unknown labels follow `classes`, and are listed."""
    if name not in data.header.positions:
        raise DataError(f"the data lacks the class {shown(name)}, so nothing can be measured.")
    labels, codes = used_labels(data, data.header.positions[name])
    met = np.flatnonzero(np.bincount(np.fmax(codes, -1).astype(np.intp) + 1)[1:])
    indexes, unseen = np.full(len(labels), -1), list[str]()
    indexes[met] = Labels(classes).indexes_with([labels[code] for code in met], unseen)
    return recode(codes, indexes, -1), unseen
