"""Write JSON Lines."""

import json
from functools import partial

from nbframe.arrays import Array
from nbframe.data import Attribute, Instances, Stream
from nbframe.formats.output import date_texts, label_texts, number_texts, plain_tables, writing
from nbframe.formats.source import PathOrFile

_quoted = partial(json.dumps, ensure_ascii=False)


def save_jsonl(data: Instances | Stream, target: PathOrFile) -> None:
    """Write one object for each row, to an open file, or to a path, which is replaced atomically.

    A missing value is null. Raises `DataError` for weighted rows and relational attributes.
    """
    with writing(target) as write:
        for table in plain_tables(data, "JSON Lines"):
            keys = [f"{_quoted(name)}: " for name in table.header.names]
            values = [_values(a, table.column(j)) for j, a in enumerate(table.header.attributes)]
            rows = (", ".join(map(str.__add__, keys, row)) for row in zip(*values, strict=True))
            write("".join([f"{{{row}}}\n" for row in rows]))


def _values(attribute: Attribute, column: Array) -> list[str]:
    if attribute.kind == "numeric":
        # JSON has no infinity, but readers turn a number that is too large into one.
        return [text.replace("Infinity", "1e999") for text in number_texts(column, "null")]
    if attribute.kind == "date":
        return [f'"{text}Z"' if text else "null" for text in date_texts(column, "")]
    if attribute.kind == "nominal":
        return label_texts(attribute, column, _quoted, "null")
    return list(map(_quoted, column.tolist()))
