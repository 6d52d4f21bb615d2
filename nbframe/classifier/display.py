"""A model's matrix as rows of text."""

from itertools import islice

from nbframe.classifier.learner import Learner
from nbframe.classifier.replay import AUTO_HALF_LIVES
from nbframe.classifier.scoring import quietly
from nbframe.text import counted, value_text


def title(learner: Learner) -> str:
    """Say what the model predicts, and from how much."""
    matrix, half_life = learner.matrix, learner.options.half_life
    rows = value_text(matrix.class_table.class_weights().sum())
    text = f"Naive Bayes for class {learner.schema.class_name!r}: "
    text += f"{counted(len(matrix.places), 'attribute')}, {rows} rows"
    if half_life == "auto":
        text += f", half-life auto (now {AUTO_HALF_LIVES[learner.matrices.index(matrix)]:g})"
    elif half_life:
        text += f", half-life {half_life:g}"
    return text + (
        f"; ignores {', '.join(learner.options.ignore)}" if learner.options.ignore else ""
    )


@quietly
def matrix_rows(learner: Learner, most: int | None) -> list[list[str]]:
    """List the prior, then each attribute's figures by class; at `most` so many of either."""
    matrix = learner.matrix
    weights = matrix.class_table.class_weights()
    rows = [["", *matrix.classes], ["prior", *map(value_text, matrix.class_table.shares(weights))]]
    rows.append(["rows", *map(value_text, weights)])
    for name, (index, attribute) in islice(matrix.places.items(), most):
        table, labels = matrix.tables[index], list(learner.schema.labels.get(name, ()))
        weight = learner.attribute_weights.get(name)
        about = type(table.estimator).__name__ + (
            "" if weight is None else f", weight {weight:.3f}"
        )
        rows += [[], [f"{name} ({about})"]]
        figures = table.describe(attribute)
        for key, by_class in islice(figures.items(), most):
            label = labels[key] if isinstance(key, int) and key < len(labels) else key
            rows.append([f"  {value_text(label)}", *map(value_text, by_class)])
        if most and len(figures) > most:
            rows.append([f"  ... and {len(figures) - most} more"])
    if most and len(matrix.places) > most:
        rows += [[], [f"... and {len(matrix.places) - most} more attributes"]]
    return rows
