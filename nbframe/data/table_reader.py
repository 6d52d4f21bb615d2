"""Turn the columns of any container into a header and stored values."""

from collections.abc import Callable, Iterable, Sequence

import attrs
import numpy as np

from nbframe.arrays import Array
from nbframe.data import kinds, numbers
from nbframe.data.attribute import Attribute, numeric_attributes
from nbframe.data.columns import (
    Cells,
    Converted,
    Problem,
    RawColumn,
    as_cells,
    cell_problem,
    count_rows,
    objects,
    take,
)
from nbframe.data.conversion import convert_column, with_style
from nbframe.data.header import Header, shared_class
from nbframe.data.labels import LabelEncoder
from nbframe.data.names import distinct_names, is_ignored, match_names
from nbframe.data.options import Container, ReadOptions
from nbframe.data.values import read_text
from nbframe.errors import DataError, shown, warn

SECOND_HEADER = (
    "this row looks like a second header line: its values appear in no other row. Remove it, "
    "or a title above it, so that one line names the columns."
)
_TOTALS = ("total", "totals", "grand total", "sum")
_BLANK = frozenset([""])


class TableReader:
    """Decides the columns' kinds from a sample, then converts their rows, at once or in chunks.

    `header` describes the rows so far: its labels grow, and `add_columns` extends it. Unless it
    `keeps_labels`, an attribute with very many labels starts again without those of earlier chunks.
    """

    def __init__(
        self,
        names: Sequence[str],
        sample: Sequence[RawColumn],
        options: ReadOptions,
        container: Container,
    ) -> None:
        self.options, self.container, self._model = options, container, options.header
        self.missing = frozenset(str(mark).strip() for mark in ["", *options.missing])
        names = match_names(distinct_names(names, self.warn), self._model)
        plain = Header("", numeric_attributes(names), None)
        self._nominal = self._named(plain, options.nominal, container.fields_vary)
        self._string = self._named(plain, options.string, container.fields_vary)
        self._ignored = self._named(plain, options.ignore, may_be_absent=True)
        self._first_names = (self._model or plain).positions if self._ignored else {}
        for name in self._nominal & self._string:
            raise DataError(f"{shown(name)} is named as both nominal and string.")
        self._skips_first_row = kinds.has_second_header(sample, self.missing)
        if self._skips_first_row:
            sample = [take(column, slice(1, None)) for column in sample]
        self._class_name = self._choose_class(plain, sample)
        self._encoders: dict[int, LabelEncoder] = {}
        self.keeps_labels = True
        relation = self._model.relation if self._model else container.relation
        self.header = Header(relation, [], None)
        self.add_columns(names, sample, kinds.SAMPLE_ROWS)

    def warn(self, message: str) -> None:
        """Issue a warning that names the file, if there is one."""
        warn(f"{self.container.source}: {message}" if self.container.source else message)

    def add_columns(
        self, names: Sequence[str], sample: Sequence[RawColumn], rows: int | None
    ) -> None:
        """Append columns to the header, as their first `rows` rows describe them, or all."""
        found = [self._describe(*pair, rows) for pair in zip(names, sample, strict=True)]
        attributes = [*self.header.attributes, *self._with_shared_marks(found, sample)]
        self.header = Header(self.header.relation, attributes, self._class_name)

    def is_unparsed(self, name: str) -> bool:
        """Tell whether a column is only kept as text, so that none of its cells can be bad."""
        if name == self._class_name:
            return False
        if self._ignored and is_ignored(name, self._ignored, self._first_names):
            return True
        if name in self._nominal or not self._model:
            return False
        is_new = name not in self._model.positions
        return name in self._string or (is_new and not self.options.new_attributes)

    def convert(
        self, columns: Sequence[RawColumn], place: Callable[[int], str], whole: bool = False
    ) -> tuple[list[Array], dict[int, Problem]]:
        """Return the stored values of the good rows, and the problem of each other row.

        `place` says where a row is. If these are the `whole` table, then all of its rows decide
        a column that its first rows could not decide, or decided wrongly.
        """
        problems: dict[int, Problem] = {}
        if not columns:
            return [], problems
        count = count_rows(columns[0])
        if has_names := self._skips_first_row and count > 0:
            problems[0], self._skips_first_row = lambda: SECOND_HEADER, False
        columns, values = list(columns), []
        for j, column in enumerate(columns):
            converted = self._convert(j, column)
            if whole and (converted.bad or self._is_undecided(j, column)):
                converted = self._guess_again(j, column, has_names)
            values.append(converted.values)
            for row in converted.bad:
                problem = cell_problem(self.header.names[j], converted, row)
                if not self.options.on_bad_cell:
                    problems.setdefault(row, problem)
                elif row not in problems:
                    self.options.on_bad_cell(DataError(f"{place(row)}: {problem()}"))
        if problems:  # A bad row must leave no labels behind.
            good = np.delete(np.arange(count), list(problems))
            columns, values = [take(c, good) for c in columns], [each[good] for each in values]
        return self._with_labels(columns, values), problems

    def warn_of_totals(self, first_column: RawColumn, place: str) -> None:
        """Warn if the last row, which is at `place`, seems to be a row of totals."""
        if isinstance(first_column, Cells) and len(rows := first_column.indexes[-1000:]):
            last = str(first_column.values[rows[-1]]).strip()
            earlier = (str(first_column.values[row]).strip() for row in rows[:-1])
            if last.lower().rstrip(":") in _TOTALS and last not in earlier:
                warn(
                    f"{place}: the last row starts with {shown(last)}. If it is a row of totals, "
                    "remove it: it is read as data."
                )

    def _named(self, plain: Header, keys: Iterable[str | int], may_be_absent: bool) -> set[str]:
        return {
            key if may_be_absent and isinstance(key, str) else plain.attribute(key).name
            for key in keys
        }

    def _choose_class(self, plain: Header, sample: Sequence[RawColumn]) -> str | None:
        chosen = self.options.class_attribute
        if self._model and chosen == -1:
            return shared_class(plain, self._model)
        if chosen is not None and not plain.attributes:
            raise DataError("the table has no columns.")
        if (position := Header("", plain.attributes, chosen).class_index) is None:
            return None
        name, column = plain.names[position], sample[position]
        is_declared = name in self._nominal or (isinstance(column, Cells) and column.declared)
        if not is_declared and not self._known(name):
            kinds.check_class(
                plain.names, position, kinds.count_texts(column, self.missing), chosen != -1
            )
        return name

    def _known(self, name: str) -> Attribute | None:
        model = self._model
        return model.attribute(name) if model and name in model.positions else None

    def _describe(self, name: str, column: RawColumn, rows: int | None) -> Attribute:
        known = self._known(name)
        if self.is_unparsed(name) or name in self._string or (known and known.bag):
            return Attribute(name, "string")
        if name in self._nominal or name == self._class_name:
            return known if known and known.kind == "nominal" else Attribute(name, "nominal")
        if not known:
            typed = self.container.delimiter is None
            style = kinds.guess_style(column, self.missing, typed, rows)
            provisional = kinds.is_provisional(style, column, self.missing, rows)
            return Attribute(name, **style._asdict(), provisional=provisional or None)
        was_empty = known.provisional and known.kind == "numeric"
        if was_empty and kinds.guess_style(column, self.missing, False, rows).kind != "numeric":
            return Attribute(name, "string")  # The model says whether it can take this.
        if known.kind in ("numeric", "date") and isinstance(column, Cells):
            return with_style(known, kinds.count_texts(column, self.missing, rows))
        return known

    def _with_shared_marks(
        self, found: list[Attribute], sample: Sequence[RawColumn]
    ) -> list[Attribute]:
        """Where a column does not prove its decimal mark, use the other columns' mark.

        A model's mark comes first, unless the other columns show that this table has another.
        """
        known = [self._known(attribute.name) for attribute in found]
        remembered = [attribute.decimal_mark if attribute else None for attribute in known]
        pairs = zip(found, remembered, strict=True)
        shared = numbers.common_mark(a.decimal_mark for a, old in pairs if a.decimal_mark != old)
        if shared == "," and self.container.delimiter in (",", None):
            shared = numbers.MIXED  # There, "1,2" may also be a list.

        def with_mark(attribute: Attribute, column: RawColumn, old: str | None) -> Attribute:
            if attribute.kind != "numeric" or attribute.decimal_mark != old:
                return attribute
            if not old and shared:
                return attrs.evolve(attribute, decimal_mark=shared)
            if not old and self.container.delimiter == ";":
                return attrs.evolve(attribute, decimal_mark=self._mark_between_semicolons(column))
            if shared in (None, old, numbers.MIXED):
                return attribute
            proven = numbers.proven_mark(kinds.count_texts(column, self.missing))
            return attrs.evolve(attribute, decimal_mark=proven or shared)

        return list(map(with_mark, found, sample, remembered))

    def _mark_between_semicolons(self, column: RawColumn) -> str | None:
        """Such files mostly come from countries that write a decimal comma."""
        texts = kinds.count_texts(column, self.missing)
        if any("," in text for text in texts):
            return ","
        for text in [text for text in texts if "." in text][:1]:
            self.warn(
                f"the point in {shown(text)} is read as a decimal point. If it separates "
                "thousands, save the numbers without it."
            )
        return None

    def _is_undecided(self, j: int, column: RawColumn) -> bool:
        """Tell whether a numeric column has no value in its first rows, but may in later ones."""
        return (
            self.header.attributes[j].kind == "numeric"
            and isinstance(column, Cells)
            and len(column.indexes) > kinds.SAMPLE_ROWS
            and not kinds.count_texts(column, self.missing)
        )

    def _guess_again(self, j: int, column: RawColumn, has_names: bool) -> Converted:
        old = self.header.attributes[j]
        new = self._describe(old.name, take(column, slice(1, None)) if has_names else column, None)
        if new.kind == old.kind == "numeric":
            new = attrs.evolve(new, decimal_mark=old.decimal_mark or new.decimal_mark)
        self.header = self.header.replace({j: new})
        return self._convert(j, column)

    def _convert(self, j: int, column: RawColumn) -> Converted:
        attribute = self.header.attributes[j]
        if not self.is_unparsed(attribute.name):
            return convert_column(attribute, column, self.missing)
        cells = as_cells(column)
        return Converted(objects([read_text(v, _BLANK) for v in cells.values]).take(cells.indexes))

    def _with_labels(self, columns: Sequence[RawColumn], values: list[Array]) -> list[Array]:
        grown = {}
        for j in self.header.positions_of("nominal"):
            attribute = self.header.attributes[j]
            if j not in self._encoders:
                # The evaluation reports a test file's unknown classes itself, in more detail.
                is_quiet = attribute.labels and attribute.name == self._class_name
                self._encoders[j] = LabelEncoder(
                    attribute, self.missing, None if is_quiet else self.warn
                )
            encoder = self._encoders[j]
            if not self.keeps_labels and attribute.name != self._class_name:
                encoder.drop_undeclared_labels()
            values[j] = encoder.encode(as_cells(columns[j]), sort=self.container.source is None)
            if encoder.attribute is not attribute:
                grown[j] = encoder.attribute
        if grown:
            self.header = self.header.replace(grown)
        return values
