"""`nbframe show`."""

import click

from nbframe.cli.options import plugin_option
from nbframe.cli.output import say


@click.command()
@click.argument("path", metavar="MODEL")
@plugin_option
def show(path: str) -> None:
    """Print a saved model's estimators, attributes by classes.

    \b
    Example:
      nbframe show iris.json
    """
    from nbframe import load_model

    model = load_model(path)
    say(model.describe())
    if position := model.stream_position:
        say(f"\nIts last stream got to row {position}; --skip {position} goes on from there.")
