"""Predictions for many rows, however they are passed, and the choice of a class."""

from typing import Any

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.classifier.encoding.checks import empty_attributes
from nbframe.classifier.encoding.encoded import EncodedRows
from nbframe.classifier.encoding.inputs import as_row, as_rows
from nbframe.classifier.features import new_attributes
from nbframe.classifier.features.costs import decisions
from nbframe.classifier.features.evidence import Evidence
from nbframe.classifier.features.overrides import distributions_row_by_row
from nbframe.classifier.features.unknown_labels import reporting_unknown_labels, unknown_in
from nbframe.classifier.state import ModelState
from nbframe.data import Instances, Stream
from nbframe.errors import DataError


def known_row(model: Any, row: Any) -> dict[str, Any]:
    """Take a row for prediction, without the names that the model would add in learning."""
    row = row if type(row) is dict else as_row(model, row)
    adds = model.options.new_attributes == "add"
    return new_attributes.known_part(model._state, row) if adds else row


def unread_columns(model: Any) -> list[str]:
    """List the columns that a stream need not parse for prediction, as they give no evidence."""
    return [*model.options.ignore, *empty_attributes(model._state.matrix.tables)]


def encoded(model: Any, data: Any) -> EncodedRows:
    """Check and encode a row or a table for prediction."""
    state: ModelState = model._state
    if not isinstance(data, Instances):
        return state.encoder.as_rows(known_row(model, data))
    if model.options.new_attributes == "add":
        data = new_attributes.completed(model.options, state.schema, data)
    return state.encode(data)[0]


def distributions(model: Any, data: Any, log: bool) -> Floats:
    """Implement `NaiveBayes.distributions_for_instances`."""
    with reporting_unknown_labels(model) as tally:
        if isinstance(data, Stream):
            return _of_stream(model, data, log)
        with (state := model._state).lock:
            data = as_rows(model, data)
            if isinstance(data, list):
                answers = distributions_row_by_row(model, data, log)
                tally.add(len(data), unknown_in(state, data))
            elif "distribution_for_instance" in model._overridden:
                answers = distributions_row_by_row(model, data, log)
            else:
                rows, answers = encoded(model, data), np.zeros((len(data), 0))
                tally.add(len(data), rows.unknown)
                if model.classes:
                    answers = model.combine(Evidence(state.memory, rows), log)
            return answers


def _of_stream(model: Any, stream: Stream, log: bool) -> Floats:
    parts = [model.distributions_for_instances(chunk, log) for chunk in stream.chunks()]
    count = len(model.classes)  # Another thread may have added some meanwhile.
    gap = -np.inf if log else 0.0
    parts = [np.pad(p, [(0, 0), (0, count - p.shape[1])], constant_values=gap) for p in parts]
    return np.concatenate([np.zeros((0, count)), *parts])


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
