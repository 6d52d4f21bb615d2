"""The weight of each word in each class."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, repeat
from typing import Any, Self

import numpy as np

from nbframe.arrays import Array, Floats, Indexes, padded, row_blocks
from nbframe.estimators.statistics.base import ColumnStatistics
from nbframe.estimators.statistics.counts import scale_counts
from nbframe.estimators.statistics.unlearning import add_checked

_TEXTS_AT_ONCE = 2048  # Bounds the memory that their words take.


class Vocabulary:
    """One attribute's `words`, their `counts` (classes by words), and each class's `totals`."""

    def __init__(self, attribute: int, split: Callable[[str], Iterable[str]]) -> None:
        self.attribute, self._split = attribute, split
        self.words: dict[str, int] = {}
        self._store, self.totals = np.zeros((0, 0)), np.zeros(0)

    @property
    def counts(self) -> Floats:
        return self._store[:, : len(self.words)]

    def look_up(self, texts: Array) -> Iterator[tuple[slice, Indexes, Floats]]:
        """Yield slices of the texts, with the text and the counts by class of each known word."""
        for rows in row_blocks(len(texts), _TEXTS_AT_ONCE):
            words, lengths = self._words_of(texts[rows])
            places = self._find(words)
            owners = np.arange(len(lengths)).repeat(lengths)[places >= 0]
            yield rows, owners, self._store.take(places[places >= 0], axis=1)

    def resize(self, classes: int) -> None:
        self._store = padded(self._store, (classes, self._store.shape[1]))
        self.totals = padded(self.totals, (classes,))

    def learn(self, texts: Array, classes: Indexes, weights: Floats) -> None:
        for rows in row_blocks(len(texts), _TEXTS_AT_ONCE):
            words, lengths = self._words_of(texts[rows])
            places = self._admit(words)
            cells = classes[rows].repeat(lengths) * self._store.shape[1] + places
            np.add.at(self._store.reshape(-1), cells, weights[rows].repeat(lengths))
            np.add.at(self.totals, classes[rows], weights[rows] * lengths)

    def merge(self, other: Self, their_classes: Indexes, classes: Indexes) -> None:
        cells = classes[:, None], self._admit(list(other.words))
        more = other.counts[their_classes]
        self._store[cells] = add_checked(self._store[cells], more, self.attribute)
        self._drop_unused()

    def scale(self, factor: float, classes: slice) -> None:
        scale_counts(self.counts[classes], factor)
        self._drop_unused()

    def summary(self) -> dict[str, Any]:
        return {}

    def get_state(self) -> dict[str, Any]:
        return {"words": list(self.words), "counts": self.counts, "totals": self.totals}

    def set_state(self, state: dict[str, Any]) -> None:
        self.words = {word: index for index, word in enumerate(state["words"])}
        self._store = state["counts"].reshape(len(self._store), len(self.words)).copy()
        self.totals = state["totals"]

    def _words_of(self, texts: Array) -> tuple[list[str], Indexes]:
        bags = []
        for text in texts.tolist():
            try:
                bags.append(list(self._split(text)))
            except Exception as error:
                error.failed_value = text  # type: ignore[attr-defined]
                error.failed_attribute = self.attribute  # type: ignore[attr-defined]
                raise
        return list(chain.from_iterable(bags)), np.array([len(bag) for bag in bags], np.intp)

    def _admit(self, words: Sequence[str]) -> Indexes:
        for word in dict.fromkeys(words):
            self.words.setdefault(word, len(self.words))
        if len(self.words) > self._store.shape[1]:
            self._store = padded(self._store, (len(self._store), 2 * len(self.words)))
        return self._find(words)

    def _find(self, words: Sequence[str]) -> Indexes:
        return np.fromiter(map(self.words.get, words, repeat(-1)), np.intp, len(words))

    def _drop_unused(self) -> None:
        self.totals = self.counts.sum(axis=1)
        used: Any = self.counts.any(axis=0)
        if not used.all():
            self._store = self.counts.compress(used, axis=1)
            kept = (word for word, keep in zip(self.words, used, strict=True) if keep)
            self.words = {word: index for index, word in enumerate(kept)}


class WordCounts(ColumnStatistics):
    """Keeps the counts of the words that the family's `transform` finds in each text.

    A family is given one attribute's `Vocabulary` at a time.
    """

    saved_as = "bags"

    def new_column(self, attribute: int) -> Vocabulary:
        return Vocabulary(attribute, self.estimator.transform)
