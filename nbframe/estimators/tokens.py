"""Splitting text of any script into tokens: words, numbers, symbols and unspaced characters."""

import unicodedata
from functools import cache
from typing import Any

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_CHARACTER = rf"{_UNSPACED}\p{{M}}*"
_TOKEN = rf"{_CHARACTER}|{_LETTER}[{_LETTER}\p{{M}}]*|[\p{{S}}\p{{P}}]"
_THREE_CHARACTERS = rf"(?<!\S){_CHARACTER} {_CHARACTER} {_CHARACTER}(?!\S)"

_ASCII_PLAIN = bytes(code for code in range(128) if chr(code).isalnum() or chr(code).isspace())
_ASCII_SPACED = {
    code: (chr(code), f" {chr(code)} " if chr(code).isprintable() else " ") for code in range(128)
}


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
    # The same result as the pattern's, several times faster.
    for code in set(text.encode().translate(None, _ASCII_PLAIN)):
        text = text.replace(*_ASCII_SPACED[code])
    return text.lower().split()


def unspaced_triples(tokens: list[str]) -> list[str]:
    """Return each three adjacent tokens that are characters of a script without spaces."""
    triples: list[str] = _compiled(_THREE_CHARACTERS).findall(" ".join(tokens), overlapped=True)
    return triples
