import io
from contextlib import contextmanager
from unittest import mock

from nbframe import DataError
from nbframe.formats import blocks, load_arff, load_csv, source

NEVER = 1 << 60


@contextmanager
def reading(bulk, block_bytes=source.BLOCK_BYTES):
    """Send every block down the bulk path first, or none, and choose the size of a block."""
    least = 0 if bulk else NEVER
    with (
        mock.patch.multiple(blocks, SMALL_FILE_BYTES=least, SMALL_BLOCK_BYTES=least),
        mock.patch.object(source, "BLOCK_BYTES", block_bytes),
    ):
        yield


def as_file(text):
    return io.BytesIO(text if isinstance(text, bytes) else text.encode())


def arff(text, **options):
    return load_arff(as_file(text), **options)


def csv(text, **options):
    return load_csv(as_file(text), **options)


def values(data):
    return [tuple(row.values()) for row in data]


def kinds(data):
    return [attribute.kind for attribute in data.header.attributes]


def everything(open_stream):
    """Each row with its weight and line, and each error's text, in order."""
    seen = []
    try:
        stream = open_stream()
        stream.on_bad_row = lambda error: seen.append(str(error))
        for row in stream:
            seen.append((dict(row), row.weight, row.line))
    except DataError as error:
        seen.append(f"fatal: {error}")
    return seen
