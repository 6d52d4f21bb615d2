"""Single rows of word counts, in a time that does not grow with the vocabulary.

Under the multinomial estimator each word is an attribute, so a row usually costs a pass over all
of them, and a new word copies the table. While only such rows come, the totals are kept here
instead. Any other use of the model first puts them back.
"""

from collections.abc import Mapping
from typing import Any, cast

import numpy as np

from nbframe.arrays import Floats, ignore_float_errors, padded
from nbframe.classifier import limits, scoring
from nbframe.classifier.learning.memory import Memory
from nbframe.classifier.schema import Schema
from nbframe.classifier.state import ModelState
from nbframe.data.attribute import numeric_attributes
from nbframe.estimators.multinomial import MultinomialEstimator
from nbframe.estimators.statistics.counts import NEGLIGIBLE
from nbframe.estimators.support import LARGEST
from nbframe.estimators.tables.array_table import ArrayTable
from nbframe.interrupts import uninterrupted

_NUMBERS = frozenset([int, float, np.int64, np.float64])


def suits(model: Any) -> bool:
    """Tell whether a model's settings allow `learn` and `distribution`."""
    options = model.options
    others = options.estimators, options.ignore, options.attribute_weights, options.half_life
    is_multinomial = type(options.numeric) is MultinomialEstimator
    return is_multinomial and not any(others) and not model._overridden


def learn(model: Any, row: Mapping[str, Any], label: str, weight: Any) -> bool:
    """Learn a row of counts in a known class. Return False if it needs `update_classifier`."""
    if type(weight) not in _NUMBERS or not NEGLIGIBLE < weight <= LARGEST:
        return False
    with (state := model._state).lock:
        if bag := _bag_for(state, row):
            bag.learn(row, label, weight)
        return bag is not None


def distribution(model: Any, row: Mapping[str, Any]) -> Floats | None:
    """Predict a row of counts. Return None if it needs `distribution_for_instance`."""
    with (state := model._state).lock:
        bag = _bag_for(state, row)
        return bag.distribution(row) if bag else None


class _Bag:
    """The totals of a model's only table: words by classes, with room for more words."""

    def __init__(self, state: ModelState) -> None:
        self.matrix, self.schema = state.matrix, state.schema
        self.table = cast(ArrayTable, self.matrix.tables[0])
        self.indexes = {each.name: index for index, each in enumerate(self.table.attributes)}
        self.totals: Floats = self.table.statistics.total.T.copy()
        self.sizes = self.totals.sum(axis=0)

    @uninterrupted
    def learn(self, row: Mapping[str, Any], label: str, weight: float) -> None:
        indexes, class_index = self.indexes, self.schema.classes[label]
        if new := [word for word in row if word not in indexes]:
            words, classes = len(indexes) + len(new), len(self.sizes)
            limits.check_size(self.schema.class_name, classes, words)
            if words > len(self.totals):
                self.totals = padded(self.totals, (2 * words, classes))
            indexes.update(zip(new, range(len(indexes), words), strict=True))
        amounts = np.fromiter(row.values(), float, len(row)) * weight
        self.totals[[indexes[word] for word in row], class_index] += amounts
        self.sizes[class_index] += amounts.sum()
        self.matrix.class_table.class_weights[class_index] += weight

    @ignore_float_errors
    def distribution(self, row: Mapping[str, Any]) -> Floats | None:
        indexes, matrix, estimator = self.indexes, self.matrix, self.table.estimator
        known = [word for word in row if word in indexes]
        counts = self.totals.take([indexes[word] for word in known], axis=0).T
        slopes = estimator.slopes(counts, self.sizes[:, None], len(indexes))
        sums = slopes.dot(np.array([row[word] for word in known], float))
        weights = matrix.class_table.class_weights
        present = scoring.classes_with_rows(weights)
        if not scoring.sums_are_accurate(sums, present):
            return None
        scores = scoring.prior_scores(matrix, weights) + sums
        scores = scoring.shift_to_best_class(scores, matrix, weights, present)
        return scoring.normalised(scores, log=False)


class _StateWithBag(ModelState):
    """A state that puts its bag back before its schema or its matrix is used."""

    bag: _Bag | None = None

    @property
    def schema(self) -> Schema:
        self._put_back()
        schema: Schema = vars(self)["schema"]
        return schema

    @schema.setter
    def schema(self, schema: Schema) -> None:
        vars(self)["schema"] = schema

    @property
    def memory(self) -> Memory:
        self._put_back()
        return super().memory

    def learn_waiting(self) -> None:
        self._put_back()
        super().learn_waiting()

    def _put_back(self) -> None:
        with self.lock:
            if self.bag:
                uninterrupted(self._empty)(self.bag)

    def _empty(self, bag: _Bag) -> None:
        self.bag, words = None, list(bag.indexes)
        if new := words[len(bag.table.attributes) :]:
            self.add_attributes(numeric_attributes(new))
        bag.table.changing().total[:] = bag.totals[: len(words)].T


def _bag_for(state: Any, row: Mapping[str, Any]) -> _Bag | None:
    """Return the state's bag, if the row holds only counts and the model nothing but words."""
    counts = row.values()
    if not _NUMBERS.issuperset(map(type, counts)):
        return None
    if not (min(counts, default=0) >= 0 and max(counts, default=0) <= LARGEST):
        return None
    if (bag := getattr(state, "bag", None)) is None:
        tables = state.matrix.tables
        if len(tables) != 1 or type(tables[0].estimator) is not MultinomialEstimator:
            return None
        bag = _Bag(state)
        # Without an encoder, the next ordinary row reads the schema, which puts the bag back.
        state.__class__, state.bag, state._encoder = _StateWithBag, bag, None
    total = sum(counts)
    return bag if total == total and bag.schema.class_name not in row else None
