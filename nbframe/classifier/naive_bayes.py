"""The classifier that users call."""

import copy
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.classifier import display, merging
from nbframe.classifier.binding import bind
from nbframe.classifier.building import build_from_table, needs_table
from nbframe.classifier.checks import checked_weight
from nbframe.classifier.evidence import Evidence
from nbframe.classifier.explanation import Explanation, explained_terms
from nbframe.classifier.feeding import learn_stream
from nbframe.classifier.inputs import Row, Rows, as_row, as_rows, as_table
from nbframe.classifier.learner import Learner
from nbframe.classifier.options import Options
from nbframe.classifier.scoring import normalised, row_scores
from nbframe.classifier.suspicions import warn_of_identifiers, warn_of_sparse_counts
from nbframe.classifier.views import Named, live_matrix
from nbframe.data import Attribute, Header, Instance, Instances, Stream
from nbframe.errors import DataError
from nbframe.estimators.base import Estimator
from nbframe.estimators.discrete import DiscreteEstimator
from nbframe.estimators.normal import NormalEstimator
from nbframe.estimators.registry import EstimatorSpec
from nbframe.estimators.words import WordsEstimator
from nbframe.spellings import overrides, share_spellings
from nbframe.text import aligned, html_table

_WEKA_METHODS = [
    "build_classifier",
    "update_classifier",
    "distribution_for_instance",
    "distributions_for_instances",
    "classify_instance",
]


