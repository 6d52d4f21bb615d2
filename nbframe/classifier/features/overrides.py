"""Obeying a subclass that overrides a method for one row, also when it is given many rows."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from nbframe.arrays import Floats
from nbframe.classifier.encoding.inputs import as_rows, is_row
from nbframe.data import Instances, Stream
from nbframe.data.streaming import learn_stream
from nbframe.errors import DataError, RowError
from nbframe.interrupts import uninterrupted


def given_single_rows(update: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap an override of `update_classifier`, so that it is called once for each row."""
    if getattr(update, "takes_many_rows", False):
        return update
    update_one = uninterrupted(update)

    @wraps(update)
    def update_classifier(model: Any, data: Any, *arguments: Any, **options: Any) -> Any:
        if is_row(data):
            return update_one(model, data, *arguments, **options)

        @uninterrupted
        def learn(chunk: Instances, position: int) -> None:
            try:
                update(model, chunk[0], *arguments, **options)
            except DataError as error:
                raise RowError(str(error)) from None
            model.stream_position = position

        if isinstance(data, Stream):
            learn_stream(data, learn, model, every=1)
        else:
            for row in as_rows(model, data):
                update_one(model, row, *arguments, **options)
        return model

    update_classifier.takes_many_rows = True  # type: ignore[attr-defined]
    return update_classifier


def distributions_row_by_row(model: Any, data: Any, log: bool) -> Floats:
    """Implement `distributions_for_instances` by the method for one row."""
    rows = []
    for index, row in enumerate(data):
        try:
            rows.append(model.distribution_for_instance(row))
        except DataError as error:
            place = "" if getattr(row, "place", None) else f"row {index}: "
            raise RowError(f"{place}{error}", index) from None
    answers = np.array(rows).reshape(len(rows), len(model.classes))
    with np.errstate(divide="ignore"):
        return np.log(answers) if log else answers


def predict_then_learn_row_by_row(model: Any, data: Instances, position: int | None) -> Floats:
    """Implement `test_then_train` by the methods for one row."""
    answers = []

    @uninterrupted
    def step(row: Any) -> None:
        answers.append(model.distribution_for_instance(row))
        model.update_classifier(row)
        if position is not None:
            model.stream_position = position - len(data) + len(answers)

    for row in data:
        step(row)
    probabilities = np.zeros((len(data), len(model.classes)))
    for own, answer in zip(probabilities, answers, strict=True):
        own[: len(answer)] = answer
    return probabilities
