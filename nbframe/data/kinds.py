"""Decide what a column holds, and how it writes its numbers or dates."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from nbframe.data import numbers
from nbframe.data.columns import Cells, RawColumn, as_cells, has_values
from nbframe.data.dates import date_order, read_both_orders
from nbframe.data.values import LARGEST_EXACT, Kind, is_prose, label_text
from nbframe.errors import ClassChoiceError, shown

#: The first rows decide a column's kind, so that a stream and a table agree.
SAMPLE_ROWS = 1000
_FEW = 12
_DIGIT = re.compile("[0-9]")
_INTEGER = re.compile(r"-?[0-9]+")


class Style(NamedTuple):
    """A column's kind, and how it writes its values. The fields are those of `Attribute`."""

    kind: Kind
    date_format: str | None = None
    decimal_mark: str | None = None
    unit: str | None = None


def guess_style(column: RawColumn, missing: frozenset[str], typed: bool, rows: int | None) -> Style:
    """Find the kind and style of a column, by its first `rows` rows or by all.

    In a `typed` container, which could have held numbers, text of whole numbers stays labels.
    """
    if not isinstance(column, Cells):
        if column.dtype.kind == "M":
            return Style("date")
        has_fractions = (np.floor(column[:rows]) < column[:rows]).any()
        return Style("numeric", decimal_mark="." if has_fractions else None)
    if column.declared or (typed and _is_integers_as_text(column.values)):
        return Style("nominal")
    if _are_decimals(_first_values(column, rows), missing):  # The usual case needs no counting.
        return Style("numeric", decimal_mark=".")
    counts = count_texts(column, missing, rows)
    if _are_codes(counts):
        return Style("nominal")
    if numbers.plain_numbers(counts) is not None:
        return Style("numeric", decimal_mark=numbers.proven_mark(counts))
    kind = _kind(counts)
    return proven_style(Style(kind, unit=_unit(counts) if kind == "numeric" else None), counts)


def is_provisional(
    style: Style, column: RawColumn, missing: frozenset[str], rows: int | None
) -> bool:
    """Tell labels that are too few to rule out text, and numbers that are only assumed."""
    if not isinstance(column, Cells):
        return style.kind == "numeric" and not has_values(column[:1]) and not has_values(column)
    if style.kind == "nominal":
        return not column.declared and count_texts(column, missing).total() < 20
    return style == Style("numeric") and not (
        count_texts(column, missing, 1) or count_texts(column, missing, rows)
    )


def proven_style(style: Style, texts: Collection[str]) -> Style:
    """Set the decimal mark or date order that these texts prove. Otherwise keep the old one."""
    if style.kind == "date":
        return style._replace(date_format=date_order(list(texts), style.date_format))
    if style.kind != "numeric":
        return style
    mark, unit = numbers.proven_mark(texts) or style.decimal_mark, style.unit
    # A currency sign leaves a number as it is. Any other unit may be on another scale.
    if not unit and (found := _unit(Counter(texts))) and numbers.is_currency(found):
        unit = found
    if not mark and unit and unit[-1] in "$£¥":  # Their countries write $1,200.50.
        mark = "."
    return style._replace(decimal_mark=mark, unit=unit)


def count_texts(
    column: RawColumn, missing: frozenset[str], rows: int | None = SAMPLE_ROWS
) -> Counter[str]:
    """Count the values in the first rows that say something about the kind, as text."""
    cells = column if isinstance(column, Cells) else as_cells(column[:rows])
    values = _first_values(cells, rows)
    try:
        texts = list(map(str.strip, values))
    except TypeError:
        texts = ["" if value is None else label_text(value).strip() for value in values]
    counts = Counter(map(texts.__getitem__, cells.indexes[:rows].tolist()))
    for mark in missing | numbers.NO_NUMBER:
        counts.pop(mark, None)
    return counts


def _first_values(cells: Cells, rows: int | None) -> list[Any]:
    return cells.values[: int(cells.indexes[:rows].max(initial=0)) + 1]


def _are_decimals(values: list[Any], missing: frozenset[str]) -> bool:
    """Tell whether all texts are plain numbers, and the first few prove a decimal point."""
    try:
        mark = numbers.proven_mark({*map(str.strip, values[:10])} - missing)
        return mark == "." and numbers.plain_numbers(values) is not None
    except TypeError:  # Some are not text.
        return False


def _is_integers_as_text(values: list[object]) -> bool:
    return any(values) and all(
        value is None or (isinstance(value, str) and _INTEGER.fullmatch(value)) for value in values
    )


