"""Learning more rows, however they are passed."""

from typing import Any

from nbframe.arrays import Floats
from nbframe.classifier.encoding.checks import checked_weight
from nbframe.classifier.encoding.inputs import as_row, as_rows, as_table, is_row
from nbframe.classifier.features import new_attributes, overrides
from nbframe.classifier.features.data_warnings import warn_of_small_weights
from nbframe.classifier.features.predicting import probabilities_of
from nbframe.classifier.state import ModelState
from nbframe.data import Instances, Stream
from nbframe.data.streaming import learn_stream


def _learner(model: Any) -> Any:
    """Return what has `learn_row`, `learn_rows` and `learn_table`, each of which takes a state."""
    return new_attributes if model.options.new_attributes == "add" else ModelState


def learn(model: Any, data: Any, weight: float, position: int | None = None) -> None:
    """Implement `NaiveBayes.update_classifier`. `position` is a stream's after this chunk."""
    state, weight, learner = model._state, checked_weight(weight), _learner(model)
    if isinstance(data, Stream):
        learn_stream(data, lambda chunk, at: learn(model, chunk, weight, at), state)
        return
    with state.lock:
        if is_row(data):
            row = as_row(model, data)
            learner.learn_row(state, row, weight * getattr(row, "weight", 1.0))
        elif isinstance(rows := as_rows(model, data), Instances):
            if model.warns and position is None:  # A stream's chunk is only a part of the data.
                warn_of_small_weights(rows.weights)
            learner.learn_table(state, rows, weight, position)
        else:
            learner.learn_rows(state, rows, weight)


def check_rows(model: Any, data: Instances) -> None:
    """Raise the error that an update with this table would raise."""
    with (state := model._state).lock:
        if model.options.new_attributes == "add":
            new_attributes.check_table(state, data)
        else:
            state.encode(data, 1.0)


def predict_then_learn(model: Any, data: Any, position: int | None) -> Floats:
    """Implement `NaiveBayes.test_then_train`."""
    with (state := model._state).lock:
        table = as_table(model, data)
        if model._overridden & {"combine", "update_classifier", "distribution_for_instance"}:
            check_rows(model, table)
            return overrides.predict_then_learn_row_by_row(model, table, position)
        return probabilities_of(_learner(model).learn_table(state, table, 1.0, position, True)).T
