"""The matrix as users index it: `model.distributions[attribute][class]`."""

from collections.abc import Callable, Sequence
from numbers import Integral
from typing import Any, TypeVar, overload

from nbframe.classifier.state import ModelState
from nbframe.errors import listed, shown, suggestion
from nbframe.estimators.base import Estimator

T = TypeVar("T")


class Named(Sequence[T]):
    """A sequence that is indexed by name or by position. Each access reads the current model."""

    def __init__(self, names: Callable[[], Any], fetch: Callable[[str], T]) -> None:
        self._names, self._fetch = names, fetch

    def keys(self) -> list[str]:
        """List the names, in order."""
        return list(self._names())

    def __len__(self) -> int:
        return len(self._names())

    def __iter__(self) -> Any:
        return map(self._fetch, self.keys())

    def __contains__(self, name: object) -> bool:
        return name in self._names()

    def __repr__(self) -> str:
        return f"<estimators for {listed(self._names())}>"

    @overload
    def __getitem__(self, key: int | str) -> T: ...
    @overload
    def __getitem__(self, key: slice) -> list[T]: ...
    def __getitem__(self, key: Any) -> T | list[T]:
        if isinstance(key, slice):
            return [self._fetch(name) for name in self.keys()[key]]
        if isinstance(key, Integral):
            return self._fetch(self.keys()[int(key)])
        if key not in self._names():
            raise KeyError(f"{shown(key)} is not in the matrix.{suggestion(key, self._names())}")
        return self._fetch(key)


def live_matrix(state: ModelState) -> Named[Named[Estimator]]:
    """Return a model's cells by attribute, then by class."""

    def cell(name: str, label: str) -> Estimator:
        with state.lock:
            table, attribute = state.matrix.find(name)
            return table.cell(attribute, state.schema.classes[label])

    def cells(name: str) -> Named[Estimator]:
        return Named(lambda: state.schema.classes, lambda label: cell(name, label))

    def names() -> Any:
        with state.lock:
            return state.matrix.places

    return Named(names, cells)
