"""Turn columns of cells into the chunks of a stream. Both formats, and both paths, end here."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from nbframe.arrays import Array, Floats, Indexes
from nbframe.data import Instances
from nbframe.errors import DataError, shown

# What R, spreadsheets and databases write for a gap. As labels, these are words like any other.
NO_NUMBER = frozenset(["", "?", "NA", "N/A", "#N/A", "na", "n/a", "NaN", "nan", "NULL", "null"])
_DETAILED_NAN = re.compile(r"[-+]?nan\(\w*\)", re.IGNORECASE)


class Cells(NamedTuple):
    """A column as its distinct texts, in order of first appearance, and each row's index."""

    texts: list[str]
    indexes: Indexes

    @classmethod
    def of(cls, column: Sequence[str]) -> "Cells":
        """Find the distinct texts."""
        order = {text: index for index, text in enumerate(dict.fromkeys(column))}
        return cls(list(order), np.fromiter(map(order.__getitem__, column), np.intp, len(column)))


class Converted(NamedTuple):
    """The values of some texts, and for each text that has none, a function that says why."""

    values: Array
    bad: Sequence[int] = ()
    why: Callable[[int], str] = str

    def spread(self, indexes: Indexes) -> "Converted":
        """Go from a column's distinct texts to its rows."""
        rows = np.flatnonzero(np.isin(indexes, self.bad)).tolist() if self.bad else []
        return Converted(self.values.take(indexes), rows, lambda row: self.why(indexes[row]))


def to_number(text: str) -> float:
    """Read a number as `float` does, but without Python's underscores and foreign digits."""
    if "_" in text or not text.isascii():
        raise ValueError(text)
    # C writes such things as -nan(ind), which pyarrow reads too.
    return np.nan if text[-1:] == ")" and _DETAILED_NAN.fullmatch(text) else float(text)


def plain_numbers(texts: Sequence[str]) -> Floats | None:
    """Read texts in one go, if `to_number` takes them all."""
    if "_" not in (joined := "".join(texts)) and joined.isascii():
        with suppress(ValueError):
            return np.fromiter(map(float, texts), np.float64, len(texts))
    return None


def read_numbers(
    texts: Sequence[str | None], read: Callable[[str], float] = to_number
) -> tuple[Floats, list[int]]:
    """Return the numbers, with NaN for a gap, and the positions of the texts that are neither."""
    values, bad = [np.nan] * len(texts), []
    for index, text in enumerate(texts):
        if text is not None and text not in NO_NUMBER:
            try:
                values[index] = read(text)
            except ValueError:
                bad.append(index)
    return np.array(values, np.float64), bad


def label_codes(indexes: Sequence[int | None]) -> Array:
    """Store label indexes in the smallest type that holds them, which is float if any is None."""
    if None in indexes:
        return np.array(indexes, np.float64)
    codes = np.array(indexes, np.intp)
    return codes.astype(np.min_scalar_type(codes.max(initial=0)))


def objects(items: Sequence[object]) -> Array:
    """Make a column of texts or bags, which `np.array` would try to look into."""
    return np.fromiter(items, object, len(items))


def bad_values(
    names: Iterable[str], columns: Iterable[Converted], lines: Sequence[int]
) -> dict[int, Callable[[], str]]:
    """Map the line of each row with a bad value to a function that words its first one."""
    problems: dict[int, Callable[[], str]] = {}
    for name, column in zip(names, columns, strict=True):
        for row in column.bad:
            problems.setdefault(lines[row], complaint(name, column, row))
    return problems


def complaint(name: str, column: Converted, row: int) -> Callable[[], str]:
    """Word a problem only when it is reached, since finding a near label is slow."""
    return lambda: f"attribute {shown(name)} {column.why(row)}"


def with_errors(
    table: Instances, problems: Mapping[int, str | Callable[[], str]]
) -> Iterator[Instances | DataError]:
    """Yield a table's good rows in runs, and an error for each line that has a problem."""
    assert table.origin
    source, lines = table.origin
    start = 0
    for line, problem in sorted(problems.items()):
        stop = int(lines.searchsorted(line))
        if stop > start:
            yield table[start:stop]
        yield DataError(f"{source}:{line}: {problem() if callable(problem) else problem}")
        start = int(lines.searchsorted(line, "right"))
    if start < len(table):
        yield table[start:] if start else table
