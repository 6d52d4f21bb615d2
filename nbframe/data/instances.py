"""A table of rows, stored as arrays."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple, overload

import attrs
import numpy as np

from nbframe.arrays import Array, Floats, Indexes, Sparse, is_sparse, row_blocks
from nbframe.data.attribute import Attribute
from nbframe.data.columns import recode
from nbframe.data.header import Header, dense_storage
from nbframe.data.instance import Instance
from nbframe.data.values import find_label, label_text
from nbframe.errors import DataError, shown, suggestion


class Origin(NamedTuple):
    """The file that rows were read from, and each row's line in it."""

    source: str
    lines: Indexes

    def place(self, row: int) -> str:
        """Give a row's file and line, for a message."""
        return f"{self.source}:{self.lines[row]}"


class Instances:
    """Rows that share a `Header`, each with a weight.

    Get one from `load_arff`, `load_csv`, `from_frame`, `from_rows` or `from_arrays`. `data[i]`
    is an `Instance`; a slice, mask or list of indexes gives `Instances`.

    Attribute j is stored in `columns[j]` if that exists, and otherwise in column j of `matrix`,
    which is a real array in either memory order, or a scipy CSR array with sorted indexes and
    no duplicates. So a caller's matrix is used as it is, with the class and any strings beside
    it. Values are coded as `column` returns them.
    """

    def __init__(
        self,
        header: Header,
        matrix: Array | Sparse,
        columns: Mapping[int, Array] | None = None,
        weights: Floats | None = None,
        origin: Origin | None = None,
    ) -> None:
        if getattr(getattr(matrix, "dtype", None), "kind", "O") not in "biuf":
            raise DataError(
                f"Instances(header, matrix) takes an array of numbers, not {shown(matrix)}. "
                "Use Instances.from_rows(rows, header=header) for dicts, or Instances.from_frame."
            )
        self.header = header
        self.matrix: Any = matrix
        self.columns = dict(columns or {})
        self.weights: Floats = np.ones(matrix.shape[0]) if weights is None else weights
        self.origin = origin

    @classmethod
    def from_arrays(
        cls,
        X: Any,
        y: Any = None,
        weights: Any = None,
        nominal: Iterable[int | str] = (),
        names: Sequence[str] | None = None,
    ) -> "Instances":
        """Wrap a matrix `X`, dense or scipy.sparse, with a class and a weight for each row.

        `names` names the columns, and may name the class after them; the default is `x0`, `x1`,
        ... and `class`. `nominal` lists the columns that hold labels, which are sorted by value.
        A numeric matrix is not copied. Raises `DataError` for a wrong shape or a bad value.

        >>> data = Instances.from_arrays([[1.5, 7], [2.5, 3]], [10, 9], nominal=[1])
        >>> data[0], data.header.class_attribute.labels
        ({'x0': 1.5, 'x1': '7', 'class': '10'}, ('9', '10'))
        """
        from nbframe.data.from_arrays import checked_weights, read_arrays

        header, matrix, columns = read_arrays(X, y, nominal, names)
        checked = None if weights is None else checked_weights(weights, matrix.shape[0])
        return cls(header, matrix, columns, checked)

    @classmethod
    def from_frame(
        cls,
        frame: Any,
        class_attribute: str | int | None = -1,
        nominal: Iterable[str | int] = (),
        string: Iterable[str | int] = (),
        header: Header | None = None,
    ) -> "Instances":
        """Read a pandas, polars or Arrow table. The other arguments are those of `load_csv`.

        The class is nominal whatever its type. Raises `DataError` for a bad value.
        """
        from nbframe.data.in_memory import read_frame
        from nbframe.data.options import ReadOptions

        return cls(*read_frame(frame, ReadOptions(class_attribute, header, (), nominal, string)))

    @classmethod
    def from_rows(
        cls,
        rows: Iterable[Mapping[str, Any]],
        class_attribute: str | int | None = -1,
        nominal: Iterable[str | int] = (),
        string: Iterable[str | int] = (),
        header: Header | None = None,
    ) -> "Instances":
        """Read dicts as `from_frame` reads a table. A key that a row lacks is a missing value.

        With `header`, the attributes are in its order. An `Instance` keeps its weight.

        >>> Instances.from_rows([{"user": {"age": 31}, "k": "p"}, {"k": "q"}])[1]
        {'user.age': None, 'k': 'q'}
        """
        from nbframe.data.in_memory import read_dicts
        from nbframe.data.options import ReadOptions

        return cls(*read_dicts(rows, ReadOptions(class_attribute, header, (), nominal, string)))

    @classmethod
    def from_liac(cls, document: Any, class_attribute: str | int | None = -1) -> "Instances":
        """Take the dict that liac-arff's `arff.load` returns, or scipy's `loadarff` result.

        Every `return_type` is read, and sparse rows stay sparse. In a nominal attribute, a number
        is a label's index, as with `encode_nominal=True`. `class_attribute` is a name, a position
        or None. Raises `DataError` for an unknown type, an undeclared label or a bad row.

        >>> attributes = [("x", "REAL"), ("k", ["p", "q"])]
        >>> Instances.from_liac({"attributes": attributes, "data": [[1.5, "q"]]})[0]
        {'x': 1.5, 'k': 'q'}
        """
        from nbframe.data.liac import read_document

        return cls(*read_document(document, class_attribute))

    def to_liac(self) -> dict[str, Any]:
        """Return the dict that liac-arff's `arff.dump` takes. Sparse rows become dicts.

        Dates become ISO text, since liac-arff has no date type. Raises `DataError` for weighted
        rows and bags.
        """
        from nbframe.data.liac import write_document

        check_plain(self, "liac-arff")
        outside_matrix = self.columns if self.is_sparse else range(len(self.header.attributes))
        matrix = self.matrix if self.is_sparse else None
        return write_document(self.header, matrix, {j: self.column(j) for j in outside_matrix})

    def to_frame(self) -> Any:
        """Return the values as a pandas data frame, with nominal attributes as categories."""
        try:
            import pandas as pd
        except ImportError:
            raise ImportError(
                "to_frame needs pandas. Install it with: pip install pandas"
            ) from None

        def series(attribute: Attribute, column: Array) -> Any:
            if attribute.kind == "nominal":
                codes = np.nan_to_num(column, nan=-1).astype(int)
                return pd.Categorical.from_codes(codes, attribute.labels)
            if attribute.kind == "date":
                return pd.DatetimeIndex(np.rint(column).astype("datetime64[ms]"), tz="UTC")
            if attribute.kind == "numeric" and self.is_sparse:
                return pd.arrays.SparseArray(column, fill_value=0.0)
            return column

        attributes = enumerate(self.header.attributes)
        return pd.DataFrame({a.name: series(a, self.column(j)) for j, a in attributes})

    @classmethod
    def concatenate(cls, header: Header, parts: Sequence["Instances"]) -> "Instances":
        """Join consecutive parts of one source. `header` may have more labels and attributes."""
        everything = range(len(header.attributes))
        outside_matrix = {j for j in everything if header.attributes[j].holds_objects}
        if not parts:
            empty = {j: np.empty(0, object) for j in outside_matrix}
            return cls(header, np.empty((0, len(everything))), empty)
        parts = [part._widened(header) for part in parts]
        first = parts[0]
        if len(parts) == 1:
            return cls(header, first.matrix, first.columns, first.weights, first.origin)
        if any(part.is_sparse for part in parts):
            from scipy import sparse

            outside_matrix.update(*(part.columns for part in parts if part.is_sparse))
            matrix = sparse.vstack([part._sparse_matrix() for part in parts], format="csr")
        else:
            outside_matrix.update(*(part.columns for part in parts))
            width = min(part.matrix.shape[1] for part in parts)
            outside_matrix.update(range(width, max(part.matrix.shape[1] for part in parts)))
            matrix = np.concatenate([part.matrix[:, :width] for part in parts])
        lines = [part.origin.lines for part in parts if part.origin]
        origin = None
        if first.origin and len(lines) == len(parts):
            origin = Origin(first.origin.source, np.concatenate(lines))
        columns = {j: np.concatenate([part._stored(j) for part in parts]) for j in outside_matrix}
        weights = np.concatenate([part.weights for part in parts])
        return cls(header, matrix, columns, weights, origin)

    def _widened(self, header: Header) -> "Instances":
        """Fill the attributes that came after these rows with missing values."""
        later = range(len(self.header.attributes), len(header.attributes))
        if not later:
            return self
        empty = {
            j: np.full(len(self), None if header.attributes[j].holds_objects else np.nan)
            for j in later
        }
        return Instances(header, self.matrix, self.columns | empty, self.weights, self.origin)

    def _stored(self, position: int) -> Array:
        return self.columns[position] if position in self.columns else self.column(position)

    def _sparse_matrix(self) -> Sparse:
        from scipy import sparse

        if self.is_sparse:
            return self.matrix
        full = np.zeros((len(self), len(self.header.attributes)), order="F")
        for j, attribute in enumerate(self.header.attributes):
            if not attribute.holds_objects:
                full[:, j] = self.column(j)
        return sparse.csr_array(full)

    def __len__(self) -> int:
        return len(self.weights)

    def __repr__(self) -> str:
        size = f"{len(self)} rows, {len(self.header.attributes)} attributes"
        return f"<Instances {shown(self.header.relation)}: {size}>"

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Instances):
            return NotImplemented
        return (
            self.header == other.header
            and np.array_equal(self.weights, other.weights)
            and all(
                self.column(j).tolist() == other.column(j).tolist()
                if attribute.holds_objects
                else np.array_equal(self.column(j), other.column(j), equal_nan=True)
                for j, attribute in enumerate(self.header.attributes)
            )
        )

    @overload
    def __getitem__(self, rows: int) -> Instance: ...
    @overload
    def __getitem__(self, rows: slice | Sequence[int] | Array) -> "Instances": ...
    def __getitem__(self, rows: Any) -> "Instance | Instances":
        if isinstance(rows, Integral):
            row = range(len(self))[int(rows)]
            return next(iter(self[row : row + 1]))
        if isinstance(rows, str):
            raise TypeError(f"Instances are indexed by row; use .column({shown(rows)}).")
        if not isinstance(rows, slice):
            rows = np.arange(len(self))[rows if len(rows) else []]
        matrix = self.matrix
        by_column = not self.is_sparse and matrix.flags.f_contiguous and not isinstance(rows, slice)
        return Instances(
            self.header,
            matrix.T.take(rows, axis=1).T if by_column else matrix[rows],
            {j: column[rows] for j, column in self.columns.items()},
            self.weights[rows],
            self.origin and Origin(self.origin.source, self.origin.lines[rows]),
        )

    def __iter__(self) -> Iterator[Instance]:
        names, attributes = self.header.names, self.header.attributes
        for rows in row_blocks(len(self), 50_000 // max(len(names), 1)):
            part = self[rows]
            if part.is_sparse:
                part.matrix = part.matrix.toarray()
            columns = [attribute.decode(part.column(j)) for j, attribute in enumerate(attributes)]
            source, lines = part.origin or (None, np.zeros(len(part), int))
            for weight, line, *values in zip(
                part.weights.tolist(), lines.tolist(), *columns, strict=True
            ):
                instance = Instance(zip(names, values, strict=True))
                instance.weight, instance.source, instance.line = weight, source, line
                yield instance

    @property
    def is_sparse(self) -> bool:
        """Whether only the values other than 0 are stored."""
        return is_sparse(self.matrix)

    def place(self, row: int) -> str:
        """Say where a row is, for a message: its file and line, or else its index."""
        return self.origin.place(row) if self.origin else f"row {row}"

    def column(self, name: str | int) -> Array:
        """Return one attribute's values as float64, with NaN for missing.

        Labels come as their indexes, and dates as milliseconds since 1970 UTC. Strings and
        bags come as objects, with None for missing.
        """
        position = self.header.position(name)
        if position in self.columns:
            column = self.columns[position]
        elif self.is_sparse:
            column, stored = np.zeros(len(self)), self._by_column
            span = slice(*stored.indptr[position : position + 2])
            column[stored.indices[span]] = stored.data[span]
        else:
            column = self.matrix[:, position]
        return column if column.dtype == object else column.astype(np.float64, copy=False)

    @cached_property
    def _by_column(self) -> Sparse:
        return self.matrix.tocsc()

    def relabel(
        self, attribute: str | int, change: Mapping[Any, Any] | Callable[[str], Any]
    ) -> "Instances":
        """Return the data with an attribute's labels renamed, or merged under a shared name.

        `change` is a function, or a mapping of the labels that change. None makes a label
        missing. This table is not changed.

        >>> data = Instances.from_arrays([[1], [2]], ["no.", "yes."])
        >>> data.relabel("class", lambda label: label.rstrip(".")).header.class_attribute.labels
        ('no', 'yes')
        """
        position = self.header.position(attribute)
        old = self.header.attributes[position]
        if old.kind != "nominal":
            raise DataError(f"attribute {shown(old.name)} is {old.kind}, so it has no labels.")
        names: list[Any] = list(old.labels)
        if callable(change):
            names = [change(label) for label in names]
        else:
            for label, name in change.items():
                if (index := find_label(old.indexes, label)) is None:
                    hint = suggestion(label, old.labels)
                    raise DataError(f"{shown(old.name)} has no label {shown(label)}.{hint}")
                names[index] = name
        texts = [None if name is None else label_text(name) for name in names]
        labels = dict.fromkeys(text for text in texts if text is not None)
        declared = None if old.declared_count is None else {*texts[: old.declared_count]} - {None}
        count = None if declared is None else len(declared)
        new = attrs.evolve(old, labels=labels, declared_count=count)
        codes = [np.nan if text is None else new.indexes[text] for text in texts]
        columns = self.columns | {position: recode(self.column(position), codes)}
        header = self.header.replace({position: new})
        return Instances(header, self.matrix, columns, self.weights, self.origin)


def check_plain(data: Instances, form: str) -> None:
    """Raise `DataError` if the data has bags or weighted rows, which the format cannot hold."""
    for j in data.header.positions_of("relational")[:1]:
        name = shown(data.header.names[j])
        raise DataError(f"{form} cannot hold the bags of {name}. Save as ARFF.")
    for row in np.flatnonzero(data.weights != 1)[:1].tolist():
        raise DataError(
            f"{data.place(row)}: the row's weight is {data.weights[row]:g}, and {form} "
            "cannot store weights. Save as ARFF."
        )


def dense_table(
    header: Header,
    columns: Sequence[Array],
    rows: int,
    weights: Floats | None = None,
    origin: Origin | None = None,
) -> Instances:
    """Make a table of stored columns, with its numbers and dates in one matrix."""
    return Instances(header, *dense_storage(header, columns, rows), weights, origin)
