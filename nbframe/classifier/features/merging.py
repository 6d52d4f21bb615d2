"""Merge one model into another, and unlearn rows."""

import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from nbframe.arrays import Indexes
from nbframe.classifier import word_limit
from nbframe.classifier.state import ModelState
from nbframe.data import Stream
from nbframe.errors import DataError, listed, shown
from nbframe.estimators.base import has_method
from nbframe.estimators.serialization import same_state
from nbframe.estimators.statistics.base import Pairing
from nbframe.estimators.statistics.unlearning import UnlearnError
from nbframe.estimators.tables.array_table import ArrayTable
from nbframe.estimators.tables.table import Table
from nbframe.interrupts import uninterrupted


def merge(model: Any, other: Any) -> None:
    """Implement `NaiveBayes.merge`."""
    if type(other) is not type(model):
        kinds = [f"{type(each).__module__}.{type(each).__name__}" for each in (model, other)]
        raise DataError(f"the models cannot merge: they are a {' and a '.join(kinds)}.")
    ours, theirs = model._state, other._state
    # Lock in a fixed order, so that a.merge(b) and b.merge(a) in two threads cannot deadlock.
    first, second = sorted([ours, theirs], key=id)
    with first.lock, second.lock:
        _add(ours, copy.deepcopy(theirs) if ours is theirs else theirs)


def unlearn(model: Any, data: Any, weight: float) -> None:
    """Implement `NaiveBayes.unlearn`: an empty copy learns the rows, and is subtracted."""
    with (state := model._state).lock:
        require_mergeable(state, "unlearning", "merge", "scale")
    removed = model.blank()
    data = data.read() if isinstance(data, Stream) else data
    # A subclass's own method need not take a weight.
    removed.update_classifier(data, *([] if weight == 1 else [weight]))
    with state.lock:
        _subtract(state, removed._state)


def require_mergeable(state: ModelState, job: str, *methods: str) -> None:
    """Refuse a model that depends on the order of its rows, or lacks these methods."""
    if state.options.half_life:
        raise DataError(
            f"{job} is impossible in a model that forgets (half_life="
            f"{shown(state.options.half_life)}): a row's weight depends on when it came."
        )
    if state.options.attribute_weights == "online":
        raise DataError(
            f"{job} is impossible with attribute_weights='online': the weights depend on the "
            "order of the rows. Use 'learn' or fixed weights, or train one model on all rows."
        )
    for table in state.matrix.tables:
        for method in methods:
            table.require(method, f"{job} attribute {shown(table.attributes[0].name)}")


@uninterrupted
def _add(ours: ModelState, theirs: ModelState) -> None:
    for state in (ours, theirs):
        require_mergeable(state, "merging", "merge")
    _require_same_settings(ours, theirs)
    header = theirs.schema.header
    label_indexes, new = ours.schema.match_labels(header)
    for name, indexes in label_indexes.items():
        if name in ours.matrix.places and indexes != list(range(len(indexes))):
            job = f"merging attribute {shown(name)}, whose labels are in another order,"
            ours.matrix.find(name)[0].require("renumber", job)
    ours.check_labels(new)
    known = ours.schema.attributes.keys() | theirs.schema.ignore
    if missing := [each for each in header.attributes if each.name not in known]:
        ours.add_attributes(missing, theirs.templates)
    ours.add_labels(new)
    # Adding can fail only in a plug-in's own merge(), or at the limit on word counts.
    can_fail = not all(isinstance(table, ArrayTable) for table in ours.matrix.tables)
    can_fail |= not word_limit.has_room([ours.matrix, theirs.matrix])
    with _undone_on_error(ours.matrix.all_tables if can_fail else []):
        _add_cells(ours, theirs, label_indexes)
        word_limit.check_size(ours.matrix)


@uninterrupted
def _subtract(ours: ModelState, theirs: ModelState) -> None:
    for name, labels in theirs.schema.labels.items():
        known = ours.schema.labels[name]
        if unknown := [label for label in labels if label not in known]:
            raise DataError(
                f"cannot unlearn: the model never learned {listed(unknown)} for {shown(name)}."
            )
    theirs.matrix.scale(-1.0)
    with _undone_on_error(ours.matrix.all_tables):
        _add_cells(ours, theirs, {})


@contextmanager
def _undone_on_error(tables: list[Table]) -> Iterator[None]:
    saved = [copy.deepcopy(table.get_state()) for table in tables]
    try:
        yield
    except BaseException:
        for table, state in zip(tables, saved, strict=True):
            table.set_state(state)
        raise


def _add_cells(
    ours: ModelState, theirs: ModelState, label_indexes: Mapping[str, Sequence[int]]
) -> None:
    def indexes_of(name: str) -> Indexes:
        return np.array(label_indexes.get(name, range(len(theirs.schema.labels[name]))), np.intp)

    zero, classes = np.zeros(1, np.intp), indexes_of(ours.schema.class_name)
    class_pairing = Pairing(zero, zero, zero, zero, {0: classes})
    work: list[tuple[Table, Table, Pairing]]
    work = [(ours.matrix.class_table, theirs.matrix.class_table, class_pairing)]
    for source in theirs.matrix.tables:
        names = [attribute.name for attribute in source.attributes]
        tables, places = np.array([ours.matrix.places[name] for name in names]).T
        nominal = source.attributes[0].kind == "nominal"
        labels = dict(enumerate(map(indexes_of, names))) if nominal else {}
        for index in set(tables.tolist()):
            own = np.flatnonzero(tables == index)
            pairing = Pairing(own, places[own], np.arange(len(classes)), classes, labels)
            work.append((ours.matrix.tables[index], source, pairing))
    for target, table, pairing in work:
        try:
            target.merge(table, pairing)
        except UnlearnError as error:
            name = shown(target.attributes[error.attribute].name)
            raise DataError(f"cannot unlearn: attribute {name} {error}.") from None


def _require_same_settings(ours: ModelState, theirs: ModelState) -> None:
    def differ(what: str, own: object, other: object) -> DataError:
        return DataError(f"the models cannot merge: they differ in {what}, {own} against {other}.")

    settings: dict[str, Callable[[ModelState], object]] = {
        "the class": lambda state: state.schema.class_name,
        "priors": lambda state: state.options.priors,
        "ignore": lambda state: sorted(set(state.options.ignore)),
        "attribute_weights": lambda state: (
            {name: weight for name, weight in state.attribute_weights.items() if weight != 1},
            state.matrix.floor,
        ),
    }
    for what, read in settings.items():
        if read(ours) != read(theirs):
            raise differ(what, shown(read(ours)), shown(read(theirs)))
    checked, templates = set(), [ours.templates, theirs.templates]
    for other in theirs.schema.in_use():
        own = ours.schema.attributes.get(other.name, other)
        if own.kind != other.kind:
            raise differ(f"the kind of attribute {shown(own.name)}", own.kind, other.kind)
        pair = [ours.options.estimator_for(own), theirs.options.estimator_for(other)]
        if has_method(pair[0], "for_column") and same_state(*pair) and own is not other:
            pair = [each.get(own.name, pair[0]) for each in templates]
        if (key := (id(pair[0]), id(pair[1]))) not in checked and not same_state(*pair):
            raise differ(f"the estimator of attribute {shown(own.name)}", *map(repr, pair))
        checked.add(key)
