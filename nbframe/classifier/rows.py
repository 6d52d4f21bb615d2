"""How single rows meet a model."""

import struct
from collections.abc import Callable, Mapping, Sequence
from math import hypot, nan
from operator import getitem, itemgetter
from typing import Any, NamedTuple

import numpy as np

from nbframe.arrays import Array
from nbframe.classifier.checks import checked_weight, to_number, unsupported
from nbframe.classifier.coded import Coded, DensePart
from nbframe.classifier.schema import Schema
from nbframe.data import Instance
from nbframe.data.values import is_missing, label_text
from nbframe.errors import DataError, listed, shown, suggestion
from nbframe.estimators.support import LARGEST, outside
from nbframe.estimators.tables.table import Table


class Row(NamedTuple):
    """A checked copy of a row: packed floats, its texts, and the labels that it would add."""

    floats: bytes
    texts: Sequence[str | None] = ()
    new_labels: Mapping[str, Sequence[str]] = {}


class RowCoder:
    """Packs a mapping as floats: numbers, then label indexes, then its class and its weight.

    A complete row of plain values takes `pack`, which is a few calls into C. Any other takes
    `code`, which alone reports errors.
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
        try:
            floats = self._numbers(row)
            if self._labels:
                floats += tuple(map(getitem, self._labels, self._values(row)))
            if learning:
                floats += (self._classes[row[self._class_name]], weight)
                if weight <= 0 or self._restricted:
                    return None
            else:
                floats += (0.0, 0.0)
            # One call finds all that is no number, missing, unknown or too large.
            if not hypot(*floats) <= LARGEST or self.text_names:
                return None
        except (KeyError, TypeError, ValueError, OverflowError):
            return None
        spare = len(row) != self._in_use + (learning or self._class_name in row)
        if spare and type(row) is dict and not row.keys() <= self.allowed:
            return None
        return self._pack(*floats)

    def query(self, row: dict[str, Any]) -> tuple[bytes, Sequence[str | None]]:
        """Check and copy any row for prediction."""
        packed = self.pack(row, 0.0, False)
        return self.code(row, 0.0)[:2] if packed is None else (packed, ())

    def code(self, row: Mapping[str, Any], weight: float, place: str | None = None) -> Row:
        """Check and copy any row. At no weight, it brings no labels."""
        try:
            return self._code(row, checked_weight(weight))
        except DataError as error:
            place = (row.place if isinstance(row, Instance) else None) or place
            raise DataError(f"{place}: {error}" if place else str(error)) from None

    def _code(self, row: Mapping[str, Any], weight: float) -> Row:
        self._check_names(row)
        floats = [nan] * (self.width - 2) + [-1.0, 0.0]
        new: dict[str, Sequence[str]] = {}
        teaching = bool(weight) and not is_missing(row.get(self._class_name))
        for name, value in row.items():
            if (labels := self.schema.labels.get(name)) is None:
                if name in self.slots:
                    plain = type(value) is float and not abs(value) > LARGEST
                    floats[self.slots[name]] = value if plain else to_number(name, value)
                continue
            try:
                index: float = labels[value]
            except TypeError:
                raise DataError(
                    f"attribute {shown(name)} is {shown(value)}, which is no label."
                ) from None
            if index != index and teaching and not is_missing(value):
                index, new[name] = len(labels), [label_text(value)]
            if name != self._class_name:
                floats[self.slots[name]] = index
            elif index == index:
                floats[-2:] = index, weight
        for table, span in self._restricted if teaching else ():
            for at in np.flatnonzero(outside(table.estimator.support, np.array(floats[span])))[:1]:
                raise DataError(unsupported(table, int(at), floats[span][at]))
        texts = [
            None if is_missing(text) else label_text(text) for text in map(row.get, self.text_names)
        ]
        return Row(self._pack(*floats), texts, new)

    def _check_names(self, row: Mapping[str, Any]) -> None:
        if isinstance(row, Instance):  # It follows its table's rules, not a mapping's.
            for name in {*self.slots, *self.text_names} - row.keys():
                raise DataError(
                    f"the model needs the attribute {shown(name)}, which the row lacks."
                )
        elif not row.keys() <= self.allowed:
            name = next(name for name in row if name not in self.allowed)
            known = self.schema.attributes
            raise DataError(
                f"the model has no attribute named {shown(name)}."
                + (suggestion(name, known) or f" It has {listed(known)}.")
                + " For a new one, call add_attribute, or name it in ignore."
            )

    def split(self, floats: Array, texts: Sequence[str | None]) -> list[Array]:
        """Give each table its values of one row."""
        if not texts:
            return [floats[span] for span in self.spans]
        objects = np.array(texts, object)
        pairs = zip(self.spans, self.holds_text, strict=True)
        return [(objects if is_text else floats)[span] for span, is_text in pairs]

    def stack(self, packed: Sequence[bytes], texts: Sequence[Sequence[str | None]] = ()) -> Coded:
        """Join rows into a table."""
        matrix = np.frombuffer(b"".join(packed)).reshape(len(packed), self.width)
        columns = np.array(texts, object).reshape(len(texts), len(self.text_names)).T
        parts = [
            DensePart(matrix, list(columns[span]) if is_text else range(span.start, span.stop))
            for span, is_text in zip(self.spans, self.holds_text, strict=True)
        ]
        return Coded(list(parts), matrix[:, -2].astype(np.intp), matrix[:, -1])


def _getter(names: list[str]) -> Callable[[Mapping[str, Any]], tuple[Any, ...]]:
    """Like `itemgetter`, but it gives a tuple for one name or none too."""
    return (
        itemgetter(*names) if len(names) > 1 else lambda row: tuple([row[name] for name in names])
    )
