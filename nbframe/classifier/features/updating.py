"""Learning more rows, however they are passed."""

from typing import Any

import numpy as np

from nbframe.arrays import Floats
from nbframe.classifier.encoding.checks import checked_weight
from nbframe.classifier.encoding.inputs import as_row, as_rows, as_table, is_row
from nbframe.classifier.features import late_text, new_attributes, overrides
from nbframe.classifier.features.batch_scoring import batch_scores
from nbframe.classifier.features.data_warnings import warn_of_small_weights
from nbframe.classifier.features.predicting import probabilities_of
from nbframe.classifier.state import ModelState
from nbframe.data import Instances, Stream
from nbframe.data.streaming import learn_stream


def _learn_row(model: Any, row: dict[str, Any], weight: float) -> None:
    """Learn a row that has gaps, text, or new labels or attributes."""
    with (state := model._state).lock:
        if model.options.new_attributes == "add":
            row = new_attributes.admit(state, row, weight)
        if new_labels := state.learn_row(row, weight):
            late_text.review(state, [label.name for label in new_labels])


def learn(model: Any, data: Any, weight: float, position: int | None = None) -> None:
    """Implement `NaiveBayes.update_classifier`. `position` is a stream's after this chunk."""
    state, weight = model._state, checked_weight(weight)
    if isinstance(data, Stream):
        learn_stream(data, lambda chunk, at: learn(model, chunk, weight, at), state)
    elif is_row(data):
        row = as_row(model, data)
        weight *= getattr(row, "weight", 1.0)
        if type(data) is dict or not state.take_plain_row(row, weight):  # A dict was tried.
            _learn_row(model, row, weight)
    else:
        with state.lock:
            rows = as_rows(model, data)
            if not isinstance(rows, Instances):
                _learn_list(model, rows, weight)
                return
            if model.warns and position is None:  # A stream's chunk is only a part of the data.
                warn_of_small_weights(rows.weights)
            learn_table(state, rows, model.new_attributes == "add", weight, position)


def _learn_list(model: Any, rows: list[dict[str, Any]], weight: float) -> None:
    """Check all rows, then learn them one by one."""
    weights = [weight * getattr(row, "weight", 1.0) for row in rows]
    check = new_attributes.check_rows if model.new_attributes == "add" else ModelState.check_rows
    check(model._state, rows, weights)
    for row, own in zip(rows, weights, strict=True):
        if not model._state.take_plain_row(row, own):
            _learn_row(model, row, own)


def learn_table(
    state: ModelState,
    data: Instances,
    adds: bool,
    weight: float = 1.0,
    position: int | None = None,
    predict: bool = False,
) -> Floats:
    """Do as `ModelState.learn_table`, and change attributes where a loop over the rows would."""
    arrivals, rows = {}, len(data)
    if adds:
        data = new_attributes.completed(state.options, state.schema, data)
        if arrivals := new_attributes.arrivals_in(state, data, weight):
            state.encode(data, weight)  # A bad row is refused before anything is added.
    reviews = late_text.review_rows(state, data, weight, arrivals)
    if not arrivals and not reviews:
        return state.learn_table(data, weight, position, predict)
    if not predict and not state.memory.predicts_to_learn:  # Then an early start changes nothing.
        arrivals = {0: [each for row in sorted(arrivals) for each in arrivals[row]]}
    starts, parts = sorted({0, *arrivals, *reviews} - {rows} or {0}), []
    for start, stop in zip(starts, [*starts[1:], rows], strict=True):
        part, before = data if stop - start == rows else data[start:stop], None
        if new := arrivals.get(start):
            if predict and state.schema.classes:
                before = state.memory.scores(batch_scores, state.encode(part[:1])[0])[:, 0]
            state.add_attributes(new)
        reached = None if position is None else position - rows + stop
        parts.append(state.learn_table(part, weight, reached, predict))
        if before is not None:
            parts[-1][: len(before), 0] = before
        late_text.review(state, reviews.get(stop, ()))
    gaps = [[(0, len(parts[-1]) - len(part)), (0, 0)] for part in parts]
    return np.hstack(
        [np.pad(p, gap, constant_values=-np.inf) for p, gap in zip(parts, gaps, strict=True)]
    )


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
        adds = model.new_attributes == "add"
        return probabilities_of(learn_table(model._state, table, adds, 1.0, position, True)).T
