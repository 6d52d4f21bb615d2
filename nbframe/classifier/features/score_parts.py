"""Splitting a model's scores into the prior's part and each attribute's, for explanations."""

from typing import NamedTuple

import numpy as np

from nbframe.arrays import Floats, Indexes, Mask, ignore_float_errors
from nbframe.classifier import scoring
from nbframe.classifier.encoding.encoded import EncodedRows
from nbframe.classifier.learning.memory import Memory
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.scoring import LARGEST_ACCURATE_SUM


class ScoreParts(NamedTuple):
    """The prior plus the terms is each row's scores, up to a constant."""

    #: Classes by rows.
    prior: Floats
    #: Classes by attributes by rows, relative to each attribute's best class.
    terms: Floats
    #: Attributes by rows: what to add to have the terms as the estimators gave them.
    offsets: Floats


@ignore_float_errors
def split_scores(memory: Memory, rows: EncodedRows, scores: Floats) -> ScoreParts:
    """Split the `scores` that the model gave these rows. Attributes are in the header's order."""
    matrix = memory.matrix
    weights = matrix.class_table.class_weights
    present = scoring.classes_with_rows(weights)
    with_rows = np.ones(len(weights), bool) if present is None else present
    prior = np.broadcast_to(scoring.log_prior(matrix, weights)[:, None], scores.shape)
    terms, offsets = _weighted_terms(matrix, rows, present, with_rows)
    totals = np.where(with_rows[:, None], prior + terms.sum(axis=1), -np.inf)
    best_total = totals.max(axis=0)
    # Attributes say nothing about a class without rows, so its fixed share is its prior.
    prior = np.where(with_rows[:, None], prior, best_total + scores)
    if len(memory.matrices) > 1:
        terms = _softened(terms, prior, scores, totals.argmax(axis=0))
        sums = terms.sum(axis=1)
        prior = np.where(sums > -np.inf, best_total + scores - sums, prior)
    if (ruled_out := best_total == -np.inf).any():  # If every class is, then the prior decides.
        terms[..., ruled_out], offsets[:, ruled_out] = 0, 0
        prior = np.where(ruled_out, scores, prior)
    return ScoreParts(prior, terms, offsets)


def runners_up(scores: Floats, chosen: Indexes, has_rows: Mask | None) -> Indexes:
    """Return each row's best class after the chosen one. Classes without rows come last."""
    order = np.argsort(-scores, axis=0, kind="stable")
    if has_rows is not None:
        order = np.take_along_axis(order, np.argsort(~has_rows[order], axis=0, kind="stable"), 0)
    rivals: Indexes = np.where(order[0] == chosen, order[:2][-1], order[0])
    return rivals


def _weighted_terms(
    matrix: Matrix, rows: EncodedRows, present: Mask | None, with_rows: Mask
) -> tuple[Floats, Floats]:
    terms = np.empty((len(with_rows), len(matrix.places), len(rows)))
    offsets = np.empty(terms.shape[1:])
    order = np.sort(np.concatenate([[], *(table.positions for table in matrix.tables)]))
    for table, columns, exponents in zip(
        matrix.tables, rows.columns, matrix.exponents, strict=True
    ):
        logs = table.log_terms(table.indexes[:, None], columns.read())
        places, exponents = order.searchsorted(table.positions), exponents[..., None]
        terms[:, places] = scoring.weighted_relative_terms(logs, exponents, matrix.floor, present)
        best = (logs if present is None else logs[present]).max(axis=0)
        # A vast offset would hide the differences. Online weights also differ by class.
        shared = exponents if exponents.ndim == 2 else exponents.mean(axis=0)
        offsets[places] = np.where(abs(best) < LARGEST_ACCURATE_SUM, best, 0.0) * shared
    return terms, offsets


def _softened(terms: Floats, prior: Floats, scores: Floats, best: Floats) -> Floats:
    """Shrink the leading matrix's terms as far as the other matrices have softened its answer.

    Each class's gap to the best class narrows by one factor, for all attributes alike.
    """
    rows = np.arange(len(best))
    terms = np.where(scores[:, None] > -np.inf, np.maximum(terms, -LARGEST_ACCURATE_SUM), terms)
    of_best = terms[best, :, rows].T
    gaps = (terms - of_best).sum(axis=1) + prior - prior[best, rows]
    factors = np.fmin((scores - scores[best, rows]) / gaps, 1).clip(0)
    softened: Floats = of_best + (terms - of_best) * factors[:, None]
    return softened
