"""`nbframe rank`."""

from typing import Any

import click

from nbframe.cli.options import (
    bad_rows_option,
    data_options,
    json_option,
    model_options,
    relabel_option,
)
from nbframe.cli.output import json_text, note, say
from nbframe.text import aligned


@click.command()
@click.argument("data")
@json_option
@model_options
@data_options
@relabel_option
@bad_rows_option
def rank(data: str, as_json: bool, **options: Any) -> None:
    """Rank the attributes by how much information each one gives about the class.

    Information is the share of the uncertainty about the class that an attribute removes on its
    own, measured on held-out rows.

    \b
    Examples:
      nbframe rank arff_data/penguins.arff
      nbframe rank customers.csv --class churned --numeric kernel
    """
    from nbframe import rank_attributes
    from nbframe.cli.models import new_model, usable_rows
    from nbframe.cli.reading import Reader

    model = new_model(options)
    with Reader(options) as reader:
        rows = reader.relabelled(reader.load(data, ignore=model.options.ignore))
        rows = usable_rows(rows, model, reader)
        ranked = rank_attributes(model.build_classifier(rows), rows)
    table = [["Attribute", "Information"], *([name, f"{share:.2%}"] for name, share in ranked)]
    say(json_text(dict(ranked)) if as_json else aligned(table))
    if len(ranked) < (used := len(model.distributions)):
        which = "are least often 0" if rows.is_sparse else "come first"
        note(f"To fit in memory, this ranks the {len(ranked)} of {used} attributes that {which}.")
