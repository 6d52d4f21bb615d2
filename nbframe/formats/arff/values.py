"""Convert ARFF tokens to stored values, and build sparse tables."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from nbframe.arrays import Array, Floats, Indexes
from nbframe.data import Attribute, Header, Instances, Origin
from nbframe.data.columns import Converted, label_codes, objects
from nbframe.data.numbers import NO_NUMBER, read_plain_numbers
from nbframe.errors import DataError, listed, shown, suggestion
from nbframe.formats import limits
from nbframe.formats.arff.syntax import unquote


def convert_tokens(attribute: Attribute, tokens: Sequence[str]) -> Converted:
    """Read the values of any attribute but a relational one.

    An empty token is missing, as is `?` without quotes.
    """
    texts = [None if token in ("?", "") else unquote(token) for token in tokens]
    return _READERS[attribute.kind](attribute, texts)


def _numbers(attribute: Attribute, texts: list[str | None]) -> Converted:
    advice = "which is not a number. Correct it, or write ? if it is missing."
    return Converted(*read_plain_numbers(texts), lambda i: f"is {shown(texts[i])}, {advice}")


def _labels(attribute: Attribute, texts: list[str | None]) -> Converted:
    def why(i: int) -> str:
        hint = suggestion(texts[i], attribute.labels) or f" They are {listed(attribute.labels)}."
        problem = f"is {shown(texts[i])}, which is not among its declared labels."
        return f"{problem}{hint} Correct the value, or declare it."

    known = attribute.indexes
    codes = label_codes([None if text is None else known.get(text) for text in texts])
    bad = [i for i, text in enumerate(texts) if text is not None and text not in known]
    return Converted(codes, bad, why)


def _dates(attribute: Attribute, texts: list[str | None]) -> Converted:
    from nbframe.data.dates import ISO, java_pattern, read_dates

    pattern = attribute.date_format
    moments = read_dates([text or "" for text in texts], java_pattern(pattern) if pattern else ISO)
    bad = [
        i for i in np.flatnonzero(np.isnan(moments)).tolist() if (texts[i] or "") not in NO_NUMBER
    ]
    form = shown(pattern or "yyyy-MM-dd'T'HH:mm:ss")
    advice = f"which is not a date of the form {form}. Correct it, or the declared pattern."
    return Converted(moments, bad, lambda i: f"is {shown(texts[i])}, {advice}")


_READERS: dict[str, Callable[[Attribute, list[str | None]], Converted]] = {
    "numeric": _numbers,
    "nominal": _labels,
    "string": lambda _, texts: Converted(objects(texts)),
    "date": _dates,
}


class HeaderIndex:
    """Lookups on a header for the bulk and row paths, cached because it may be very wide."""

    def __init__(self, header: Header) -> None:
        self.header = header

    @cached_property
    def may_quote_commas(self) -> bool:
        """Whether a comma can be part of a value."""
        return any(
            a.holds_objects or "," in "".join([*a.labels, a.date_format or ""])
            for a in self.header.attributes
        )

    @cached_property
    def _group_keys(self) -> Indexes:
        firsts: dict[object, int] = {}
        keys = ((a.kind, a.labels, a.date_format, a.bag and a.name) for a in self.header.attributes)
        return np.array([firsts.setdefault(key, j) for j, key in enumerate(keys)])

    @cached_property
    def _omitted(self) -> dict[int, object]:
        """The value that a sparse row omits, for each attribute in which that cannot be 0."""
        return {
            j: Instances.concatenate(a.bag, []) if a.bag else "" if a.holds_objects else np.nan
            for j, a in enumerate(self.header.attributes)
            if a.holds_objects or (a.kind == "nominal" and not a.labels)
        }

    def groups(self, positions: Indexes) -> list[tuple[Attribute, Indexes]]:
        """Group the stored values whose attributes are read in the same way."""
        keys = self._group_keys[positions]
        order = np.argsort(keys, kind="stable")
        groups = np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
        return [(self.header.attributes[keys[g[0]]], g) for g in groups if len(g)]

    def table(
        self,
        rows: Indexes,
        positions: Indexes,
        values: Sequence[tuple[Indexes, Array]],
        weights: Floats | None,
        origin: Origin,
    ) -> Instances:
        """Build a sparse table. `rows` and `positions` are in row order; `values` are by group."""
        from scipy import sparse

        count, width = len(origin.lines), len(self.header.attributes)
        if count * len(self._omitted) > limits.OMITTED_TEXTS:
            raise DataError(
                f"{origin.source}:{origin.lines[0]}: these sparse rows expand to more than the "
                f"limit of {limits.OMITTED_TEXTS:,} strings. Use fewer string attributes."
            )
        beside = {
            j: np.repeat(np.array([value]) if value is np.nan else objects([value]), count)
            for j, value in self._omitted.items()
        }
        stored = np.zeros(len(rows))
        for group, converted in values:
            if converted.dtype != object:
                stored[group] = converted
                continue
            for row, j, item in zip(rows[group], positions[group], converted, strict=True):
                beside[j][row] = item
        starts = rows.searchsorted(np.arange(count + 1)).astype(np.int32)
        matrix = sparse.csr_array((stored, positions.astype(np.int32), starts), (count, width))
        matrix.sort_indices()
        matrix.eliminate_zeros()
        return Instances(self.header, matrix, beside, weights, origin)
