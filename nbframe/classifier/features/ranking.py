"""Rank attributes by how much information each one alone gives about the class."""

import numpy as np

from nbframe.arrays import TILE, Floats, Indexes, row_blocks
from nbframe.classifier.features.attribute_weights import floored_terms, held_out_terms, sample_size
from nbframe.classifier.features.building import state_from_table
from nbframe.classifier.state import ModelState
from nbframe.data import Instances
from nbframe.data.label_index import actual_classes

# Each attribute is scored at its best temperature, so an overconfident one is not ranked too low.
_TEMPERATURES = (1.0, 0.5, 0.2)


def rank_attributes(state: ModelState, data: Instances, learned: bool) -> list[tuple[str, float]]:
    """Implement `NaiveBayes.rank_attributes`."""
    names, most = sample_size(state, data)
    if not names:
        return []
    if learned:
        held_out = held_out_terms(state, state_from_table, data, names, most)
        if held_out is None:
            return [(name, 0.0) for name in names]
        terms, _, classes, weights = held_out
    else:
        known = tuple(state.schema.classes)
        actual = actual_classes(data, state.schema.class_name, known)[0]
        rows = np.flatnonzero((actual >= 0) & (actual < len(known)))
        rows = np.random.default_rng(0).permutation(rows[data.weights[rows] > 0])[:most]
        terms = floored_terms(state, data[rows], names)
        classes, weights = actual[rows], data.weights[rows]
    shares = _entropy_removed(terms[: len(names)], classes, weights).tolist()
    return sorted(zip(names, shares, strict=True), key=lambda pair: -pair[1])


def _entropy_removed(terms: Floats, classes: Indexes, weights: Floats) -> Floats:
    removed = np.zeros(len(terms))
    if len(np.unique(classes)) < 2:
        return removed
    weights = weights / weights.sum()
    prior = np.bincount(classes, weights, terms.shape[1])
    entropy = -weights @ np.log(prior[classes])
    for span in row_blocks(len(terms), TILE // terms[0].size):
        of_truth = terms[span, classes, np.arange(len(classes))]
        for temperature in _TEMPERATURES:
            gains = temperature * of_truth - np.log(prior @ np.exp(temperature * terms[span]))
            removed[span] = np.maximum(removed[span], gains @ weights / entropy)
    return removed
