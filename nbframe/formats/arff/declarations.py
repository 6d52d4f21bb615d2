"""Read the part of an ARFF file that comes before the rows."""

import re
from collections.abc import Iterator

from nbframe.data import Attribute, Header
from nbframe.data.attribute import renamed
from nbframe.data.numbers import plain_numbers
from nbframe.errors import DataError, shown, suggestion, warn
from nbframe.formats import limits
from nbframe.formats.arff.syntax import tokens, unquote
from nbframe.formats.source import LineBlock, Source

NUMERIC = ("numeric", "real", "integer")
TYPES = (*NUMERIC, "string", "date", "relational")
KEEL_KEYWORDS = ("@input", "@inputs", "@output", "@outputs")


def read_header(source: Source) -> Header:
    """Read up to and including `@data`, and leave the rows in the source."""
    declared = _Declarations()
    for block in _within_limit(source):
        for index, line in enumerate(block.lines()):
            try:
                words = [token for token in tokens(line) if token != ","]
                if words and words[0].lower() == "@data":
                    header = declared.finish()
                    source.put_back(_after_keyword(block, index))
                    return header
                if words:
                    declared.add(words[0].lower(), words[1:])
            except DataError as error:
                raise source.error(block.first + index, error) from None
    if declared.relation is None and not declared.levels[0]:
        raise DataError(f"{source.name}: the file is empty, or contains only comments.")
    raise DataError(f"{source.name}: the file ends before its @data line. Is it complete?")


def _within_limit(source: Source) -> Iterator[LineBlock]:
    """Count the declarations before parsing them, so that too many are refused quickly."""
    held, count = [], 0
    for block in source:
        held.append(block)
        lowered = block.data.lower()
        found = lowered.count(b"@attribute")
        if (count := count + found) > limits.ATTRIBUTES:
            problem = f"there are more attributes than the limit of {limits.ATTRIBUTES:,}."
            raise DataError(f"{source.name}: {problem}")
        if not found or b"@data" in lowered:
            yield from held
            held.clear()
    yield from held


def _after_keyword(block: LineBlock, index: int) -> Iterator[LineBlock]:
    """Yield what follows `@data`, starting with any row on the same line."""
    row = re.sub(rb"(?i)^.*?@data[ \t,]*", b"", block.part(index, index + 1).data, count=1)
    if row.strip():
        yield LineBlock(row, block.first + index)
    yield block.part(index + 1)


class _Declarations:
    """The attributes declared so far: one level for the file, and one for each open bag."""

    def __init__(self) -> None:
        self.relation: str | None = None
        self.levels: list[dict[str, Attribute]] = [{}]
        self.open_bags: list[str] = []
        self._by_type: dict[tuple[str, ...], Attribute] = {}  # Wide files repeat a few types.

    def add(self, keyword: str, words: list[str]) -> None:
        if keyword == "@attribute":
            self._add_attribute(words)
        elif keyword == "@relation" and self.relation is None:
            self.relation = " ".join(map(unquote, words))
        elif keyword == "@end" and self.open_bags:
            name = self.open_bags.pop()
            if words and unquote(words[0]).lower() != name.lower():
                raise DataError(f"this @end should name {shown(name)}, the open attribute.")
            bag = self._header(name)
            self.levels[-1][name] = Attribute(name, "relational", bag=bag)
        elif keyword not in KEEL_KEYWORDS:
            near = suggestion(keyword, {"@attribute", "@data", "@relation"} - {keyword})
            hint = near if keyword[0] == "@" else " Start a comment with %. For CSV, use load_csv."
            raise DataError(f"expected @attribute or @data, but found {shown(keyword)}.{hint}")

    def finish(self) -> Header:
        if self.open_bags:
            raise DataError(f"@end {shown(self.open_bags[-1])} must come before @data.")
        return self._header(self.relation or "")

    def _header(self, relation: str) -> Header:
        if not self.levels[-1]:
            raise DataError("no @attribute is declared before this line. Declare each column.")
        return Header(relation, self.levels.pop().values(), None)

    def _add_attribute(self, words: list[str]) -> None:
        if len(words) < 2 or words[0] in ("{", "}"):
            raise DataError("@attribute needs a name and a type, as in: @attribute age numeric")
        name = unquote(words[0])
        if name in self.levels[-1]:
            raise DataError(f"two attributes are named {shown(name)}. Rename one of them.")
        kind = _without_weight(name, words[1], words[2:])
        if kind in self._by_type:
            self.levels[-1][name] = renamed(self._by_type[kind], name)
        elif kind[0].lower() != "relational":
            self.levels[-1][name] = self._by_type[kind] = _attribute(name, *kind)
        elif len(self.open_bags) < limits.NESTING:
            self.open_bags.append(name)
            self.levels.append({})
        else:
            raise DataError(
                f"relational attributes nest deeper than the limit of {limits.NESTING}."
            )


def _without_weight(name: str, kind: str, rest: list[str]) -> tuple[str, ...]:
    if rest[-3::2] == ["{", "}"] and plain_numbers(rest[-2:-1]) is not None:
        if float(rest[-2]) != 1:
            warn(f"the weight of attribute {shown(name)} is not read. Use attribute_weights=.")
        rest = rest[:-3]
    return kind, *rest


def _attribute(name: str, kind: str, *rest: str) -> Attribute:
    """Parse an attribute's type. As in Weka, anything after it, such as a range, is ignored."""
    if kind == "{":
        if rest.count("}") != 1 or "{" in rest:
            raise DataError(
                f"the labels of attribute {shown(name)} must be closed by one }} on this line. "
                "Put quotes around a label that contains a brace, a quote or %."
            )
        return Attribute(name, "nominal", map(unquote, rest[: rest.index("}")]))
    # A second type means that the first was part of a name with spaces.
    word = "" if rest and rest[-1].lower() in (*TYPES, "}") else re.split(r"[\[(]", kind.lower())[0]
    if word in (*NUMERIC, "string"):
        return Attribute(name, "string" if word == "string" else "numeric")
    if word == "date":
        from nbframe.data.dates import java_pattern

        pattern = " ".join(map(unquote, rest)) or None
        if pattern:
            java_pattern(pattern)
        return Attribute(name, "date", date_format=pattern)
    raise DataError(
        f"attribute {shown(name)} has the unknown type {shown(' '.join([kind, *rest[:3]]))}. Use "
        "numeric, string, date, relational or {a,list,of,labels}, and quote a name with spaces."
    )
