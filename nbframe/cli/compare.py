"""`nbframe compare`."""

import shlex
import sys
from functools import partial
from typing import Any

import click

from nbframe.cli.options import (
    bad_rows_option,
    data_options,
    fold_options,
    json_option,
    model_options,
    relabel_option,
    typed_values,
)
from nbframe.cli.output import json_text, say
from nbframe.cli.program import TYPED
from nbframe.errors import listed, shown

_NOT_FOR_TRAINING = ("tries", "folds", "repeats", "seed", "as_json")


@click.command()
@click.argument("data")
@click.option(
    "--try",
    "tries",
    multiple=True,
    metavar="OPTIONS",
    help="Compare your own model options, in quotes, in place of the usual ones. Repeatable.",
)
@fold_options(repeats="3 up to 1,000 rows, else 1")
@json_option
@model_options
@data_options
@relabel_option
@bad_rows_option
def compare(
    data: str,
    tries: tuple[str, ...],
    folds: int,
    repeats: int | None,
    seed: int,
    as_json: bool,
    **options: Any,
) -> None:
    """Find the best settings, by cross-validation on the same folds.

    It tries the numeric estimators that suit the data, with and without learned weights, and
    ranks them by log loss or, with --costs, by cost. Your model options apply to all.
    The last line has the winner's options, for `nbframe train`.

    \b
    Examples:
      nbframe compare arff_data/wine.arff
      nbframe compare customers.csv --ignore id --costs yes=5
      nbframe compare arff_data/wine.arff --try '' --try '--numeric lognormal'
    """
    import attrs

    from nbframe.cli.models import as_flags, given_settings, new_model, usable_rows
    from nbframe.cli.reading import Reader
    from nbframe.evaluation import comparison
    from nbframe.evaluation.candidates import default_candidates

    fixed, ignore = given_settings(options), new_model(options).options.ignore
    candidates = {text.strip() or "plain": _words(text) for text in tries}
    progress: Any = iter
    if sys.stderr.isatty():
        from tqdm import tqdm

        progress = partial(tqdm, desc="Comparing", unit=" models", leave=False)
    with Reader(options) as reader:
        rows = reader.relabelled(reader.load(data, ignore=ignore))
        if not candidates:
            rows = usable_rows(rows, new_model(fixed), reader)
            candidates = {
                name: as_flags(own) for name, own in default_candidates(rows, fixed).items()
            }
        models = {}
        for name, flags in candidates.items():
            typed_values(_model_options, flags)
            own = given_settings(_model_options.make_context("--try", [*flags]).params)
            if twice := (own.keys() & fixed.keys()) - {"ignore"}:
                raise click.UsageError(f"{listed(twice)} is set both in --try and outside it.")
            models[name] = new_model(fixed | own | {"ignore": (*ignore, *own.get("ignore", ()))})
            if tries:  # All models are tested on the same rows.
                rows = usable_rows(rows, models[name], reader)
        result = comparison.compare(rows, models, folds, repeats, seed, progress=progress)
    winner = shlex.join([*candidates[result.best_name], *_shared_flags()])
    result = attrs.evolve(result, best_options=winner if winner or as_json else "the defaults")
    say(json_text(result.to_dict()) if as_json else result)


@click.command(add_help_option=False)
@model_options
def _model_options() -> None:
    """Parse the value of --try."""


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise click.UsageError(f"--try {shown(text)}: {error}.") from None


def _shared_flags() -> list[str]:
    """List the options of this command that `train` needs too."""
    flags: list[str] = []
    for option, values in click.get_current_context().meta[TYPED].items():
        if option.name not in _NOT_FOR_TRAINING:
            flags += [word for value in values for word in (option.opts[0], value)] or option.opts
    return flags
