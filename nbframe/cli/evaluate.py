"""`nbframe evaluate`."""

from typing import Any

import click
from click.core import ParameterSource

from nbframe.cli.files import check_target
from nbframe.cli.options import data_options, json_option, model_options, relabel_option
from nbframe.cli.output import json_text, say


@click.command()
@click.argument("data")
@click.option("--test", metavar="DATA", help="Train on all of DATA, and measure on these rows.")
@click.option("--folds", default=10, metavar="N", show_default=True, help="The number of folds.")
@click.option("--seed", default=1, metavar="N", show_default=True, help="Shuffles the folds.")
@json_option
@click.option("--report", metavar="PAGE.html", help="Also write a page with plots.")
@model_options
@data_options
@relabel_option
def evaluate(
    data: str,
    test: str | None,
    folds: int,
    seed: int,
    as_json: bool,
    report: str | None,
    **options: Any,
) -> None:
    """Measure accuracy, by cross-validation or on test data.

    The folds are Weka's, but the default numerics correct Weka's: for its exact figures, use
    `nbframe weka`. With --test, --relabel applies to the test data alone.

    \b
    Examples:
      nbframe evaluate arff_data/iris.arff
      nbframe evaluate arff_data/wine.arff --numeric kernel --attribute-weights learn
      nbframe evaluate train.csv --test test.csv --class grade --ignore id
    """
    from nbframe.cli.models import new_model
    from nbframe.cli.reading import Reader
    from nbframe.evaluation import holdout

    for name in ("folds", "seed") if test is not None else ():
        if click.get_current_context().get_parameter_source(name) != ParameterSource.DEFAULT:
            raise click.UsageError(f"--{name} is for cross-validation, which --test replaces.")
    if report is not None:
        check_target(report, [data, test], "report")
        from nbframe.report import save_report  # Without matplotlib, this says what to install.
    model = new_model(options)
    with Reader(options) as reader:
        rows = reader.load(data)
        if test is None:
            rows = reader.relabelled(rows)
            evaluation = holdout.cross_validate(model, rows, folds, seed)
        else:
            model.build_classifier(rows)
            rows = reader.relabelled(reader.load(test, model.header, model.options.ignore))
            evaluation = holdout.evaluate(model, rows)
    say(json_text(evaluation.to_dict()) if as_json else evaluation)
    if report is not None:
        save_report(report, evaluation, model if test else model.build_classifier(rows), rows)
