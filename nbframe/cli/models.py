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
}


def new_model(options: Mapping[str, Any]) -> NaiveBayes:
    """Make an unbuilt model, with the defaults for the options that were not given."""
    return NaiveBayes(**_given(options))


def require_same_settings(model: NaiveBayes, options: Mapping[str, Any], path: str) -> None:
    """Refuse options that a saved model cannot obey. The command that made it may be run again."""
    from nbframe.estimators.serialization import encode

    wanted = new_model(options).options
    for name in _given(options):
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


def _given(options: Mapping[str, Any]) -> dict[str, Any]:
    return {name: options[name] for name in _FLAGS if options[name] not in (None, ())}
