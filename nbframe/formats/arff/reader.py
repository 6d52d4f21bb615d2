"""Load or stream an ARFF file."""

from collections.abc import Iterator

from nbframe.data import Attribute, Header, Instances, Stream
from nbframe.data.header import shared_class
from nbframe.data.options import ReadOptions
from nbframe.errors import DataError
from nbframe.formats.arff.declarations import read_header
from nbframe.formats.arff.rows import read_rows
from nbframe.formats.arff.values import HeaderIndex
from nbframe.formats.blocks import BlockReader, read_blocks, refuse_model_file
from nbframe.formats.problems import OnBadRow, naming_errors
from nbframe.formats.source import ENCODING, LineBlock, PathOrFile, Source


def load_arff(
    source: PathOrFile, class_attribute: str | int | None = -1, encoding: str = ENCODING
) -> Instances:
    """Read an ARFF file, given as a path or an open file, compressed or not.

    `class_attribute` is a name, a position or None, and `encoding` is the text's encoding.
    Raises `DataError`, with the line, for a bad header or row.

    >>> from io import StringIO
    >>> text = "@relation r \\n @attribute x real \\n @attribute k {p,q} \\n @data \\n 1.5,q"
    >>> load_arff(StringIO(text))[0]
    {'x': 1.5, 'k': 'q'}
    """
    return read_arff(Source(source, encoding, whole=True), ReadOptions(class_attribute))


def stream_arff(
    source: PathOrFile, class_attribute: str | int | None = -1, encoding: str = ENCODING
) -> Stream:
    """Read an ARFF file's header now, and its rows on demand, in constant memory.

    The arguments are those of `load_arff`. Raises `DataError` for a bad header.
    """
    return open_arff(Source(source, encoding), ReadOptions(class_attribute))


def read_arff(source: Source, options: ReadOptions, on_bad_row: OnBadRow = None) -> Instances:
    """Read all rows into memory."""
    stream = open_arff(source, options)
    stream.on_bad_row = on_bad_row
    return stream.read()


def open_arff(source: Source, options: ReadOptions) -> Stream:
    """Stream a source. With a model's header, the default class is the model's, if the file has it.

    Ignored attributes are read as text, so that none of their values is an error.
    """
    with source.closing_on_error():
        refuse_model_file(source)
        header, chosen = read_header(source), options.class_attribute
        if options.header and chosen == -1:
            chosen = shared_class(header, options.header)
        with naming_errors(source.name):
            header = Header(header.relation, header.attributes, chosen)
            present = [k for k in options.ignore if isinstance(k, int) or k in header.positions]
            ignored = set(map(header.position, present))
    if ignored := ignored - {header.class_index}:
        header = header.replace({j: Attribute(header.names[j], "string") for j in ignored})
    return Stream(header, read_blocks(source, _Reader(header, source.name)), source.close)


class _Reader(BlockReader[Instances | DataError]):
    def __init__(self, header: Header, name: str) -> None:
        self.index, self.name = HeaderIndex(header), name

    def parse(self, block: LineBlock) -> Instances:
        from nbframe.formats.arff.bulk import read_bulk

        return read_bulk(self.index, self.name, block)

    def read_rows(self, block: LineBlock) -> Iterator[Instances | DataError]:
        return read_rows(self.index, self.name, block)
