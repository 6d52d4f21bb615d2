"""Figures and predictions as Weka prints them."""

import math
from collections.abc import Iterator, Sequence
from string import ascii_lowercase

import numpy as np

from nbframe.arrays import Floats
from nbframe.evaluation.metrics import ratio
from nbframe.weka.digits import fixed, in_column, quoted, short
from nbframe.weka.figures import Figures, Trial


def figure_text(title: str, figures: Figures, classes: Sequence[str], relative: bool) -> str:
    """Return the summary, the figures by class and the confusion matrix."""
    sections = {
        title: _summary(figures, relative),
        "Detailed Accuracy By Class": _by_class(figures, classes),
        "Confusion Matrix": _confusion(figures.matrix, classes),
    }
    return "\n\n".join(_section(name, lines) for name, lines in sections.items())


def _section(title: str, lines: Iterator[str]) -> str:
    return "\n".join([f"=== {title} ===", "", *lines, ""])


def _summary(figures: Figures, relative: bool) -> Iterator[str]:
    def line(name: str, number: float, indent: int = 35) -> str:
        return name.ljust(indent) + in_column(number, 12, 4)

    if figures.total > 0:
        for name, count in (("Correctly", figures.correct), ("Incorrectly", figures.incorrect)):
            share = in_column(float(ratio(100 * count, figures.total)), 12, 4)
            yield f"{line(f'{name} Classified Instances', count)}     {share} %"
        yield line("Kappa statistic", figures.kappa)
        yield line("Mean absolute error", figures.errors[0])
        yield line("Root mean squared error", figures.errors[1])
        if relative:
            absolute, squared = figures.relative_errors
            yield line("Relative absolute error", absolute) + " %"
            yield line("Root relative squared error", squared) + " %"
    yield line("Total Number of Instances", figures.total)
    if figures.unknown > 0:
        yield line("Ignored Class Unknown Instances", figures.unknown, 43)


def _by_class(figures: Figures, classes: Sequence[str]) -> Iterator[str]:
    columns = figures.by_class()
    widths = [max(len(name) + 2, 9) if name != "Recall" else 9 for name in columns]

    def line(start: str, cells: Sequence[str], end: str) -> str:
        return start.ljust(17) + "".join(map(str.ljust, cells, widths)) + end

    rows = [[fixed(number, 3) for number in row] for row in zip(*columns.values(), strict=True)]
    yield line("", list(columns), "Class")
    for label, row in zip(classes, rows, strict=False):
        yield line("", row, label)
    yield line("Weighted Avg.", rows[-1], "")


def _confusion(matrix: Floats, classes: Sequence[str]) -> Iterator[str]:
    # Only a fraction that rounds down makes Weka show decimals.
    places = 2 if (matrix - np.rint(matrix) >= 0.01).any() else 0
    room = places and places + 1
    digits = math.log(matrix.max()) / math.log(10) + room if matrix.any() else 0
    width = 1 + max(int(digits), int(math.log(len(classes)) / math.log(26)))
    heads = (_letters(index, width - room) + " " * room for index in range(len(classes)))
    yield f" {' '.join(heads)}   <-- classified as"
    for index, (label, row) in enumerate(zip(classes, matrix.tolist(), strict=True)):
        counts = " ".join(in_column(count, width, places) for count in row)
        yield f" {counts} | {_letters(index, width)} = {label}"


def _letters(index: int, width: int) -> str:
    """Name a class a, b, ... z, aa, ab, ..., in exactly this width."""
    name = ""
    while index >= 0 and len(name) < width:
        name, index = ascii_lowercase[index % 26] + name, index // 26 - 1
    return name.rjust(width)


def prediction_text(
    title: str, trials: Sequence[Trial], classes: Sequence[str], distribution: bool
) -> str:
    """List each row's actual and predicted class. Rows are numbered from 1 in each trial."""
    return _section(title, _predictions(trials, classes, distribution))


def _predictions(trials: Sequence[Trial], classes: Sequence[str], whole: bool) -> Iterator[str]:
    yield f"    inst#     actual  predicted error {'distribution' if whole else 'prediction'}"
    predictions = [f"{number}:{label}" for number, label in enumerate(classes, 1)]
    truths = [*(f"{number}:{quoted(label)}" for number, label in enumerate(classes, 1)), "1:?"]
    for trial in trials:
        rows = zip(trial.actual.tolist(), trial.probabilities, strict=True)
        for number, (actual, probabilities) in enumerate(rows, 1):
            best = int(probabilities.argmax())
            if whole:
                shares = [short(share, 3) for share in probabilities.tolist()]
                shares[best] = f"*{shares[best]}"
            else:
                shares = [short(probabilities[best], 3)]
            error = "   " if actual in (best, -1) else "  +"
            labels = f"{truths[actual]:>10} {predictions[best]:>10}"
            yield f"{number:9} {labels} {error}   {','.join(shares)} "
