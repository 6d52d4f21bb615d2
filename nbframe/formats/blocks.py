"""Read each block of a file on a format's fast bulk path or, if that fails, row by row."""

import time
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any, Generic, TypeVar

from nbframe.arrays import row_blocks
from nbframe.errors import DataError
from nbframe.formats.source import LineBlock, Source

# A smaller file is read row by row faster than pyarrow can be imported.
SMALL_FILE_BYTES = 400_000
# A smaller block is read row by row faster than pyarrow can be called.
SMALL_BLOCK_BYTES = 8_000
PIECES = 16
# pyarrow takes many kilobytes for each column, and aborts the process if it cannot have them.
MOST_COLUMNS = 4000
# The rows that decide the kinds, and room for titles above them.
SAMPLE_LINES = 1100
SAMPLE_BYTES = 8 << 20
PATIENCE_SECONDS = 0.5

Parsed = TypeVar("Parsed")


class BlockReader(ABC, Generic[Parsed]):
    """The two ways in which a format reads a block. They must give the same rows."""

    has_bulk_path = True

    def whole_rows(self, blocks: Iterable[LineBlock]) -> Iterable[LineBlock]:
        """Regroup the blocks so that no row that spans several lines is split between two."""
        return blocks

    @abstractmethod
    def parse(self, block: LineBlock) -> Parsed | None:
        """The bulk path, which may run in any thread. None or `ValueError` selects the row path."""

    @abstractmethod
    def read_rows(self, block: LineBlock) -> Iterator[Parsed]:
        """The row path. It reads any form of row, and is the only one that reports bad lines."""


def refuse_model_file(source: Source) -> None:
    """Raise `DataError` if the source is a saved model."""
    start = list(islice(source, 1))
    source.put_back(start)
    if start and b"".join(start[0].data[:200].split()).startswith(b'{"format":"nbframe'):
        raise DataError(
            f"{source.name}: this is a saved model, not data. Open it with load_model or "
            "nbframe show, and check the order of the arguments."
        )


def first_lines(source: Source, has_begun: Callable[[LineBlock], bool], wait: float) -> LineBlock:
    """Take the lines that decide a file's kinds, and refuse a file that is a model.

    On a pipe, stop once the table `has_begun`, after waiting `wait` seconds for more.
    """
    refuse_model_file(source)
    blocks: list[LineBlock] = []
    lines = size = 0
    deadline = None
    for block in source:
        blocks.append(block)
        lines, size = lines + block.size, size + len(block.data)
        if lines >= SAMPLE_LINES or size >= SAMPLE_BYTES:
            break
        if source.live and (deadline or has_begun(LineBlock.join(blocks))):
            deadline = deadline or time.monotonic() + wait
            if not source.has_more(max(deadline - time.monotonic(), 0)):
                break
    return LineBlock.join(blocks) if blocks else LineBlock(b"\n", 1)


def read_blocks(source: Source, reader: BlockReader[Parsed]) -> Iterator[Parsed]:
    """Parse each block with the reader, and yield the results in order."""

    def is_large(block: LineBlock) -> bool:
        is_worthwhile = reader.has_bulk_path and source.bytes_read >= SMALL_FILE_BYTES
        return is_worthwhile and len(block.data) >= SMALL_BLOCK_BYTES

    def parse(block: LineBlock) -> Any:
        try:
            return reader.parse(block) if is_large(block) else None
        except ValueError:
            return None

    def read(block: LineBlock, parsed: Any, pieces: int) -> Iterator[Parsed]:
        if parsed is not None:
            yield parsed
        elif pieces and is_large(block):
            # One irregular row should not slow down thousands of regular ones.
            for piece in reader.whole_rows(_cut(block, pieces)):
                yield from read(piece, parse(piece), 0)
        else:
            yield from reader.read_rows(block)

    with source.closing_on_error():
        blocks = reader.whole_rows(source)
        ahead = not source.live and source.bytes_read >= SMALL_FILE_BYTES
        work = _parsed_ahead(blocks, parse) if ahead else ((b, parse(b)) for b in blocks)
        for block, parsed in work:
            yield from read(block, parsed, PIECES)


def _cut(block: LineBlock, pieces: int) -> Iterator[LineBlock]:
    for lines in row_blocks(block.size, -(-block.size // pieces)):
        yield block.part(lines.start, lines.stop)


def _parsed_ahead(
    blocks: Iterable[LineBlock], parse: Callable[[LineBlock], Any]
) -> Iterator[tuple[LineBlock, Any]]:
    """Parse the next few blocks on other cores while the caller works on this one."""
    from concurrent.futures import ThreadPoolExecutor

    import pyarrow

    workers = min(pyarrow.cpu_count(), 4)  # It obeys OMP_NUM_THREADS.
    executor, failure = ThreadPoolExecutor(workers), None
    waiting: deque[tuple[LineBlock, Any]] = deque()
    try:
        try:
            for block in blocks:
                if not waiting:  # Threads must not race through the imports that parsing needs.
                    lines = int(block.bounds[:-1].searchsorted(SMALL_BLOCK_BYTES))
                    parse(block.part(0, lines))
                waiting.append((block, executor.submit(parse, block)))
                if len(waiting) > workers + 1:
                    block, job = waiting.popleft()
                    yield block, job.result()
        except DataError as error:  # The rows before a damaged part of the file still count.
            failure = error
        for block, job in waiting:
            yield block, job.result()
        if failure:
            raise failure
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
