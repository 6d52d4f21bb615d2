"""What a model has learned of one attribute, drawn from its cells' probabilities alone."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes

from nbframe.arrays import Array, Floats, Indexes
from nbframe.classifier.binding import bind
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.classifier.scoring import quietly
from nbframe.data import Instances
from nbframe.errors import DataError, shown, suggestion
from nbframe.estimators.base import Estimator
from nbframe.estimators.support import outside
from nbframe.estimators.tables.batches import known_values
from nbframe.evaluation.holdout import actual_classes, in_memory
from nbframe.evaluation.metrics import ratio
from nbframe.report import canvas
from nbframe.report.ranges import curve_points, data_range, fitted_range, histogram_edges, is_graded

_MOST_ROWS = 50_000
_MOST_TEXTS = 2000
_MOST_LABELS = 12
_WITHIN_A_BIN = (np.arange(32) + 0.5) / 32


class _Column(NamedTuple):
    values: Array
    classes: Indexes
    weights: Floats


def plot_attribute(model: NaiveBayes, name: str, data: Instances | None = None) -> canvas.Plot:
    """Draw an attribute's fitted distribution in each class, over the data if it is given.

    Numbers and dates get curves; labels, and the words of a text, get bars. Among many classes,
    labels or words, it picks those that stand out most. Text needs `data`, to take words from.
    """
    if name not in (used := model.distributions.keys()):
        hint = suggestion(name, used)
        raise DataError(f"the model uses no attribute {shown(name)}.{hint}")
    cells, attribute = list(model.distributions[name]), model.header.attribute(name)
    if not cells:
        raise DataError("the model knows no class yet, so there is nothing to draw.")
    column = None if data is None else _column(model, name, in_memory(data, model))
    classes = [canvas.short(label, 18) for label in model.classes]
    figure, axes = canvas.new_plot(5.2, 3.1)
    if attribute.kind == "nominal":
        _draw_bars(axes, cells, classes, np.arange(len(attribute.labels)), attribute.labels, column)
    elif attribute.kind != "string":
        _draw_curves(axes, cells, classes, column, dates=attribute.kind == "date")
    elif column is None:
        raise DataError(f"{shown(name)} is text, so its plot needs data to take the words from.")
    else:
        words = _common_words(cells[0], column.values)
        _draw_bars(axes, cells, classes, np.array(words, object), words, None)
    canvas.set_title(axes, canvas.short(name, 40))
    return figure


def _column(model: NaiveBayes, name: str, data: Instances) -> _Column:
    """Return a sample of the attribute's known values, coded as the model codes them."""
    if len(data) > _MOST_ROWS:
        data = data[np.sort(np.random.default_rng(0).choice(len(data), _MOST_ROWS, replace=False))]
    with model.learner as learner:
        table, place = learner.matrix.places[name]
        part = bind(learner.schema, [learner.matrix.tables[table]], data)[0].parts[0]
    values = part.read(slice(place, place + 1))[0]
    classes = actual_classes(data, learner.schema.class_name, model.classes)[0]
    kept = (classes >= 0) & (classes < len(model.classes)) & (data.weights > 0)
    if (known := known_values(values)) is not None:
        kept &= known
    return _Column(values[kept], classes[kept], data.weights[kept])


