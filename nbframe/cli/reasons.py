"""The columns that `predict --explain` adds."""

import numpy as np

from nbframe.arrays import Floats, Indexes
from nbframe.classifier.features.reasons import (
    Words,
    reasons_for,
    reasons_row_by_row,
    text_attributes,
)
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.cli.predictions import label_cells, number_cells
from nbframe.data import Instances
from nbframe.formats.csv.writer import column_cells, csv_cell
from nbframe.spellings import overrides

_DECIMALS = 6


class ReasonColumns:
    """The runner-up, the `most` largest reasons against it, and the rest of the log odds."""

    def __init__(self, model: NaiveBayes, most: int) -> None:
        self._model, self._attributes = model, model.distributions.keys()
        self._most = min(most, len(self._attributes))
        self._has_words = bool(text_attributes(model))
        self._class_cells, self._name_cells = (
            label_cells(model.classes),
            label_cells(self._attributes),
        )
        per_reason = ["reason", "value", "log_odds", *["words"] * self._has_words]
        numbered = [f"{name}_{i + 1}" for i in range(self._most) for name in per_reason]
        self.names = ["runner_up", *numbered, "other_log_odds", "prior_log_odds"]

    def cells(self, chunk: Instances, probabilities: Floats, predicted: Indexes) -> list[list[str]]:
        """Return the columns for a chunk of rows, given what was predicted for them."""
        model = self._model
        rivals, odds, prior_odds, words = (
            reasons_row_by_row(model, chunk)
            if overrides(type(model), NaiveBayes, "explain", "combine", "distribution_for_instance")
            else reasons_for(model, chunk, probabilities, predicted)
        )
        columns = [self._class_cells[rivals].tolist()]
        rows, sizes = np.arange(len(chunk)), abs(odds)
        for _ in range(self._most):
            largest = sizes.argmax(axis=0)
            values, word_cells = np.full((2, len(chunk)), "", object)
            for index in np.flatnonzero(np.bincount(largest)):
                name, own = self._attributes[index], np.flatnonzero(largest == index)
                if name not in chunk.header.positions:  # A model that adds attributes allows this.
                    continue
                values[own] = column_cells(chunk.header.attribute(name), chunk.column(name)[own])
                if name in words:
                    word_cells[own] = [_words_cell(words[name][row]) for row in own.tolist()]
            columns += [self._name_cells[largest].tolist(), values.tolist()]
            columns.append(_rounded_cells(odds[largest, rows]))
            if self._has_words:
                columns.append(word_cells.tolist())
            sizes[largest, rows], odds[largest, rows] = -1, 0
        return [*columns, _rounded_cells(odds.sum(axis=0)), _rounded_cells(prior_odds)]


def _words_cell(words: Words) -> str:
    text = "; ".join([f"{term} ({odds:+z.2f})" for term, odds in words])
    return csv_cell(text) if text else ""


def _rounded_cells(odds: Floats) -> list[str]:
    # Adding 0 turns -0 into 0.
    return number_cells(odds.round(_DECIMALS)[:, None] + 0.0)
