"""The weight of each term in each class. A term is a word, or a pair of adjacent words."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np

from nbframe.arrays import TILE, Array, Floats, Indexes, Mask, padded, run_starts
from nbframe.errors import DataError
from nbframe.estimators.statistics.base import ColumnStatistics
from nbframe.estimators.statistics.sparse_counts import (
    CLASS_BITS,
    CLASS_MASK,
    CountsByKey,
    SparseCounts,
    summed,
)
from nbframe.estimators.statistics.unlearning import add_checked
from nbframe.estimators.statistics.word_index import FIRST_WORD, MOST_WORDS, WORD_BITS, WordIndex

#: The limit on the counts that are stored: one for each term, in each class that has seen it.
MOST_COUNTS = 20_000_000
_CHARACTERS_AT_ONCE = 1 << 20  # Bounds the memory that their words take.
_COUNTS_PER_ROW = 2000  # Merging this many counts takes as long as learning one row on its own.
_FEWEST_TO_SPLIT_TOGETHER = 64


class VocabularyFull(DataError):
    """More terms would take a model past its size limit."""

    def __init__(self, *_: object) -> None:
        super().__init__(
            f"the texts are past the limit of {MOST_COUNTS:,} counts (one for each term in each "
            f"class that has it) or {MOST_WORDS:,} words. Use string='text(ngrams=1)', a "
            "half-life, or fewer rows."
        )


class Counting(NamedTuple):
    """How a text's words become counts. A family may set its own as `counting`."""

    #: Whether each pair of adjacent words is a term too. None among the words breaks a pair.
    pairs: bool = False
    #: If not 0, this many first characters of a word are a term too: its stem.
    stem_length: int = 0
    #: Whether a term counts once for a text, however often it occurs.
    once: bool = False
    #: A text of L terms adds weight / L ** length_power to the count of each term.
    length_power: float = 0.0
    #: Optional: a faster `transform` for many texts, like `tokens.split_many`.
    split_many: Callable[[list[str]], tuple[list[Any], Indexes, Indexes]] | None = None
    #: Optional: turns a term into the form in which users see it.
    spell: Callable[[Any], Any] | None = None


