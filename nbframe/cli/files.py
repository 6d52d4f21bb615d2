"""Guards on the files that commands write, applied before the long work."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from nbframe.errors import DataError
from nbframe.formats.atomic import drafts, is_device

#: What the start of each kind of file that nbframe writes holds, in lower case.
_MARKS = {"model": b'"nbframe model"', "report": b"<html", "learning curve": b"rows,accuracy,"}


def check_target(path: str, inputs: Iterable[str | None], kind: str | None = None) -> None:
    """Refuse a path that cannot be written, is an input, or holds something of another `kind`."""
    if path in ("", "-") or os.path.isdir(path) or path.endswith(os.sep):
        raise DataError(f"{path!r} cannot be written: give the name of a file.")
    if is_device(path):
        return
    folder = os.path.dirname(os.path.realpath(path))
    if not os.path.isdir(folder):
        raise DataError(f"{path} cannot be written: there is no folder {folder}.")
    if not os.access(folder, os.W_OK) or (os.path.exists(path) and not os.access(path, os.W_OK)):
        raise DataError(f"{path} cannot be written: permission is denied.")
    if any(is_same_file(path, other) for other in inputs if other):
        raise DataError(f"{path} is also an input, and would be overwritten. Name another file.")
    if kind and os.path.exists(path):
        with open(path, "rb") as file:
            start = file.read(4096)
        if start.strip() and _MARKS[kind] not in start.lower():
            raise DataError(
                f"{path} exists and is not an nbframe {kind}, or is damaged. It is left as it "
                "is: name another file."
            )


@contextmanager
def locked_model(path: str, inputs: Iterable[str] = (), must_exist: bool = False) -> Iterator[None]:
    """Be the only writer of a model file. The system frees the lock of a process that is killed."""
    from filelock import FileLock, Timeout

    if must_exist and not os.path.exists(path):
        raise DataError(f"{path}: there is no such model. Make one with nbframe train.")
    check_target(path, inputs, "model")
    if is_device(path):
        yield
        return
    folder, name = os.path.split(os.path.realpath(path))
    try:
        lock = FileLock(os.path.join(folder, f".{name}.lock")).acquire(blocking=False)
    except Timeout:
        raise DataError(
            f"{path} is locked: another process is updating it. Wait for that one or stop it, or "
            "train another model and merge the two."
        ) from None
    with lock:
        for draft in drafts(path):
            with suppress(OSError):
                os.unlink(draft)
        yield


def is_same_file(path: str, other: str) -> bool:
    """Tell whether two names, the second perhaps - for standard input, are of one file."""
    try:
        return os.path.samestat(
            os.stat(path), os.stat(sys.stdin.fileno() if other == "-" else other)
        )
    except (OSError, AttributeError):  # One of them does not exist, or not yet.
        return os.path.realpath(path) == os.path.realpath(other)
