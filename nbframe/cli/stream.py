"""`nbframe stream`."""

import os
import sys
from contextlib import nullcontext
from typing import Any, Literal

import click

from nbframe.cli.files import check_target, is_standard_output, locked_model, require_file
from nbframe.cli.options import (
    bad_rows_option,
    data_options,
    json_option,
    keep_option,
    model_options,
    number_or,
    relabel_option,
)
from nbframe.cli.output import json_text, note, say
from nbframe.errors import shown


@click.command()
@click.argument("data")
@click.option("--model", "path", metavar="MODEL", help="Resume this model if it exists; save it.")
@click.option(
    "--checkpoint-every", type=click.IntRange(1), metavar="N", help="Also save every N rows."
)
@click.option(
    "--skip",
    metavar="N|saved",
    callback=number_or("saved", int),
    help="Skip the first N rows, or as many as the model's last stream has read.",
)
@bad_rows_option
@click.option(
    "--predictions",
    is_flag=True,
    help="Print predictions as CSV, and the figures on standard error.",
)
@keep_option
@click.option(
    "--window", default=1000, metavar="N", show_default=True, help="Rows that count as recent."
)
@click.option(
    "--delay",
    type=click.IntRange(0),
    default=0,
    metavar="N",
    help="Learn each row only N rows after predicting it, as when labels come late.",
)
@click.option(
    "--new-attributes",
    type=click.Choice(["add", "error"]),
    help="Whether to learn a field that the model lacks. For JSON Lines the default is add.",
)
@click.option("--curve", metavar="FILE.csv", help="Write the learning curve.")
@json_option
@model_options
@data_options
@relabel_option
def stream(
    data: str,
    path: str | None,
    checkpoint_every: int | None,
    skip: int | str | None,
    predictions: bool,
    keep: tuple[str, ...],
    window: int,
    delay: int,
    new_attributes: Literal["add", "error"] | None,
    curve: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Predict each row, then learn it, in constant memory.

    A row whose class is ? is predicted and not learned. With --model, the model is saved at the
    end, on Ctrl-C and SIGTERM, and when a bad row stops the stream. It records how far the stream
    got, so that --skip learns no row twice. With --skip saved, a last line without a line
    end is left for the next run.

    \b
    Examples:
      nbframe stream arff_data/drift.arff --half-life auto --curve curve.csv
      nbframe stream log.csv --model live.json --checkpoint-every 10000 --skip saved
      tail -n +1 -f log.csv | nbframe stream - --model live.json --predictions
    """
    from nbframe.cli.models import new_model, require_same_settings
    from nbframe.cli.reading import Reader
    from nbframe.cli.stream_run import StreamRun
    from nbframe.evaluation.online import Prequential

    if path is None and (checkpoint_every or skip == "saved"):
        raise click.UsageError("--checkpoint-every and --skip saved need --model MODEL.")
    if keep and not predictions:
        raise click.UsageError("--keep needs --predictions.")
    if path is not None:
        require_file(path)
    if curve is not None:
        if predictions and is_standard_output(curve):
            raise click.UsageError("--curve and --predictions cannot both use standard output.")
        check_target(curve, [data, path], "learning curve")
    reader = Reader(options | {"keep": keep}, progress=not (predictions and sys.stdout.isatty()))
    with nullcontext() if path is None else locked_model(path, [data]), reader:
        if path is not None and os.path.exists(path):
            from nbframe import load_model

            model = load_model(path)
            require_same_settings(model, options, path)
        else:
            model = new_model(options)
        recorded = model.stream_position if model.is_built else 0
        growing = skip == "saved"  # A later run will continue in this file.
        model_header = model.header if model.is_built else None
        model.new_attributes = new_attributes or model.new_attributes
        adds = (model.new_attributes == "add" or None) if new_attributes != "error" else False
        rows = reader.stream(data, model_header, model.options.ignore, True, growing, adds)
        if rows.fields_vary and not new_attributes:
            model.new_attributes = "add"
        start = recorded if skip == "saved" else int(skip or 0)
        if recorded and start != recorded:
            note(
                f"{path} got to row {recorded} of its last stream; this starts at row {start + 1}."
            )
        header = reader.no_rows(rows, data).header
        run = StreamRun(Prequential(model, header, window, delay), path, reader)
        if predictions:
            run.write_predictions(rows.header, keep)
        try:
            signal = run.run(rows, start, checkpoint_every)
        finally:
            if curve is not None and run.prequential.rows:
                run.save_curve(curve)
    result = run.prequential.result()
    extra = {"bad_rows": reader.bad_rows, "stream_position": model.stream_position}
    figures = result if result.total else f"No row had a class {shown(result.class_name)} to score."
    (note if predictions else say)(json_text(result.to_dict() | extra) if as_json else figures)
    if signal:
        note(f"Stopped. {run.saved_state()}".strip())
        raise click.exceptions.Exit(128 + signal)
    if path is not None:
        (note if predictions or as_json else say)(f"\n{run.saved_state()}")
