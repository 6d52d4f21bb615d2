"""Convert any in-memory container of rows to `Instances`."""

from collections.abc import Iterable
from typing import Any

from nbframe.data.columns import column_of
from nbframe.data.frame_columns import is_frame, is_records
from nbframe.data.header import Header, shared_class
from nbframe.data.in_memory import read_columns, read_dicts, read_frame
from nbframe.data.instances import Instances
from nbframe.data.liac import is_document
from nbframe.data.options import Container, ReadOptions
from nbframe.data.stream import Stream


def as_instances(
    data: Any,
    class_attribute: str | int | None = -1,
    *,
    nominal: Iterable[str | int] = (),
    string: Iterable[str | int] = (),
    ignore: Iterable[str] = (),
    header: Header | None = None,
    new_attributes: bool = False,
) -> Instances:
    """Return `Instances` for `Instances`, a stream, a pandas, polars or Arrow table, or dicts.

    It also takes liac-arff's dict, the result of scipy's `loadarff`, and numpy record arrays.

    `class_attribute` is a name, a position or None. By default it is the class of `header` or of
    the `Instances`, or else the last column. `nominal` and `string` list columns whose kind is
    not to be guessed, and `ignore` those that are not to be parsed.

    With a model's `header`, columns get its kinds, labels and number and date styles. Columns
    that it lacks are not parsed, unless `new_attributes` asks for their kinds to be guessed.
    `Instances` and documents have declared kinds, so `header` and `ignore` leave them as they are.

    Raises `DataError` for anything else, `RowError` for a bad value, and `ClassChoiceError` if
    the class is absent or clearly not a class.

    >>> as_instances([{"price": "$1,200", "sold": True}])[0]
    {'price': 1200.0, 'sold': 'true'}
    """
    options = ReadOptions(
        class_attribute, header, (), nominal, string, ignore=ignore, new_attributes=new_attributes
    )
    if is_document(data):
        data = Instances.from_liac(data)
        if header and class_attribute == -1:
            own = data.header
            data.header = Header(own.relation, own.attributes, shared_class(own, header))
    if isinstance(data, Instances | Stream):
        return _redeclared(data.read() if isinstance(data, Stream) else data, options)
    read = read_frame if is_frame(data) or is_records(data) else read_dicts
    return Instances(*read(data, options))


def _redeclared(data: Instances, options: ReadOptions) -> Instances:
    """Change the class, and the kinds of the columns that the options name."""
    old, chosen = data.header, options.class_attribute
    if chosen == -1 and not options.nominal and not options.string:
        return data
    header = Header(old.relation, old.attributes, old.class_index if chosen == -1 else chosen)
    wanted = dict.fromkeys(map(old.position, options.nominal), "nominal")
    wanted |= dict.fromkeys(map(old.position, options.string), "string")
    if chosen != -1 and header.class_index is not None:
        wanted[header.class_index] = "nominal"
    columns, changed = dict(data.columns), {}
    for j, kind in wanted.items():
        if (attribute := old.attributes[j]).kind != kind:
            # A class that is not also named in `nominal` is checked, as in any other container.
            is_named = j in map(old.position, options.nominal)
            only = ReadOptions(None, string=0)
            if kind == "nominal":
                only = ReadOptions(0, nominal=[0] if is_named else [])
            column = column_of(attribute.decode(data.column(j)))
            new, (columns[j],) = read_columns([attribute.name], [column], only, Container(""))
            changed[j] = new.attributes[0]
    return Instances(header.replace(changed), data.matrix, columns, data.weights, data.origin)
