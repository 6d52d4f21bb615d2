"""Read a matrix and a vector of classes."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from nbframe.arrays import Array, Floats, Sparse, is_sparse, row_blocks
from nbframe.data.attribute import Attribute, numeric_attributes
from nbframe.data.columns import Cells, as_cells, column_of
from nbframe.data.header import Header, as_list, dense_storage
from nbframe.data.in_memory import check_weights, read_columns
from nbframe.data.kinds import check_class, count_texts
from nbframe.data.labels import LabelEncoder, by_value
from nbframe.data.options import Container, ReadOptions
from nbframe.data.values import MISSING_MARKS, Unusable, is_missing, label_text, plain_value
from nbframe.errors import DataError, shown, warn

# Like delimited text, a matrix of text cannot hold numbers in any other way.
_TEXT_MATRIX = Container("arrays", delimiter=",")
_FEW_ROWS = 32


def read_arrays(
    X: Any, y: Any, nominal: Iterable[int | str], names: Sequence[str] | None
) -> tuple[Header, Array | Sparse, dict[int, Array]]:
    """Return the header, matrix and further columns of `Instances.from_arrays`."""
    matrix = _canonical(X) if is_sparse(X) else _as_array(X)
    if matrix.ndim != 2:
        raise DataError(f"X must be rows by attributes, but its shape is {matrix.shape}.")
    rows, width = matrix.shape
    plain, class_name = None, "class"
    if names is not None:
        names = [str(name) for name in names]
        if len(names) not in (width, width + (y is not None)):
            raise DataError(f"X has {width} columns, but names has {len(names)} names.")
        plain = Header("arrays", numeric_attributes(names[:width]), None)
        class_name = names[width] if len(names) > width else class_name
    positions = sorted({(plain or numbered_header(width)).position(k) for k in as_list(nominal)})
    labels: dict[int, list[str]] = {}
    columns: dict[int, Array] = {}
    if is_sparse(matrix):
        matrix, labels = _encode_sparse(matrix, positions)
    elif matrix.dtype.kind in "biuf":
        for j, column in zip(positions, _columns(matrix, positions), strict=True):
            labels[j], columns[j] = encode_labels(column)
    else:
        options = ReadOptions(None, nominal=positions)
        container = Container("arrays") if matrix.dtype == object else _TEXT_MATRIX
        given = (plain or numbered_header(width)).names
        plain, values = read_columns(given, list(map(column_of, matrix.T)), options, container)
        matrix, columns = dense_storage(plain, values, rows)
    classes = None
    if y is not None:
        classes, columns[width] = _classes(class_name, _one_per_row("y", _as_array(y), rows))
    if plain is None:
        frozen = tuple((j, tuple(each)) for j, each in labels.items())
        return _numbered(width, frozen, classes), matrix, columns
    return _labelled(plain.attributes, labels.items(), classes), matrix, columns


def _classes(name: str, y: Array) -> tuple[Attribute, Array]:
    is_integer = y.dtype.kind in "iu"
    if y.dtype.kind == "b" or (is_integer and len(y) > _FEW_ROWS):
        labels, codes = encode_labels(y)
        return Attribute(name, "nominal", labels, declared_count=0), codes
    cells = Cells.of(y.tolist()) if is_integer else as_cells(column_of(y))
    if any(isinstance(value, float) and value % 1 for value in cells.values):
        check_class([name], 0, count_texts(cells, MISSING_MARKS), chosen=True)
    attribute, codes, warnings = _class_labels(name, cells.declared, *cells.values)
    for message in warnings:
        warn(message)
    return attribute, codes.take(cells.indexes)


@lru_cache(maxsize=64, typed=True)
def _class_labels(name: str, declared: bool, *values: Any) -> tuple[Attribute, Array, list[str]]:
    """Return the class, each value's index, and any warnings. Small batches repeat the values."""
    for value in values:
        if isinstance(value, Unusable):
            raise DataError(f"y holds {shown(value)}, which is not a single value.")
    warnings: list[str] = []
    encoder = LabelEncoder(Attribute(name, "nominal"), MISSING_MARKS, warnings.append)
    codes = encoder.encode(Cells(list(values), np.arange(len(values)), declared), sort=True)
    return encoder.attribute, codes, warnings


@lru_cache(maxsize=4)
def _numbered(
    width: int, labels: tuple[tuple[int, tuple[str, ...]], ...], classes: Attribute | None
) -> Header:
    """Cache the header: for a batch of wide data, making it takes longer than reading the rows."""
    return _labelled(_numbered_attributes(width), labels, classes)


def _labelled(
    plain: Iterable[Attribute],
    labels: Iterable[tuple[int, Sequence[str]]],
    classes: Attribute | None,
) -> Header:
    attributes = list(plain)
    for j, names in labels:
        attributes[j] = Attribute(attributes[j].name, "nominal", names, declared_count=0)
    return Header("arrays", [*attributes, classes] if classes else attributes, classes and -1)