class Vocabulary:
    """One attribute's terms and their `counts`. Its length is the number of distinct terms.

    By class, `weight` is the weight of the texts (NaN if a model file did not hold it), and
    `totals` is the sum of all that they added.
    """

    def __init__(self, attribute: int, family: Any) -> None:
        self.attribute, self._family = attribute, family
        self._counting: Counting = getattr(family, "counting", Counting())
        self.index, self.counts = WordIndex(self._counting.stem_length), SparseCounts()
        self.weight, self.totals = np.zeros(0), np.zeros(0)

    def __len__(self) -> int:
        return self.counts.key_count()

    # Reading

    def blocks(self, texts: Array) -> list[slice]:
        """Cut texts into slices that are small enough for `terms_in`."""
        least = _CHARACTERS_AT_ONCE >> CLASS_BITS  # A text's number must fit in that many bits.
        sizes = np.fromiter(map(len, texts.tolist()), np.int64, len(texts)).clip(least)
        starts = np.flatnonzero(run_starts(sizes.cumsum() // _CHARACTERS_AT_ONCE)).tolist()
        return [slice(*ends) for ends in pairwise([*starts, len(texts)])]

    def terms_in(self, texts: Array, add_new: bool = False) -> tuple[Indexes, Indexes]:
        """Return the keys of the texts' terms in rising order, and the text that each is from.

        With `add_new`, new words are added to the index. Otherwise terms with one are left out.
        """
        number = self.index.find_or_add if add_new else self.index.find
        words, owners = self._words_in(texts, number)
        # Pack the text's index into the class bits, so that one sort orders by key, then by text.
        found = words << CLASS_BITS | owners
        parts = [found[words >= FIRST_WORD]]
        if self._counting.pairs:
            pairs = words[:-1] << (WORD_BITS + CLASS_BITS) | found[1:]
            parts.append(pairs[words[:-1] * words[1:] >= FIRST_WORD])  # No 0, and not two EDGEs.
        if self._counting.stem_length:
            stems = self.index.stems.take(words)
            parts.append((stems << CLASS_BITS | owners)[stems > 0])
        found = np.concatenate(parts)
        found.sort()
        if self._counting.once:
            found = found[run_starts(found)]
        return found >> CLASS_BITS, found & CLASS_MASK

    def look_up(self, text: str) -> tuple[Indexes, Floats]:
        """Return the keys of a text's known terms, and their counts: classes by terms."""
        keys = self.terms_in(np.array([text], object))[0]
        counts, known = self.counts.look_up(keys)
        return keys[known], counts

    def terms(self, keys: Indexes) -> list[Any]:
        """Return the term of each key, as users see it."""
        terms, spell = self.index.terms(keys), self._counting.spell
        return list(map(spell, terms)) if spell else terms

    def of_class(self, class_index: int) -> dict[Any, float]:
        """Return the count of each word and n-gram that a class has seen."""
        own = self.counts.entries()
        own = own.where((own.classes == class_index) & self.index.are_written(own.keys))
        return dict(zip(self.terms(own.keys), own.counts.tolist(), strict=True))

    def is_large(self, text: str) -> bool:
        """Tell whether an array of all classes by this text's terms could take much memory."""
        return len(text) * len(self.totals) > 16 * TILE

    def distinct(self) -> Indexes:
        """Return the number of terms that each class has seen."""
        return np.bincount(self.counts.entries().classes, minlength=len(self.totals))

    def summary(self) -> dict[str, Any]:
        return {} if np.isnan(self.weight).any() else {"weight": self.weight}

    def _words_in(self, texts: Array, number: Callable[[list[Any]], Indexes]) -> tuple[Any, Any]:
        """Return the words' numbers, with breaks between texts, and each word's text index."""
        if len(texts) == 1:
            return number(self._split(texts)[0]), 0
        if self._counting.split_many and len(texts) >= _FEWEST_TO_SPLIT_TOGETHER:
            distinct, codes, owners = self._counting.split_many(texts.tolist())
            return number(distinct).take(codes), owners
        words, lengths = self._split(texts)
        return number(words), np.arange(len(texts)).repeat(lengths)

    def _split(self, texts: Array) -> tuple[list[Any], list[int]]:
        """List the words of all texts, each text's followed by None, and how many each has."""
        words: list[Any] = []
        lengths, split = [], self._family.transform
        for text in texts.tolist():
            before = len(words)
            try:
                words += split(text)
            except Exception as error:
                error.failed_value = text  # type: ignore[attr-defined]
                error.failed_attribute = self.attribute  # type: ignore[attr-defined]
                raise
            words.append(None)
            lengths.append(len(words) - before)
        return words, lengths

    # Learning

    def resize(self, classes: int) -> None:
        self.counts.resize(classes)
        self.weight, self.totals = padded(self.weight, (classes,)), padded(self.totals, (classes,))

    def learn(self, texts: Array, classes: Indexes, weights: Floats) -> None:
        if len(texts) > 1 + self.counts.size // _COUNTS_PER_ROW:
            self._learn_together(texts, classes, weights)
            return
        for row, class_index in enumerate(classes.tolist()):
            self.learn_one(texts[row : row + 1], class_index, weights.item(row))

    def learn_one(self, text: Array, class_index: int, weight: float) -> None:
        """Learn an array of one text."""
        if self.is_large(text[0]):
            return self._learn_together(text, np.array([class_index]), np.array([weight]))
        with self.index.undone_on_error():
            keys = self.terms_in(text, add_new=True)[0]
            if self.counts.size + len(keys) > MOST_COUNTS or len(self.index) > MOST_WORDS:
                self._with_texts(text, np.array([class_index]), np.array([weight]))  # May raise.
        amount = weight / max(len(keys), 1) ** self._counting.length_power
        self.counts.add(keys, class_index, amount)
        self.weight[class_index] += weight
        self.totals[class_index] += amount * len(keys)

    def size_after(self, texts: Array, classes: Indexes) -> int:
        """Return how many counts there would be with these texts, and learn nothing."""
        word_count = len(self.index)
        try:
            return len(self._with_texts(texts, classes, np.ones(len(texts)))[0].cells)
        finally:
            self.index.truncate(word_count)

    def _learn_together(self, texts: Array, classes: Indexes, weights: Floats) -> None:
        with self.index.undone_on_error():
            entries, text_totals = self._with_texts(texts, classes, weights)
        self.counts.replace(entries)
        self.weight += np.bincount(classes, weights, len(self.weight))
        self.totals += np.bincount(classes, text_totals, len(self.totals))

    def _with_texts(
        self, texts: Array, classes: Indexes, weights: Floats
    ) -> tuple[CountsByKey, Floats]:
        """Return all entries with these texts added, and the sum that each text adds."""
        parts, text_totals = [self.counts.entries()], np.empty(len(texts))
        by_class = classes.argsort(kind="stable")  # Each part is then sorted already.
        for block in self.blocks(texts[by_class]):
            rows = by_class[block]
            keys, owners = self.terms_in(texts[rows], add_new=True)
            lengths = np.bincount(owners, minlength=len(rows))
            amounts = weights[rows] / np.maximum(lengths, 1) ** self._counting.length_power
            text_totals[rows] = amounts * lengths
            cells = keys << CLASS_BITS | classes[rows].take(owners)
            parts.append(summed([CountsByKey(cells, amounts.take(owners))]))
            if sum(len(part.cells) for part in parts[1:]) > MOST_COUNTS // 4:
                parts = [self._within_limit(summed(parts))]
        return self._within_limit(summed(parts)), text_totals

    def _within_limit(self, entries: CountsByKey) -> CountsByKey:
        if len(entries.cells) > MOST_COUNTS or len(self.index) > MOST_WORDS:
            raise VocabularyFull
        return entries

    # Merging and forgetting

    def merge(self, other: Self, their_classes: Indexes, classes: Indexes) -> None:
        weight, totals = (
            add_checked(ours[classes], theirs[their_classes], self.attribute)
            for ours, theirs in ((self.weight, other.weight), (self.totals, other.totals))
        )
        moved = np.full(len(other.totals), -1)
        moved[their_classes] = classes
        theirs = other.counts.entries()
        theirs = theirs.where(moved[theirs.classes] >= 0)
        with self.index.undone_on_error():
            keys = self.index.add_from(other.index, theirs.keys)
            cells = keys << CLASS_BITS | moved[theirs.classes]
            entries = summed([self.counts.entries(), CountsByKey(cells, np.zeros(len(cells)))])
            at = self._within_limit(entries).cells.searchsorted(cells)
            entries.counts[at] = add_checked(entries.counts[at], theirs.counts, self.attribute)
        self._keep(entries, entries.counts != 0)
        self.weight[classes], self.totals[classes] = weight, totals

    def scale(self, factor: float, classes: slice) -> None:
        self.counts.scale(factor, classes)
        self.weight[classes] *= factor
        self.totals[classes] *= factor
        if factor == 0:
            self._keep(entries := self.counts.entries(), entries.counts != 0)

    def drop_faded(self, threshold: float) -> None:
        """Drop the terms whose weight over all classes is below a threshold."""
        entries = self.counts.entries()
        terms = run_starts(entries.keys).cumsum() - 1
        self._keep(entries, (np.bincount(terms, entries.counts) >= threshold)[terms])

    def _keep(self, entries: CountsByKey, wanted: Mask) -> None:
        entries = entries.where(wanted)
        self.index, keys = self.index.restricted_to(entries.keys)
        self.counts.replace(CountsByKey(keys << CLASS_BITS | entries.classes, entries.counts))

    # Saving

    def get_state(self) -> dict[str, Any]:
        sums = {"weight": self.weight, "totals": self.totals}
        return {"words": self.index.get_state()} | self.counts.entries()._asdict() | sums

    def set_state(self, state: dict[str, Any]) -> None:
        self.index = WordIndex.from_state(self._counting.stem_length, state["words"])
        self.totals = state["totals"].copy()
        if "cells" in state:
            self.counts.replace(CountsByKey(state["cells"], state["counts"]))
            self.weight = state["weight"].copy()
            return
        # Format version 1 has a dense array of classes by words, and no weight of the texts.
        counts = state["counts"].reshape(len(self.totals), len(self.index)).T
        words, classes = np.nonzero(counts)
        cells = (words + FIRST_WORD) << CLASS_BITS | classes
        self.counts.replace(CountsByKey(cells, counts[words, classes]))
        self.weight = np.where(self.totals > 0, np.nan, 0.0)


class WordCounts(ColumnStatistics):
    """Keeps the counts of the words that the family's `transform` finds in each text.

    A family is given one attribute's `Vocabulary` at a time.
    """

    saved_as = "bags"

    def new_column(self, attribute: int) -> Vocabulary:
        return Vocabulary(attribute, self.estimator)

    def learn_row(self, values: Array, class_index: int, weight: float) -> None:
        for attribute, column in enumerate(self.columns):
            if values[attribute] is not None:
                column.learn_one(values[attribute : attribute + 1], class_index, weight)

    def drop_faded(self, threshold: float) -> None:
        """Drop the terms whose weight over all classes is below a threshold, and free them."""
        for column in self.columns:
            column.drop_faded(threshold)