def _kind(counts: Counter[str]) -> Kind:
    """Choose a kind. A column of numbers or dates keeps that kind even if it has a few words.

    Those words are then reported as bad cells. Otherwise each number would become a label.
    """
    texts = list(counts)
    split = {text: numbers.split_unit(text) for text in texts}
    units = {text: unit for text, (x, unit) in split.items() if numbers.as_number(x) is not None}
    different = len(set(units.values()) - {None})
    if len(units) == len(texts) and different <= 1 and (not different or _unit(counts)):
        return "numeric"
    # Many different words after numbers are not units, but addresses or the like.
    if _mostly_fits(counts, {text for text, unit in units.items() if not unit or different <= 5}):
        return "numeric"
    texts_with_digits = [text for text in texts if _DIGIT.search(text)]
    moments = np.fmin(*read_both_orders(texts_with_digits))
    dates = {texts_with_digits[i] for i in np.flatnonzero(moments == moments)}
    if len(dates) == len(texts) or _mostly_fits(counts, dates):
        return "date"
    return "string" if is_prose(texts, counts.total()) else "nominal"


def _unit(counts: Counter[str]) -> str | None:
    """Return the most common unit, if more numbers have it than have none. 0 needs no unit."""
    if numbers.plain_numbers(counts) is not None:
        return None
    units: Counter[str | None] = Counter()
    for text, count in counts.items():
        number, unit = numbers.split_unit(text)
        if unit or numbers.as_number(number):
            units[unit] += count
    return max(units, key=lambda unit: (units[unit], bool(unit)), default=None)


def _are_codes(texts: Collection[str]) -> bool:
    """Tell whether these are codes that a float would change: postcodes, or very long IDs."""
    if not all(map(str.isdecimal, texts)) or len(set(map(len, texts))) != 1:
        return False
    lowest, highest = min(texts), max(texts)
    return len(lowest) > 1 and (int(lowest[0]) == 0 or int(highest[:20]) > LARGEST_EXACT)


def _mostly_fits(counts: Counter[str], fitting: set[str]) -> bool:
    """Tell whether values outside `fitting` are errors, and not labels as in 2, 4 and `more`."""
    cells = sum(counts[text] for text in fitting)
    outliers, outlier_cells = len(counts) - len(fitting), counts.total() - cells
    if cells <= outlier_cells and len(fitting) <= max(outliers, _FEW):
        return False
    if outliers > _FEW and 10 * outliers > len(counts):  # Mixed codes, such as ticket numbers.
        return False
    varied = len(fitting) > _FEW or 2 * len(fitting) > cells
    return varied or 0 < outlier_cells <= max(1, cells // 100)


def check_class(names: Sequence[str], position: int, counts: Counter[str], chosen: bool) -> None:
    """Refuse a class that is a measurement, or, unless it was `chosen`, a text or an identifier."""
    found = (numbers.as_number(numbers.split_unit(text)[0]) for text in counts)
    values = [value for value in found if value is not None]
    has_fractions = 2 * len(values) > len(counts) and any(value % 1 for value in values)
    mostly_distinct = 2 * len(counts) > counts.total()
    size = f"{len(counts):,} different values in {counts.total():,} rows"
    name = shown(names[position])
    subject = f"the last column, {name}, is the class by default, but it"
    advice = "Name the class with --class or class_attribute=."
    fewest = 8 if chosen else 4
    if has_fractions and len(counts) >= (fewest if mostly_distinct else 30):
        subject = f"the class, {name}," if chosen else subject
        raise ClassChoiceError(
            f"{subject} looks like a measurement: it has {size}. {advice} To predict this column, "
            "group its values into a few ranges. If they are labels, name it in nominal= "
            "(--nominal)."
        )
    if not chosen and mostly_distinct and len(counts) >= 8:
        hint = " It is the only column: set columns apart with commas, semicolons or tabs."
        raise ClassChoiceError(f"{subject} has {size}. {advice}{hint * (len(names) == 1)}")


def has_second_header(columns: Sequence[RawColumn], missing: frozenset[str]) -> bool:
    """Tell whether the first row is a second header line, with questions, groups or units.

    In each column whose other values are numbers or repeat, such a row has a unique word.
    """
    odd, is_clear = 0, False
    for column in columns:
        if not isinstance(column, Cells):
            if len(column) and column[0] == column[0]:
                return False
            continue
        if len(column.indexes) < 10:
            return False
        first = next(iter(count_texts(column, missing, 1)), None)
        if first is None:
            continue
        counts = count_texts(column, missing)
        if counts.pop(first) > 1 or numbers.as_number(numbers.split_unit(first)[0]) is not None:
            return False
        is_above_numbers = bool(counts) and numbers.plain_numbers(counts) is not None
        if is_above_numbers or 1 < len(counts) <= counts.total() // 8:
            odd += 1
            is_clear |= is_above_numbers or " " in first
    return odd >= (2 if is_clear else 3)
