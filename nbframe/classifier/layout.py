"""Which estimator each attribute gets, worked out by kind, so that width costs next to nothing."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

import numpy as np

from nbframe.arrays import Indexes
from nbframe.classifier.options import Options
from nbframe.data import Header
from nbframe.data.attribute import KINDS
from nbframe.estimators.base import Estimator, has_method, specialised
from nbframe.estimators.tables.batches import groups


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
    singled = {header.positions[name] for name in named if name in header.positions}
    templates = {}
    for kind in range(len(KINDS)):
        if len(positions := np.flatnonzero(choices == kind)):
            templates[kind] = options.estimator_for_kind(header.attributes[positions[0]])
            if has_method(templates[kind], "for_attribute"):
                singled.update(positions.tolist())
    for choice, position in enumerate(singled, len(KINDS)):
        attribute, choices[position] = header.attributes[position], choice
        if (template := given.get(attribute.name)) is None:
            template = specialised(options.estimator_for(attribute), "for_attribute", attribute)
        templates[choice] = template
    found = [Group(templates[choice - 1], at) for choice, at in groups(choices + 1) if choice]
    return sorted(found, key=lambda group: group.positions[0])
