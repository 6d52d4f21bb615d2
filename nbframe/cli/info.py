"""`nbframe info`."""

from typing import Any

import click

from nbframe.cli.options import data_options, no_class_option
from nbframe.cli.output import note, say
from nbframe.errors import DataError, warn
from nbframe.text import counted

_MOST_ATTRIBUTES = 1000
_PROBLEMS_SHOWN = 10


@click.command()
@click.argument("data")
@click.option("--all", "everything", is_flag=True, help="List more than 1,000 attributes.")
@data_options
@no_class_option
def info(data: str, everything: bool, **options: Any) -> None:
    """Describe a data file: kinds, missing values, ranges and classes.

    This shows which kind each column is taken to be. Bad cells are named, and counted as missing.

    \b
    Examples:
      nbframe info arff_data/penguins.arff
      nbframe info survey.csv --class answer --nominal postcode
    """
    from nbframe.cli.reading import Reader
    from nbframe.cli.summary import summary

    problems = 0

    def report(error: DataError) -> None:
        nonlocal problems
        if (problems := problems + 1) <= _PROBLEMS_SHOWN:
            note(f"Warning: {error}")

    with Reader(options) as reader:
        table = reader.load(data, on_bad_cell=report)
        say(summary(table, None if everything else _MOST_ATTRIBUTES))
    if problems:
        warn(
            f"found {counted(problems, 'problem')}. Here, a bad cell counts as missing and a bad "
            "line is left out. Other commands need --ignore or --skip-bad-rows."
        )
