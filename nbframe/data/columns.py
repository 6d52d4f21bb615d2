"""Raw columns, from any file or data frame, before their kinds are known."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from types import NoneType
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from nbframe.arrays import Array, Floats, Indexes
from nbframe.data.values import LARGEST_EXACT, ExactText, is_missing, label_text, plain_value
from nbframe.errors import DataError, shown

MOST_ABSENT_CELLS = 50_000_000


class Cells(NamedTuple):
    """A column as a list of values, in order of first appearance, and each row's index in it.

    The values are those of `plain_value`, and may repeat. If they are `declared`, as categories
    are, then they are the column's labels, in order, whether or not a row has them.
    """

    values: list[Any]
    indexes: Indexes
    declared: bool = False

    @classmethod
    def of(cls, column: Sequence[Any]) -> "Cells":
        """Find the distinct values."""
        order = {value: index for index, value in enumerate(dict.fromkeys(column))}
        return cls(list(order), np.fromiter(map(order.__getitem__, column), np.intp, len(column)))

    @classmethod
    def of_categories(cls, categories: Iterable[Any], codes: Array) -> "Cells":
        """Make a column from declared labels and each row's index among them (NaN if missing)."""
        values = [None if is_missing(each) else ExactText(label_text(each)) for each in categories]
        return cls([*values, None], np.fmin(codes, len(values)).astype(np.intp), declared=True)

    def take(self, rows: Indexes | slice) -> "Cells":
        """Return some rows, with only the values that they have."""
        if self.declared:
            return self._replace(indexes=self.indexes[rows])
        used = Cells.of(self.indexes[rows].tolist())
        return Cells([self.values[index] for index in used.values], used.indexes)


#: float64 or datetime64[ms] where a container holds just those, with NaN or NaT for missing.
RawColumn: TypeAlias = Array | Cells


#: Returns a problem's message. That can be slow, so it is called only when the problem is reported.
Problem: TypeAlias = Callable[[], str]


class Converted(NamedTuple):
    """A column's stored values, the positions of those that are bad, and why each one is."""

    values: Array
    bad: Sequence[int] = ()
    why: Callable[[int], str] = str

    def for_rows(self, indexes: Indexes) -> "Converted":
        """Expand the result for a column's distinct values to its rows."""
        rows = np.flatnonzero(np.isin(indexes, self.bad)).tolist() if self.bad else []
        return Converted(self.values.take(indexes), rows, lambda row: self.why(indexes[row]))


def cell_problem(name: str, column: Converted, row: int) -> Problem:
    """Return a function that makes the message for a bad cell."""
    return lambda: f"attribute {shown(name)} {column.why(row)}"


def column_of(values: Sequence[Any] | Array) -> RawColumn:
    """Make a column from a list of Python values, or a one-dimensional array of any type."""
    if isinstance(values, np.ndarray):
        if values.dtype.kind == "M":
            return values.astype("datetime64[ms]")
        if values.dtype.kind == "m":
            return np.asarray(values / np.timedelta64(1, "s"))
        if values.dtype.kind == "f" or (values.dtype.kind in "iu" and fits_float(values)):
            return values.astype(np.float64, copy=False)
        if values.dtype.kind == "b":
            return Cells.of_categories([False, True], values.astype(np.uint8))
        values = list(values.tolist())
    types = set(map(type, values)) - {NoneType}
    if types <= {str}:
        return Cells.of(values)
    if types <= {bool, np.bool_}:
        return Cells.of_categories([False, True], np.array(values, np.float64))
    if not types <= {int, float}:
        values = list(map(plain_value, values))
        types = set(map(type, values)) - {NoneType}
    if types <= {int, float}:
        if int not in types or all(abs(v) <= LARGEST_EXACT for v in values if type(v) is int):
            return np.array(values, np.float64)
        values = list(map(plain_value, values))
    return Cells.of(values)


def fits_float(integers: Array) -> bool:
    """Tell whether these whole numbers stay distinct as floats."""
    return not len(integers) or -LARGEST_EXACT <= integers.min() <= integers.max() <= LARGEST_EXACT


