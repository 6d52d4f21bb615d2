"""ARFF that another library has parsed: liac-arff's dict, and the result of scipy's `loadarff`."""

from collections.abc import Mapping, Sequence
from itertools import chain, pairwise
from typing import Any

import numpy as np

from nbframe.arrays import Array, Indexes, Sparse, is_sparse
from nbframe.data.attribute import KINDS, Attribute
from nbframe.data.columns import Converted, as_cells, column_of, label_codes, objects
from nbframe.data.conversion import convert_column
from nbframe.data.header import Header, dense_storage
from nbframe.data.values import MISSING_MARKS, Kind, find_label, is_missing, label_text
from nbframe.errors import DataError, RowError, listed, shown

_TYPES: dict[str, Kind] = dict.fromkeys(["numeric", "real", "integer"], "numeric")
_TYPES |= {"string": "string", "date": "date"}


def is_document(data: Any) -> bool:
    """Tell whether this is liac-arff's dict, or the pair that scipy's `loadarff` returns.

    >>> is_document({"attributes": [("x", "REAL")], "data": [[1.5]]})
    True
    >>> is_document({"attributes": "red, large", "data": 3})
    False
    """
    if isinstance(data, tuple):
        return len(data) == 2 and hasattr(data[0], "dtype") and hasattr(type(data[1]), "types")
    if not isinstance(data, dict) or "attributes" not in data or "data" not in data:
        return False
    match data["attributes"]:
        case [[str(), [*_]], *_]:
            return True
        case [[str(), str(kind)], *_]:
            return kind.lower() in _TYPES
    return False


def read_document(
    document: Any, class_attribute: str | int | None
) -> tuple[Header, Array | Sparse, dict[int, Array]]:
    """Return the header, matrix and further columns of `Instances.from_liac`."""
    if not is_document(document):
        raise DataError(
            "expected the dict that arff.load returns, with 'attributes' as (name, type) pairs "
            f"and 'data', not {shown(document)}. To read a file, use load_arff."
        )
    if isinstance(document, tuple):
        records, meta = document
        declared = [(n, meta[n][1] if meta[n][0] == "nominal" else meta[n][0]) for n in meta]
        header = Header(meta.name.strip("'\""), map(_attribute, declared), class_attribute)
        return _dense(header, [records[name] for name in header.names])
    attributes = map(_attribute, document["attributes"])
    header = Header(document.get("relation", ""), attributes, class_attribute)
    data = document["data"]
    if is_sparse(data):
        stored = data.tocoo()
        return _sparse(header, stored.shape[0], stored.data, stored.row, stored.col)
    if _is_coordinates(data):
        return _sparse(header, max(data[1], default=-1) + 1, *data)
    rows = list(data) if hasattr(data, "__iter__") else [data]
    if rows and all(isinstance(row, Mapping) for row in rows):
        values = [value for row in rows for value in row.values()]
        owners = np.repeat(np.arange(len(rows)), [len(row) for row in rows])
        return _sparse(header, len(rows), values, owners, list(chain.from_iterable(rows)))
    width = len(header.attributes)
    for index, row in enumerate(rows):
        if not isinstance(row, list | tuple | np.ndarray) or len(row) != width:
            problem = f"expected a list of {width} values, one for each attribute"
            raise RowError(f"row {index}: {problem}, not {shown(row)}.", index)
    return _dense(header, list(zip(*rows, strict=True)) or [()] * width)


def _attribute(declaration: Any) -> Attribute:
    match declaration:
        case [name, [*labels]]:  # liac-arff reads even a declared ? as None.
            return Attribute(name, "nominal", ["?" if x is None else x for x in labels])
        case [name, str(kind)] if kind.lower() in _TYPES:
            return Attribute(name, _TYPES[kind.lower()])
    raise DataError(
        f"the attribute {shown(declaration)} must be a name with NUMERIC, REAL, INTEGER, STRING "
        "or a list of labels. For other types, read the file with load_arff."
    )


def _is_coordinates(data: Any) -> bool:
    """Tell whether this is the (values, rows, columns) of `arff.COO`, and not three dense rows."""
    if not isinstance(data, tuple) or [type(part) for part in data] != [list] * 3:
        return False
    return len(set(map(len, data))) == 1 and set(map(type, data[1] + data[2])) <= {int}


