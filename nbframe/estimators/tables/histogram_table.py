"""The table of a family on `Histogram`: it scores attributes of similar size together."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from nbframe.arrays import TILE, Array, Floats, Indexes, groups, ignore_float_errors
from nbframe.estimators.statistics.histogram import Histogram
from nbframe.estimators.statistics.value_counts import Bins, similar_sizes
from nbframe.estimators.tables.array_table import ArrayTable

#: With its usual buffer, numpy copies what it broadcasts along a histogram, which doubles the time.
#: The setting lasts until the enclosing `ignore_float_errors` ends.
SMALL_BUFFER = 256
#: Which of the attributes in question, and their parameters.
Group = tuple[Indexes, tuple[Any, ...]]


class HistogramTable(ArrayTable):
    """Its formulas take values as attributes by rows, for one group of attributes at a time."""

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.works_by_column = True
        #: The groups of all attributes, with their places in the bins that have these values.
        self._layout: tuple[Floats | None, list[tuple[Indexes, Any]]] = None, []

    def seen(self, attribute: int | None) -> Any:
        return self.statistics.bins.of(np.array([attribute]))

    @ignore_float_errors
    def log_terms(self, attributes: Indexes, values: Array) -> Floats:
        if attributes is self.indexes:  # One row, whose groups then stay the same.
            np.setbufsize(SMALL_BUFFER)
            return self.terms_by_stand_ins(attributes, values, self.usable(values))
        return super().log_terms(attributes, values)

    def figures(self, attribute: int) -> dict[str, Any]:
        """Return the family's figures for one attribute, each by class."""

        def by_class(figure: Any) -> Any:
            if isinstance(figure, dict):
                return {name: by_class(each) for name, each in figure.items()}
            return np.broadcast_to(figure, (len(self.classes), 1))[:, 0]

        return dict(by_class(super().figures(attribute)))

    def score_each(self, states: list[Bins], attributes: Indexes, values: Floats) -> Floats:
        """Score each row, of these attributes by rows, by its own earlier state of the table."""
        bins, x = Bins.joined(states), values.T.reshape(-1, 1)
        every = (attributes + len(self.indexes) * np.arange(len(states))[:, None]).ravel()
        logs = self._score(self.estimator.log_density, self._derived(bins, every), x)
        return logs.reshape(len(logs), *values.shape[::-1]).swapaxes(1, 2)

    def _formula_on(
        self, formula: Callable[..., Floats], attributes: Indexes, values: Array
    ) -> Floats:
        if values.ndim == 2:
            return self._score(formula, self._groups(attributes[:, 0]), values)
        if attributes is self.indexes:
            return self._score(formula, self._groups(attributes), values[:, None])[:, :, 0]
        answers = np.empty((len(self.classes), len(values)))
        for own, places in _rectangles(attributes):
            answers[:, places] = self._score(formula, self._groups(own), values[places])
        return answers

    def _score(self, formula: Callable[..., Floats], parts: Iterable[Group], x: Floats) -> Floats:
        answers = np.empty((len(self.classes), *x.shape))
        for members, parameters in parts:
            if len(members) == len(x):
                answers[:] = formula(x, *parameters)
            else:
                answers[:, members] = formula(x[members], *parameters)
        return answers

    def _groups(self, attributes: Indexes) -> Iterable[Group]:
        """Group attributes, given in order. The parameters of one, and of all, are kept."""
        bins = self.statistics.bins
        if len(attributes) == 1:
            return [(np.arange(1), self.parameters(int(attributes[0])))]
        if len(attributes) < len(self.indexes):
            return self._derived(bins, attributes)
        if "groups" not in self.cache:
            if self._layout[0] is not bins.values:
                members = similar_sizes(bins.sizes, self._room)
                self._layout = bins.values, [(own, bins.places(own)) for own in members]
            self.cache["groups"] = [
                (own, self.derive(bins.of(own, places))) for own, places in self._layout[1]
            ]
        kept: list[Group] = self.cache["groups"]
        return kept

    def _derived(self, bins: Bins, attributes: Indexes) -> Iterator[Group]:
        for members in similar_sizes(bins.sizes[attributes], self._room):
            yield members, self.derive(bins.of(attributes[members]))

    @property
    def _room(self) -> int:
        """How many bins a group may have."""
        return min(TILE // 4, 16 * TILE // max(len(self.classes), 1))


def array_table(estimator: Any) -> ArrayTable:
    """Return an empty table of the kind that a family's statistics need."""
    kind = HistogramTable if issubclass(estimator.statistics, Histogram) else ArrayTable
    return kind(estimator)


def _rectangles(attributes: Indexes) -> Iterator[tuple[Indexes, Indexes]]:
    """Yield attributes that occur about equally often, with their places: attributes by any.

    An attribute with fewer places repeats its last one.
    """
    order, counts = attributes.argsort(kind="stable"), np.bincount(attributes)
    present, ends = np.flatnonzero(counts), counts.cumsum()
    for _, members in groups(np.ceil(4 * np.log2(counts[present])).astype(np.intp)):
        own = present[members]
        places = (ends - counts)[own, None] + np.arange(counts[own].max())
        yield own, order[np.minimum(places, ends[own, None] - 1)]