def flatten(
    row: Mapping[Any, Any], ignore: Collection[Any] = (), prefix: str = ""
) -> dict[str, Any]:
    """Give the fields of nested mappings dotted names. Raises `DataError` if two are the same.

    A mapping that is named in `ignore` is not opened, and becomes one missing value.

    >>> flatten({"user": {"age": 31}, "k": "p"})
    {'user.age': 31, 'k': 'p'}
    """
    flat: dict[str, Any] = {}
    count = 0
    for name, value in row.items():
        if not isinstance(value, Mapping):
            flat[f"{prefix}{name}"] = value
            count += 1
        elif (dotted := f"{prefix}{name}") in ignore:
            flat[dotted] = None
            count += 1
        else:
            flat |= (nested := flatten(value, ignore, f"{dotted}."))
            count += len(nested)
        if len(flat) < count:
            raise DataError(
                f"the field {shown(name)} repeats the name of another, once nested fields have "
                "dotted names. Rename one of them."
            )
    return flat


def check_absent_cells(count: int) -> None:
    """Refuse rows that share so few fields that a table of them would exhaust the memory."""
    if count > MOST_ABSENT_CELLS:
        raise DataError(
            f"the rows have so many different fields that more than {MOST_ABSENT_CELLS:,} cells "
            "would be empty, which is the limit. Put IDs and words in values, not in field names."
        )


def missing_column(rows: int) -> RawColumn:
    """Make a column in which every value is missing."""
    return Cells([None], np.broadcast_to(np.intp(0), rows))


def count_rows(column: RawColumn) -> int:
    """Return the length of a column."""
    return len(column.indexes if isinstance(column, Cells) else column)


def has_values(column: RawColumn) -> bool:
    """Tell whether a column holds anything but nulls."""
    if isinstance(column, Cells):
        return any(value is not None for value in column.values)
    return bool((column == column).any())


def take(column: RawColumn, rows: Indexes | slice) -> RawColumn:
    """Return some rows of a column."""
    return column.take(rows) if isinstance(column, Cells) else column[rows]


def as_cells(column: RawColumn) -> Cells:
    """Find the distinct values of a column."""
    if isinstance(column, Cells):
        return column
    distinct = np.unique(column)
    indexes = np.minimum(distinct.searchsorted(column), len(distinct) - 1)
    firsts = np.full(len(distinct), len(column))
    np.minimum.at(firsts, indexes, np.arange(len(column)))
    order = firsts.argsort()
    return Cells(list(map(plain_value, distinct[order].tolist())), order.argsort().take(indexes))


def join(parts: Sequence[RawColumn], out: Floats | None = None) -> RawColumn:
    """Put consecutive parts of a column together: into `out`, if they are all numbers."""
    if len(parts) == 1:
        return parts[0]
    filled = [part for part in parts if not isinstance(part, Cells) or has_values(part)]
    if filled and all(not isinstance(part, Cells) and part.dtype == float for part in filled):
        floats = [np.full(len(p.indexes), np.nan) if isinstance(p, Cells) else p for p in parts]
        return np.concatenate(floats, out=out)
    cells = list(map(as_cells, parts))
    declared = {part.declared for part in cells if has_values(part)} == {True}
    if not declared:
        cells = [Cells(*part[:2]).take(slice(None)) if part.declared else part for part in cells]
    values: list[Any] = []
    index_type = np.min_scalar_type(sum(len(part.values) for part in cells))
    indexes = [np.empty(0, index_type)]
    for part in cells:
        indexes.append(part.indexes.astype(index_type) + len(values))
        values += part.values
    return Cells(values, np.concatenate(indexes), declared)


def label_codes(indexes: Sequence[int | None]) -> Array:
    """Store label indexes in the smallest type that holds them, which is float if any is None."""
    if None in indexes:
        return np.array(indexes, np.float64)
    codes = np.array(indexes, np.intp)
    return codes.astype(np.min_scalar_type(codes.max(initial=0)))


def objects(items: Sequence[object]) -> Array:
    """Make a column of texts or bags, which `np.array` would try to unpack."""
    return np.fromiter(items, object, len(items))


def recode(column: Floats, codes: Sequence[Any] | Array, missing: Any = np.nan) -> Array:
    """Replace each label index by its entry in `codes`, and NaN by `missing`."""
    table = np.array([*codes, missing], dtype=object if missing is None else None)
    recoded: Array = table.take(np.fmin(column, len(codes)).astype(np.intp))
    return recoded
