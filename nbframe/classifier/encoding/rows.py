"""Encoding single rows for a model."""

import struct
from array import array
from collections.abc import Callable, Mapping, Sequence
from math import hypot, inf, nan
from operator import getitem, itemgetter
from typing import Any, NamedTuple

import numpy as np

from nbframe.arrays import Array
from nbframe.classifier.encoding.checks import (
    checked_number,
    checked_weight,
    empty_attributes,
    unsupported,
)
from nbframe.classifier.encoding.encoded import DenseColumns, EncodedRows
from nbframe.classifier.schema import NewLabel, Schema
from nbframe.data import Instance
from nbframe.data.columns import flatten
from nbframe.data.conversion import convert_value
from nbframe.data.label_index import declared
from nbframe.errors import DataError, listed, shown, suggestion
from nbframe.estimators.support import LARGEST, any_outside, outside
from nbframe.estimators.tables.table import Table


class PackedRow(NamedTuple):
    """A checked copy of a row: packed floats, its texts, and the labels that it would add."""

    floats: bytes
    texts: Sequence[str | None]
    new_labels: list[NewLabel]


class RowEncoder:
    """Packs a mapping as floats: numbers, then label indexes, then its class and its weight.

    A complete row of plain values takes `pack`, which is a few calls into C. Any other takes
    `encode`, which alone reports errors.
    """

    def __init__(self, schema: Schema, tables: list[Table]) -> None:
        self.schema, self.tables = schema, tables
        by_kind: dict[str, list[str]] = {"numeric": [], "nominal": [], "string": []}
        starts = []
        for table in tables:
            names = by_kind.get(table.attributes[0].kind, by_kind["numeric"])
            starts.append(len(names))
            names += [attribute.name for attribute in table.attributes]
        numeric, nominal, self.text_names = by_kind.values()
        self.spans = []
        for table, start in zip(tables, starts, strict=True):
            start += len(numeric) if table.attributes[0].kind == "nominal" else 0
            self.spans.append(slice(start, start + len(table.attributes)))
        self.holds_text = [table.attributes[0].kind == "string" for table in tables]
        self.slots = {name: slot for slot, name in enumerate([*numeric, *nominal])}
        self.allowed = schema.attributes.keys() | schema.ignore
        self._in_use = len(self.slots)
        self.width = self._in_use + 2
        self._restricted = [
            pair for pair in zip(tables, self.spans, strict=True) if pair[0].restricted
        ]
        self._numbers, self._values = _getter(numeric), _getter(nominal)
        self._labels = [schema.labels[name] for name in nominal]
        self._class_name, self._classes = schema.class_name, schema.classes
        self._pack = struct.Struct(f"{self.width}d").pack

    def pack(self, row: dict[str, Any], weight: float, learning: bool = True) -> bytes | None:
        """Pack a row, if it is plain."""
        if self.text_names:
            return None
        try:
            floats = self._numbers(row)
            # numpy's dates, durations and masked values pass for floats, but cannot be summed.
            if not sum(floats, 0.0) < inf:
                return None
            if self._labels:
                floats += tuple(map(getitem, self._labels, self._values(row)))
            if not learning:
                floats += (0.0, 0.0)
            elif weight > 0:
                floats += (self._classes[row[self._class_name]], weight)
            else:
                return None
            # One call finds any value that is not a number, or is missing, unknown or too large.
            if not hypot(*floats) <= LARGEST:
                return None
        except (KeyError, TypeError, ValueError, OverflowError):
            return None
        spare = len(row) != self._in_use + (learning or self._class_name in row)
        if spare and type(row) is dict and not row.keys() <= self.allowed:
            return None
        packed = self._pack(*floats)
        if self._restricted and learning:
            for table, span in self._restricted:
                if any_outside(table.estimator.support, np.frombuffer(packed)[span]):
                    return None
        return packed

    def values(self, row: dict[str, Any]) -> list[Array]:
        """Check a row for prediction, and return each table's values."""
        if (floats := self.pack(row, 0.0, False)) is not None:
            return self.split(np.frombuffer(floats), ())
        floats, texts, _ = self.encode(row, 0.0)
        return self.split(np.frombuffer(floats), texts)

    def as_rows(self, row: dict[str, Any]) -> EncodedRows:
        """Check a row for prediction, and return it as a batch of one."""
        floats, texts, _ = self.encode(row, 0.0)
        return self.stack([floats], [texts])

    def encode(self, row: Mapping[str, Any], weight: float, place: str = "") -> PackedRow:
        """Check and copy any row. At weight 0, it brings no new labels."""
        try:
            return self._encode(row, checked_weight(weight))
        except DataError as error:
            place = (row.place if isinstance(row, Instance) else None) or place
            raise DataError(f"{place}: {error}" if place else str(error)) from None

    def _encode(self, row: Mapping[str, Any], weight: float) -> PackedRow:
        row, attributes = self._with_known_names(row), self.schema.attributes
        floats = array("d", [nan]) * self.width
        floats[-2], floats[-1] = -1.0, 0.0
        new = []
        for name, value in row.items():
            if (labels := self.schema.labels.get(name)) is None:
                if value is not None and name in self.slots:
                    plain = isinstance(value, (float, int)) and not abs(value) > LARGEST
                    floats[self.slots[name]] = value if plain else self._number(name, value, weight)
                continue
            index: float | None = labels.get(value) if type(value) is str else None
            if index is None:
                label = convert_value(attributes[name], _as_given(row, value))
                if label is None:
                    continue
                if (index := labels[declared(label)]) != index:
                    new.append(NewLabel(name, str(label)))
            if name != self._class_name:
                floats[self.slots[name]] = index
            elif index == index:
                floats[-2], floats[-1] = index, weight
        is_learned = weight and (floats[-2] >= 0 or any(n.name == self._class_name for n in new))
        for name, _, _ in (new := new if is_learned else []):
            floats[self.slots.get(name, -2)] = len(self.schema.labels[name])
            floats[-1] = weight
        for table, span in self._restricted if is_learned else ():
            values = np.frombuffer(floats)[span]
            for at in np.flatnonzero(outside(table.estimator.support, values))[:1].tolist():
                raise DataError(unsupported(table.attributes[at].name, table.estimator, values[at]))
        texts: list[Any] = [
            convert_value(attributes[name], _as_given(row, row.get(name)))
            for name in self.text_names
        ]
        return PackedRow(floats.tobytes(), texts, new)

    def _number(self, name: str, value: Any, weight: float) -> float:
        attribute = self.schema.attributes[name]
        try:
            return checked_number(attribute, value)
        except DataError:
            if weight or name not in empty_attributes(self.tables):
                raise
            return nan

    def _with_known_names(self, row: Mapping[str, Any]) -> Mapping[str, Any]:
        if isinstance(row, Instance):  # It follows its table's rules, not a mapping's.
            for name in {*self.slots, *self.text_names} - row.keys():
                raise DataError(
                    f"the model needs the attribute {shown(name)}, which the row lacks."
                )
        elif not row.keys() <= self.allowed:
            known = self.schema.attributes
            row = flatten(row, self.schema.ignore)
            for name in filter(
                self.schema.is_new, [name for name in row if name not in self.allowed]
            ):
                if row[name] is None:
                    continue  # A field that has only been null, which a stream leaves out.
                raise DataError(
                    f"the model has no attribute named {shown(name)}."
                    + (suggestion(name, known) or f" It has {listed(known)}.")
                    + " For a new one, call add_attribute, set new_attributes='add', or name it "
                    "in ignore."
                )
        return row

    def split(self, floats: Array, texts: Sequence[str | None]) -> list[Array]:
        """Give each table its values of one row."""
        if not texts:
            return [floats[span] for span in self.spans]
        objects = np.array(texts, object)
        pairs = zip(self.spans, self.holds_text, strict=True)
        return [(objects if is_text else floats)[span] for span, is_text in pairs]

    def stack(
        self, packed: Sequence[bytes], texts: Sequence[Sequence[str | None]] = ()
    ) -> EncodedRows:
        """Join rows into a table."""
        matrix = np.frombuffer(b"".join(packed)).reshape(len(packed), self.width)
        columns = np.array(texts, object).reshape(len(texts), len(self.text_names)).T
        parts = [
            DenseColumns(matrix, list(columns[span]) if is_text else range(span.start, span.stop))
            for span, is_text in zip(self.spans, self.holds_text, strict=True)
        ]
        return EncodedRows(list(parts), matrix[:, -2].astype(np.intp), matrix[:, -1])


def _as_given(row: Mapping[str, Any], value: Any) -> Any:
    return declared(value) if isinstance(row, Instance) else value


def _getter(names: list[str]) -> Callable[[Mapping[str, Any]], tuple[Any, ...]]:
    """Like `itemgetter`, but it gives a tuple for one name or none too."""
    return (
        itemgetter(*names) if len(names) > 1 else lambda row: tuple([row[name] for name in names])
    )
