"""Read a path or an open file as blocks of whole, numbered lines."""

import codecs
import os
import re
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np

from nbframe.arrays import Indexes
from nbframe.errors import DataError, shown
from nbframe.formats import limits
from nbframe.formats.compression import decompressed
from nbframe.formats.pipes import Pipe, is_pipe

PathOrFile: TypeAlias = str | os.PathLike[str] | IO[Any]

ENCODING = "utf-8"
MISSING = ("?",)
BLOCK_BYTES = 2 << 20
PACKED_SUFFIXES = (".gz", ".bz2", ".zst", ".lz4")

# Bytes that cannot be decoded are kept as lone surrogates, because they are harmless in a comment.
UNDECODED = re.compile("[\ud800-\udfff]")
WRONG_ENCODING = (
    "this line is not text in the encoding used (UTF-8 unless you name another). Name the "
    "file's own with encoding= or --encoding, such as cp1252 or utf-16."
)
codecs.register_error("nbframe.mark", lambda error: ("\udcff", error.end))


class Block(NamedTuple):
    """Whole lines as UTF-8. Line `first + i` is `data[bounds[i]:bounds[i + 1]]`, with its end."""

    data: bytes
    first: int
    bounds: Indexes

    @classmethod
    def of(cls, data: bytes, first: int) -> "Block":
        """Find the lines in bytes that end with LF, CRLF or CR."""
        octets = np.frombuffer(data, np.uint8)
        ends = octets == 10
        if b"\r" in data:
            ends[:-1] |= (octets[:-1] == 13) > ends[1:]
            ends[-1] = True
        return cls(data, first, np.concatenate([[0], np.flatnonzero(ends) + 1]))

    @classmethod
    def join(cls, blocks: Sequence["Block"]) -> "Block":
        """Put consecutive blocks together."""
        if len(blocks) == 1:
            return blocks[0]
        return cls.of(b"".join([block.data for block in blocks]), blocks[0].first)

    @property
    def size(self) -> int:
        """The number of lines."""
        return len(self.bounds) - 1

    def part(self, start: int, stop: int | None = None) -> "Block":
        """Return some of the lines, counting from 0."""
        bounds = self.bounds[start : None if stop is None else stop + 1]
        return Block(self.data[bounds[0] : bounds[-1]], self.first + start, bounds - bounds[0])

    def lines(self) -> Iterator[str]:
        """Decode the lines as they are asked for."""
        for start, stop in pairwise(map(int, self.bounds)):
            yield self.data[start:stop].decode("utf-8", "surrogateescape")


class GrowingFile:
    """Marks a path or an open file that may still be being written. Any reader accepts one.

    A last line without a line end may be incomplete, so it is not read. Once reading reaches
    the end of the file, `has_unfinished_line` tells whether there was such a line.
    """

    def __init__(self, file: PathOrFile) -> None:
        self.file = file
        self.has_unfinished_line = False


