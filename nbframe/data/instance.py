"""One row of a table."""

from typing import Any


class Instance(dict[str, Any]):
    """A row: attribute names mapped to a float, label, text, `datetime` in UTC, or None.

    It is a copy, so changing it does not change its table. `weight` says how many rows it
    counts as, and `place` where it came from.
    """

    weight: float = 1.0
    source: str | None = None
    line: int | None = None

    @property
    def place(self) -> str | None:
        """The file and line that it was read from, if any."""
        return None if self.source is None else f"{self.source}:{self.line}"
