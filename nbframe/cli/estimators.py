"""`nbframe estimators`."""

import click

from nbframe.cli.options import plugin_option
from nbframe.cli.output import say
from nbframe.errors import EstimatorError
from nbframe.text import aligned


@click.command()
@click.option("--check", metavar="ESTIMATOR", help="Test one against the estimator contract.")
@click.option(
    "--skip", multiple=True, metavar="RULE", help="Waive a rule, by part of its name. Repeatable."
)
@plugin_option
def estimators(check: str | None, skip: tuple[str, ...]) -> None:
    """List the estimators, or check one.

    Installed packages add to the list. One of your own is written module:Class, and its module
    may be in the current folder.

    \b
    Examples:
      nbframe estimators
      nbframe estimators --check 'binned(width=5)'
      nbframe estimators --check my_module:MyEstimator --skip order
    """
    if check is not None:
        from nbframe import check_estimator

        say(check_estimator(check, skip=skip))
        return
    if skip:
        raise click.UsageError("--skip needs --check ESTIMATOR.")
    from nbframe.estimators.registry import registered_names

    say(aligned([["Name", "Class", "Use"], *map(_table_cells, registered_names())], left=3))


def _table_cells(name: str) -> list[str]:
    from nbframe.estimators.registry import registered_class

    try:
        kind = registered_class(name)
    except EstimatorError as error:  # One broken package should not hide the others.
        return [name, "?", str(error)]
    return [name, kind.__name__, (kind.__doc__ or "").strip().partition("\n")[0]]
