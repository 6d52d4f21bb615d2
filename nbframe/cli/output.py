"""Print results and messages, with any control codes from the data escaped."""

import errno
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import click

from nbframe.text import one_line

_RESERVED = "nbframe.standard_output_is_reserved"


def printable(text: str) -> str:
    """Escape all control codes except line breaks."""
    return "\n".join(map(one_line, text.split("\n")))


def reserve_standard_output() -> None:
    """Keep standard output for a file's content: this command's results go to standard error."""
    click.get_current_context().meta[_RESERVED] = True


def say(text: object) -> None:
    """Print a result."""
    echo(f"{printable(str(text))}\n")


def say_saved(text: str) -> None:
    """Report a save. This must not fail the command, or a retry would learn the rows twice."""
    try:
        say(text)
    except OSError:
        note(text)


def echo(text: str) -> None:
    """Print a result exactly as it is given."""
    with detecting_closed_pipe():
        click.echo(text, nl=False, err=_RESERVED in click.get_current_context().meta)


def note(text: object) -> None:
    """Print a message on standard error, without disturbing a progress bar."""
    bars = getattr(sys.modules.get("tqdm"), "tqdm", None)
    with detecting_closed_pipe(), bars.external_write_mode(sys.stderr) if bars else nullcontext():
        click.echo(printable(str(text)), err=True)


@contextmanager
def detecting_closed_pipe() -> Iterator[None]:
    """Raise `BrokenPipeError` if the body writes to a closed pipe. Windows reports EINVAL."""
    try:
        yield
    except OSError as error:
        if error.errno == errno.EINVAL:
            raise BrokenPipeError(errno.EPIPE, "Broken pipe") from None
        raise


def json_text(figures: dict[str, Any]) -> str:
    """Write figures as one JSON object."""
    import json

    return json.dumps(figures)
