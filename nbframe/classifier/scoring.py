"""From log terms to class probabilities: the prior plus the weighted terms, kept finite.

A *term* is one attribute's log probability in one class. *Scores* are the classes' log
probabilities up to a constant. Arrays have classes first, and rows last if there are several.
"""

import numpy as np

from nbframe.arrays import (
    Array,
    Floats,
    Mask,
    class_max,
    class_sum,
    everywhere,
    ignore_float_errors,
)
from nbframe.classifier.matrix import Matrix
from nbframe.estimators.statistics.counts import NEGLIGIBLE

#: Past this size, a sum of logs has lost digits that the other attributes' evidence needs.
LARGEST_ACCURATE_SUM = 1e6
#: With learned attribute weights, no term is lower than the best class's by more than this.
FLOOR = 12.0
# What is left of one row after 20 half-lives.
_FADED_CLASS = np.array(1e-6)
# Scores this close are a tie, which the order of summing must not decide.
_TIE, _ZERO, _RULED_OUT = map(np.array, [-1e-11, 0.0, -np.inf])


@ignore_float_errors
def row_scores(matrix: Matrix, values: list[Array]) -> Floats:
    """Score one row, given as each table's values."""
    weights = matrix.class_table.class_weights
    present, scores = classes_with_rows(weights), prior_scores(matrix, weights)
    for index, table in enumerate(matrix.tables):
        terms = table.log_terms(table.indexes, values[index])
        scores += sum_of_terms(terms, matrix.exponents[index], matrix.floor, present)
    return shift_to_best_class(scores, matrix, weights, present)


def normalised(scores: Floats, log: bool) -> Floats:
    """Turn scores whose best is 0 into probabilities or their logarithms, in place."""
    if log:
        # log1p keeps the order of winners whose probabilities all round to 1.
        others = np.where(scores < 0, np.exp(scores), 0.0).sum(axis=0)
        scores -= np.log1p(others + ((scores == 0).sum(axis=0) - 1))
        return scores
    np.exp(scores, out=scores)
    scores /= class_sum(scores)
    return scores


def prior_scores(matrix: Matrix, weights: Floats) -> Floats:
    """Return `log_prior` for one row up to a constant, which takes less work."""
    if matrix.class_table.fixed is not None:
        return log_prior(matrix, weights)
    return np.log1p(weights) if matrix.bias is None else np.log1p(weights) + matrix.bias


def log_prior(matrix: Matrix, weights: Floats) -> Floats:
    """Return the scores before any evidence, given the weight of each class's rows."""
    logs: Floats = np.log(matrix.class_table.shares(weights))
    return logs if matrix.bias is None else logs + _by_class(matrix.bias, logs)


def classes_with_rows(weights: Floats) -> Mask | None:
    """Mark the classes whose rows have not faded, or return None if that is all of them.

    Before any row, all classes count.
    """
    if everywhere(weights > _FADED_CLASS):
        return None
    present: Mask = weights > np.maximum(
        _FADED_CLASS * np.minimum(class_sum(weights), 1), NEGLIGIBLE
    )
    present |= ~present.any(axis=0)
    return None if everywhere(present) else present


def sum_of_terms(
    terms: Floats, exponents: Floats, floor: float | None, present: Mask | None
) -> Floats:
    """Sum terms over the attributes (axis 1), each times its attribute's weight."""
    if floor is None:
        sums: Floats = terms.dot(exponents) if terms.ndim == 2 else exponents @ terms
        if sums_are_accurate(sums, present):
            return sums
    exponents = exponents if terms.ndim == 2 else exponents[..., None]
    careful: Floats = weighted_relative_terms(terms, exponents, floor, present).sum(axis=1)
    return careful


def sums_are_accurate(sums: Floats, present: Mask | None) -> bool:
    """Tell whether plain sums of terms can be used, in place of `weighted_relative_terms`."""
    best = class_max(sums) if present is None else _best(sums, present)
    return everywhere(abs(best) < LARGEST_ACCURATE_SUM)


def relative_terms(terms: Floats, floor: float | None, present: Mask | None) -> Floats:
    """Subtract the best class's term from each term, and raise it to the floor.

    An attribute that rules out every class gives 0, and so does a class without rows.
    """
    best = _best(terms, present)
    relative, counts = terms - best, best > _RULED_OUT
    if floor is not None:
        np.maximum(relative, -floor, out=relative)
    if present is not None:
        counts = counts & _by_class(present, terms)
    return relative if everywhere(counts) else np.where(counts, relative, 0.0)


def weighted_relative_terms(
    terms: Floats, exponents: Floats, floor: float | None, present: Mask | None
) -> Floats:
    """Weigh `relative_terms`. An attribute of weight 0 rules out no class."""
    relative = relative_terms(terms, floor, present)
    relative *= exponents
    return relative if everywhere(exponents != 0) else np.where(exponents, relative, 0.0)


def shift_to_best_class(
    scores: Floats, matrix: Matrix, weights: Floats, present: Mask | None
) -> Floats:
    """Make the best class's score 0, mostly in place, and score the classes without rows."""
    best = class_max(scores) if present is None else _best(scores, present)
    if not everywhere(best > -np.inf):  # Together, the attributes rule out every class.
        prior = _by_class(log_prior(matrix, weights), scores)
        # Given priors may do so too, if they are 0 for every class that has rows.
        prior = np.where(_best(prior, present) > -np.inf, prior, 0.0)
        scores = np.where(best > -np.inf, scores, prior)
        best = _best(scores, present)
    scores = without_near_ties(np.subtract(scores, best, out=scores))
    if present is None:
        return scores
    # After N rows, the other classes together get 1 / (N + 2) of the best class's probability.
    others = np.maximum(np.count_nonzero(~present, axis=0), 1)
    share = -np.log((class_sum(weights) + 2) * others)
    return np.where(_by_class(present, scores), scores, share)


def without_near_ties(scores: Floats) -> Floats:
    """Raise to 0 the scores that differ from the best class's 0 only by rounding, in place."""
    np.putmask(scores, scores > _TIE, _ZERO)
    return scores


def _best(scores: Floats, present: Mask | None) -> Floats:
    if present is not None:
        scores = np.where(_by_class(present, scores), scores, -np.inf)
    return class_max(scores)


def _by_class(figures: Array, array: Floats) -> Array:
    """Reshape figures by class, or by class and row, to broadcast with an array."""
    return figures.reshape(len(figures), *[1] * (array.ndim - figures.ndim), *figures.shape[1:])
