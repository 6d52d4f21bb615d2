"""Learning more rows, however they are passed."""

from typing import Any

from nbframe.arrays import Floats
from nbframe.classifier.encoding.checks import checked_weight
from nbframe.classifier.encoding.inputs import as_row, as_rows, as_table, is_row
from nbframe.classifier.features import late_text, new_attributes, overrides
from nbframe.classifier.features.data_warnings import warn_of_small_weights
from nbframe.classifier.features.predicting import probabilities_of
from nbframe.classifier.state import ModelState
from nbframe.data import Instances, Stream
from nbframe.data.streaming import learn_stream


def learn_row(model: Any, row: dict[str, Any], weight: float) -> None:
    """Learn one row."""
    with (state := model._state).lock:
        if model.options.new_attributes == "add":
            new_attributes.learn_row(state, row, weight)
            return
        state.learn_row(row, weight)
        if new := (encoder := state.encoder).last_new_labels:
            encoder.last_new_labels, labels = [], state.schema.labels
            if model.warns:
                late_text.warn_of_sentences(state, {n.name: len(labels[n.name]) - 1 for n in new})


def learn(model: Any, data: Any, weight: float, position: int | None = None) -> None:
    """Implement `NaiveBayes.update_classifier`. `position` is a stream's after this chunk."""
    state, weight = model._state, checked_weight(weight)
    if isinstance(data, Stream):
        learn_stream(data, lambda chunk, at: learn(model, chunk, weight, at), state)
    elif is_row(data):
        row = as_row(model, data)
        learn_row(model, row, weight * getattr(row, "weight", 1.0))
    else:
        with state.lock:
            rows = as_rows(model, data)
            # A stream's chunk is only a part of the data.
            if isinstance(rows, Instances) and model.warns and position is None:
                warn_of_small_weights(rows.weights)
            _learn_many(model, rows, weight, position)


def _learn_many(
    model: Any, rows: Any, weight: float, position: int | None, predict: bool = False
) -> Any:
    state, scores = model._state, None
    learner: Any = new_attributes if model.options.new_attributes == "add" else ModelState
    before = late_text.label_counts(state) if model.warns else {}
    if isinstance(rows, Instances):
        scores = learner.learn_table(state, rows, weight, position, predict)
    else:
        learner.learn_rows(state, rows, weight)
        state.encoder.last_new_labels = []
    late_text.warn_of_sentences(state, before)
    return scores


def check_rows(model: Any, data: Instances) -> None:
    """Raise the error that an update with this table would raise."""
    with (state := model._state).lock:
        if model.options.new_attributes == "add":
            new_attributes.check_table(state, data)
        else:
            state.encode(data, 1.0)


def predict_then_learn(model: Any, data: Any, position: int | None) -> Floats:
    """Implement `NaiveBayes.test_then_train`."""
    with model.lock:
        table = as_table(model, data)
        if model._overridden & {"combine", "update_classifier", "distribution_for_instance"}:
            check_rows(model, table)
            return overrides.predict_then_learn_row_by_row(model, table, position)
        return probabilities_of(_learn_many(model, table, 1.0, position, True)).T
