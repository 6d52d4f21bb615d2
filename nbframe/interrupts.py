"""Making Ctrl-C wait while a model changes, so that it never holds part of a row."""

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


class _Postponed:
    """A signal handler that only notes when the first signal came."""

    since: float | None = None
    handler: Any = None

    def __call__(self, number: int, frame: Any) -> None:
        if self.since is None:
            self.since = time.monotonic()
        elif time.monotonic() - self.since > _PATIENCE_SECONDS:
            self.since = None
            self.handler(number, frame)


def uninterrupted(function: Callable[P, T]) -> Callable[P, T]:
    """Decorate a function so that a Ctrl-C during it takes effect when it ends."""

    @wraps(function)
    def guarded(*arguments: P.args, **options: P.kwargs) -> T:
        handler, postponed = getsignal(SIGINT), _Postponed()
        try:
            if callable(handler):
                try:
                    postponed.handler = signal(SIGINT, postponed)
                except ValueError:  # This is not the main thread, so no handler runs in it.
                    handler = None
            return function(*arguments, **options)
        finally:
            if callable(handler):
                signal(SIGINT, handler)
                if postponed.since is not None:
                    handler(SIGINT, None)

    return guarded
