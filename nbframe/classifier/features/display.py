"""A model's matrix as a table of text."""

from itertools import islice, zip_longest
from typing import Any

import numpy as np

from nbframe.arrays import ignore_float_errors
from nbframe.classifier.features.words import table_of_terms, top_words
from nbframe.classifier.learning.auto_half_life import HALF_LIVES
from nbframe.classifier.state import ModelState
from nbframe.text import aligned, counted, html_table, value_text

# A distribution's own figures, such as its mean and deviation, are never cut.
_FEWEST_FIGURES = 6
_TOP_WORDS = 10
# How many attributes, and labels or words of each, to try in turn on a screen.
_SIZES = (None, 20, 12, 10, 8, 6, 5, 4, 3, 2, 1)


def text(state: ModelState, most: int | None) -> str:
    """Return the title and the matrix, with at `most` this many attributes and labels."""
    with state.lock:
        return f"{title(state)}\n\n{aligned(_matrix_rows(state, most))}"


def fit_to_screen(model: Any, width: int, height: int) -> str:
    """Return as much of `text` as fits a screen: the first attributes, and the first classes."""
    with (state := model._state).lock:
        for most in _SIZES:
            if len(rows := _matrix_rows(state, most)) + 4 <= height:
                break
        widths = np.zeros(len(rows[0]), int)
        for row in rows:
            if len(row) > 1:
                widths = np.maximum(widths, [len(cell) + 2 for cell in row])
        columns = max(int((widths.cumsum() - 2 <= width).sum()), 3)
        rows = [row[:columns] for row in rows]
        if len(widths) > columns:
            rows += [[], [f"... and {len(widths) - columns} more classes"]]
        return f"{title(state)}\n\n{aligned(rows)}"


def html(state: ModelState, most: int | None) -> str:
    """Return the content of `text` as an HTML table."""
    with state.lock:
        heading, *rows = _matrix_rows(state, most)
        return html_table([[title(state), *heading[1:]], *rows])


def title(state: ModelState) -> str:
    """Say what the model predicts, and from how many attributes and rows."""
    with state.lock:
        matrix, options = state.matrix, state.options
        rows = value_text(matrix.class_table.class_weights.sum())
        line = f"Naive Bayes for class {state.schema.class_name!r}: "
        line += f"{counted(len(matrix.places), 'attribute')}, {rows} rows"
        if options.half_life == "auto":
            line += f", half-life auto (now {HALF_LIVES[state.memory.matrices.index(matrix)]:g})"
        elif options.half_life:
            line += f", half-life {options.half_life:g}"
        return line + (f"; ignores {', '.join(options.ignore)}" if options.ignore else "")


@ignore_float_errors
def _matrix_rows(state: ModelState, most: int | None) -> list[list[str]]:
    """List the prior, then each attribute's figures by class."""
    matrix = state.matrix
    weights = matrix.class_table.class_weights
    rows = [["", *matrix.classes], ["prior", *map(value_text, matrix.class_table.shares(weights))]]
    rows.append(["rows", *map(value_text, weights)])
    for name in islice(matrix.places, most):
        (table, attribute), labels = matrix.find(name), list(state.schema.labels.get(name, ()))
        about = type(table.estimator).__name__
        if (weight := state.attribute_weights.get(name)) is not None:
            about += f", weight {weight:.3f}"
        rows += [[], [f"{name} ({about})"]]
        figures = table.describe(attribute)
        limit = most if labels or most is None else max(most, _FEWEST_FIGURES)
        keys = list(figures)
        if limit and len(keys) > limit:
            keys = (_most_informative_first(figures) if labels else keys)[:limit]
        for key in keys:
            label = labels[key] if isinstance(key, int) and key < len(labels) else key
            rows.append([f"  {value_text(label)}", *map(value_text, figures[key])])
        if len(figures) > len(keys):
            rows.append([f"  ... and {len(figures) - len(keys)} more"])
        if table_of_terms(table):
            rows += _word_rows(top_words(state, name, min(most or _TOP_WORDS, _TOP_WORDS)))
    if most is not None and len(matrix.places) > most:
        rows += [[], [f"... and {len(matrix.places) - most} more attributes"]]
    return rows


def _word_rows(by_class: dict[str, list[str]]) -> list[list[str]]:
    places = enumerate(zip_longest(*by_class.values(), fillvalue=""), 1)
    return [[f"  top word {place}", *map(value_text, words)] for place, words in places]


def _most_informative_first(figures: dict[Any, Any]) -> list[Any]:
    """If the figures are counts by label, sort the labels by their mutual information."""
    keys = list(figures)
    if not all(isinstance(key, int) for key in keys):
        return keys
    counts = np.array(list(figures.values()))
    if counts.dtype.kind not in "fi":
        return keys
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    information = np.nansum(counts * np.log(counts / expected), axis=1)
    return [keys[index] for index in np.argsort(-information, kind="stable")]
