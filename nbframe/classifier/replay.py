"""Test, then train: the row-by-row loop's scores, computed a block at a time."""

import math

import numpy as np

from nbframe.arrays import Array, Floats, Indexes, row_blocks
from nbframe.classifier.coded import Coded
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.scoring import (
    log_prior,
    present_classes,
    quietly,
    row_scores,
    settled,
    summed,
)
from nbframe.estimators.tables.table import ALL, TILE, Table
from nbframe.estimators.tables.timeline import Timeline

# Within a block, weights grow by up to 2 to this power, and differences of their sums lose as much.
_HALF_LIVES_IN_A_BLOCK = 16
_TOO_FEW_FOR_A_BLOCK = 4

AUTO_HALF_LIVES = (math.inf, 1000.0, 100.0, 10.0)
_ERROR_HALF_LIFE = 100


def decay_of(half_life: float) -> float:
    """Return the factor by which each row shrinks the past."""
    return float(2.0 ** (-1 / half_life))


@quietly
def replay(matrix: Matrix, coded: Coded) -> Floats:
    """Score each row, then learn it. The matrix must know every label that is learned."""
    classes = len(matrix.classes)
    scores = np.zeros((classes, len(coded.classes)))
    if scores.shape[1] <= _TOO_FEW_FOR_A_BLOCK:
        for row in range(scores.shape[1] if classes else 0):
            values = [
                _known_labels(table, part.read(ALL, slice(row, row + 1)))[:, 0]
                for table, part in zip(matrix.tables, coded.parts, strict=True)
            ]
            scores[:, row] = row_scores(matrix, values)
            if coded.classes[row] >= 0:
                matrix.learn_row(values, int(coded.classes[row]), float(coded.weights[row]))
        return scores
    widest = max((len(table.attributes) for table in matrix.tables), default=1)
    size = 3 * TILE // 2 // max(classes * widest, 1)
    if matrix.decay < 1:
        size = min(size, int(-_HALF_LIVES_IN_A_BLOCK / math.log2(matrix.decay)))
    for rows in row_blocks(scores.shape[1] if classes else 0, size):
        timeline = Timeline(coded.classes[rows], coded.weights[rows], classes, matrix.decay)
        start = matrix.class_table.class_weights()[:, None]
        weights = timeline.sums_before(start, timeline.weights[None])[:, 0]
        present, evidence = present_classes(weights), scores[:, rows]
        evidence += log_prior(matrix, weights)
        for table, part, exponents in zip(
            matrix.tables, coded.parts, matrix.exponents, strict=True
        ):
            terms = table.replay(timeline, _known_labels(table, part.read(ALL, rows)))
            evidence += summed(terms, exponents, matrix.floor, present)
        scores[:, rows] = settled(evidence, matrix, weights, present)
        matrix.class_table.scale(timeline.final_fade)
        matrix.class_table.count_all(timeline.classes, timeline.weights * timeline.final_fade)
    return scores


def _known_labels(table: Table, values: Array) -> Array:
    """Make labels missing that the table will only meet later."""
    if table.attributes[0].kind != "nominal":
        return values
    later = values >= table.label_counts[:, None]
    return np.where(later, np.nan, values) if later.any() else values


def leader(errors: Floats) -> Indexes:
    """Pick the model with the lowest error; a tie, up to rounding, goes to the longest memory."""
    first: Indexes = (errors <= errors.min(axis=0) * (1 + 1e-9) + 1e-12).argmax(axis=0)
    return first


def follow_leader(errors: Floats, probabilities: Floats, classes: Indexes) -> Indexes:
    """Return the leader before each row, and bring the models' recent `errors` up to date.

    `probabilities` is models by classes by rows.
    """
    leaders, decay = np.empty(len(classes), np.intp), decay_of(_ERROR_HALF_LIFE)
    for rows in row_blocks(len(classes), 100 * _ERROR_HALF_LIFE):
        truth = classes[rows] == np.arange(probabilities.shape[1])[:, None]
        labelled = classes[rows] >= 0
        losses = np.square(probabilities[:, :, rows] - truth).sum(axis=1) * labelled
        fade = decay ** labelled.cumsum()
        after = (errors[:, None] + (losses / fade).cumsum(axis=1)) * fade
        leaders[rows] = leader(np.concatenate([errors[:, None], after[:, :-1]], axis=1))
        errors[:] = after[:, -1]
    return leaders
