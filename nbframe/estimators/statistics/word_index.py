"""Words as numbers. A term's *key* is its word's number, or the two numbers of a pair."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress, filterfalse, pairwise, repeat
from typing import Any

import numpy as np

from nbframe.arrays import Indexes, Mask

WORD_BITS = 24
_LAST_WORD = (1 << WORD_BITS) - 1
#: Among a text's words, this marks its start or its end. It forms pairs, but is not a term.
EDGE: Any = ...
#: The lower numbers are 0, for an unknown word or None, and 1 for `EDGE`.
FIRST_WORD = 2
MOST_WORDS = _LAST_WORD - FIRST_WORD


class WordIndex:
    """Gives each new word the next number.

    With a `stem_length`, each word of at least that many characters also adds its *stem*: those
    first characters, marked so that they differ from any word. `stems` maps a word's number to its
    stem's, or to 0. A stem is its own stem.
    """

    def __init__(self, stem_length: int, words: Sequence[Any] = ()) -> None:
        self._stem_length = stem_length
        self._words: list[Any] = []
        self._numbers: dict[Any, int] = {}
        self.stems = np.zeros(0, np.int64)
        self._add([None, EDGE, *words])

    def __len__(self) -> int:
        return len(self._words) - FIRST_WORD

    def find(self, words: Sequence[Any]) -> Indexes:
        """Return the words' numbers."""
        return np.fromiter(map(self._numbers.get, words, repeat(0)), np.int64, len(words))

    def find_or_add(self, words: Sequence[Any]) -> Indexes:
        """Return the words' numbers, and give each new word the next one."""
        if new := self._unknown(words):
            self._add(new)
        return self.find(words)

    def _unknown(self, words: Sequence[Any]) -> list[Any]:
        return list(dict.fromkeys(filterfalse(self._numbers.__contains__, words)))

    def _add(self, new: list[Any]) -> None:
        start, end = len(self._words), len(self._words) + len(new)
        self._words += new
        self._numbers.update(zip(new, range(start, end), strict=True))
        if end > len(self.stems):
            self.stems = np.append(self.stems, np.zeros(end, np.int64))
        if self._stem_length:
            stems = self.find_or_add(list(map(self._stem, new)))  # This may replace the array.
            self.stems[start:end] = stems

    def _stem(self, word: Any) -> str | None:
        if isinstance(word, str) and len(word) >= self._stem_length and " " not in word:
            return word[: self._stem_length] + "\0"
        return None

    def truncate(self, count: int) -> None:
        """Keep only the first `count` words."""
        while len(self) > count:
            del self._numbers[self._words.pop()]

    @contextmanager
    def undone_on_error(self) -> Iterator[None]:
        """Remove the words that the body added, if an error is raised."""
        count = len(self)
        try:
            yield
        except BaseException:
            self.truncate(count)
            raise

    def terms(self, keys: Indexes) -> list[Any]:
        """Return the term of each key. A pair has a space between its words, and no `EDGE`."""
        words, terms = self._words, []
        for first, last in zip(*(half.tolist() for half in _halves(keys)), strict=True):
            is_pair = min(first, last) >= FIRST_WORD
            terms.append(f"{words[first]} {words[last]}" if is_pair else words[max(first, last)])
        return terms

    def are_written(self, keys: Indexes) -> Mask:
        """Mark the terms that can be read in a text: all but stems, and pairs with an `EDGE`."""
        first, last = _halves(keys)
        is_stem = self.stems[last] == keys
        written: Mask = (first != FIRST_WORD - 1) & (last >= FIRST_WORD) & ~is_stem
        return written

    def without_edges(self, keys: Indexes) -> Indexes:
        """Replace the key of each pair that has an `EDGE` by the key of its one word."""
        first, last = _halves(keys)
        return np.where(np.minimum(first, last) < FIRST_WORD, np.maximum(first, last), keys)

    def stems_of(self, keys: Indexes) -> Indexes:
        """Return the key of each word's stem. Pairs, stems and short words give 0."""
        stems = self.stems.take(np.where(keys <= _LAST_WORD, keys, 0))
        return np.where(stems == keys, 0, stems)

    def add_from(self, other: "WordIndex", keys: Indexes) -> Indexes:
        """Add another index's words, and return its keys in this one's numbers."""
        return _renumbered(keys, self.find_or_add(other._words))

    def restricted_to(self, keys: Indexes) -> tuple["WordIndex", Indexes]:
        """Return an index of just the words in these keys, and the keys in it. Order is kept."""
        used = np.zeros(len(self._words), bool)
        first, last = _halves(keys)
        used[:FIRST_WORD] = used[first] = used[last] = True
        if used.all():
            return self, keys
        kept = list(compress(self._words, used.tolist()))
        return WordIndex(self._stem_length, kept[FIRST_WORD:]), _renumbered(keys, used.cumsum() - 1)

    def get_state(self) -> Any:
        """Return the words as one array of UTF-8, and their lengths in characters."""
        words: list[Any] = self._words[FIRST_WORD:]
        if not all(isinstance(word, str) for word in words):  # A tokenizer may give tuples.
            return words
        text = np.frombuffer("".join(words).encode("utf-8", "surrogatepass"), np.uint8)
        lengths = np.fromiter(map(len, words), np.int64, len(words))
        return {"text": text, "lengths": lengths.astype(np.min_scalar_type(lengths.max(initial=0)))}

    @classmethod
    def from_state(cls, stem_length: int, state: Any) -> "WordIndex":
        """Undo `get_state`."""
        if isinstance(state, list):
            return cls(stem_length, state)
        text = state["text"].tobytes().decode("utf-8", "surrogatepass")
        ends = state["lengths"].cumsum(dtype=np.int64).tolist()
        return cls(stem_length, [text[start:end] for start, end in pairwise([0, *ends])])


def _halves(keys: Indexes) -> tuple[Indexes, Indexes]:
    """Return the numbers of each term's first and last word. A single word's first is 0."""
    return keys >> WORD_BITS, keys & _LAST_WORD


def _renumbered(keys: Indexes, numbers: Indexes) -> Indexes:
    first, last = _halves(keys)
    renumbered: Indexes = numbers[first] << WORD_BITS | numbers[last]
    return renumbered
