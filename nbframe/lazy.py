"""Package exports that are imported when first used, to keep start-up short."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any


def exports(namespace: dict[str, Any], names: Mapping[str, Sequence[str]]) -> Callable[[str], Any]:
    """Return a module `__getattr__` that fetches each name from the module that lists it."""
    homes = {name: module for module, listed in names.items() for name in listed}
    namespace["__dir__"] = lambda: sorted({*namespace, *homes})

    def fetch(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {namespace['__name__']!r} has no attribute {name!r}")
        module = import_module(homes[name])
        # A subpackage lists itself.
        namespace[name] = getattr(module, name, module)
        return namespace[name]

    return fetch
