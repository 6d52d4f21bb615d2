"""Encoding a table for a model: attributes are matched by name, and labels by text."""

from typing import Any

import numpy as np

from nbframe.arrays import Array, Floats, Mask
from nbframe.classifier.encoding.checks import check_values, checked_number, empty_attributes
from nbframe.classifier.encoding.encoded import Columns, DenseColumns, EncodedRows, SparseColumns
from nbframe.classifier.schema import NewLabel, Schema
from nbframe.data import Attribute, Instances
from nbframe.data.columns import recode
from nbframe.data.instances import dense_table
from nbframe.data.label_index import Labels, declared, used_labels
from nbframe.data.values import label_text
from nbframe.errors import DataError, RowError, listed, shown, suggestion
from nbframe.estimators.tables.table import Table


def encode_table(
    schema: Schema, tables: list[Table], data: Instances, weight: float | None = None
) -> tuple[EncodedRows, list[NewLabel]]:
    """Encode and check a table, for learning at a `weight` or else for prediction.

    Nothing is changed. New labels get the indexes that they will have once they are added.
    """
    encoder = _TableEncoder(schema, data, weight)
    columns = [encoder.columns(table) for table in tables]
    rows = EncodedRows(columns, encoder.classes, encoder.weights, encoder.unknown)
    check_values(tables, rows, data, learning=weight is not None)
    return rows, sorted(encoder.new_labels, key=lambda new: new.row)


def has_class(schema: Schema, data: Instances, weight: float) -> Mask:
    """Mark the rows that teach something: those with a class and a weight."""
    return _TableEncoder(schema, data, weight).learned


def in_terms_of(schema: Schema, data: Instances) -> Instances:
    """Give a table the schema's header. The schema must know all its labels."""
    encoder, header, columns = _TableEncoder(schema, data, None), schema.header, {}
    for position, wanted in enumerate(header.attributes):
        if wanted.name in schema.ignore:  # The table may lack it, or hold anything in it.
            columns[position] = np.full(len(data), None if wanted.holds_objects else np.nan)
        elif not isinstance(source := encoder.source(wanted), int):
            columns[position] = source
    if data.is_sparse and data.header.names == header.names:
        return Instances(header, data.matrix, data.columns | columns, data.weights)
    every = [columns[j] if j in columns else data.column(n) for j, n in enumerate(header.names)]
    return dense_table(header, every, len(data), data.weights)


