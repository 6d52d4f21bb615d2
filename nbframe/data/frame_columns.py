"""The columns of pandas, polars and Arrow tables, and of lists of dicts."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np

from nbframe.arrays import is_sparse
from nbframe.data.columns import (
    Cells,
    RawColumn,
    check_absent_cells,
    column_of,
    flatten,
    has_values,
    missing_column,
)
from nbframe.data.kinds import SAMPLE_ROWS
from nbframe.data.names import parents
from nbframe.errors import DataError, shown


def is_frame(data: Any) -> bool:
    """Tell whether this is a pandas, polars or Arrow table."""
    kind = type(data)  # Check the type, since a row may have a field named `columns`.
    if hasattr(kind, "iloc"):
        return hasattr(kind, "columns") and not hasattr(kind, "compute")
    return hasattr(kind, "__arrow_c_stream__") and hasattr(kind, "columns")


def is_records(data: Any) -> bool:
    """Tell whether this is a numpy array with named fields, as from scipy's `loadarff`."""
    return isinstance(data, np.ndarray) and data.ndim == 1 and data.dtype.names is not None


def frame_columns(frame: Any, skips: Callable[[str], bool]) -> Iterator[tuple[str, RawColumn]]:
    """Yield each column with its name. One that the caller `skips` is not looked at."""
    if not is_frame(frame) and not is_records(frame):
        raise refusal(frame, "a pandas, polars or Arrow table")
    read: Callable[[str, Any], Iterator[tuple[str, RawColumn]]] = _arrow_columns
    if is_records(frame):
        read, arrays = _record_columns, [(name, frame[name]) for name in frame.dtype.names]
    elif hasattr(type(frame), "iloc"):
        read, arrays = _pandas_columns, [(str(name), series) for name, series in frame.items()]
    elif hasattr(type(frame), "get_columns"):  # polars
        arrays = [(series.name, series) for series in frame.get_columns()]
    else:
        index = (frame.schema.pandas_metadata or {}).get("index_columns", [])
        pairs = zip(frame.schema.names, frame.columns, strict=True)
        arrays = [(name, array) for name, array in pairs if name not in index]
    for name, array in arrays:
        if skips(name):
            yield name, missing_column(len(frame))
        else:
            yield from read(name, array)


def listed_rows(data: Any) -> list[Any]:
    """List the rows of an iterable, or raise `DataError` if it would not give rows."""
    is_lazy = any(hasattr(type(data), name) for name in ("collect", "compute", "read_all", "iloc"))
    is_other = isinstance(data, str | bytes | Mapping | np.ndarray) or is_sparse(data)
    if is_frame(data):
        raise DataError("expected a list of dicts, not a data frame. Use Instances.from_frame.")
    if is_lazy or is_other or not isinstance(data, Iterable):
        raise refusal(data, "a table or a list of dicts")
    return list(data)


def row_columns(rows: Iterable[Any], ignore: Collection[Any] = ()) -> dict[str, RawColumn]:
    """Return the columns of mappings. Nested ones get dotted names, unless they are in `ignore`."""
    flat = []
    for index, row in enumerate(rows):
        if not hasattr(type(row), "keys") or is_frame(row):
            raise DataError(
                f"row {index}: expected a dict from attribute names to values, not "
                f"{type(row).__name__}. For lists of values, use Instances.from_arrays."
            )
        try:
            flat.append(flatten(row if isinstance(row, Mapping) else dict(row), ignore))
        except RecursionError:
            raise DataError(f"row {index}: its dicts are nested too deeply.") from None
    return flat_row_columns(flat)


def flat_row_columns(rows: Sequence[Mapping[str, Any]]) -> dict[str, RawColumn]:
    """Turn flat rows into columns. The field that ends most rows comes last, as the usual class."""
    names = dict.fromkeys(chain.from_iterable(rows))
    check_absent_cells(len(names) * len(rows) - sum(map(len, rows)))
    endings = Counter(list(row)[-1] for row in rows[:SAMPLE_ROWS] if row)
    for last, _ in endings.most_common(1):
        names[last] = names.pop(last)
    if 2 * sum(map(len, rows)) >= len(names) * len(rows):
        columns = {name: column_of([row.get(name) for row in rows]) for name in names}
    else:  # Most cells are absent, so look at only the others.
        present: dict[str, dict[int, Any]] = {name: {} for name in names}
        for index, row in enumerate(rows):
            for name, value in row.items():
                present[name][index] = value
        columns = {name: _scattered(cells, len(rows)) for name, cells in present.items()}
    # A null in the place of a nested object is not a field of its own.
    nested = {parent for name in names for parent in parents(name)}
    return {name: c for name, c in columns.items() if name not in nested or has_values(c)}


