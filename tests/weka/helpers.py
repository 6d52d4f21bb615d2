from click.testing import CliRunner

from nbframe import weka
from nbframe.cli import main

MODES = {"normal": {}, "kernel": {"kernel": True}, "discretize": {"discretize": True}}


def built(mode, data):
    if mode == "updateable":
        return weka.NaiveBayes().build_classifier(data.header).update_classifier(data)
    return weka.NaiveBayes(**MODES[mode]).build_classifier(data)


def invoke(*flags):
    return CliRunner().invoke(main, ["weka", *map(str, flags)], catch_exceptions=False)


def run(*flags):
    """What the command prints, without the times."""
    result = invoke(*flags)
    assert result.exit_code == 0, result.output
    return without_times(result.stdout)


def without_times(text):
    lines = text.split("\n")
    return [line.partition(":")[0] if line.startswith("Time taken") else line for line in lines]
