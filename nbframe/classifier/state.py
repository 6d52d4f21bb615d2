"""All that a built model has learned, with its lock and the rows that wait to be learned."""

import threading
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from nbframe.arrays import Floats
from nbframe.classifier import layout, limits, word_limit
from nbframe.classifier.encoding.encoded import EncodedRows
from nbframe.classifier.encoding.rows import RowEncoder
from nbframe.classifier.encoding.tables import encode_table
from nbframe.classifier.learning.expiry import Expiry, can_expire, drop_faded
from nbframe.classifier.learning.memory import Memory
from nbframe.classifier.learning.memory_choice import make_memory, starting_header
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.options import Options
from nbframe.classifier.priors import fixed_priors
from nbframe.classifier.schema import NewLabel, Schema, by_name
from nbframe.data import Attribute, Header, Instances
from nbframe.errors import shown
from nbframe.estimators.base import Estimator, has_method
from nbframe.estimators.tables.array_table import ArrayTable
from nbframe.estimators.tables.histogram_table import HistogramTable
from nbframe.estimators.tables.table import Owner
from nbframe.interrupts import uninterrupted

_WAITING_VALUES = 1 << 15


class ModelState(Owner):
    """A schema and a matrix. Callers hold `lock`.

    Single rows are checked at once, but wait to be learned together, which is several times
    faster. Reading `matrix` or `memory` learns them first.
    """

    def __init__(
        self,
        options: Options,
        header: Header,
        templates: Mapping[str, Estimator] | None = None,
        is_saved: bool = False,
    ) -> None:
        self.options, self.schema = options, Schema(header, options.ignore)
        self.lock = threading.RLock()
        self.stream_position = 0
        given = options.attribute_weights
        self._attribute_weights = dict(given) if isinstance(given, dict) else {}
        self.expiry = Expiry(options.half_life) if isinstance(options.half_life, float) else None
        self._memory = make_memory(options, self.schema.class_name, self)
        self._waiting: list[bytes] = []
        self._encoder: RowEncoder | None = None
        #: The matrix's height, counting a nominal attribute once for each label.
        self._height = 0
        # A saved model always opens, even if its several matrices are past the limit together.
        self._counted_matrices = 1 if is_saved else len(self._memory.matrices)
        self._check_size(len(self.schema.classes), 0)
        for matrix in self._memory.matrices:
            matrix.add_classes(list(self.schema.classes))
        self._add_to_matrices(header, 0, templates or {})

    @property
    def memory(self) -> Memory:
        """The matrix, or the matrices of a model that has several, and how they learn."""
        if self._waiting:
            self.learn_waiting()
        return self._memory

    @property
    def matrix(self) -> Matrix:
        """The matrix that predicts."""
        return self.memory.matrix

    @property
    def encoder(self) -> RowEncoder:
        """The encoder of single rows, for the attributes as they are now."""
        if self._encoder is None:
            self._encoder = RowEncoder(self.schema, self._memory.matrix.tables)
        return self._encoder

    # Single rows

    def take_plain_row(self, row: dict[str, Any], weight: float) -> bool:
        """Learn a complete row of known labels, or let it wait. Return False for any other."""
        with self.lock:
            if (floats := (self._encoder or self.encoder).pack(row, weight)) is None:
                return False
            self._waiting.append(floats)
            if len(self._waiting) >= self._most_waiting or self.expiry:
                self._learn_if_due()
            return True

    def learn_row(self, row: dict[str, Any], weight: float) -> Sequence[NewLabel]:
        """Check any row, and learn it or let it wait. Return the labels that it has added."""
        floats, texts, new = self.encoder.encode(row, weight)
        class_index, weight = np.frombuffer(floats)[-2:].tolist()
        if class_index < 0 or not weight:
            return ()
        if texts and not word_limit.has_room([self._memory.matrix], texts):
            word_limit.check_room(self.matrix, self.encoder.stack([floats], [texts]))
        if new or texts:
            self._learn_now([floats], texts, new)
        else:
            self._waiting.append(floats)
            self._learn_if_due()
        return new

    def _learn_if_due(self) -> None:
        waiting = len(self._waiting)
        if waiting >= self._most_waiting or (self.expiry and waiting >= self.expiry.rows_left):
            self._learn_now(self._waiting, ())

    def learn_waiting(self) -> None:
        if self._waiting:
            self._learn_now(self._waiting, ())

    @uninterrupted
    def _learn_now(
        self, packed: list[bytes], texts: Sequence[str | None], new: Sequence[NewLabel] = ()
    ) -> None:
        if new:
            self.add_labels(new)  # This learns the waiting rows first.
        self._waiting, encoder = [], self._encoder or self.encoder
        if len(packed) > 1:
            self._memory.learn_rows(encoder.stack(packed))
        else:
            floats = np.frombuffer(packed[0])
            values = encoder.split(floats, texts)
            self._memory.learn_row(values, int(floats.item(-2)), floats.item(-1))
        if self.expiry:
            self._count_learned(len(packed))

    # Many rows

    def check_rows(self, rows: Sequence[dict[str, Any]], weights: list[float]) -> None:
        """Raise the error that learning these rows would raise."""
        new: dict[NewLabel, None] = {}
        for index, (row, own) in enumerate(zip(rows, weights, strict=True)):
            if self.encoder.pack(row, own) is None:
                new |= dict.fromkeys(self.encoder.encode(row, own, f"row {index}").new_labels)
        self.check_labels(list(new))

    def encode(
        self, data: Instances, weight: float | None = None
    ) -> tuple[EncodedRows, list[NewLabel]]:
        """Check and encode a table, for learning at a `weight` or else for prediction."""
        rows, new = encode_table(self.schema, self.matrix.tables, data, weight)
        self.check_labels(new)
        return rows, new

    def learn_table(
        self,
        data: Instances,
        weight: float = 1.0,
        position: int | None = None,
        predict: bool = False,
    ) -> Floats:
        """Check all rows, then learn them. `position` is the stream's after the last row.

        With `predict`, return each row's scores just before it was learned: classes by rows.
        """
        rows, new = self.encode(data, weight)
        classes = len(self.schema.classes) + sum(n.name == self.schema.class_name for n in new)
        scores = np.full((classes, len(data) if predict else 0), -np.inf)
        ends = []
        if self.expiry and (new or can_expire(self.schema, self.matrix)):
            ends = self.expiry.ends_within(rows)
        for start, stop in pairwise([0, *ends, len(data)]):
            if ends:  # Labels get other indexes when some expire.
                rows, new = self.encode(data[start:stop], weight)
            word_limit.check_room(self.matrix, rows)
            # Ctrl-C takes effect between slices.
            for span, own in self._memory.slices(rows, new, classes, predict):
                reached = None if position is None else position - len(data) + start + span.stop
                part = scores[:, start:stop][:, span] if predict else None
                self._learn_slice(rows.sliced(span), own, reached, part)
        return scores

    @uninterrupted
    def _learn_slice(
        self,
        rows: EncodedRows,
        new: list[NewLabel],
        position: int | None = None,
        scores: Floats | None = None,
    ) -> None:
        self.memory.learn_with_labels(rows, new, self.add_labels, scores)
        if position is not None:
            self.stream_position = position
        if self.expiry:
            self._count_learned(int(((rows.classes >= 0) & (rows.weights > 0)).sum()))

    # Growth

    def check_labels(self, new: Sequence[NewLabel]) -> None:
        """Raise the error that adding these labels would cause."""
        if not new:
            return
        labels, matrix = by_name(new), self._memory.matrix
        classes = labels.pop(self.schema.class_name, [])
        # Under forgetting, old labels make room while the new ones come in.
        added = min(len(new) - len(classes), self.expiry.period if self.expiry else len(new))
        self._check_size(len(classes), added)
        fixed_priors(self.options.priors, classes)
        for name, own in labels.items():
            table = matrix.find(name)[0]
            if has_method(table.estimator, "for_attribute"):  # It was made for the old labels.
                job = f"taking the new label {shown(own[0])} of attribute {shown(name)}"
                table.require("renumber", job)

    @uninterrupted
    def add_labels(self, new: Sequence[NewLabel]) -> None:
        """Add labels and classes after the old ones, or raise and add none."""
        self.check_labels(new)
        for name, labels in by_name(new).items():
            matrices = self.memory.matrices
            self.schema.add_labels(name, labels)
            for matrix in matrices:
                if name == self.schema.class_name:
                    matrix.add_classes(labels)
                else:
                    table, attribute = matrix.find(name)
                    table.set_label_count(attribute, len(self.schema.labels[name]))
            if name == self.schema.class_name:
                self._memory.resize()
            else:
                self._height += len(labels)

    def declare(self, header: Header) -> None:
        """Add the labels of another header, even if no row has used them."""
        self.add_labels(self.schema.match_labels(starting_header(self.options, header))[1])

    def _count_learned(self, rows: int) -> None:
        if self.expiry and self.expiry.count(rows):
            self._height -= drop_faded(self.schema, self._memory.matrix)

    @uninterrupted
    def add_attributes(
        self, attributes: Sequence[Attribute], templates: Mapping[str, Estimator] | None = None
    ) -> None:
        """Add attributes, for which all earlier rows count as missing."""
        if not all(isinstance(attribute, Attribute) for attribute in attributes):
            raise TypeError("add_attribute takes an Attribute, such as nb.Attribute('age').")
        added = Header("new", attributes, None)
        self.schema.check_addition(added)
        self._add_to_matrices(added, len(self.schema.declared), templates or {})
        self.schema.add_attributes(added)

    def _add_to_matrices(self, added: Header, offset: int, given: Mapping[str, Estimator]) -> None:
        skipped = self.schema.skipped
        groups = layout.grouped(self.options, added, skipped, given)
        nominal = map(added.attribute, added.positions_of("nominal"))
        height = sum(len(each.labels[1:]) for each in nominal if each.name not in skipped)
        height += sum(len(group.positions) for group in groups)
        self._check_size(0, height)
        for matrix in reversed(self.memory.matrices):  # Only one that forgets may refuse.
            layout.add_to_matrix(matrix, added, offset, groups)
        self._height += height
        self._encoder = None
        self.set_attribute_weights(self._attribute_weights, self.matrix.floor)
        # Other cells are the user's own objects, which must be up to date at all times.
        can_wait = all(
            isinstance(table, ArrayTable) and table.attributes[0].kind != "string"
            for table in self.matrix.tables
        )
        if self.options.half_life is not None:
            # Under forgetting, a histogram's bins depend on how its rows were batched.
            can_wait &= not any(isinstance(table, HistogramTable) for table in self.matrix.tables)
        self._most_waiting = _WAITING_VALUES // (offset + len(added.names) + 1) if can_wait else 0

    def _check_size(self, more_classes: int, more_height: int) -> None:
        classes = len(self._memory.matrix.classes) + more_classes
        height = self._height + more_height
        limits.check_size(self.schema.class_name, classes, height, self._counted_matrices)

    def set_attribute_weights(self, weights: Mapping[str, float], floor: float | None) -> None:
        """Set the attributes' weights, and the floor that goes with learned ones."""
        self._attribute_weights = dict(weights)
        for matrix in self.memory.matrices:
            matrix.set_attribute_weights(weights, floor)
        self._memory.resize()

    @property
    def attribute_weights(self) -> dict[str, float]:
        """The weights that were given or learned. Those that are not listed are 1."""
        online = self.memory.online.get(self.matrix)
        return online.by_name if online else self._attribute_weights

    # Copies

    @property
    def templates(self) -> dict[str, Estimator]:
        """What new cells start as, for the attributes where that is not the options' estimator."""
        return {
            attribute.name: template
            for table in self.matrix.tables
            for attribute, template in zip(table.attributes, table.templates, strict=True)
            if template is not self.options.estimator_for(attribute)
        }

    def blank(self) -> "ModelState":
        """Return an empty state with the same attributes, labels, estimators and weights."""
        twin = ModelState(self.options, self.schema.header, self.templates)
        twin.set_attribute_weights(self.attribute_weights, self.matrix.floor)
        return twin

    def __getstate__(self) -> dict[str, Any]:
        self.learn_waiting()
        return vars(self) | {"lock": None, "_encoder": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, lock=threading.RLock())
