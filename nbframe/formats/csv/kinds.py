"""Decide what a column holds, from a sample of its cells."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from nbframe.data import Attribute
from nbframe.data.values import is_prose
from nbframe.errors import DataError, shown
from nbframe.formats.columns import NO_NUMBER, plain_numbers
from nbframe.formats.csv.cells import CellReader, read_csv_dates
from nbframe.formats.csv.numbers import Notation

FEW = 12


def tally(cells: Sequence[str], missing: frozenset[str]) -> Counter[str]:
    """Count the values that say something about their column's kind."""
    counts = Counter(map(str.strip, cells))
    for gap in missing | NO_NUMBER:
        del counts[gap]
    return counts


def guess(name: str, counts: Counter[str], notation: Notation) -> Attribute:
    """Describe a column. One that is meant as numbers or dates is so despite stray words.

    Those then fail as cells, with their line, instead of turning each number into a label.
    """
    texts = list(counts)
    if _are_codes(texts):
        return Attribute(name, "nominal")
    if plain_numbers(texts) is not None or all(map(notation.reads, texts)):
        return Attribute(name)
    if _is_meant(counts, {text for text in texts if notation.suggests_number(text)}):
        return Attribute(name)
    moments = np.fmin(*read_csv_dates(texts))
    dates = {texts[i] for i in np.flatnonzero(moments == moments)}
    if len(dates) == len(texts) or _is_meant(counts, dates):
        return Attribute(name, "date")
    return Attribute(name, "string" if is_prose(texts, counts.total()) else "nominal")


def _are_codes(texts: list[str]) -> bool:
    """Tell digits that a number would not keep: postcodes, or very long identifiers."""
    same_length = len(set(map(len, texts))) == 1
    if not (same_length and len(texts[0]) > 1 and all(map(str.isdigit, texts))):
        return False
    return len(texts[0]) > 16 or any(text[0] == "0" for text in texts)


def _is_meant(counts: Counter[str], fitting: set[str]) -> bool:
    """Tell values of one kind with strays among them from labels such as 2, 4 and `more`."""
    cells = sum(counts[text] for text in fitting)
    strays, stray_cells = len(counts) - len(fitting), counts.total() - cells
    if cells <= stray_cells and len(fitting) <= strays:
        return False
    if strays > FEW and 10 * strays > len(counts):  # Mixed codes, such as ticket numbers.
        return False
    varied = len(fitting) > FEW or 2 * len(fitting) > cells
    return varied or 0 < stray_cells <= max(1, cells // 100)


def check_default_class(names: Sequence[str], cells: Sequence[str], reader: CellReader) -> None:
    """Refuse a last column that is plainly a measurement, a text or an identifier."""
    counts = tally(cells, reader.missing)
    read, reads = reader.notation.read, reader.notation.reads
    fractions = len(counts) > 3 and any(reads(text) and read(text) % 1 for text in counts)
    if 2 * len(counts) > counts.total() and (len(counts) >= 8 or fractions):
        hint = " It is the only column: set columns apart with commas, semicolons or tabs."
        raise DataError(
            f"the last column, {shown(names[-1])}, is the class by default, but it has "
            f"{len(counts):,} different values in {counts.total():,} rows. Name the class with "
            f"--class or class_attribute=.{hint * (len(names) == 1)}"
        )
