"""`nbframe info`."""

from typing import Any

import click

from nbframe.cli.options import data_options, no_class_option
from nbframe.cli.output import say

_MOST_ATTRIBUTES = 1000


@click.command()
@click.argument("data")
@click.option("--all", "everything", is_flag=True, help="List more than 1,000 attributes.")
@data_options
@no_class_option
def info(data: str, everything: bool, **options: Any) -> None:
    """Describe a data file: kinds, missing values, ranges and classes.

    For CSV, this shows which kind each column is taken to be.

    \b
    Examples:
      nbframe info arff_data/penguins.arff
      nbframe info survey.csv --class answer --nominal postcode
    """
    from nbframe.cli.reading import Reader
    from nbframe.cli.summary import summary

    with Reader(options) as reader:
        say(summary(reader.load(data), None if everything else _MOST_ATTRIBUTES))