@lru_cache(maxsize=2)
def numbered_header(width: int) -> Header:
    """Return the header of a matrix of numbers."""
    return Header("arrays", _numbered_attributes(width), None)


@lru_cache(maxsize=2)
def _numbered_attributes(width: int) -> list[Attribute]:
    return numeric_attributes([f"x{j}" for j in range(width)])


def checked_weights(weights: Any, rows: int) -> Floats:
    """Copy the weights as floats, or raise `DataError` unless each row has a usable one."""
    try:
        checked = np.array(weights, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise DataError(f"weights must be numbers: {error}") from None
    checked = _one_per_row("weights", checked, rows)
    check_weights(checked)
    return checked


def encode_labels(values: Array) -> tuple[list[str], Array]:
    """Return the labels in a column, sorted by value, and each row's index, NaN if missing."""
    if values.dtype.kind in "iu" and len(values) and values.min() >= 0 and values.max() < 1 << 16:
        # Counting small whole numbers is many times faster than sorting them.
        # Usually the first rows hold them all, and the rest need no counting.
        seen = np.bincount(values[:4096].astype(np.intp), minlength=int(values.max()) + 1) > 0
        seen = seen if seen.all() else np.bincount(values.astype(np.intp, copy=False)) > 0
        indexes = (seen.cumsum() - 1).astype(np.uint16)
        codes = values.astype(np.min_scalar_type(len(seen))) if seen.all() else indexes.take(values)
        return [str(value) for value in np.flatnonzero(seen)], codes
    if values.dtype.kind in "OUT":
        items = values.tolist()
        distinct = [item for item in set(items) if not is_missing(item)]
        distinct.sort(key=lambda item: by_value(plain_value(item)))
        texts = {item: label_text(item) for item in distinct}
        order = {text: index for index, text in enumerate(dict.fromkeys(texts.values()))}
        index_of = {item: order[text] for item, text in texts.items()}
        return list(order), np.array([index_of.get(item, np.nan) for item in items], np.float64)
    known = np.unique(values[values == values])
    codes = np.where(values == values, known.searchsorted(values), np.nan)
    return [label_text(value) for value in known], codes


def _as_array(values: Any) -> Array:
    if isinstance(values, np.ndarray) and hasattr(values, "mask"):
        return np.where(values.mask, np.array(None), np.asarray(values))
    try:
        array = np.asarray(values)
    except ValueError:
        raise DataError(
            "the rows have different lengths. Write None for a missing value."
        ) from None
    # numpy would turn the numbers and NaNs in a list that also holds text into text.
    return np.array(values, object) if array.dtype.kind == "U" and array is not values else array


def _one_per_row(name: str, values: Array, rows: int) -> Array:
    if values.shape not in ((rows,), (rows, 1)):
        raise DataError(f"{name} needs one value for each of {rows} rows, not {values.shape}.")
    return values.reshape(rows)


def _columns(matrix: Array, positions: list[int]) -> Array:
    """Copy these columns, as uint8 if that is exact, which makes later passes faster."""
    if not positions:
        return matrix[:0]
    if matrix.dtype.kind == "b":
        return matrix[:, positions].T
    chosen = slice(None) if len(positions) == matrix.shape[1] else positions
    gathered = np.empty((len(positions), len(matrix)), np.uint8)
    for rows in row_blocks(len(matrix), 65_536 // len(positions)):
        block = matrix[rows, chosen]
        with np.errstate(invalid="ignore"):
            small = block.astype(np.uint8)
        if not np.array_equal(small, block):
            return np.ascontiguousarray(matrix[:, chosen].T)
        gathered[:, rows] = small.T
    return gathered


def _canonical(X: Sparse) -> Sparse:
    from scipy import sparse

    matrix = X if isinstance(X, sparse.csr_array) else sparse.csr_array(X)
    matrix = matrix.astype(np.float64, copy=False)
    if not matrix.has_canonical_format:
        matrix = matrix.copy()
        matrix.sum_duplicates()
    return matrix


def _encode_sparse(matrix: Sparse, positions: list[int]) -> tuple[Sparse, dict[int, list[str]]]:
    if not positions:
        return matrix, {}
    stored, labels = matrix.tocsc(), {}
    for j in positions:
        values = stored.data[stored.indptr[j] : stored.indptr[j + 1]]
        # An omitted value is the first label, so 0 comes first even beside negative values.
        others = (values != 0) & (values == values)
        known, indexes = np.unique(values[others], return_inverse=True)
        has_zero = bool(np.count_nonzero(values) < matrix.shape[0])
        values[others] = indexes + has_zero
        labels[j] = ["0"] * has_zero + [*map(label_text, known)]
    return stored.tocsr(), labels
