"""Plot what a model has learned about one attribute, using only its cells' probabilities."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from nbframe.arrays import Array, Floats, Indexes, ignore_float_errors, known_values
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.data import Instances
from nbframe.data.label_index import actual_classes
from nbframe.errors import DataError, shown, suggestion
from nbframe.estimators.base import Estimator
from nbframe.estimators.binned import BinnedEstimator
from nbframe.estimators.mdl import MDLEstimator
from nbframe.estimators.support import outside
from nbframe.evaluation.holdout import in_memory
from nbframe.evaluation.metrics import ratio
from nbframe.report.canvas import (
    INK,
    Plot,
    add_legend,
    class_colours,
    draw_curves,
    new_plot,
    set_title,
    set_y_labels,
    shortened,
)
from nbframe.report.date_axis import date_positions, set_date_ticks, within_calendar
from nbframe.report.ranges import (
    curve_points,
    data_range,
    fitted_range,
    histogram_edges,
    is_evenly_stepped,
)

_MOST_ROWS = 50_000
_MOST_TEXTS, _COMMON_WORDS = 2000, 500
_MOST_LABELS = 12
_POINTS_OVER_BINS = 4000
_POSITIONS_IN_A_BIN = (np.arange(32) + 0.5) / 32


class _Sample(NamedTuple):
    values: Array
    classes: Indexes
    weights: Floats


def plot_attribute(model: NaiveBayes, name: str, data: Instances | None = None) -> Plot:
    """Draw an attribute's fitted distribution in each class, over the data if it is given.

    `model` is a built model, and `name` is one of its attributes. Numbers and dates are drawn as
    curves. Labels are drawn as bars, and so is the evidence of a text's common words. If there are
    many classes, labels or words, the most distinctive are shown.

    Return a matplotlib figure. Raise `DataError` if the model does not use the attribute, if it
    has no classes, or if the attribute is text and there is no `data` to take words from.
    """
    if name not in (used := model.distributions.keys()):
        hint = suggestion(name, used)
        raise DataError(f"the model uses no attribute {shown(name)}.{hint}")
    cells, attribute = list(model.distributions[name]), model.header.attribute(name)
    if not cells:
        raise DataError("the model knows no class yet, so there is nothing to draw.")
    sample = None if data is None else _sample_of(model, name, in_memory(data, model))
    classes = [shortened(label, 18) for label in model.classes]
    figure, axes = new_plot(5.2, 3.1)
    if attribute.kind == "nominal":
        _draw_labels(axes, cells, classes, attribute.labels, sample)
    elif attribute.kind != "string":
        _draw_curves(axes, cells, classes, sample, dates=attribute.kind == "date")
    elif sample is None:
        raise DataError(f"{shown(name)} is text, so its plot needs data to take the words from.")
    else:
        _draw_words(axes, cells, classes, sample.values)
    set_title(axes, shortened(name, 40))
    return figure


def _sample_of(model: NaiveBayes, name: str, data: Instances) -> _Sample:
    """Return a sample of the attribute's known values, encoded as in the model."""
    if len(data) > _MOST_ROWS:
        data = data[np.sort(np.random.default_rng(0).choice(len(data), _MOST_ROWS, replace=False))]
    values = model.evidence_for(data).values(name)
    classes = actual_classes(data, model.class_name, model.classes)[0]
    kept = (classes >= 0) & (classes < len(model.classes)) & (data.weights > 0)
    if (known := known_values(values)) is not None:
        kept &= known
    return _Sample(values[kept], classes[kept], data.weights[kept])


@ignore_float_errors
def _probabilities_and_contrast(cells: list[Estimator], values: Array) -> tuple[Floats, Floats]:
    """Return the probabilities, classes by values, and each one's distance from the class mean."""
    fitted = np.exp([cell.log_probabilities(values) for cell in cells])
    fitted[np.isinf(fitted)] = np.nan
    return fitted, np.nan_to_num((np.sqrt(fitted) - np.sqrt(fitted.mean(axis=0))) ** 2)


def _draw_labels(
    axes: Axes,
    cells: list[Estimator],
    classes: list[str],
    labels: Sequence[str],
    sample: _Sample | None,
) -> None:
    fitted, contrast = _probabilities_and_contrast(cells, np.arange(len(labels)))
    colours, _ = class_colours(contrast.sum(axis=1))
    # Common labels differ most in probability, but are rarely the most informative.
    informativeness = ratio(contrast.sum(axis=0), fitted.mean(axis=0) ** 0.5)
    kept = np.sort(np.argsort(-informativeness, kind="stable")[:_MOST_LABELS])
    height, entries, marks = 0.8 / len(colours), list[tuple[Any, str]](), []
    for position, (index, colour) in enumerate(colours.items()):
        bar_positions = np.arange(len(kept)) - 0.4 + (position + 0.5) * height
        entries.append(
            (axes.barh(bar_positions, fitted[index, kept], height, color=colour), classes[index])
        )
        if sample is not None:
            class_weights = sample.weights * (sample.classes == index)
            counts = np.bincount(sample.values.astype(np.intp), class_weights, len(labels))
            shares = ratio(counts[kept], class_weights.sum())
            marks = [(axes.plot(shares, bar_positions, "o", color=INK, ms=2.5)[0], "data")]
    set_y_labels(axes, [shortened(labels[index]) for index in kept])
    add_legend(axes, entries + marks)
    remark = f" ({len(kept)} of {len(labels):,} shown)" * (len(kept) < len(labels))
    axes.set_xlabel(f"Probability in the class{remark}")
    axes.locator_params(axis="x", nbins=4)


