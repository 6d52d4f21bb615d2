"""An attribute that began with a short value, such as "Thanks!", becomes text if sentences follow.

Its labels are judged as their number passes a few fixed sizes, so chunking has no effect.
"""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from nbframe.classifier.encoding.tables import has_class
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.state import ModelState
from nbframe.data import Attribute, Instances
from nbframe.data.label_index import labels_of
from nbframe.data.values import is_prose
from nbframe.estimators.statistics.base import Pairing
from nbframe.estimators.statistics.label_counts import LabelCounts
from nbframe.estimators.tables.array_table import ArrayTable
from nbframe.interrupts import uninterrupted

_SIZES = (6, 24, 96)


def are_sentences(labels: Sequence[str]) -> bool:
    """Tell whether most of these labels have three words or more."""
    return is_prose(labels, 1)


def review(state: ModelState, names: Iterable[str]) -> None:
    """Turn into text those of these attributes that have just proved to hold sentences."""
    for name in names:
        labels = state.schema.labels.get(name, ())
        if len(labels) in _SIZES and may_change(state, name) and are_sentences(list(labels)):
            _turn_into_text(state, name)


def may_change(state: ModelState, name: str) -> bool:
    """Tell an attribute that is nominal only because its first few values looked like labels."""
    schema = state.schema
    is_chosen = name == schema.class_name or name in state.options.estimators
    is_open = name in schema.labels and len(schema.labels[name]) <= _SIZES[-1]
    return is_open and not is_chosen and bool(schema.attributes[name].provisional)


def review_rows(
    state: ModelState,
    data: Instances,
    weight: float,
    arrivals: Mapping[int, Sequence[Attribute]],
) -> dict[int, list[str]]:
    """Say after how many rows of a table to review which attributes."""
    firsts: dict[str, list[int]] = {}
    if names := {name for name in state.schema.labels if may_change(state, name)}:
        for label in state.encode(data, weight)[1]:
            if label.name in names:
                firsts.setdefault(label.name, []).append(label.row)
    new = [each for own in arrivals.values() for each in own if each.kind == "nominal"]
    for name in [each.name for each in new if each.provisional]:
        codes = labels_of(data, data.header.positions[name])[1]
        rows = np.flatnonzero(has_class(state.schema, data, weight) & (codes == codes))
        firsts[name] = np.sort(rows[np.unique(codes[rows], return_index=True)[1]]).tolist()
    reviews: dict[int, list[str]] = {}
    for name, own in firsts.items():
        known = len(state.schema.labels.get(name, ()))
        for size in _SIZES:
            if known < size <= known + len(own):
                reviews.setdefault(own[size - known - 1] + 1, []).append(name)
    return reviews


@uninterrupted
def _turn_into_text(state: ModelState, name: str) -> None:
    """Lay the tables out again, and learn each label as a text, with its weight in each class."""
    statistics = getattr(state.matrix.find(name)[0], "statistics", None)
    texts = [table for table in state.matrix.tables if table.attributes[0].kind == "string"]
    if not isinstance(statistics, LabelCounts) or not all(isinstance(t, ArrayTable) for t in texts):
        return  # A plug-in's own objects cannot be taken apart.
    header, templates = state.schema.header, state.templates
    templates.pop(name, None)
    header = header.replace({header.positions[name]: Attribute(name, "string")})
    twin = ModelState(state.options, header, templates)
    for old, new in zip(state.memory.matrices, twin.memory.matrices, strict=True):
        _move_cells(old, new, name, list(state.schema.labels[name]))
    state.schema = twin.schema
    state.add_attributes([])  # It renews all that depends on the attributes.


def _move_cells(old: Matrix, new: Matrix, name: str, labels: list[str]) -> None:
    classes, tables = np.arange(len(old.classes)), list(new.tables)
    for index, table in enumerate(new.tables):
        table.owner = old.owner
        names = [attribute.name for attribute in table.attributes]
        if kept := [place for place, other in enumerate(names) if other != name]:
            source = old.find(names[kept[0]])[0]
            if names == [attribute.name for attribute in source.attributes]:
                tables[index] = source
                continue
            theirs = np.array([old.find(names[place])[1] for place in kept])
            table.merge(source, Pairing(theirs, np.array(kept), classes, classes, {}))
    (source, their_place), (target, place) = old.find(name), new.find(name)
    counts = source.statistics.counts_of(their_place)  # type: ignore[attr-defined]
    for class_index, label in np.argwhere(counts > 0).tolist():
        values = np.full(len(target.attributes), None)
        values[place] = labels[label]
        target.learn_row(values, class_index, float(counts[class_index, label]))
    old.set_tables(tables)
