"""Dropping the labels and words that forgetting has faded, so that a model's size is bounded.

It happens after fixed numbers of learned rows, so that it does not matter how they are passed.
"""

import math

import numpy as np

from nbframe.classifier.encoding.encoded import EncodedRows
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.schema import Schema
from nbframe.estimators.statistics.label_counts import LabelCounts
from nbframe.estimators.statistics.word_counts import WordCounts
from nbframe.estimators.tables.array_table import ArrayTable

# This share of an average row's weight is what is left of a row after about 13 half-lives.
_FADED_SHARE = 1e-4


class Expiry:
    """Counts learned rows, and says when it is time to drop what has faded."""

    def __init__(self, half_life: float) -> None:
        self.period = self.rows_left = max(256, math.ceil(min(4 * half_life, 1e15)))

    def count(self, rows: int) -> bool:
        """Count learned rows. Return True if a period ends with the last of them."""
        before, self.rows_left = self.rows_left, (self.rows_left - rows - 1) % self.period + 1
        return rows >= before and self.rows_left == self.period

    def ends_within(self, rows: EncodedRows) -> list[int]:
        """List the places among these rows, other than their end, at which a period ends."""
        learned = ((rows.classes >= 0) & (rows.weights > 0)).cumsum()
        due = np.arange(self.rows_left, learned[-1] + 1 if len(rows) else 0, self.period)
        return [end for end in (learned.searchsorted(due) + 1).tolist() if end < len(rows)]


def can_expire(schema: Schema, matrix: Matrix) -> bool:
    """Tell whether the model has words, or labels that were not declared."""
    has_text = any(table.attributes[0].kind == "string" for table in matrix.tables)
    return has_text or bool(schema.with_undeclared_labels())


def drop_faded(schema: Schema, matrix: Matrix) -> int:
    """Drop faded words, and faded labels that were not declared. Return how many labels went."""
    threshold = _FADED_SHARE * matrix.class_table.class_weights.sum() * (1 - matrix.decay)
    for table in matrix.tables:
        inner = getattr(table, "inner", table)
        if isinstance(inner, ArrayTable) and isinstance(inner.statistics, WordCounts):
            inner.changing().drop_faded(threshold)
    dropped = 0
    for name in schema.with_undeclared_labels():
        table, attribute = matrix.find(name)
        # An estimator object does not say how much weight each label has.
        if isinstance(table, ArrayTable) and isinstance(table.statistics, LabelCounts):
            kept = table.statistics.counts_of(attribute).sum(axis=0) >= threshold
            kept[: schema.declared_count(name)] = True
            if len(kept) == len(schema.labels[name]) and not kept.all():
                table.changing().keep_labels(attribute, kept)
                schema.keep_labels(name, kept.tolist())
                dropped += int(np.count_nonzero(~kept))
    return dropped
