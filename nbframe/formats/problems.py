"""Report a file's problems with its name, and in the order of its lines."""

import zlib
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import TypeAlias

from nbframe.data import Instances
from nbframe.data.columns import Problem
from nbframe.errors import DataError

OnBadRow: TypeAlias = Callable[[DataError], object] | None


@contextmanager
def naming_errors(source: str) -> Iterator[None]:
    """Put a file's name before the message of any `DataError`, and keep the error's type."""
    try:
        yield
    except DataError as error:
        raise type(error)(f"{source}: {error}") from None


@contextmanager
def reading_errors(name: str) -> Iterator[None]:
    """Turn a failure to open, read or decompress a file into a `DataError`."""
    try:
        yield
    except FileNotFoundError:
        raise DataError(f"{name}: there is no such file. Check the path.") from None
    except IsADirectoryError:
        raise DataError(f"{name}: this is a folder. Name a file in it.") from None
    except UnicodeError:  # The caller's text file decodes ahead, so the line is not known.
        raise DataError(f"{name}: this is not text in the encoding given.") from None
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise DataError(f"{name}: the file cannot be read: {cause}.") from None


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
