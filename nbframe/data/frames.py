"""Instances from and to data frames, by way of Arrow."""

from collections.abc import Container
from typing import Any

import numpy as np
import pyarrow as pa

from nbframe.arrays import Array
from nbframe.data.arrow import to_numpy
from nbframe.data.attribute import Attribute
from nbframe.data.from_arrays import encode_labels
from nbframe.data.header import Header
from nbframe.data.instances import Instances, dense_table, recode
from nbframe.data.values import is_missing, is_prose, label_text
from nbframe.errors import DataError, shown

_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def from_frame(
    frame: Any, class_attribute: str | int | None, only: Container[str] | None = None
) -> Instances:
    """Implement `Instances.from_frame`. With `only`, other columns are not even looked at."""
    if hasattr(frame, "iloc") and hasattr(frame, "columns"):
        names, arrays = list(map(str, frame.columns)), [column for _, column in frame.items()]
    elif hasattr(frame, "__arrow_c_stream__") and hasattr(frame, "columns"):
        table = pa.RecordBatchReader.from_stream(frame).read_all()
        names, arrays = table.column_names, table.columns
    else:
        raise DataError(
            f"expected a pandas, polars or Arrow table, not {type(frame).__name__}. "
            "For a matrix, use Instances.from_arrays."
        )
    if only is not None:
        arrays = [array for name, array in zip(names, arrays, strict=True) if name in only]
        names = [name for name in names if name in only]
        class_attribute = class_attribute if class_attribute in names else None
    class_index = Header("frame", map(Attribute, names), class_attribute).class_index
    converted = [
        _convert(name, _from_pandas(array) if hasattr(array, "iloc") else array, j == class_index)
        for j, (name, array) in enumerate(zip(names, arrays, strict=True))
    ]
    header = Header("frame", [attribute for attribute, _ in converted], class_index)
    return dense_table(header, [column for _, column in converted], len(frame))


def _from_pandas(series: Any) -> Any:
    try:
        return pa.array(series.sparse.to_dense() if hasattr(series, "sparse") else series)
    except (pa.ArrowException, OverflowError):  # Python objects of mixed types.
        texts = [None if is_missing(item) else label_text(item) for item in series.tolist()]
        return pa.array(texts, pa.string())


def _convert(name: str, array: Any, is_class: bool) -> tuple[Attribute, Array]:
    if isinstance(array, pa.ChunkedArray):
        array = array.combine_chunks()
    kind, types = array.type, pa.types
    if types.is_dictionary(kind):
        values = array.dictionary.to_pylist()
        texts = [None if is_missing(value) else label_text(value) for value in values]
        attribute = Attribute(name, "nominal", dict.fromkeys(t for t in texts if t is not None))
        codes = [np.nan if text is None else attribute.indexes[text] for text in texts]
        return attribute, recode(_floats(array.indices), codes)
    if types.is_boolean(kind):
        return Attribute(name, "nominal", [False, True]), _floats(array)
    if types.is_string(kind) or types.is_large_string(kind) or types.is_string_view(kind):
        return _from_values(name, array.cast(pa.large_string()), may_be_prose=not is_class)
    is_date = types.is_timestamp(kind) or types.is_date(kind)
    is_number = types.is_integer(kind) or types.is_floating(kind) or types.is_decimal(kind)
    if not (is_date or is_number or types.is_null(kind) or types.is_duration(kind)):
        raise DataError(
            f"column {shown(name)} holds values of the type {kind}. Convert them to numbers, "
            "text or dates, or drop the column."
        )
    if is_class:
        return _from_values(name, array, may_be_prose=False)
    if types.is_duration(kind):
        return Attribute(name), _floats(array.view(pa.int64())) / _PER_SECOND[kind.unit]
    if is_date:
        moments = array.cast(pa.timestamp("ms", getattr(kind, "tz", None)), safe=False)
        return Attribute(name, "date"), _floats(moments.view(pa.int64()))
    return Attribute(name), _floats(array)


def _floats(array: Any) -> Array:
    return to_numpy(array.cast(pa.float64(), safe=False), np.float64)


def _from_values(name: str, array: Any, may_be_prose: bool) -> tuple[Attribute, Array]:
    encoded = array.dictionary_encode()
    distinct, indexes = encoded.dictionary.to_pylist(), _floats(encoded.indices)
    if may_be_prose and is_prose(distinct, len(array) - array.null_count):
        return Attribute(name, "string"), recode(indexes, distinct, missing=None)
    labels, codes = encode_labels(np.array(distinct, object))
    return Attribute(name, "nominal", labels), recode(indexes, codes)


def to_frame(data: Instances) -> Any:
    """Implement `Instances.to_frame`."""
    try:
        import pandas as pd
    except ImportError:
        raise ImportError("to_frame needs pandas. Install it with: pip install pandas") from None

    def series(attribute: Attribute, column: Array) -> Any:
        if attribute.kind == "nominal":
            return pd.Categorical.from_codes(
                np.nan_to_num(column, nan=-1).astype(int), attribute.labels
            )
        if attribute.kind == "date":
            return pd.DatetimeIndex(np.rint(column).astype("datetime64[ms]"), tz="UTC")
        if attribute.kind == "numeric" and data.is_sparse:
            return pd.arrays.SparseArray(column, fill_value=0.0)
        return column

    attributes = enumerate(data.header.attributes)
    return pd.DataFrame({a.name: series(a, data.column(j)) for j, a in attributes})
