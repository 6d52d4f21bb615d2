"""Predictions for many rows, however they are passed, and the choice of a class."""

from typing import Any

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.classifier.encoding.inputs import as_table
from nbframe.classifier.features.costs import decisions
from nbframe.classifier.features.overrides import distributions_row_by_row
from nbframe.data import Stream
from nbframe.errors import DataError


def distributions(model: Any, data: Any, log: bool) -> Floats:
    """Implement `NaiveBayes.distributions_for_instances`."""
    if isinstance(data, Stream):
        parts = [model.distributions_for_instances(chunk, log) for chunk in data.chunks()]
        count = len(model.classes)  # Another thread may have added some meanwhile.
        gap = -np.inf if log else 0.0
        parts = [np.pad(p, [(0, 0), (0, count - p.shape[1])], constant_values=gap) for p in parts]
        return np.concatenate([np.zeros((0, count)), *parts])
    with (state := model._state).lock:
        table = as_table(data, state.schema)
        if table is None or "distribution_for_instance" in model._overridden:
            return distributions_row_by_row(model, data if table is None else table, log)
        evidence = model.evidence_for(table)
        answers: Floats = (
            model.combine(evidence, log) if model.classes else np.zeros((len(table), 0))
        )
        return answers


def probabilities_of(scores: Floats) -> Floats:
    """Turn test-then-train scores into probabilities, in place. Before any class, they are 0."""
    np.exp(scores, out=scores)
    scores /= np.maximum(scores.sum(axis=0), 1e-300)
    return scores


def best_class(model: Any, probabilities: Floats) -> str:
    """Return the class to predict, given one row's probabilities."""
    classes = some_classes(model.classes)
    return classes[int(decisions(np.asarray(probabilities), model._costs, classes))]


def best_classes(model: Any, probabilities: Floats) -> list[str]:
    """Return the classes to predict, given probabilities as rows by classes."""
    labels: Array = np.array(some_classes(model.classes), object)
    predictions: list[str] = labels.take(
        decisions(probabilities, model._costs, model.classes)
    ).tolist()
    return predictions


def some_classes(classes: tuple[str, ...]) -> tuple[str, ...]:
    """Return a model's classes, or raise `DataError` if it has none yet."""
    if not classes:
        raise DataError("the model knows no class yet: it must first learn a row that has one.")
    return classes
