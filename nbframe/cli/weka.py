"""The command `nbframe weka`."""

from contextlib import nullcontext
from typing import Any

import click

from nbframe.cli.files import locked_model
from nbframe.cli.output import echo
from nbframe.errors import shown


class _WekaCommand(click.Command):
    """Matches whole flags, as Weka does. click would read -toggle as -t with the value "oggle"."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = [each for each in self.get_params(ctx) if isinstance(each, click.Option)]
        takes_value = {name: not option.is_flag for option in options for name in option.opts}
        words = iter(args)
        for word in words:
            if word not in takes_value:
                what = "a supported flag" if word.startswith("-") else "a flag or the value of one"
                raise click.ClickException(
                    f"{shown(word)} is not {what}. The flags are {' '.join(takes_value)}."
                )
            if takes_value[word]:
                next(words, None)
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            raise click.ClickException(error.format_message()) from None


@click.command(cls=_WekaCommand, context_settings={"help_option_names": ["-h", "-help", "--help"]})
@click.option("-t", "train", metavar="DATA", help="The training file.")
@click.option("-T", "test", metavar="DATA", help="A test file, in place of cross-validation.")
@click.option("-c", "class_position", metavar="N", help="The class: from 1, first or last.")
@click.option("-x", "folds", type=int, metavar="N", help="The number of folds; 10 by default.")
@click.option("-s", "seed", type=int, default=1, metavar="N", help="The seed; 1 by default.")
@click.option("-K", "kernel", is_flag=True, help="Use kernels for numeric attributes.")
@click.option("-D", "discretize", is_flag=True, help="Cut numeric attributes into bins.")
@click.option("--updateable", is_flag=True, help="Act as NaiveBayesUpdateable.")
@click.option("-no-cv", "no_cv", is_flag=True, help="Do not cross-validate.")
@click.option(
    "-split-percentage",
    "split_percentage",
    type=float,
    metavar="P",
    help="Train on this share of the rows, and test on the rest.",
)
@click.option("-preserve-order", "preserve_order", is_flag=True, help="Split without shuffling.")
@click.option("-o", "no_model", is_flag=True, help="Do not print the model.")
@click.option("-v", "no_training_figures", is_flag=True, help="Do not test on the training rows.")
@click.option("-p", "predictions", metavar="0", help="Print only the predictions.")
@click.option("-distribution", "distribution", is_flag=True, help="With -p 0, print all classes.")
@click.option("-d", "save", metavar="MODEL", help="Save the model, in nbframe's format.")
@click.option("-l", "load", metavar="MODEL", help="Load a model that -d saved.")
def weka(**flags: Any) -> None:
    """Print Weka's exact figures, from Weka's flags."""
    from nbframe.weka.run import WekaRun

    run = WekaRun(**flags)
    inputs = [path for path in (run.train, run.test) if path]
    with nullcontext() if run.save is None else locked_model(run.save, inputs):
        for text in run.report():
            echo(text)
