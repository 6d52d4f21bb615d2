"""Words as numbers. A term's *key* is its word's number, or the two numbers of a pair."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import compress, pairwise, repeat
from typing import Any

import numpy as np

from nbframe.arrays import Indexes

WORD_BITS = 24
MOST_WORDS = (1 << WORD_BITS) - 1


class WordIndex:
    """Numbers words from 1, as they come. The number 0 is an unknown word, or the break None."""

    def __init__(self, words: Sequence[Any] = ()) -> None:
        self._words = [None, *words]
        self._numbers = {word: number for number, word in enumerate(self._words)}

    def __len__(self) -> int:
        return len(self._words) - 1

    def find(self, words: Sequence[Any]) -> Indexes:
        """Return the words' numbers."""
        return np.fromiter(map(self._numbers.get, words, repeat(0)), np.int64, len(words))

    def admit(self, words: Sequence[Any]) -> Indexes:
        """Return the words' numbers, and give each new word the next one."""
        found, numbers = self.find(words), self._numbers
        for at in (found == 0).nonzero()[0].tolist():
            found[at] = number = numbers.setdefault(words[at], len(self._words))
            if number == len(self._words):
                self._words.append(words[at])
        return found

    def truncate(self, count: int) -> None:
        """Keep only the first `count` words."""
        while len(self) > count:
            del self._numbers[self._words.pop()]

    @contextmanager
    def undone_on_error(self) -> Iterator[None]:
        """Take back the words that were admitted, if an error is raised."""
        count = len(self)
        try:
            yield
        except BaseException:
            self.truncate(count)
            raise

    def terms(self, keys: Indexes) -> list[Any]:
        """Return the term of each key. A pair has a space between its words."""
        words = self._words
        pairs = zip((keys >> WORD_BITS).tolist(), (keys & MOST_WORDS).tolist(), strict=True)
        return [f"{words[first]} {words[last]}" if first else words[last] for first, last in pairs]

    def adopt(self, other: "WordIndex", keys: Indexes) -> Indexes:
        """Admit another index's words, and return its keys in this one's numbers."""
        return _renumbered(keys, self.admit(other._words))

    def only_for(self, keys: Indexes) -> tuple["WordIndex", Indexes]:
        """Return an index of just the words in these keys, and the keys in it. Order is kept."""
        used = np.zeros(len(self._words), bool)
        used[0] = used[keys >> WORD_BITS] = used[keys & MOST_WORDS] = True
        if used.all():
            return self, keys
        kept = list(compress(self._words, used.tolist()))
        return WordIndex(kept[1:]), _renumbered(keys, used.cumsum() - 1)

    def get_state(self) -> Any:
        """Return the words as one array of UTF-8, and their lengths in characters."""
        words: list[Any] = self._words[1:]
        if not all(isinstance(word, str) for word in words):  # A tokenizer may give tuples.
            return words
        text = np.frombuffer("".join(words).encode("utf-8", "surrogatepass"), np.uint8)
        lengths = np.fromiter(map(len, words), np.int64, len(words))
        return {"text": text, "lengths": lengths.astype(np.min_scalar_type(lengths.max(initial=0)))}

    @classmethod
    def from_state(cls, state: Any) -> "WordIndex":
        """Undo `get_state`."""
        if isinstance(state, list):
            return cls(state)
        text = state["text"].tobytes().decode("utf-8", "surrogatepass")
        ends = state["lengths"].cumsum(dtype=np.int64).tolist()
        return cls([text[start:end] for start, end in pairwise([0, *ends])])


def _renumbered(keys: Indexes, numbers: Indexes) -> Indexes:
    return numbers[keys >> WORD_BITS] << WORD_BITS | numbers[keys & MOST_WORDS]
