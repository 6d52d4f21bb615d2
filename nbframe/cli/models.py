"""Make models from the command-line options."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nbframe.arrays import row_blocks
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.cli.reading import Reader
from nbframe.data import Instances, Stream
from nbframe.data.streaming import feed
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
_ROWS_CHECKED_AT_ONCE = 4096  # After each bad row, the rest of these are checked again.


def new_model(options: Mapping[str, Any]) -> NaiveBayes:
    """Make an unbuilt model, with the defaults for the options that were not given."""
    return NaiveBayes(**given_settings(options))


def require_same_settings(model: NaiveBayes, options: Mapping[str, Any], path: str) -> None:
    """Refuse options that differ from a saved model's settings. Equal ones are allowed.

    Costs are the exception: they replace the model's own.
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


def usable_rows(rows: Instances, model: NaiveBayes, reader: Reader) -> Instances:
    """With --skip-bad-rows, drop the rows that the model cannot learn or, if it is built, score."""
    if not reader.options["skip_bad_rows"]:
        return rows
    check = model.evidence_for if model.is_built else model.check_rows
    usable = np.zeros(len(rows), bool)

    def keep(run: Instances, position: int) -> None:
        check(run)
        usable[position - len(run) : position] = True

    blocks = Stream(rows.header, (rows[s] for s in row_blocks(len(rows), _ROWS_CHECKED_AT_ONCE)))
    blocks.on_bad_row = reader.count_bad_row
    for _ in feed(blocks, keep):
        pass
    return rows if usable.all() else rows[usable]


def saved_text(model: NaiveBayes, path: str) -> str:
    """Say what a model file now holds."""
    return f"Saved {path}: {model.title}."


def given_settings(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments of `NaiveBayes` that the options give."""
    return {name: options[name] for name in _FLAGS if options.get(name) not in (None, ())}


def as_flags(settings: Mapping[str, str]) -> list[str]:
    """Turn arguments of `NaiveBayes` that have string values into command-line options."""
    return [word for name, value in settings.items() for word in (_FLAGS[name], value)]
