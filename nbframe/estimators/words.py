"""Text as a bag of words."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain, filterfalse, repeat
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Array, Floats, Indexes, row_blocks
from nbframe.errors import EstimatorError, shown
from nbframe.estimators.handle import TableEstimator, number
from nbframe.estimators.tables.batches import Column
from nbframe.estimators.tables.columns import ColumnTable
from nbframe.estimators.tables.counts import added, laplace, padded, scale_counts
from nbframe.estimators.tables.table import ALL, Pairing

_TEXTS_AT_ONCE = 2048  # Bounds the memory that their words take.
_ASCII_BREAKS = {code: " " for code in range(128) if not chr(code).isalnum()}


class _Bag:
    """One attribute's words, each of which some class has met, and classes by their counts."""

    def __init__(self) -> None:
        self.words: dict[str, int] = {}
        self.store, self.totals = np.zeros((0, 0)), np.zeros(0)

    @property
    def counts(self) -> Floats:
        return self.store[:, : len(self.words)]

    def admit(self, words: Sequence[str]) -> Indexes:
        for word in dict.fromkeys(words):
            self.words.setdefault(word, len(self.words))
        if len(self.words) > self.store.shape[1]:
            self.store = padded(self.store, (len(self.store), 2 * len(self.words)))
        return self.find(words)

    def find(self, words: Sequence[str]) -> Indexes:
        return np.fromiter(map(self.words.get, words, repeat(-1)), np.intp, len(words))

    def drop_unused(self) -> None:
        self.totals = self.counts.sum(axis=1)
        used: Any = self.counts.any(axis=0)
        if not used.all():
            self.store = self.counts.compress(used, axis=1)
            kept = (word for word, keep in zip(self.words, used, strict=True) if keep)
            self.words = {word: index for index, word in enumerate(kept)}


class WordsTable(ColumnTable):
    """The formulas of `WordsEstimator`."""

    def __init__(self, estimator: Any) -> None:
        super().__init__(estimator)
        self.bags: list[_Bag] = []

    def resize(self) -> None:
        self.bags += [_Bag() for _ in self.attributes[len(self.bags) :]]
        for bag in self.bags:
            bag.store = padded(bag.store, (len(self.classes), bag.store.shape[1]))
            bag.totals = padded(bag.totals, (len(self.classes),))

    def learn_column(self, column: Column) -> None:
        bag = self.bags[column.attribute]
        for rows in row_blocks(len(column.values), _TEXTS_AT_ONCE):
            words, lengths = self._tokenized(column.attribute, column.values[rows])
            at, classes, weights = bag.admit(words), column.classes[rows], column.weights[rows]
            cells = classes.repeat(lengths) * bag.store.shape[1] + at
            np.add.at(bag.store.reshape(-1), cells, weights.repeat(lengths))
            np.add.at(bag.totals, classes, weights * lengths)

    def column_log_probabilities(self, attribute: int, values: Array) -> Floats:
        bag, logs = self.bags[attribute], np.zeros((len(self.classes), len(values)))
        for rows in row_blocks(len(values), _TEXTS_AT_ONCE):
            words, lengths = self._tokenized(attribute, values[rows])
            at = bag.find(words)
            owners = np.arange(len(lengths)).repeat(lengths)[at >= 0]
            counts = bag.store.take(at[at >= 0], axis=1)
            shares = laplace(counts, bag.totals[:, None], len(bag.words), self.estimator.alpha)
            for class_logs, terms in zip(logs, np.log(shares), strict=True):
                class_logs[rows] = np.bincount(owners, terms, len(lengths))
        return logs

    def _tokenized(self, attribute: int, texts: Array) -> tuple[list[str], Indexes]:
        bags = []
        for text in texts.tolist():
            try:
                bags.append(list(self.estimator.tokenize(text)))
            except Exception as error:
                raise EstimatorError(
                    f"{type(self.estimator).__name__}.tokenize failed for attribute "
                    f"{shown(self.attributes[attribute].name)} and value {shown(text)}: {error!r}. "
                    "In training, rows may have been learned in part."
                ) from error
        return list(chain.from_iterable(bags)), np.array([len(bag) for bag in bags], np.intp)

    def merge(self, other: "WordsTable", pairing: Pairing) -> None:
        for theirs, ours in pairing.attribute_pairs():
            source, bag = other.bags[theirs], self.bags[ours]
            cells = pairing.classes[:, None], bag.admit(list(source.words))
            bag.store[cells] = added(bag.store[cells], source.counts[pairing.their_classes], ours)
            bag.drop_unused()

    def scale(self, factor: float, classes: slice = ALL, span: slice = ALL) -> None:
        for bag in self.bags[span]:
            scale_counts(bag.counts[classes], factor)
            bag.drop_unused()

    def describe(self, attribute: int) -> dict[Any, Sequence[Any] | Array]:
        bag = self.bags[attribute]
        return {"words": bag.totals, "distinct words": np.count_nonzero(bag.counts, axis=1)}

    def get_state(self) -> dict[str, Any]:
        return {
            "bags": [
                {"words": list(bag.words), "counts": bag.counts, "totals": bag.totals}
                for bag in self.bags
            ]
        }

    def set_state(self, state: dict[str, Any]) -> None:
        for bag, saved in zip(self.bags, state["bags"], strict=True):
            bag.words = {word: index for index, word in enumerate(saved["words"])}
            bag.store = saved["counts"].reshape(len(self.classes), len(bag.words)).copy()
            bag.totals = saved["totals"]


@cache
def _unicode_word() -> re.Pattern[str]:
    # \w leaves out the marks that Hindi, Thai and many other scripts write their vowels with.
    marks = (chr(code) for code in range(0x300, 0x1F000))
    joined = "".join(mark for mark in marks if unicodedata.category(mark)[0] == "M")
    return re.compile(rf"\w[\w{joined}]*")


@attrs.define(slots=False, eq=False)
class WordsEstimator(TableEstimator):
    """Text as a bag of words: the default for string attributes.

    A text scores the product of its words' shares, (n + alpha) / (N + alpha * vocabulary).
    The vocabulary grows in training; words outside it are skipped. Override `tokenize` to
    split text your own way.

    >>> mail = WordsEstimator()
    >>> mail.add_value("Win, win money!")
    >>> round(mail.get_probability("WIN big"), 4)  # (2 + 1) / (3 + 2)
    0.6
    """

    alpha: float = number(1.0, above=0)

    support = "text"
    normalized = False
    table_class = WordsTable

    def tokenize(self, text: str) -> Iterable[str]:
        """Split a text into runs of letters and digits of any script, without case.

        Bare numbers are left out: they seldom recur, and swell the vocabulary that smooths counts.
        """
        if text.isascii():  # Several times faster than the pattern.
            runs = text.lower().translate(_ASCII_BREAKS).split()
        else:
            folded = unicodedata.normalize("NFKC", text).casefold()
            runs = _unicode_word().findall(folded.replace("_", " "))
        return list(filterfalse(str.isdecimal, runs))
