"""Numbers as people write them: with a decimal point or comma, and thousands set apart."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from nbframe.formats.columns import to_number

_SIGN, _EXPONENT = "[-+\u2212]?", r"(?:[eE][-+]?\d+)?"
_SPACES = " '\u00a0\u202f\u2019"
_WITH = {
    mark: re.compile(
        rf"{_SIGN}(?:[1-9]\d{{0,2}}(?:[{other}{_SPACES}]\d{{3}})+|\d*)(?:[{mark}]\d+)?{_EXPONENT}",
        re.ASCII,
    )
    for mark, other in (".,", ",.")
}
_TO_PLAIN = {
    mark: str.maketrans({"\u2212": "-", mark: ".", **dict.fromkeys(other + _SPACES)})
    for mark, other in (".,", ",.")
}
_EITHER = re.compile(rf"{_SIGN}[1-9]\d{{0,2}}[.,]\d{{3}}")
_DECORATED = re.compile(r"[-+(]?[$€£¥]? ?-?([\d.,]+)(?: ?[$€£¥%]?[-)]?| °?[^\W\d][\w/]{0,4})")


class Notation(NamedTuple):
    """A file's decimal mark, and whether its numbers prove it. That settles `1,234` and `1.234`."""

    mark: str
    proven: bool
    delimiter: str

    @classmethod
    def of(cls, cells: Iterable[str], delimiter: str) -> "Notation":
        """Go by the numbers that can be read in only one way, or else by the delimiter."""
        marked = [text for text in map(str.strip, cells) if "." in text or "," in text]
        if not any("," in text for text in marked):
            marked = marked[:2000]  # Nothing can speak for the comma, so a few will do.
        points, commas = ({text for text in marked if _WITH[m].fullmatch(text)} for m in ".,")
        lead = len(commas) - len(points)
        if lead:
            # Between commas, "1,2" may be a list. Otherwise a file that has both marks proves none.
            agreed = points <= commas or commas <= points
            return cls(
                "," if lead > 0 else ".", lead < 0 if delimiter == "," else agreed, delimiter
            )
        comma = delimiter == ";" and any("," in text for text in commas)
        return cls("," if comma else ".", False, delimiter)

    def read(self, text: str) -> float:
        """Read a number, or raise `ValueError`."""
        if _EITHER.fullmatch(text):
            if self.mark not in text and not self.proven and self.delimiter + self.mark != ";.":
                raise ValueError(text)
            mark = self.mark if self.proven or self.mark in text else ","
            return float(text.translate(_TO_PLAIN[mark]))
        try:
            return to_number(text)
        except ValueError:
            # Between commas, "1,2" is more often a list than a number.
            for mark in "." if self.delimiter + self.mark == ",." else ".,":
                if _WITH[mark].fullmatch(text):
                    return float(text.translate(_TO_PLAIN[mark]))
            raise

    def reads(self, text: str) -> bool:
        """Tell whether a text is a number."""
        try:
            self.read(text)
        except ValueError:
            return False
        return True

    def suggests_number(self, text: str) -> bool:
        """Tell whether a text is a number, or one in a form not read, as `$5` or `42 mm`."""
        if self.reads(text):
            return True
        match = _DECORATED.fullmatch(text)
        return bool(match and (self.reads(match[1]) or is_ambiguous(match[1])))


def is_ambiguous(text: str) -> bool:
    """Tell whether the one mark in a number could be either decimal or between thousands."""
    return bool(_EITHER.fullmatch(text))
