"""`nbframe predict`."""

import sys
from typing import Any

import click

from nbframe.cli.options import costs_option, data_options, keep_option, plugin_option
from nbframe.errors import DataError

_CELLS_AT_ONCE = 1_000_000
_REASONS = 3


@click.command()
@click.argument("path", metavar="MODEL")
@click.argument("data")
@keep_option
@click.option("--explain", is_flag=True, help="Add the runner-up, and the reasons against it.")
@click.option(
    "--reasons",
    type=click.IntRange(1),
    metavar="N",
    help=f"Explain, with this many reasons.  [default: {_REASONS}]",
)
@costs_option
@plugin_option
@data_options
def predict(
    path: str, data: str, keep: tuple[str, ...], explain: bool, reasons: int | None, **options: Any
) -> None:
    """Write each row's prediction and class probabilities as CSV.

    DATA needs the model's attributes, in any order, and may lack the class. On a pipe, each row
    is predicted as it arrives. --costs replaces the model's own, for this run. A reason is an
    attribute, its value, and its log odds for the prediction against the runner-up, largest first.
    A text also gives its strongest words.

    \b
    Examples:
      nbframe predict iris.json arff_data/iris.arff --explain
      nbframe predict churn.json customers.csv --keep id > answers.csv
    """
    from nbframe import Instances, load_model
    from nbframe.classifier.features.costs import decisions
    from nbframe.classifier.features.predicting import unread_columns
    from nbframe.classifier.features.unknown_labels import reporting_unknown_labels
    from nbframe.cli.predictions import PredictionWriter, label_cells, number_cells
    from nbframe.cli.reading import Reader
    from nbframe.cli.reasons import ReasonColumns

    model = load_model(path)
    if not (classes := model.classes):
        raise DataError(f"{path} knows no class yet: it must first learn a row that has one.")
    if options["costs"] is not None:
        model.costs = options["costs"]
    why = ReasonColumns(model, reasons or _REASONS) if explain or reasons else None
    names = ["prediction", *classes, *(why.names if why else [])]
    class_cells = label_cells(classes)

    def predict_chunk(chunk: Instances, position: int) -> None:
        probabilities = model.distributions_for_instances(chunk)
        predicted = decisions(probabilities, model.costs, classes)
        columns = [class_cells[predicted].tolist(), number_cells(probabilities)]
        writer.write(chunk, *columns, *(why.cells(chunk, probabilities, predicted) if why else []))

    reader = Reader(options | {"keep": keep}, progress=not sys.stdout.isatty())
    with reporting_unknown_labels(model), reader:
        stream = reader.stream(data, model.header, unread_columns(model))
        # A missing attribute is refused before anything is written.
        model.distributions_for_instances(reader.no_rows(stream, data))
        writer = PredictionWriter(stream.header, keep, names)
        width = len(classes) + (len(model.distributions) if why else 0)
        for _ in reader.feed(stream, predict_chunk, _CELLS_AT_ONCE // width + 1, keep_labels=False):
            pass
