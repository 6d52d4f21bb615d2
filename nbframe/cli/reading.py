"""Read data files according to the command-line options."""

import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any, TypeVar

from nbframe.classifier.encoding.kinds import named_kinds
from nbframe.cli.output import note
from nbframe.data import Header, Instances, Stream
from nbframe.data.instances import Origin
from nbframe.data.streaming import feed
from nbframe.errors import ClassChoiceError, DataError, listed, shown, warn
from nbframe.estimators.registry import make_estimator
from nbframe.formats import load_data, stream_data
from nbframe.formats.source import MISSING, GrowingFile
from nbframe.text import counted

T = TypeVar("T")

_BAD_ROWS_SHOWN = 10


class Reader:
    """Opens one command's files. As a context, it closes them and reports what was skipped.

    If a method is given a model's header as `like`, the columns get the kinds that they have there.
    """

    def __init__(self, options: Mapping[str, Any], progress: bool = True) -> None:
        self.options, self.bad_rows = options, 0
        self._shows_progress = progress and sys.stderr.isatty()
        self._renamings: Sequence[str] = options.get("relabel") or ()
        self._unused_renamings = dict.fromkeys(self._renamings)
        self._stdin_is_read = False
        self._growing: tuple[str, GrowingFile] | None = None
        self._open = ExitStack()
        self._update_progress: Callable[[Stream], object] = lambda stream: None

    def __enter__(self) -> "Reader":
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._open.close()
        if self.bad_rows:
            warn(f"skipped {counted(self.bad_rows, 'bad row')}.")
        if self._growing and self.left_unfinished_line:
            warn(
                f"{self._growing[0]}: the last line has no line end, so it may be incomplete. It "
                "is left for the next run. If it is complete, add a line end."
            )
        if self._unused_renamings and not failure:
            warn(f"--relabel {listed(self._unused_renamings)} matches no class label.")

    @property
    def left_unfinished_line(self) -> bool:
        """Whether a growing file ended in the middle of a line, which was therefore not read."""
        return self._growing is not None and self._growing[1].has_unfinished_line

    def load(
        self,
        path: str,
        like: Header | None = None,
        ignore: Sequence[str] = (),
        on_bad_cell: Callable[[DataError], object] | None = None,
    ) -> Instances:
        """Read a whole file. With `on_bad_cell`, that is told of each bad cell and bad row."""
        skips = self.count_bad_row if self.options.get("skip_bad_rows") else None
        read = partial(load_data, on_bad_row=on_bad_cell or skips, on_bad_cell=on_bad_cell)
        return self._read(read, path, path, like, ignore)

    def stream(
        self,
        path: str,
        like: Header | None = None,
        ignore: Sequence[str] = (),
        live: bool = False,
        growing: bool = False,
        new_attributes: bool | None = False,
    ) -> Stream:
        """Close the previous file, and open the next one as a stream.

        With `live`, rows from a pipe are returned as they arrive, even if that leaves few rows
        to guess the columns' kinds from. With `growing`, an unfinished last line is not read.
        With `new_attributes`, columns that `like` lacks are parsed too; None means in JSON Lines
        only, which the stream's `fields_vary` then tells.
        """
        self._open.close()
        source: Any = path
        if self._shows_progress:
            from nbframe.cli.progress import progress_bar

            source, self._update_progress = self._open.enter_context(progress_bar(path))
        if growing:
            source = GrowingFile(getattr(sys.stdin, "buffer", sys.stdin) if path == "-" else source)
            self._growing = path, source
        chosen: dict[str, Any] = (
            {} if new_attributes is None else {"new_attributes": new_attributes}
        )
        read = partial(stream_data, patient=not (live or like), **chosen)
        stream = self._open.enter_context(self._read(read, source, path, like, ignore))
        if self.options.get("skip_bad_rows"):
            stream.on_bad_row = self.count_bad_row
        return stream

    def feed(
        self,
        stream: Stream,
        step: Callable[[Instances, int], T],
        every: int | None = None,
        keep_labels: bool = True,
    ) -> Iterator[T]:
        """Call `step` on each run of good rows, after --relabel, and update the progress bar."""
        results = feed(stream, lambda rows, at: step(self.relabelled(rows), at), every, keep_labels)
        for result in results:
            self._update_progress(stream)
            yield result

    def no_rows(self, stream: Stream, path: str) -> Instances:
        """Return an empty table with the stream's current header, relabelled."""
        table = Instances.concatenate(stream.header, [])
        table.origin = Origin(path, table.weights.astype(int))
        return self.relabelled(table)

    def relabelled(self, data: Instances) -> Instances:
        """Apply --relabel. If OLD=NEW has several =, split where OLD is an existing label."""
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
        self,
        read: Callable[..., T],
        source: Any,
        path: str,
        like: Header | None,
        ignore: Sequence[str],
    ) -> T:
        options = self.options
        if path == "-":
            if self._stdin_is_read or sys.stdin is None:
                raise DataError("standard input (-) is closed, or is named twice.")
            self._stdin_is_read = True
        file_options = {
            "names": options["names"],
            "missing": (*MISSING, *options["missing"]),
            "encoding": options["encoding"],
            "ignore": [*ignore, *(options.get("ignore") or ())],
            "keep": options.get("keep"),
        }
        if like:
            self._refuse_contradicting_options(like, "the model")
            return read(source, header=like, **file_options)
        chosen = -1 if options["class_name"] is None else options["class_name"]
        with self._suggesting_no_class():
            chosen = None if options.get("no_class") else chosen
            specs = options.get("estimators") or {}
            kinds = named_kinds({name: make_estimator(spec) for name, spec in specs.items()})
            kinds = {kind: [*options[kind], *names] for kind, names in kinds.items()}
            data: Any = read(source, chosen, **kinds, **file_options)
        self._open.callback(getattr(data, "close", lambda: None))
        self._refuse_contradicting_options(data.header, path)
        self._refuse_csv_options_for_arff(data.header, path)
        result: T = data
        return result

    @contextmanager
    def _suggesting_no_class(self) -> Iterator[None]:
        try:
            yield
        except ClassChoiceError as error:
            if "no_class" in self.options:
                error.add_note("If there is no class, add --no-class.")
            raise

    def _refuse_contradicting_options(self, header: Header, owner: str) -> None:
        """Refuse options that contradict a model or an ARFF header."""
        wanted, chosen = self.options["class_name"], header.class_attribute
        if wanted is not None and (not chosen or chosen.name != wanted):
            has = f"the class {shown(chosen.name)}" if chosen else "no class"
            raise DataError(f"{owner} has {has}, so --class {shown(wanted)} cannot be obeyed.")
        for kind in ("nominal", "string"):
            for attribute in map(header.attribute, self.options[kind]):
                if attribute.kind != kind and attribute.name not in (
                    self.options.get("ignore") or ()
                ):
                    raise DataError(
                        f"{owner} declares {shown(attribute.name)} as {attribute.kind}, which "
                        f"--{kind} cannot change: it is for data whose kinds are guessed."
                    )

    def _refuse_csv_options_for_arff(self, header: Header, path: str) -> None:
        names, marks = self.options["names"], set(self.options["missing"])
        if names and len(set(names) - header.positions.keys()) == len(names):
            raise DataError(f"{path} declares its own names, and --names is for CSV.")
        for attribute in header.attributes if marks else ():
            for mark in marks.intersection(attribute.labels):
                raise DataError(
                    f"{path} declares {shown(mark)} as a label of {shown(attribute.name)}, and "
                    "--missing is for CSV. In ARFF, write ? for a missing value."
                )

    def count_bad_row(self, error: DataError) -> None:
        """Report a row that --skip-bad-rows skips."""
        self.bad_rows += 1
        if self.bad_rows <= _BAD_ROWS_SHOWN:
            note(f"Warning: skipped {error}")
        elif self.bad_rows == _BAD_ROWS_SHOWN + 1:
            note("Warning: further bad rows are only counted.")
