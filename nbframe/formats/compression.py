"""Recognise a compressed file by its first bytes, and decompress it while it is read."""

import io
import zlib
from collections.abc import Callable
from typing import Any

from nbframe.errors import DataError

COMPRESSIONS = {
    b"\x1f\x8b": "gzip",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\x50\x2a\x4d\x18": "zstd",  # pzstd starts with a frame that holds no data.
    b"\x04\x22\x4d\x18": "lz4",
    # "BZh9" alone could be text, so the mark of a block or of an empty member must follow.
    **{
        b"BZh%d%s" % (level, mark): "bz2"
        for level in range(1, 10)
        for mark in (b"1AY&SY", b"\x17rE8P\x90")
    },
}
NOT_TEXT = {
    b"PK\x03\x04": "a spreadsheet or a zip archive. Save it as CSV, or unpack it",
    b"\xd0\xcf\x11\xe0": "a spreadsheet. Save it as CSV",
    b"\xfd7zXZ": "compressed with xz. Unpack it, or use gzip",
    b"PAR1\x15": "a Parquet file. Read it with load_parquet",
}
_COMPRESSED_BYTES = 1 << 17


class _WithStartRestored(io.RawIOBase):
    """Returns the bytes already read from a file, then the rest. It never closes the file."""

    def __init__(self, start: Any, file: Any) -> None:
        self._start, self._file = start, file

    def readable(self) -> bool:
        return True

    def read(self, size: int = -1) -> Any:
        if self._start is None:
            return self._file.read(size)
        piece, self._start = self._start[:size], self._start[size:] or None
        return piece


def decompressed(file: Any, size: int, name: str) -> tuple[Any, bool]:
    """Return an object whose `read(size)` gives the content, and whether it was compressed.

    This reads the first `size` bytes, and needs neither `seek` nor `peek`. Raise `DataError`,
    with the file's `name`, for a known format that is not text.
    """
    start = file.read(size)
    if isinstance(start, str):
        return _WithStartRestored(start, file), False
    start = bytes(start)
    # A pipe may deliver even the first few bytes in several pieces.
    while start and any(mark.startswith(start) for mark in COMPRESSIONS | NOT_TEXT):
        if not (more := file.read(size)):
            break
        start += more
    for mark, description in NOT_TEXT.items():
        if start.startswith(mark):
            raise DataError(f"{name}: this is {description}.")
    whole = _WithStartRestored(start, file)
    match next((kind for mark, kind in COMPRESSIONS.items() if start.startswith(mark)), None):
        case None:
            return whole, False
        case "gzip":
            return _Members(whole, lambda: zlib.decompressobj(zlib.MAX_WBITS + 16)), True
        case "bz2":
            import bz2

            return _Members(whole, bz2.BZ2Decompressor), True
        case codec:
            import pyarrow

            return pyarrow.CompressedInputStream(whole, codec), True


class _Members:
    """Decompresses gzip or bzip2: any number of members, with or without zeros after each.

    pyarrow refuses padding and empty members, and `bz2.open` silently stops at a damaged member.
    """

    def __init__(self, file: Any, new_decompressor: Callable[[], Any]) -> None:
        self._file, self._new_decompressor = file, new_decompressor
        self._member: Any = None
        self._input = b""

    def read(self, size: int) -> bytes:
        pieces = []
        while size > 0 and (piece := self._next_piece(size)):
            pieces.append(piece)
            size -= len(piece)
        return b"".join(pieces)

    def _next_piece(self, size: int) -> bytes:
        while True:
            if self._member is None:
                self._input = self._input.lstrip(b"\0")
                self._member = self._new_decompressor() if self._input else None
            if member := self._member:
                piece: bytes = member.decompress(self._input, size)
                self._input = getattr(member, "unconsumed_tail", b"")  # bz2 keeps it internally.
                if member.eof:
                    self._member, self._input = None, member.unused_data
                if piece:
                    return piece
            self._input = self._input or self._file.read(_COMPRESSED_BYTES)
            if not self._input:
                if self._member:
                    raise EOFError("the compressed data ends too early")
                return b""
