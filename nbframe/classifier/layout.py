"""Which estimator and which table each attribute gets. It works by kind, so width costs little."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from nbframe.arrays import Indexes, groups
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.options import Options
from nbframe.data import Attribute, Header
from nbframe.data.attribute import KINDS
from nbframe.errors import DataError, shown
from nbframe.estimators.base import Estimator, has_method, specialised
from nbframe.estimators.dry_run import dry_run
from nbframe.estimators.table_choice import can_share_table, make_table
from nbframe.estimators.tables.table import Table


class Group(NamedTuple):
    """The positions in a header of attributes of one kind, whose cells start as `template`."""

    template: Estimator
    positions: Indexes


def grouped(
    options: Options, header: Header, skipped: Collection[str], given: Mapping[str, Estimator]
) -> list[Group]:
    """Group the attributes that are not skipped, in order. `given` templates stay as they are."""
    choices = header.kinds.copy()
    choices[[header.positions[name] for name in skipped if name in header.positions]] = -1
    named = {*given, *options.estimators} - {*skipped}
    alone = {header.positions[name] for name in named if name in header.positions}
    choices[list(alone)] = -1
    templates = {}
    for kind in range(len(KINDS)):
        if len(positions := np.flatnonzero(choices == kind)):
            templates[kind] = options.estimator_for_kind(header.attributes[positions[0]])
            if has_method(templates[kind], "for_attribute"):
                alone.update(positions.tolist())
    for choice, position in enumerate(alone, len(KINDS)):
        attribute, choices[position] = header.attributes[position], choice
        if (template := given.get(attribute.name)) is None:
            template = specialised(options.estimator_for(attribute), "for_attribute", attribute)
        templates[choice] = template
    found = [Group(templates[choice - 1], at) for choice, at in groups(choices + 1) if choice]
    return sorted(found, key=lambda group: group.positions[0])


def add_to_matrix(matrix: Matrix, added: Header, offset: int, groups: Sequence[Group]) -> None:
    """Give attributes rows of empty cells, or change nothing if one of them cannot have cells.

    In the model's header, their positions start at `offset`.
    """
    tables = [(table, _storage(table.attributes[0])) for table in matrix.tables]
    members: dict[Table, list[Group]] = {}
    for group in groups:
        first = added.attributes[group.positions[0]]
        for table, kind in tables:
            if kind == _storage(first) and can_share_table(table.estimator, group.template):
                break
        else:
            tables.append((table := _new_table(matrix, first, group.template), _storage(first)))
        members.setdefault(table, []).append(group)
    for table, own in members.items():
        positions = np.concatenate([group.positions for group in own])
        templates = np.fromiter((group.template for group in own), object)
        templates = templates.repeat([len(group.positions) for group in own])
        order = positions.argsort(kind="stable")
        attributes = list(map(added.attributes.__getitem__, positions[order].tolist()))
        table.positions = np.append(table.positions, offset + positions[order])
        table.grow(attributes, templates[order].tolist(), matrix.classes[len(table.classes) :])
    matrix.set_tables([table for table, _ in tables])


def _new_table(matrix: Matrix, attribute: Attribute, template: Estimator) -> Table:
    dry_run(table := make_table(template))
    if attribute.kind == "relational" or not table.takes(attribute):
        hint = " For whole numbers, use binned(width=1)." if template.support == "label" else ""
        raise DataError(
            f"attribute {shown(attribute.name)} is {attribute.kind}, which "
            f"{type(template).__name__} cannot learn. Give it another estimator.{hint}"
        )
    matrix.adopt(table)
    return table


def _storage(attribute: Attribute) -> str:
    return "numeric" if attribute.kind == "date" else attribute.kind
