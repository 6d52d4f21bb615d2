"""`new_attributes="add"`: an attribute joins the model with the first row that teaches it a value.

Everything is checked before anything is added, so that a bad row changes nothing.
"""

from collections.abc import Mapping, Sequence
from typing import Any

import attrs
import numpy as np

from nbframe.arrays import known_values
from nbframe.classifier.encoding.checks import checked_number, checked_weight, unsupported
from nbframe.classifier.encoding.kinds import FLAG_LABELS, retyped_attribute
from nbframe.classifier.encoding.tables import has_class
from nbframe.classifier.options import Options
from nbframe.classifier.schema import NewLabel, Schema
from nbframe.classifier.state import ModelState
from nbframe.data import Attribute, Header, Instances
from nbframe.data.columns import flatten
from nbframe.data.conversion import convert_value
from nbframe.data.values import is_missing
from nbframe.errors import DataError
from nbframe.estimators.multinomial import MultinomialEstimator
from nbframe.estimators.support import is_restricted, outside

# Single rows


def known_part(state: ModelState, row: dict[str, Any]) -> dict[str, Any]:
    """Leave out the names that the model does not have yet."""
    if type(row) is dict and row.keys() <= state.encoder.allowed:
        return row
    known, fields = state.schema.attributes, flatten(row, state.schema.ignore)
    return {name: value for name, value in fields.items() if name in known}


def admit(state: ModelState, row: dict[str, Any], weight: float) -> dict[str, Any]:
    """Add a row's new attributes, and return the part of the row that can now be learned."""
    if type(row) is dict and row.keys() <= state.encoder.allowed:
        return row
    new: dict[str, Attribute] = {}
    state.check_labels(_check_row(state, row, weight, new, ""))
    if new:
        state.add_attributes(list(new.values()))
    return known_part(state, row)


def check_rows(state: ModelState, rows: Sequence[dict[str, Any]], weights: list[float]) -> None:
    """Raise the error that learning these rows would raise."""
    new: dict[str, Attribute] = {}
    labels: dict[NewLabel, None] = {}
    for index, (row, own) in enumerate(zip(rows, weights, strict=True)):
        labels |= dict.fromkeys(_check_row(state, row, own, new, f"row {index}"))
    state.check_labels(list(labels))


def _check_row(
    state: ModelState, row: Mapping[str, Any], weight: float, new: dict[str, Attribute], place: str
) -> list[NewLabel]:
    """Put the row's new attributes into `new`, and return its new labels for the old ones."""
    place, allowed = getattr(row, "place", None) or place, state.encoder.allowed
    fields = flatten(row, state.schema.ignore)
    packed = state.encoder.encode({n: v for n, v in fields.items() if n in allowed}, weight, place)
    if not checked_weight(weight) or np.frombuffer(packed.floats)[-2] < 0:
        return []
    try:
        for name in [name for name in fields if name not in allowed and state.schema.is_new(name)]:
            attribute = new.get(name) or _guessed(state.options, name, fields[name])
            if attribute and _is_value(state.options, attribute, fields[name]):
                new[name] = attribute
    except DataError as error:
        raise DataError(f"{place}: {error}" if place else str(error)) from None
    return packed.new_labels


def _guessed(options: Options, name: str, value: Any) -> Attribute | None:
    if is_missing(value):
        return None
    is_count = type(value) is int and abs(value) < 1 << 32  # A bag of words brings thousands.
    return _empty(options, Attribute(name) if is_count else Attribute.from_example(name, value))


def _empty(options: Options, guess: Attribute) -> Attribute:
    """Labels come in with their rows, except that a flag has both from the start."""
    attribute = retyped_attribute(options, guess, guessed=True)
    return (
        attribute if attribute.labels in ((), FLAG_LABELS) else attrs.evolve(attribute, labels=())
    )


def _is_value(options: Options, attribute: Attribute, value: Any) -> bool:
    """Tell a value from a missing one, or raise `DataError` if it cannot be learned."""
    if attribute.kind in ("nominal", "string"):
        return convert_value(attribute, value) is not None
    number, estimator = checked_number(attribute, value), options.estimator_for(attribute)
    if is_restricted(estimator.support) and outside(estimator.support, np.array([number]))[0]:
        raise DataError(unsupported(attribute.name, estimator, number))
    return number == number


# Tables


def empty_columns(data: Instances) -> list[int]:
    """List the columns that are numeric only because no row has a value in them."""
    first = data.matrix[:1]
    gaps = np.flatnonzero(np.isnan(first.toarray() if data.is_sparse else first)).tolist()
    numeric = [j for j in {*gaps, *data.columns} if data.header.attributes[j].kind == "numeric"]
    return sorted(j for j in numeric if np.isnan(data.column(j)).all())


def completed(options: Options, schema: Schema, data: Instances) -> Instances:
    """Give a table the attributes that it lacks, as missing."""
    header, matrix, columns = data.header, data.matrix, data.columns
    absent = [each.name for each in schema.in_use() if each.name not in header.positions]
    if not absent:
        return data
    old, width = len(header.attributes), len(header.attributes) + len(absent)
    gaps = list(range(old, width))
    if data.is_sparse:  # In a bag of words, 0 is the same as missing, and takes no room.
        matrix = type(matrix)((matrix.data, matrix.indices, matrix.indptr), (len(data), width))
        estimators = [options.estimator_for(schema.attributes[name]) for name in absent]
        gaps = [j for j in gaps if not isinstance(estimators[j - old], MultinomialEstimator)]
    columns = columns | dict.fromkeys(gaps, np.full(len(data), np.nan))
    attributes = [*header.attributes, *map(Attribute, absent)]
    header = Header(header.relation, attributes, header.class_index)
    return Instances(header, matrix, columns, data.weights, data.origin)


def check_table(state: ModelState, data: Instances) -> None:
    """Raise the error that learning this table would raise."""
    state.encode(completed(state.options, state.schema, data), 1.0)
    arrivals_in(state, data, 1.0)


def arrivals_in(state: ModelState, data: Instances, weight: float) -> dict[int, list[Attribute]]:
    """Check a table's new attributes, and group them by the first row that teaches each a value."""
    schema, arrivals = state.schema, dict[int, list[Attribute]]()
    names = list(filter(schema.is_new, data.header.names))
    if not names:
        return arrivals
    learned = has_class(schema, data, weight)
    for name in names:
        known = known_values(data.column(name))
        for row in np.flatnonzero(learned if known is None else learned & known)[:1].tolist():
            arrivals.setdefault(row, []).append(_empty(state.options, data.header.attribute(name)))
    if new := [each for own in arrivals.values() for each in own]:
        header = Header("new", [*new, Attribute(schema.class_name, "nominal")])
        ModelState(state.options, header).encode(data, weight)
    return arrivals
