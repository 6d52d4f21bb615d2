"""The contract that every estimator follows."""

import copy
from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

import numpy as np

from nbframe.arrays import Array, Floats, Indexes
from nbframe.data import Attribute
from nbframe.errors import EstimatorError
from nbframe.estimators.support import Support
from nbframe.spellings import overrides, share_spellings
from nbframe.text import value_text


class Estimator(ABC):  # noqa: B024
    """Learn the distribution of one attribute within one class, a value at a time.

    Define `add_value` and `get_probability`; everything else is optional. A value is a float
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
    >>> coin, coin.probabilities([0, 1])
    (Coin(heads=2, tosses=2), array([0.25, 0.75]))
    """

    #: The values it takes: "real", "nonnegative", "positive", "count", a pair of bounds,
    #: "label", "text", or None for a score that is not a distribution.
    support: Support = "real"
    #: False for a score that has a support, but does not sum or integrate to 1 over it.
    normalized: bool = True
    #: The rules of `check_estimator` that it breaks on purpose.
    waived_rules: tuple[str, ...] = ()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        share_spellings(cls, ["add_value", "add_values", "get_probability"])

    if TYPE_CHECKING:
        # A subclass may define either spelling, so a type checker must require neither.
        def add_value(self, value: Any, /, weight: float = 1.0) -> None: ...
        def get_probability(self, value: Any, /) -> float: ...
        def addValue(self, value: Any, /, weight: float = 1.0) -> None: ...
        def getProbability(self, value: Any, /) -> float: ...
    else:

        @abstractmethod
        def add_value(self, value, weight=1.0):
            """Learn one value. Weight 3 is the same as three copies of it."""

        @abstractmethod
        def get_probability(self, value):
            """Return the probability, or the density, of a value."""

    def add_values(self, values: Any, weights: Any) -> None:
        """Learn an array of values, each with its weight. Override it for array speed."""
        add_value = self.add_value
        for value, weight in zip(_as_list(values), _as_list(weights), strict=True):
            try:
                add_value(value, weight)
            except Exception as error:
                error.failed_value = value  # type: ignore[attr-defined]
                raise

    def probabilities(self, values: Any) -> Floats:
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

    def log_probabilities(self, values: Any) -> Floats:
        """Return log probabilities. Override it for array speed, or to avoid underflow."""
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.log(self.probabilities(values))

    def merge(self, other: Any) -> None:
        """Add what `other`, of the same class, has learned. Merging and unlearning need it."""
        raise missing_method(self, "merge", "merging")

    def scale(self, factor: float) -> None:
        """Multiply every weight learned so far. Forgetting needs it. Unlearning passes -1."""
        raise missing_method(self, "scale", "scaling")

    def renumber(self, indexes: Indexes, count: int) -> None:
        """Move label `i` to `indexes[i]`, among `count` labels in all.

        An estimator of labels needs it to merge models whose labels differ, and to accept new
        labels if `for_attribute` set its size.
        """
        raise missing_method(self, "renumber", "renumbering labels")

    def for_attribute(self, attribute: Attribute) -> "Estimator":
        """Return the empty estimator that this attribute's cells are copied from."""
        return self

    def for_column(self, values: Array, classes: Indexes, weights: Floats) -> "Estimator":
        """Like `for_attribute`, but given the whole training column before a batch build.

        It is called after `for_attribute`. Rows that lack the value, the class or a weight are
        left out. A build from a bare header does not call it.
        """
        return self

    def describe(self) -> dict[Any, Any]:
        """Return the figures that `str(model)` shows. An `int` key stands for a label."""
        state = self.get_state().items()
        return {name.strip("_"): value for name, value in state if isinstance(value, int | float)}

    def get_state(self) -> dict[str, Any]:
        """Return the state to save in a model file: by default, every field."""
        state: Any = object.__getstate__(self)
        parts = state if isinstance(state, tuple) else [state]  # Slots come as a second part.
        return {name: value for part in parts for name, value in (part or {}).items()}

    def set_state(self, state: dict[str, Any]) -> None:
        """Restore what `get_state` returned. Loading calls it in place of `__init__`."""
        for name, value in state.items():
            object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        figures = (f"{name}={value_text(value)}" for name, value in self.describe().items())
        return f"{type(self).__name__}({', '.join(figures)})"


def has_method(estimator: Estimator, name: str) -> bool:
    """Tell whether an estimator implements one of the contract's optional methods."""
    return overrides(type(estimator), Estimator, name) and callable(getattr(type(estimator), name))


def missing_method(estimator: Estimator, method: str, job: str) -> EstimatorError:
    """Make the error for an operation that needs an optional method."""
    return EstimatorError(
        f"{job} needs the method {method}(), which {type(estimator).__name__} does not have. "
        "Write it, or use another estimator."
    )


def call_hook_on_copy(estimator: Estimator, hook: str, *arguments: Any) -> Estimator:
    """Call `for_attribute` or `for_column` on a copy, since the hook may change it in place."""
    if not has_method(estimator, hook):
        return estimator
    duplicate = copy.deepcopy(estimator)
    result = getattr(duplicate, hook)(*arguments)
    return duplicate if result is None else result


def _as_list(values: Any) -> Any:
    return values.tolist() if isinstance(values, np.ndarray) else values
