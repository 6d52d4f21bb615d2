"""The options that several commands share, and the parsing of their values."""

import os
import re
from collections.abc import Callable
from typing import Any, TypeVar

import click

from nbframe.errors import listed, shown

F = TypeVar("F", bound=Callable[..., Any])

# Labels and names may contain = and commas, as in <=50K. So these split at the value's pattern.
_NAME_AND_NUMBER = re.compile(
    r"\s*(.+?)\s*=\s*([-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)\s*(?:,|\Z)"
)
_NAME_AND_ESTIMATOR = re.compile(r"(.+?)\s*=\s*([\w.:-]+\s*(?:\(.*\))?)\s*")


def _parsed_by(parse: Callable[[Any], Any]) -> Callable[[Any, Any, Any], Any]:
    return lambda context, option, given: None if given in (None, ()) else parse(given)


def _numbers_by_name_or(*words: str) -> Callable[[str], Any]:
    def parse(text: str) -> str | dict[str, float]:
        if text in words:
            return text
        if not text or _NAME_AND_NUMBER.sub("", text):
            raise click.BadParameter(
                f"{shown(text)} is neither {' nor '.join(words)} nor a list like a=0.7,b=0.3"
            )
        return _dict_without_conflicts(
            [(name, float(amount)) for name, amount in _NAME_AND_NUMBER.findall(text)]
        )

    return parse


def _parse_costs(text: str) -> Any:
    if not (text.startswith("{") and text.endswith("}")):
        costs = _numbers_by_name_or("none")(text)
        return {} if costs == "none" else costs
    import json

    try:
        return json.loads(text, object_pairs_hook=_dict_without_conflicts)
    except (ValueError, RecursionError):
        example = '{"yes": {"no": 5}}'
        raise click.BadParameter(f"{shown(text)} is not JSON, such as {example}.") from None


def _parse_estimators(texts: tuple[str, ...]) -> dict[str, str]:
    pairs = []
    for text in texts:
        if not (match := _NAME_AND_ESTIMATOR.fullmatch(text)):
            raise click.BadParameter(
                f"{shown(text)} is not NAME=ESTIMATOR, as in 'age=binned(width=5)' or "
                "age=my_module:MyEstimator. For all numeric attributes, use --numeric."
            )
        pairs.append((match[1], match[2]))
    return _dict_without_conflicts(pairs)


