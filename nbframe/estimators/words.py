"""Text as a bag of words."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import filterfalse
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import Floats
from nbframe.estimators.bag_of_terms import BagOfTerms
from nbframe.estimators.settings import number
from nbframe.estimators.statistics.counts import laplace
from nbframe.estimators.statistics.word_counts import Vocabulary
from nbframe.estimators.tokens import folded

_ASCII_BREAKS = {code: " " for code in range(128) if not chr(code).isalnum()}


@cache
def _unicode_word() -> re.Pattern[str]:
    # \w leaves out the marks that Hindi, Thai and many other scripts write their vowels with.
    marks = (chr(code) for code in range(0x300, 0x1F000))
    joined = "".join(mark for mark in marks if unicodedata.category(mark)[0] == "M")
    return re.compile(rf"\w[\w{joined}]*")


@attrs.define(slots=False, eq=False, repr=False)
class WordsEstimator(BagOfTerms):
    """Text as the textbook bag of words.

    A text scores the product of its words' shares, (n + alpha) / (N + alpha * vocabulary).
    The vocabulary grows in training; words outside it are skipped. Override `tokenize` to
    split text your own way.

    >>> mail = WordsEstimator()
    >>> mail.add_value("Win, win money!")
    >>> round(mail.get_probability("WIN big"), 4)  # (2 + 1) / (3 + 2)
    0.6
    """

    alpha: float = number(1.0, above=0)

    def tokenize(self, text: str) -> Iterable[str]:
        """Split a text into runs of letters and digits of any script, without case.

        Bare numbers are left out: they rarely repeat, and a larger vocabulary smooths too much.
        """
        if text.isascii():  # Several times faster than the pattern.
            runs = text.lower().translate(_ASCII_BREAKS).split()
        else:
            runs = _unicode_word().findall(folded(text).replace("_", " "))
        return list(filterfalse(str.isdecimal, runs))

    def term_logs(self, counts: Floats, seen: Vocabulary, *parameters: Any) -> Floats:
        logs: Floats = np.log(laplace(counts, seen.totals[:, None], len(seen), self.alpha))
        return logs

    def figures(self, seen: Vocabulary, *parameters: Any) -> dict[str, Any]:
        return {"words": seen.totals, "distinct words": seen.distinct()}
