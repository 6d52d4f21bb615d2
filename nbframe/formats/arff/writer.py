"""Write ARFF that nbframe and Weka read back with the same values."""

import re
import tempfile
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from nbframe.arrays import Array
from nbframe.data import Attribute, Header, Instances, Stream
from nbframe.data.columns import objects
from nbframe.formats.arff.values import HeaderIndex
from nbframe.formats.output import (
    check_width,
    date_texts,
    label_texts,
    number_texts,
    small_tables,
    writing,
)
from nbframe.formats.source import PathOrFile

# The zone is written, because Weka would otherwise use the machine's time zone.
DATE_PATTERN = "yyyy-MM-dd'T'HH:mm:ss.SSSXXX"
_NEEDS_QUOTES = re.compile(r"""[\0-\x20\s,{}%'"\\\ufeff]|\A@|\A\??\Z""")
_ESCAPES = {code: f"\\{code:03o}" for code in range(32)} | str.maketrans(
    {"\\": r"\\", "'": r"\'", "\n": r"\n", "\r": r"\r", "\t": r"\t"}
)


def save_arff(data: Instances | Stream, target: PathOrFile) -> None:
    """Write a table or a stream to `target`, which is a path or an open file.

    A path is replaced only once the new file is complete, and is compressed if it ends in .gz.
    Sparse data is written as sparse rows. ARFF does not record which attribute is the class.
    Raises `DataError` for a line that is too long to read back.
    """
    with writing(target) as write:
        if isinstance(data, Instances):
            write(_header_text(data.header))
            for text in _row_texts(data):
                write(text)
            return
        # The header comes first, but a stream's labels are only known at its end.
        with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as rows:
            rows.writelines(_row_texts(data))
            write(_header_text(data.header))
            rows.seek(0)
            while lines := rows.readlines(1 << 20):
                write("".join(lines))


def quote(text: str) -> str:
    r"""Write a text as one value.

    >>> print(quote("red"), quote("?"), quote("it's\n"))
    red '?' 'it\'s\n'
    """
    return f"'{text.translate(_ESCAPES)}'" if _NEEDS_QUOTES.search(text) else text


def _header_text(header: Header) -> str:
    return f"@relation {quote(header.relation)}\n\n{''.join(_declarations(header))}\n@data\n"


def _declarations(header: Header) -> Iterator[str]:
    for attribute in header.attributes:
        kinds = {
            "nominal": "{" + ",".join(map(quote, attribute.labels)) + "}",
            "date": f'date "{DATE_PATTERN}"',
        }
        yield f"@attribute {quote(attribute.name)} {kinds.get(attribute.kind, attribute.kind)}\n"
        if attribute.bag:
            yield from (f"  {line}" for line in _declarations(attribute.bag))
            yield f"@end {quote(attribute.name)}\n"


def _row_texts(data: Instances | Stream) -> Iterator[str]:
    index, width = HeaderIndex(data.header), len(data.header.attributes)
    for table in small_tables(data):
        check_width(table, width)
        index = index if table.header is index.header else HeaderIndex(table.header)
        rows = _sparse_rows(table, index) if table.is_sparse else _dense_rows(table)
        weighted = np.flatnonzero(table.weights != 1)
        weights = number_texts(table.weights[weighted], "?")
        for row, weight in zip(weighted.tolist(), weights, strict=True):
            rows[row] += f",{{{weight}}}"
        yield "\n".join(rows) + "\n"


def _dense_rows(table: Instances) -> list[str]:
    values = [_values(a, table.column(j)) for j, a in enumerate(table.header.attributes)]
    return list(map(",".join, zip(*values, strict=True)))


def _sparse_rows(table: Instances, index: HeaderIndex) -> list[str]:
    stored = table.matrix.tocoo()
    kept = ~np.isin(stored.col, list(table.columns))
    rows, positions, values = [stored.row[kept]], [stored.col[kept]], stored.data[kept]
    texts = [np.empty(len(values), object)]
    for attribute, group in index.groups(positions[0]):
        texts[0][group] = _values(attribute, values[group].astype(np.float64))
    for j in table.columns:
        # Empty strings are written too: Weka reads an omitted one as the column's first string.
        column = table.column(j)
        rows.append(np.arange(len(table)) if column.dtype == object else np.flatnonzero(column))
        positions.append(np.full(len(rows[-1]), j))
        texts.append(objects(_values(table.header.attributes[j], column[rows[-1]])))
    row, position, text = map(np.concatenate, (rows, positions, texts))
    order = np.lexsort((position, row))
    entries = list(map("{} {}".format, position[order].tolist(), text[order].tolist()))
    bounds = row[order].searchsorted(np.arange(len(table) + 1)).tolist()
    return ["{" + ",".join(entries[start:stop]) + "}" for start, stop in pairwise(bounds)]


def _values(attribute: Attribute, column: Array) -> list[str]:
    if attribute.kind == "numeric":
        return number_texts(column, missing="?")
    if attribute.kind == "nominal":
        return label_texts(attribute, column, quote, missing="?")
    if attribute.kind == "date":
        return [f"{text}Z" if text else "?" for text in date_texts(column, missing="")]
    items = column.tolist()
    if attribute.kind == "relational":
        items = [None if bag is None else "".join(_row_texts(bag))[:-1] for bag in items]
    return ["?" if text is None else quote(text) for text in items]
