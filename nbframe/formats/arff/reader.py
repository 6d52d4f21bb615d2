"""Load or stream an ARFF file."""

from collections.abc import Iterable, Iterator

from nbframe.data import Attribute, Header, Instances, Stream
from nbframe.data.header import shared_class
from nbframe.errors import DataError
from nbframe.formats.arff.declarations import read_header
from nbframe.formats.arff.rows import read_rows
from nbframe.formats.arff.values import HeaderIndex
from nbframe.formats.blocks import BlockReader, read_blocks, refuse_model_file
from nbframe.formats.problems import naming_errors
from nbframe.formats.source import ENCODING, Block, PathOrFile, Source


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
    return open_arff(Source(source, encoding, whole=True), class_attribute).read()


def stream_arff(
    source: PathOrFile, class_attribute: str | int | None = -1, encoding: str = ENCODING
) -> Stream:
    """Read an ARFF file's header now, and its rows on demand, in constant memory.

    The arguments are those of `load_arff`. Raises `DataError` for a bad header.
    """
    return open_arff(Source(source, encoding), class_attribute)


def open_arff(
    source: Source,
    class_attribute: str | int | None,
    model: Header | None = None,
    ignore: Iterable[str | int] = (),
) -> Stream:
    """Stream a source. With a `model`, the default class is the model's, which the file may lack.

    The attributes in `ignore` are read as text, so that none of their values is an error.
    """
    with source.closing_on_error():
        refuse_model_file(source)
        header = read_header(source)
        if model and class_attribute == -1:
            class_attribute = shared_class(header, model)
        with naming_errors(source.name):
            header = Header(header.relation, header.attributes, class_attribute)
            ignored = {
                header.position(k) for k in ignore if isinstance(k, int) or k in header.positions
            }
    if ignored := ignored - {header.class_index}:
        header = header.replace({j: Attribute(header.names[j], "string") for j in ignored})
    return Stream(header, read_blocks(source, _Reader(header, source.name)), source.close)


class _Reader(BlockReader[Instances | DataError]):
    def __init__(self, header: Header, name: str) -> None:
        self.index, self.name = HeaderIndex(header), name

    def parse(self, block: Block) -> Instances:
        from nbframe.formats.arff.bulk import read_bulk

        return read_bulk(self.index, self.name, block)

    def read_rows(self, block: Block) -> Iterator[Instances | DataError]:
        return read_rows(self.index, self.name, block)
