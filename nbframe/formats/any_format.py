"""Read or write a file in any of the formats, as the command line does."""

import io
import os
import re
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any

from nbframe.data import Instances, Stream
from nbframe.data.options import ReadOptions
from nbframe.errors import DataError
from nbframe.formats.problems import OnBadRow
from nbframe.formats.source import (
    COMPRESSED_SUFFIXES,
    ENCODING,
    JSON_DOCUMENT,
    GrowingFile,
    PathOrFile,
    Source,
)

_FORMATS = {
    **{".arff": "arff", ".csv": "csv", ".tsv": "csv", ".parquet": "parquet"},
    **{".jsonl": "jsonl", ".ndjson": "jsonl"},
}


def stream_data(
    source: PathOrFile | GrowingFile,
    class_attribute: str | int | None = -1,
    *,
    encoding: str = ENCODING,
    patient: bool = False,
    **options: Any,
) -> Stream:
    """Stream ARFF, CSV, JSON Lines or Parquet. The content and suffix decide the format.

    `source` is a path, an open file, or `-` for standard input. The `options` are those of
    `stream_csv`, and three more. `on_bad_cell` is a function that gets each bad cell's `DataError`;
    the cell is then read as missing. With `new_attributes`, the kinds of columns that `header`
    lacks are guessed; that is the default only for JSON Lines. `keep` names fields of ignored
    objects that are still wanted, as text.

    ARFF declares its own attributes, so it uses only `ignore`, and `header` to name the class,
    which the file may lack. With `patient`, a pipe is read in large blocks like a file, which is
    faster but delays rows. Raise `DataError` if the start of the file cannot be read.
    """
    file_format, opened = _open(source, encoding, patient)
    options.setdefault("new_attributes", file_format == "jsonl")
    stream: Stream = _function(file_format, "open")(opened, ReadOptions(class_attribute, **options))
    return stream


def load_data(
    source: PathOrFile,
    class_attribute: str | int | None = -1,
    *,
    encoding: str = ENCODING,
    on_bad_row: OnBadRow = None,
    **options: Any,
) -> Instances:
    """Read into memory what `stream_data` streams.

    A bad row raises `DataError`, unless `on_bad_row` is given: that function then gets the error.
    """
    file_format, opened = _open(source, encoding, whole=True)
    given = ReadOptions(class_attribute, **options)
    data: Instances = _function(file_format, "read")(opened, given, on_bad_row)
    return data


def save_data(data: Instances | Stream, target: str | os.PathLike[str]) -> None:
    """Write in the format that the path's suffix names. A text format may be followed by .gz."""
    suffix = _suffix(target)
    file_format = _FORMATS.get(suffix)
    is_compressed = not os.fspath(target).lower().endswith(suffix)
    if not file_format or (file_format == "parquet" and is_compressed):
        raise DataError(
            f"{target}: the name must end in .parquet, .jsonl, .arff, .csv or .tsv. After any "
            "but .parquet, add .gz to compress."
        )
    if suffix == ".tsv":
        from nbframe.formats.csv.writer import write_delimited

        write_delimited(data, target, "\t")
    else:
        _function(file_format, "save")(data, target)


def _function(file_format: str, verb: str) -> Any:
    """Import a function such as `read_csv`. Each format is loaded only when a file needs it."""
    part = "" if file_format == "parquet" else ".writer" if verb == "save" else ".reader"
    return getattr(import_module(f"nbframe.formats.{file_format}{part}"), f"{verb}_{file_format}")


def _open(source: Any, encoding: str, whole: bool) -> tuple[str, Any]:
    """Return the format, with a `Source` if it is text, or else with the path or file."""
    if isinstance(source, str) and source == "-":
        source = getattr(sys.stdin, "buffer", sys.stdin)
    file = source.file if isinstance(source, GrowingFile) else source
    if _is_parquet(file):  # It can be read only once it is complete.
        return "parquet", file
    opened = Source(source, encoding, whole)
    seen, opening = [], None
    for block in opened:
        seen.append(block)
        if opening := re.search(rb"(?:\A|[\r\n])[ \t]*+([^\s%].?)", block.data):
            break
    opened.put_back(seen)
    start = opening[1] if opening else b"@"
    guessed = "arff" if start[:1] == b"@" else "jsonl" if start.strip() in (b"{", b"{}") else "csv"
    is_json = start == b'{"' or (opening and JSON_DOCUMENT.match(opening.string))
    named = _FORMATS.get(_suffix(opened.name), guessed).replace("parquet", guessed)
    return "jsonl" if is_json else named, opened


def _suffix(path: str | os.PathLike[str]) -> str:
    stem, suffix = os.path.splitext(os.fspath(path).lower())
    return os.path.splitext(stem)[1] if suffix in COMPRESSED_SUFFIXES else suffix


def _is_parquet(source: Any) -> bool:
    start = b""
    with suppress(OSError, ValueError):  # `Source` reports what is wrong.
        if isinstance(source, str | os.PathLike):
            if not os.path.isfile(source):  # What is read from a pipe cannot be put back.
                return os.fspath(source).lower().endswith(".parquet")
            with io.FileIO(source) as file:
                start = file.read(5)
        elif isinstance(source, io.BytesIO):
            start = source.getbuffer()[:5].tobytes()
        elif hasattr(source, "peek"):
            start = source.peek(5)[:5]
    return start == b"PAR1\x15"
