"""Load or stream a CSV file."""

import os
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

import attrs

from nbframe.data import Attribute, Header, Instances, Stream
from nbframe.errors import DataError, shown, warn
from nbframe.formats.blocks import read_blocks
from nbframe.formats.columns import Cells, complaint
from nbframe.formats.csv import kinds
from nbframe.formats.csv.cells import CellReader, Labels, date_order
from nbframe.formats.csv.layout import Layout, find_layout
from nbframe.formats.csv.numbers import is_ambiguous
from nbframe.formats.csv.rows import RowReader
from nbframe.formats.source import ENCODING, MISSING, PathOrFile, Source

TOTALS = ("total", "totals", "grand total", "sum")


class Options(NamedTuple):
    """What the caller knows of a file. `load_csv` explains each."""

    class_attribute: str | int | None
    header: Header | None = None
    names: Sequence[str] | None = None
    nominal: Iterable[str | int] = ()
    string: Iterable[str | int] = ()
    missing: Iterable[str] = MISSING


def load_csv(
    source: PathOrFile,
    class_attribute: str | int | None = -1,
    header: Header | None = None,
    names: Sequence[str] | None = None,
    nominal: Iterable[str | int] = (),
    string: Iterable[str | int] = (),
    missing: Iterable[str] = MISSING,
    encoding: str = ENCODING,
) -> Instances:
    """Read delimited text, given as a path or an open file, compressed or not.

    `class_attribute` is a name, a position or None. `header=model.header` types the columns as
    a model's data was, and `names` serves a file without a header line. `nominal` and `string`
    list columns whose kind is not to be guessed. `missing` lists what marks a gap, besides an
    empty cell.

    >>> from io import StringIO
    >>> load_csv(StringIO("size;grade\\n1,5;2\\n;1"))[0]
    {'size': 1.5, 'grade': '2'}
    """
    options = Options(class_attribute, header, names, nominal, string, missing)
    return read_csv(Source(source, encoding, whole=True), options)


def stream_csv(
    source: PathOrFile,
    class_attribute: str | int | None = -1,
    header: Header | None = None,
    names: Sequence[str] | None = None,
    nominal: Iterable[str | int] = (),
    string: Iterable[str | int] = (),
    missing: Iterable[str] = MISSING,
    encoding: str = ENCODING,
) -> Stream:
    """Read as `load_csv` does, in constant memory.

    The first 1,000 rows decide the columns' kinds, and labels are added as they appear.
    """
    options = Options(class_attribute, header, names, nominal, string, missing)
    return open_csv(Source(source, encoding), options)


def open_csv(source: Source, options: Options) -> Stream:
    """Stream a source."""
    return _Plan(source, options, may_wait=False).stream()


def read_csv(source: Source, options: Options) -> Instances:
    """Read a source whole. A column that its first rows leave open is decided by all of them."""
    plan = _Plan(source, options, may_wait=True)
    data = plan.stream().read()
    decided = {}
    for j in plan.waiting:
        written = [text or "" for text in data.column(j).tolist()]
        attribute, cells = plan.describe(j, written), Cells.of(written)
        if attribute.kind == "nominal":
            labels = Labels(attribute, source.name, watchful=True)
            data.columns[j] = labels.encode([text or None for text in cells.texts])[cells.indexes]
            attribute = labels.attribute
        elif attribute.kind != "string":
            converted = plan.cells.convert(attribute, cells.texts).spread(cells.indexes)
            for row in converted.bad:
                raise DataError(f"{data.place(row)}: {complaint(attribute.name, converted, row)()}")
            data.columns[j] = converted.values
        decided[j] = attribute
    data.header = data.header.replace(decided)
    return data


