"""Send each block of a file down a format's bulk path, or failing that its row path."""

import os
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, cast

from nbframe.arrays import row_blocks
from nbframe.data import Instances
from nbframe.errors import DataError
from nbframe.formats.source import Block, Source

# Less than this is read row by row in less time than it takes to import pyarrow,
SMALL_FILE_BYTES = 400_000
# and less than this in less time than it takes to call it.
SMALL_BLOCK_BYTES = 8_000
PIECES = 16


class BlockReader(ABC):
    """The two ways in which a format reads a block. They must give the same rows."""

    def whole_rows(self, blocks: Iterable[Block]) -> Iterable[Block]:
        """Move the blocks' borders out of any rows that span lines."""
        return blocks

    @abstractmethod
    def parse(self, block: Block) -> Any:
        """Do the part of the bulk path that any thread may do. None or `ValueError` declines."""

    def finish(self, parsed: Any) -> Instances | None:
        """Do the rest of the bulk path, in file order. None means irregular."""
        return cast(Instances, parsed)

    @abstractmethod
    def read_rows(self, block: Block) -> Iterator[Instances | DataError]:
        """Read any form of row. This path alone reports errors."""


def read_blocks(source: Source, reader: BlockReader) -> Iterator[Instances | DataError]:
    """Yield the chunks of a `Stream`, with an error in the place of each bad row."""

    def is_large(block: Block) -> bool:
        return source.bytes_read >= SMALL_FILE_BYTES and len(block.data) >= SMALL_BLOCK_BYTES

    def parse(block: Block) -> Any:
        try:
            return reader.parse(block) if is_large(block) else None
        except ValueError:
            return None

    def read(block: Block, parsed: Any, pieces: int) -> Iterator[Instances | DataError]:
        if parsed is not None and (chunk := reader.finish(parsed)) is not None:
            yield chunk
        elif pieces and is_large(block):
            # One odd row should not slow down thousands of plain ones.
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


def _cut(block: Block, pieces: int) -> Iterator[Block]:
    for lines in row_blocks(block.size, -(-block.size // pieces)):
        yield block.part(lines.start, lines.stop)


def _parsed_ahead(
    blocks: Iterable[Block], parse: Callable[[Block], Any]
) -> Iterator[tuple[Block, Any]]:
    """Parse the next few blocks on other cores while the caller works on this one."""
    from concurrent.futures import ThreadPoolExecutor

    workers = min(os.cpu_count() or 1, 4)
    pool, failure = ThreadPoolExecutor(workers), None
    waiting: deque[tuple[Block, Any]] = deque()
    try:
        try:
            for block in blocks:
                waiting.append((block, pool.submit(parse, block)))
                if len(waiting) == 1:  # Threads must not race through the first block's imports.
                    waiting[0][1].result()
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
        pool.shutdown(wait=False, cancel_futures=True)
