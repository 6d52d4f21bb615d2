"""Making a learner from a whole table, for the settings that need to see it first."""

import numpy as np

from nbframe.arrays import Floats
from nbframe.classifier.binding import labels_of
from nbframe.classifier.learner import Learner
from nbframe.classifier.options import Options
from nbframe.classifier.schema import Schema
from nbframe.classifier.weights import FLOOR, learn_weights
from nbframe.data import Attribute, Header, Instances
from nbframe.data.values import find_label
from nbframe.errors import DataError, listed, shown
from nbframe.estimators.base import Estimator, has_method, specialised
from nbframe.estimators.support import LARGEST
from nbframe.estimators.tables.batches import known_values


def needs_table(options: Options, header: Header) -> bool:
    """Tell whether a build from rows must see them all before it learns any."""
    return options.attribute_weights == "learn" or bool(_column_readers(options, header))


def build_from_table(options: Options, data: Instances) -> Learner:
    """Return a learner that has learned these rows."""
    learner = _trained(options, data)
    if isinstance(options.priors, dict):
        classes = learner.schema.classes
        if unknown := [label for label in options.priors if find_label(classes, label) is None]:
            name = shown(learner.schema.class_name)
            raise DataError(f"priors names {listed(unknown)}, but {name} has {listed(classes)}.")
    if options.attribute_weights == "learn":
        learner.weigh(learn_weights(learner, _trained, data), FLOOR)
    return learner


def _trained(options: Options, data: Instances) -> Learner:
    templates = {}
    if readers := _column_readers(options, data.header):
        classes = labels_of(data, data.header.class_index or 0)[1]
        for each in readers:
            templates[each.name] = _from_column(options.estimator_for(each), each, data, classes)
    learner = Learner(options, data.header, templates)
    learner.learn_table(data)
    return learner


def _column_readers(options: Options, header: Header) -> list[Attribute]:
    estimators = [options.numeric, options.nominal, options.string, *options.estimators.values()]
    if not any(has_method(estimator, "for_column") for estimator in estimators):
        return []
    used = Schema(header, options.ignore).in_use()
    return [each for each in used if has_method(options.estimator_for(each), "for_column")]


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
    estimator = specialised(estimator, "for_attribute", attribute)
    return specialised(
        estimator, "for_column", values, classes[kept].astype(np.intp), data.weights[kept]
    )
