"""The names of columns: made distinct, and matched with a model's attributes."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence

from nbframe.data.header import Header
from nbframe.errors import listed, suggestion


def name_key(name: str) -> str:
    """Reduce a name to what `sepal_length`, `Sepal Length` and `Sepal.Length` have in common."""
    return re.sub(r"(?<=[^\W\d])[ _.-]", "", name.casefold())


def parents(name: str) -> Iterator[str]:
    """Yield the objects that a dotted name is nested in: `a` and `a.b` for `a.b.c`."""
    while "." in name:
        yield (name := name.rpartition(".")[0])


def is_ignored(name: str, ignore: Collection[str], columns: Collection[str]) -> bool:
    """Tell whether `ignore` names this column, or an object that it is nested in.

    Where `a` and `a.1` are both among the `columns`, `a` is a plain column and not an object.
    """
    return name in ignore or any(
        parent in ignore and not (parent in columns and name in columns) for parent in parents(name)
    )


def distinct_names(names: Sequence[str], warn: Callable[[str], None]) -> list[str]:
    """Rename a second `a` to `a.1`, as pandas does, with a warning."""
    taken, uses = set(names), Counter[str]()
    if len(taken) == len(names):
        return list(names)
    distinct, renamed = [], {}
    for name in names:
        new = name
        while uses[name] and new in taken:
            new = f"{name}.{uses[name]}"
            uses[name] += 1
        uses[name] = uses[name] or 1
        if new != name:
            renamed[new] = name
        taken.add(new)
        distinct.append(new)
    warn(
        f"more than one column is named {listed(dict.fromkeys(renamed.values()))}. "
        f"The later ones are read as {listed(renamed)}."
    )
    return distinct


def match_names(names: Sequence[str], header: Header | None) -> list[str]:
    """Spell each name as the header does, if the two differ only in case and word breaks."""
    if header is None:
        return list(names)
    present = set(names)
    absent = {name_key(name): name for name in header.names if name not in present}
    return [n if not absent or n in header.positions else absent.pop(name_key(n), n) for n in names]


def absent_names(names: Sequence[str], header: Header | None) -> list[str]:
    """List the attributes, other than the class, that rows with these fields leave missing.

    One that seems to be there but misspelt is not listed, so that a model reports it.
    """
    if header is None:
        return []
    present = {*names, header.class_attribute and header.class_attribute.name}
    unknown = [name for name in names if name not in header.positions][:100]
    absent = [name for name in header.names if name not in present]
    return [name for name in absent if not (unknown and suggestion(name, unknown, 0.85))]
