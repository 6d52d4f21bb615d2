"""A model as the table that Weka prints."""

import math
from collections.abc import Sequence
from itertools import pairwise, zip_longest
from typing import Any, NamedTuple

from nbframe.errors import DataError, shown
from nbframe.weka.classifier import NaiveBayes
from nbframe.weka.digits import java_text, rounded_text
from nbframe.weka.discrete import DiscreteEstimator, DiscretizedEstimator
from nbframe.weka.kernel import KernelEstimator
from nbframe.weka.normal import NormalEstimator


class _Section(NamedTuple):
    """An attribute's lines, and its column widths. As in Weka, some entries may be wider."""

    lines: list[Sequence[str]]
    name_width: int
    cell_width: int


def model_text(model: NaiveBayes) -> str:
    """Return the table of attributes by classes."""
    classes, matrix = model.classes, model.distributions
    used = model.attribute_weights
    attributes = [each for each in model.header.attributes if each.name in used]
    sections = {
        each.name: _section(each.name, each.labels, [matrix[each.name][label] for label in classes])
        for each in attributes
    }
    shares = map(model.class_distribution.get_probability, range(len(classes)))
    priors = [f"({rounded_text(share, 2)})" for share in shares]
    left = 2 + max(
        [12, *map(len, sections), *(section.name_width for section in sections.values())]
    )
    width = max(
        [*map(len, [*classes, *priors]), *(section.cell_width for section in sections.values())]
    )

    def line(name: str, cells: Sequence[str], indent: int) -> str:
        return name.ljust(indent) + "".join(cell.rjust(width + 1) for cell in cells)

    lines = ["Naive Bayes Classifier", "", line("", ["Class"], left)]
    lines += [line("Attribute", classes, left), line("", priors, left)]
    lines.append("=" * (left + 1 + (width + 1) * len(classes)))
    for name, section in sections.items():
        lines += [name, *(line(f"  {head}", cells, left + 1) for head, *cells in section.lines), ""]
    return "\n".join(lines) + "\n"


def _section(name: str, labels: Sequence[str], cells: list[Any]) -> _Section:
    match cells[0]:
        case NormalEstimator():
            return _normal_section(cells)
        case KernelEstimator():
            return _kernel_section(cells)
        case DiscretizedEstimator(cuts=cuts):
            return _count_section(_bin_names(cuts.tolist()), cells)
        case DiscreteEstimator():
            return _count_section(labels, cells)
    raise DataError(
        f"Weka has no table for the {type(cells[0]).__name__} of attribute {shown(name)}. "
        "Leave the model out with -o."
    )


def _figure_lines(cells: list[Any], form: str) -> list[Sequence[str]]:
    figures = [cell.describe() for cell in cells]
    return [
        [form.format(name), *(rounded_text(own[name], 4) for own in figures)] for name in figures[0]
    ]


def _normal_section(cells: list[NormalEstimator]) -> _Section:
    sizes = (math.log(max(abs(cell.mean), cell.precision)) / math.log(10) for cell in cells)
    width = max(int((size if size >= 0 else 1) + 6) for size in sizes)
    return _Section(_figure_lines(cells, "{}"), 0, width)


def _kernel_section(cells: list[KernelEstimator]) -> _Section:
    columns = [
        [
            f"{rounded_text(centre, 4)} ({rounded_text(weight, 1)})"
            for centre, weight in zip(cell.centres.tolist(), cell.weights.tolist(), strict=True)
        ]
        for cell in cells
    ]
    most = max(map(len, columns))
    width = max((len(entry) for column in columns for entry in column), default=0)
    rows = zip_longest(*(column or ["0"] * most for column in columns), fillvalue="--")
    lines = [[f"K{number}: mean (weight)", *row] for number, row in enumerate(rows, 1)]
    return _Section([*_figure_lines(cells, "[{}]"), *lines], len(f"K{most}: mean (weight)"), width)


def _count_section(labels: Sequence[str], cells: list[DiscreteEstimator]) -> _Section:
    columns = [[*map(java_text, [*cell.counts.tolist(), cell.total])] for cell in cells]
    width = max(len(entry) for column in columns for entry in column)
    lines: list[Sequence[str]] = list(zip([*labels, "[total]"], *columns, strict=True))
    return _Section(lines, 2 + max(map(len, labels), default=0), width)


def _bin_names(cuts: list[float]) -> list[str]:
    edges = pairwise(["-inf", *(rounded_text(cut, 6) for cut in cuts), "inf"])
    names = [f"'({low}-{high}{')' if high == 'inf' else ']'}'" for low, high in edges]
    return names if cuts else ["'All'"]
