"""Splitting text of any script into tokens: words, numbers, symbols and unspaced characters."""

import unicodedata
from functools import cache
from typing import Any

import numpy as np

from nbframe.arrays import Indexes
from nbframe.estimators.statistics.word_index import EDGE

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_CHARACTER = rf"{_UNSPACED}\p{{M}}*"
_TOKEN = rf"{_CHARACTER}|{_LETTER}[{_LETTER}\p{{M}}]*|[\p{{S}}\p{{P}}]"
_THREE_CHARACTERS = rf"(?<!\S){_CHARACTER} {_CHARACTER} {_CHARACTER}(?!\S)"
_ADDED_SPACE = rf"(?<={_CHARACTER}) (?={_UNSPACED})"

_ASCII_PLAIN = bytes(code for code in range(128) if chr(code).isalnum() or chr(code) == " ")
_ASCII_SPACED = {
    code: (chr(code), f" {chr(code)} " if chr(code).isprintable() else " ") for code in range(128)
}
_END_OF_TEXT = "\0"


@cache
def _compiled(pattern: str) -> Any:
    import regex

    return regex.compile(pattern, regex.VERSION1)


def folded(text: str) -> str:
    """Return a text in one case, and with one form of each character (NFKC)."""
    return unicodedata.normalize("NFKC", text).casefold()


def split(text: str) -> list[str]:
    """Return the tokens of a text, folded.

    >>> split("Error 503: 太慢 😡")
    ['error', '503', ':', '太', '慢', '😡']
    """
    if not text.isascii():
        tokens: list[str] = _compiled(_TOKEN).findall(folded(text))
        return tokens
    return _spaced(text).split()  # The same result, several times faster.


def split_ascii(texts: list[str]) -> tuple[list[Any], Indexes, Indexes]:
    """Split many ASCII texts at once, with no Python object for each token.

    Return the distinct tokens, and for each token in turn its index among them and its text's
    index. An `EDGE` stands before, between and after the texts.
    """
    import pyarrow as pa
    import pyarrow.compute as pc

    if _END_OF_TEXT in "".join(texts):
        texts = [text.replace(_END_OF_TEXT, " ") for text in texts]
    joined = _spaced(f" {_END_OF_TEXT} ".join(["", *texts, ""]), _END_OF_TEXT.encode()).strip()
    found = pc.ascii_split_whitespace(pa.array([joined], pa.large_string()))
    encoded = found.flatten().dictionary_encode()
    distinct, codes = encoded.dictionary.to_pylist(), encoded.indices.to_numpy()
    distinct[codes[0]] = EDGE
    lengths = np.diff(np.flatnonzero(codes == codes[0]))
    lengths[0] += 1
    return distinct, codes, np.arange(len(texts)).repeat(lengths)


def _spaced(text: str, kept: bytes = b"") -> str:
    """Lower an ASCII text's case, put spaces around symbols, and blank other characters."""
    for code in set(text.encode().translate(None, _ASCII_PLAIN + kept)):
        text = text.replace(*_ASCII_SPACED[code])
    return text.lower()


def unspaced_triples(tokens: list[str]) -> list[str]:
    """Return each three adjacent tokens that are characters of a script without spaces."""
    triples: list[str] = _compiled(_THREE_CHARACTERS).findall(" ".join(tokens), overlapped=True)
    return triples


def as_written(term: Any) -> Any:
    """Remove a term's spaces between the characters of a script that has none."""
    if not isinstance(term, str) or term.isascii():
        return term
    return _compiled(_ADDED_SPACE).sub("", term)
