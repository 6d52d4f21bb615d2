"""Read whatever has arrived on a pipe, without waiting for more."""

import io
import os
import select
import stat
import time
from importlib import import_module
from typing import Any

PIPE_BYTES = 1 << 16
_POLL_SECONDS = 0.002


def is_pipe(file: Any) -> bool:
    """Tell whether reading may have to wait for a writer, as with a pipe, socket or terminal."""
    if not getattr(file, "seekable", lambda: False)():
        return True
    # On Windows, pipes claim to be seekable. A spooled file is not asked for its descriptor,
    # because that would move it to disk.
    if not isinstance(file, io.RawIOBase | io.BufferedIOBase | io.TextIOBase):
        return False
    try:
        mode = os.fstat(file.fileno()).st_mode
    except (AttributeError, OSError, ValueError):
        return False
    return stat.S_ISFIFO(mode) or stat.S_ISCHR(mode)


class Pipe:
    """Wraps an open file so that `read` returns as soon as there is any input."""

    def __init__(self, file: Any) -> None:
        self._file = file
        self._buffer_is_empty = False

    def read(self, size: int) -> Any:
        """Return up to `size` bytes, or one line of a text file. At the end, that is empty."""
        if isinstance(self._file, io.TextIOBase):
            return self._file.readline(size)
        # On Windows, Ctrl-C interrupts a sleep, but not a read that is waiting.
        while self._buffer_is_empty and _windows_pipe_is_ready(self._file) is False:
            time.sleep(_POLL_SECONDS)
        read = getattr(self._file, "read1", self._file.read)
        pieces = [read(min(size, PIPE_BYTES))]
        while len(pieces) < size // PIPE_BYTES and len(pieces[-1]) == PIPE_BYTES:
            if not self.has_more(0.005):  # A full pipe means a fast writer, so wait briefly.
                break
            pieces.append(read(PIPE_BYTES))
        is_short = len(pieces[-1]) < min(size, PIPE_BYTES)
        is_plain = isinstance(self._file, io.BufferedReader | io.FileIO)
        self._buffer_is_empty = os.name == "nt" and is_plain and is_short
        return pieces[0][:0].join(pieces)

    def has_more(self, seconds: float) -> bool:
        """Wait up to `seconds` for input, and tell whether `read` is sure to return at once."""
        try:
            return bool(select.select([self._file], [], [], seconds)[0])
        except (OSError, ValueError, TypeError):  # On Windows, `select` takes only sockets.
            deadline = time.monotonic() + seconds
        while (ready := _windows_pipe_is_ready(self._file)) is False:
            if time.monotonic() >= deadline:
                break
            time.sleep(_POLL_SECONDS)
        return bool(ready)


def _windows_pipe_is_ready(file: Any) -> bool | None:
    """Tell whether a pipe has input or has ended. Return None if it is not a Windows pipe."""
    try:
        handle = import_module("msvcrt").get_osfhandle(file.fileno())
        return bool(import_module("_winapi").PeekNamedPipe(handle)[0])
    except BrokenPipeError:
        return True
    except (AttributeError, ImportError, OSError, ValueError):
        return None
