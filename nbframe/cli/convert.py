"""`nbframe convert`."""

import os
from typing import Any

import click

from nbframe.cli.files import check_target
from nbframe.cli.options import bad_rows_option, data_options, no_class_option, relabel_option
from nbframe.cli.output import say
from nbframe.errors import shown, warn
from nbframe.text import counted


@click.command()
@click.argument("data")
@click.argument("target")
@data_options
@no_class_option
@relabel_option
@bad_rows_option
def convert(data: str, target: str, **options: Any) -> None:
    """Write data in the format that TARGET's name ends in.

    That is .parquet, or .arff, .csv, .tsv or .jsonl, with .gz after it to compress. TARGET is
    replaced only if there is no error.

    \b
    Examples:
      nbframe convert arff_data/penguins.arff penguins.csv
      nbframe convert survey.csv survey.arff.gz --nominal postcode
    """
    from nbframe.cli.reading import Reader
    from nbframe.data import Stream
    from nbframe.formats import save_data

    check_target(target, [data])
    with Reader(options) as reader:
        source = reader.stream(data)
        if source.fields_vary and os.path.isfile(data):  # Its columns are known only at its end.
            table = reader.load(data)
            source = Stream(table.header, [table])
        header = reader.no_rows(source, data).header
        rows = Stream(header, reader.feed(source, lambda chunk, position: chunk))
        save_data(rows, target)
    chosen = header.class_attribute
    about = f" The class is {shown(chosen.name)}." if chosen else ""
    say(f"Wrote {counted(rows.position, 'row')} to {target}.{about}")
    if chosen and chosen != header.attributes[-1]:
        warn(f"{target} does not record its class: read it with --class {shown(chosen.name)}.")
