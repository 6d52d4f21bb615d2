"""The tokens of ARFF: quotes, escapes, comments and separators."""

import re
from functools import lru_cache

from nbframe.errors import DataError, shown
from nbframe.formats.source import WRONG_ENCODING, has_undecoded

BLANKS = "".join(map(chr, range(33)))
# A quote is special only at the start of a value, so O'Brien needs no quoting.
_VALUE = r"""
    '(?:[^'\\]++|\\.)*+' | "(?:[^"\\]++|\\.)*+" | [^\0-\x20,{}%'"][^\0-\x20,{}%]*+
"""
VALUE = re.compile(_VALUE, re.VERBOSE)
_TOKEN = re.compile(rf"{_VALUE} | [,{{}}] | [%'\"].*", re.VERBOSE | re.DOTALL)
_ESCAPE = re.compile(r"\\(?:[0-3][0-7]{2}|[0-7]{1,2}|u[0-9a-fA-F]{4}|.)")


def tokens(line: str) -> list[str]:
    """Split a line into values, commas and braces. Values keep their quotes."""
    found: list[str] = _TOKEN.findall(line)
    if found and found[-1][0] == "%":
        found.pop()
    if not line.isascii() and has_undecoded("".join(found)):
        raise DataError(WRONG_ENCODING)
    if found and found[-1][0] in "'\"" and not VALUE.fullmatch(found[-1]):
        raise DataError(
            f"the quote that opens {shown(found[-1].rstrip())} is never closed. Close it on "
            "this line, and write a line break as \\n."
        )
    return found


def unquote(token: str) -> str:
    r"""Return the text that a value stands for.

    >>> unquote(r"'5\% off'"), unquote(r"a\b")
    ('5% off', 'a\\b')
    """
    if token[0] not in "'\"":
        return token
    if "\\" not in token:
        return token[1:-1]
    text = _ESCAPE.sub(lambda match: _unescape(match[0]), token[1:-1])
    if "\\u" in token:  # Java writes a character above U+FFFF as a pair of escapes.
        return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
    return text


@lru_cache(maxsize=4096)
def _unescape(escape: str) -> str:
    # liac-arff decodes one escape at a time: on a whole value it uses 100 times its size in memory.
    import arff

    if escape[1] not in "btnrf01234567" and len(escape) == 2:
        return {"a": "\a", "v": "\v"}.get(escape[1], escape[1])  # liac-arff lacks these two.
    document = f"@relation r\n@attribute a string\n@data\n'{escape.lower()}'"
    return str(arff.loads(document)["data"][0][0])
