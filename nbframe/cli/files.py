"""Checks and locks for the files that commands write. They run before the slow work starts."""

import os
import re
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress

from nbframe.cli.output import reserve_standard_output
from nbframe.errors import DataError
from nbframe.formats.atomic import drafts, is_device

#: How each kind of file that nbframe writes begins. Files of earlier releases must keep matching.
_BEGINNINGS = {
    # A model still loads after a JSON tool has indented it.
    "model": r'\s*\{\s*"format"\s*:\s*"nbframe model"\s*,\s*"version"\s*:\s*\d+\s*,',
    "report": (
        r'<!DOCTYPE html>\s<html lang="en"><head>(<meta [^<>]*>\s)+'
        r'<title>[^<>]*: nbframe report</title><link rel="icon" href="data:,">\s<style>'
    ),
    "learning curve": (
        r"rows,accuracy,log_loss,majority_accuracy,repeat_accuracy,"
        r"window_accuracy,window_log_loss,window_majority_accuracy,window_repeat_accuracy\n"
    ),
}
_BEGINNING_LENGTH = 4096


def check_target(path: str, inputs: Iterable[str | None], kind: str | None = None) -> None:
    """Refuse a path that cannot be written, is an input, or holds something of another `kind`.

    If the path is standard output, the command's other output moves to standard error.
    """
    if path in ("", "-") or os.path.isdir(path) or path.endswith((os.sep, "/")):
        raise DataError(f"{path!r} cannot be written: give the name of a file.")
    if is_standard_output(path):
        reserve_standard_output()
    holds_data = os.path.isfile(path) or not is_device(path)
    if holds_data and any(is_same_file(path, other) for other in inputs if other):
        raise DataError(f"{path} is also an input, and would be overwritten. Name another file.")
    if is_device(path):
        return
    folder = os.path.dirname(os.path.realpath(path))
    if not os.path.isdir(folder):
        raise DataError(f"{path} cannot be written: there is no folder {folder}.")
    if not _may_replace(path, folder):
        raise DataError(f"{path} cannot be written: permission is denied.")
    if kind and os.path.exists(path) and not _is_empty_or_of_kind(path, kind):
        raise DataError(
            f"{path} exists and is not an nbframe {kind}, or is damaged. It is left as it "
            "is: name another file."
        )


def _may_replace(path: str, folder: str) -> bool:
    if not os.path.exists(path):
        return os.access(folder, os.W_OK)
    # In a sticky folder such as /tmp, only an owner or root may replace a file.
    owners = (0, os.stat(folder).st_uid, os.stat(path).st_uid)
    if os.stat(folder).st_mode & stat.S_ISVTX and os.geteuid() not in owners:
        return False
    return os.access(folder, os.W_OK) and os.access(path, os.W_OK)


def _is_empty_or_of_kind(path: str, kind: str) -> bool:
    with open(path, encoding="utf-8-sig", errors="replace") as file:
        beginning = file.read(_BEGINNING_LENGTH)
    is_empty = len(beginning) < _BEGINNING_LENGTH and not beginning.strip()
    return is_empty or bool(re.match(_BEGINNINGS[kind], beginning))


@contextmanager
def locked_model(path: str, inputs: Iterable[str] = (), must_exist: bool = False) -> Iterator[None]:
    """Check a model file, and lock it against other writers. A killed process loses its lock."""
    if must_exist and not os.path.exists(path):
        raise DataError(f"{path}: there is no such model. Make one with nbframe train.")
    if must_exist:
        require_file(path)
    check_target(path, inputs, "model")
    if is_device(path):
        yield
        return
    folder, name = os.path.split(os.path.realpath(path))
    with _lock(os.path.join(folder, f".{name}.lock"), path):
        with suppress(OSError):  # A leftover temporary file only wastes space.
            for draft in drafts(path):
                os.unlink(draft)
        yield


def require_file(model_path: str) -> None:
    """Refuse a pipe or a device as a model that is to be both loaded and saved."""
    if is_device(model_path):
        raise DataError(f"{model_path} is not a file, so a model cannot be updated in it.")


def _lock(lock_path: str, model_path: str) -> AbstractContextManager[object]:
    from filelock import FileLock, Timeout

    try:
        if os.name == "posix" and os.path.exists(lock_path) and not os.access(lock_path, os.W_OK):
            return _lock_read_only(lock_path)
        # Whoever may write the model must be able to lock it, whatever the first user's umask.
        return FileLock(lock_path, mode=0o666).acquire(blocking=False)
    except (Timeout, BlockingIOError):
        raise DataError(
            f"{model_path} is locked: another process is updating it. Wait for that one or stop "
            "it, or train another model and merge the two."
        ) from None
    except PermissionError:
        raise DataError(
            f"{model_path} cannot be locked: permission for {lock_path} is denied. If no other "
            "process is updating the model, delete that file."
        ) from None


def _lock_read_only(lock_path: str) -> ExitStack:
    """Take filelock's lock on another user's file, which filelock would open for writing."""
    import fcntl

    with ExitStack() as stack:
        fcntl.flock(stack.enter_context(open(lock_path, "rb")), fcntl.LOCK_EX | fcntl.LOCK_NB)
        return stack.pop_all()


def is_standard_output(path: str) -> bool:
    """Tell whether what is written to `path` would be mixed with what the command prints."""
    try:
        is_same = os.path.samestat(os.stat(path), os.fstat(sys.stdout.fileno()))
    except (OSError, ValueError):
        return False
    return is_same and os.path.normcase(path) != os.devnull


def is_same_file(path: str, other: str) -> bool:
    """Tell whether two paths name the same file. `other` may be -, for standard input."""
    try:
        return os.path.samestat(
            os.stat(path), os.stat(sys.stdin.fileno() if other == "-" else other)
        )
    except (OSError, AttributeError):  # One of them does not exist, or not yet.
        return os.path.realpath(path) == os.path.realpath(other)
