"""A model's settings, checked once."""

import copy
import math
import re
from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, Literal

import attrs

from nbframe.classifier.schema import ignored_names
from nbframe.data import Attribute, Header
from nbframe.data.names import is_ignored, parents
from nbframe.data.values import label_text
from nbframe.errors import DataError, listed, shown, suggestion, warn
from nbframe.estimators.base import Estimator, has_method
from nbframe.estimators.registry import EstimatorSpec, make_estimator


def _own_estimator(spec: EstimatorSpec) -> Estimator:
    return make_estimator(copy.deepcopy(spec) if isinstance(spec, Estimator) else spec)


def _own_estimators(specs: Mapping[str, EstimatorSpec] | None) -> dict[str, Estimator]:
    if specs is not None and not hasattr(specs, "items"):
        raise DataError(f"estimators must map attribute names to estimators, not {shown(specs)}.")
    names = _checked_names("estimators", specs or ())
    return {name: _own_estimator(specs[name]) for name in names} if specs else {}


def _checked_names(option: str, names: Iterable[Any]) -> tuple[str, ...]:
    for name in (names := tuple(names)):
        if not isinstance(name, str):
            raise DataError(
                f"{option} takes the names of attributes, as text, but was given {shown(name)}. "
                "The columns of an array are named 'x0', 'x1' and so on."
            )
    return names


def _names(names: str | Iterable[str] | None) -> tuple[str, ...]:
    if isinstance(names, str):
        return (names,)
    return () if names is None else _checked_names("ignore", names)


def _amounts(option: str, words: tuple[str, ...], given: Any) -> Any:
    """Check an option that is None, one of the words, or a mapping to numbers, 0 or more."""
    if given is None or (isinstance(given, str) and given in words):
        return given
    if not hasattr(given, "items"):
        choices = " or ".join(map(repr, words))
        raise DataError(f"{option} must be a mapping or {choices}, not {shown(given)}.")
    for key, amount in given.items():
        if not (isinstance(amount, Real) and 0 <= float(amount) < math.inf):
            raise DataError(
                f"{option} gives {shown(key)} the value {shown(amount)}, "
                "but it must be a number, and not negative."
            )
    return {label_text(key): float(amount) for key, amount in given.items()}


def _priors(given: Any) -> Any:
    priors = _amounts("priors", ("uniform",), given)
    if isinstance(priors, dict) and not any(priors.values()):
        raise DataError("priors must give some class more than 0.")
    return priors


def _attribute_weights(given: Any) -> Any:
    return _amounts("attribute_weights", ("learn", "online"), given)


def _stem(name: str) -> str:
    return re.sub(r"\d+", "", str(name))


def _half_life(given: Any) -> Any:
    if given is None or given in ("auto", math.inf):
        return None if given == math.inf else given
    if not (isinstance(given, Real) and float(given) >= 0.01):
        raise DataError(
            f"half_life must be a number of rows, 0.01 or more, or 'auto', not {shown(given)}."
        )
    return float(given)


def _new_attributes(given: Any) -> Any:
    if given not in ("error", "add"):
        raise DataError(f"new_attributes must be 'error' or 'add', not {shown(given)}.")
    return given


@attrs.frozen(eq=False)
class Options:
    """The arguments of `NaiveBayes`, with every estimator as an unused instance of its own."""

    numeric: Estimator = attrs.field(converter=_own_estimator)
    nominal: Estimator = attrs.field(converter=_own_estimator)
    string: Estimator = attrs.field(converter=_own_estimator)
    estimators: dict[str, Estimator] = attrs.field(converter=_own_estimators)
    ignore: tuple[str, ...] = attrs.field(converter=_names)
    priors: dict[str, float] | Literal["uniform"] | None = attrs.field(converter=_priors)
    attribute_weights: dict[str, float] | Literal["learn", "online"] | None = attrs.field(
        converter=_attribute_weights
    )
    half_life: float | Literal["auto"] | None = attrs.field(converter=_half_life)
    new_attributes: Literal["error", "add"] = attrs.field(
        default="error", converter=_new_attributes
    )

    def estimator_for(self, attribute: Attribute) -> Estimator:
        """Return the estimator that these options give an attribute."""
        return self.estimators.get(attribute.name, self.estimator_for_kind(attribute))

    def estimator_for_kind(self, attribute: Attribute) -> Estimator:
        """Return the estimator for attributes of this one's kind."""
        if attribute.kind == "relational":
            raise DataError(
                f"attribute {shown(attribute.name)} is relational, which Naive Bayes cannot use. "
                f"Leave it out with ignore=[{attribute.name!r}], or --ignore."
            )
        by_kind = {"nominal": self.nominal, "string": self.string}
        return by_kind.get(attribute.kind, self.numeric)

    def column_readers(self, header: Header) -> list[Attribute]:
        """List the attributes in use whose estimator has `for_column`."""
        chosen = [self.numeric, self.nominal, self.string, *self.estimators.values()]
        if not any(has_method(estimator, "for_column") for estimator in chosen):
            return []
        ignored = ignored_names(header, self.ignore)
        return [
            each
            for each in header.attributes
            if each.name not in ignored and each is not header.class_attribute
            if has_method(self.estimator_for(each), "for_column")
        ]

    def needs_all_rows(self, header: Header) -> bool:
        """Tell whether a build from rows must see them all before it learns any."""
        return self.attribute_weights == "learn" or bool(self.column_readers(header))

    def check_names(self, header: Header, complete: bool) -> None:
        """Refuse misspelt names. Attributes may yet be added to a header that is not `complete`."""
        adds = self.new_attributes == "add"
        complete = complete and not adds
        weights = self.attribute_weights if isinstance(self.attribute_weights, dict) else {}
        named = {"ignore": self.ignore, "estimators": self.estimators, "attribute_weights": weights}
        target = header.class_attribute.name if header.class_attribute else ""
        if target not in self.ignore and is_ignored(target, self.ignore, header.positions):
            raise DataError(
                f"ignore names an object that holds the class, {shown(target)}. "
                "Name its other fields instead."
            )
        for option, names in named.items():
            for name in names:
                if header.class_attribute and name == header.class_attribute.name:
                    raise DataError(f"{option} names {shown(name)}, which is the class.")
                if name in header.positions:
                    continue
                if option == "ignore" and any(name in parents(each) for each in header.names):
                    continue
                # Beside sensor_1, sensor_2 is not a typo, but an attribute that is still to come.
                rivals = (each for each in header.names if _stem(each) != _stem(name))
                hint = suggestion(name, header.names) if complete else suggestion(name, rivals, 0.8)
                if hint and adds:
                    warn(f"{option} names {shown(name)}, which has not come yet.{hint}")
                elif hint or complete:
                    raise DataError(
                        f"{option} names {shown(name)}, but there is no such attribute."
                        + (hint or f" The attributes are {listed(header.names)}.")
                    )
