"""One run of `nbframe stream`: it answers, learns, and keeps the model file whole and current."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from nbframe.arrays import Floats, Indexes
from nbframe.classifier.feeding import stopped
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.cli.reading import Reader
from nbframe.cli.signals import Signals, Stopped
from nbframe.data import Header, Instances, Stream
from nbframe.errors import DataError, EstimatorError, RowError, warn
from nbframe.evaluation.online import Prequential
from nbframe.formats.atomic import replacing
from nbframe.text import counted

if TYPE_CHECKING:
    from nbframe.cli.answers import Answers


class Session:
    """Feeds a stream to a model, which is saved to `path` if there is one."""

    def __init__(
        self, model: NaiveBayes, path: str | None, reader: Reader, header: Header, window: int
    ) -> None:
        self.model, self.path, self.reader = model, path, reader
        self._is_new, self._unsaved = not model.is_built, False
        #: The position in this stream that the model file records, if it records one.
        self._saved_position: int | None = None
        self.prequential = Prequential(model, header, window)
        self._signals = Signals()
        self._answers: Answers | None = None

    def answer(self, header: Header, keep: Sequence[str]) -> None:
        """Write predictions too. Classes may be added, so they cannot each have a column."""
        from nbframe.cli.answers import Answers

        self._answers = Answers(header, keep, ["prediction", "probability", "actual"])

    def run(self, stream: Stream, skip: int, every: int | None) -> int:
        """Go on until the stream ends or a signal comes, and return the signal's number or 0."""
        if not self._is_new and skip == self.model.stream_position:
            self._saved_position = skip
        with self._signals:
            try:
                self._run_and_save(stream.skip(skip), skip, every)
            except BrokenPipeError:
                raise
            except (DataError, EstimatorError, OSError) as error:
                if isinstance(error, DataError):
                    error = stopped(error, self.prequential.rows)
                if self.path:
                    error.add_note(self.state())
                raise error from None
        return self._signals.received

    def state(self) -> str:
        """Say what the model file holds, and how to go on."""
        if not self.path or (position := self._saved_position) is None:
            return f"Nothing was saved to {self.path}." if self.path else ""
        return f"{self.path} is saved at row {position}; --skip {position} goes on from there."

    def _run_and_save(self, stream: Stream, start: int, every: int | None) -> None:
        try:
            try:
                self._signals.allow()
                self._feed(stream, start, every)
            finally:
                self._signals.hold()
        except Stopped:
            pass
        except (DataError, OSError):
            # These leave the model whole. A plug-in's own error may not, and so saves nothing.
            self._save()
            raise
        self._save()

    def _feed(self, stream: Stream, start: int, every: int | None) -> None:
        for position in self.reader.feed(stream, self._step, every):
            if every and position // every > start // every:
                self._save()
                start = position
            self._signals.allow()
        self._signals.hold()
        if stream.position < start:
            warn(f"the data has only {counted(stream.position, 'row')}, and --skip is {start}.")
        elif self.prequential.rows or self._is_new:
            self.model.learner.stream_position = stream.position  # Past any bad rows at the end.
            self._unsaved |= stream.position != self._saved_position

    def _step(self, chunk: Instances, position: int) -> int:
        self._signals.hold()
        try:
            probabilities, actual = self.prequential.step(chunk, position)
        except RowError:  # Nothing has changed, and reading may go on.
            self._signals.allow()
            raise
        self._unsaved = True
        if self._answers:
            self._write(self._answers, chunk, probabilities, actual)
        return position

    def _write(
        self, answers: "Answers", chunk: Instances, probabilities: Floats, actual: Indexes
    ) -> None:
        from nbframe.cli.answers import number_cells

        # The first column wins where the model knew no class yet, and has nothing to say.
        chances = np.pad(probabilities, [(0, 0), (1, 0)])
        classes = self.model.classes
        predicted = answers.labels(classes, chances.argmax(axis=1) - 1)
        best = number_cells(chances.max(axis=1, keepdims=True))
        self._signals.allow_if_stuck()
        answers.write(chunk, predicted, best, answers.labels(classes, actual))
        self._signals.hold()

    def _save(self) -> None:
        if self.path and self._unsaved:
            self.model.save(self.path)
            self._saved_position, self._unsaved = self.model.stream_position, False


def save_curve(curve: Mapping[str, Floats], path: str) -> None:
    """Write a learning curve as CSV."""
    with replacing(path) as file:
        table = np.column_stack(list(curve.values()))
        np.savetxt(file, table, "%.12g", ",", header=",".join(curve), comments="")
