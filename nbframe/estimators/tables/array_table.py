"""The table of an `ArrayEstimator`: it joins a family's formulas to its statistics."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from nbframe.arrays import ALL, Array, Floats, Indexes, Mask, everywhere
from nbframe.data import Attribute
from nbframe.estimators.base import Estimator
from nbframe.estimators.statistics.base import CellStatistics, ColumnStatistics, Pairing, Statistics
from nbframe.estimators.statistics.batches import Batch, DenseBatch, filled
from nbframe.estimators.statistics.label_counts import LabelCounts
from nbframe.estimators.tables import failures, few_rows, figures
from nbframe.estimators.tables.table import Table

_MOST_QUEUED = 1024


class ArrayTable(Table):
    """Learning adds to the statistics. Scoring turns them into parameters, then into densities.

    Whatever is derived from the statistics is kept in `cache`, until `changing` clears it.
    """

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self._statistics: Statistics = estimator.statistics(estimator)
        self.cache: dict[Any, Any] = {}
        self.learns_zeros = self._statistics.learns_zeros
        self.by_cell = isinstance(self._statistics, CellStatistics)
        self.works_by_column = isinstance(self._statistics, ColumnStatistics)
        self._queue: list[tuple[int, int, float, float]] = []
        self._is_built_in = self.by_cell and type(estimator).__module__.startswith("nbframe.")
        #: False once every attribute has enough values, for as long as it only learns more.
        self.may_have_few_rows = self.is_cautious = self.by_cell and estimator.cautious

    @property
    def statistics(self) -> Any:
        """The statistics, to read."""
        if self._queue:
            self._learn_queue()
        return self._statistics

    def changing(self) -> Any:
        """Return the statistics, to change."""
        self.cache = {}
        return self.statistics

    def shrinking(self) -> Any:
        """Return the statistics, for a change that may leave an attribute with few values."""
        self.may_have_few_rows = self.is_cautious
        return self.changing()

    # Learning

    def learn_row(self, values: Array, class_index: int, weight: float) -> None:
        self.cache = {}
        try:
            self.statistics.learn_row(values, class_index, weight)
        except Exception as error:
            raise failures.formula_raised(self, error, failures.HALF_LEARNED) from error

    def learn(self, batch: Batch) -> None:
        try:
            self.changing().learn(batch)
        except Exception as error:
            raise failures.formula_raised(self, error, failures.HALF_LEARNED) from error

    def queue(self, attribute: int, class_index: int, value: float, weight: float) -> None:
        """Take one cell's number. Such numbers are learned together, before the next use."""
        self.cache = {}
        self._queue.append((attribute, class_index, value, weight))
        if len(self._queue) >= _MOST_QUEUED:
            self._learn_queue()

    def _learn_queue(self) -> None:
        attributes, classes, values, weights = map(np.array, zip(*self._queue, strict=True))
        self._queue = []
        span = slice(attributes.min(), attributes.max() + 1)
        rows = np.full((span.stop - span.start, len(values)), np.nan)
        rows[attributes - span.start, np.arange(len(values))] = values
        self.learn(DenseBatch(span, rows, classes, weights * 1.0, self.shape[0], self.stand_in))

    # Scoring

    def parameters(self, attribute: int | None = None) -> tuple[Any, ...]:
        """Return the parameters of all cells, or of one attribute if statistics are by column."""
        if (parameters := self.cache.get(attribute)) is None:
            parameters = self.cache[attribute] = self.derive(self.seen(attribute))
        return parameters

    def seen(self, attribute: int | None) -> Any:
        """Return what the family is given for those parameters."""
        return self.statistics if attribute is None else self.statistics.columns[attribute]

    def figures(self, attribute: int) -> dict[str, Any]:
        """Return the family's figures for one attribute, if statistics are by column."""
        return dict(self.estimator.figures(self.seen(attribute), *self.parameters(attribute)))

    def derive(self, seen: Any) -> tuple[Any, ...]:
        """Call the family's `parameters`, which may return a single one without a tuple."""
        parameters = self.estimator.parameters(seen)
        return parameters if isinstance(parameters, tuple) else (parameters,)

    def log_probabilities(self, attributes: Indexes, values: Array) -> Floats:
        try:
            logs = self._formula_on(self.estimator.log_density, attributes, values)
        except Exception as error:
            raise failures.formula_raised(self, error) from error
        if self.may_have_few_rows and (margins := self.margins()) is not None:
            own = margins if attributes is self.indexes else margins.take(attributes, axis=1)
            logs = few_rows.limited(logs, own)
        return logs if self._is_built_in else self.checked(logs, attributes, values)

    def margins(self) -> Floats | None:
        """Return `few_rows.margins_of` the cells, or None if there is no limit."""
        if self.may_have_few_rows and few_rows.has_enough(self.statistics.weight):
            self.may_have_few_rows = False
        return few_rows.margins_of(self.statistics.weight) if self.may_have_few_rows else None

    def probabilities(self, attributes: Indexes, values: Array) -> Floats:
        if self.margins() is not None:
            return np.exp(self.log_probabilities(attributes, values))
        try:
            return self._formula_on(self.estimator.density, attributes, values)
        except Exception as error:
            raise failures.formula_raised(self, error) from error

    def checked(self, logs: Floats, attributes: Indexes, values: Array) -> Floats:
        """Return log probabilities, or raise `EstimatorError` if one is NaN or infinitely large."""
        if not everywhere(logs < np.inf):
            raise failures.impossible(self, logs, attributes, values, log=True)
        return logs

    def _formula_on(
        self, formula: Callable[..., Floats], attributes: Indexes, values: Array
    ) -> Floats:
        """Call a formula on the values, with the parameters that go with them."""
        if self.by_cell:
            parameters = self.parameters()
            if attributes is not self.indexes:
                parameters = tuple(self._of(attributes, each) for each in parameters)
            return formula(values, *parameters)
        if self.works_by_column:
            return self.by_attribute(
                lambda attribute, own: formula(own, *self.parameters(attribute)), attributes, values
            )
        return formula(values, *self.derive(self.statistics.seen(attributes, values)))

    def _of(self, attributes: Indexes, parameter: Floats) -> Floats:
        if np.shape(parameter) != self.shape:  # All classes may share a parameter.
            parameter = np.broadcast_to(parameter, self.shape)
        return parameter.take(attributes, axis=1)

    def log_terms(self, attributes: Indexes, values: Array) -> Floats:
        if (usable := self.usable(values)) is None:
            return self.log_probabilities(attributes, values)
        if not self.by_cell:
            return super().log_terms(attributes, values)
        return self.terms_by_stand_ins(attributes, values, usable)

    def terms_by_stand_ins(self, attributes: Indexes, values: Array, usable: Mask | None) -> Floats:
        """Score stand-ins and drop the results: faster than picking out the other values."""
        if usable is None:
            return self.log_probabilities(attributes, values)
        logs = self.log_probabilities(attributes, self.with_stand_ins(values, usable))
        return np.where(usable, logs, 0.0)

    def with_stand_ins(self, values: Floats, usable: Mask | None) -> Floats:
        """Replace the values that are not usable by one on which the formulas do not fail."""
        if usable is not None and self.restricted:
            return np.where(usable, values, self.stand_in)
        return filled(values, usable, self.stand_in)

    # The rest is passed on to the statistics.

    def cell(self, attribute: int, class_index: int) -> Estimator:
        cell: Estimator = self.estimator._as_cell(self, attribute, class_index)
        return cell

    def describe(self, attribute: int) -> dict[Any, Any]:
        return figures.figures_by_class(self, attribute)

    def grow(
        self,
        attributes: Sequence[Attribute] = (),
        templates: Sequence[Estimator] = (),
        classes: Sequence[str] = (),
    ) -> None:
        statistics = self.shrinking()
        super().grow(attributes, templates, classes)
        statistics.resize(len(self.classes), self.label_counts)

    def set_label_count(self, attribute: int, count: int) -> None:
        if isinstance(statistics := self.changing(), LabelCounts):
            statistics.add_labels(attribute, count)
        else:
            super().set_label_count(attribute, count)

    def merge(self, other: "ArrayTable", pairing: Pairing) -> None:
        self.shrinking().merge(other.statistics, pairing)

    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        self.shrinking().scale(factor, classes, span)

    def get_state(self) -> dict[str, Any]:
        state: dict[str, Any] = self.statistics.get_state()
        return state

    def set_state(self, state: dict[str, Any]) -> None:
        self.shrinking().set_state(state)
