"""The base class of estimators that run at array speed."""

import copy
import sys
from abc import abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from nbframe.arrays import Floats
from nbframe.errors import EstimatorError, listed
from nbframe.estimators import settings
from nbframe.estimators.base import Estimator
from nbframe.estimators.statistics.base import Statistics
from nbframe.estimators.tables.array_table import ArrayTable
from nbframe.estimators.tables.cell import Cell
from nbframe.spellings import overrides, written_after

T = TypeVar("T")

_SMALLEST_NORMAL = sys.float_info.min


class Figure(Generic[T]):
    """A figure that a cell has learned. Unlike a property, a subclass's field may hide it."""

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    def __get__(self, estimator: Any, owner: type | None = None) -> T:
        figures: Any = {self.name: self} if estimator is None else estimator._cell_to_read.figures()
        if self.name not in figures:
            kind = type(estimator).__name__
            raise AttributeError(f"{kind} has no {self.name}. Its figures are {listed(figures)}.")
        figure: T = figures[self.name]
        return figure


class _Underflow(float):
    """A probability too small for a float. If an override returns it unchanged, `log` is used."""

    log: float


class ArrayEstimator(Estimator):
    """A family of distributions: its settings, the statistics that it needs, and its formulas.

    Set `statistics`, and write `parameters` and `log_density` with numpy. They are given all
    classes and attributes at once. Batches, sparse data, merging, forgetting, unlearning and
    saving then work with no more code. An instance is a view of one cell.

    >>> from nbframe import Sums
    >>> class Waiting(ArrayEstimator):
    ...     support, statistics = "nonnegative", Sums
    ...     def parameters(self, seen):
    ...         return ((seen.weight + 1) / (seen.total + 1),)
    ...     def log_density(self, x, rate):
    ...         return np.log(rate) - rate * x
    >>> wait = Waiting()
    >>> wait.add_value(3.0)
    >>> wait, wait.get_probability(0.0)
    (<Waiting(): weight=1, mean=3, rate=0.5>, 0.5)
    """

    #: What each cell keeps: `Sums`, `Moments`, `LabelCounts`, `Histogram` or `WordCounts`.
    statistics: ClassVar[type[Statistics]]
    #: Optional: a faster way to score many rows. See `tables/shortcuts.py`.
    shortcut: ClassVar[str | None] = None

    weight, mean, std, counts = Figure[float](), Figure[float](), Figure[float](), Figure[Any]()

    # What a family writes

    if TYPE_CHECKING:
        # Each family has parameters of its own, so a type checker must accept any signature.
        def parameters(self, seen: Any, /) -> Any: ...
        def log_density(self, x: Any, /, *parameters: Any, **_: Any) -> Any: ...
        def density(self, x: Any, /, *parameters: Any, **_: Any) -> Any: ...
        def figures(self, seen: Any, /, *parameters: Any, **_: Any) -> dict[str, Any]: ...
    else:

        @abstractmethod
        def parameters(self, seen):
            """Turn the statistics into a tuple of parameters. Axis 0 of each array is the class."""

        @abstractmethod
        def log_density(self, x, *parameters):
            """Return the log probability, or the log density, of the values `x`."""

        def density(self, x, *parameters):
            """Return the same without the logarithm. Override it only where that is more exact."""
            return np.exp(self.log_density(x, *parameters))

        def figures(self, seen, *parameters):
            """Return what `str(model)` shows, by name. With none, it shows the parameters."""
            return {}

    def transform(self, x: Any, /) -> Any:
        """Return what the statistics learn in place of the values `x`."""
        return x

    # The contract of `Estimator`, on one cell

    def add_value(self, value: Any, weight: float = 1.0) -> None:
        """Learn one value. Weight 3 is the same as three copies of it."""
        self._cell.add_value(value, weight)

    def get_probability(self, value: Any) -> float:
        """Return the probability, or the density, of a value."""
        probability = self._cell_to_read.probability(value)
        if probability < _SMALLEST_NORMAL:
            probability = _Underflow(probability)
            probability.log = float(self._cell_to_read.score([value], log=True)[0])
        return probability

    def add_values(self, values: Any, weights: Any) -> None:
        """Learn an array of values, each with its weight."""
        if written_after(type(self), "add_value", "add_values"):
            super().add_values(values, weights)
        else:
            self._cell.add_values(values, weights)

    def probabilities(self, values: Any) -> Floats:
        """Return the probabilities of an array of values."""
        if written_after(type(self), "get_probability", "probabilities"):
            return super().probabilities(values)
        return self._cell_to_read.score(values, log=False)

    def log_probabilities(self, values: Any) -> Floats:
        """Return their logarithms, which stay finite far into the tails."""
        others = ("get_probability", "probabilities")
        if not any(written_after(type(self), name, "log_probabilities") for name in others):
            return self._cell_to_read.score(values, log=True)
        logs = super().log_probabilities(values)
        for index in np.flatnonzero(logs < np.log(_SMALLEST_NORMAL)):
            logs[index] = getattr(self.get_probability(values[index]), "log", logs[index])
        return logs

    def merge(self, other: Any) -> None:
        """Add what another estimator of the same family, with the same settings, has learned."""
        if not (isinstance(other, type(self)) or isinstance(self, type(other))):
            raise EstimatorError(f"{self!r} cannot merge with {other!r}, which is of another kind.")
        if settings.settings_of(self, compared=True) != settings.settings_of(other, compared=True):
            raise EstimatorError(f"{self!r} cannot merge with {other!r}: their settings differ.")
        self._cell.merge(other._cell_to_read)

    def scale(self, factor: float) -> None:
        """Multiply every weight learned so far."""
        self._cell.scale(factor)

    def describe(self) -> dict[Any, Any]:
        """Return the figures that `str(model)` shows for this cell."""
        return self._cell_to_read.describe()

    def get_state(self) -> dict[str, Any]:
        """Return its settings and, if it is not in a model, what it has learned."""
        state = super().get_state()
        cell = state.pop("_cell", None)
        return state | {"_learned": cell.table.get_state()} if cell and cell.is_alone else state

    def set_state(self, state: dict[str, Any]) -> None:
        """Restore what `get_state` returned."""
        super().set_state({name: value for name, value in state.items() if name != "_learned"})
        if "_learned" in state:
            self._cell.table.set_state(state["_learned"])

    def __repr__(self) -> str:
        own = settings.settings_of(self) or Estimator.describe(self)
        text = f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in own.items())})"
        return f"<{text}: {self._cell}>" if "_cell" in vars(self) else text

    # How an instance finds its cell

    @cached_property
    def _cell(self) -> Cell:
        return Cell.alone(self)

    @property
    def _cell_to_read(self) -> Cell:
        """Its cell. Only learning gives it one to keep, so a model still takes it after a look."""
        return vars(self).get("_cell") or Cell.alone(self)

    def _as_cell(self, table: ArrayTable, attribute: int, class_index: int) -> Self:
        view = copy.copy(self)
        vars(view)["_cell"] = Cell(table, attribute, class_index)
        return view

    def _transforms_values(self) -> bool:
        return overrides(type(self), ArrayEstimator, "transform")

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        settings.set_defaults(estimator := super().__new__(cls))
        return estimator

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        settings.keep_all_fields_in_copies(cls)
