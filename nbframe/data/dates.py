"""Read dates, in the usual forms or in one of Java's patterns, as milliseconds since 1970 UTC."""

import re
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.errors import DataError, shown

# Written out, since the `calendar` module would follow the machine's language.
_MONTHS = "january february march april may june july august september october november december"
MONTHS = {name[:n]: i for i, name in enumerate(_MONTHS.split(), 1) for n in (3, 4, 9)}
ZONE_HOURS = {
    **{"z": 0, "utc": 0, "gmt": 0, "wet": 0, "west": 1, "bst": 1, "cet": 1, "cest": 2, "eet": 2},
    **{"eest": 3, "msk": 3, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13},
    **{"est": -5, "edt": -4, "cst": -6, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7},
}
EARLIEST, LATEST = -62_135_596_800_000, 253_402_300_799_999  # The years 1 to 9999.
LONGEST = 100

ZONE = r"(?P<zone>[a-z]{1,4})?(?:(?P<sign>[+-])(?P<zone_hour>\d\d?):?(?P<zone_minute>\d\d)?)?"
TIME = (
    r"(?:(?:T|,? +)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d+))?)?"
    rf" ?(?P<half>[ap]m)? ?{ZONE})?"
)
ISO = rf"(?P<year>\d{{4}})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?){TIME}"

DAY_FIRST, MONTH_FIRST = "dd/MM/yyyy", "MM/dd/yyyy"
_DAY, _MONTH, _NAME = r"(?P<day>\d\d?)", r"(?P<month>\d\d?)", r"(?P<month_name>[a-z]+)\.?"
_YEAR = rf"(?P<short_year>\d{{4}}|\d\d){TIME}"
_PLAIN_DATES = [
    ISO,
    rf"{_DAY}\.{_MONTH}\.(?=\d{{4}}|(?<=\d\d\.\d\d\.)){_YEAR}",  # But 1.2.10 is a version.
    rf"{_DAY}\.?[ -]{_NAME},?[ -]{_YEAR}",
    rf"{_NAME} {_DAY},? {_YEAR}",
]
_TWO_WAY_DATES = [
    rf"{a}(?:/|-(?=\d\d?-\d{{4}})){b}[/-]{_YEAR}" for a, b in [(_DAY, _MONTH), (_MONTH, _DAY)]
]

_NUMBERS = {
    **dict.fromkeys("yY", "year"),
    **dict.fromkeys("ML", "month"),
    **dict.fromkeys("HhKk", "hour"),
    **{"d": "day", "D": "day_of_year", "m": "minute", "s": "second", "S": "milli", "u": "weekday"},
}
_WORDS = {"E": "[a-z]+", "G": "AD", "a": "(?P<half>[ap]m)", **dict.fromkeys("zZX", ZONE)}
_DIGITS_TO_ZERO = str.maketrans("123456789", "0" * 9)


@lru_cache(maxsize=256)
def java_pattern(pattern: str) -> str:
    """Translate a pattern of Java's SimpleDateFormat into the expression `read_dates` takes."""
    parts = [
        match[0] for match in re.finditer(r"'(?:[^']|'')*'|([a-zA-Z])\1*|.", pattern[:LONGEST])
    ]
    letters = {part[0] for part in parts}
    # Two common mistakes, which Java takes literally and so gets the wrong day.
    corrections = {"D": "d"} if "M" in letters and "d" not in letters else {}
    if letters & set("dD") and not letters & set("MLHhKksS"):
        corrections = {"m": "M", "D": "d"} if "m" in letters else {}
    expression = ""
    for part, following in zip(parts, [*parts[1:], " "], strict=False):
        letter = corrections.get(part[0], part[0])
        if letter in "ML" and len(part) > 2:
            expression += "(?P<month_name>[a-z]+)"
        elif letter in _NUMBERS:
            name = "hour_from_1" if letter == "k" else _NUMBERS[letter]
            name = "short_year" if name == "year" and len(part) <= 2 else name
            is_before_number = following[0] in _NUMBERS and not following.startswith(("MMM", "LLL"))
            expression += rf" *+(?P<{name}>\d{{{len(part) if is_before_number else '1,9'}}})"
        elif letter in _WORDS:
            expression += f"(?>{_WORDS[letter]})"
        elif part == "'" or (letter.isascii() and letter.isalpha()):
            expression += "("
        else:
            literal = (part[1:-1].replace("''", "'") or "'") if letter == "'" else part
            expression += re.escape(literal)
    try:
        if len(pattern) <= LONGEST and re.compile(expression).groups:
            return expression
    except re.error:  # An unknown letter, an open quote, or a field given twice.
        pass
    raise DataError(
        f"the date pattern {shown(pattern)} cannot be read. Use each of the fields "
        "y M d D E H h K k m s S a z Z X at most once, and put other letters in single quotes."
    )


