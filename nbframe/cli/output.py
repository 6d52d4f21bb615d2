"""Text for people, in which the data's control codes are spelt out."""

import sys
from contextlib import nullcontext
from typing import Any

import click

from nbframe.text import one_line


def printable(text: str) -> str:
    """Escape all control codes but the line breaks."""
    return "\n".join(map(one_line, text.split("\n")))


def say(text: object) -> None:
    """Print a result."""
    click.echo(printable(str(text)))


def note(text: object) -> None:
    """Print a remark on standard error, clear of any progress bar."""
    bars = getattr(sys.modules.get("tqdm"), "tqdm", None)
    with bars.external_write_mode(sys.stderr) if bars else nullcontext():
        click.echo(printable(str(text)), err=True)


def json_text(figures: dict[str, Any]) -> str:
    """Write figures as one JSON object."""
    import json

    return json.dumps(figures)
