"""Adding one model's rows to another, and taking rows back."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import numpy as np

from nbframe.arrays import Indexes
from nbframe.classifier.learner import Learner
from nbframe.errors import DataError, listed, shown
from nbframe.estimators.base import has_method
from nbframe.estimators.registry import estimator_text
from nbframe.estimators.state import same_state
from nbframe.estimators.tables.counts import UnlearnError
from nbframe.estimators.tables.table import Pairing, Table


def require_mergeable(learner: Learner, job: str, *methods: str) -> None:
    """Refuse a model that forgets, or whose estimators lack these methods."""
    if learner.options.half_life:
        raise DataError(
            f"{job} is impossible in a model that forgets (half_life="
            f"{shown(learner.options.half_life)}): a row's weight depends on when it came."
        )
    for table in learner.matrix.tables:
        for method in methods:
            table.require(method, f"{job} attribute {shown(table.attributes[0].name)}")


def merge(ours: Learner, theirs: Learner) -> None:
    """Add `theirs`, which no other thread uses, by attribute name and label text."""
    for learner in (ours, theirs):
        require_mergeable(learner, "merging", "merge")
    _require_same_settings(ours, theirs)
    new: dict[str, list[str]] = {}
    label_indexes = {}
    for name in ours.schema.labels.keys() & theirs.schema.labels.keys():
        added: list[str] = []
        indexes = ours.schema.labels[name].indexes_with(theirs.schema.labels[name], added)
        label_indexes[name] = np.array(indexes, np.intp)
        if added:
            new[name] = added
        if name in ours.matrix.places and indexes != list(range(len(indexes))):
            job = f"merging attribute {shown(name)}, whose labels are in another order,"
            ours.matrix.tables[ours.matrix.places[name][0]].require("renumber", job)
    ours.check_labels(new)
    missing = [
        each for each in theirs.schema.header.attributes if each.name not in ours.schema.attributes
    ]
    if missing:
        ours.add_attributes(missing, theirs.templates)
    ours.add_labels(new)
    # Adding can fail only in a plug-in's own code.
    fallible = not all(table.can_wait for table in ours.matrix.tables)
    with _undone_on_error(ours.matrix.all_tables if fallible else []):
        _add_cells(ours, theirs, label_indexes)


def subtract(ours: Learner, theirs: Learner) -> None:
    """Take back what a blank copy of `ours` has learned, or change nothing."""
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


def _add_cells(ours: Learner, theirs: Learner, label_indexes: dict[str, Indexes]) -> None:
    def indexes_of(name: str) -> Indexes:
        return label_indexes.get(name, np.arange(len(theirs.schema.labels[name])))

    only, classes = np.zeros(1, np.intp), indexes_of(ours.schema.class_name)
    work = [
        (
            ours.matrix.class_table,
            theirs.matrix.class_table,
            Pairing(only, only, only, only, {0: classes}),
        )
    ]
    for source in theirs.matrix.tables:
        names = [attribute.name for attribute in source.attributes]
        tables, places = np.array([ours.matrix.places[name] for name in names]).T
        nominal = source.attributes[0].kind == "nominal"
        labels = dict(enumerate(map(indexes_of, names))) if nominal else {}
        for index in set(tables.tolist()):
            own = np.flatnonzero(tables == index)
            pairing = Pairing(own, places[own], np.arange(len(classes)), classes, labels)
            work.append((ours.matrix.tables[index], source, pairing))  # type: ignore[arg-type]
    for target, table, pairing in work:
        try:
            target.merge(table, pairing)
        except UnlearnError as error:
            name = shown(target.attributes[error.attribute].name)
            raise DataError(f"cannot unlearn: attribute {name} {error}.") from None


def _require_same_settings(ours: Learner, theirs: Learner) -> None:
    def differ(what: str, own: object, other: object) -> DataError:
        return DataError(f"the models cannot merge: they differ in {what}, {own} against {other}.")

    settings: dict[str, Callable[[Learner], object]] = {
        "the class": lambda learner: learner.schema.class_name,
        "priors": lambda learner: learner.options.priors,
        "ignore": lambda learner: sorted(learner.schema.ignore),
        "attribute_weights": lambda learner: (
            {name: weight for name, weight in learner.attribute_weights.items() if weight != 1},
            learner.matrix.floor,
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
            raise differ(
                f"the estimator of attribute {shown(own.name)}", *map(estimator_text, pair)
            )
        checked.add(key)