def read_dates(texts: Sequence[str], expression: str) -> Floats:
    """Read each text as a date, or as NaN if it is not one. A date without a zone is in UTC.

    Texts that differ only in their digits have their fields in the same places. So each such
    shape is matched once, and the rest is array work.

    >>> read_dates(["2 Jan 1970", "31 Feb 1970"], java_pattern("d MMM yyyy")).tolist()
    [86400000.0, nan]
    """
    shapes = "\n".join(texts).translate(_DIGITS_TO_ZERO).split("\n")
    if len(shapes) != len(texts):
        shapes = [text.translate(_DIGITS_TO_ZERO) for text in texts]
    rows_of = defaultdict(list)
    for row, shape in enumerate(shapes):
        rows_of[shape].append(row)
    moments = np.full(len(texts), np.nan)
    matcher = re.compile(expression, re.IGNORECASE | re.ASCII)
    for shape, rows in rows_of.items():
        if len(shape) <= LONGEST and (match := matcher.fullmatch(shape)):
            joined = "".join([texts[row] for row in rows]).encode("ascii", "replace")
            characters = np.frombuffer(joined, np.uint8).reshape(len(rows), len(shape))
            moments[rows] = _moments(match, characters)
    return moments


def read_both_orders(texts: Sequence[str], pattern: str | None = None) -> Floats:
    """Read dates in any usual form: row 0 has the day first, and row 1 the month."""
    moments = np.full((2, len(texts)), np.nan)
    forms = [(form, [0, 1]) for form in _PLAIN_DATES]
    forms += [(form, [order]) for order, form in enumerate(_TWO_WAY_DATES)]
    if pattern and pattern not in (DAY_FIRST, MONTH_FIRST):
        with suppress(DataError):
            forms.insert(0, (java_pattern(pattern), [0, 1]))
    for form, orders in forms:
        if len(unread := np.flatnonzero(np.isnan(moments[orders[0]]))):
            rest = texts if len(unread) == len(texts) else [texts[i] for i in unread.tolist()]
            moments[np.array(orders)[:, None], unread] = read_dates(rest, form)
    return moments


def date_order(texts: Sequence[str], pattern: str | None) -> str | None:
    """Return the order of day and month that some of the dates prove, or else `pattern`."""
    ambiguous = [text for text in texts if not text[:4].isdigit()]  # The others start with a year.
    if not ambiguous:
        return pattern
    day_first, month_first = (~np.isnan(read_both_orders(ambiguous, pattern))).sum(axis=1)
    if day_first == month_first:
        return pattern
    return DAY_FIRST if day_first > month_first else MONTH_FIRST


def _moments(match: re.Match[str], characters: Array) -> Floats:
    found = {name: text.lower() for name, text in match.groupdict().items() if text}
    valid = np.ones(len(characters), bool)

    def field(name: str, lowest: int, highest: int, default: int | None = None) -> Array:
        if name not in found:
            return np.array([lowest if default is None else default])
        digits = characters[:, slice(*match.span(name))][:, :9].astype(np.int64) - ord("0")
        values: Array = digits @ 10 ** np.arange(digits.shape[1])[::-1]
        valid[(values < lowest) | (values > highest)] = False
        return values

    year = field("short_year" if "short_year" in found else "year", 0, 9999, 1970)
    if len(found.get("short_year", "")) == 2:
        year = 1950 + (year + 50) % 100
    month = field("month", 1, 12, MONTHS.get(found.get("month_name", "jan"), 0))
    months = (year - 1970) * 12 + month - 1
    start, end = (_first_day(months + step) for step in (0, 1))
    day = start + field("day", 1, 31) - 1
    if "day_of_year" in found and "day" not in found:
        day, end = start + field("day_of_year", 1, 366) - 1, _first_day(months + 12)
    hour = field("hour", 0, 23) + field("hour_from_1", 1, 24, 0) % 24
    if "half" in found:
        valid &= (hour <= 12) | (found["half"] == "pm")
        hour = hour % 12 + 12 * (found["half"] == "pm")
    offset = field("zone_hour", 0, 23) * 60 + field("zone_minute", 0, 59)
    offset = offset * (-1 if found.get("sign") == "-" else 1)
    named = 60 * ZONE_HOURS.get(found.get("zone", "z"), np.nan)
    # In CET+0100, the digits are the offset from UTC, and the name only repeats it.
    offset = offset + (0 * named if "sign" in found else named)
    # Java's S counts milliseconds, so that ".5" is 5 of them. More than 3 digits are a fraction.
    digits = len(found.get("fraction", "")) or max(len(found.get("milli", "")), 3)
    milli = (field("fraction", 0, 10**9) + field("milli", 0, 10**9)) * 1000 // 10 ** min(digits, 9)
    minutes = (day * 24 + hour) * 60 + field("minute", 0, 59) - offset
    moments = (minutes * 60 + field("second", 0, 59)) * 1000 + milli
    valid &= (month > 0) & (day < end) & (moments >= EARLIEST) & (moments <= LATEST)
    checked: Floats = np.where(valid, moments, np.nan)
    return checked


def _first_day(months: Array) -> Array:
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)