def _common_words(cell: Estimator, texts: Array) -> list[str]:
    tokenize = getattr(cell, "tokenize", lambda text: [text])
    sample = texts[:: len(texts) // _MOST_TEXTS + 1]
    counts = Counter(word for text in sample for word in tokenize(text))
    return [word for word, _ in counts.most_common(_MOST_TEXTS)]


@quietly
def _fitted(cells: list[Estimator], values: Array) -> tuple[Floats, Floats]:
    """Return probabilities, classes by values, and how far each stands out from the classes'."""
    fitted = np.exp([cell.log_probabilities(values) for cell in cells])
    fitted[np.isinf(fitted)] = np.nan
    return fitted, np.nan_to_num((np.sqrt(fitted) - np.sqrt(fitted.mean(axis=0))) ** 2)


def _draw_bars(
    axes: Axes,
    cells: list[Estimator],
    classes: list[str],
    values: Array,
    labels: Sequence[str],
    column: _Column | None,
) -> None:
    fitted, contrast = _fitted(cells, values)
    colours, _ = canvas.class_colours(contrast.sum(axis=1))
    # Common words differ most in probability, but seldom say most about the class.
    telling = ratio(contrast.sum(axis=0), fitted.mean(axis=0) ** 0.5)
    kept = np.sort(np.argsort(-telling, kind="stable")[:_MOST_LABELS])
    height, entries, marks = 0.8 / len(colours), list[tuple[Any, str]](), []
    for position, (index, colour) in enumerate(colours.items()):
        rows = np.arange(len(kept)) - 0.4 + (position + 0.5) * height
        entries.append((axes.barh(rows, fitted[index, kept], height, color=colour), classes[index]))
        if column is not None:
            own = column.weights * (column.classes == index)
            counts = np.bincount(column.values.astype(np.intp), own, len(values))
            shares = ratio(counts[kept], own.sum())
            marks = [(axes.plot(shares, rows, "o", color=canvas.INK, ms=2.5)[0], "data")]
    canvas.label_rows(axes, [canvas.short(labels[index]) for index in kept])
    canvas.add_legend(axes, entries + marks)
    some = f" ({len(kept)} of {len(values):,} shown)" * (len(kept) < len(values))
    axes.set_xlabel(f"Probability in the class{some}")
    axes.locator_params(axis="x", nbins=4)


def _draw_curves(
    axes: Axes, cells: list[Estimator], classes: list[str], column: _Column | None, dates: bool
) -> None:
    def placed(values: Floats) -> Array:
        return values.astype(np.int64).astype("datetime64[ms]") if dates else values

    support = cells[0].support
    if column is not None and not len(column.values):
        column = None
    low, high = fitted_range(cells) if column is None else data_range(column.values)
    is_density = cells[0].normalized and support not in (None, "count")
    axes.set_ylabel("Density" if is_density else "Probability" if support == "count" else "Score")
    edges = np.zeros(0) if column is None else histogram_edges(column.values, low, high)
    if is_density and column is not None and is_graded(column.values, edges):
        # A kernel has a spike at each step, and a row of spikes hides the shape.
        fine = edges[:-1, None] + np.diff(edges)[:, None] * _WITHIN_A_BIN
        points, inside = fine.mean(axis=1), ~outside(support, fine)
        on_steps = np.zeros((2, len(cells), *fine.shape))
        on_steps[:, :, inside] = _fitted(cells, fine[inside])
        fitted, contrast = on_steps.mean(axis=3)
        axes.set_ylabel("Density, averaged over each step")
    else:
        points = curve_points(support, low, high)
        fitted, contrast = _fitted(cells, points)
    colours, pale = canvas.class_colours(contrast.sum(axis=1))
    curves = {index: (placed(points), fitted[index]) for index in [*colours, *pale]}
    canvas.add_legend(axes, canvas.draw_curves(axes, curves, colours, classes))
    if column is not None:
        # A score has no scale in common with the data's density.
        alike = cells[0].normalized and support is not None
        behind = axes if alike else axes.inset_axes((0, 0, 1, 1), sharex=axes, zorder=0)
        behind.axison = alike
        for index, colour in colours.items():
            own = column.weights * (column.classes == index)
            heights = ratio(np.histogram(column.values, edges, weights=own)[0], own.sum())
            heights = np.nan_to_num(heights / np.diff(edges))
            behind.stairs(heights, placed(edges), fill=True, color=colour, alpha=0.18, lw=0)
    axes.set_ylim(bottom=0)
    axes.set_xlim(*placed(np.array([low, high])))
    if dates:
        axes.tick_params(axis="x", labelrotation=25)
        axes.set_yticks([])  # A density for each millisecond means nothing to a reader.
    else:
        axes.locator_params(axis="x", nbins=6)
