"""The classifier that users call. Each method checks its input and hands the work on."""

import copy
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, Literal, Self

import attrs
import numpy as np

from nbframe.arrays import Floats
from nbframe.classifier.encoding import inputs
from nbframe.classifier.encoding.inputs import Row, Rows
from nbframe.classifier.features import (
    building,
    data_warnings,
    display,
    explanation,
    merging,
    overrides,
    predicting,
    ranking,
    updating,
    words,
)
from nbframe.classifier.features.batch_scoring import normalised_rows
from nbframe.classifier.features.costs import Costs, checked_costs, require_known_classes
from nbframe.classifier.features.evidence import Evidence
from nbframe.classifier.features.views import Named, live_matrix
from nbframe.classifier.options import Options
from nbframe.classifier.scoring import normalised, row_scores
from nbframe.classifier.state import ModelState
from nbframe.data import Attribute, Header, Instances, Stream
from nbframe.errors import DataError
from nbframe.estimators.discrete import DiscreteEstimator
from nbframe.estimators.normal import NormalEstimator
from nbframe.estimators.registry import EstimatorSpec
from nbframe.estimators.text import TextEstimator
from nbframe.spellings import share_spellings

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
    "uniform"; by default they are learned. `attribute_weights` is a mapping of exponents,
    "learn" or "online". `half_life` is the number of rows after which a row counts half, or
    "auto". `costs` is `{true class: cost of missing it}` or `{true: {predicted: cost}}`. With
    `new_attributes="add"`, learning adds an unknown name, and prediction skips it.

    A *row* is a mapping from attribute names to values. *Rows* are `Instances`, a stream, a data
    frame or a list of rows. Bad data raises `DataError`, and a faulty plug-in `EstimatorError`.

    >>> rows = [{"heat": 12, "sky": "grey", "go": "no"}, {"heat": 25, "sky": "blue", "go": "yes"}]
    >>> model = NaiveBayes().build_classifier(Header.from_example(rows[0], "go"))
    >>> model.update_classifier(rows).classify_instance({"heat": 23.0})
    'yes'
    """

    #: The names of the methods that a subclass overrides.
    _overridden: ClassVar[frozenset[str]] = frozenset()

    def __init__(
        self,
        numeric: EstimatorSpec = NormalEstimator,
        nominal: EstimatorSpec = DiscreteEstimator,
        string: EstimatorSpec = TextEstimator,
        estimators: Mapping[str, EstimatorSpec] | None = None,
        ignore: Iterable[str] = (),
        priors: Mapping[Any, float] | Literal["uniform"] | None = None,
        attribute_weights: Mapping[str, float] | Literal["learn", "online"] | None = None,
        half_life: float | Literal["auto"] | None = None,
        costs: Costs | None = None,
        new_attributes: Literal["error", "add"] = "error",
    ) -> None:
        self.options = Options(
            numeric,
            nominal,
            string,
            estimators,
            ignore,
            priors,
            attribute_weights,
            half_life,
            new_attributes,
        )
        self.warns, self._costs = True, checked_costs(costs)
        self._default_numeric = numeric is NormalEstimator

    @cached_property
    def _state(self) -> ModelState:
        """All that the model has learned. `build_classifier` sets it."""
        raise DataError("the model is not built yet: call build_classifier first.")

    # Training

    def build_classifier(
        self, data: Rows | Header, class_attribute: str | int | None = None
    ) -> Self:
        """Start afresh from rows or a bare header, and return the model.

        The class is `class_attribute`, a name or a position, or the data's own, or its last column.
        """
        source = inputs.as_source(self, data, class_attribute)
        building.build(self, source, "update_classifier" in self._overridden)
        return self

    def update_classifier(self, data: Row | Rows, weight: float = 1.0) -> Self:
        """Learn a row or rows, with their own weights times `weight`, and return the model.

        New labels and classes are added. A table or a list with a bad row changes nothing, and a
        stream stops at it.
        """
        if type(data) is not dict or not self._state.take_plain_row(data, weight):
            updating.learn(self, data, weight)
        return self

    def test_then_train(self, data: Rows, stream_position: int | None = None) -> Floats:
        """Predict each row of a table, then learn it. Return the probabilities: rows by classes.

        If the table is a chunk of a stream, pass the stream's position after it.
        """
        return updating.predict_then_learn(self, data, stream_position)

    def unlearn(self, data: Row | Rows, weight: float = 1.0) -> Self:
        """Remove rows that were learned with this weight, or raise and change nothing."""
        merging.unlearn(self, data, weight)
        return self

    def merge(self, other: "NaiveBayes") -> Self:
        """Add all that another model with the same settings has learned. That one is unchanged."""
        merging.merge(self, other)
        return self

    def add_attribute(self, *attributes: Attribute) -> Self:
        """Add one or more attributes, for which all earlier rows count as missing."""
        with (state := self._state).lock:
            state.add_attributes(attributes)
        return self

    def declare(self, *headers: Header) -> Self:
        """Add the labels that these headers declare and the model does not know yet."""
        with (state := self._state).lock:
            for header in headers:
                state.declare(header)
        return self

    def check_rows(self, data: Rows) -> None:
        """Raise the `DataError` that learning these rows would raise. Nothing is learned.

        A built model checks them as an update, and any other as a build.
        """
        check = updating.check_rows if self.is_built else building.check_rows
        check(self, inputs.as_table(self, data))

    def check_mergeable(self, job: str = "merging") -> None:
        """Raise the error that says why this model cannot merge, if it cannot."""
        with (state := self._state).lock:
            merging.require_mergeable(state, job, "merge")

    def warn_about(self, data: Rows) -> None:
        """Issue a `DataWarning` for what will probably mislead in this training data.

        A build does so itself, unless `warns` is set to False.
        """
        if self.warns:
            table = inputs.as_table(self, data)
            data_warnings.warn_about_training(table, self.options, self._default_numeric)

    # Prediction

    def distribution_for_instance(self, row: Row, log: bool = False) -> Floats:
        """Return a row's class probabilities, or their logarithms, in the order of `classes`."""
        with (state := self._state).lock:
            if type(row) is not dict or self.options.new_attributes == "add":
                row = predicting.known_row(self, row)
            values, memory = state.encoder.values(row), state.memory
            if not memory.matrix.classes:
                return np.zeros(0)
            if "combine" in self._overridden:
                answer: Floats = self.combine(self.evidence_for(row), log)[0]
                return answer
            return normalised(memory.scores(row_scores, values), log)

    def distributions_for_instances(self, data: Rows, log: bool = False) -> Floats:
        """Return the probabilities of many rows, or their logarithms, as rows by classes.

        It warns if the rows have many more unknown labels than training suggests.
        """
        return predicting.distributions(self, data, log)

    def classify_instance(self, row: Row) -> str:
        """Return a row's most probable class or, with `costs`, the least costly one."""
        with self._state.lock:
            return predicting.best_class(self, self.distribution_for_instance(row))

    def classify_instances(self, data: Rows) -> list[str]:
        """Return the class that `classify_instance` would give each row."""
        if "classify_instance" in self._overridden:
            rows = data if isinstance(data, Stream) else inputs.as_rows(self, data)
            return list(map(self.classify_instance, rows))
        return predicting.best_classes(self, self.distributions_for_instances(data))

    def combine(self, evidence: Evidence, log: bool) -> Floats:
        """Turn the estimators' answers into probabilities, rows by classes, or their logarithms.

        If a subclass overrides this step, every prediction uses the override.
        """
        return normalised_rows(evidence.scores(), log)

    def evidence_for(self, data: Row | Instances) -> Evidence:
        """Return what `combine` is given for a row or a table."""
        with (state := self._state).lock:
            return Evidence(state.memory, predicting.encoded(self, data))

    def explain(self, row: Row, label: Any = None) -> explanation.Explanation:
        """Split a row's prediction into the prior's part and each attribute's.

        It gives the case for the predicted class, or for `label`, against the best other class.
        """
        with (state := self._state).lock:
            probabilities = np.asarray(self.distribution_for_instance(row))
            label = predicting.best_class(self, probabilities) if label is None else label
            return explanation.explain(state, predicting.known_row(self, row), probabilities, label)

    def top_words(self, name: str, count: int = 10) -> dict[str, list[str]]:
        """List, for each class, the `count` terms of a text attribute that favour it most."""
        with (state := self._state).lock:
            return words.top_words(state, name, count)

    def rank_attributes(self, data: Rows, learned: bool = True) -> list[tuple[str, float]]:
        """List the share of the class's entropy that each attribute removes alone, best first.

        It is measured on a sample of the rows. If the model has `learned` them, they are held out
        in inner folds, since otherwise an ID would seem to tell everything.
        """
        with (state := self._state).lock:
            return ranking.rank_attributes(state, inputs.as_table(self, data), learned)

    # Properties

    @property
    def is_built(self) -> bool:
        """Whether `build_classifier` has been called."""
        return "_state" in vars(self)

    @property
    def lock(self) -> AbstractContextManager[Any]:
        """Hold it (`with model.lock:`) to keep other threads out for several calls."""
        return self._state.lock

    @property
    def header(self) -> Header:
        """The attributes, with every label that the model knows."""
        with (state := self._state).lock:
            return state.schema.header

    @property
    def class_name(self) -> str:
        """The name of the class attribute."""
        return self._state.schema.class_name

    @property
    def classes(self) -> tuple[str, ...]:
        """The class labels, in the order of every distribution."""
        with (state := self._state).lock:
            return tuple(state.schema.classes)

    @property
    def distributions(self) -> Named[Named[Any]]:
        """The live matrix: `[attribute][class]`, by name or position, gives an estimator."""
        return live_matrix(self._state)

    @property
    def class_distribution(self) -> DiscreteEstimator:
        """The live class estimator, whose values are indexes into `classes`."""
        with (state := self._state).lock:
            cell: Any = state.matrix.class_table.cell(0, 0)
            return cell  # type: ignore[no-any-return]

    @property
    def attribute_weights(self) -> dict[str, float]:
        """The exponent of each attribute in use: given, learned, or else 1."""
        with (state := self._state).lock:
            return {name: state.attribute_weights.get(name, 1.0) for name in state.matrix.places}

    @property
    def costs(self) -> dict[str, Any] | None:
        """The costs of mistakes. Setting them changes the predicted classes, and nothing else."""
        return copy.deepcopy(self._costs)

    @costs.setter
    def costs(self, costs: Costs | None) -> None:
        checked = checked_costs(costs)
        if self.is_built and self.class_distribution.weight:
            require_known_classes(checked, self.classes)
        self._costs = checked

    @property
    def new_attributes(self) -> Literal["error", "add"]:
        """What happens to an unknown name. It may be changed at any time."""
        return self.options.new_attributes

    @new_attributes.setter
    def new_attributes(self, choice: Literal["error", "add"]) -> None:
        self.options = attrs.evolve(self.options, new_attributes=choice)

    @property
    def stream_position(self) -> int:
        """How many rows of the last stream are dealt with. `stream.skip` goes on from there."""
        return self._state.stream_position

    @stream_position.setter
    def stream_position(self, rows: int) -> None:
        self._state.stream_position = rows

    # Copying, saving and showing

    def unbuilt(self) -> Self:
        """Return a new model with the same settings."""
        twin = object.__new__(type(self))
        own = {key: value for key, value in vars(self).items() if key not in ("options", "_state")}
        vars(twin).update(copy.deepcopy(own), options=self.options)
        return twin

    def blank(self) -> Self:
        """Return a new model with the same settings, attributes and labels, and no rows."""
        twin = self.unbuilt()
        with (state := self._state).lock:
            twin._state = state.blank()
        return twin

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the model as one JSON file, atomically. `load_model` reads it."""
        from nbframe.classifier.features import model_file

        model_file.save(self, path, NaiveBayes)

    @property
    def title(self) -> str:
        """One line that says what the model predicts, and from how many attributes and rows."""
        return display.title(self._state) if self.is_built else "Naive Bayes, not built yet"

    def describe(self, most: int | None = None) -> str:
        """Return the matrix as a table, with at `most` this many attributes, and labels of each."""
        return display.text(self._state, most)

    def __str__(self) -> str:
        return self.describe(most=100) if self.is_built else repr(self)

    def __repr__(self) -> str:
        return f"<{self.title}>"

    def _repr_html_(self) -> str | None:
        return display.html(self._state, most=100) if self.is_built else None

    def __getstate__(self) -> dict[str, Any]:
        if not self.is_built:
            return vars(self)
        # A private copy, as other threads may go on learning while this one is pickled.
        with (state := self._state).lock:
            return vars(self) | {"_state": copy.deepcopy(state)}

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        share_spellings(cls, _WEKA_METHODS)
        cls._overridden = frozenset(
            name
            for name in [*_WEKA_METHODS, "combine"]
            if getattr(cls, name) is not getattr(NaiveBayes, name)
        )
        if "update_classifier" in cls._overridden:
            by_row = overrides.given_single_rows(cls.update_classifier)
            cls.update_classifier = cls.updateClassifier = by_row  # type: ignore[method-assign]

    if TYPE_CHECKING:
        buildClassifier: Callable[..., Self]
        updateClassifier: Callable[..., Self]
        distributionForInstance: Callable[..., Floats]
        distributionsForInstances: Callable[..., Floats]
        classifyInstance: Callable[..., str]


share_spellings(NaiveBayes, _WEKA_METHODS)


def load_model(path: str | os.PathLike[str]) -> NaiveBayes:
    """Read a model that `NaiveBayes.save` wrote. Raise `DataError` if the file is not one.

    Nothing that the file names is imported or run: its estimators must be built in, registered,
    or already defined.
    """
    from nbframe.classifier.features import model_file

    return model_file.load(path, NaiveBayes)
