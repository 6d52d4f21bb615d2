"""Turn Ctrl-C and SIGTERM into an exception that is never raised in the middle of an update."""

import signal
from typing import Any, Self

_GRACE_SECONDS = 1
_ALARM = getattr(signal, "SIGALRM", None)  # Windows has none.


class Stopped(BaseException):
    """A signal has asked the program to end."""


class Signals:
    """A context that catches signals, and raises `Stopped` only where that is allowed."""

    def __init__(self) -> None:
        #: The number of the first signal, or 0.
        self.received = 0
        #: `Stopped` is raised once this many signals have come. None delays all signals.
        self._limit: int | None = None
        self._count = 0

    def __enter__(self) -> Self:
        names = ("SIGINT", "SIGTERM", "SIGALRM", "SIGBREAK")  # The last is Windows' Ctrl-Break.
        numbers = [getattr(signal, name) for name in names if hasattr(signal, name)]
        hangup = getattr(signal, "SIGHUP", None)
        if hangup and signal.getsignal(hangup) != signal.SIG_IGN:  # nohup ignores it.
            numbers.append(hangup)
        self._before = {number: signal.signal(number, self._handle) for number in numbers}
        return self

    def __exit__(self, *_: object) -> None:
        self.hold()
        if _ALARM and self.received:
            signal.signal(_ALARM, signal.SIG_IGN)
            signal.alarm(0)
        for number, handler in self._before.items():
            signal.signal(number, handler)

    def hold(self) -> None:
        """Delay signals, for example while the model is updated or saved."""
        self._limit = None

    def allow(self) -> None:
        """Raise `Stopped` now if a signal was delayed, and otherwise as soon as one comes."""
        self._limit = 1
        self._stop_if_due()

    def allow_if_stuck(self) -> None:
        """After a signal, give the current work, such as writing to a pipe, a second to finish."""
        self._limit = max(self._count, 1) + 1

    def _handle(self, number: int, frame: Any) -> None:
        self.received, self._count = self.received or number, self._count + 1
        if _ALARM:  # The alarm repeats the signal until the program has stopped.
            signal.alarm(_GRACE_SECONDS)
        self._stop_if_due()

    def _stop_if_due(self) -> None:
        if self._limit is not None and self._count >= self._limit:
            self.hold()
            raise Stopped
