"""`nbframe predict`."""

import sys
from typing import Any

import click

from nbframe.cli.options import data_options, keep_option, plugin_option
from nbframe.errors import DataError

_CELLS_AT_ONCE = 1_000_000


@click.command()
@click.argument("path", metavar="MODEL")
@click.argument("data")
@keep_option
@click.option("--explain", is_flag=True, help="Add the runner-up, and the evidence against it.")
@plugin_option
@data_options
def predict(path: str, data: str, keep: tuple[str, ...], explain: bool, **options: Any) -> None:
    """Write each row's prediction and class probabilities as CSV.

    DATA needs the model's attributes, in any order, and may lack the class. On a pipe, each row
    is predicted as it arrives. The evidence is each attribute's log odds for the prediction against
    the runner-up, largest first.

    \b
    Examples:
      nbframe predict iris.json arff_data/iris.arff --explain
      nbframe predict churn.json customers.csv --keep id > answers.csv
    """
    from nbframe import Instances, load_model
    from nbframe.cli.predictions import PredictionWriter, explanation_cells, number_cells
    from nbframe.cli.reading import Reader

    model = load_model(path)
    classes, used = model.classes, list(model.distributions.keys())
    if not classes:
        raise DataError(f"{path} knows no class yet: it must first learn a row that has one.")
    names = ["prediction", *classes, *(["runner_up", "evidence"] if explain else [])]

    def predict_chunk(chunk: Instances, position: int) -> None:
        probabilities = model.distributions_for_instances(chunk)
        columns = [writer.labels(classes, probabilities.argmax(axis=1))]
        columns.append(number_cells(probabilities))
        if explain:
            rows = ({name: row[name] for name in used} for row in chunk)
            columns.append([explanation_cells(model.explain(row)) for row in rows])
        writer.write(chunk, *columns)

    with Reader(options, progress=not sys.stdout.isatty()) as reader:
        stream = reader.stream(data, model.header, model.options.ignore)
        # A missing attribute is refused before anything is written.
        model.distributions_for_instances(reader.no_rows(stream, data))
        writer = PredictionWriter(stream.header, keep, names)
        width = len(classes) + (len(used) if explain else 0)
        for _ in reader.feed(stream, predict_chunk, every=_CELLS_AT_ONCE // width + 1):
            pass
