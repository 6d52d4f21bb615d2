"""What a value means for an attribute. A whole column and a single value follow the same rules."""

import re
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any

import attrs
import numpy as np

from nbframe.data import numbers
from nbframe.data.attribute import Attribute
from nbframe.data.columns import Cells, Converted, RawColumn, as_cells, objects
from nbframe.data.dates import DAY_FIRST, EARLIEST, LATEST, MONTH_FIRST, read_both_orders
from nbframe.data.kinds import Style, proven_style
from nbframe.data.values import (
    FLAGS,
    MISSING_MARKS,
    NOT_SINGLE,
    PlainValue,
    Unusable,
    label_text,
    plain_value,
    read_label,
    read_text,
    to_milliseconds,
)
from nbframe.errors import DataError, shown

_STRICT_ISO = re.compile(
    r"[12]\d{3}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:[0-5]\d)?)?", re.ASCII
)
_AS_LABELS = (
    "If the column holds labels or text, name it in nominal= or string= (--nominal, --string)."
)


def convert_value(attribute: Attribute, value: Any) -> float | str | None:
    """Return what one value of any type means for an attribute, or raise `DataError`.

    A number or a date gives a float, with NaN for missing. A label or a text gives a str, with
    None for missing; a label that the attribute knows is spelt as it is there.

    >>> convert_value(Attribute("x"), "1.234,5")
    1234.5
    >>> convert_value(Attribute("day", "date"), "1970-01-02")
    86400000.0
    """
    kind = attribute.kind
    if type(value) is float and kind in ("numeric", "date"):
        return value
    plain = plain_value(value)
    try:
        if isinstance(plain, Unusable):
            raise ValueError(plain)
        if kind == "nominal":
            return read_label(attribute.indexes, value)
        if kind == "string":
            return read_text(plain)
        read = _number if kind == "numeric" else _date
        try:
            return read(attribute, plain, MISSING_MARKS)
        except ValueError:  # Like a column, the value may show another decimal mark or date order.
            return read(with_style(attribute, [label_text(plain).strip()]), plain, MISSING_MARKS)
    except ValueError:
        raise DataError(f"attribute {shown(attribute.name)} {_problem(attribute, plain)}") from None


def convert_column(
    attribute: Attribute, column: RawColumn, missing: frozenset[str] = MISSING_MARKS
) -> Converted:
    """Convert a column to what `Instances` stores, and find its bad cells.

    A nominal column is only checked: `LabelEncoder` codes it once the good rows are known.
    """
    kind = attribute.kind
    if isinstance(column, Cells):
        converted = _convert_cells(attribute, column, missing)
    elif kind == "nominal":
        converted = Converted(column)
    elif kind == "date" and column.dtype.kind == "M":
        moments = np.where(column == column, column.view(np.int64), np.nan)
        bad = np.flatnonzero((moments < EARLIEST) | (moments > LATEST)).tolist()
        moments[bad] = np.nan
        converted = Converted(moments, bad, lambda row: _problem(attribute, str(column[row])))
    elif kind != "string" and column.dtype.kind == "f":
        converted = Converted(column)
    else:
        converted = _convert_cells(attribute, as_cells(column), missing)
    if kind == "numeric" and missing != MISSING_MARKS:
        marks = [mark for mark in map(numbers.as_number, missing) if mark is not None]
        values = converted.values
        return converted._replace(values=np.where(np.isin(values, marks), np.nan, values))
    return converted


def with_style(attribute: Attribute, texts: Collection[str]) -> Attribute:
    """Set the decimal mark or date order that these texts prove. Otherwise keep the old one."""
    old = Style(attribute.kind, attribute.date_format, attribute.decimal_mark, attribute.unit)
    new = proven_style(old, texts)
    return attribute if new == old else attrs.evolve(attribute, **new._asdict())


def _convert_cells(attribute: Attribute, cells: Cells, missing: frozenset[str]) -> Converted:
    values = cells.values
    if attribute.kind == "numeric":
        converted = _numbers(attribute, values, missing)
    elif attribute.kind == "date":
        converted = _dates(attribute, values, missing)
    elif attribute.kind == "nominal" and Unusable not in set(map(type, values)):
        return Converted(cells.indexes)
    else:
        bad = [i for i, value in enumerate(values) if type(value) is Unusable]
        converted = Converted(objects([read_text(value, missing) for value in values]), bad)
    return converted._replace(why=lambda i: _problem(attribute, values[i])).for_rows(cells.indexes)


