"""The forms in which a model takes rows. `model` is a `NaiveBayes` throughout."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Protocol, TypeAlias

import numpy as np

from nbframe.arrays import is_sparse
from nbframe.classifier.encoding.kinds import named_kinds, retyped
from nbframe.data import Header, Instance, Instances, Stream
from nbframe.data.containers import as_instances
from nbframe.data.frame_columns import is_frame, refusal
from nbframe.data.from_arrays import numbered_header
from nbframe.data.liac import is_document
from nbframe.errors import ClassChoiceError, DataError, shown


class Frame(Protocol):
    """A pandas, polars or Arrow table."""

    @property
    def columns(self) -> Any: ...


class Series(Protocol):
    """One row of a pandas frame."""

    def keys(self) -> Any: ...
    def __getitem__(self, name: Any, /) -> Any: ...


Row: TypeAlias = Mapping[str, Any] | Series
Rows: TypeAlias = Instances | Stream | Frame | Iterable[Row]


def is_row(data: Any) -> bool:
    """Tell a mapping or a pandas series by its type, since a field may be named `columns`."""
    kind = type(data)
    return hasattr(kind, "keys") and not hasattr(kind, "columns") and not is_document(data)


def as_table(model: Any, data: Any) -> Instances:
    """Return `Instances` as they are, and read any other container with `table_for`."""
    return data if isinstance(data, Instances) else table_for(model, data)


def table_for(model: Any, data: Any, class_attribute: str | int | None = None) -> Instances:
    """Read any container as the table that a model, built or not, would use.

    A built model's attributes keep their kinds, and its class is the class. Otherwise that is
    `class_attribute`, or the data's own, or the last column. Raises `DataError` for a bad value.
    """
    if not model.is_built:
        return _new_table(model, data, class_attribute)
    if _is_matrix(data):
        return _from_matrix(model.header, data)
    table = read_table(
        model, data, -1 if class_attribute is None else class_attribute, model.header
    )
    chosen = table.header.class_attribute
    if class_attribute is not None and chosen and chosen.name != model.class_name:
        raise ClassChoiceError(
            f"the model's class is {shown(model.class_name)}, not {shown(chosen.name)}."
        )
    return table


def read_table(
    model: Any, data: Any, class_attribute: str | int | None, header: Header | None
) -> Instances:
    """Call `as_instances` with what the model's options say about the columns."""
    options, kinds = model.options, {}
    adds = options.new_attributes == "add"
    if options.estimators and (adds or not header):
        data = _listed(data)
        fields = _field_names(data)
        kinds = named_kinds({n: each for n, each in options.estimators.items() if n in fields})
    return as_instances(
        data,
        class_attribute,
        nominal=kinds.get("nominal", ()),
        string=kinds.get("string", ()),
        ignore=options.ignore,
        header=header,
        new_attributes=adds,
    )


def as_source(
    model: Any, data: Any, class_attribute: str | int | None
) -> Instances | Stream | Header:
    """Take what a model can be built from."""
    if not isinstance(data, Header | Stream):
        return _new_table(model, data, class_attribute)
    if class_attribute is None:
        return data
    if isinstance(data, Header):
        return Header(data.relation, data.attributes, class_attribute)
    if data.header.position(class_attribute) != data.header.class_index:
        raise ClassChoiceError(
            "a stream's class is chosen when it is opened. Pass "
            f"class_attribute={shown(class_attribute)} to the function that opens it."
        )
    return data


def as_rows(model: Any, data: Any) -> Instances | list[dict[str, Any]]:
    """Take many rows for a built model. A list of mappings stays one, under the rules for a row."""
    data = _listed(data)
    if isinstance(data, list | tuple) and all(map(is_row, data)):
        return [row if isinstance(row, dict) else dict(row) for row in data]
    return as_table(model, data)


def as_row(model: Any, row: Any) -> dict[str, Any]:
    """Take one row for a built model."""
    if is_row(row):
        return row if isinstance(row, Instance) else dict(row)
    is_vector = isinstance(row, np.ndarray | list | tuple) and all(map(_is_single, row))
    if is_vector and model.header.relation == "arrays":
        return dict(zip(_matrix_names(model.header, len(row)), row, strict=True))
    cure = "For many rows, use classify_instances or distributions_for_instances."
    if is_frame(row):
        cure += " For one row of a frame, use iloc[0] in pandas, or row(0, named=True) in polars."
    raise DataError(
        f"a row is a mapping from attribute names to values, not {type(row).__name__}. {cure}"
    )


def _new_table(model: Any, data: Any, class_attribute: str | int | None) -> Instances:
    chosen = -1 if class_attribute is None else class_attribute
    return retyped(model.options, read_table(model, data, chosen, None))


def _listed(data: Any) -> Any:
    return list(data) if isinstance(data, Iterator) and not isinstance(data, Stream) else data


def _field_names(data: Any) -> set[Any]:
    if is_frame(data):
        return set(map(str, column_names(data)))
    is_list = isinstance(data, list | tuple)
    return {name for row in data if is_row(row) for name in dict(row)} if is_list else set()


def column_names(frame: Any) -> list[Any]:
    """List the names of a pandas, polars or Arrow table's columns, or raise `DataError`."""
    if not is_frame(frame):
        raise refusal(frame, "a pandas, polars or Arrow table")
    return list(frame.column_names if hasattr(type(frame), "column_names") else frame.columns)


def _is_single(value: Any) -> bool:
    return np.ndim(value) == 0 and not is_row(value)


def _is_matrix(data: Any) -> bool:
    if isinstance(data, list):
        return bool(data) and isinstance(data[0], np.ndarray | list | tuple)
    return isinstance(data, np.ndarray) or is_sparse(data)


def _matrix_names(header: Header, width: int) -> tuple[str, ...]:
    at = header.class_index or 0
    names = header.names[:at] + header.names[at + 1 :]
    if width != len(names):
        raise DataError(f"the array has {width} columns, but the model was built on {len(names)}.")
    return names


def _from_matrix(header: Header, matrix: Any) -> Instances:
    if header.relation != "arrays":
        raise DataError(
            "an array has no column names, and this model was not built from arrays. Name its "
            "columns with Instances.from_arrays(X, names=[...])."
        )
    shape = (len(matrix), len(matrix[0])) if isinstance(matrix, list) else matrix.shape
    if len(shape) != 2:
        raise DataError(f"an array must be rows by attributes, but its shape is {shape}.")
    names = _matrix_names(header, shape[1])
    nominal = [header.names[j] for j in header.positions_of("nominal") if j != header.class_index]
    is_numbered = names == numbered_header(len(names)).names
    return Instances.from_arrays(matrix, nominal=nominal, names=None if is_numbered else names)
