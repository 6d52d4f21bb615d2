"""Package exports that are imported when first used, to keep start-up short."""

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from typing import Any


def exports(namespace: dict[str, Any], names: Mapping[str, Sequence[str]]) -> Callable[[str], Any]:
    """Return a module `__getattr__` that fetches each name from the module that lists it."""
    module_of = {name: module for module, listed in names.items() for name in listed}
    namespace["__dir__"] = lambda: sorted({*namespace, *module_of})

    def fetch(name: str) -> Any:
        if name not in module_of:
            raise AttributeError(f"module {namespace['__name__']!r} has no attribute {name!r}")
        module = import_module(module_of[name])
        # If the name is a subpackage, the value is the module itself.
        namespace[name] = getattr(module, name, module)
        return namespace[name]

    return fetch
