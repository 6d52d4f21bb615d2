"""Read a path or an open file as blocks of whole, numbered lines."""

import codecs
import os
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import pairwise
from typing import IO, Any, TypeAlias

import numpy as np

from nbframe.arrays import Indexes, Mask
from nbframe.errors import DataError, shown
from nbframe.formats import limits
from nbframe.formats.compression import decompressed
from nbframe.formats.pipes import Pipe, is_pipe
from nbframe.formats.problems import reading_errors

PathOrFile: TypeAlias = str | os.PathLike[str] | IO[Any]

ENCODING = "utf-8"
#: The start of an array of objects, or of an indented object: JSON, but not JSON Lines.
JSON_DOCUMENT = re.compile(rb'\s*+(\[\s*+(\{\s*+("|\Z)|\]?\s*+\Z)|\{[ \r]*+\n\s*+("|\Z))')
MISSING = ("?",)
BLOCK_BYTES = 2 << 20
_TILE_BYTES = 1 << 17
_LF, _CR = b"\n\r"
COMPRESSED_SUFFIXES = (".gz", ".bz2", ".zst", ".lz4")

WRONG_ENCODING = (
    "this line is not text in the encoding used (UTF-8 unless you name another). Name the "
    "file's own with encoding= or --encoding, such as cp1252 or utf-16."
)
codecs.register_error("nbframe.mark", lambda error: ("\udcff", error.end))


class LineBlock:
    """Whole lines as UTF-8, each ending in LF, CRLF or CR. `first` is the first line's number."""

    def __init__(self, data: bytes, first: int) -> None:
        self.data, self.first = data, first

    @classmethod
    def join(cls, blocks: Sequence["LineBlock"]) -> "LineBlock":
        """Put consecutive blocks together."""
        if len(blocks) == 1:
            return blocks[0]
        return cls(b"".join([block.data for block in blocks]), blocks[0].first)

    @cached_property
    def size(self) -> int:
        """The number of lines. Counting them is several times faster than finding them."""
        return sum(int(np.count_nonzero(ends)) for _, ends in self._line_ends())

    @cached_property
    def bounds(self) -> Indexes:
        """Line `i`, with its end, is `data[bounds[i]:bounds[i + 1]]`."""
        found = [np.flatnonzero(ends) + (start + 1) for start, ends in self._line_ends()]
        return np.concatenate([[0], *found])

    def _line_ends(self) -> Iterator[tuple[int, Mask]]:
        """Mark the last byte of each line, in tiles that stay in the processor's cache."""
        octets, has_cr = np.frombuffer(self.data, np.uint8), b"\r" in self.data
        for start in range(0, len(octets), _TILE_BYTES):
            tile = octets[start : start + _TILE_BYTES + 1]  # With the byte that follows it.
            ends = tile == _LF
            if has_cr:
                ends[:-1] |= (tile[:-1] == _CR) > ends[1:]  # A CR that no LF follows.
                ends[-1] |= tile[-1] == _CR
            yield start, ends[:_TILE_BYTES]

    def part(self, start: int, stop: int | None = None) -> "LineBlock":
        """Return some of the lines, counting from 0."""
        bounds = self.bounds[start : None if stop is None else stop + 1]
        part = LineBlock(self.data[bounds[0] : bounds[-1]], self.first + start)
        part.size, part.bounds = len(bounds) - 1, bounds - bounds[0]
        return part

    def lines(self) -> Iterator[str]:
        """Decode the lines as they are asked for."""
        for start, stop in pairwise(map(int, self.bounds)):
            yield self.data[start:stop].decode("utf-8", "surrogateescape")


def has_undecoded(text: str) -> bool:
    """Tell whether some bytes could not be decoded.

    They are kept as lone surrogates, because they are harmless in a comment.
    """
    return not text.isascii() and bool(re.search("[\ud800-\udfff]", text))


