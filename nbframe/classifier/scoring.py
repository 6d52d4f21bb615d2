"""From a matrix's log terms to class probabilities, by the rules that keep them finite.

Scores are log probabilities up to a constant: classes first, then rows if there are several.
"""

import numpy as np

from nbframe.arrays import (
    Array,
    Floats,
    Indexes,
    Mask,
    Sparse,
    class_max,
    class_sum,
    everywhere,
    row_blocks,
)
from nbframe.classifier.coded import Coded, DensePart, SparsePart, sparse_blocks
from nbframe.classifier.matrix import Matrix
from nbframe.estimators.tables.counts import NEGLIGIBLE
from nbframe.estimators.tables.table import TILE, Table

# Past this size, a sum of logs has lost digits that other attributes' evidence needs.
SOUND = 1e6
# Scores this close are a tie, which the order of summing must not settle.
_TIE = np.array(-1e-11)

quietly = np.errstate(divide="ignore", over="ignore", invalid="ignore")


def present_classes(weights: Floats) -> Mask | None:
    """Mark the classes that have rows, or return None if all do. With no rows, all count."""
    if everywhere(weights > NEGLIGIBLE):
        return None
    present: Mask = weights > NEGLIGIBLE
    return present | ~present.any(axis=0)


def _for_classes(figures: Array, array: Floats) -> Array:
    """Shape figures by class, or by class and row, to broadcast with an array."""
    return figures.reshape(len(figures), *[1] * (array.ndim - figures.ndim), *figures.shape[1:])


def _best(scores: Floats, present: Mask | None) -> Floats:
    if present is not None:
        scores = np.where(_for_classes(present, scores), scores, -np.inf)
    return class_max(scores)


def weighed(terms: Floats, exponents: Floats, floor: float | None, present: Mask | None) -> Floats:
    """Take each term relative to its best class's, raise it to the floor, and apply its weight.

    An attribute that rules out every class comes out as 0, and so does a class without rows.
    """
    best = _best(terms, present)
    relative = terms - best
    if floor is not None:
        np.maximum(relative, -floor, out=relative)
    relative *= exponents
    speaks = (best > -np.inf) & (exponents > 0)
    if present is not None:
        speaks = speaks & _for_classes(present, terms)
    return relative if speaks.all() else np.where(speaks, relative, 0.0)


def is_sound(sums: Floats | None, present: Mask | None) -> bool:
    """Tell whether plain sums of terms need none of the care that `weighed` takes."""
    return sums is not None and everywhere(abs(_best(sums, present)) < SOUND)


def summed(terms: Floats, exponents: Floats, floor: float | None, present: Mask | None) -> Floats:
    """Sum terms, classes by attributes by rows, over the attributes."""
    sums: Floats = exponents @ terms
    if floor is not None or not is_sound(sums, present):
        sums = weighed(terms, exponents[:, None], floor, present).sum(axis=1)
    return sums


def log_prior(matrix: Matrix, weights: Floats) -> Floats:
    """Return the scores that evidence is added to, given the classes' weights."""
    logs: Floats = np.log(matrix.class_table.shares(weights))
    return logs


def settled(scores: Floats, matrix: Matrix, weights: Floats, present: Mask | None) -> Floats:
    """Shift the best class's score to 0, mostly in place, and apply the rules for odd cases."""
    best = _best(scores, present)
    if not everywhere(best > -np.inf):  # Together, the attributes rule out every class.
        prior = _for_classes(log_prior(matrix, weights), scores)
        # So may given priors, if they are 0 for every class that has rows.
        prior = np.where(_best(prior, present) > -np.inf, prior, 0.0)
        scores = np.where(best > -np.inf, scores, prior)
        best = _best(scores, present)
    scores -= best
    scores *= scores <= _TIE
    if present is None:
        return scores
    return np.where(_for_classes(present, scores), scores, -np.log(weights.sum(axis=0) + 2))


