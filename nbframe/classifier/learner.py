"""All that a built model has learned, behind one lock."""

import math
import threading
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, Self

import numpy as np

from nbframe.arrays import Floats
from nbframe.classifier.binding import NewLabel, bind
from nbframe.classifier.coded import Coded
from nbframe.classifier.layout import grouped
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.options import Options
from nbframe.classifier.priors import ClassTable, fixed_priors
from nbframe.classifier.replay import AUTO_HALF_LIVES, decay_of, follow_leader, leader, replay
from nbframe.classifier.rows import Row, RowCoder
from nbframe.classifier.schema import Schema
from nbframe.classifier.scoring import normalised
from nbframe.data import Attribute, Header, Instances
from nbframe.errors import DataError, shown
from nbframe.estimators.base import Estimator

MOST_CLASSES = 10_000
MOST_CELLS = 20_000_000
_WAITING_VALUES = 1 << 15


class Learner:
    """A schema, and a matrix for each half-life in use.

    Single rows wait, checked and packed, to be learned together. `with learner:` takes the lock
    and learns them first, and every read goes through it.
    """

    def __init__(
        self, options: Options, header: Header, templates: Mapping[str, Estimator] | None = None
    ) -> None:
        self.options, self.schema = options, Schema(header, options.ignore)
        self.lock = threading.RLock()
        self.waiting: list[bytes] = []
        self.stream_position = 0
        half_life = options.half_life or math.inf
        half_lives = AUTO_HALF_LIVES if isinstance(half_life, str) else [half_life]
        self.matrices = [
            Matrix(ClassTable(self.schema.class_name, options.priors), decay_of(each), self)
            for each in half_lives
        ]
        #: Each matrix's recent squared error, and the matrix that has the least.
        self.errors, self.matrix = np.zeros(len(half_lives)), self.matrices[0]
        given = options.attribute_weights
        self.attribute_weights = dict(given) if isinstance(given, dict) else {}
        self._cell_rows = 0
        self._coder: RowCoder | None = None
        self._check_size(len(self.schema.classes), 0)
        for matrix in self.matrices:
            matrix.add_classes(list(self.schema.classes))
        self._add_to_matrices(header, 0, templates or {})

    def __enter__(self) -> Self:
        self.lock.acquire()
        if self.waiting:
            try:
                self._learn_waiting()
            except BaseException:
                self.lock.release()
                raise
        return self

    def __exit__(self, *_: object) -> None:
        self.lock.release()

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name not in ("lock", "_coder")}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, lock=threading.RLock(), _coder=None)

    def blank(self) -> "Learner":
        """Return an empty learner with the same attributes, labels, estimators and weights."""
        with self:
            twin = Learner(self.options, self.schema.header, self.templates)
            twin.weigh(self.attribute_weights, self.matrix.floor)
        return twin

    @property
    def has_rows(self) -> bool:
        """Whether it has learned anything."""
        with self:
            return bool(self.matrix.class_table.class_weights().any())

    @property
    def coder(self) -> RowCoder:
        """What packs single rows for the attributes as they now stand."""
        if self._coder is None:
            self._coder = RowCoder(self.schema, self.matrix.tables)
        return self._coder

    @property
    def templates(self) -> dict[str, Estimator]:
        """What new cells start as, for the attributes where that is not the options' estimator."""
        return {
            attribute.name: template
            for table in self.matrix.tables
            for attribute, template in zip(table.attributes, table.templates, strict=True)
            if template is not self.options.estimator_for(attribute)
        }

    def weigh(self, weights: Mapping[str, float], floor: float | None) -> None:
        """Set the attributes' weights."""
        self.attribute_weights = dict(weights)
        for matrix in self.matrices:
            matrix.weigh(weights, floor)

    def add_attributes(
        self, attributes: Sequence[Attribute], templates: Mapping[str, Estimator] | None = None
    ) -> None:
        """Add attributes, for which all earlier rows count as missing."""
        if not all(isinstance(attribute, Attribute) for attribute in attributes):
            raise TypeError("add_attribute takes an Attribute, such as nb.Attribute('age').")
        added = Header("new", attributes, None)
        for attribute in attributes:
            if attribute.name in self.schema.attributes:
                raise DataError(f"the model already has an attribute {shown(attribute.name)}.")
        self._add_to_matrices(added, len(self.schema.declared), templates or {})
        self.schema.add_attributes(added)

    def _add_to_matrices(self, added: Header, offset: int, given: Mapping[str, Estimator]) -> None:
        skipped = self.schema.skipped
        groups = grouped(self.options, added, skipped, given)
        nominal = map(added.attribute, added.positions_of("nominal"))
        cell_rows = sum(len(each.labels[1:]) for each in nominal if each.name not in skipped)
        cell_rows += sum(len(group.positions) for group in groups)
        self._check_size(0, cell_rows)
        for matrix in reversed(self.matrices):  # One that forgets may refuse, so it goes first.
            matrix.add_attributes(added, offset, groups)
        self._cell_rows += cell_rows
        self._coder = None
        self.weigh(self.attribute_weights, self.matrix.floor)
        tables = self.matrix.tables
        waits = all(table.can_wait and table.attributes[0].kind != "string" for table in tables)
        self._most_waiting = _WAITING_VALUES // (offset + len(added.names) + 1) if waits else 0

    def _check_size(self, more_classes: int, more_rows: int) -> None:
        classes, rows = len(self.matrix.classes) + more_classes, self._cell_rows + more_rows
        if classes > MOST_CLASSES:
            raise DataError(
                f"the class {shown(self.schema.class_name)} has {classes:,} labels, and the limit "
                f"is {MOST_CLASSES:,}. Choose another with class_attribute=NAME, or --class NAME."
            )
        if classes * rows > MOST_CELLS:
            raise DataError(
                f"{rows:,} attributes and labels by {classes:,} classes are past the limit of "
                f"{MOST_CELLS:,} cells in the matrix. Ignore some attributes, or merge labels."
            )

    def check_labels(self, new: Mapping[str, Sequence[str]]) -> None:
        """Raise the error that adding these labels would run into."""
        classes = new.get(self.schema.class_name, ())
        self._check_size(len(classes), sum(map(len, new.values())) - len(classes))
        if classes:
            fixed_priors(self.options.priors, classes)
        for name in new.keys() & self.matrix.places.keys():
            job = f"taking the new label {shown(new[name][0])} of attribute {shown(name)}"
            self.matrix.tables[self.matrix.places[name][0]].require_new_labels(job)

    def add_labels(self, new: Mapping[str, Sequence[str]]) -> None:
        """Add labels, and classes among them, that have been checked."""
        self.schema.add_labels(new)
        for name, labels in new.items():
            for matrix in self.matrices:
                if name == self.schema.class_name:
                    matrix.add_classes(labels)
                else:
                    table, attribute = matrix.places[name]
                    matrix.tables[table].set_label_count(attribute, len(self.schema.labels[name]))
            self._cell_rows += len(labels) if name != self.schema.class_name else 0

    def learn_row(self, row: dict[str, Any], weight: float) -> None:
        """Check one row, and learn it or let it wait."""
        with self.lock:
            coder = self._coder or self.coder
            packed, texts = coder.pack(row, weight), ()
            if packed is None:
                packed, texts, new = coder.code(row, weight)  # type: ignore[assignment]
                if new:
                    return self._learn_new(Row(packed, texts, new))
            if not self._most_waiting:
                return self._learn_packed(packed, texts)
            self.waiting.append(packed)
            if len(self.waiting) >= self._most_waiting:
                self._learn_waiting()

    def learn_rows(self, rows: Sequence[dict[str, Any]], weight: float) -> None:
        """Check all rows, then learn them."""
        weights = [weight * getattr(row, "weight", 1.0) for row in rows]
        with self:
            new: dict[str, dict[str, None]] = {}
            for index, (row, own) in enumerate(zip(rows, weights, strict=True)):
                if self.coder.pack(row, own) is None:
                    for name, labels in self.coder.code(
                        row, own, f"row {index}"
                    ).new_labels.items():
                        new.setdefault(name, {})[labels[0]] = None
            self.check_labels({name: list(labels) for name, labels in new.items()})
            for row, own in zip(rows, weights, strict=True):
                self.learn_row(row, own)

    def _learn_new(self, row: Row) -> None:
        with self:
            new = [NewLabel(0, name, labels[0]) for name, labels in row.new_labels.items()]
            self._learn_coded(self.coder.stack([row.floats], [row.texts]), new)

    def _learn_waiting(self) -> None:
        waiting, self.waiting = self.waiting, []
        if len(waiting) == 1:
            self._learn_packed(waiting[0], ())
        else:
            self._learn_coded(self.coder.stack(waiting), [])

    def _learn_packed(self, packed: bytes, texts: Sequence[str | None]) -> None:
        if len(self.matrices) > 1:
            return self._learn_coded(self.coder.stack([packed], [texts]), [])
        floats = np.frombuffer(packed)
        if (class_index := int(floats.item(-2))) >= 0:
            self.matrix.learn_row(self.coder.split(floats, texts), class_index, floats.item(-1))

    def learn_table(self, data: Instances, weight: float = 1.0) -> None:
        """Check all rows, then learn them."""
        with self:
            self._learn_coded(*bind(self.schema, self.matrix.tables, data, weight))

    def _learn_coded(self, coded: Coded, new: list[NewLabel]) -> None:
        if len(self.matrices) > 1:  # The choice among them rests on their predictions.
            self.replay(coded, new)
            return
        if new:
            self.check_labels(by_name := _by_name(new))
            self.add_labels(by_name)
        self.matrix.learn(coded)

    def replay(self, coded: Coded, new: list[NewLabel]) -> Floats:
        """Predict each row, then learn it. Return the probabilities, classes by rows."""
        self.check_labels(by_name := _by_name(new))
        classes = len(self.matrix.classes) + len(by_name.get(self.schema.class_name, ()))
        probabilities = np.zeros((len(self.matrices), classes, len(coded.classes)))

        def run(rows: slice, part: Coded) -> None:
            for own, matrix in zip(probabilities, self.matrices, strict=True):
                own[: len(matrix.classes), rows] = normalised(replay(matrix, part), log=False)

        start = 0
        # A new label changes every smoothed count, so its row is scored before it is added.
        for row, labels in groupby(new, key=lambda label: label.row):
            rows = slice(start, row + 1)
            part = coded.sliced(rows)
            run(rows, part._replace(classes=np.append(part.classes[:-1], -1)))
            self.add_labels(_by_name(list(labels)))
            for matrix in self.matrices:
                matrix.learn(coded.sliced(slice(row, row + 1)))
            start = row + 1
        run(rest := slice(start, len(coded.classes)), coded.sliced(rest))
        if len(self.matrices) == 1:
            only: Floats = probabilities[0]
            return only
        leaders = follow_leader(self.errors, probabilities, coded.classes)
        self.elect()
        chosen: Floats = np.take_along_axis(probabilities, leaders[None, None], axis=0)[0]
        return chosen

    def elect(self) -> None:
        """Let the matrix with the least recent error predict."""
        self.matrix = self.matrices[int(leader(self.errors))]


def _by_name(new: list[NewLabel]) -> dict[str, list[str]]:
    by_name: dict[str, list[str]] = {}
    for _, name, label in new:
        by_name.setdefault(name, []).append(label)
    return by_name
