"""Report a file's problems with its name, and in the order of its lines."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeAlias

from nbframe.data import Instances
from nbframe.data.columns import Problem
from nbframe.errors import DataError

OnBadRow: TypeAlias = Callable[[DataError], object] | None


@contextmanager
def naming_errors(source: str) -> Iterator[None]:
    """Put a file's name before an error from code that knows no files, and keep its type."""
    try:
        yield
    except DataError as error:
        raise type(error)(f"{source}: {error}") from None


def with_errors(
    table: Instances, problems: Mapping[int, str | Problem]
) -> Iterator[Instances | DataError]:
    """Yield a table's good rows in runs, and an error for each line that has a problem."""
    assert table.origin
    source, lines = table.origin
    start = 0
    for line, problem in sorted(problems.items()):
        stop = int(lines.searchsorted(line))
        if stop > start:
            yield table[start:stop]
        yield DataError(f"{source}:{line}: {problem() if callable(problem) else problem}")
        start = int(lines.searchsorted(line, "right"))
    if start < len(table):
        yield table[start:] if start else table