class _Plan:
    """The layout of a file and the kinds of its columns, from the options and a sample."""

    def __init__(self, source: Source, options: Options, may_wait: bool) -> None:
        self.source, self.model = source, options.header
        with source.closing_on_error():
            self.layout = find_layout(source, options.header, _listed(options.names) or None)
            missing = frozenset(str(mark).strip() for mark in ["", *_listed(options.missing)])
            self.cells = CellReader(self.layout.notation, missing)
            with source.naming_errors():
                self._choose_columns(options)
                attributes = list(
                    map(self.describe, range(len(self.layout.names)), self.layout.sample)
                )
        self.waiting = [j for j, a in enumerate(attributes) if may_wait and self._is_open(j, a)]
        for j in self.waiting:
            attributes[j] = Attribute(attributes[j].name, "string")
        relation = os.path.basename(source.name).strip("<>").partition(".")[0]
        relation = self.model.relation if self.model else relation
        self.header = Header(relation, attributes, self.class_index)
        _warn_of_thousands(source.name, self.layout, self.header)

    def _choose_columns(self, options: Options) -> None:
        plain = Header("", map(Attribute, self.layout.names), None)
        chosen = options.class_attribute
        if self.model and chosen == -1:
            wanted = self.model.class_attribute
            chosen = wanted.name if wanted and wanted.name in plain.positions else None
        self.class_index = None if chosen is None else plain.position(chosen)
        self.nominal = set(map(plain.position, _listed(options.nominal)))
        self.string = set(map(plain.position, _listed(options.string)))
        for j in self.nominal & self.string:
            raise DataError(f"{shown(plain.names[j])} is named as both nominal and string.")
        if self.class_index is not None:
            if chosen == -1 and self.class_index not in self.nominal:
                kinds.check_default_class(plain.names, self.layout.sample[-1], self.cells)
            self.nominal.add(self.class_index)
        if self.model:
            extra = {j for name, j in plain.positions.items() if name not in self.model.positions}
            self.string |= extra - self.nominal

    def describe(self, j: int, sample: Sequence[str]) -> Attribute:
        """Decide what a column holds."""
        name = self.layout.names[j]
        known = self.model.attribute(name) if self.model and name in self.model.positions else None
        if j in self.string or (known and known.kind == "relational"):
            return Attribute(name, "string")
        if j in self.nominal:
            return known if known and known.kind == "nominal" else Attribute(name, "nominal")
        if known and known.kind != "date":
            return known
        counts = kinds.tally(sample, self.cells.missing)
        attribute = known or kinds.guess(name, counts, self.layout.notation)
        if attribute.kind != "date":
            return attribute
        return attrs.evolve(attribute, date_format=date_order(list(counts), attribute.date_format))

    def _is_open(self, j: int, attribute: Attribute) -> bool:
        if self.model or attribute.kind not in ("numeric", "date"):
            return False
        sample = self.layout.sample[j]
        if attribute.kind == "date":
            return not attribute.date_format and bool(self.cells.convert(attribute, sample).bad)
        return not kinds.tally(sample[:10], self.cells.missing) and not kinds.tally(
            sample, self.cells.missing
        )

    def stream(self) -> Stream:
        """Start on the rows."""
        verbatim = self.string if self.model else ()
        reader = RowReader(self.source, self.layout, self.header, self.cells, verbatim)
        parts = _noting_totals(read_blocks(self.source, reader))
        if not self.model:  # A new model can then start with the first rows' labels.
            parts = chain(list(islice(parts, 1)), parts)
        return Stream(reader.header, parts, self.source.close)


def _listed(given: Any) -> list[Any]:
    return [] if given is None else [given] if isinstance(given, str | int) else list(given)


def _warn_of_thousands(source: str, layout: Layout, header: Header) -> None:
    """Files with semicolons often come from countries where 1.234 is over a thousand."""
    if layout.notation == (".", False, ";"):
        numeric = (layout.sample[j] for j, a in enumerate(header.attributes) if a.kind == "numeric")
        for text in islice(filter(is_ambiguous, map(str.strip, chain(*numeric))), 1):
            warn(
                f"{source}: the point in {shown(text)} is read as a decimal point. If it "
                "separates thousands, save the numbers without it."
            )


def _noting_totals(parts: Iterable[Instances | DataError]) -> Iterator[Instances | DataError]:
    part = None
    for part in parts:
        yield part
    if isinstance(part, Instances) and len(part):
        first = part.header.attributes[0]
        *others, opening = first.decode(part[-1000:].column(0))
        if str(opening).lower().rstrip(":") in TOTALS and opening not in others:
            warn(
                f"{part.place(-1)}: the last row starts with {shown(opening)}. If it sums up "
                "the others, remove it: it is read as data."
            )