def _dense(header: Header, written: Sequence[Any]) -> tuple[Header, Array, dict[int, Array]]:
    columns = []
    for attribute, values in zip(header.attributes, written, strict=True):
        converted = _convert(attribute, values)
        for row in converted.bad[:1]:
            raise _bad_value(row, attribute.name, converted.why(row))
        columns.append(converted.values)
    return header, *dense_storage(header, columns, len(written[0]))


def _sparse(
    header: Header, count: int, values: Any, rows: Any, positions: Any
) -> tuple[Header, Sparse, dict[int, Array]]:
    from scipy import sparse

    width = len(header.attributes)
    for position in set(positions) - set(range(width)):
        raise DataError(
            f"a sparse row has the position {shown(position)}, but must use 0 to {width - 1}. "
            "For dicts with names as keys, use Instances.from_rows."
        )
    values, rows, positions = objects(values), np.array(rows, int), np.array(positions, int)
    texts = {j: np.full(count, "", object) for j in header.positions_of("string")}
    numbers = np.zeros(len(values))
    for group in _groups(header, positions):
        j = positions[group[0]]
        converted = _convert(header.attributes[j], values[group])
        for i in converted.bad[:1]:
            raise _bad_value(rows[group[i]], header.names[positions[group[i]]], converted.why(i))
        if j in texts:
            texts[j][rows[group]] = converted.values
        else:
            numbers[group] = converted.values
    matrix = sparse.csr_array((numbers, (rows, positions)), (count, width))
    matrix.eliminate_zeros()
    return header, matrix, texts


def _groups(header: Header, positions: Indexes) -> list[Indexes]:
    """Group the stored values by attribute. All numbers are one group, since there may be many."""
    keys = np.where(header.kinds[positions] == KINDS.index("numeric"), -1, positions)
    order = keys.argsort(kind="stable")
    return np.split(order, np.flatnonzero(np.diff(keys[order])) + 1) if len(keys) else []


def _convert(attribute: Attribute, values: Any) -> Converted:
    if attribute.kind == "string":
        return Converted(objects([None if is_missing(v) else label_text(v) for v in values]))
    if attribute.kind != "nominal":
        return convert_column(attribute, column_of(values))
    cells = as_cells(column_of(values))
    found = cells.values
    codes = [_label_index(attribute, value) for value in found]
    bad = [i for i, v in enumerate(found) if codes[i] is None and v not in (None, *MISSING_MARKS)]

    def why(i: int) -> str:
        return (
            f"is {shown(found[i])}, which is not among its labels ({listed(attribute.labels)}). "
            "Give a declared label as text, or its index as a number."
        )

    return Converted(label_codes(codes), bad, why).for_rows(cells.indexes)


def _label_index(attribute: Attribute, value: Any) -> int | None:
    """A number is an index, as with `encode_nominal=True`."""
    if isinstance(value, int | float):
        return int(value) if 0 <= value < len(attribute.labels) and value % 1 == 0 else None
    return find_label(attribute.indexes, value)


def _bad_value(row: int, name: str, why: str) -> RowError:
    return RowError(f"row {row}: attribute {shown(name)} {why}", int(row))


def write_document(
    header: Header, matrix: Sparse | None, columns: Mapping[int, Array]
) -> dict[str, Any]:
    """Make liac-arff's dict of these columns. The rest are in `matrix`, if the rows are sparse."""
    types: dict[str, Any] = {"numeric": "NUMERIC", "string": "STRING", "date": "STRING"}
    declared = [(a.name, types.get(a.kind, list(a.labels))) for a in header.attributes]
    written = {j: _values(header.attributes[j], column) for j, column in columns.items()}
    rows: list[Any]
    if matrix is None:
        rows = list(map(list, zip(*written.values(), strict=True)))
    else:
        values = np.empty(matrix.nnz, object)
        for group in _groups(header, matrix.indices):
            attribute = header.attributes[matrix.indices[group[0]]]
            values[group] = _values(attribute, matrix.data[group])
        entries = list(zip(matrix.indices.tolist(), values.tolist(), strict=True))
        rows = [
            {j: value for j, value in entries[start:stop] if j not in columns}
            for start, stop in pairwise(matrix.indptr.tolist())
        ]
        for j, column in columns.items():
            for row in np.flatnonzero(column != ("" if column.dtype == object else 0)).tolist():
                rows[row][j] = written[j][row]
    relation = header.relation or "data"  # liac-arff refuses to write an empty name.
    return {"description": "", "relation": relation, "attributes": declared, "data": rows}


def _values(attribute: Attribute, column: Array) -> list[Any]:
    values = attribute.decode(column)
    return [v and v.isoformat() for v in values] if attribute.kind == "date" else values