class Source:
    """An iterator of `Block`s. It closes what it opened at the end, or when it is dropped.

    A source is `live` if it is a pipe, whose lines may arrive slowly. Each line is then returned
    without waiting for later ones. Pass `whole` to read a pipe like a file, in large blocks.
    """

    def __init__(
        self, source: PathOrFile | GrowingFile, encoding: str = ENCODING, whole: bool = False
    ) -> None:
        self._owned = ExitStack()
        self._growing = None
        if isinstance(source, GrowingFile):
            self._growing, source = source, source.file
        is_path = isinstance(source, str | os.PathLike)
        name: Any = source if is_path else getattr(source, "name", None)
        self.name = os.fspath(name) if isinstance(name, str | os.PathLike) else "<input>"
        self.bytes_read = 0
        self._size, self._line, self._ended, self._after_cr = BLOCK_BYTES, 1, False, False
        self._returned: deque[Block] = deque()
        self._unfinished = b""
        if not is_path and not hasattr(source, "read"):
            raise DataError(f"{shown(source)} is neither a path nor an open file.")
        try:
            "".encode(encoding)
        except (LookupError, UnicodeError):
            raise DataError(f"there is no text encoding named {shown(encoding)}.") from None
        recoded = codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig")
        self._decoder = codecs.getincrementaldecoder(encoding)("nbframe.mark") if recoded else None
        with self.closing_on_error(), self._reading():
            file: Any = self._owned.enter_context(open(name, "rb")) if is_path else source  # noqa: SIM115
            self._pipe = Pipe(file) if not whole and is_pipe(file) else None
            self._content, is_compressed = decompressed(self._pipe or file, self._size, self.name)
            self.live = self._pipe is not None and not is_compressed

    def close(self) -> None:
        """Close the file, unless it is the caller's."""
        self._ended = True
        self._owned.close()

    __del__ = close

    @contextmanager
    def closing_on_error(self) -> Iterator[None]:
        """Close at once if the body fails: a traceback would keep the file open."""
        try:
            yield
        except BaseException:
            self.close()
            raise

    def error(self, line: int, problem: object) -> DataError:
        """Make the error for a problem at one line."""
        return DataError(f"{self.name}:{line}: {problem}")

    def put_back(self, blocks: Iterable[Block]) -> None:
        """Put these blocks back, so that they are read next."""
        self._returned.extendleft(reversed([block for block in blocks if block.size]))

    def has_more(self, seconds: float) -> bool:
        """Wait up to `seconds` for input, and tell whether the next block can be read now."""
        if self._returned or self._ended or not (self.live and self._pipe):
            return True
        return self._pipe.has_more(seconds)

    def __iter__(self) -> "Source":
        return self

    def __next__(self) -> Block:
        if self._returned:
            return self._returned.popleft()
        with self.closing_on_error(), self._reading():
            data = self._whole_lines()
            if not data:
                raise StopIteration
            block = Block.of(
                data.removeprefix(codecs.BOM_UTF8) if self._line == 1 else data, self._line
            )
            for line in np.flatnonzero(np.diff(block.bounds) > limits.LINE_SEPARATORS).tolist():
                if limits.is_too_long(block.part(line, line + 1).data):
                    raise self._too_long(self._line + line)
        self._line += block.size
        self.bytes_read += len(data)
        # A block has a fixed cost per column, so wide rows are read in larger blocks.
        self._size = min(max(BLOCK_BYTES, 500 * len(data) // block.size), 4 * BLOCK_BYTES)
        return block

    def _whole_lines(self) -> bytes:
        pieces: list[bytes | memoryview] = [self._unfinished]
        length, self._unfinished = len(self._unfinished), b""
        while not self._ended:
            piece = self._piece()
            if piece and self._after_cr:
                piece, self._after_cr = piece.removeprefix(b"\n"), False
            # A CR at the very end may be half of a CRLF, but a live source cannot wait for the LF.
            cut = piece.rfind(b"\n") + 1
            if cut := max(cut, piece.rfind(b"\r", cut, None if self.live else -1) + 1):
                self._unfinished = piece[cut:]
                self._after_cr = self.live and piece.endswith(b"\r")
                return b"".join([*pieces, memoryview(piece)[:cut]])
            pieces.append(piece)
            if (length := length + len(piece)) > limits.LINE_BYTES:
                raise self._too_long(self._line)
        return self._last_lines(b"".join(pieces)) if length else b""

    def _last_lines(self, rest: bytes) -> bytes:
        """Deal with what follows the last LF in the file."""
        if self._growing is None:
            return rest + b"\n" if rest else b""
        whole = rest[: rest.rfind(b"\r") + 1]
        self._growing.has_unfinished_line = bool(rest[len(whole) :].strip())
        return whole

    def _piece(self) -> bytes:
        piece = self._content.read(self._size)
        if not piece:
            self.close()
        if self._decoder and not isinstance(piece, str):
            piece = self._decoder.decode(piece, final=not piece)
        return piece.encode("utf-8", "surrogatepass") if isinstance(piece, str) else bytes(piece)

    @contextmanager
    def _reading(self) -> Iterator[None]:
        try:
            yield
        except FileNotFoundError:
            raise DataError(f"{self.name}: there is no such file. Check the path.") from None
        except IsADirectoryError:
            raise DataError(f"{self.name}: this is a folder. Name a file in it.") from None
        except UnicodeError:  # The caller's text file decodes ahead, so the line is not known.
            raise DataError(f"{self.name}: this is not text in the encoding given.") from None
        except (OSError, EOFError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            raise DataError(f"{self.name}: the file cannot be read: {cause}.") from None

    def _too_long(self, line: int) -> DataError:
        return self.error(line, f"this line {limits.TOO_LONG}. Is it a data file?")
