"""The contract that every estimator follows."""

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nbframe.arrays import Array, Floats, Indexes
from nbframe.data import Attribute
from nbframe.errors import EstimatorError
from nbframe.estimators.support import Support
from nbframe.spellings import overrides, share_spellings

if TYPE_CHECKING:
    from nbframe.estimators.tables.table import Table


class Estimator(ABC):
    """Learn the distribution of one attribute within one class, a value at a time.

    Write `add_value` and `get_probability`; everything else is optional. A value is a float
    (numeric, date), a label's index (nominal) or a `str` (string), and is never missing.

    >>> class Coin(Estimator):
    ...     heads = tosses = 0.0
    ...     def add_value(self, value, weight=1.0):
    ...         self.heads += weight * value
    ...         self.tosses += weight
    ...     def get_probability(self, value):
    ...         heads = (self.heads + 1) / (self.tosses + 2)
    ...         return heads if value else 1 - heads
    >>> coin = Coin()
    >>> coin.addValue(1, 2.0)
    >>> coin.probabilities([0, 1])
    array([0.25, 0.75])
    """

    #: The values it takes: "real", "nonnegative", "positive", "count", a pair of bounds,
    #: "label", "text", or None for a score that is no distribution.
    support: Support = "real"
    #: False for a score that has a support, but does not sum or integrate to 1 over it.
    normalized: ClassVar[bool] = True

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        share_spellings(cls, ["add_value", "add_values", "get_probability"])

    @abstractmethod
    def add_value(self, value: Any, weight: float = 1.0) -> None:
        """Learn one value. Weight 3 is three copies of it."""

    @abstractmethod
    def get_probability(self, value: Any) -> float:
        """Return the probability, or the density, of a value."""

    def add_values(self, values: Array, weights: Floats) -> None:
        """Learn an array of values. Override it for array speed."""
        add_value = self.add_value
        for value, weight in zip(_as_list(values), _as_list(weights), strict=True):
            try:
                add_value(value, weight)
            except Exception as error:
                error.failed_value = value  # type: ignore[attr-defined]
                raise

    def probabilities(self, values: Array) -> Floats:
        """Return the probabilities of an array of values."""
        get_probability = self.get_probability
        answers = []
        for value in _as_list(values):
            try:
                answers.append(get_probability(value))
            except Exception as error:
                error.failed_value = value  # type: ignore[attr-defined]
                raise
        return np.array(answers, np.float64)

    def log_probabilities(self, values: Array) -> Floats:
        """Return their logarithms. Override it for array speed, and tails that do not underflow."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.log(self.probabilities(values))

    def merge(self, other: Any) -> None:
        """Add what another estimator of this kind has learned. Shards and unlearning need it."""
        raise lacking(self, "merge", "merging")

    def scale(self, factor: float) -> None:
        """Multiply every weight learned so far. Forgetting needs it, and unlearning with -1."""
        raise lacking(self, "scale", "scaling")

    def renumber(self, indexes: Indexes, count: int) -> None:
        """Move label `i` to `indexes[i]`, among `count` labels in all.

        An estimator of labels needs it to merge shards whose labels differ, and to take new
        labels if `for_attribute` sized it.
        """
        raise lacking(self, "renumber", "renumbering labels")

    def for_attribute(self, attribute: Attribute) -> "Estimator":
        """Return the empty estimator that this attribute's cells are copied from."""
        return self

    def for_column(self, values: Array, classes: Indexes, weights: Floats) -> "Estimator":
        """Do the same, after `for_attribute`, given the training column before a batch build.

        Rows without the value, a class or any weight are left out. A build from a bare header
        does not call it.
        """
        return self

    def describe(self) -> dict[Any, Any]:
        """Return the figures that `str(model)` shows. An `int` key stands for a label."""
        state = self.get_state().items()
        return {name.strip("_"): value for name, value in state if isinstance(value, int | float)}

    def get_state(self) -> dict[str, Any]:
        """Return what saving keeps: by default, every field."""
        state: Any = object.__getstate__(self)
        parts = state if isinstance(state, tuple) else [state]  # Slots come as a second part.
        return {name: value for part in parts for name, value in (part or {}).items()}

    def set_state(self, state: dict[str, Any]) -> None:
        """Take on what `get_state` returned. Loading calls it in place of `__init__`."""
        for name, value in state.items():
            object.__setattr__(self, name, value)

    def make_table(self) -> "Table":
        """Return the empty table that holds the cells of all attributes with this estimator."""
        from nbframe.estimators.tables.cells import CellTable

        return CellTable(self)

    def shares_table_with(self, other: "Estimator") -> bool:
        """Tell whether the table made by this estimator can hold the cells of another."""
        return type(other) is type(self) and other.support == self.support

    if TYPE_CHECKING:
        addValue: Callable[..., None]
        getProbability: Callable[..., float]


def has_method(estimator: Estimator, name: str) -> bool:
    """Tell whether an estimator writes one of the contract's optional methods."""
    return overrides(type(estimator), Estimator, name) and callable(getattr(type(estimator), name))


def lacking(estimator: Estimator, method: str, job: str) -> EstimatorError:
    """Word the error for a job that needs an optional method."""
    return EstimatorError(
        f"{job} needs the method {method}(), which {type(estimator).__name__} does not have. "
        "Write it, or use another estimator."
    )


def specialised(estimator: Estimator, hook: str, *arguments: Any) -> Estimator:
    """Call `for_attribute` or `for_column` on a copy, which it may change in place."""
    if not has_method(estimator, hook):
        return estimator
    duplicate = copy.deepcopy(estimator)
    result = getattr(duplicate, hook)(*arguments)
    return duplicate if result is None else result


def _as_list(values: Any) -> Any:
    return values.tolist() if isinstance(values, np.ndarray) else values