class _TableEncoder:
    def __init__(self, schema: Schema, data: Instances, weight: float | None) -> None:
        self.schema, self.data = schema, data
        self.weights = data.weights if weight in (None, 1) else data.weights * weight
        self.new_labels: list[NewLabel] = []
        self.unknown: dict[str, dict[str, int]] = {}
        self.learning = weight is not None
        self.classes = np.broadcast_to(-1, len(data))
        if self.learning:
            name = schema.class_name
            labels, codes = used_labels(data, self._position(name))
            self.learned: Mask = (codes == codes) & (self.weights > 0)
            self.classes = np.fmax(self._recoded(name, labels, codes), -1).astype(np.intp)
            # Until a row with weight has brought a class in, weightless rows do not have it.
            for index, new in enumerate(self.new_labels, len(schema.classes)):
                earlier = self.classes[: new.row]
                earlier[earlier == index] = -1

    def columns(self, table: Table) -> Columns:
        data, sources = self.data, table.positions.copy()
        end = sources[-1] + 1
        if data.header.attributes[:end] == self.schema.declared[:end]:
            # With the model's own header, the attributes need not be matched one by one.
            places = sources.searchsorted(list(data.columns)).clip(0, len(sources) - 1).tolist()
            apart = {j: data.columns[sources[j]] for j in places if sources[j] in data.columns}
        else:
            empty = [] if self.learning else empty_attributes([table])
            found = [self.source(each, each.name in empty) for each in table.attributes]
            apart = {j: each for j, each in enumerate(found) if not isinstance(each, int)}
            sources[:] = [each if isinstance(each, int) else 0 for each in found]
        if not data.is_sparse or table.attributes[0].kind == "string":
            matrix = np.empty((len(data), 0)) if data.is_sparse else data.matrix
            if not apart and (np.diff(sources) == 1).all():  # Neighbours are read without a copy.
                return DenseColumns(matrix, range(sources[0], sources[-1] + 1))
            return DenseColumns(
                matrix, [apart.get(j, each) for j, each in enumerate(sources.tolist())]
            )
        from scipy import sparse

        matrix = data.matrix
        if apart:
            sources[list(apart)] = matrix.shape[1] + np.arange(len(apart))
            extra = [sparse.csc_array(each[:, None], dtype=np.float64) for each in apart.values()]
            matrix = sparse.hstack([matrix, *extra], format="csr")
        whole = np.array_equal(sources, np.arange(matrix.shape[1]))
        return SparseColumns(matrix if whole else matrix[:, sources])

    def _position(self, name: str) -> int:
        header = self.data.header
        if name not in header.positions:
            spare = [other for other in header.names if other not in self.schema.attributes]
            source = f"{self.data.origin.source}: " if self.data.origin else ""
            near = suggestion(name, spare).replace("Did you mean", "Is it misspelt as")
            raise DataError(
                f"{source}the model needs the attribute {shown(name)}, which the data lacks."
                + (near or f" The data has {listed(header.names)}.")
            )
        return header.positions[name]

    def source(self, wanted: Attribute, is_empty: bool = False) -> int | Array:
        """Return a column of the data's matrix that can be used as it is, or else the values."""
        position = self._position(wanted.name)
        given = self.data.header.attributes[position]
        if is_empty and given.kind != wanted.kind:
            return np.full(len(self.data), np.nan)
        if given.kind == "relational":
            raise DataError(f"attribute {shown(given.name)} is relational, but was {wanted.kind}.")
        if wanted.kind == "nominal":
            known, few = self.schema.labels[wanted.name], len(given.labels) <= len(self.data)
            if given.kind != "nominal" or not (few and _starts(known, given.labels)):
                return self._recoded(wanted.name, *used_labels(self.data, position))
        elif wanted.kind == "string":
            if given.kind != "string":
                labels, codes = used_labels(self.data, position)
                return recode(codes, [label_text(label) for label in labels], None)
        elif given.kind in ("nominal", "string"):
            return self._numbers(wanted, *used_labels(self.data, position))
        return self.data.columns.get(position, position)

    def _recoded(self, name: str, labels: list[Any], codes: Floats) -> Floats:
        known = self.schema.labels[name]
        indexes = np.array([known[declared(label)] for label in labels], np.float64)
        if np.array_equal(indexes, np.arange(len(labels))):
            return codes
        if self.learning and (unknown := np.isnan(indexes)).any():
            rows = np.flatnonzero(self.learned & recode(codes, unknown, False))
            met, first = np.unique(codes[rows].astype(np.intp), return_index=True)
            met, first = met[first.argsort()], np.sort(first)
            new: list[str] = []
            indexes[met] = known.indexes_with([labels[code] for code in met], new)
            # Two spellings may be one label. The earlier row brings it in.
            first = first[np.unique(indexes[met], return_index=True)[1]]
            self.new_labels += map(NewLabel, [name] * len(new), new, rows[first].tolist())
        elif not self.learning and np.isnan(indexes).any():
            counts = np.bincount(codes[codes == codes].astype(np.intp), minlength=len(labels))
            if strange := np.flatnonzero(np.isnan(indexes) & (counts > 0)).tolist():
                self.unknown[name] = {label_text(labels[i]): int(counts[i]) for i in strange}
        return recode(codes, indexes)

    def _numbers(self, wanted: Attribute, labels: list[Any], codes: Floats) -> Floats:
        numbers = np.full(len(labels), np.nan)
        for code in np.unique(codes[codes == codes]).astype(np.intp):
            try:
                numbers[code] = checked_number(wanted, labels[code])
            except DataError as error:
                row = int(np.argmax(codes == code))
                raise RowError(f"{self.data.place(row)}: {error}", row) from None
        return recode(codes, numbers)


def _starts(known: Labels, labels: tuple[str, ...]) -> bool:
    return len(labels) <= len(known) and all(map(str.__eq__, labels, known))
