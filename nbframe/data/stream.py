"""Rows that are read once, a chunk at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Self

from nbframe.data.header import Header
from nbframe.data.instance import Instance
from nbframe.data.instances import Instances
from nbframe.errors import DataError


class Stream:
    """Rows in constant memory: iterate for each `Instance`, or call `chunks` for `Instances`.

    Like a file, a stream is read once, and goes on from where it was left. `header` is the
    latest chunk's, so its labels may grow. `position` counts the rows handed on or passed over.
    A bad row raises `DataError` once the rows before it are handed on, unless `on_bad_row` is
    set: then that gets the error, and reading goes on. If `fields_vary`, as in JSON Lines, later
    rows may bring more attributes.

    A reader makes one from `parts`, which gives the chunks in order, with one `DataError` in
    the place of each bad row. A part without rows ends a file, where a stream has several.
    `close` releases what the reader holds, and `keep_labels` tells it what `chunks` was asked.
    """

    def __init__(
        self,
        header: Header,
        parts: Iterable[Instances | DataError],
        close: Callable[[], object] = lambda: None,
        keep_labels: Callable[[bool], object] = lambda keep: None,
    ) -> None:
        self.header = header
        self.position = 0
        self.fields_vary = False
        self.on_bad_row: Callable[[DataError], object] | None = None
        self._parts = iter(parts)
        self._close, self._keep_labels = close, keep_labels
        self._skip_until = 0
        self._finished = self._interrupted = False
        self._ended_files: list[Header] = []
        self._at_bad_row = False  # It counts as dealt with only once reading goes on.
        self._held: Instances | None = None  # The chunk that row-wise reading is in,
        self._held_from = 0  # and the position at which it starts.
        self._rows: Iterator[Instance] = iter(())

    @property
    def headers(self) -> list[Header]:
        """The header of each file so far, with all the labels that it has had."""
        ended = self._ended_files
        return list(ended) if ended and ended[-1] is self.header else [*ended, self.header]

    @property
    def next_position(self) -> int:
        """The position at which reading goes on, after any rows that are to be skipped."""
        return max(self.position + self._at_bad_row, self._skip_until)

    def skip(self, rows: int) -> Self:
        """Pass over the next rows, good or bad."""
        self._release_held()
        self._skip_until = self.position + self._at_bad_row + rows
        return self

    def chunks(self, keep_labels: bool = True) -> Iterator[Instances]:
        """Yield the remaining rows as tables, each as soon as it is read.

        Without `keep_labels`, an attribute other than the class drops the labels of earlier chunks
        once it has met over 10,000, so that IDs do not fill the memory. Iterating does so too.
        """
        if self._finished and not self._interrupted:
            raise DataError("this stream has been read to its end, or closed. Open it again.")
        self._release_held()
        while (chunk := self._next_chunk(keep_labels)) is not None:
            self.position += len(chunk)
            yield chunk

    def put_back(self, rows: Instances, first_is_bad: bool = False) -> None:
        """Take back the unused end of the last chunk. If its first row is bad, that is dropped."""
        self.position, self._at_bad_row = self.position - len(rows), first_is_bad
        self._hand_on_next(rows[int(first_is_bad) :])

    def read(self) -> Instances:
        """Read the remaining rows into memory."""
        with self:
            parts = list(self.chunks())
        return Instances.concatenate(self.header, parts)

    def close(self) -> None:
        """Release the source. Reading to the end does so too."""
        self._finished, self._held, self._parts, self._rows = True, None, iter(()), iter(())
        self._close()

    def abandon(self) -> None:
        """Close it after Ctrl-C. Rows in hand may be lost, so reading on is an error."""
        self.close()
        self._interrupted = True

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> Instance:
        while (instance := next(self._rows, None)) is None:
            self._held = None
            self._held = self._next_chunk(keep_labels=False)
            if self._held is None:
                raise StopIteration
            self._rows, self._held_from = iter(self._held), self.position
        self.position += 1
        return instance

    def _release_held(self) -> None:
        if self._held is not None:
            self._hand_on_next(self._held[self.position - self._held_from :])
            self._held, self._rows = None, iter(())

    def _hand_on_next(self, rows: Instances) -> None:
        if len(rows):
            self._parts = chain([rows], self._parts)

    def _next_chunk(self, keep_labels: bool) -> Instances | None:
        if self._interrupted:
            raise DataError(
                "this stream was interrupted. Open it again, and skip(model.stream_position)."
            )
        self._keep_labels(keep_labels)
        try:
            return self._read_chunk()
        except KeyboardInterrupt:
            self.abandon()
            raise

    def _read_chunk(self) -> Instances | None:
        self.position, self._at_bad_row = self.position + self._at_bad_row, False
        for part in self._parts:
            unwanted = max(self._skip_until - self.position, 0)
            if isinstance(part, DataError):
                if not unwanted:
                    if self.on_bad_row is None:
                        self._at_bad_row = True
                        raise part
                    self.on_bad_row(part)
                self.position += 1
                continue
            self.header = part.header
            if not len(part):
                self._ended_files.append(part.header)
            self.position += min(unwanted, len(part))
            if len(part) > unwanted:
                return part[unwanted:] if unwanted else part
        self.close()
        return None
