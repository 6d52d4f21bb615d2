"""How a table of data meets a model: attributes by name, and labels by text."""

from typing import Any, NamedTuple

import numpy as np

from nbframe.arrays import Array, Floats, Mask
from nbframe.classifier.checks import check_values, to_number
from nbframe.classifier.coded import Coded, DensePart, SparsePart
from nbframe.classifier.schema import Labels, Schema
from nbframe.data import Attribute, Instances
from nbframe.data.from_arrays import encode_labels
from nbframe.data.instances import recode
from nbframe.data.values import label_text
from nbframe.errors import DataError, RowError, listed, shown, suggestion, warn
from nbframe.estimators.tables.table import Table

_BOOLS = {"false": 0, "true": 1}  # As a data frame's bools are labelled.


class NewLabel(NamedTuple):
    """A label that the model does not know, and the first row that teaches it."""

    row: int
    name: str
    label: str


def bind(
    schema: Schema, tables: list[Table], data: Instances, weight: float | None = None
) -> tuple[Coded, list[NewLabel]]:
    """Code and check a table, for learning at a `weight` or else for prediction.

    Nothing is changed. New labels get the indexes that they will have once they are added.
    """
    binder = _Binder(schema, data, weight)
    parts = [binder.part(table) for table in tables]
    coded = Coded(parts, binder.classes, binder.weights)
    check_values(tables, coded, data, learning=weight is not None)
    return coded, sorted(binder.new_labels, key=lambda new: new.row)


class _Binder:
    def __init__(self, schema: Schema, data: Instances, weight: float | None) -> None:
        self.schema, self.data = schema, data
        self.weights = data.weights if weight in (None, 1) else data.weights * weight
        self.new_labels: list[NewLabel] = []
        self.learning = weight is not None
        self.classes = np.broadcast_to(-1, len(data))
        if self.learning:
            name = schema.class_name
            labels, codes = labels_of(data, self._position(name))
            self.teaching: Mask = (codes == codes) & (self.weights > 0)
            self.classes = np.fmax(self._recoded(name, labels, codes), -1).astype(np.intp)
            # Until a row with weight has brought a class in, weightless rows do not have it.
            for index, new in enumerate(self.new_labels, len(schema.classes)):
                earlier = self.classes[: new.row]
                earlier[earlier == index] = -1

    def part(self, table: Table) -> DensePart | SparsePart:
        data, sources = self.data, table.positions.copy()
        end = sources[-1] + 1
        if data.header.attributes[:end] == self.schema.declared[:end]:
            # Data like the model's own needs no look at each attribute.
            places = sources.searchsorted(list(data.columns)).clip(0, len(sources) - 1).tolist()
            apart = {j: data.columns[sources[j]] for j in places if sources[j] in data.columns}
        else:
            found = [self._source(attribute) for attribute in table.attributes]
            apart = {j: each for j, each in enumerate(found) if not isinstance(each, int)}
            sources[:] = [each if isinstance(each, int) else 0 for each in found]
        if not data.is_sparse or table.attributes[0].kind == "string":
            matrix = np.empty((len(data), 0)) if data.is_sparse else data.matrix
            if not apart and (np.diff(sources) == 1).all():  # Neighbours are read without a copy.
                return DensePart(matrix, range(sources[0], sources[-1] + 1))
            return DensePart(
                matrix, [apart.get(j, each) for j, each in enumerate(sources.tolist())]
            )
        from scipy import sparse

        matrix = data.matrix
        if apart:
            sources[list(apart)] = matrix.shape[1] + np.arange(len(apart))
            extra = [sparse.csc_array(each[:, None], dtype=np.float64) for each in apart.values()]
            matrix = sparse.hstack([matrix, *extra], format="csr")
        whole = np.array_equal(sources, np.arange(matrix.shape[1]))
        return SparsePart(matrix if whole else matrix[:, sources])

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

    def _source(self, wanted: Attribute) -> int | Array:
        """Return a column of the data's matrix that serves as it is, or else the values."""
        position = self._position(wanted.name)
        given = self.data.header.attributes[position]
        if given.kind == "relational":
            raise DataError(f"attribute {shown(given.name)} is relational, but was {wanted.kind}.")
        if wanted.kind == "nominal":
            if given.kind != "nominal" or not _starts(
                self.schema.labels[wanted.name], given.labels
            ):
                return self._recoded(wanted.name, *labels_of(self.data, position))
        elif wanted.kind == "string":
            if given.kind != "string":
                labels, codes = labels_of(self.data, position)
                return recode(codes, [label_text(label) for label in labels], None)
        elif given.kind in ("nominal", "string"):
            return self._numbers(wanted.name, *labels_of(self.data, position))
        return self.data.columns.get(position, position)

    def _recoded(self, name: str, labels: list[Any], codes: Floats) -> Floats:
        known = self.schema.labels[name]
        indexes = np.array([known[label] for label in labels], np.float64)
        if np.array_equal(indexes, np.arange(len(labels))):
            return codes
        if self.learning and (unknown := np.isnan(indexes)).any():
            rows = np.flatnonzero(self.teaching & recode(codes, unknown, False))
            met, first = np.unique(codes[rows].astype(np.intp), return_index=True)
            met, first = met[first.argsort()], np.sort(first)
            new: list[str] = []
            indexes[met] = known.indexes_with([labels[code] for code in met], new)
            # Two spellings may be one label, which the earlier brings.
            first = first[np.unique(indexes[met], return_index=True)[1]]
            self.new_labels += map(NewLabel, rows[first].tolist(), [name] * len(new), new)
        recoded = recode(codes, indexes)
        if not self.learning and known and np.isnan(recoded).all() and (codes == codes).sum() > 1:
            given = [labels[int(code)] for code in np.unique(codes[codes == codes])]
            warn(
                f"the model knows none of the labels of attribute {shown(name)}, so it gives no "
                f"evidence. The data has {listed(given)}; the model has {listed(known)}."
            )
        return recoded

    def _numbers(self, name: str, labels: list[Any], codes: Floats) -> Floats:
        numbers = np.full(len(labels), np.nan)
        for code in np.unique(codes[codes == codes]).astype(np.intp):
            try:
                numbers[code] = to_number(name, _BOOLS.get(labels[code], labels[code]))
            except DataError as error:
                row = int(np.argmax(codes == code))
                raise RowError(f"{self.data.place(row)}: {error}", row) from None
        return recode(codes, numbers)


def labels_of(data: Instances, position: int) -> tuple[list[Any], Floats]:
    """Read a column of any kind as distinct values, and each row's index among them."""
    attribute, column = data.header.attributes[position], data.column(position)
    if attribute.kind == "nominal":
        return list(attribute.labels), column
    labels, codes = encode_labels(column)
    # As numbers, they can meet the label 1.0 as well as 1.
    values = labels if attribute.holds_objects else [float(label) for label in labels]
    return values, codes.astype(np.float64)


def _starts(known: Labels, labels: tuple[str, ...]) -> bool:
    return len(labels) <= len(known) and all(map(str.__eq__, labels, known))
