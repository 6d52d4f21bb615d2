"""Compressed data as different tools write it, from any kind of file."""

import bz2
import gzip
import io
import tempfile

import pyarrow as pa
import pytest

from nbframe import DataError
from nbframe.formats import load_data, stream_data
from nbframe.formats.source import BLOCK_BYTES, Source
from tests.formats.helpers import values

FIRST, SECOND = b"x,k\n1.5,plum\n2.", b"5,teal\n"
EXPECTED = [(1.5, "plum"), (2.5, "teal")]
COMPRESS = {
    "gzip": gzip.compress,
    "bz2": bz2.compress,
    "zstd": lambda data: pa.compress(data, "zstd", asbytes=True),
    "lz4": lambda data: pa.compress(data, "lz4", asbytes=True),
}


class Trickle(io.RawIOBase):
    """A pipe that delivers one byte at a time, and can neither seek nor peek."""

    def __init__(self, data):
        self.rest = io.BytesIO(data)

    def read(self, size):
        return self.rest.read(1)


@pytest.mark.parametrize("codec", COMPRESS)
def test_empty_members_anywhere(codec):
    data = b"".join(map(COMPRESS[codec], [b"", FIRST, b"", SECOND, b""]))
    assert values(load_data(io.BytesIO(data))) == EXPECTED


@pytest.mark.parametrize("codec", ["gzip", "bz2"])
@pytest.mark.parametrize("zeros", [1, 512, 300_000])
def test_zeros_after_members(codec, zeros):
    data = b"".join(COMPRESS[codec](part) + bytes(zeros) for part in (FIRST, SECOND))
    assert values(load_data(io.BytesIO(data))) == EXPECTED


def test_zstd_that_starts_with_a_skippable_frame():
    data = b"\x50\x2a\x4d\x18\x04\0\0\0size" + COMPRESS["zstd"](FIRST + SECOND)
    assert values(load_data(io.BytesIO(data))) == EXPECTED


@pytest.mark.parametrize("codec", COMPRESS)
def test_files_that_cannot_peek(codec):
    data = COMPRESS[codec](FIRST + SECOND)
    assert values(stream_data(Trickle(data)).read()) == EXPECTED
    for file in (tempfile.SpooledTemporaryFile, lambda: tempfile.TemporaryFile(buffering=0)):  # noqa: SIM115
        with file() as opened:
            opened.write(data)
            opened.seek(0)
            assert values(stream_data(opened).read()) == EXPECTED
            assert not opened.closed


@pytest.mark.parametrize("codec", COMPRESS)
@pytest.mark.parametrize("damage", [lambda data: data[:-6], lambda data: b"?" + data[1:]])
def test_a_damaged_later_member_is_never_ignored(codec, damage):
    data = COMPRESS[codec](FIRST + SECOND) + damage(COMPRESS[codec](b"3.5,plum\n"))
    with pytest.raises(DataError, match="cannot be read"):
        load_data(io.BytesIO(data))


@pytest.mark.parametrize("codec", COMPRESS)
def test_highly_compressed_data_comes_in_bounded_blocks(codec):
    text = (b"1.5," * 20 + b"plum\n") * 60_000
    blocks = [block.data for block in Source(io.BytesIO(COMPRESS[codec](text)))]
    assert b"".join(blocks) == text
    assert max(map(len, blocks)) < BLOCK_BYTES + 100


def test_text_that_starts_like_bzip2():
    assert stream_data(Trickle(b"BZh9,k\n1.5,plum\n")).header.names == ("BZh9", "k")
