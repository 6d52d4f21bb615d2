"""Replace a file completely or not at all, by renaming a temporary file, called a draft."""

import errno
import os
import stat
import sys
import time
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

#: How long to wait for another program to close the file that is to be replaced.
WAIT_SECONDS = 5.0
_MOST_LINKS = 40


class FileInUseError(PermissionError):
    """A file could not be replaced. On Windows, that happens while another program has it open."""


def is_device(path: str | os.PathLike[str]) -> bool:
    """Tell whether a path must be written to, not replaced: a pipe, a device or /dev/stdout."""
    return _descriptor(path) is not None or (os.path.exists(path) and not os.path.isfile(path))


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a binary file whose content replaces `path` once it is safely on disk.

    If `OSError` is raised, the old file is unchanged. A device is written to directly.
    """
    if is_device(path):
        with _open_device(path) as file:
            yield file
        return
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    draft = os.path.join(folder, f"{_draft_prefix(name)}{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            if os.path.exists(target):
                _copy_access_rights(target, draft)
            yield file
            file.flush()
            _sync(file.fileno())
        _rename_when_free(draft, target)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(draft)
        if isinstance(error, OSError) and error.errno and error.filename in (draft, None):
            error.filename = os.fspath(path)
        raise
    # Syncing the folder protects the new name from a power cut. Windows and some network shares
    # cannot do it. The file is already replaced, so that must not be reported as a failed save.
    with suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def drafts(path: str | os.PathLike[str]) -> list[str]:
    """List the unfinished replacements of `path`, which a killed process leaves behind."""
    folder, name = os.path.split(os.path.realpath(path))
    prefix = _draft_prefix(name)
    return [os.path.join(folder, each) for each in os.listdir(folder) if each.startswith(prefix)]


def _draft_prefix(name: str) -> str:
    # The name is shortened to fit the file system's limit. The checksum keeps long names distinct.
    return f".{name[:50]}.{zlib.crc32(os.fsencode(name)):08x}."


def _descriptor(path: str | os.PathLike[str]) -> int | None:
    """Return the open file descriptor that a path such as /dev/stdout or /dev/fd/3 refers to."""
    for _ in range(_MOST_LINKS):
        folder, name = os.path.split(path)
        if name.isdecimal() and os.path.realpath(folder) == os.path.realpath("/dev/fd"):
            return int(name)
        if not os.path.islink(path):
            break
        path = os.path.join(folder, os.readlink(path))
    return None


def _open_device(path: str | os.PathLike[str]) -> BinaryIO:
    if (descriptor := _descriptor(path)) is None:
        return open(path, "wb")
    for printed in filter(None, (sys.stdout, sys.stderr)):
        with suppress(OSError, ValueError):
            printed.flush()  # What was printed earlier must come first.
    # Opening the path again would empty a file that the shell has opened for appending.
    return open(descriptor, "wb", closefd=False)


def _copy_access_rights(target: str, draft: str) -> None:
    """Give the draft the target's group, permissions and owner, as far as the system allows."""
    import shutil

    old = os.stat(target)
    if hasattr(os, "chown"):
        for owner, group in ((-1, old.st_gid), (old.st_uid, -1)):  # Only root may set the owner.
            with suppress(OSError):
                os.chown(draft, owner, group)
    with suppress(OSError):  # Some network shares have fixed permissions.
        shutil.copystat(target, draft)  # This includes access control lists.
        os.utime(draft)
        if os.stat(draft).st_gid != old.st_gid:  # Another group gets only what everyone had.
            os.chmod(draft, old.st_mode & ~stat.S_IRWXG | (old.st_mode & stat.S_IRWXO) << 3)


def _sync(descriptor: int) -> None:
    try:
        os.fsync(descriptor)
    except OSError as error:
        if error.errno not in (errno.EINVAL, errno.ENOTSUP, errno.ENOSYS):  # Not supported here.
            raise


def _rename_when_free(draft: str, target: str) -> None:
    """Retry for a while, because readers and virus scanners block the renaming on Windows."""
    deadline = time.monotonic() + WAIT_SECONDS
    while True:
        try:
            return os.replace(draft, target)
        except PermissionError as error:
            if time.monotonic() >= deadline:
                cause = f"{error.strerror or error}. Another program may have the file open"
                raise FileInUseError(errno.EACCES, cause) from None
        time.sleep(0.02)