@ignore_float_errors
def _draw_words(axes: Axes, cells: list[Estimator], classes: list[str], texts: Array) -> None:
    """Draw log odds, because a text estimator's scores need not be probabilities."""
    tokenize = getattr(cells[0], "tokenize", lambda text: [text])
    counts = Counter(w for text in texts[:: len(texts) // _MOST_TEXTS + 1] for w in tokenize(text))
    words = np.array([word for word, _ in counts.most_common(_COMMON_WORDS)], object)
    logs = np.array([cell.log_probabilities(words) for cell in cells])
    margins = np.nan_to_num(logs - np.sort(logs, axis=0)[-2:][0], posinf=0).clip(0)
    colours, _ = class_colours(margins.sum(axis=1))
    names, entries = list[str](), []
    for index, colour in colours.items():
        kept = np.argsort(-margins[index], kind="stable")[: _MOST_LABELS // len(colours)]
        if len(kept := kept[margins[index, kept] > 0]):
            bars = axes.barh(len(names) + np.arange(len(kept)), margins[index, kept], color=colour)
            entries.append((bars, classes[index]))
            names += map(shortened, words[kept])
    set_y_labels(axes, names)
    add_legend(axes, entries)
    axes.set_xlabel("Log odds of common words, against the next class")


def _bin_densities(
    cells: list[Estimator], low: float, high: float
) -> tuple[Floats, Floats, Floats]:
    """Divide each bin's probability by its width. Open-ended bins end at `low` and `high`."""
    step = (high - low) / _POINTS_OVER_BINS
    points = low + step * (np.arange(_POINTS_OVER_BINS) + 0.5)
    fitted, contrast = _probabilities_and_contrast(cells, points)
    cell = cells[0]
    # MDL cuts only where the classes' shares change. Fixed bins may be equal to their neighbours.
    marks = cell.transform(points)[None] if isinstance(cell, BinnedEstimator) else fitted
    bins = np.append(0, np.diff(marks).any(axis=0).cumsum())
    widths = getattr(cell, "width", None) or step * np.bincount(bins)[bins]
    return points, fitted / widths, contrast / widths


def _draw_curves(
    axes: Axes, cells: list[Estimator], classes: list[str], sample: _Sample | None, dates: bool
) -> None:
    def x_positions(values: Floats) -> Array:
        return date_positions(values) if dates else values

    support = cells[0].support
    if sample is not None and not len(sample.values):
        sample = None
    low, high = fitted_range(cells) if sample is None else data_range(sample.values)
    if dates:
        low, high = within_calendar(low, high)
    has_bins = isinstance(cells[0], BinnedEstimator | MDLEstimator)
    is_density = has_bins or (cells[0].normalized and support not in (None, "count"))
    axes.set_ylabel("Density" if is_density else "Probability" if support == "count" else "Score")
    edges = np.zeros(0) if sample is None else histogram_edges(sample.values, low, high)
    if has_bins:
        ends = (low, high) if sample is None else (edges[0], edges[-1])
        points, fitted, contrast = _bin_densities(cells, *ends)
    elif is_density and sample is not None and is_evenly_stepped(sample.values, edges):
        # On rounded data, a kernel density has a spike at each value. Averaging shows the shape.
        fine = edges[:-1, None] + np.diff(edges)[:, None] * _POSITIONS_IN_A_BIN
        points, inside = fine.mean(axis=1), ~outside(support, fine)
        on_steps = np.zeros((2, len(cells), *fine.shape))
        on_steps[:, :, inside] = _probabilities_and_contrast(cells, fine[inside])
        fitted, contrast = on_steps.mean(axis=3)
        axes.set_ylabel("Density, averaged over each step")
    else:
        points = curve_points(support, low, high)
        fitted, contrast = _probabilities_and_contrast(cells, points)
    colours, pale = class_colours(contrast.sum(axis=1))
    curves = {index: (x_positions(points), fitted[index]) for index in [*colours, *pale]}
    add_legend(axes, draw_curves(axes, curves, colours, classes))
    if sample is not None:
        # A score is not a density, so the histogram needs a y axis of its own.
        same_scale = has_bins or (cells[0].normalized and support is not None)
        histogram_axes = (
            axes if same_scale else axes.inset_axes((0, 0, 1, 1), sharex=axes, zorder=0)
        )
        histogram_axes.axison = same_scale
        for index, colour in colours.items():
            class_weights = sample.weights * (sample.classes == index)
            heights = ratio(
                np.histogram(sample.values, edges, weights=class_weights)[0], class_weights.sum()
            )
            heights = np.nan_to_num(heights / np.diff(edges))
            histogram_axes.stairs(
                heights, x_positions(edges), fill=True, color=colour, alpha=0.18, lw=0
            )
    axes.set_ylim(bottom=0)
    if dates:
        set_date_ticks(axes, low, high)
        axes.set_yticks([])  # A density per millisecond is not useful to a reader.
    else:
        axes.locator_params(axis="x", nbins=6)
    axes.set_xlim(*x_positions(np.array([low, high])))
