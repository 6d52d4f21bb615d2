"""Test-then-train in which each row is learned only some rows after it was predicted."""

import numpy as np

from nbframe.arrays import Floats, Indexes, padded
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.data import Instances
from nbframe.data.columns import recode
from nbframe.data.label_index import used_labels


class LateLabels:
    """Holds the last `delay` rows, with their predictions, until it is their turn to be learned."""

    def __init__(self, model: NaiveBayes, delay: int) -> None:
        self.model, self.delay = model, delay
        self._rows: Instances | None = None
        self._probabilities = np.zeros((0, 0))
        #: The stream's position just before each of these rows.
        self._positions: Indexes = np.zeros(0, np.intp)

    def step(self, chunk: Instances, position: int | None) -> tuple[Floats, Instances, Floats]:
        """Return the chunk's probabilities, then the rows learned meanwhile and theirs."""
        rows = _joined(self._rows, chunk) if self._rows else chunk
        # Each row is passed twice: with weight 0 to be predicted, and later to be learned.
        predicted = np.arange(len(rows) - len(chunk), len(rows))
        order = np.column_stack([predicted, predicted - self.delay]).ravel()
        is_query = (np.arange(len(order)) % 2 == 0)[order >= 0]
        both = rows[order[order >= 0]]
        both.weights = both.weights * ~is_query
        probabilities = self.model.test_then_train(both)[is_query]
        earlier = padded(self._probabilities, (len(self._probabilities), probabilities.shape[1]))
        every, learned = np.concatenate([earlier, probabilities]), max(len(rows) - self.delay, 0)
        self._rows, self._probabilities = rows[learned:], every[learned:]
        if position is not None:
            own = np.arange(position - len(chunk), position)
            self._positions = np.concatenate([self._positions, own])[learned:]
            self.model.stream_position = int(self._positions[0])
        return probabilities, rows[:learned], every[:learned]

    def finish(self) -> tuple[Instances, Floats] | None:
        """Learn the rows that still wait, and return them with their probabilities."""
        rows, self._rows = self._rows, None
        if not rows:
            return None
        self.model.test_then_train(rows)
        if len(self._positions):
            position = max(self.model.stream_position, int(self._positions[-1]) + 1)
            self.model.stream_position, self._positions = position, self._positions[:0]
        probabilities, self._probabilities = self._probabilities, np.zeros((0, 0))
        return rows, probabilities


def _joined(held: Instances, chunk: Instances) -> Instances:
    """Join rows to the next chunk, whose reader may have dropped their labels meanwhile."""
    changed, columns = {}, dict(held.columns)
    for j in held.header.positions_of("nominal"):
        old, new = held.header.attributes[j], chunk.header.attributes[j]
        if old is not new and old.labels != new.labels[: len(old.labels)]:
            indexes, (labels, codes) = dict(new.indexes), used_labels(held, j)
            columns[j] = recode(codes, [indexes.setdefault(each, len(indexes)) for each in labels])
            changed[j] = new.with_labels(list(indexes), new.declared_count)
    recoded = Instances(held.header, held.matrix, columns, held.weights, held.origin)
    header = chunk.header.replace(changed) if changed else chunk.header
    return Instances.concatenate(header, [recoded, chunk])
