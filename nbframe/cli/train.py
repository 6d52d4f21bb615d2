"""`nbframe train`."""

from typing import Any

import click

from nbframe.cli.files import locked_model
from nbframe.cli.options import (
    bad_rows_option,
    data_options,
    expand_wildcards,
    model_options,
    output_option,
    relabel_option,
)
from nbframe.cli.output import say_saved
from nbframe.text import counted


@click.command()
@click.argument("data", nargs=-1, required=True, callback=expand_wildcards)
@output_option
@model_options
@data_options
@relabel_option
@bad_rows_option
def train(data: tuple[str, ...], output: str, **options: Any) -> None:
    """Build a model from one or more files, and save it.

    The first file decides the attributes and their kinds. Rows are streamed, unless a setting
    needs whole columns. If anything fails, the model file stays as it was.

    \b
    Examples:
      nbframe train arff_data/iris.arff -o iris.json
      nbframe train 2024.csv.gz 2025.csv.gz -o churn.json --class churned --numeric kernel
    """
    from nbframe.cli import learning
    from nbframe.cli.models import new_model, saved_text
    from nbframe.cli.reading import Reader

    model = new_model(options)
    with locked_model(output, data), learning.then_saved(model, output), Reader(options) as reader:
        rows = learning.learn_files(model, reader, data)
    say_saved(f"Read {counted(rows, 'row')}. {saved_text(model, output)}")