class NaiveBayes:
    """A matrix of estimators, attributes by classes, and one more for the class.

    `numeric` (dates too), `nominal` and `string` give the estimator for each kind of attribute,
    and `estimators` for single attributes by name. Each is a class, an unused instance or a
    registered name. `ignore` names attributes to leave out. `priors` is a mapping of classes or
    "uniform"; by default they are learned. `attribute_weights` is a mapping of exponents, or
    "learn". `half_life` is the number of rows after which a row counts half, or "auto".

    >>> rows = [{"heat": 12, "sky": "grey", "go": "no"}, {"heat": 25, "sky": "blue", "go": "yes"}]
    >>> model = NaiveBayes().build_classifier(Header.from_example(rows[0], "go"))
    >>> model.update_classifier(rows).classify_instance({"heat": 23.0})
    'yes'
    """

    _plain_combine: ClassVar[bool] = True

    def __init__(
        self,
        numeric: EstimatorSpec = NormalEstimator,
        nominal: EstimatorSpec = DiscreteEstimator,
        string: EstimatorSpec = WordsEstimator,
        estimators: Mapping[str, EstimatorSpec] | None = None,
        ignore: Iterable[str] = (),
        priors: Mapping[Any, float] | Literal["uniform"] | None = None,
        attribute_weights: Mapping[str, float] | Literal["learn"] | None = None,
        half_life: float | Literal["auto"] | None = None,
    ) -> None:
        self.options = Options(
            numeric, nominal, string, estimators, ignore, priors, attribute_weights, half_life
        )
        self._learner: Learner | None = None
        self.warns = True
        self._default_numeric = numeric is NormalEstimator

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        share_spellings(cls, _WEKA_METHODS)
        cls._plain_combine = not overrides(cls, NaiveBayes, "combine")

    # Training

    def build_classifier(self, data: Instances | Stream | Header) -> Self:
        """Start afresh from a table, a stream or a bare header, and return the model.

        A data frame's class is its last column.
        """
        data = (
            Instances.from_frame(data)
            if hasattr(data, "columns") and not isinstance(data, Instances)
            else data
        )
        if not isinstance(data, Instances | Stream | Header):
            raise TypeError(
                f"expected Instances, a stream, a data frame or a Header, not {type(data).__name__}"
                ". See load_arff, Instances.from_arrays and Header.from_example."
            )
        header = data if isinstance(data, Header) else data.header
        self.options.check_names(header, complete=header is not data)
        if isinstance(data, Header) and self.options.attribute_weights == "learn":
            raise DataError(
                "attribute_weights='learn' needs training rows, and a bare header has none. "
                "Build the model from data; it can be updated afterwards."
            )
        before = self._learner
        try:
            self._build(data)
        except BaseException:
            # A stream stops at a whole row, and what it taught stays; else the old model does.
            if not (isinstance(data, Stream) and self._learner and self._learner.has_rows):
                self._learner = before
            raise
        return self

    def _build(self, data: Instances | Stream | Header) -> None:
        # As in Weka, a subclass's own update_classifier is given each training row.
        by_row = overrides(type(self), NaiveBayes, "update_classifier")
        if isinstance(data, Header):
            self._learner = Learner(self.options, data)
        elif isinstance(data, Stream) and not (by_row or needs_table(self.options, data.header)):
            self._learner = Learner(self.options, data.header)
            self._learn_stream(data, 1.0, warn=True)
            self.declare(data.header)  # Its labels may have grown, as a loaded table's would.
        else:
            table = data.read() if isinstance(data, Stream) else data
            learner = build_from_table(self.options, table)
            self.warn_about(table)
            self._learner = learner.blank() if by_row else learner
            for instance in table if by_row else ():
                self.update_classifier(instance)
            self._learner.stream_position = data.position if isinstance(data, Stream) else 0

    def update_classifier(self, data: Row | Rows, weight: float = 1.0) -> Self:
        """Learn a row, a table or a stream, with its own weights times `weight`.

        New labels and classes are added. A table or a list with a bad row changes nothing, and a
        stream stops at it.
        """
        learner = self._learner or self.learner
        if type(data) is dict:
            learner.learn_row(data, weight)
        elif type(data) is Instance:
            own = data.weight
            learner.learn_row(data, own if weight == 1 else own * checked_weight(weight))
        elif (table := as_table(data, self.learner.schema)) is not None:
            learner.learn_table(table, checked_weight(weight))
        elif isinstance(data, Stream):
            self._learn_stream(data, checked_weight(weight))
        elif hasattr(data, "keys"):
            learner.learn_row(as_row(data), weight)
        else:
            learner.learn_rows([as_row(row) for row in as_rows(data)], checked_weight(weight))
        return self

    def _learn_stream(self, stream: Stream, weight: float, warn: bool = False) -> None:
        learner = self.learner

        def step(chunk: Instances, position: int) -> None:
            nonlocal warn
            with learner:
                learner.learn_table(chunk, weight)
                learner.stream_position = position
            if warn:
                warn = False
                self.warn_about(chunk)

        learn_stream(learner, stream, step)

    def warn_about(self, data: Instances) -> None:
        """Issue a `DataWarning` for what will probably mislead in this training data.

        A build does so itself, unless `warns` is set to False.
        """
        if self.warns:
            warn_of_identifiers(data, self.options.ignore)
            if self._default_numeric:
                warn_of_sparse_counts(data)

    def test_then_train(self, data: Instances) -> Floats:
        """Predict each row, then learn it, and return the probabilities: rows by classes.

        The result is the row-by-row loop's, computed a block at a time.
        """
        with self.learner as learner:
            coded, new = bind(learner.schema, learner.matrix.tables, data, 1.0)
            own = ("combine", "update_classifier", "distribution_for_instance")
            if not overrides(type(self), NaiveBayes, *own):
                return learner.replay(coded, new).T
            answers = []
            for instance in data:
                answers.append(self.distribution_for_instance(instance))
                self.update_classifier(instance)
            probabilities = np.zeros((len(data), len(self.classes)))
            for row, answer in zip(probabilities, answers, strict=True):
                row[: len(answer)] = answer
            return probabilities

    def unlearn(self, data: Row | Rows, weight: float = 1.0) -> Self:
        """Become what the model would be without these rows, or raise and change nothing."""
        learner = self.learner
        merging.require_mergeable(learner, "unlearning", "merge", "scale")
        removed = self.blank()
        data = data.read() if isinstance(data, Stream) else data
        # A subclass's own method need take no weight.
        removed.update_classifier(data, *([] if weight == 1 else [weight]))
        with removed.learner as rows, learner:
            merging.subtract(learner, rows)
        return self

    def merge(self, other: "NaiveBayes") -> Self:
        """Add all that another model with the same settings has learned; it is left alone."""
        if type(other) is not type(self):
            kinds = [f"{type(each).__module__}.{type(each).__name__}" for each in (self, other)]
            raise DataError(f"the models cannot merge: they are a {' and a '.join(kinds)}.")
        theirs = other.learner
        # A fixed order, so that two threads that merge opposite ways cannot block each other.
        first, second = sorted([self.learner, theirs], key=id)
        with first, second:
            merging.merge(self.learner, copy.deepcopy(theirs) if first is second else theirs)
        return self

    def add_attribute(self, *attributes: Attribute) -> Self:
        """Add one or more attributes, for which all earlier rows count as missing."""
        with self.learner as learner:
            learner.add_attributes(attributes)
        return self

    def declare(self, header: Header) -> Self:
        """Add the labels that a header declares and the model does not know yet."""
        with self.learner as learner:
            new: dict[str, list[str]] = {}
            for attribute in header.attributes:
                if (labels := learner.schema.labels.get(attribute.name)) is not None:
                    labels.indexes_with(attribute.labels, new.setdefault(attribute.name, []))
            learner.check_labels(new := {name: added for name, added in new.items() if added})
            learner.add_labels(new)
        return self

    # Prediction

    def distribution_for_instance(self, row: Row, log: bool = False) -> Floats:
        """Return a row's class probabilities, or their logarithms, in the order of `classes`."""
        with self._learner or self.learner as learner:
            floats, texts = learner.coder.query(row if type(row) is dict else as_row(row))
            if not learner.matrix.classes:
                return np.zeros(0)
            if self._plain_combine:
                values = learner.coder.split(np.frombuffer(floats), texts)
                return normalised(row_scores(learner.matrix, values), log)
            evidence = Evidence(learner.matrix, learner.coder.stack([floats], [texts]))
            answer: Floats = self.combine(evidence, log)[0]
            return answer

    def distributions_for_instances(self, data: Rows, log: bool = False) -> Floats:
        """Do the same for many rows: an array of rows by classes."""
        if isinstance(data, Stream):
            parts = [self.distributions_for_instances(chunk, log) for chunk in data.chunks()]
            count = len(self.classes)  # Another thread may have added some meanwhile.
            gap = -np.inf if log else 0.0
            parts = [
                np.pad(p, [(0, 0), (0, count - p.shape[1])], constant_values=gap) for p in parts
            ]
            return np.concatenate([np.zeros((0, count)), *parts])
        table = as_table(data, self.learner.schema)
        with self.learner as learner:
            if table is None or overrides(type(self), NaiveBayes, "distribution_for_instance"):
                rows = [self.distribution_for_instance(row) for row in as_rows(table or data)]
                answers = np.array(rows).reshape(len(rows), len(self.classes))
                with np.errstate(divide="ignore"):
                    return np.log(answers) if log else answers
            coded, _ = bind(learner.schema, learner.matrix.tables, table)
            if not learner.matrix.classes:
                return np.zeros((len(table), 0))
            return self.combine(Evidence(learner.matrix, coded), log)

    def combine(self, evidence: Evidence, log: bool) -> Floats:
        """Turn what the estimators say into probabilities, rows by classes, or their logarithms.

        A subclass may replace this step, and is then obeyed by every prediction.
        """
        return normalised(evidence.scores(), log).T

    def evidence_for(self, row: Row) -> Evidence:
        """Return what `combine` is given for one row, so that a subclass can explain its own."""
        with self.learner as learner:
            floats, texts = learner.coder.query(as_row(row))
            return Evidence(learner.matrix, learner.coder.stack([floats], [texts]))

    def classify_instance(self, row: Row) -> str:
        """Return a row's most probable class. A tie goes to the first."""
        with self._learner or self.learner as learner:
            classes = _some(learner.matrix.classes)
            return classes[int(np.asarray(self.distribution_for_instance(row)).argmax())]

    def classify_instances(self, data: Rows) -> list[str]:
        """Do the same for many rows."""
        if overrides(type(self), NaiveBayes, "classify_instance"):
            rows = as_rows(as_table(data, self.learner.schema) or data)
            return [self.classify_instance(row) for row in rows]
        probabilities = self.distributions_for_instances(data)
        labels: Array = np.array(_some(self.classes), object)
        predictions: list[str] = labels.take(probabilities.argmax(axis=1)).tolist()
        return predictions

    def explain(self, row: Row) -> Explanation:
        """Split a row's prediction into the prior's part and each attribute's."""
        with self.learner as learner:
            floats, texts = learner.coder.query(row := as_row(row))
            classes = tuple(_some(learner.matrix.classes))
            terms = explained_terms(
                learner.matrix, learner.coder.split(np.frombuffer(floats), texts)
            )
            return Explanation(
                classes, *terms, dict(row), np.asarray(self.distribution_for_instance(row))
            )

    # What it holds

    @property
    def learner(self) -> Learner:
        """What the model has learned. It is internal to nbframe."""
        if self._learner is None:
            raise DataError("the model is not built yet: call build_classifier first.")
        return self._learner

    @property
    def is_built(self) -> bool:
        """Whether `build_classifier` has been called."""
        return self._learner is not None

    @property
    def header(self) -> Header:
        """The attributes, with every label that the model knows."""
        with self.learner as learner:
            return learner.schema.header

    @property
    def classes(self) -> tuple[str, ...]:
        """The class labels, in the order of every distribution."""
        return tuple(self.learner.matrix.classes)

    @property
    def distributions(self) -> Named[Named[Estimator]]:
        """The live matrix: `[attribute][class]`, by name or position, gives an estimator."""
        return live_matrix(self.learner)

    @property
    def class_distribution(self) -> Estimator:
        """The live class estimator, whose values are indexes into `classes`."""
        with self.learner as learner:
            return learner.matrix.class_table.cell(0, 0)

    @property
    def attribute_weights(self) -> dict[str, float]:
        """The exponent of each attribute in use: given, learned, or else 1."""
        with self.learner as learner:
            return {
                name: learner.attribute_weights.get(name, 1.0) for name in learner.matrix.places
            }

    @property
    def stream_position(self) -> int:
        """How many rows of the last stream are dealt with; `stream.skip` goes on from there."""
        return self.learner.stream_position

    def unbuilt(self) -> Self:
        """Return a new model with the same settings."""
        twin = object.__new__(type(self))
        own = {
            name: value for name, value in vars(self).items() if name not in ("options", "_learner")
        }
        vars(twin).update(copy.deepcopy(own), options=self.options, _learner=None)
        return twin

    def blank(self) -> Self:
        """Return a new model with the same settings, attributes and labels, and no rows."""
        twin = self.unbuilt()
        twin._learner = self.learner.blank()
        return twin

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as one JSON file, atomically. `load_model` reads it."""
        from nbframe.classifier.model_file import save_model

        save_model(self, path)

    def describe(self, most: int | None = None) -> str:
        """Show the matrix as a table, with at `most` so many attributes, and labels of each."""
        with self.learner as learner:
            return f"{display.title(learner)}\n\n{aligned(display.matrix_rows(learner, most))}"

    def __str__(self) -> str:
        return self.describe(most=100) if self.is_built else repr(self)

    def __repr__(self) -> str:
        if not self.is_built:
            return "<Naive Bayes, not built yet>"
        with self.learner as learner:
            return f"<{display.title(learner)}>"

    def _repr_html_(self) -> str | None:
        if not self.is_built:
            return None
        with self.learner as learner:
            rows = display.matrix_rows(learner, most=100)
            return html_table([[display.title(learner), *rows[0][1:]], *rows[1:]])

    def __getstate__(self) -> dict[str, Any]:
        if self._learner is None:
            return vars(self)
        # A private copy, as other threads may go on learning while this one is pickled.
        with self._learner as learner:
            return vars(self) | {"_learner": copy.deepcopy(learner)}

    if TYPE_CHECKING:
        buildClassifier: Callable[..., Self]
        updateClassifier: Callable[..., Self]
        distributionForInstance: Callable[..., Floats]
        classifyInstance: Callable[..., str]


share_spellings(NaiveBayes, _WEKA_METHODS)


def _some(classes: Sequence[str]) -> Sequence[str]:
    if not classes:
        raise DataError("the model knows no class yet: it must first learn a row that has one.")
    return classes