def name_of(source: PathOrFile) -> str:
    """Return the name of a path or an open file, for messages."""
    name = source if isinstance(source, str | os.PathLike) else getattr(source, "name", None)
    return os.fspath(name) if isinstance(name, str | os.PathLike) else "<input>"


class GrowingFile:
    """Marks a path or an open file that may still be being written. Any reader accepts one.

    A last line without a line end may be incomplete, so it is not read. Nor is a last CSV row
    whose quote is still open. Once reading reaches the end of the file, `has_unfinished_line`
    tells whether anything was left out.
    """

    def __init__(self, file: PathOrFile) -> None:
        self.file = file
        self.has_unfinished_line = False


class Source:
    """An iterator of `LineBlock`s. It closes what it opened at the end, or when it is dropped.

    A source is `live` if it is a pipe, whose lines may arrive slowly. Each line is then returned
    without waiting for later ones. Pass `whole` to read a pipe like a file, in large blocks.
    """

    def __init__(
        self, source: PathOrFile | GrowingFile, encoding: str = ENCODING, whole: bool = False
    ) -> None:
        self._owned = ExitStack()
        self.growing = None
        if isinstance(source, GrowingFile):
            self.growing, source = source, source.file
        is_path = isinstance(source, str | os.PathLike)
        self.name = name_of(source)
        self.bytes_read = 0
        self._size, self._line, self._ended, self._after_cr = BLOCK_BYTES, 1, False, False
        self._returned: deque[LineBlock] = deque()
        self._unfinished = b""
        if not is_path and not hasattr(source, "read"):
            raise DataError(f"{shown(source)} is neither a path nor an open file.")
        try:
            "".encode(encoding)
        except (LookupError, UnicodeError):
            raise DataError(f"there is no text encoding named {shown(encoding)}.") from None
        recoded = codecs.lookup(encoding).name not in ("utf-8", "utf-8-sig")
        self._decoder = codecs.getincrementaldecoder(encoding)("nbframe.mark") if recoded else None
        with self.closing_on_error(), reading_errors(self.name):
            file: Any = source
            if is_path:
                file = self._owned.enter_context(open(file, "rb"))  # noqa: SIM115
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

    def put_back(self, blocks: Iterable[LineBlock]) -> None:
        """Put these blocks back, so that they are read next."""
        self._returned.extendleft(reversed([block for block in blocks if block.size]))

    def has_more(self, seconds: float) -> bool:
        """Wait up to `seconds` for input, and tell whether the next block can be read now."""
        if self._returned or self._ended or not (self.live and self._pipe):
            return True
        return self._pipe.has_more(seconds)

    def __iter__(self) -> "Source":
        return self

    def __next__(self) -> LineBlock:
        if self._returned:
            return self._returned.popleft()
        with self.closing_on_error(), reading_errors(self.name):
            data = self._whole_lines()
            if not data:
                raise StopIteration
            block = LineBlock(
                data.removeprefix(codecs.BOM_UTF8) if self._line == 1 else data, self._line
            )
            lengths = np.diff(block.bounds if len(data) > limits.LINE_SEPARATORS else [0])
            for line in np.flatnonzero(lengths > limits.LINE_SEPARATORS).tolist():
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
        """Handle what follows the last LF in the file."""
        if self.growing is None:
            return rest + b"\n" if rest else b""
        whole = rest[: rest.rfind(b"\r") + 1]
        self.growing.has_unfinished_line = bool(rest[len(whole) :].strip())
        return whole

    def _piece(self) -> bytes:
        piece = self._content.read(self._size)
        if not piece:
            self.close()
        if self._decoder and not isinstance(piece, str):
            piece = self._decoder.decode(piece, final=not piece)
        return piece.encode("utf-8", "surrogatepass") if isinstance(piece, str) else bytes(piece)

    def _too_long(self, line: int) -> DataError:
        return self.error(line, f"this line {limits.TOO_LONG}. Is it a data file?")
