"""Running the parts of a large batch on several cores. The parts never depend on how many."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import copy_context
from functools import cache
from itertools import chain
from typing import Any, TypeVar

from nbframe.arrays import row_blocks

Part = TypeVar("Part")
Result = TypeVar("Result")

TILES_IN_A_RUN = 8


def for_each_tile(work: Callable[[Part], Result], tiles: Sequence[Part]) -> list[Result]:
    """Return `work(tile)` for each tile. The first is done alone, so that it may fill caches."""
    if len(tiles) <= 2 * TILES_IN_A_RUN:
        return list(map(work, tiles))
    with thread_map() as apply:
        first = work(tiles[0])
        results = apply(lambda run: list(map(work, run)), runs_of(tiles[1:]))
        return [first, *chain.from_iterable(results)]


def runs_of(tiles: Sequence[Part]) -> list[Sequence[Part]]:
    """Group tiles into runs that are worth handing to a thread."""
    return [tiles[run] for run in row_blocks(len(tiles), TILES_IN_A_RUN)]


@contextmanager
def thread_map() -> Iterator[Callable[..., Iterator[Any]]]:
    """Give a `map` that uses threads. Meanwhile BLAS gets one, so that the two do not compete."""
    if (count := thread_count()) < 2:
        yield map
        return
    from concurrent.futures import ThreadPoolExecutor

    context = copy_context()  # It holds numpy's error settings.
    with _blas().limit(limits=1):
        pool = ThreadPoolExecutor(count)
        try:
            yield lambda work, parts: pool.map(lambda part: context.copy().run(work, part), parts)
        finally:
            pool.shutdown(cancel_futures=True)


def thread_count() -> int:
    """Return as many threads as numpy's BLAS may use, or 1 in another library's worker.

    That obeys `OMP_NUM_THREADS` and its like, the process's cores, and `threadpoolctl`.
    """
    import multiprocessing

    limit = os.environ.get("OMP_NUM_THREADS", "")
    # joblib and Dask's cluster give their processes a limit. Other pools have one for each core.
    is_in_pool = multiprocessing.parent_process() is not None and not limit
    if is_in_pool or threading.current_thread() is not threading.main_thread():
        return 1
    limits = [library["num_threads"] for library in _blas().info()]
    return min([os.cpu_count() or 1, *limits, *([int(limit)] if limit.isdecimal() else [])])


@cache
def _blas() -> Any:
    from threadpoolctl import ThreadpoolController  # type: ignore[import-untyped]

    return ThreadpoolController().select(user_api="blas")