def normalised(scores: Floats, log: bool) -> Floats:
    """Turn settled scores into probabilities or their logarithms, in place."""
    if log:
        # log1p keeps the order of winners whose probabilities all round to 1.
        others = np.where(scores < 0, np.exp(scores), 0.0).sum(axis=0)
        scores -= np.log1p(others + ((scores == 0).sum(axis=0) - 1))
        return scores
    np.exp(scores, out=scores)
    scores /= class_sum(scores)
    return scores


@quietly
def row_scores(matrix: Matrix, values: list[Array]) -> Floats:
    """Score one row, given as each table's values."""
    weights = matrix.class_table.class_weights()
    present, scores = present_classes(weights), log_prior(matrix, weights)
    for index, table in enumerate(matrix.tables):
        terms, exponents = table.log_terms(table.indexes, values[index]), matrix.exponents[index]
        if matrix.floor is not None or not is_sound(sums := terms.dot(exponents), present):
            sums = weighed(terms, exponents, matrix.floor, present).sum(axis=1)
        scores += sums
    return settled(scores, matrix, weights, present)


@quietly
def table_scores(matrix: Matrix, coded: Coded) -> Floats:
    """Score many rows."""
    weights = matrix.class_table.class_weights()
    present = present_classes(weights)
    scores = np.empty((len(weights), len(coded.classes)))
    scores[:] = log_prior(matrix, weights)[:, None]
    for table, part, exponents in zip(matrix.tables, coded.parts, matrix.exponents, strict=True):
        if isinstance(part, SparsePart):
            scores += _sparse_sums(table, part.sparse, exponents, matrix.floor, present)
        else:
            _add_dense_sums(scores, table, part, exponents, matrix.floor, present)
    for rows in row_blocks(scores.shape[1], TILE // len(weights)):
        scores[:, rows] = settled(scores[:, rows], matrix, weights, present)
    return scores


def _add_dense_sums(
    scores: Floats,
    table: Table,
    part: DensePart,
    exponents: Floats,
    floor: float | None,
    present: Mask | None,
) -> None:
    for span, rows in table.tiles(scores.shape[1]):
        values, own = part.read(span, rows), exponents[span]
        sums = table.log_sums(span, values, own) if floor is None else None
        if sums is None or not is_sound(sums, present):
            terms = table.log_terms(table.indexes[span, None], values)
            sums = summed(terms, own, floor, present)
        scores[:, rows] += sums


def _sparse_sums(
    table: Table, matrix: Sparse, exponents: Floats, floor: float | None, present: Mask | None
) -> Floats:
    """Score a row of zeros once, then correct it for each stored value."""
    quick = table.sparse_log_sums(matrix, exponents) if floor is None else None
    if quick is not None and is_sound(quick, present):
        return quick

    def terms_of(attributes: Indexes, values: Floats) -> Floats:
        return weighed(table.log_terms(attributes, values), exponents[attributes], floor, present)

    at_zero = terms_of(table.indexes, np.zeros(len(exponents)))
    # A term that rules a class out, or nearly, cannot be taken out of a sum again.
    extreme = at_zero.min(axis=0) < -1e4
    at_zero[:, extreme] = 0
    sums: Floats = at_zero.sum(axis=1, keepdims=True).repeat(matrix.shape[0], axis=1)
    for rows, block in sparse_blocks(matrix, max(16 * TILE // len(sums), 8 * len(exponents))):
        changes = terms_of(block.indices, block.data) - at_zero.take(block.indices, axis=1)
        changes[:, extreme[block.indices]] = 0
        if len(stored := np.flatnonzero(np.diff(block.indptr))):
            sums[:, rows][:, stored] += np.add.reduceat(changes, block.indptr[stored], axis=1)
    if len(dense := np.flatnonzero(extreme)):
        columns = matrix[:, dense]
        for rows in row_blocks(matrix.shape[0], 16 * TILE // (len(dense) * len(sums))):
            sums[:, rows] += terms_of(dense[:, None], columns[rows].toarray().T).sum(axis=1)
    return sums
