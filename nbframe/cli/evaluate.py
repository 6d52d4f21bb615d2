"""`nbframe evaluate`."""

from typing import Any

import click

from nbframe.cli.files import check_target
from nbframe.cli.options import (
    bad_rows_option,
    data_options,
    fold_options,
    json_option,
    model_options,
    relabel_option,
)
from nbframe.cli.output import json_text, note, say
from nbframe.cli.program import TYPED

# Each of these replaces cross-validation, and accepts only these of its options.
_OTHER_METHODS = {"--test": [], "--model": [], "--split": ["--seed"]}


@click.command()
@click.argument("data")
@click.option("--test", metavar="DATA", help="Train on all of DATA, and measure on these rows.")
@click.option("--model", "path", metavar="MODEL", help="Measure this saved model on DATA.")
@click.option(
    "--split",
    type=float,
    metavar="PERCENT",
    help="Shuffle, train on this share of the rows, and measure on the rest.",
)
@fold_options(repeats="1")
@json_option
@click.option("--report", metavar="PAGE.html", help="Also write a page with plots.")
@model_options
@data_options
@relabel_option
@bad_rows_option
def evaluate(
    data: str,
    test: str | None,
    path: str | None,
    split: float | None,
    folds: int,
    repeats: int | None,
    seed: int,
    as_json: bool,
    report: str | None,
    **options: Any,
) -> None:
    """Measure accuracy, by cross-validation or on test data.

    The folds are Weka's, but the default estimators are more accurate. For Weka's exact figures,
    use `nbframe weka`. With --test, --relabel applies to the test data alone.

    \b
    Examples:
      nbframe evaluate arff_data/iris.arff
      nbframe evaluate arff_data/wine.arff --numeric kernel --attribute-weights learn
      nbframe evaluate train.csv --test test.csv --class grade --ignore id
      nbframe evaluate june.csv --model churn.json --costs yes=5
    """
    import attrs

    from nbframe import load_model
    from nbframe.cli.models import new_model, require_same_settings, usable_rows
    from nbframe.cli.reading import Reader
    from nbframe.evaluation import holdout
    from nbframe.evaluation.hints import hints

    _require_one_method([option.opts[-1] for option in click.get_current_context().meta[TYPED]])
    if report is not None:
        check_target(report, [data, test, path], "report")
        from nbframe.report import save_report  # Without matplotlib, this says what to install.
    model = new_model(options)
    with Reader(options) as reader:
        if path is not None:
            model, test = load_model(path), data
            require_same_settings(model, options, path)
        elif test is not None:
            training = reader.load(data, ignore=model.options.ignore)
            model.build_classifier(usable_rows(training, model, reader))
        model_header = model.header if model.is_built else None
        rows = reader.load(data if test is None else test, model_header, model.options.ignore)
        rows = usable_rows(reader.relabelled(rows), model, reader)
        if split is not None:
            training, rows = holdout.percentage_split(rows, split, seed)
            model.build_classifier(training)
        if model.is_built:
            evaluation = holdout.evaluate(model, rows)
        else:
            evaluation = holdout.cross_validate(model, rows, folds, seed, repeats or 1)
    if split is not None:
        evaluation = attrs.evolve(evaluation, method=f"Test data, after training on {split:g}%")
    say(json_text(evaluation.to_dict()) if as_json else evaluation)
    if advice := "\n".join(hints(evaluation)):
        note(advice) if as_json else say(f"\n{advice}")
    if report is not None:
        save_report(
            report, evaluation, model if model.is_built else model.build_classifier(rows), rows
        )


def _require_one_method(given: list[str]) -> None:
    methods = [name for name in _OTHER_METHODS if name in given]
    if len(methods) > 1:
        raise click.UsageError(f"{' and '.join(methods)} are different ways to test. Give one.")
    for name in ("--folds", "--repeats", "--seed") if methods else ():
        if name in given and name not in _OTHER_METHODS[methods[0]]:
            raise click.UsageError(f"{name} is for cross-validation, which {methods[0]} replaces.")
