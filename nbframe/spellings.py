"""Weka's camelCase method names, and tests for which methods a subclass overrides."""

from collections.abc import Iterable


def share_spellings(cls: type, names: Iterable[str]) -> None:
    """Give `cls` the other spelling of each of these methods that it defines in only one.

    The method is copied: one that forwarded to the other would recurse under `super()`.
    """
    for snake in names:
        first, *rest = snake.split("_")
        camel = first + "".join(word.title() for word in rest)
        for written, other in ((snake, camel), (camel, snake)):
            if written_after(cls, written, other):
                setattr(cls, other, getattr(cls, written))


def written_after(cls: type, name: str, other: str) -> bool:
    """Tell whether `cls` gets the method `name` from a more derived class than `other`."""
    for ancestor in cls.__mro__:
        if other in vars(ancestor):
            return False
        if name in vars(ancestor):
            return True
    return False


def overrides(cls: type, base: type, *names: str) -> bool:
    """Tell whether `cls` replaces any of these methods of `base`."""
    return any(getattr(cls, name) is not getattr(base, name) for name in names)
