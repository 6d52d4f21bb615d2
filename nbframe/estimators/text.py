"""Text in any script, as weighted words, pairs and stems. docs/text.md gives the method."""

from collections.abc import Callable, Iterable
from functools import lru_cache, partial
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import ALL, Floats, class_sum, everywhere
from nbframe.errors import EstimatorError, shown
from nbframe.estimators import tokens
from nbframe.estimators.bag_of_terms import BagOfTerms
from nbframe.estimators.settings import number
from nbframe.estimators.statistics.counts import NEGLIGIBLE, TINY
from nbframe.estimators.statistics.word_counts import Counting, Vocabulary
from nbframe.estimators.statistics.word_index import EDGE
from nbframe.spellings import overrides

_LONGEST_NGRAM = 5
# These, and the default alpha, were chosen by cross-validation on public training sets.
_STEM_LENGTH = 4
_SMOOTHING_PER_EXPECTED = 0.01  # Bounds the evidence of a term, however many texts have it.
_RARE_TERM_WEIGHT = 0.5  # Gives a vote to a term that too few texts have to show a spread.
_DECISIVE_BOOST = 36.0
_TERM_DOUBT = 2.0  # In texts. Shrinks the evidence of rare terms.
_SHARE_POWER = 0.375
_as_set: Callable[[tuple[str, ...]], frozenset[str]] = lru_cache(maxsize=16)(frozenset)


def _check_ngrams(estimator: object, field: object, value: object) -> None:
    if not isinstance(value, int | np.integer) or not 1 <= value <= _LONGEST_NGRAM:
        raise EstimatorError(
            f"{type(estimator).__name__}'s ngrams is the longest n-gram: a whole number from 1 to "
            f"{_LONGEST_NGRAM}, not {shown(value)}."
        )


def _folded_words(words: Iterable[str] | None) -> tuple[str, ...] | None:
    if words is None:
        return None
    if isinstance(words, Iterable) and not isinstance(words, str):
        words = list(words)
        if all(isinstance(word, str) for word in words):
            return tuple(sorted(set(map(tokens.folded, words)))) or None
    raise EstimatorError(
        f"stop_words must be a list of words, such as ['the', 'a'], not {shown(words)}."
    )


def _spread(ratios: Floats, replacements: Floats) -> Floats:
    """Return variance / mean² of each term's ratios, with each class's ratio replaced in turn."""
    change = replacements - ratios
    sums = class_sum(ratios) + change
    squares = class_sum(ratios * ratios) + change * (replacements + ratios)
    spread: Floats = np.maximum(len(ratios) * squares / (sums * sums) - 1, 0)
    return spread


