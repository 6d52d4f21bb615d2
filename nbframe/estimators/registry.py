"""Finding estimators by name."""

import ast
import inspect
import os
import sys
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from nbframe.errors import EstimatorError, listed, shown, suggestion
from nbframe.estimators.base import Estimator
from nbframe.estimators.support import check_support

if TYPE_CHECKING:
    from importlib.metadata import EntryPoints

#: A class, an unused instance, or a registered name with any settings: "binned(width=5)".
EstimatorSpec: TypeAlias = type[Estimator] | Estimator | str
T = TypeVar("T")

ENTRY_POINT_GROUP = "nbframe.estimators"
BUILT_IN = {
    "normal": "NormalEstimator",
    "kernel": "KernelEstimator",
    "discrete": "DiscreteEstimator",
    "text": "TextEstimator",
    "words": "WordsEstimator",
    "poisson": "PoissonEstimator",
    "negative_binomial": "NegativeBinomialEstimator",
    "lognormal": "LogNormalEstimator",
    "exponential": "ExponentialEstimator",
    "bernoulli": "BernoulliEstimator",
    "binned": "BinnedEstimator",
    "mdl": "MDLEstimator",
    "multinomial": "MultinomialEstimator",
}


def registered_names() -> list[str]:
    """List the built-in estimators, then those that installed packages offer."""
    return [*BUILT_IN, *sorted(_entry_points().names - BUILT_IN.keys())]


def registered_class(name: str) -> type[Estimator]:
    """Return the estimator class that has this short name."""
    spelled = name.lower().replace("-", "").replace("_", "")
    for known, class_name in BUILT_IN.items():
        if spelled in (known.replace("_", ""), class_name.lower()):
            return _checked(getattr(import_module(f"nbframe.estimators.{known}"), class_name), name)
    for point in _entry_points().select(name=name):
        try:
            return _checked(point.load(), name)
        except Exception as error:
            raise EstimatorError(f"the estimator {shown(name)} fails to load: {error}") from error
    names = registered_names()
    raise EstimatorError(
        f"there is no estimator named {shown(name)}.{suggestion(name, names)} "
        f"The names are {listed(names, 40)}; your own is written module:Class."
    )


def import_plugin(module: str) -> Any:
    """Import a user's module, from the current folder too."""
    if (folder := os.getcwd()) not in sys.path:
        sys.path.append(folder)  # Last, so that a stray file there cannot shadow a library.
    try:
        return import_module(module.removesuffix(".py"))
    except Exception as error:
        cause = f"{type(error).__name__}: {error}"
        raise EstimatorError(f"the module {shown(module)} cannot be imported: {cause}") from error


def make_estimator(spec: EstimatorSpec) -> Estimator:
    """Turn a class, an instance, a name or `module:Class`, with any settings, into an instance.

    >>> make_estimator("binned(width=5)")
    BinnedEstimator(width=5.0, edges=None, alpha=1.0)
    """
    if not isinstance(spec, Estimator):
        kind, arguments, settings = _parsed(spec) if isinstance(spec, str) else (spec, [], {})
        kind = _checked(kind, spec)
        try:
            spec = kind(*arguments, **settings)
        except EstimatorError:
            raise
        except Exception as error:
            raise EstimatorError(f"{kind.__name__} cannot be made: {error}") from error
    check_support(spec)
    return spec


def saved_name(kind: type) -> str:
    """Name a class for a model file. A built-in has a short name, so its module may move."""
    short = kind.__module__.removeprefix("nbframe.estimators.")
    is_built_in = BUILT_IN.get(short) == kind.__name__
    return short if is_built_in else f"{kind.__module__}:{kind.__qualname__}"


def defined_class(name: str, base: type[T]) -> type[T] | None:
    """Find the subclass with this saved name among those already defined, importing nothing."""
    defined = list(_subclasses(base))
    exact = [kind for kind in defined if saved_name(kind) == name]
    # The same script is __main__ when it is run, and has its own name when it is imported.
    moved = [
        kind
        for kind in defined
        if kind.__qualname__ == name.partition(":")[2]
        and "__main__" in (kind.__module__, name.partition(":")[0])
        and not kind.__module__.startswith("nbframe.")
    ]
    return next(reversed(exact or moved), None)


def saved_class(name: str) -> type[Estimator]:
    """Find the estimator that a model file names, among those registered or already defined."""
    base: Any = Estimator
    if name in BUILT_IN:
        return registered_class(name)
    module = name.partition(":")[0]
    if defined_class(name, base) is None:
        for point in _entry_points():
            if point.module.partition(".")[0] == module.partition(".")[0]:
                registered_class(point.name)
    if (kind := defined_class(name, base)) is None:
        raise EstimatorError(
            f"the model needs the estimator {shown(name)}, which is neither registered nor "
            f"defined. Import its module first; on the command line, add --plugin {module}."
        )
    return _checked(kind, name)


def _parsed(text: str) -> tuple[Any, list[Any], dict[str, Any]]:
    name, bracket, rest = text.strip().partition("(")
    try:
        call: Any = ast.parse(f"f({rest}" if bracket else "f()", mode="eval").body
        arguments = [ast.literal_eval(argument) for argument in call.args]
        settings = {keyword.arg: ast.literal_eval(keyword.value) for keyword in call.keywords}
    except (SyntaxError, ValueError, AttributeError, TypeError):
        raise EstimatorError(
            f"{shown(text)} must be a name, with any settings as literals: binned(width=5)."
        ) from None
    module, colon, class_name = name.strip().partition(":")
    if not colon:
        return registered_class(module), arguments, settings
    if not hasattr(plugin := import_plugin(module), class_name):
        hint = suggestion(class_name, dir(plugin))
        raise EstimatorError(f"the module {shown(module)} has no {shown(class_name)}.{hint}")
    return getattr(plugin, class_name), arguments, settings


def _checked(kind: Any, spec: object) -> type[Estimator]:
    if not (isinstance(kind, type) and issubclass(kind, Estimator)):
        raise EstimatorError(
            f"{shown(spec)} is not an estimator. Write a subclass of nb.Estimator."
        )
    if inspect.isabstract(kind):
        lacks = sorted(name for name in kind.__abstractmethods__ if name.islower())
        raise EstimatorError(f"{kind.__name__} must write {' and '.join(lacks)}.")
    return kind


def _subclasses(base: type[T]) -> Iterator[type[T]]:
    yield base
    for kind in base.__subclasses__():
        yield from _subclasses(kind)


def _entry_points() -> "EntryPoints":
    from importlib.metadata import entry_points

    return entry_points(group=ENTRY_POINT_GROUP)
