"""Read a path or an open file as blocks of whole, numbered lines."""

import codecs
import io
import os
import re
import select
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import pairwise
from typing import IO, Any, NamedTuple, TypeAlias

import numpy as np

from nbframe.arrays import Indexes
from nbframe.errors import DataError, shown
from nbframe.formats import limits

PathOrFile: TypeAlias = str | os.PathLike[str] | IO[Any]

ENCODING = "utf-8"
MISSING = ("?",)
BLOCK_BYTES = 2 << 20
PIPE_BYTES = 1 << 16
COMPRESSIONS = {
    b"\x1f\x8b": "gzip",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x04\x22\x4d\x18": "lz4",
    **{b"BZh%d1AY&SY" % level: "bz2" for level in range(1, 10)},
}
PACKED_SUFFIXES = (".gz", ".bz2", ".zst", ".lz4")
NOT_TEXT = {
    b"PK\x03\x04": "a spreadsheet or a zip archive. Save it as CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "a spreadsheet. Save it as CSV",
    b"\xfd7zXZ": "compressed with xz. Unpack it, or use gzip",
    b"PAR1\x15": "a Parquet file. Read it into a data frame, and use Instances.from_frame",
}

# Bytes that do not decode travel as lone surrogates, since they are harmless in a comment.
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
        """Find the lines in bytes that close with LF, CRLF or CR."""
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


class Source:
    """An iterator of `Block`s. It closes what it opened at the end, or when it is dropped.

    A source is `live` if its lines may be slow to come. Then no line waits for later ones.
    """

    def __init__(self, source: PathOrFile, encoding: str = ENCODING, whole: bool = False) -> None:
        self._owned = ExitStack()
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
            self._file = self._unpacked(file)
            seekable = getattr(file, "seekable", lambda: False)()
            self.live = not whole and not seekable and self._file is file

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

    @contextmanager
    def naming_errors(self) -> Iterator[None]:
        """Put the file's name before an error from code that knows no files."""
        try:
            yield
        except DataError as error:
            raise DataError(f"{self.name}: {error}") from None

    def error(self, line: int, problem: object) -> DataError:
        """Make the error for a problem at one line."""
        return DataError(f"{self.name}:{line}: {problem}")

    def put_back(self, blocks: Iterable[Block]) -> None:
        """Have these blocks read next."""
        self._returned.extendleft(reversed([block for block in blocks if block.size]))

    def has_more(self, seconds: float) -> bool:
        """Wait a while for input, and tell whether reading can go on without waiting."""
        if self._returned or self._ended or not self.live:
            return True
        try:
            return bool(select.select([self._file], [], [], seconds)[0])
        except (OSError, ValueError, TypeError):  # It has no descriptor that can be watched.
            return False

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
        # Each block has a cost for each column, so wide rows come in larger blocks.
        self._size = min(max(BLOCK_BYTES, 500 * len(data) // block.size), 4 * BLOCK_BYTES)
        return block

    def _whole_lines(self) -> bytes:
        pieces: list[bytes | memoryview] = [self._unfinished]
        length, self._unfinished = len(self._unfinished), b""
        while not self._ended:
            piece = self._piece()
            if piece and self._after_cr:
                piece, self._after_cr = piece.removeprefix(b"\n"), False
            # A CR at the very end may be half of a CRLF, but a live row cannot wait to see.
            cut = piece.rfind(b"\n") + 1
            if cut := max(cut, piece.rfind(b"\r", cut, None if self.live else -1) + 1):
                self._unfinished = piece[cut:]
                self._after_cr = self.live and piece.endswith(b"\r")
                return b"".join([*pieces, memoryview(piece)[:cut]])
            pieces.append(piece)
            if (length := length + len(piece)) > limits.LINE_BYTES:
                raise self._too_long(self._line)
        return b"".join([*pieces, b"\n"]) if length else b""

    def _piece(self) -> bytes:
        file, size = self._file, self._size
        if not self.live:
            piece = file.read(size)
        elif isinstance(file, io.TextIOBase):
            piece = file.readline(size)
        else:
            read = getattr(file, "read1", file.read)
            pieces = [read(PIPE_BYTES)]
            while len(pieces) < size // PIPE_BYTES and len(pieces[-1]) == PIPE_BYTES:
                if not self.has_more(0.005):  # A full pipe has a fast writer, who is worth a wait.
                    break
                pieces.append(read(PIPE_BYTES))
            piece = pieces[0][:0].join(pieces)
        if not piece:
            self.close()
        if self._decoder and not isinstance(piece, str):
            piece = self._decoder.decode(piece, final=not piece)
        return piece.encode("utf-8", "surrogatepass") if isinstance(piece, str) else bytes(piece)

    def _unpacked(self, file: Any) -> Any:
        start = file.peek(10) if hasattr(file, "peek") else b""
        if isinstance(file, io.BytesIO):
            start = file.read(10)
            file.seek(-len(start), os.SEEK_CUR)
        for magic, what in NOT_TEXT.items():
            if start.startswith(magic):
                raise DataError(f"{self.name}: this is {what}.")
        for magic, compression in COMPRESSIONS.items():
            if start.startswith(magic):
                import pyarrow

                return pyarrow.CompressedInputStream(_Lent(file), compression)
        return file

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
        except (OSError, EOFError) as error:
            cause = getattr(error, "strerror", None) or error
            raise DataError(f"{self.name}: the file cannot be read: {cause}.") from None

    def _too_long(self, line: int) -> DataError:
        return self.error(line, f"this line {limits.TOO_LONG}. Is it a data file?")


class _Lent(io.RawIOBase):
    """A file to hand to pyarrow, which closes whatever it is given."""

    def __init__(self, file: Any) -> None:
        self.read = getattr(file, "read1", file.read)  # type: ignore[method-assign]

    def readable(self) -> bool:
        return True
