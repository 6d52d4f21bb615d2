"""Name the columns, by a header line or by a model's attributes."""

from collections.abc import Sequence

from nbframe.data import Header
from nbframe.data.names import name_key
from nbframe.data.numbers import as_number
from nbframe.errors import DataError, listed
from nbframe.formats.csv.cells import column_name
from nbframe.formats.csv.records import Record


def holds_names(row: Record, header: Header | None, names: Sequence[str] | None) -> bool:
    """Tell whether a row is the header line of a file whose columns are known."""
    cells = [name_key(column_name(cell)) for cell in row.cells[: row.extent]]
    expected = (names or (), header.names if header else ())
    if any(cells == [name_key(name) for name in given] for given in expected):
        return True
    if header is None:
        return False
    known = {name_key(name) for name in header.names}
    if len(set(cells)) == len(cells) and known.issuperset(cells) and len(cells) >= len(known) - 1:
        return True
    labels = {name_key(label) for a in header.attributes for label in a.labels}
    matching_names = {
        cell for cell in known.intersection(cells) - labels if as_number(cell) is None
    }
    return len(matching_names) >= (1 if len(known) <= 3 else 2)


def names_by_position(header: Header | None, body: list[Record]) -> list[str]:
    """Take the columns to be the header's attributes in order, with or without the class."""
    assert header
    names = list(header.names)
    without_class = [name for j, name in enumerate(names) if j != header.class_index]
    for candidate in (names, without_class):
        if 2 * sum(row.fits(len(candidate)) for row in body) >= len(body):
            return candidate
    raise DataError(
        body[0].problem
        or f"this line does not name the attributes ({listed(names, 3)}), and its "
        f"{len(body[0].cells)} columns do not match the {len(names)} attributes. Add a header "
        "line, or give the names with names= or --names."
    )


def names_in_header_line(first: Record, body: list[Record]) -> list[str]:
    """Read the header line, without the empty columns at the end."""
    if first.problem:
        raise DataError(first.problem)
    rows = [first] if first.extent == len(first.cells) else [first, *body]
    count = min(max(row.extent for row in rows), len(first.cells))
    cells = enumerate(first.cells[:count], 1)
    return [column_name(cell) if cell.strip() else f"column{j}" for j, cell in cells]
