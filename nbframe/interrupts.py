"""Making Ctrl-C wait while a model changes, so that it never holds part of a row."""

import threading
import time

# The module `signal` wraps these in enum conversions, which would take a third of a row's time.
from _signal import SIGINT, getsignal, signal  # type: ignore[import-not-found]
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

# A plug-in may hang. Another Ctrl-C this long after the first one does not wait.
_PATIENCE_SECONDS = 10


def uninterrupted(function: Callable[P, T]) -> Callable[P, T]:
    """Decorate a function so that a Ctrl-C during it takes effect when it ends."""

    @wraps(function)
    def guarded(*arguments: P.args, **options: P.kwargs) -> T:
        handler = getsignal(SIGINT)
        # Python runs signal handlers in the main thread only.
        if not callable(handler) or threading.current_thread() is not threading.main_thread():
            return function(*arguments, **options)
        times: list[float] = []

        def postpone(number: int, frame: Any) -> None:
            times.append(time.monotonic())
            if times[-1] - times[0] > _PATIENCE_SECONDS:
                times.clear()
                handler(number, frame)

        try:
            signal(SIGINT, postpone)
            return function(*arguments, **options)
        finally:
            signal(SIGINT, handler)
            if times:
                handler(SIGINT, None)

    return guarded
