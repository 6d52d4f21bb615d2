"""`nbframe show`."""

import shutil

import click

from nbframe.cli.options import plugin_option
from nbframe.cli.output import say

# How many attributes, and labels of each, to try in turn. Fewer than the last would say too little.
_SIZES = (100, 20, 12, 8, 6, 5, 4, 3)
_SCREEN_OF_A_PIPE, _LINES_AROUND = (100, 60), 3


@click.command()
@click.argument("path", metavar="MODEL")
@click.option("--all", "everything", is_flag=True, help="Show every attribute and label.")
@plugin_option
def show(path: str, everything: bool) -> None:
    """Print a saved model's estimators, attributes by classes.

    A large model is cut to fit the screen. It keeps its first attributes, and their most telling
    labels or words.

    \b
    Examples:
      nbframe show iris.json
      nbframe show churn.json --all
    """
    from nbframe import load_model

    model = load_model(path)
    text = whole = model.describe()
    height = shutil.get_terminal_size(_SCREEN_OF_A_PIPE).lines - _LINES_AROUND
    for most in () if everything else _SIZES:
        if text.count("\n") < height:
            break
        text = model.describe(most)
    say(text if text == whole else f"{text}\n\nThis is cut to fit the screen. --all shows it all.")
    if position := model.stream_position:
        say(f"\nIts last stream got to row {position}; --skip {position} goes on from there.")
