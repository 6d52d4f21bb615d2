"""Data files, read as the options say."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Any, TypeVar

from nbframe.classifier.feeding import feed
from nbframe.cli.output import note
from nbframe.data import Attribute, Header, Instances, Stream
from nbframe.data.instances import Origin
from nbframe.errors import DataError, listed, shown, warn
from nbframe.formats import load_data, stream_data
from nbframe.formats.source import MISSING
from nbframe.text import counted

if TYPE_CHECKING:
    from nbframe.classifier.naive_bayes import NaiveBayes

T = TypeVar("T")

_BAD_ROWS_SHOWN = 10


class Reader:
    """Opens one command's files. As a context, it closes them and reports what was passed over.

    Given a `model`, a file is typed by its header, in place of the options and of guesses.
    """

    def __init__(self, options: Mapping[str, Any], progress: bool = True) -> None:
        self.options, self.bad_rows = options, 0
        self._shows_progress = progress and sys.stderr.isatty()
        self._renamings: Sequence[str] = options.get("relabel") or ()
        self._unused_renamings = dict.fromkeys(self._renamings)
        self._stdin_is_read = False
        self._open = ExitStack()
        self._advance: Callable[[Stream], object] = lambda stream: None

    def __enter__(self) -> "Reader":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._open.close()
        if self.bad_rows:
            warn(f"skipped {counted(self.bad_rows, 'bad row')}.")
        if self._unused_renamings and not failure:
            warn(f"--relabel {listed(self._unused_renamings)} matches no class label.")

    def load(self, path: str, model: "NaiveBayes | None" = None) -> Instances:
        """Read a whole file."""
        return self._read(load_data, path, path, model)

    def stream(self, path: str, model: "NaiveBayes | None" = None, live: bool = False) -> Stream:
        """Start on a file, and be done with the one before.

        Unless its rows are wanted `live`, the pace of a pipe has no say in the columns' kinds.
        """
        self._open.close()
        source: Any = path
        if self._shows_progress:
            from nbframe.cli.progress import watched

            source, self._advance = self._open.enter_context(watched(path))
        read = partial(stream_data, patient=not (live or model))
        stream = self._open.enter_context(self._read(read, source, path, model))
        if self.options.get("skip_bad_rows"):
            stream.on_bad_row = self._count_bad_row
        return stream

    def feed(
        self, stream: Stream, step: Callable[[Instances, int], T], every: int | None = None
    ) -> Iterator[T]:
        """Do as `feeding.feed`, with the class relabelled and the progress shown."""
        for result in feed(stream, lambda rows, at: step(self.relabelled(rows), at), every):
            self._advance(stream)
            yield result

    def no_rows(self, stream: Stream, path: str) -> Instances:
        """Return an empty table with the stream's present header, relabelled."""
        table = Instances.concatenate(stream.header, [])
        table.origin = Origin(path, table.weights.astype(int))
        return self.relabelled(table)

    def relabelled(self, data: Instances) -> Instances:
        """Apply --relabel. The labels themselves show which = divides OLD from NEW."""
        if not self._renamings or not (chosen := data.header.class_attribute):
            return data
        changes = {}
        for text in self._renamings:
            olds = [text[:at] for at, letter in enumerate(text) if letter == "="]
            if old := next((old for old in reversed(olds) if old in chosen.indexes), None):
                changes[old] = text[len(old) + 1 :]
                self._unused_renamings.pop(text, None)
        return data.relabel(chosen.name, changes)

    def _read(
        self, read: Callable[..., T], source: Any, path: str, model: "NaiveBayes | None"
    ) -> T:
        options = self.options
        if path == "-":
            if self._stdin_is_read or sys.stdin is None:
                raise DataError("standard input (-) is closed, or is named twice.")
            self._stdin_is_read = True
        form = {
            "names": options["names"],
            "missing": (*MISSING, *options["missing"]),
            "encoding": options["encoding"],
        }
        if model:
            self._require_kinds(model.header, "the model")
            return read(source, header=_ignored_as_text(model), **form)
        chosen = -1 if options["class_name"] is None else options["class_name"]
        with self._offering_no_class():
            chosen = None if options.get("no_class") else chosen
            data: Any = read(
                source, chosen, nominal=options["nominal"], string=options["string"], **form
            )
        self._open.callback(getattr(data, "close", lambda: None))
        self._require_kinds(data.header, path)
        self._require_csv_options_obeyed(data.header, path)
        result: T = data
        return result

    @contextmanager
    def _offering_no_class(self) -> Iterator[None]:
        try:
            yield
        except DataError as error:
            if "no_class" in self.options and "--class" in str(error):
                error.add_note("If there is no class, add --no-class.")
            raise

    def _require_kinds(self, header: Header, owner: str) -> None:
        """Refuse options that a model or an ARFF header overrules."""
        wanted, chosen = self.options["class_name"], header.class_attribute
        if wanted is not None and (not chosen or chosen.name != wanted):
            has = f"the class {shown(chosen.name)}" if chosen else "no class"
            raise DataError(f"{owner} has {has}, so --class {shown(wanted)} cannot be obeyed.")
        for kind in ("nominal", "string"):
            for attribute in map(header.attribute, self.options[kind]):
                if attribute.kind != kind:
                    raise DataError(
                        f"{owner} declares {shown(attribute.name)} as {attribute.kind}, which "
                        f"--{kind} cannot change: it is for new CSV data."
                    )

    def _require_csv_options_obeyed(self, header: Header, path: str) -> None:
        names, marks = self.options["names"], set(self.options["missing"])
        if names and len(set(names) - header.positions.keys()) == len(names):
            raise DataError(f"{path} declares its own names, and --names is for CSV.")
        for attribute in header.attributes if marks else ():
            for mark in marks.intersection(attribute.labels):
                raise DataError(
                    f"{path} declares {shown(mark)} as a label of {shown(attribute.name)}, and "
                    "--missing is for CSV. In ARFF, write ? for a missing value."
                )

    def _count_bad_row(self, error: DataError) -> None:
        self.bad_rows += 1
        if self.bad_rows <= _BAD_ROWS_SHOWN:
            note(f"Warning: skipped {error}")
        elif self.bad_rows == _BAD_ROWS_SHOWN + 1:
            note("Warning: further bad rows are only counted.")


def _ignored_as_text(model: "NaiveBayes") -> Header:
    """No value in an ignored column is then an error, and --keep gives IDs as they are written."""
    header = model.header
    names = header.positions.keys() & model.options.ignore
    return header.replace({header.positions[name]: Attribute(name, "string") for name in names})
