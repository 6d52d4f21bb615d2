"""How Python values meet attributes: what is missing, which label is meant, dates as numbers."""

from collections.abc import Mapping, Sequence
from datetime import UTC, date, datetime, timedelta
from numbers import Integral, Real
from typing import Any

import numpy as np

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
MILLISECOND = timedelta(milliseconds=1)


def is_missing(value: Any) -> bool:
    """Tell whether a value is None, NaN, or pandas' NA or NaT."""
    if value is None:
        return True
    try:
        return bool(value != value)
    except TypeError:  # pandas.NA has no truth value.
        return True
    except ValueError:  # An array has many.
        return False


def label_text(value: Any) -> str:
    """Write a value as a label.

    >>> [label_text(value) for value in (1.0, 2.5, True, "010")]
    ['1', '2.5', 'true', '010']
    """
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, Integral) or (isinstance(value, Real) and float(value).is_integer()):
        return str(int(value))  # type: ignore[call-overload]
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


def find_label(indexes: Mapping[str, int], value: Any) -> int | None:
    """Return the index of the label that a value means, or None if there is none."""
    text = label_text(value)
    if text in indexes:
        return indexes[text]
    if text.lower() in ("true", "false"):
        return next((i for label, i in indexes.items() if label.lower() == text.lower()), None)
    return indexes.get(f"{text}.0") if isinstance(value, Real) else None


def is_prose(distinct: Sequence[str], count: int) -> bool:
    """Tell text from labels: most of the `count` values are distinct and hold several words."""
    least = 2 if count >= 20 else 3  # A handful of rows may well hold a handful of long labels.
    if 2 * len(distinct) <= count:
        return False
    return 2 * sum(len(text.split(None, least)) >= least for text in distinct) > len(distinct)


def to_milliseconds(moment: date | np.datetime64) -> float:
    """Count milliseconds since 1970 UTC. A moment without a zone is taken as UTC."""
    if isinstance(moment, np.datetime64):
        return float((moment - np.datetime64(0, "ms")) / np.timedelta64(1, "ms"))
    if not isinstance(moment, datetime):
        moment = datetime(moment.year, moment.month, moment.day)
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH) / MILLISECOND


def to_datetime(milliseconds: float) -> datetime:
    """Turn milliseconds since 1970 into a `datetime` in UTC."""
    return EPOCH + milliseconds * MILLISECOND
