"""Models as the options describe them."""

from collections.abc import Mapping
from typing import Any

from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.errors import DataError, shown

_FLAGS = {
    "ignore": "--ignore",
    "numeric": "--numeric",
    "estimators": "--estimator",
    "priors": "--priors",
    "attribute_weights": "--attribute-weights",
    "half_life": "--half-life",
    "costs": "--costs",
}


def new_model(options: Mapping[str, Any]) -> NaiveBayes:
    """Make an unbuilt model, with the defaults for the options that were not given."""
    return NaiveBayes(**given_settings(options))


def require_same_settings(model: NaiveBayes, options: Mapping[str, Any], path: str) -> None:
    """Refuse options that a saved model cannot obey. The command that made it may be run again.

    Costs can always be obeyed: they replace the model's own.
    """
    from nbframe.estimators.serialization import encode

    wanted = new_model(options).options
    given = given_settings(options)
    if "costs" in given:
        model.costs = given.pop("costs")
    for name in given:
        theirs, ours = (getattr(settings, name) for settings in (model.options, wanted))
        if name == "ignore":
            theirs, ours = sorted(set(theirs)), sorted(set(ours))
        if encode(theirs, name) != encode(ours, name):
            raise DataError(
                f"{path} exists, and its {name} is {shown(theirs)}, which {_FLAGS[name]} cannot "
                "change. Leave the option out, or name a new model file."
            )


def saved_text(model: NaiveBayes, path: str) -> str:
    """Say what a model file now holds."""
    return f"Saved {path}: {model.title}."


def given_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments of `NaiveBayes` that the options give."""
    return {name: options[name] for name in _FLAGS if options.get(name) not in (None, ())}


def as_flags(settings: Mapping[str, str]) -> list[str]:
    """Write arguments of `NaiveBayes` whose values are words as options."""
    return [word for name, value in settings.items() for word in (_FLAGS[name], value)]
