"""Splitting text of any script into tokens: words, numbers, symbols and unspaced characters."""

import unicodedata
from functools import cache
from itertools import chain
from typing import Any

import numpy as np

from nbframe.arrays import Indexes, ranges
from nbframe.estimators.statistics.word_index import EDGE

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_CHARACTER = rf"{_UNSPACED}\p{{M}}*"
_TOKEN = rf"{_CHARACTER}|{_LETTER}[{_LETTER}\p{{M}}]*|[\p{{S}}\p{{P}}]"
_THREE_CHARACTERS = rf"(?<!\S){_CHARACTER} {_CHARACTER} {_CHARACTER}(?!\S)"
_ADDED_SPACE = rf"(?<={_CHARACTER}) (?={_UNSPACED})"

_UTF8 = "utf-8", "surrogatepass"
_PLAIN_BYTES = bytes(code for code in range(256) if code > 127 or chr(code).isalnum()) + b" "
_SPACED_BYTES = {
    code: (b"%c" % code, b" %c " % code if chr(code).isprintable() else b" ") for code in range(128)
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
    return _split_spaced(_spaced(text).decode(*_UTF8))


def _spaced(text: str, kept: bytes = b"") -> bytes:
    """Lower the ASCII letters, put spaces around ASCII symbols, and blank control codes."""
    encoded = text.encode(*_UTF8)
    for code in set(encoded.translate(None, _PLAIN_BYTES + kept)):
        encoded = encoded.replace(*_SPACED_BYTES[code])
    return encoded.lower()


def _split_spaced(text: str) -> list[str]:
    # For ASCII, `str.split` gives the same result several times faster.
    return text.split() if text.isascii() else _compiled(_TOKEN).findall(folded(text))


def unspaced_triples(tokens: list[str]) -> list[str]:
    """Return each three adjacent tokens that are characters of a script without spaces."""
    triples: list[str] = _compiled(_THREE_CHARACTERS).findall(" ".join(tokens), overlapped=True)
    return triples


def as_written(term: Any) -> Any:
    """Remove a term's spaces between the characters of a script that has none."""
    if not isinstance(term, str) or term.isascii():
        return term
    return _compiled(_ADDED_SPACE).sub("", term)


# Many texts at once


def split_many(texts: list[str], triples: bool) -> tuple[list[Any], Indexes, Indexes]:
    """Apply `split` to many texts. Each distinct run between spaces is split only once.

    Return the distinct tokens, and for each token in turn its index among them and its text's
    index. There is an `EDGE` before, between and after the texts. If `triples` are wanted, they
    come last, each after a None.
    """
    if _END_OF_TEXT in "".join(texts):
        texts = [text.replace(_END_OF_TEXT, " ") for text in texts]
    joined = f" {_END_OF_TEXT} ".join(["", *texts, ""])
    distinct, codes = _runs_between_spaces(_spaced(joined, _END_OF_TEXT.encode()))
    if not joined.isascii():
        distinct, codes = _split_runs(distinct, codes)
    owners = np.append(0, np.arange(len(texts)).repeat(np.diff(np.flatnonzero(codes == 0))))
    if triples and not joined.isascii():
        starts, found = _triples_in(distinct, codes)
        apart = np.full(2 * len(found), len(distinct))
        apart[1::2] += 1 + np.arange(len(found))
        distinct += [None, *found]
        codes, owners = np.append(codes, apart), np.append(owners, owners[starts].repeat(2))
    distinct[0] = EDGE
    return distinct, codes, owners


def _runs_between_spaces(encoded: bytes) -> tuple[list[Any], Indexes]:
    """Return the distinct runs in the order of their first use, and each run's index among them."""
    import pyarrow as pa
    import pyarrow.compute as pc

    # Views skip the check for UTF-8, which a lone surrogate would fail.
    whole = pa.array([encoded.strip()], pa.large_binary()).view(pa.large_string())
    runs = pc.ascii_split_whitespace(whole).flatten().view(pa.large_binary()).dictionary_encode()
    distinct = b" ".join(runs.dictionary.to_pylist()).decode(*_UTF8).split(" ")
    return distinct, runs.indices.to_numpy()


def _split_runs(runs: list[str], codes: Indexes) -> tuple[list[Any], Indexes]:
    """Replace each run by its tokens."""
    pieces = list(map(_split_spaced, runs))
    tokens = list(chain.from_iterable(pieces))
    indexes = {token: index for index, token in enumerate(dict.fromkeys(tokens))}
    token_codes = np.fromiter(map(indexes.__getitem__, tokens), np.intp, len(tokens))
    sizes = np.fromiter(map(len, pieces), np.intp, len(pieces))
    return list(indexes), token_codes[ranges((sizes.cumsum() - sizes)[codes], sizes[codes])]


def _triples_in(distinct: list[str], codes: Indexes) -> tuple[Indexes, list[str]]:
    """Return where each of the `unspaced_triples` starts, and the triples."""
    matches = map(_compiled(_UNSPACED).match, distinct)
    unspaced = np.fromiter(map(bool, matches), bool, len(distinct))[codes]
    starts = np.flatnonzero(unspaced[:-2] & unspaced[1:-1] & unspaced[2:])
    tokens = np.array(distinct, object)
    thirds = (tokens[codes[starts + step]].tolist() for step in range(3))
    return starts, list(map(" ".join, zip(*thirds, strict=True)))
