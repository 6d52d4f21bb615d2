"""`nbframe show`."""

import shutil

import click

from nbframe.cli.options import plugin_option
from nbframe.cli.output import say

_SIZE_WITHOUT_A_TERMINAL = (100, 60)


@click.command()
@click.argument("path", metavar="MODEL")
@click.option("--all", "everything", is_flag=True, help="Show every attribute and label.")
@plugin_option
def show(path: str, everything: bool) -> None:
    """Print a saved model's estimators, attributes by classes.

    A large model is cut to fit the screen. It keeps its first attributes and classes, and the most
    informative labels. A text shows the words that most favour each class.

    \b
    Examples:
      nbframe show iris.json
      nbframe show churn.json --all
    """
    from nbframe import load_model
    from nbframe.classifier.features import display

    model, notes = load_model(path), []
    if model.costs:
        notes.append(f"It predicts the class of least expected cost. Costs: {model.costs}.")
    if position := model.stream_position:
        notes.append(
            f"Its last stream got to row {position}; --skip {position} continues from there."
        )
    text = whole = model.describe()
    if not everything:
        width, height = shutil.get_terminal_size(_SIZE_WITHOUT_A_TERMINAL)
        # Each note takes two lines. So does the one below, and the next prompt takes one.
        text = display.fit_to_screen(model, width, height - 2 * len(notes) - 3)
    if text != whole:
        notes.append("This is cut to fit the screen. --all shows it all.")
    say("\n\n".join([text, *notes]))
