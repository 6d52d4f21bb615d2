"""`nbframe merge`."""

import click

from nbframe.cli.files import is_same_file, locked_model
from nbframe.cli.options import expand_wildcards, output_option, plugin_option
from nbframe.cli.output import say_saved
from nbframe.errors import DataError, EstimatorError
from nbframe.text import counted


@click.command()
@click.argument("paths", metavar="MODEL...", nargs=-1, required=True, callback=expand_wildcards)
@output_option
@plugin_option
def merge(paths: tuple[str, ...], output: str) -> None:
    """Join saved models into one that has learned all their rows.

    They must have the same settings, and no half-life. The output may be one of them.

    \b
    Example:
      nbframe merge north.json south.json -o all.json
    """
    from nbframe import load_model
    from nbframe.cli.learning import then_saved
    from nbframe.cli.models import saved_text

    with locked_model(output):
        model = load_model(paths[0])
        # A stream position is valid only for the model file that the stream saves to.
        if not is_same_file(output, paths[0]):
            resumed = any(is_same_file(output, path) for path in paths)
            model.stream_position = load_model(output).stream_position if resumed else 0
        with then_saved(model, output):
            for path in paths[1:]:
                other = load_model(path)
                try:
                    model.merge(other)
                except (DataError, EstimatorError) as error:
                    raise DataError(f"{paths[0]} and {path}: {error}") from None
    say_saved(f"Merged {counted(len(paths), 'model')}. {saved_text(model, output)}")