def _dict_without_conflicts(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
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


def _parse_names(text: str) -> list[str]:
    import csv

    return [name.strip() for line in csv.reader(text.splitlines()) for name in line]


def _check_renamings(texts: tuple[str, ...]) -> tuple[str, ...]:
    for text in texts:
        if "=" not in text[1:-1]:
            raise click.BadParameter(f"{shown(text)} is not OLD=NEW.")
    return texts


def typed_values(command: click.Command, arguments: list[str]) -> dict[click.Parameter, list[str]]:
    """List the values of each option as they were typed. Refuse two for an option that takes one.

    click keeps only the last, so the arguments are parsed by a copy whose options all repeat.
    """
    options = [each for each in command.params if isinstance(each, click.Option)]
    copies: list[click.Parameter] = [
        click.Option([*each.opts, f"option_{index}"], count=each.is_flag, multiple=not each.is_flag)
        for index, each in enumerate(options)
    ]
    lenient: dict[str, Any] = {"ignore_unknown_options": True, "resilient_parsing": True}
    found = click.Command(None, params=copies).make_context(None, [*arguments], **lenient).params
    typed: dict[click.Parameter, list[str]] = {}
    for index, option in enumerate(options):
        if given := found.get(f"option_{index}"):
            typed[option] = values = [] if option.is_flag else list(dict.fromkeys(given))
            if len(values) > 1 and not option.multiple:
                command.make_context(command.name, [*arguments])  # Its own errors come first.
                raise click.UsageError(
                    f"{option.opts[-1]} is given more than once, as {listed(values)}. "
                    "It takes one value."
                )
    return typed


def expand_wildcards(context: Any, argument: Any, paths: tuple[str, ...]) -> tuple[str, ...]:
    """Expand the wildcards in a list of input files on Windows, whose shells leave that to us."""
    if os.name != "nt":
        return paths
    from glob import glob

    expanded = []
    for path in paths:
        is_literal = path == "-" or os.path.exists(path)
        expanded += [path] if is_literal else sorted(glob(path, recursive=True)) or [path]
    return tuple(expanded)


def _import_plugins(modules: tuple[str, ...]) -> None:
    from nbframe.estimators.registry import import_plugin

    for module in modules:
        import_plugin(module)


def _option_group(*options: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(command: F) -> F:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _repeatable_option(*names: str, metavar: str, help: str, **more: Any) -> Callable[[F], F]:
    return click.option(*names, multiple=True, metavar=metavar, help=f"{help} Repeatable.", **more)


#: The options that `Reader` reads.
data_options = _option_group(
    click.option("--class", "class_name", metavar="NAME", help="The class.  [default: the last]"),
    click.option(
        "--names",
        metavar="A,B,...",
        callback=_parsed_by(_parse_names),
        help="The columns' names, for CSV without a header line.",
    ),
    _repeatable_option("--nominal", metavar="NAME", help="Read this column as labels."),
    _repeatable_option("--string", metavar="NAME", help="Read this column as text."),
    _repeatable_option(
        "--missing", metavar="MARK", help="A missing value in CSV, besides ? and blank."
    ),
    click.option("--encoding", metavar="NAME", default="utf-8", help="Such as cp1252 or utf-16."),
)
relabel_option = _repeatable_option(
    "--relabel",
    metavar="OLD=NEW",
    callback=_parsed_by(_check_renamings),
    help="Rename a class label.",
)
keep_option = _repeatable_option(
    "--keep", metavar="NAME", help="Copy this column before the prediction."
)
bad_rows_option = click.option(
    "--skip-bad-rows", is_flag=True, help="Count and report bad rows, and continue."
)
no_class_option = click.option("--no-class", is_flag=True, help="The data has no class attribute.")
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
output_option = click.option(
    "-o", "--output", required=True, metavar="MODEL", help="The model file to write."
)
plugin_option = _repeatable_option(
    "--plugin",
    metavar="MODULE",
    callback=_parsed_by(_import_plugins),
    expose_value=False,
    help="Import your estimators, from the current folder too.",
)
costs_option = click.option(
    "--costs",
    metavar="LABEL=COST,...|none",
    callback=_parsed_by(_parse_costs),
    help="The cost of missing a class; other mistakes cost 1. The cheapest class is predicted.",
)


def fold_options(repeats: str) -> Callable[[F], F]:
    """Return the options of cross-validation. `repeats` describes the default of --repeats."""
    return _option_group(
        click.option(
            "--folds", default=10, metavar="N", help="The number of folds.  [default: 10]"
        ),
        click.option(
            "--repeats",
            type=click.IntRange(1),
            metavar="N",
            help=f"Cross-validate N times, on new folds.  [default: {repeats}]",
        ),
        click.option("--seed", default=1, metavar="N", help="Shuffles the rows.  [default: 1]"),
    )


#: The options that `new_model` reads.
model_options = _option_group(
    _repeatable_option("--ignore", metavar="NAME", help="Leave this attribute out."),
    click.option(
        "--numeric",
        metavar="ESTIMATOR",
        help="For numbers and dates: kernel, or see `nbframe estimators`.  [default: normal]",
    ),
    _repeatable_option(
        "--estimator",
        "estimators",
        metavar="NAME=ESTIMATOR",
        callback=_parsed_by(_parse_estimators),
        help="For one attribute: 'age=binned(width=5)' or age=my_module:MyEstimator.",
    ),
    click.option(
        "--priors",
        metavar="uniform|LABEL=P,...",
        callback=_parsed_by(_numbers_by_name_or("uniform")),
        help="Fix the class priors.  [default: learned]",
    ),
    click.option(
        "--attribute-weights",
        metavar="learn|online|NAME=W,...",
        callback=_parsed_by(_numbers_by_name_or("learn", "online")),
        help="Weigh the attributes. Learned weights correct for correlated ones.",
    ),
    click.option(
        "--half-life",
        metavar="N|auto",
        callback=number_or("auto", float),
        help="Forget old rows: a row's weight halves after N more rows.",
    ),
    costs_option,
    plugin_option,
)
