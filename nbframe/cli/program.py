"""Behaviour that all commands share: lazy loading, one-line warnings, and error messages."""

import gc
import os
import signal
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import click

from nbframe.cli.options import typed_values
from nbframe.cli.output import note, printable
from nbframe.errors import DataError, DataWarning, EstimatorError

COMMANDS = [
    *("evaluate", "compare", "rank", "info", "train", "update", "merge", "predict", "stream"),
    *("show", "convert", "estimators", "weka"),
]
#: The key, in the context's `meta`, of the command's options as they were typed.
TYPED = "nbframe.typed_values"


class Program(click.Group):
    """The group of all commands."""

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        """Run as the main program of a process, so changing the interpreter's settings is safe."""
        # Imports make many objects and no garbage, so collecting it would only waste time.
        gc.set_threshold(100_000)
        # Our matrices are small, and an idle BLAS thread would take a core from the file reader.
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        if sys.stdout is None or sys.stderr is None:  # The caller has closed it.
            nowhere = open(os.devnull, "w")  # noqa: SIM115
            sys.stdout, sys.stderr = sys.stdout or nowhere, sys.stderr or nowhere
        if reconfigure := getattr(sys.stdout, "reconfigure", None):
            reconfigure(errors="backslashreplace")
        try:
            return self.main(*arguments, **options)
        finally:
            gc.freeze()
            _drop_unwritable_output()

    def main(self, args: Any = None, *arguments: Any, **options: Any) -> Any:
        """Run a command. On Windows, click would expand wildcards even in `--missing "*"`."""
        if args is None:
            args = sys.argv[1:]
            if os.name == "nt":  # Its shells do not expand the home folder either.
                args = [os.path.expanduser(a) if a[:2] in ("~/", "~\\") else a for a in args]
        return super().main(args, *arguments, **options)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return COMMANDS

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"nbframe.cli.{cmd_name}"), cmd_name)
        return command

    def resolve_command(self, ctx: click.Context, args: list[str]) -> Any:
        name, command, arguments = super().resolve_command(ctx, args)
        if command is not None:
            ctx.meta[TYPED] = typed_values(command, arguments)
        return name, command, arguments

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _plain_errors():
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        with _plain_errors(), _plain_warnings():
            return super().invoke(ctx)


def _error_text(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}." if error.filename else f"{error.strerror}."
    return "there is not enough memory." if isinstance(error, MemoryError) else str(error)


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except click.UsageError as error:
        error.exit_code = 1  # type: ignore[misc]
        raise
    except BrokenPipeError:
        raise  # The program that reads our output has ended. click exits quietly.
    except KeyboardInterrupt:
        note("Interrupted.")
        raise click.exceptions.Exit(128 + signal.SIGINT) from None
    except (DataError, EstimatorError, ImportError, MemoryError, OSError) as error:
        text = " ".join([_error_text(error), *getattr(error, "__notes__", ())])
        raise click.ClickException(printable(text)) from None


@contextmanager
def _plain_warnings() -> Iterator[None]:
    seen, show_other = set[str](), warnings.showwarning

    def show(message: Warning | str, category: type[Warning], *place: Any) -> None:
        if not issubclass(category, DataWarning):
            show_other(message, category, *place)
        elif (text := str(message)) not in seen:
            seen.add(text)
            note(f"Warning: {text}")

    with warnings.catch_warnings(action="always", category=DataWarning):
        warnings.showwarning = show  # type: ignore[assignment]
        yield


def _drop_unwritable_output() -> None:
    """Stop Python from reporting a failed write again when it exits."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
