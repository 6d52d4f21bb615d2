"""A date axis for any range. matplotlib's own ticks fail near the years 1 and 9999."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import date2num
from matplotlib.ticker import MaxNLocator

from nbframe.arrays import Floats

_FIRST, _LAST = np.array(["0001-01-01", "9999-12-31T23:59:59.999"], "datetime64[ms]").astype(float)
_MILLISECONDS_PER_DAY = 86_400_000
_FEWEST_TICKS, _MOST_TICKS = 3, 6
#: Each unit, longest first, with the multiples of it (times powers of ten) that ticks may be apart.
_UNITS = {
    "Y": [1, 2, 5],
    "M": [1, 2, 3, 6],
    "D": [1, 2, 7],
    "h": [1, 2, 3, 6],
    "m": [1, 2, 3, 5],
    "s": [1, 2, 3, 5],
    "ms": [1, 2, 5],
}


def within_calendar(low: float, high: float) -> tuple[float, float]:
    """Limit a range of milliseconds since 1970 to the years 1 to 9999. It stays 1 ms or wider."""
    low = float(np.clip(np.floor(low), _FIRST, _LAST - 1))
    return low, float(np.clip(np.ceil(high), low + 1, _LAST))


def date_positions(milliseconds: Floats) -> Floats:
    """Convert milliseconds since 1970 to matplotlib's date coordinates."""
    start = date2num(np.datetime64(0, "ms"))  # type: ignore[no-untyped-call]
    positions: Floats = start + milliseconds / _MILLISECONDS_PER_DAY
    return positions


def set_date_ticks(axes: Axes, low: float, high: float) -> None:
    """Label the x axis with round dates between `low` and `high`, in milliseconds since 1970."""
    ends = np.array([low - 1, high]).astype(np.int64).astype("datetime64[ms]")
    for unit in _UNITS:
        before, last = ends.astype(f"datetime64[{unit}]").astype(np.int64)
        if last - before >= _FEWEST_TICKS:
            break
    offset = 1970 if unit == "Y" else 0  # Years look round when they are counted from 0.
    locator = MaxNLocator(_MOST_TICKS - 1, steps=_UNITS[unit], integer=True)
    # Counting from a nearby midnight keeps the numbers small and the times of day round.
    if unit not in ("Y", "M"):
        offset = -ends[0].astype("datetime64[D]").astype(f"datetime64[{unit}]").astype(np.int64)
    counts = np.rint(locator.tick_values(before + 1 + offset, last + offset)).astype(np.int64)
    counts = np.unique(counts - offset)
    ticks = counts[(counts > before) & (counts <= last)].astype(f"datetime64[{unit}]")
    labels = np.datetime_as_string(ticks.astype("datetime64[m]") if unit == "h" else ticks)
    axes.xaxis_date()
    axes.set_xticks(
        date_positions(ticks.astype("datetime64[ms]").astype(float)),
        [label.replace("T", " ") for label in labels.tolist()],
        rotation=25,
        ha="right",
        rotation_mode="anchor",
    )