@attrs.define(slots=False, eq=False, repr=False)
class TextEstimator(BagOfTerms):
    """Free text in any script: the default for string attributes.

    `ngrams` is the most tokens in a term, `alpha` the smoothing, and `stop_words` a list of tokens
    to leave out. Override `tokenize` to split text your own way. A bad setting raises
    `EstimatorError`. Its scores compare a model's classes, so outside a model it always returns 1.

    >>> mail = TextEstimator(stop_words=["a"])
    >>> mail.add_value("Win a prize!")
    >>> list(mail.counts)
    ['win', 'prize', '!', 'win prize', 'prize !']
    """

    ngrams: int = attrs.field(default=2, validator=_check_ngrams)
    alpha: float = number(0.5, above=0)
    stop_words: tuple[str, ...] | None = attrs.field(default=None, converter=_folded_words)

    @property
    def counting(self) -> Counting:
        """Each term counts once for a text, and a long text gives each of its terms less."""
        custom = overrides(type(self), TextEstimator, "tokenize", "transform")
        is_plain = not custom and not self.stop_words and self.ngrams <= 2
        return Counting(
            pairs=self.ngrams > 1,
            stem_length=_STEM_LENGTH,
            once=True,
            length_power=0.5,
            split_many=partial(tokens.split_many, triples=self.ngrams == 2) if is_plain else None,
            spell=tokens.as_written,
        )

    def tokenize(self, text: str) -> Iterable[str]:
        """Split a text into words, numbers and symbols, without case.

        In a script without spaces, such as Chinese or Thai, each character is a token.
        """
        return tokens.split(text)

    def transform(self, text: str) -> Iterable[str | None]:
        words = list(self.tokenize(text))
        if self.stop_words:
            unwanted = _as_set(self.stop_words)
            words = [word for word in words if word not in unwanted]
        if self.ngrams == 1 or (self.ngrams == 2 and text.isascii()):
            return [EDGE, *words, EDGE]
        # Two characters carry less meaning than two words, so scripts without spaces get triples.
        longer = tokens.unspaced_triples(words) if self.ngrams == 2 else []
        for size in range(3, self.ngrams + 1):
            longer += (" ".join(words[at : at + size]) for at in range(len(words) - size + 1))
        # `WordCounts` forms the pairs. Longer terms are passed as single words, each after a None.
        apart: list[str | None] = [None] * (2 * len(longer))
        apart[1::2] = longer
        return [EDGE, *words, EDGE, *apart]

    def parameters(self, seen: Vocabulary) -> tuple[Any, ...]:
        """Find the classes that have terms, each one's share of all counts, and its scale.

        The total per text turns a term's count into about the number of texts that have it.
        """
        has_terms = seen.totals > NEGLIGIBLE
        classes = ALL if everywhere(has_terms) else has_terms
        total = class_sum(seen.totals)
        shares = seen.totals[classes, None] / total
        all_texts = class_sum(seen.weight) + TINY
        return seen, classes, all_texts, total / all_texts, shares, shares**-_SHARE_POWER

    def term_logs(self, counts: Floats, seen: Vocabulary, *parameters: Any) -> Floats:
        """Let each text that has a term vote for its class, less what chance gives the class.

        A vote's weight depends only on the term's other texts. So a term that is unrelated to the
        class has a mean evidence of 0 in every class. The log of a smoothed count does not: it is
        too low in a small class, and a long text adds that error up.
        """
        classes, all_texts, total_per_text, shares, scales = parameters
        if len(shares) < 2:
            return np.zeros(counts.shape)
        texts = counts[classes] * total_per_text
        total = class_sum(texts)
        expected = shares * total
        smoothing = self.alpha + _SMOOTHING_PER_EXPECTED * expected
        expected += smoothing
        smoothed, less_one = texts + smoothing, np.maximum(texts - 1, 0) + smoothing
        spread = _spread(smoothed / expected, less_one / expected)
        # A term that is both common and nearly pure, such as a status code, can decide alone.
        boost = np.minimum(total / all_texts, 1) ** 2 * (_DECISIVE_BOOST / (len(shares) - 1))
        doubt = np.sqrt(total + _TERM_DOUBT)
        votes = texts * np.sqrt(spread * (1 + boost * spread) + _RARE_TERM_WEIGHT / doubt)
        # The roots make a class's first texts count for more than later ones, as a log would.
        own, others = votes / np.sqrt(less_one), (class_sum(votes) - votes) / np.sqrt(smoothed)
        logs: Floats = (own - shares * (own + others)) * scales / doubt
        if classes is ALL:
            return logs
        neutral = np.tile(logs.mean(axis=0), (len(counts), 1))
        neutral[classes] = logs
        return neutral

    def divisor(self, lengths: Any, seen: Vocabulary) -> Any:
        # Terms are far from independent, and a few texts cannot justify much certainty.
        texts = max(float(class_sum(seen.weight)), 1e-100)
        return lengths**0.5 + lengths * (2 / texts)

    def figures(self, seen: Vocabulary, *parameters: Any) -> dict[str, Any]:
        return {"weight": seen.weight, "distinct terms": seen.distinct()}
