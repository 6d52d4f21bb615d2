"""Give each label of a column its index, as the labels arrive."""

import unicodedata
from collections.abc import Callable
from typing import Any

from nbframe.arrays import Array
from nbframe.data.attribute import Attribute
from nbframe.data.columns import Cells, label_codes
from nbframe.data.conversion import WHOLE_NUMBER, read_label
from nbframe.errors import shown

_SPELLINGS_COMPARED = 1000


class LabelEncoder:
    """Codes the parts of one nominal column. `attribute` has the labels so far.

    `warn`, if given, hears of the first two labels that differ only in spelling.
    """

    def __init__(
        self, attribute: Attribute, missing: frozenset[str], warn: Callable[[str], None] | None
    ) -> None:
        self.attribute, self._missing, self._warn = attribute, missing, warn
        self._indexes = dict(attribute.indexes)
        self._spellings = {plain_spelling(x): x for x in attribute.labels[:_SPELLINGS_COMPARED]}

    def encode(self, cells: Cells, sort: bool) -> Array:
        """Return each row's index. New labels are added as they first appear, or sorted."""
        indexes, new = self._indexes, list[str]()
        # Declared labels are all distinct, however alike. Later ones may match earlier ones.
        known = dict(indexes) if cells.declared else indexes
        values, order = cells.values, list(range(len(cells.values)))
        if sort and not cells.declared:
            order.sort(key=lambda i: by_value(values[i]))
        codes: list[int | None] = [None] * len(values)
        for i in order:
            if (label := read_label(known, values[i], self._missing)) is None:
                continue
            if label not in indexes:
                indexes[label] = len(indexes)
                new.append(label)
                if not cells.declared and len(indexes) < _SPELLINGS_COMPARED:
                    self._compare_spelling(label)
            codes[i] = indexes[label]
        if new:
            self.attribute = self.attribute.with_new_labels(new)
        return label_codes(codes).take(cells.indexes)

    def _compare_spelling(self, label: str) -> None:
        other = self._spellings.setdefault(plain_spelling(label), label)
        if self._warn and other != label and len(label) > 1:
            self._warn(
                f"attribute {shown(self.attribute.name)} has the labels {shown(other)} and "
                f"{shown(label)}, which differ only in spelling. If they mean the same, correct "
                "the data or merge them with relabel."
            )
            self._warn = None


def by_value(value: Any) -> tuple[int, Any]:
    """Sort numbers before text."""
    if isinstance(value, int | float):
        return 0, value
    return 1, str(value).strip()


def plain_spelling(label: str) -> str:
    """Reduce a label to what `Elm`, `ELM` and `elm.` have in common."""
    whole = WHOLE_NUMBER.fullmatch(label)
    return whole[1] if whole else unicodedata.normalize("NFKC", label).casefold().removesuffix(".")
