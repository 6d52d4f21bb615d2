"""The exceptions and the warning that nbframe raises, and helpers for their messages."""

import sys
import warnings
from collections.abc import Iterable
from itertools import islice


class DataError(ValueError):
    """The input cannot be read or used. The message says where, why, and what to do."""


class RowError(DataError):
    """A `DataError` that is due to one row of a table, whose index is `row`."""

    def __init__(self, message: str, row: int = 0) -> None:
        super().__init__(message)
        self.row = row


class ClassChoiceError(DataError):
    """A `DataError` that is solved by choosing another class attribute, or none."""


class DataWarning(UserWarning):
    """The data is valid, but will probably give misleading results."""


class EstimatorError(ValueError):
    """An estimator failed, gave an impossible answer, or lacks a method that is needed."""


def warn(message: str) -> None:
    """Issue a `DataWarning` that points at the first caller outside nbframe."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith("nbframe."):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, DataWarning, stacklevel=level)


def shown(value: object) -> str:
    """Quote a user's value for a message, cut short if it is long."""
    text = repr(str(value) if isinstance(value, str) else value)
    return text if len(text) <= 80 else f"{text[:76]}...{text[-1]}"


def listed(values: Iterable[object], most: int = 8) -> str:
    """Quote the first few values, and count the rest."""
    items = list(values)
    rest = f" and {len(items) - most} more" if len(items) > most else ""
    return ", ".join(map(shown, items[:most])) + rest if items else "none"


def suggestion(name: object, known: Iterable[str], likeness: float = 0.6) -> str:
    """Return " Did you mean 'x'?" for the nearest known name, or nothing if none is near."""
    from difflib import get_close_matches

    # Matching is quadratic in length, and an error must come quickly.
    folded = {other[:100].casefold(): other for other in islice(known, 50_000)}
    near = get_close_matches(str(name)[:100].casefold(), folded, 1, likeness)
    return f" Did you mean {shown(folded[near[0]])}?" if near else ""
