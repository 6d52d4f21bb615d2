"""Figures and predictions as Weka prints them."""

import math
from collections.abc import Iterator, Sequence
from string import ascii_lowercase

import numpy as np

from nbframe.arrays import Floats
from nbframe.evaluation.metrics import ratio
from nbframe.weka.digits import aligned_text, fixed_text, quoted, rounded_text
from nbframe.weka.figures import Figures, Predictions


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
        return name.ljust(indent) + aligned_text(number, 12, 4)

    if figures.total > 0:
        for name, count in (("Correctly", figures.correct), ("Incorrectly", figures.incorrect)):
            share = aligned_text(float(ratio(100 * count, figures.total)), 12, 4)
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

    rows = [
        [fixed_text(number, 3) for number in row] for row in zip(*columns.values(), strict=True)
    ]
    yield line("", list(columns), "Class")
    for label, row in zip(classes, rows, strict=False):
        yield line("", row, label)
    yield line("Weighted Avg.", rows[-1], "")


def _confusion(matrix: Floats, classes: Sequence[str]) -> Iterator[str]:
    # Weka shows decimals only if some count has a fraction that rounds down.
    places = 2 if (matrix - np.rint(matrix) >= 0.01).any() else 0
    fraction_width = places and places + 1
    digits = math.log(matrix.max()) / math.log(10) + fraction_width if matrix.any() else 0
    width = 1 + max(int(digits), int(math.log(len(classes)) / math.log(26)))
    heads = (
        _class_letters(index, width - fraction_width) + " " * fraction_width
        for index in range(len(classes))
    )
    yield f" {' '.join(heads)}   <-- classified as"
    for index, (label, row) in enumerate(zip(classes, matrix.tolist(), strict=True)):
        counts = " ".join(aligned_text(count, width, places) for count in row)
        yield f" {counts} | {_class_letters(index, width)} = {label}"


def _class_letters(index: int, width: int) -> str:
    """Name a class a, b, ... z, aa, ab, ..., in exactly this width."""
    name = ""
    while index >= 0 and len(name) < width:
        name, index = ascii_lowercase[index % 26] + name, index // 26 - 1
    return name.rjust(width)


def prediction_text(
    title: str, predictions: Sequence[Predictions], classes: Sequence[str], distribution: bool
) -> str:
    """List each row's actual and predicted class. Rows are numbered from 1 in each fold."""
    return _section(title, _prediction_lines(predictions, classes, distribution))


def _prediction_lines(
    predictions: Sequence[Predictions], classes: Sequence[str], distribution: bool
) -> Iterator[str]:
    last_column = "distribution" if distribution else "prediction"
    yield f"    inst#     actual  predicted error {last_column}"
    predicted_labels = [f"{number}:{label}" for number, label in enumerate(classes, 1)]
    actual_labels = [f"{number}:{quoted(label)}" for number, label in enumerate(classes, 1)]
    actual_labels.append("1:?")  # A missing class has the index -1.
    for fold in predictions:
        rows = zip(fold.actual.tolist(), fold.probabilities, strict=True)
        for number, (actual, probabilities) in enumerate(rows, 1):
            best = int(probabilities.argmax())
            if distribution:
                shares = [rounded_text(share, 3) for share in probabilities.tolist()]
                shares[best] = f"*{shares[best]}"
            else:
                shares = [rounded_text(probabilities[best], 3)]
            error = "   " if actual in (best, -1) else "  +"
            labels = f"{actual_labels[actual]:>10} {predicted_labels[best]:>10}"
            yield f"{number:9} {labels} {error}   {','.join(shares)} "
