"""Where on the number line to draw an attribute."""

import math

import numpy as np

from nbframe.arrays import Floats
from nbframe.classifier.scoring import quietly
from nbframe.errors import DataError
from nbframe.estimators.base import Estimator
from nbframe.estimators.support import Support, outside

_POINTS = 241
_MOST_ZOOMS = 12
_MOST_BINS = 40
_FEWEST_GRADES = 6
_TAIL = 0.004


def data_range(values: Floats) -> tuple[float, float]:
    """Span the values with a margin, but leave out stragglers that would squash the rest."""
    low, high = np.quantile(values, [0.01, 0.99]).tolist()
    reach = (high - low) / 2 or math.inf
    return _with_margin(max(values.min(), low - reach), min(values.max(), high + reach))


def _with_margin(low: float, high: float) -> tuple[float, float]:
    margin = 0.08 * (high - low) if high - low > 1e-13 * abs(high) else max(1e-6 * abs(high), 1)
    return low - margin, high + margin


def curve_points(support: Support, low: float, high: float) -> Floats:
    """Return evenly spaced values of a support."""
    return _within(support, np.linspace(low, high, _POINTS))


def _within(support: Support, points: Floats) -> Floats:
    points = np.unique(np.round(points) if support == "count" else points)
    inside: Floats = points[~outside(support, points)]
    return inside


def histogram_edges(values: Floats, low: float, high: float) -> Floats:
    """Return bins that each hold equally many of the steps that the values were rounded to."""
    width = (high - low) / np.clip(1.5 * math.sqrt(len(values)), 8, _MOST_BINS)
    distinct = np.unique(values[(values >= low) & (values <= high)])
    step = float(np.median(np.diff(distinct))) if len(distinct) > 1 else width
    step = step if step > width / 10 else width
    width = max(round(width / step), 1) * step
    start = float(distinct[0]) - step / 2
    return start + width * np.arange(math.ceil((distinct[-1] - start) / width) + 1)


def is_graded(values: Floats, edges: Floats) -> bool:
    """Tell whether the values keep to a scale of even steps, one in the middle of each bin."""
    places = (values - edges[0]) / (edges[1] - edges[0]) % 1
    return len(edges) > _FEWEST_GRADES and bool((np.abs(places - 0.5) < 0.01).all())


def fitted_range(cells: list[Estimator]) -> tuple[float, float]:
    """Find where the cells' curves rise and fall, by probing all magnitudes and zooming in."""
    support, sizes = cells[0].support, np.geomspace(1e-12, 1e14, 27 * 8)
    # A narrow peak far from 0 may underflow at every probe, but the figures shown include a mean.
    hints = [each for cell in cells for each in cell.describe().values() if isinstance(each, float)]
    bounds = support if isinstance(support, tuple) else ()
    points = np.array([*-sizes, 0, *sizes, *hints, *bounds])
    points = _within(support, points[np.abs(points) <= sizes[-1]])
    for _ in range(_MOST_ZOOMS):
        spans = [span for cell in cells if (span := _moving_span(cell, points))]
        if not spans:
            return -1.0, 1.0
        low, high = min(span[0] for span in spans), max(span[2] for span in spans)
        if high - low > (points[-1] - points[0]) / 2:
            return _with_margin(low, high)
        peaks = np.clip([span[1] for span in spans], low, high)
        points = np.union1d(curve_points(support, low, high), peaks)
        if high - low < 1e-13 * max(abs(high), sizes[0]):
            break
    return _with_margin(high, high)  # A single step has no width to zoom to.


@quietly
def _moving_span(cell: Estimator, points: Floats) -> tuple[float, float, float] | None:
    """Return the start, peak and end of nearly all of a curve's movement, if it has any."""
    try:
        logs = cell.log_probabilities(points)
    except (ArithmeticError, ValueError) as error:
        raise DataError(
            f"{type(cell).__name__} failed in the search for a range to draw ({error!r}). "
            "Give plot_attribute the data, or the estimator a support."
        ) from error
    moved = np.abs(np.diff(np.exp(logs - logs.max()))).cumsum()
    if not len(moved) or not moved[-1] > 0:
        return None
    first, last = moved.searchsorted(moved[-1] * np.array([_TAIL, 1 - _TAIL]))
    return points[first], points[logs.argmax()], points[last + 1]
