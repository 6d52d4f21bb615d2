"""From a matrix's log terms to class probabilities, by the rules that keep them finite.

Scores are log probabilities up to a constant: classes first, then rows if there are several.
"""

import numpy as np

from nbframe.arrays import Array, Floats, Indexes, Mask, Sparse, row_blocks
from nbframe.classifier.coded import Coded, DensePart, SparsePart, sparse_blocks
from nbframe.classifier.matrix import Matrix
from nbframe.estimators.tables.counts import NEGLIGIBLE
from nbframe.estimators.tables.table import TILE, Table

# Past this size, a sum of logs has lost digits that other attributes' evidence needs.
SOUND = 1e6
# Scores this close are a tie, which the order of summing must not settle.
_TIE = 1e-11

quietly = np.errstate(divide="ignore", over="ignore", invalid="ignore")


def present_classes(weights: Floats) -> Mask | None:
    """Mark the classes that have rows, or return None if all do. With no rows, all count."""
    if weights.min(initial=1) > NEGLIGIBLE:
        return None
    present: Mask = weights > NEGLIGIBLE
    return present | ~present.any(axis=0)


def _for_classes(present: Mask, array: Floats) -> Mask:
    return present.reshape(len(present), *[1] * (array.ndim - present.ndim), *present.shape[1:])


def _best(scores: Floats, present: Mask | None) -> Floats:
    if present is not None:
        scores = np.where(_for_classes(present, scores), scores, -np.inf)
    best: Floats = np.maximum.reduce(scores, initial=-np.inf)
    return best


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
    return sums is not None and bool(np.abs(_best(sums, present)).max(initial=0) < SOUND)


def summed(terms: Floats, exponents: Floats, floor: float | None, present: Mask | None) -> Floats:
    """Sum terms, classes by attributes by rows, over the attributes."""
    sums: Floats = exponents @ terms
    if floor is not None or not is_sound(sums, present):
        sums = weighed(terms, exponents[:, None], floor, present).sum(axis=1)
    return sums


def settled(evidence: Floats, matrix: Matrix, weights: Floats, present: Mask | None) -> Floats:
    """Add the prior to summed evidence, in place, and shift the best class's score to 0."""
    prior = np.log(matrix.class_table.shares(weights))
    prior = prior if prior.ndim == evidence.ndim else prior[:, None]
    scores = evidence
    scores += prior
    best = _best(scores, present)
    if best.min(initial=0) == -np.inf:  # Together, the attributes rule out every class.
        # So may given priors, if they are 0 for every class that has rows.
        prior = np.where(_best(prior, present) > -np.inf, prior, 0.0)
        scores = np.where(best > -np.inf, scores, prior)
        best = _best(scores, present)
    scores -= best
    np.putmask(scores, scores > -_TIE, 0.0)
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
    scores /= np.add.reduce(scores)
    return scores


@quietly
def row_scores(matrix: Matrix, values: list[Array]) -> Floats:
    """Score one row, given as each table's values."""
    weights = matrix.class_table.class_weights()
    present, evidence = present_classes(weights), np.zeros(len(weights))
    for table, own, exponents in zip(matrix.tables, values, matrix.exponents, strict=True):
        terms = table.log_terms(table.indexes, own)
        if matrix.floor is not None or not is_sound(sums := terms.dot(exponents), present):
            sums = weighed(terms, exponents, matrix.floor, present).sum(axis=1)
        evidence += sums
    return settled(evidence, matrix, weights, present)


@quietly
def table_scores(matrix: Matrix, coded: Coded) -> Floats:
    """Score many rows."""
    weights = matrix.class_table.class_weights()
    present, evidence = present_classes(weights), np.zeros((len(weights), len(coded.classes)))
    for table, part, exponents in zip(matrix.tables, coded.parts, matrix.exponents, strict=True):
        if isinstance(part, SparsePart):
            evidence += _sparse_sums(table, part.sparse, exponents, matrix.floor, present)
        else:
            _add_dense_sums(evidence, table, part, exponents, matrix.floor, present)
    for rows in row_blocks(evidence.shape[1], TILE // len(weights)):
        evidence[:, rows] = settled(evidence[:, rows], matrix, weights, present)
    return evidence


def _add_dense_sums(
    evidence: Floats,
    table: Table,
    part: DensePart,
    exponents: Floats,
    floor: float | None,
    present: Mask | None,
) -> None:
    for span, rows in table.tiles(evidence.shape[1]):
        values, own = part.read(span, rows), exponents[span]
        sums = table.log_sums(span, values, own) if floor is None else None
        if sums is None or not is_sound(sums, present):
            terms = table.log_terms(table.indexes[span, None], values)
            sums = summed(terms, own, floor, present)
        evidence[:, rows] += sums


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
