"""Give each label of a column its index, as the labels arrive."""

import unicodedata
from collections.abc import Callable, Sequence
from itertools import islice
from typing import Any

from nbframe.arrays import Array
from nbframe.data.attribute import Attribute
from nbframe.data.columns import Cells, label_codes
from nbframe.data.values import FLAGS, WHOLE_NUMBER, normalized, read_label
from nbframe.errors import shown

_SPELLINGS_COMPARED = 1000
MOST_KEPT_LABELS = 10_000


class LabelEncoder:
    """Encodes one nominal column, a chunk at a time. `attribute` has the labels so far.

    `warn`, if given, is called for the first two labels that differ only in spelling.
    """

    def __init__(
        self, attribute: Attribute, missing: frozenset[str], warn: Callable[[str], None] | None
    ) -> None:
        self._first, self._missing, self._warn = attribute, missing, warn
        self._start(attribute)

    def _start(self, attribute: Attribute) -> None:
        self.attribute = attribute
        self._indexes, self._labels = dict(attribute.indexes), list(attribute.labels)
        self._spellings = {plain_spelling(x): x for x in attribute.labels[:_SPELLINGS_COMPARED]}
        self._may_respell = _has_other_spellings(attribute.labels)

    def encode(self, cells: Cells, sort: bool) -> Array:
        """Return each row's index. New labels are added in order of appearance, or sorted."""
        indexes, count = self._indexes, len(self._indexes)
        texts = [value for value in cells.values if value is not None]
        if are_labels := self._are_labels(texts):  # Much faster, which matters for IDs.
            for text in texts:
                indexes.setdefault(text, len(indexes))
            labels = cells.values
        else:
            labels = self._read_each(cells)
        if new := list(islice(reversed(indexes), len(indexes) - count))[::-1]:
            self._may_respell |= not are_labels and _has_other_spellings(new)
            if not cells.declared:
                for label in new[: max(_SPELLINGS_COMPARED - count, 0)]:
                    self._compare_spelling(label)
                if sort:
                    values = dict(zip(labels, cells.values, strict=True))
                    new.sort(key=None if are_labels else lambda label: by_value(values[label]))
                    indexes.update(zip(new, range(count, len(indexes)), strict=True))
            self._labels += new
            declared = self.attribute.declared_count
            if declared is None and not cells.declared:
                declared = count
            self.attribute = self.attribute.with_labels(self._labels, declared)
        return label_codes(list(map(indexes.get, labels))).take(cells.indexes)

    def drop_undeclared_labels(self) -> None:
        """Go back to the first labels, if many have been added since."""
        if len(self._labels) > len(self._first.labels) + MOST_KEPT_LABELS:
            self._start(self._first)

    def _are_labels(self, texts: list[Any]) -> bool:
        """Tell whether `read_label` is sure to return each of these values as it is."""
        if self._may_respell or set(map(type, texts)) != {str} or _has_other_spellings(texts):
            return False
        joined = "\n".join(texts)
        is_clean = normalized(joined) == joined and list(map(str.strip, texts)) == texts
        return is_clean and self._missing.isdisjoint(texts)

    def _read_each(self, cells: Cells) -> list[Any]:
        """Return the label of each value, or None, and add those that are new."""
        indexes, labels = self._indexes, []
        # Declared labels are all distinct, however alike. Later ones may match earlier ones.
        known = dict(indexes) if cells.declared else indexes
        for value in cells.values:
            labels.append(label := read_label(known, value, self._missing))
            if label is not None:
                indexes.setdefault(label, len(indexes))
        return labels

    def _compare_spelling(self, label: str) -> None:
        other = self._spellings.setdefault(plain_spelling(label), label)
        if self._warn and other != label and len(label) > 1:
            self._warn(
                f"attribute {shown(self.attribute.name)} has the labels {shown(other)} and "
                f"{shown(label)}, which differ only in spelling. If they mean the same, correct "
                "the data or merge them with relabel."
            )
            self._warn = None


def _has_other_spellings(labels: Sequence[str]) -> bool:
    """Tell whether any label may have other spellings, as `1.0` and `TRUE` do."""
    joined = "\n".join(["", *labels, ""]).lower()
    return ".0" in joined or ",0" in joined or any(f"\n{flag}\n" in joined for flag in FLAGS)


def by_value(value: Any) -> tuple[int, Any]:
    """Sort numbers before text."""
    if isinstance(value, int | float):
        return 0, value
    return 1, str(value).strip()


def plain_spelling(label: str) -> str:
    """Reduce a label to what `Elm`, `ELM` and `elm.` have in common."""
    whole = WHOLE_NUMBER.fullmatch(label)
    return whole[1] if whole else unicodedata.normalize("NFKC", label).casefold().removesuffix(".")
