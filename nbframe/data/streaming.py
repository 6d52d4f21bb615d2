"""Passing a stream to a model a chunk at a time, and stopping at a whole row."""

from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from nbframe.data.instances import Instances
from nbframe.data.stream import Stream
from nbframe.errors import DataError, RowError

T = TypeVar("T")


def feed(
    stream: Stream,
    step: Callable[[Instances, int], T],
    every: int | None = None,
    keep_labels: bool = True,
) -> Iterator[T]:
    """Call `step` on each run of good rows, with the stream's position after it.

    `step` must change nothing if it raises `RowError`. The rows before a bad one are then given
    to it alone, and the bad one goes to the stream's `on_bad_row` or is raised. With `every`,
    a run also ends at each multiple of that many rows.
    """
    for chunk in stream.chunks(keep_labels):
        offset, start, stop = stream.position - len(chunk), 0, len(chunk)
        while start < len(chunk):
            if every:
                stop = min(stop, start + every - (offset + start) % every)
            try:
                result = step(
                    chunk if stop - start == len(chunk) else chunk[start:stop], offset + stop
                )
            except RowError as error:
                if error.row:
                    stop = start + error.row
                    continue
                if stream.on_bad_row is None:
                    stream.put_back(chunk[start:], first_is_bad=True)
                    raise
                stream.on_bad_row(error)
                stop = start + 1
            except Exception:
                stream.put_back(chunk[start:])
                raise
            else:
                yield result
            start, stop = stop, len(chunk)


class StreamStopped(DataError):
    """A bad row has stopped learning from a stream. `cause` is that row's error."""

    def __init__(self, cause: DataError, learned: int = 0) -> None:
        rows = "1 row was" if learned == 1 else f"{learned} rows were"
        super().__init__(f"{cause} {rows} learned before it.")
        self.cause, self.learned = cause, learned

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.cause, self.learned)


def learn_stream(
    stream: Stream, step: Callable[[Instances, int], object], model: Any, every: int | None = None
) -> None:
    """Feed a whole stream to a step that learns, and keep the model's `stream_position` true."""
    learned = 0

    def counted(chunk: Instances, position: int) -> int:
        step(chunk, position)
        return len(chunk)

    model.stream_position = stream.next_position
    try:
        for rows in feed(stream, counted, every, keep_labels=False):
            learned += rows
    except DataError as error:
        model.stream_position = stream.position
        raise StreamStopped(error, learned) from None
    except KeyboardInterrupt:
        stream.abandon()
        raise
    model.stream_position = stream.position
