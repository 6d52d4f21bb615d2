"""Escape cells that a spreadsheet would run as a formula, or that reading would change."""

import re
from collections.abc import Sequence

from nbframe.data.values import ExactText, normalized

_FORMULA = re.compile(r"(?![+-]\.?\d++\.?\d*+([eE][+-]?\d+)?\Z)[=+\-@\uff1d\uff0b\uff0d\uff20]")


def needs_escape(text: str) -> bool:
    """Tell whether a spreadsheet would run a text, or a reader would change or drop it."""
    core = text.strip("'")
    is_changed = core != core.strip() or core in ("", "?") or normalized(text) != text
    return is_changed or bool(_FORMULA.match(core))


def escaped(text: str) -> str:
    """Mark a cell as literal text in the way of spreadsheets, with a leading apostrophe."""
    return f"'{text}'" if text.strip("'")[-1:].isspace() else f"'{text}"


def unescaped(cell: str) -> str:
    """Return the text that a cell stands for: trimmed, or exact if it is `escaped`.

    >>> unescaped(" red "), unescaped(escaped("=1+1 ")), unescaped("'tis")
    ('red', '=1+1 ', "'tis")
    """
    text = cell.strip()
    if text[:1] == "'" and needs_escape(text):
        return ExactText(text[1:-1] if text.strip("'")[-1:].isspace() else text[1:])
    return text


def unescaped_cells(cells: Sequence[str]) -> list[str]:
    """Apply `unescaped` to many cells, of which few if any are escaped."""
    return list(map(unescaped if "'" in "".join(cells) else str.strip, cells))


def column_name(cell: str) -> str:
    """Return the name that a cell of the header line gives its column."""
    text = unescaped(cell)
    return str(text) if isinstance(text, ExactText) else normalized(text)