def _scattered(cells: dict[int, Any], rows: int) -> RawColumn:
    """Make a column that has these values at these rows, and is missing elsewhere."""
    column = column_of([*cells.values(), None])
    dense = column.indexes if isinstance(column, Cells) else column
    full = np.full(rows, dense[-1])
    full[list(cells)] = dense[:-1]
    return column._replace(indexes=full) if isinstance(column, Cells) else full


def refusal(data: Any, expected: str) -> DataError:
    """Make the error for something that is not a table, and say how to convert it."""
    kind = type(data)
    if hasattr(kind, "collect"):
        advice = "Call its collect() first."
    elif hasattr(kind, "compute"):
        advice = "Call its compute() first, or use nbframe.integrations.dask."
    elif hasattr(kind, "read_all"):
        advice = "Call its read_all() first."
    elif isinstance(data, str) or hasattr(kind, "__fspath__"):
        advice = "To read a file, use load_arff, load_csv, load_jsonl or load_parquet."
    elif hasattr(kind, "keys"):
        advice = "Put a single row in a list, or make a data frame of a dict of columns."
    else:
        advice = "For a matrix, use Instances.from_arrays, and for dicts, Instances.from_rows."
    return DataError(f"expected {expected}, not {kind.__name__}. {advice}")


def _record_columns(name: str, array: Any) -> Iterator[tuple[str, RawColumn]]:
    is_plain = array.ndim == 1 and not hasattr(array, "mask")
    yield name, column_of(array if is_plain else array.tolist())


def _pandas_columns(name: str, series: Any) -> Iterator[tuple[str, RawColumn]]:
    from pandas.api.types import infer_dtype

    if hasattr(series.dtype, "subtype") and hasattr(series, "sparse"):
        series = series.sparse.to_dense()
    if series.dtype.name == "category":
        codes = series.cat.codes.to_numpy()
        yield name, Cells.of_categories(series.cat.categories, np.where(codes < 0, np.nan, codes))
    elif isinstance(series.dtype, np.dtype) and series.dtype != object:
        yield name, column_of(series.to_numpy())
    elif series.dtype == object and infer_dtype(series) == "string":
        codes, texts = series.factorize(use_na_sentinel=False)
        yield name, Cells([str(t) if isinstance(t, str) else None for t in texts.tolist()], codes)
    elif series.dtype == object or series.dtype.name.startswith(("period", "interval")):
        # Arrow would force Python objects into the type of the first.
        values = series.astype(object).where(series.notna(), None).tolist()
        if isinstance(next((value for value in values if value is not None), None), Mapping):
            yield from row_columns({name: value} for value in values).items()
        else:
            yield name, column_of(values)
    else:
        yield from _arrow_columns(name, series)


def _arrow_columns(name: str, array: Any) -> Iterator[tuple[str, RawColumn]]:
    import pyarrow as pa

    from nbframe.data.arrow import arrow_column, flat_arrays

    if str(getattr(array, "dtype", "")) == "Object":  # polars would export their addresses.
        yield name, column_of(array.to_list())
        return
    try:
        if hasattr(type(array), "iloc"):
            array = pa.array(array)
        elif not isinstance(array, pa.Array | pa.ChunkedArray):
            array = pa.chunked_array(array)
        for dotted, flat in flat_arrays(name, array):
            yield dotted, arrow_column(flat)
    except (pa.ArrowException, OverflowError):
        kind = array.dtype if hasattr(array, "dtype") else array.type
        raise DataError(
            f"column {shown(name)} holds values of the type {kind}, which cannot be read. Cast it "
            "to Float64 or to text, or drop it."
        ) from None
