"""Single Python values: what is missing, how a label is written, dates as numbers."""

import re
import unicodedata
from collections.abc import Collection, Mapping
from datetime import UTC, date, datetime, timedelta
from enum import Enum
from numbers import Integral, Number, Real
from typing import Any, Literal, TypeAlias

import numpy as np

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)
#: A float holds every whole number up to this one.
LARGEST_EXACT = 2**53
#: The texts that mean a missing value in a column of any kind, unless the caller names others.
MISSING_MARKS = frozenset(["", "?"])
FLAGS = {"false": 0.0, "true": 1.0}
WHOLE_NUMBER = re.compile(r"(-?[0-9]+)(?:\.0+|,00?)?")
NOT_SINGLE = (
    "which is not a single value. Convert it to a number, text or a date, remove the column, or "
    "name it in ignore= (--ignore)."
)

Kind = Literal["numeric", "nominal", "string", "date", "relational"]
PlainValue: TypeAlias = str | int | float | datetime | None


class ExactText(str):
    """Text that is taken as it is: it is never trimmed, and never means a missing value."""


class Unusable(str):
    """The text of something that is not a single value, such as a list."""


def is_missing(value: Any) -> bool:
    """Tell whether a value is None, NaN, masked, or pandas' NA or NaT."""
    if value is None:
        return True
    try:
        return bool(value != value) or type(value).__name__ == "MaskedConstant"
    except TypeError:  # pandas.NA has no truth value.
        return True
    except ValueError:  # An array has many.
        return False


def plain_value(value: Any) -> PlainValue:
    """Reduce a value of any library to text, an int, a float, a `datetime` or None.

    A boolean becomes the text `true` or `false`, and a duration a number of seconds.

    >>> from decimal import Decimal
    >>> [plain_value(v) for v in (True, np.timedelta64(90, "s"), Decimal("1.5"), b"a", np.nan)]
    ['true', 90.0, 1.5, 'a', None]
    """
    if type(value) in (str, int, ExactText, Unusable):
        return value  # type: ignore[no-any-return]
    if is_missing(value):
        return None
    if isinstance(value, float):
        return float(value)
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, timedelta | np.timedelta64):  # numpy counts its own among the integers.
        try:
            return float(value / np.timedelta64(1, "s"))
        except TypeError:  # Months and years have no fixed length.
            return str(value)
    if isinstance(value, date | np.datetime64):
        try:
            return to_datetime(to_milliseconds(value))
        except OverflowError:  # It is outside the years 1 to 9999.
            return str(value)
    # A Decimal is recognised by its method, since importing its module would slow every start.
    is_decimal = hasattr(type(value), "to_integral")
    if isinstance(value, Integral) or (is_decimal and value == value.to_integral()):
        return int(value) if abs(float(value)) < 1e300 else float(str(value))
    if is_decimal or isinstance(value, Real):
        return float(value)
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, Enum):
        return plain_value(value.value)
    is_compound = isinstance(value, Collection | Number) and not isinstance(value, str)
    return Unusable(value) if is_compound else str(value)


def label_text(value: Any) -> str:
    """Write a value as a label.

    >>> [label_text(value) for value in (1.0, 2.5, True, "010", float(np.float32(0.1)))]
    ['1', '2.5', 'true', '010', '0.1']
    """
    plain = plain_value(value)
    if isinstance(plain, float):
        if plain.is_integer():
            return str(int(plain))
        # A float32 is often widened on its way out of a frame, and must stay the same label.
        if len(repr(plain)) > 15 and float(np.float32(plain)) == plain:
            return repr(float(str(np.float32(plain))))
    if isinstance(plain, datetime):
        return str(plain.replace(tzinfo=None)).removesuffix(" 00:00:00")
    return str(value if plain is None else plain)


def read_text(value: PlainValue, missing: frozenset[str] = MISSING_MARKS) -> str | None:
    """Return a value as trimmed text, or None if it is missing."""
    if value is None or type(value) is ExactText:
        return value and str(value)
    text = value.strip() if isinstance(value, str) else label_text(value)
    return None if text in missing else text


def read_label(
    known: Mapping[str, int], value: Any, missing: frozenset[str] = MISSING_MARKS
) -> str | None:
    """Return the known label that a value means, or else a new one, or None if it is missing.

    A spreadsheet saves true as TRUE, and pandas saves 1 as 1.0: those stay the same label.
    """
    if isinstance(value, str) and value in known and value not in missing - MISSING_MARKS:
        return str(value)
    plain = value if type(value) is str else plain_value(value)
    if (text := read_text(plain, missing)) is None or text in known:
        return text
    new = text if type(plain) is ExactText else normalized(text)
    if whole := WHOLE_NUMBER.fullmatch(text):
        spellings = [whole[1], f"{whole[1]}.0", f"{whole[1]}.00", f"{whole[1]},0"]
    elif text.lower() in FLAGS:
        spellings = [text.lower(), text.title(), text.upper()]
    elif isinstance(plain, str):
        return new
    else:
        spellings = []
    return next((each for each in [*spellings, str(value)] if each in known), new)


def find_label(indexes: Mapping[str, int], value: Any) -> int | None:
    """Return the index of the label that a value means, or None if there is none.

    Text counts as a declared label here, so `10.0` does not match `10` as it would in a cell.
    """
    is_exact = isinstance(value, str) and value.lower() not in FLAGS
    label = value if is_exact else read_label(indexes, value)
    return None if label is None else indexes.get(label)


def normalized(text: str) -> str:
    """Spell accents and spaces in one way, so that labels which look the same are the same."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("\u00a0", " ")


def is_prose(distinct: Collection[str], count: int) -> bool:
    """Tell whether the `distinct` texts of `count` cells are sentences, and not labels.

    Most must hold several words. The more often they repeat, the more words they need.
    """
    if 2 * len(distinct) > count:
        least = 2 if count >= 20 else 3  # In a few rows, even labels are mostly distinct.
    elif len(distinct) > 25:
        least = 5
    else:
        return False
    return 2 * sum(_count_words(text[:200]) >= least for text in distinct) > len(distinct)


def _count_words(text: str) -> int:
    spaced = len(text.split())
    if text.isascii():
        return spaced
    import regex

    # Unicode's line-breaking classes name the scripts that put no spaces between words.
    unspaced = len(regex.findall(r"(?=[\p{lb=ID}\p{lb=CJ}\p{lb=SA}])\p{L}", text))
    emoji = len(regex.findall(r"(?=\p{Extended_Pictographic})\X", text))
    # Others end a word or a syllable with a mark of their own, as Amharic and Tibetan do.
    marked = len(regex.findall(r"(?=\p{lb=BA})(?![\p{Common}\p{ASCII}])\p{Po}(?=\p{L})", text))
    return max(spaced + marked, (unspaced + 1) // 3 + emoji)


def to_milliseconds(moment: date | np.datetime64) -> float:
    """Count whole milliseconds since 1970 UTC. A moment without a zone is taken as UTC."""
    if isinstance(moment, np.datetime64):
        return float(moment.astype("datetime64[ms]").astype(np.int64))
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day)
    return float((moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH) // MILLISECOND)


def to_datetime(milliseconds: float) -> datetime:
    """Turn milliseconds since 1970 into a `datetime` in UTC."""
    return EPOCH + milliseconds * MILLISECOND
