"""Numbers as people write them: with a decimal point or comma, thousands, money or a unit."""

import re
from collections.abc import Collection, Iterable, Sequence
from contextlib import suppress
from functools import cache

import numpy as np

from nbframe.arrays import Floats

#: What R, spreadsheets and databases write for a missing number. As labels, these are just words.
NO_NUMBER = frozenset(["", "?", "NA", "N/A", "#N/A", "na", "n/a", "NaN", "nan", "NULL", "null"])
#: The decimal mark of numbers that use both the point and the comma as one.
MIXED = "mixed"

# The patterns are compiled at their first use, which most programs never reach.
_DETAILED_NAN = r"(?i)[-+]?nan\(\w*\)"
_SIGN, _EXPONENT = "[-+\u2212]?", r"(?:[eE][-+]?\d+)?"
_SPACES = " '\u00a0\u202f\u2019"
_TO_PLAIN = {
    mark: str.maketrans({"\u2212": "-", mark: ".", **dict.fromkeys(other + _SPACES)})
    for mark, other in (".,", ",.")
}
# East Asian keyboards type a wide form of each ASCII character, and of the yen sign.
_FROM_FULL_WIDTH = {code + 0xFEE0: code for code in range(33, 127)} | {0xFFE5: ord("¥")}
_EITHER = rf"{_SIGN}[1-9]\d{{0,2}}[.,]\d{{3}}"
_CURRENCY = "(?:[A-Z]{0,2}[$£¥\u20a0-\u20c0]|USD|EUR|GBP|JPY|CHF|CAD|AUD|CNY|INR)"
# Without a space, only a well-known unit is one: 12A is a seat, and 3rd a rank.
_UNIT = (
    rf"\s?(?:[%‰]|°[CF]?|{_CURRENCY}|[mck]m|[mk]g|m[ls]|lbs?|oz|ft|[kKMGT]B)"
    r"|\s[^\W\d][\w/]{0,9}"
)
_WITH_UNIT = (
    rf"(?P<sign>{_SIGN})(?:(?P<before>{_CURRENCY})\s?)?(?P<open>\()?"
    rf"(?P<number>{_SIGN}[.,]?[0-9](?:[0-9.,{_SPACES}]{{0,40}}[0-9])?)(?(open)\))"
    rf"(?P<minus>[-\u2212])?(?P<after>{_UNIT})?"
)


@cache
def _written_with(mark: str) -> re.Pattern[str]:
    """Match a number that has this decimal mark, and perhaps the other between thousands."""
    other = ".,".replace(mark, "")
    whole = rf"[1-9]\d{{0,2}}(?:[{other}{_SPACES}]\d{{3}})+|\d*"
    return re.compile(rf"{_SIGN}(?:{whole})(?:[{mark}]\d+)?{_EXPONENT}", re.ASCII)


def to_number(text: str) -> float:
    """Read a number as `float` does, but without Python's underscores and foreign digits."""
    if "_" in text or not text.isascii():
        raise ValueError(text)
    # C writes such things as -nan(ind), which pyarrow reads too.
    return np.nan if text[-1:] == ")" and re.fullmatch(_DETAILED_NAN, text) else float(text)


def plain_numbers(texts: Collection[str]) -> Floats | None:
    """Convert all texts at once. Return None unless all are plain numbers."""
    if "_" not in (joined := "".join(texts)) and joined.isascii():
        with suppress(ValueError):
            return np.fromiter(map(float, texts), np.float64, len(texts))
    return None


def read_plain_numbers(texts: Sequence[str | None]) -> tuple[Floats, list[int]]:
    """Return the numbers, with NaN if missing, and the positions of the texts that are neither."""
    values, bad = [np.nan] * len(texts), []
    for index, text in enumerate(texts):
        if text is not None and text not in NO_NUMBER:
            try:
                values[index] = to_number(text)
            except ValueError:
                bad.append(index)
    return np.array(values, np.float64), bad


def split_unit(text: str) -> tuple[str, str | None]:
    """Separate a number from its currency, percent sign or unit.

    Brackets mean a minus, and ledgers may write the minus after the digits.

    >>> split_unit("-€4.25"), split_unit("($5.20)"), split_unit("42 mm"), split_unit("7")
    (('-4.25', '€'), ('-5.20', '$'), ('42', 'mm'), ('7', None))
    """
    text = text if text.isascii() else text.translate(_FROM_FULL_WIDTH)
    in_brackets = text[:1] + text[-1:] == "()"
    match = re.fullmatch(_WITH_UNIT, text[1:-1] if in_brackets else text)
    if not match or (match["before"] and match["after"]):
        return text, None
    sign = "-" * (in_brackets + bool(match["open"]) + bool(match["minus"])) + match["sign"]
    unit = (match["before"] or match["after"] or "").strip()
    # "1 month" and "2 months" have the same unit.
    return sign + match["number"], (unit.removesuffix("s") if len(unit) > 2 else unit) or None


def is_currency(unit: str) -> bool:
    """Tell whether a unit is a currency sign."""
    return bool(re.fullmatch(_CURRENCY, unit))


def is_ambiguous(number: str) -> bool:
    """Tell whether the one mark in a number could be either decimal or between thousands."""
    return number[-4:-3] in (".", ",") and bool(re.fullmatch(_EITHER, number))


def read_number(number: str, mark: str | None) -> float:
    """Read a number without a unit, or raise `ValueError`.

    The decimal `mark` matters only to numbers such as `1,234` and `1.234`. Where it is None, a
    point is a decimal point, and a comma is an error.
    """
    if is_ambiguous(number):
        if mark == MIXED or (mark is None and "," in number):
            raise ValueError(number)
        return float(number.translate(_TO_PLAIN[mark or "."]))
    try:
        return to_number(number)
    except ValueError:
        for each in ".,":
            if _written_with(each).fullmatch(number):
                return float(number.translate(_TO_PLAIN[each]))
        raise


def as_number(text: str) -> float | None:
    """Return a text's number, with any decimal mark and no unit, or None if it is not one."""
    try:
        return read_number(text, ".")
    except ValueError:
        return None


def proven_mark(texts: Collection[str]) -> str | None:
    """Return the decimal mark of the numbers that can be read in only one way, if there are any."""
    marks: set[str | None] = set()
    has_commas = "," in "".join(texts)
    for text in texts:
        if "." in text or "," in text or not text.isascii():
            number, _ = split_unit(text)
            if not is_ambiguous(number):
                marks.update(mark for mark in ".," if _written_with(mark).fullmatch(number))
            if marks and not has_commas:
                break
    return common_mark(marks)


def common_mark(marks: Iterable[str | None]) -> str | None:
    """Return the one decimal mark among these, `MIXED` if they differ, or None if there is none."""
    found = set(marks) - {None}
    return MIXED if len(found) > 1 else next(iter(found), None)
