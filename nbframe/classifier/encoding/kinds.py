"""An estimator that is named for an attribute decides the attribute's kind."""

from collections.abc import Iterable, Mapping

from nbframe.classifier.options import Options
from nbframe.data import Attribute, Header, Instances
from nbframe.data.columns import recode
from nbframe.data.containers import as_instances
from nbframe.data.conversion import convert_value
from nbframe.errors import DataError
from nbframe.estimators.array_estimator import ArrayEstimator
from nbframe.estimators.base import Estimator
from nbframe.estimators.bernoulli import BernoulliEstimator
from nbframe.estimators.multinomial import MultinomialEstimator

FLAG_LABELS = ("false", "true")


def named_kinds(estimators: Mapping[str, Estimator]) -> dict[str, list[str]]:
    """Return the `nominal=` and `string=` with which a reader obeys these estimators."""
    return {
        kind: [name for name, estimator in estimators.items() if estimator.support == support]
        for kind, support in (("nominal", "label"), ("string", "text"))
    }


def retyped_attribute(options: Options, attribute: Attribute, guessed: bool = False) -> Attribute:
    """Give an attribute the kind that its estimator takes.

    If its kind was only `guessed`, the estimator for that kind has a say too.
    """
    name, kind = attribute.name, attribute.kind
    if (
        kind == "relational"
        or name in options.ignore
        or not (guessed or name in options.estimators)
    ):
        return attribute
    estimator = options.estimator_for(attribute)
    if name not in options.estimators and attribute.labels == FLAG_LABELS:
        takes_flags = isinstance(options.numeric, MultinomialEstimator | BernoulliEstimator)
        return Attribute(name) if takes_flags else attribute
    if estimator.support == "label":
        return attribute if kind == "nominal" else Attribute(name, "nominal")
    if estimator.support == "text":
        return Attribute(name, "string")
    # Any other plug-in may be written for the indexes of labels, as in Weka.
    takes_numbers = name in options.estimators and isinstance(estimator, ArrayEstimator)
    return Attribute(name) if takes_numbers and _has_numbers_as_labels(attribute) else attribute


def retyped_header(options: Options, header: Header) -> Header:
    """Apply `retyped_attribute` to the attributes that the options name."""
    changed = _changes(options, header, False)
    return header.replace(changed) if changed else header


def retyped(options: Options, data: Instances, guessed: bool = False) -> Instances:
    """Apply `retyped_attribute` to a table's attributes, and convert their columns."""
    if not (changed := _changes(options, data.header, guessed)):
        return data
    nominal, string = ([j for j in changed if changed[j].kind == k] for k in ("nominal", "string"))
    data = as_instances(data, nominal=nominal, string=string)
    numeric = {j: attribute for j, attribute in changed.items() if attribute.kind == "numeric"}
    columns = data.columns | {
        j: recode(data.column(j), _as_numbers(data.header.attributes[j])) for j in numeric
    }
    return Instances(data.header.replace(numeric), data.matrix, columns, data.weights, data.origin)


def _changes(options: Options, header: Header, guessed: bool) -> dict[int, Attribute]:
    positions: Iterable[int] = [
        header.positions[n] for n in options.estimators if n in header.positions
    ]
    if guessed and options.numeric.support in ("label", "text"):
        positions = range(len(header.attributes))
    elif guessed:
        positions = [*positions, *header.positions_of("nominal"), *header.positions_of("string")]
    new = {j: retyped_attribute(options, header.attributes[j], guessed) for j in positions}
    return {
        j: attribute
        for j, attribute in new.items()
        if attribute.kind != header.attributes[j].kind and j != header.class_index
    }


def _as_numbers(attribute: Attribute) -> list[float | str | None]:
    return [convert_value(Attribute(attribute.name), label) for label in attribute.labels]


def _has_numbers_as_labels(attribute: Attribute) -> bool:
    try:
        return bool(_as_numbers(attribute))
    except DataError:
        return False
