"""Replace a file whole, or not at all."""

import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO


def is_device(path: str | os.PathLike[str]) -> bool:
    """Tell whether a path names something other than a file, such as a pipe."""
    return os.path.exists(path) and not os.path.isfile(path)


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a file whose content takes the place of `path` once it is safely on disk."""
    if is_device(path):
        # A pipe or a device must be written to, not replaced.
        with open(path, "wb") as file:
            yield file
        return
    target = os.path.realpath(path)
    folder, name = os.path.split(target)
    draft = os.path.join(folder, f"{_draft_prefix(name)}{os.urandom(4).hex()}.tmp")
    try:
        with open(draft, "xb") as file:
            with suppress(FileNotFoundError):
                os.chmod(draft, os.stat(target).st_mode)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    except BaseException as error:
        with suppress(OSError):
            os.unlink(draft)
        if isinstance(error, OSError) and error.errno and error.filename in (draft, None):
            error.filename = os.fspath(path)
        raise
    if os.name == "posix":  # The new name lasts only once its folder is synced.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def drafts(path: str | os.PathLike[str]) -> list[str]:
    """List the unfinished replacements of `path`, such as a killed process leaves behind."""
    folder, name = os.path.split(os.path.realpath(path))
    prefix = _draft_prefix(name)
    return [os.path.join(folder, each) for each in os.listdir(folder) if each.startswith(prefix)]


def _draft_prefix(name: str) -> str:
    # Cut to fit the file system; the checksum tells long names apart.
    return f".{name[:50]}.{zlib.crc32(os.fsencode(name)):08x}."
