"""One run of `nbframe stream`: predict each row, learn it, and save checkpoints."""

import time
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from nbframe.cli.reading import Reader
from nbframe.cli.signals import Signals, Stopped
from nbframe.data import Header, Instances, Stream
from nbframe.data.label_index import actual_classes
from nbframe.data.streaming import StreamStopped
from nbframe.errors import DataError, EstimatorError, RowError, warn
from nbframe.evaluation.online import Predicted, Prequential
from nbframe.formats.atomic import FileInUseError, replacing
from nbframe.text import counted

if TYPE_CHECKING:
    from nbframe.cli.predictions import PredictionWriter

# Waiting for a file that stays in use must not take up most of the stream's time.
_PAUSE_AFTER_BLOCKED_CHECKPOINT_SECONDS = 30


class StreamRun:
    """Feeds a stream to a model, which is saved to `path` if there is one."""

    def __init__(self, prequential: Prequential, path: str | None, reader: Reader) -> None:
        self.model, self.path, self.reader = prequential.model, path, reader
        self._is_new, self._unsaved = prequential.is_new, False
        #: The position in this stream that the model file records, if it records one.
        self._saved_position: int | None = None
        self.prequential = prequential
        self._signals = Signals()
        self._no_checkpoint_before = 0.0
        self._writer: PredictionWriter | None = None

    def write_predictions(self, header: Header, keep: Sequence[str]) -> None:
        """Also print predictions. New classes may appear, so there is no column per class."""
        from nbframe.cli.predictions import PredictionWriter

        self._writer = PredictionWriter(header, keep, ["prediction", "probability", "actual"])

    def run(self, stream: Stream, skip: int, every: int | None) -> int:
        """Run until the stream ends or a signal comes, and return the signal's number or 0."""
        if not self._is_new and skip == self.model.stream_position:
            self._saved_position = skip
        with self._signals:
            try:
                self._run_and_save(stream.skip(skip), skip, every)
            except BrokenPipeError:
                raise
            except (DataError, EstimatorError, OSError) as error:
                if isinstance(error, DataError):
                    error = StreamStopped(error, self.prequential.rows)
                if self.path:
                    error.add_note(self.saved_state())
                raise error from None
        return self._signals.received

    def saved_state(self) -> str:
        """Say what the model file holds, and how to continue."""
        if not self.path or (position := self._saved_position) is None:
            return f"Nothing was saved to {self.path}." if self.path else ""
        return f"{self.path} is saved at row {position}; --skip {position} continues from there."

    def save_curve(self, path: str) -> None:
        """Write the learning curve as CSV."""
        curve = self.prequential.result().curve
        try:
            with replacing(path) as file:
                table = np.column_stack(list(curve.values()))
                np.savetxt(file, table, "%.12g", ",", header=",".join(curve), comments="")
        except OSError as error:
            if self.path:
                error.add_note(self.saved_state())
            raise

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
            # After these errors the model is consistent. After a plug-in's error it may not be.
            self._finish()
            raise
        self._finish()

    def _finish(self) -> None:
        self.prequential.finish()
        self._unsaved |= (
            self.prequential.rows > 0 and self.model.stream_position != self._saved_position
        )
        self._save()

    def _feed(self, stream: Stream, start: int, every: int | None) -> None:
        for position in self.reader.feed(stream, self._step, every, keep_labels=False):
            if every and position // every > start // every:
                self._checkpoint()
                start = position
            self._signals.allow()
        self._signals.hold()
        if stream.position < start:
            # An earlier run without --skip may have read the unfinished line.
            if stream.position + self.reader.left_unfinished_line < start:
                warn(f"the data has only {counted(stream.position, 'row')}, and --skip is {start}.")
        elif self.prequential.rows or self._is_new:
            self.prequential.finish()
            self.model.stream_position = stream.position  # Includes final bad rows.
            self._unsaved |= stream.position != self._saved_position

    def _step(self, chunk: Instances, position: int) -> int:
        self._signals.hold()
        try:
            predicted = self.prequential.step(chunk, position)
        except RowError:  # Nothing has changed, and reading may continue.
            self._signals.allow()
            raise
        self._unsaved = True
        if self._writer:
            self._write(self._writer, chunk, predicted)
        return position

    def _write(self, writer: "PredictionWriter", chunk: Instances, predicted: Predicted) -> None:
        from nbframe.cli.predictions import label_cells, number_cells

        classes = self.model.classes
        # With --delay, the model may not know a row's class yet.
        actual, unknown = actual_classes(chunk, self.model.class_name, classes)
        cells = label_cells([*classes, *unknown])
        probabilities = number_cells(predicted.probabilities[:, None])
        self._signals.allow_if_stuck()
        writer.write(
            chunk, cells[predicted.classes].tolist(), probabilities, cells[actual].tolist()
        )
        self._signals.hold()

    def _checkpoint(self) -> None:
        if time.monotonic() < self._no_checkpoint_before:
            return
        try:
            self._save()
        except FileInUseError as error:
            warn(f"a checkpoint was skipped. {self.path}: {error.strerror}. The stream continues.")
            self._no_checkpoint_before = time.monotonic() + _PAUSE_AFTER_BLOCKED_CHECKPOINT_SECONDS

    def _save(self) -> None:
        if self.path and self._unsaved:
            self.model.save(self.path)
            self._saved_position, self._unsaved = self.model.stream_position, False
