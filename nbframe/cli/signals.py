"""Ctrl-C and SIGTERM as an exception that comes only where the model is whole."""

import signal
from typing import Any, Self

_GRACE_SECONDS = 1
_ALARM = getattr(signal, "SIGALRM", None)  # Windows has none.


class Stopped(BaseException):
    """A signal has asked the program to end."""


class Signals:
    """While this is entered, signals wait until they are allowed to raise `Stopped`."""

    def __init__(self) -> None:
        #: The number of the first signal, or 0.
        self.received = 0
        #: A signal raises if it is the one with this count, or later. None holds them all.
        self._limit: int | None = None
        self._count = 0

    def __enter__(self) -> Self:
        numbers = [signal.SIGINT, signal.SIGTERM, *([_ALARM] if _ALARM else [])]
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
        """Make signals wait, as while the model changes or is saved."""
        self._limit = None

    def allow(self) -> None:
        """Raise `Stopped` for a signal that has waited, and for any that comes."""
        self._limit = 1
        self._stop_if_due()

    def allow_if_stuck(self) -> None:
        """Give the work in hand, such as writing to a pipe, a moment to finish after a signal."""
        self._limit = max(self._count, 1) + 1

    def _handle(self, number: int, frame: Any) -> None:
        self.received, self._count = self.received or number, self._count + 1
        if _ALARM:  # It repeats the signal, until the program has stopped.
            signal.alarm(_GRACE_SECONDS)
        self._stop_if_due()

    def _stop_if_due(self) -> None:
        if self._limit is not None and self._count >= self._limit:
            self.hold()
            raise Stopped
