"""Convert the cells of CSV columns."""

import re
import unicodedata
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.data import Attribute
from nbframe.errors import DataError, shown, warn
from nbframe.formats.columns import NO_NUMBER, Converted, label_codes, objects, read_numbers
from nbframe.formats.csv.numbers import Notation, is_ambiguous
from nbframe.formats.csv.records import cell_text, normalized
from nbframe.formats.dates import ISO, TIME, java_pattern, read_dates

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
AS_LABELS = (
    "If the column holds labels or text, name it in nominal= or string= (--nominal, --string)."
)


def read_csv_dates(texts: Sequence[str], pattern: str | None = None) -> Floats:
    """Read dates in any usual form: in one row with the day first, in another the month."""
    moments = np.full((2, len(texts)), np.nan)
    forms = [(form, [0, 1]) for form in _PLAIN_DATES]
    forms += [(form, [order]) for order, form in enumerate(_TWO_WAY_DATES)]
    if pattern and pattern not in (DAY_FIRST, MONTH_FIRST):
        with suppress(DataError):
            forms.insert(0, (java_pattern(pattern), [0, 1]))
    for form, orders in forms:
        if len(unread := np.flatnonzero(np.isnan(moments[orders[0]]))):
            moments[np.array(orders)[:, None], unread] = read_dates(
                [texts[i] for i in unread.tolist()], form
            )
    return moments


def date_order(texts: Sequence[str], pattern: str | None) -> str | None:
    """Return the order of day and month that some of the dates prove, or else `pattern`."""
    day_first, month_first = (~np.isnan(read_csv_dates(texts, pattern))).sum(axis=1)
    if day_first == month_first:
        return pattern
    return DAY_FIRST if day_first > month_first else MONTH_FIRST


class CellReader(NamedTuple):
    """Reads the numbers, dates and texts of one file."""

    notation: Notation
    missing: frozenset[str]

    def texts(self, cells: Sequence[str], normalize: bool = True) -> list[str | None]:
        """Return what each cell says, or None if it is missing."""
        return [None if c.strip() in self.missing else cell_text(c, normalize) for c in cells]

    def convert(self, attribute: Attribute, cells: Sequence[str]) -> Converted:
        """Read the cells of any column but a nominal one."""
        if attribute.kind == "string":
            return Converted(objects(self.texts(cells, normalize=False)))
        texts = ["" if text in self.missing else text for text in map(str.strip, cells)]
        return self._numbers(texts) if attribute.kind == "numeric" else _dates(attribute, texts)

    def _numbers(self, texts: list[str]) -> Converted:
        def why(i: int) -> str:
            if is_ambiguous(texts[i]):
                cause = "and its mark may be decimal or between thousands. Write it without one,"
                return f"is {shown(texts[i])}, {cause} or with a decimal point. {AS_LABELS}"
            advice = "Write a plain number, or list it in missing= (--missing) if it is a gap."
            return f"is {shown(texts[i])}, which is no number. {advice} {AS_LABELS}"

        return Converted(*read_numbers(texts, self.notation.read), why)


def _dates(attribute: Attribute, texts: list[str]) -> Converted:
    day_first, month_first = read_csv_dates(texts, attribute.date_format)
    moments = {DAY_FIRST: day_first, MONTH_FIRST: month_first}.get(attribute.date_format or "")
    two_way = np.abs(day_first - month_first) > 0
    if moments is None:
        moments = np.where(two_way, np.nan, np.fmin(day_first, month_first))

    def why(i: int) -> str:
        cause = (
            "which may have the day or the month first"
            if two_way[i]
            else ("which is no date like the others")
        )
        return f"is {shown(texts[i])}, {cause}. Write dates as 2024-01-31. {AS_LABELS}"

    bad = [i for i in np.flatnonzero(np.isnan(moments)).tolist() if texts[i] not in NO_NUMBER]
    return Converted(moments, bad, why)


class Labels:
    """The labels of one column, which grow as the file is read."""

    def __init__(self, attribute: Attribute, source: str, watchful: bool) -> None:
        self.attribute, self.source, self.watchful = attribute, source, watchful
        self.indexes = dict(attribute.indexes)
        self.spellings = {plain_spelling(label): label for label in attribute.labels[:1000]}
        # A spreadsheet that opens a test file saves true as TRUE, and pandas saves 1 as 1.0.
        self.same = {_plain_value(label): i for label, i in list(self.indexes.items())[:1000]}

    def encode(self, texts: Sequence[str | None]) -> Array:
        """Return each text's index, and add those that are new to `attribute`."""
        indexes, new = self.indexes, list[str]()
        for text in texts:
            if text is None or text in indexes:
                continue
            if self.same and (index := self.same.get(_plain_value(text))) is not None:
                indexes[text] = index
                continue
            indexes[text] = len(self.attribute.labels) + len(new)
            new.append(text)
            if self.watchful and len(indexes) < 1000:
                self._watch(text)
        if new:
            self.attribute = self.attribute.with_new_labels(new)
        return label_codes([None if text is None else indexes[text] for text in texts])

    def _watch(self, label: str) -> None:
        other = self.spellings.setdefault(plain_spelling(label), label)
        if other != label and len(label) > 1:
            self.watchful = False
            warn(
                f"{self.source}: attribute {shown(self.attribute.name)} has the labels "
                f"{shown(other)} and {shown(label)}, which differ only in spelling. If they "
                "mean the same, correct the file or merge them with relabel."
            )


def _plain_value(label: str) -> str:
    if label.lower() in ("true", "false"):
        return label.lower()
    return re.sub(r"^(-?\d+)[.,]0+$", r"\1", normalized(label))


def plain_spelling(label: str) -> str:
    """Reduce a label to what `Elm`, `ELM` and `elm.` have in common."""
    return unicodedata.normalize("NFKC", _plain_value(label)).casefold().removesuffix(".")
