"""Read or write a file that may be ARFF or CSV, as the command line does."""

import os
import re
import sys
from typing import Any

from nbframe.data import Header, Instances, Stream
from nbframe.errors import DataError
from nbframe.formats.source import ENCODING, PACKED_SUFFIXES, PathOrFile, Source


def stream_data(
    source: PathOrFile,
    class_attribute: str | int | None = -1,
    *,
    encoding: str = ENCODING,
    patient: bool = False,
    **for_csv: Any,
) -> Stream:
    """Stream ARFF or CSV, told apart by suffix or else by content. `-` is standard input.

    The arguments are those of `stream_csv`. ARFF declares its own attributes, so there `header`
    only names the class, which the file may lack. A `patient` stream reads a pipe as it would a
    file, and so lets rows wait for later ones.
    """
    opened = _open(source, encoding, patient)
    if _is_arff(opened):
        return _stream_arff(opened, class_attribute, for_csv.get("header"))
    from nbframe.formats.csv.reader import Options, open_csv

    return open_csv(opened, Options(class_attribute, **for_csv))


def load_data(
    source: PathOrFile,
    class_attribute: str | int | None = -1,
    *,
    encoding: str = ENCODING,
    **for_csv: Any,
) -> Instances:
    """Read into memory what `stream_data` streams."""
    opened = _open(source, encoding, whole=True)
    if _is_arff(opened):
        return _stream_arff(opened, class_attribute, for_csv.get("header")).read()
    from nbframe.formats.csv.reader import Options, read_csv

    return read_csv(opened, Options(class_attribute, **for_csv))


def save_data(data: Instances | Stream, target: str | os.PathLike[str]) -> None:
    """Write in the format that the path's suffix names: .arff, .csv or .tsv, then perhaps .gz."""
    from nbframe.formats.arff.writer import save_arff
    from nbframe.formats.csv.writer import write_delimited

    suffix = _suffix(target)
    if suffix == ".arff":
        save_arff(data, target)
    elif suffix in (".csv", ".tsv"):
        write_delimited(data, target, "," if suffix == ".csv" else "\t")
    else:
        raise DataError(
            f"{target}: the name must end in .arff, .csv or .tsv, or one of those and .gz."
        )


def _open(source: PathOrFile, encoding: str, whole: bool) -> Source:
    return Source(
        getattr(sys.stdin, "buffer", sys.stdin) if source == "-" else source, encoding, whole
    )


def _suffix(path: str | os.PathLike[str]) -> str:
    stem, suffix = os.path.splitext(os.fspath(path).lower())
    return os.path.splitext(stem)[1] if suffix in PACKED_SUFFIXES else suffix


def _is_arff(source: Source) -> bool:
    if (suffix := _suffix(source.name)) in (".arff", ".csv", ".tsv"):
        return suffix == ".arff"
    seen, opening = [], None
    for block in source:
        seen.append(block)
        if opening := re.search(rb"(?:\A|[\r\n])[ \t]*+([^\s%])", block.data):
            break
    source.put_back(seen)
    return not opening or opening[1] == b"@"


def _stream_arff(source: Source, chosen: str | int | None, header: Header | None) -> Stream:
    from nbframe.formats.arff.reader import open_arff

    if header is None or chosen != -1:
        return open_arff(source, chosen)
    wanted = header.class_attribute
    return open_arff(source, wanted.name if wanted else None, optional=True)
