"""The command line. Each command is in a module of the same name, imported when it is run.

Those modules import the rest of nbframe inside their functions, so that help needs no numpy.
"""

import click

from nbframe import __version__
from nbframe.cli.program import Program


@click.group(cls=Program, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="nbframe")
def main() -> None:
    """Naive Bayes on ARFF, CSV, JSON Lines and Parquet files, in batches or online.

    Data may be compressed, and - is standard input. `nbframe COMMAND --help` has the options.

    \b
    Examples:
      nbframe evaluate arff_data/iris.arff
      nbframe train arff_data/iris.arff -o iris.json
      nbframe predict iris.json arff_data/iris.arff
    """
