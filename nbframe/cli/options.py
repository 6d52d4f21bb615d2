"""The options that several commands share, and the parsing of their values."""

import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

from nbframe.errors import shown

F = TypeVar("F", bound=Callable[..., Any])

# Labels and names may hold = and commas themselves, as in <=50K, so the values anchor these.
_AMOUNT = re.compile(r"\s*(.+?)\s*=\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(?:,|\Z)")
_ESTIMATOR = re.compile(r"(.+?)\s*=\s*([\w.:-]+\s*(?:\(.*\))?)\s*")


def _parsed_by(parse: Callable[[Any], Any]) -> Callable[[Any, Any, Any], Any]:
    return lambda context, option, given: None if given in (None, ()) else parse(given)


def _amounts_or(word: str) -> Callable[[str], str | dict[str, float]]:
    def parse(text: str) -> str | dict[str, float]:
        if text == word:
            return text
        if not text or _AMOUNT.sub("", text):
            raise click.BadParameter(f"{shown(text)} is neither {word} nor a list like a=0.7,b=0.3")
        return _once_each([(name, float(amount)) for name, amount in _AMOUNT.findall(text)])

    return parse


def _estimators(texts: tuple[str, ...]) -> dict[str, str]:
    pairs = []
    for text in texts:
        if not (match := _ESTIMATOR.fullmatch(text)):
            raise click.BadParameter(
                f"{shown(text)} is not NAME=ESTIMATOR, as in 'age=binned(width=5)' or "
                "age=my_module:MyEstimator. For all numeric attributes, use --numeric."
            )
        pairs.append((match[1], match[2]))
    return _once_each(pairs)


def _once_each(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for name, value in pairs:
        if found.setdefault(name, value) != value:
            raise click.BadParameter(f"{shown(name)} is given two values.")
    return found


def number_or(word: str, kind: Callable[[str], float]) -> Callable[[Any, Any, Any], Any]:
    """Return the callback of an option that takes a number of rows, or one word."""

    def parse(text: str) -> str | float:
        try:
            if text == word or kind(text) >= 0:
                return text if text == word else kind(text)
        except ValueError:
            pass
        raise click.BadParameter(f"{shown(text)} is neither a number of rows nor {word}.")

    return _parsed_by(parse)


def _names(text: str) -> list[str]:
    import csv

    return [name.strip() for row in csv.reader(text.splitlines()) for name in row]


def _renamings(texts: tuple[str, ...]) -> tuple[str, ...]:
    for text in texts:
        if "=" not in text[1:-1]:
            raise click.BadParameter(f"{shown(text)} is not OLD=NEW.")
    return texts


def _import_plugins(modules: tuple[str, ...]) -> None:
    from nbframe.estimators.registry import import_plugin

    for module in modules:
        import_plugin(module)


def _together(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _repeated(*names: str, metavar: str, help: str, **more: Any) -> Callable[[F], F]:
    return click.option(*names, multiple=True, metavar=metavar, help=f"{help} Repeatable.", **more)


#: What `Reader` takes.
data_options = _together(
    click.option("--class", "class_name", metavar="NAME", help="The class.  [default: the last]"),
    click.option(
        "--names",
        metavar="A,B,...",
        callback=_parsed_by(_names),
        help="The columns' names, for CSV without a header line.",
    ),
    _repeated("--nominal", metavar="NAME", help="Read this CSV column as labels."),
    _repeated("--string", metavar="NAME", help="Read this CSV column as text."),
    _repeated("--missing", metavar="MARK", help="What marks a gap in CSV, besides ? and nothing."),
    click.option("--encoding", metavar="NAME", default="utf-8", help="Such as cp1252 or utf-16."),
)
relabel_option = _repeated(
    "--relabel", metavar="OLD=NEW", callback=_parsed_by(_renamings), help="Rename a class label."
)
keep_option = _repeated("--keep", metavar="NAME", help="Copy this column before the prediction.")
bad_rows_option = click.option(
    "--skip-bad-rows", is_flag=True, help="Count and report bad rows, and go on."
)
no_class_option = click.option("--no-class", is_flag=True, help="Take no attribute as the class.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
output_option = click.option(
    "-o", "--output", required=True, metavar="MODEL", help="The model file to write."
)
plugin_option = _repeated(
    "--plugin",
    metavar="MODULE",
    callback=_parsed_by(_import_plugins),
    expose_value=False,
    help="Import your estimators, from the current folder too.",
)

#: What `new_model` takes.
model_options = _together(
    _repeated("--ignore", metavar="NAME", help="Leave this attribute out."),
    click.option(
        "--numeric",
        metavar="ESTIMATOR",
        help="For numbers and dates: kernel, or see `nbframe estimators`.  [default: normal]",
    ),
    _repeated(
        "--estimator",
        "estimators",
        metavar="NAME=ESTIMATOR",
        callback=_parsed_by(_estimators),
        help="For one attribute: 'age=binned(width=5)' or age=my_module:MyEstimator.",
    ),
    click.option(
        "--priors",
        metavar="uniform|LABEL=P,...",
        callback=_parsed_by(_amounts_or("uniform")),
        help="Fix the class priors.  [default: learned]",
    ),
    click.option(
        "--attribute-weights",
        metavar="learn|NAME=W,...",
        callback=_parsed_by(_amounts_or("learn")),
        help="Weigh the attributes. Learned weights correct for correlated ones.",
    ),
    click.option(
        "--half-life",
        metavar="N|auto",
        callback=number_or("auto", float),
        help="Forget: a row counts half after N more rows.",
    ),
    plugin_option,
)
