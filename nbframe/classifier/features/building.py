"""Building a model from a header, a table, or a stream of one or more files."""

from typing import Any

import numpy as np

from nbframe.arrays import Floats, known_values
from nbframe.classifier.encoding.kinds import retyped, retyped_header
from nbframe.classifier.encoding.tables import in_terms_of
from nbframe.classifier.features import new_attributes, updating
from nbframe.classifier.features.attribute_weights import learn_weights
from nbframe.classifier.features.costs import require_known_classes
from nbframe.classifier.learning.memory_choice import starting_header
from nbframe.classifier.options import Options
from nbframe.classifier.schema import Schema
from nbframe.classifier.scoring import FLOOR
from nbframe.classifier.state import ModelState
from nbframe.data import Attribute, Header, Instances, Stream
from nbframe.data.label_index import labels_of
from nbframe.data.streaming import feed, learn_stream
from nbframe.data.values import find_label
from nbframe.errors import DataError, listed, shown
from nbframe.estimators.base import Estimator, call_hook_on_copy
from nbframe.estimators.support import LARGEST


def build(model: Any, data: Instances | Stream | Header, by_row: bool) -> None:
    """Give a model a new state. With `by_row`, each row goes through its `update_classifier`."""
    header = data if isinstance(data, Header) else data.header
    may_grow = header is data or getattr(data, "fields_vary", False)
    model.options.check_names(header, complete=not may_grow)
    before = vars(model).get("_state")
    try:
        if isinstance(data, Header):
            model._state = _from_header(model.options, data)
        elif isinstance(data, Stream) and not (by_row or model.options.needs_all_rows(header)):
            _from_stream(model, data)
        else:
            _from_all_rows(model, data, by_row)
    except BaseException:
        # A stream stops at a whole row, and what was learned stays. Otherwise the old model stays.
        if not (isinstance(data, Stream) and model.is_built and model.class_distribution.weight):
            vars(model).pop("_state", None)
            vars(model).update({} if before is None else {"_state": before})
        raise


def check_rows(model: Any, data: Instances) -> None:
    """Raise the error that building from this table would raise for its names or values."""
    model.options.check_names(data.header, complete=True)
    _empty_state(model.options, data.header).encode(data, 1.0)


def state_from_table(options: Options, data: Instances) -> ModelState:
    """Return a state that has learned these rows, without fitting any attribute weights."""
    templates, data = {}, retyped(options, data)
    header = data.header
    if options.new_attributes == "add" and (empty := set(new_attributes.empty_columns(data))):
        # Their kinds are unknown, so they are added with their first values.
        kept = [each for j, each in enumerate(header.attributes) if j not in empty]
        header = Header(header.relation, kept, header.class_attribute)
    if readers := options.column_readers(header):
        classes = labels_of(data, data.header.class_index or 0)[1]
        for each in readers:
            templates[each.name] = _from_column(options.estimator_for(each), each, data, classes)
    state = ModelState(options, starting_header(options, header), templates)
    state.learn_table(data)
    return state


def _from_header(options: Options, header: Header) -> ModelState:
    if options.attribute_weights == "learn":
        raise DataError(
            "attribute_weights='learn' needs training rows, and a bare header has none. "
            "Build the model from data; it can be updated afterwards."
        )
    return _empty_state(options, header)


def _empty_state(options: Options, header: Header) -> ModelState:
    return ModelState(options, starting_header(options, retyped_header(options, header)))


def _from_stream(model: Any, stream: Stream) -> None:
    state = model._state = _empty_state(model.options, stream.header)
    is_first, width = True, len(stream.header.names)

    def learn(chunk: Instances, position: int) -> None:
        nonlocal is_first
        with state.lock:
            # The first file decides the attributes, even if some come late in it.
            has_grown = len(chunk.header.names) > width and len(stream.headers) == 1
            adds = has_grown or model.new_attributes == "add"
            updating.learn_table(state, chunk, adds, position=position)
        if is_first:
            is_first = False
            model.warn_about(chunk)

    learn_stream(stream, learn, state)
    # Labels that no row has used are added too, as they are for a table.
    model.declare(*stream.headers)
    require_known_classes(model.costs, model.classes)


def _from_all_rows(model: Any, data: Instances | Stream, by_row: bool) -> None:
    options = model.options
    table = retyped(options, _read_all(options, data) if isinstance(data, Stream) else data)
    state = state_from_table(options, table)
    if isinstance(options.priors, dict):
        classes = state.schema.classes
        if unknown := [label for label in options.priors if find_label(classes, label) is None]:
            name = shown(state.schema.class_name)
            raise DataError(f"priors names {listed(unknown)}, but {name} has {listed(classes)}.")
    require_known_classes(model.costs, tuple(state.schema.classes))
    if options.attribute_weights == "learn":
        state.set_attribute_weights(learn_weights(state, state_from_table, table), FLOOR)
    model.warn_about(table)
    position = data.position if isinstance(data, Stream) else 0
    if by_row:
        model._state = state.blank()
        model.update_classifier(table)
        model.stream_position = position
    else:
        state.stream_position, model._state = position, state


def _read_all(options: Options, stream: Stream) -> Instances:
    """Join a stream's chunks. Each is checked first, while its file and lines are known."""
    empty = _empty_state(options, stream.header)

    def checked(chunk: Instances, position: int) -> Instances:
        empty.encode(_completed(options, empty.schema, chunk), 1.0)
        return chunk

    with stream:
        chunks = list(feed(stream, checked))
    first, *others = stream.headers
    if not others:
        return Instances.concatenate(first, chunks)
    schema = Schema(first, options.ignore)
    for header in others:
        if options.new_attributes == "add":
            new = [each for each in header.attributes if schema.is_new(each.name)]
            schema.add_attributes(Header("new", new, None))
        schema.declare(header)
    tables = [in_terms_of(schema, new_attributes.completed(options, schema, c)) for c in chunks]
    return Instances.concatenate(schema.header, tables)


def _completed(options: Options, schema: Schema, data: Instances) -> Instances:
    adds = options.new_attributes == "add"
    return new_attributes.completed(options, schema, data) if adds else data


def _from_column(
    estimator: Estimator, attribute: Attribute, data: Instances, classes: Floats
) -> Estimator:
    values = data.column(attribute.name)
    kept = (classes == classes) & (data.weights > 0)
    if not attribute.holds_objects:
        kept &= np.abs(values) <= LARGEST  # Learning refuses a larger one, and names its row.
    elif (known := known_values(values)) is not None:
        kept &= known
    values = values[kept].astype(np.intp) if attribute.kind == "nominal" else values[kept]
    estimator = call_hook_on_copy(estimator, "for_attribute", attribute)
    return call_hook_on_copy(
        estimator, "for_column", values, classes[kept].astype(np.intp), data.weights[kept]
    )
