"""Numbers and labels as Weka prints them."""

import math
import re
from decimal import ROUND_HALF_UP, Context, Decimal

_HALF_UP = Context(prec=400, rounding=ROUND_HALF_UP)
_ESCAPES = str.maketrans(
    {"\\": r"\\", "'": r"\'", '"': r"\"", "%": r"\%", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
)


def _rounded(number: Decimal, places: int) -> str:
    return f"{_HALF_UP.quantize(number, Decimal(1).scaleb(-places)):f}"


def rounded_text(number: float, places: int) -> str:
    """Round to at most `places` decimals. An exact half is rounded away from zero.

    >>> rounded_text(0.625, 2), rounded_text(3.0, 4)
    ('0.63', '3')
    """
    if not math.isfinite(number):
        return java_text(number)
    exact = Decimal(float(number) if abs(number) < 1e11 else repr(float(number)))
    text = _rounded(exact, places)
    return text.rstrip("0").rstrip(".") if places else text


def aligned_text(number: float, width: int, places: int) -> str:
    """Round like `rounded_text`, and pad to `width` so that the decimal points line up."""
    text = rounded_text(number, places)
    whole, point, fraction = text.partition(".")
    whole_width = width - places - (places > 0)
    if len(whole) > whole_width:
        return text
    return (whole.rjust(whole_width) + point + fraction).ljust(width)


def fixed_text(number: float, places: int) -> str:
    """Round the shortest decimal form to exactly `places` decimals, with ? for NaN."""
    return _rounded(Decimal(repr(float(number))), places) if number == number else "?"


def java_text(number: float) -> str:
    """Write all digits, as Java does.

    >>> java_text(3), java_text(12345678)
    ('3.0', '1.2345678E7')
    """
    text = repr(float(number))
    if not math.isfinite(number):
        return text.replace("nan", "NaN").replace("inf", "Infinity")
    if number == 0 or 1e-3 <= abs(number) < 1e7:
        return text
    digits, _, power = f"{Decimal(text).normalize():E}".partition("E")
    return f"{digits if '.' in digits else digits + '.0'}E{int(power)}"


def quoted(label: str) -> str:
    """Write a label as it would appear in a file that Weka saves."""
    escaped = label.translate(_ESCAPES)
    plain = escaped == label and label not in ("", "?") and not re.search("[ ,{}]", label)
    return label if plain else f"'{escaped}'"
