"""Choose the x range, the curve points and the histogram bins for an attribute's plot."""

import math

import numpy as np

from nbframe.arrays import Floats, ignore_float_errors
from nbframe.errors import DataError
from nbframe.estimators.base import Estimator
from nbframe.estimators.support import LARGEST, Support, outside

_POINTS = 241
_MOST_ZOOMS = 12
_MOST_BINS = 40
_FEWEST_STEPS = 6
_TAIL = 0.004
_NARROWEST = 1e-200  # A density over a narrower range could overflow.
_PROBES_PER_DECADE = 8


def data_range(values: Floats) -> tuple[float, float]:
    """Return the values' range with a margin, leaving out outliers that would squash the plot."""
    low, high = np.quantile(values, [0.01, 0.99]).tolist()
    reach = (high - low) / 2 or math.inf
    return _with_margin(max(values.min(), low - reach), min(values.max(), high + reach))


def _with_margin(low: float, high: float) -> tuple[float, float]:
    is_one_point = high - low <= max(1e-13 * abs(high), _NARROWEST)
    margin = max(1e-6 * abs(high), 1) if is_one_point else 0.08 * (high - low)
    return low - margin, high + margin


def curve_points(support: Support, low: float, high: float) -> Floats:
    """Return evenly spaced values from `low` to `high` that are inside the support."""
    return _in_support(support, np.linspace(low, high, _POINTS))


def _in_support(support: Support, points: Floats) -> Floats:
    points = np.unique(np.round(points) if support == "count" else points)
    inside: Floats = points[~outside(support, points)]
    return inside


def histogram_edges(values: Floats, low: float, high: float) -> Floats:
    """Return bin edges. For rounded values, each bin spans the same number of rounding steps."""
    width = (high - low) / np.clip(1.5 * math.sqrt(len(values)), 8, _MOST_BINS)
    distinct = np.unique(values[(values >= low) & (values <= high)])
    step = float(np.median(np.diff(distinct))) if len(distinct) > 1 else width
    step = step if step > width / 10 else width
    width = max(round(width / step), 1) * step
    start = float(distinct[0]) - step / 2
    return start + width * np.arange(math.ceil((distinct[-1] - start) / width) + 1)


def is_evenly_stepped(values: Floats, edges: Floats) -> bool:
    """Tell whether the values lie on an evenly spaced scale, with one step centred in each bin."""
    places = (values - edges[0]) / (edges[1] - edges[0]) % 1
    return len(edges) > _FEWEST_STEPS and bool((np.abs(places - 0.5) < 0.01).all())


def fitted_range(cells: list[Estimator]) -> tuple[float, float]:
    """Find the range in which the cells' curves vary, by probing all magnitudes and zooming in."""
    support = cells[0].support
    # A narrow peak far from 0 may underflow at every probe. The cells' figures include its mean.
    hints = [each for cell in cells for each in cell.describe().values() if isinstance(each, float)]
    powers = [math.log10(abs(hint)) for hint in hints if 1 / LARGEST**2 < abs(hint) <= LARGEST]
    least, most = min([-10, *powers]) - 2, max([13, *powers]) + 2
    sizes = np.logspace(least, most, int(_PROBES_PER_DECADE * (most - least)))
    bounds = support if isinstance(support, tuple) else ()
    points = np.array([*-sizes, 0, *sizes, *hints, *bounds])
    points = _in_support(support, points[np.abs(points) <= sizes[-1]])
    for _ in range(_MOST_ZOOMS):
        spans = [span for cell in cells if (span := _varying_range(cell, points))]
        if not spans:  # The curves are flat, as for an attribute that is constant.
            means = [cell.describe().get("mean") for cell in cells]
            centre = next((mean for mean in means if isinstance(mean, float) and mean == mean), 0.0)
            return _with_margin(centre, centre)
        low, high = min(span[0] for span in spans), max(span[2] for span in spans)
        if high - low > (points[-1] - points[0]) / 2:
            return _with_margin(low, high)
        peaks = np.clip([span[1] for span in spans], low, high)
        points = np.union1d(curve_points(support, low, high), peaks)
        if high - low < 1e-13 * max(abs(high), sizes[0]):
            break
    return _with_margin(high, high)  # The curve jumps at one point, so there is no range.


@ignore_float_errors
def _varying_range(cell: Estimator, points: Floats) -> tuple[float, float, float] | None:
    """Return the start, peak and end of the range where a curve varies; None if it is flat."""
    try:
        logs = cell.log_probabilities(points)
    except (ArithmeticError, ValueError) as error:
        raise DataError(
            f"{type(cell).__name__} failed in the search for a range to draw ({error!r}). "
            "Give plot_attribute the data, or the estimator a support."
        ) from error
    variation = np.abs(np.diff(np.exp(logs - logs.max()))).cumsum()
    if not len(variation) or not variation[-1] > 0:
        return None
    first, last = variation.searchsorted(variation[-1] * np.array([_TAIL, 1 - _TAIL]))
    return points[first], points[logs.argmax()], points[last + 1]