def _numbers(attribute: Attribute, values: list[Any], missing: frozenset[str]) -> Converted:
    floats, bad = [np.nan] * len(values), []
    for index, value in enumerate(values):
        try:
            floats[index] = _number(attribute, value, missing)
        except ValueError:
            bad.append(index)
    return Converted(np.array(floats, np.float64), bad)


def _number(attribute: Attribute, value: PlainValue, missing: frozenset[str]) -> float:
    if isinstance(value, datetime | Unusable):
        raise ValueError(value)
    if not isinstance(value, str):
        return np.nan if value is None else _as_float(value)
    text = value.strip()
    if text in missing or text in numbers.NO_NUMBER:
        return np.nan
    if attribute.decimal_mark in (".", None):
        try:
            return numbers.to_number(text)
        except ValueError:
            pass
    if text.lower() in FLAGS:
        return FLAGS[text.lower()]
    number, unit = numbers.split_unit(text)
    if unit not in (None, attribute.unit):
        raise ValueError(text)
    return numbers.read_number(number, attribute.decimal_mark)


def _as_float(number: float) -> float:
    try:
        return float(number)
    except OverflowError:
        return np.inf if number > 0 else -np.inf


def _date(attribute: Attribute, value: PlainValue, missing: frozenset[str]) -> float:
    """Apply `_dates` to one value. The usual forms avoid the overhead of arrays."""
    is_usual = attribute.date_format in (None, DAY_FIRST, MONTH_FIRST)
    if isinstance(value, str) and is_usual and _STRICT_ISO.fullmatch(value):
        value = datetime.fromisoformat(value)
    if isinstance(value, datetime):
        return to_milliseconds(value)
    dates = _dates(attribute, [value], missing)
    if dates.bad:
        raise ValueError(value)
    return float(dates.values[0])


def _dates(attribute: Attribute, values: Sequence[Any], missing: frozenset[str]) -> Converted:
    """Read dates and their texts. A number counts milliseconds since 1970, as in storage."""
    texts = [value.strip() if isinstance(value, str) else "" for value in values]
    if not missing <= numbers.NO_NUMBER:
        texts = ["" if text in missing else text for text in texts]
    day_first, month_first = read_both_orders(texts, attribute.date_format)
    moments = {DAY_FIRST: day_first, MONTH_FIRST: month_first}.get(attribute.date_format or "")
    if moments is None:
        ambiguous = np.abs(day_first - month_first) > 0
        moments = np.where(ambiguous, np.nan, np.fmin(day_first, month_first))
    bad = []
    for i in np.flatnonzero(np.isnan(moments)).tolist():
        if isinstance(values[i], datetime):
            moments[i] = to_milliseconds(values[i])
        elif isinstance(values[i], int | float):
            moments[i] = _as_float(values[i])
        elif texts[i] not in numbers.NO_NUMBER:
            bad.append(i)
    return Converted(moments, bad)


def _problem(attribute: Attribute, value: PlainValue) -> str:
    """Say what is wrong with a bad value, and what to do."""
    text = label_text(value).strip()
    if isinstance(value, Unusable):
        return f"is {shown(text)}, {NOT_SINGLE}"
    number, unit = numbers.split_unit(text)
    if attribute.kind == "date":
        day_first, month_first = read_both_orders([text])
        cause = "which is not a date like the others"
        if abs(day_first - month_first) > 0:
            cause = "which may have the day or the month first"
        advice = "Write dates as 2024-01-31."
    elif unit not in (None, attribute.unit) and numbers.as_number(number) is not None:
        others = f"are in {shown(attribute.unit)}" if attribute.unit else "have no unit"
        cause, advice = f"but its other numbers {others}", "Use one unit throughout."
    elif numbers.is_ambiguous(number):
        cause = "and its comma or point may be decimal or between thousands"
        advice = "Write it without one, or with a decimal point."
    else:
        cause = "which is not a number"
        advice = "Write a plain number, or list it in missing= (--missing) if it means no value."
        if attribute.provisional:
            cause += " (the column was empty in the first training rows, so numbers were assumed)"
    return f"is {shown(text)}, {cause}. {advice} {_AS_LABELS}"
