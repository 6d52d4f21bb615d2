"""`nbframe update`."""

from typing import Any

import click

from nbframe.cli.files import locked_model
from nbframe.cli.options import (
    bad_rows_option,
    data_options,
    expand_wildcards,
    plugin_option,
    relabel_option,
)
from nbframe.cli.output import say_saved
from nbframe.errors import listed
from nbframe.text import counted


@click.command()
@click.argument("path", metavar="MODEL")
@click.argument("data", nargs=-1, required=True, callback=expand_wildcards)
@plugin_option
@data_options
@relabel_option
@bad_rows_option
def update(path: str, data: tuple[str, ...], **options: Any) -> None:
    """Train a saved model on more rows.

    The model keeps its settings, and accepts new labels and classes. If anything fails, the
    model file stays as it was.

    \b
    Example:
      nbframe update churn.json today.csv
    """
    from nbframe import load_model
    from nbframe.cli import learning
    from nbframe.cli.models import saved_text
    from nbframe.cli.reading import Reader

    with locked_model(path, data, must_exist=True):
        model = load_model(path)
        known = len(model.classes)
        with learning.then_saved(model, path), Reader(options) as reader:
            rows = learning.learn_files(model, reader, data)
    say_saved(f"Read {counted(rows, 'row')}. {saved_text(model, path)}")
    if new := model.classes[known:]:
        say_saved(f"New classes: {listed(new)}.")
