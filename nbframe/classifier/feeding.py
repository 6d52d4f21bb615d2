"""Passing a stream to a model a chunk at a time, and stopping at a whole row."""

from collections.abc import Callable, Iterator
from typing import TypeVar

from nbframe.classifier.learner import Learner
from nbframe.data import Instances, Stream
from nbframe.errors import DataError, RowError

T = TypeVar("T")


def feed(
    stream: Stream, step: Callable[[Instances, int], T], every: int | None = None
) -> Iterator[T]:
    """Call `step` on each run of good rows, with the stream's position after it.

    `step` must change nothing if it raises `RowError`. The rows before a bad one are then given
    to it alone, and the bad one goes to the stream's `on_bad_row` or is raised. With `every`,
    a run also ends at each multiple of that many rows.
    """
    for chunk in stream.chunks():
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


def learn_stream(
    learner: Learner, stream: Stream, step: Callable[[Instances, int], object]
) -> None:
    """Feed a whole stream to a step that learns, and record how far it got."""
    learned = 0

    def counted(chunk: Instances, position: int) -> int:
        step(chunk, position)
        return len(chunk)

    try:
        for rows in feed(stream, counted):
            learned += rows
    except DataError as error:
        learner.stream_position = stream.position
        raise stopped(error, learned) from None
    learner.stream_position = stream.position


def stopped(error: DataError, learned: int) -> DataError:
    """Add to a stream's error how far learning got."""
    rows = "1 row was" if learned == 1 else f"{learned} rows were"
    return DataError(f"{error} {rows} learned before it.")
