"""The columns that `predict --explain` adds."""

import numpy as np

from nbframe.arrays import Array, Floats, Indexes
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.cli.predictions import number_cells
from nbframe.data import Instances
from nbframe.formats.csv.writer import column_cells, csv_cell
from nbframe.spellings import overrides

_DECIMALS = 6


class ReasonColumns:
    """The runner-up, the `most` largest reasons against it, and the rest of the log odds."""

    def __init__(self, model: NaiveBayes, most: int) -> None:
        self._model, self._used = model, model.distributions.keys()
        self._most = min(most, len(self._used))
        self._class_cells, self._name_cells = (
            np.array(list(map(csv_cell, names)), object) for names in (model.classes, self._used)
        )
        self.names = ["runner_up"]
        for place in range(1, self._most + 1):
            self.names += [f"reason_{place}", f"value_{place}", f"log_odds_{place}"]
        self.names += ["other_log_odds", "prior_log_odds"]

    def cells(self, chunk: Instances, predicted: Indexes) -> list[list[str]]:
        """Return the columns for a chunk of rows, given the index of each predicted class."""
        rivals, odds, prior = self._reasons(chunk, predicted)
        columns, rows, sizes = (
            [self._class_cells[rivals].tolist()],
            np.arange(len(chunk)),
            abs(odds),
        )
        for _ in range(self._most):
            leaders = sizes.argmax(axis=0)
            columns += [self._name_cells[leaders].tolist(), self._values(chunk, leaders).tolist()]
            columns.append(_rounded_cells(odds[leaders, rows]))
            sizes[leaders, rows], odds[leaders, rows] = -1, 0
        return [*columns, _rounded_cells(odds.sum(axis=0)), _rounded_cells(prior)]

    def _reasons(self, chunk: Instances, predicted: Indexes) -> tuple[Indexes, Floats, Floats]:
        model = self._model
        if not overrides(
            type(model), NaiveBayes, "explain", "combine", "distribution_for_instance"
        ):
            return model.evidence_for(chunk).reasons(predicted)
        explained = [model.explain({name: row[name] for name in self._used}) for row in chunk]
        by_name = [dict(each.ranked()) for each in explained]
        odds = [[own.get(name, 0.0) for own in by_name] for name in self._used]
        return (
            np.array([each.classes.index(each.runner_up) for each in explained], np.intp),
            np.array(odds).reshape(len(self._used), len(chunk)),
            np.array([each.prior_log_odds for each in explained]),
        )

    def _values(self, chunk: Instances, attributes: Indexes) -> Array:
        """Return each row's value of its own attribute, as a cell."""
        cells = np.empty(len(chunk), object)
        for index in np.flatnonzero(np.bincount(attributes)):
            name, rows = self._used[index], attributes == index
            cells[rows] = column_cells(chunk.header.attribute(name), chunk.column(name)[rows])
        return cells


def _rounded_cells(odds: Floats) -> list[str]:
    # Adding 0 turns -0 into 0.
    return number_cells(odds.round(_DECIMALS)[:, None] + 0.0)
