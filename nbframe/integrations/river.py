"""`NaiveBayes` as a River classifier."""

import math
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.classifier.encoding.inputs import column_names, is_row
from nbframe.classifier.features import word_bag
from nbframe.classifier.features.costs import decisions
from nbframe.classifier.features.data_warnings import SPARSE_COUNTS, warn_of_sparse_counts
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.data import Attribute, Header, Instances
from nbframe.data.from_arrays import checked_weights
from nbframe.data.label_index import Labels
from nbframe.data.values import is_missing, label_text
from nbframe.errors import warn
from nbframe.estimators.normal import NormalEstimator
from nbframe.integrations import needing
from nbframe.integrations.adapter import (
    Adapter,
    Spellings,
    encode_classes,
    frame_matrix,
    frame_table,
    labelled,
    matrix_table,
)

with needing("river"):
    from river import base

_CLASS = "<y>"  # Any plain word might turn up as a feature's name.
_FEWEST_WORDS = 10


class NaiveBayesClassifier(Adapter, base.Classifier):
    """A River classifier with the options of `NaiveBayes`; `model` is the one inside.

    Features and labels may appear at any time. The model has `new_attributes="add"`: unknown
    features are skipped in prediction, and absent ones are missing.

    >>> model = NaiveBayesClassifier()
    >>> model.learn_one({"heat": 12.0}, 0)
    >>> model.learn_one({"heat": 25.0, "sky": "blue"}, 1)
    >>> model.predict_one({"heat": 23.0, "wind": 3})
    1
    """

    @classmethod
    def from_model(cls, model: NaiveBayes, classes: Iterable[Hashable] = ()) -> Self:
        """Return a classifier that goes on from a copy of a built model.

        A class is predicted as text until you have passed your own object for it, in `classes`
        or with a row. Raises `DataError` if the model is not built.
        """
        adapter, model = cls._with_settings_of(model)
        state = adapter._state = _State(model)
        for label in classes:
            state.labels.admit(label)
        state.note_classes()
        return adapter

    @cached_property
    def _state(self) -> "_State":
        model = self._unbuilt()
        model.new_attributes = "add"
        state = _State(model.build_classifier(Header("river", [Attribute(_CLASS, "nominal")])))
        state.may_warn = self.numeric is NormalEstimator
        return state

    @property
    def model(self) -> NaiveBayes:
        """The model inside, to show, explain or save."""
        return self._state.model

    @property
    def _multiclass(self) -> bool:
        return True

    @property
    def _mutable_attributes(self) -> set[str]:
        return {"costs"}

    def _built_model(self) -> NaiveBayes | None:
        return self.model if "_state" in vars(self) else None

    def learn_one(self, x: Mapping[Any, Any], y: Any, w: float = 1.0) -> None:
        """Learn one row with a weight, or raise `DataError` and learn nothing."""
        state, row = self._state, x if isinstance(x, dict) else _as_dict(x)
        if is_new := not state.plain.issuperset(row):
            row = {state.name(name): value for name, value in row.items()}
        if y not in state.classes:
            if not is_missing(y):
                state.model.update_classifier({**row, state.target: state.labels.admit(y)}, w)
                state.note_classes()
        elif not (state.takes_bags and word_bag.learn(state.model, row, state.classes[y], w)):
            state.model.update_classifier({**row, state.target: state.classes[y]}, w)
        if is_new and state.may_warn and _is_bag_of_words(row, len(state.names)):
            state.may_warn = False
            warn(SPARSE_COUNTS)

    def predict_one(self, x: Mapping[Any, Any], **kwargs: Any) -> Any:
        """Return the most probable label or, with `costs`, the least costly. None if untrained."""
        probabilities, state = self.predict_proba_one(x), self._state
        if not probabilities or not (costs := state.model.costs):
            return max(probabilities, key=probabilities.__getitem__, default=None)
        best = decisions(np.array([*probabilities.values()]), costs, [*state.classes.values()])
        return list(probabilities)[int(best)]

    def predict_proba_one(self, x: Mapping[Any, Any], **kwargs: Any) -> dict[Any, float]:
        """Return the probability of each label learned so far."""
        state, row = self._state, x if isinstance(x, dict) else _as_dict(x)
        if not state.plain.issuperset(row):
            row = state.row(row)
        answer = word_bag.distribution(state.model, row) if state.takes_bags else None
        if answer is None:
            answer = state.model.distribution_for_instance(row)
        if len(answer) != len(state.classes):  # The model has been updated directly.
            state.note_classes()
        return dict(zip(state.classes, answer.tolist()))  # noqa: B905

    def learn_many(self, X: Any, y: Any, w: Any = 1.0) -> None:
        """Learn a data frame, with one weight for all rows or one for each."""
        state = self._state
        data = _table(state.model, X, [state.name(name) for name in column_names(X)])
        classes, codes = encode_classes(_values(y), state.labels)
        target = Attribute(state.target, "nominal", map(state.labels.admit, classes.tolist()))
        weights = checked_weights(w if np.ndim(w) else np.full(len(data), w), len(data))
        state.model.update_classifier(labelled(data, target, codes, weights))
        if state.may_warn and data.is_sparse:
            state.may_warn = False
            warn_of_sparse_counts(data)
        state.note_classes()

    def predict_proba_many(self, X: Any) -> Any:
        """Return a data frame of probabilities, with a column for each label."""
        probabilities = self._distributions(X)
        columns = dict(zip(self._state.classes, probabilities.T, strict=True))
        if hasattr(X, "iloc"):
            import pandas as pd

            return pd.DataFrame(columns, index=X.index)
        from river.utils import dataframe

        return dataframe.to_native_frame(columns, like=dataframe.into_frame(X))

    def predict_many(self, X: Any) -> Any:
        """Return a series of the labels that `predict_one` would give."""
        probabilities, best = self._distributions(X), np.zeros(len(X), np.intp)
        labels = np.fromiter(self._state.classes or [None], object)
        if self._state.classes:
            best = decisions(probabilities, self.model.costs, self.model.classes)
        if hasattr(X, "iloc"):
            import pandas as pd

            return pd.Series(labels).infer_objects().take(best).set_axis(X.index)
        from river.utils import dataframe

        like = dataframe.into_frame(X)
        return dataframe.to_native_series(labels.take(best).tolist(), name=None, like=like)

    def _distributions(self, X: Any) -> Floats:
        state = self._state
        state.note_classes()
        names = [state.text_of(name) or f"<{j}>" for j, name in enumerate(column_names(X))]
        return state.model.distributions_for_instances(_table(state.model, X, names))


class _State:
    """A model, and the caller's objects for its names and classes."""

    def __init__(self, model: NaiveBayes) -> None:
        model.new_attributes = "add"
        self.model, self.target, self.may_warn = model, model.class_name, False
        self.takes_bags = word_bag.suits(model)
        self.labels, self.names = Spellings("labels"), Spellings("feature names")
        #: The text of each class, in the model's order.
        self.classes: dict[Hashable, str] = {}
        #: The features that are named by text already, so that their rows need no translating.
        self.plain: set[Hashable] = set()

    def name(self, feature: Hashable) -> str:
        """Return the text for a feature that is being learned."""
        if feature in self.plain:
            return str(feature)
        if type(feature) is str and self.names.setdefault(feature, feature) is feature:
            self.plain.add(feature)  # A bag of words brings many, so this case is kept short.
            return feature
        if (text := self.names.admit(feature)) == feature:
            self.plain.add(feature)
        return text

    def text_of(self, feature: Hashable) -> str | None:
        """Return the text for a feature, unless that stands for another."""
        text = feature if type(feature) is str else label_text(feature)
        return text if self.names.get(text, feature) == feature else None

    def row(self, x: Mapping[Any, Any]) -> dict[str, Any]:
        return {text: value for name, value in x.items() if (text := self.text_of(name))}

    def note_classes(self) -> None:
        texts = self.model.classes
        known = Labels(texts)
        own: dict[float, Any] = {known[label]: label for label in self.labels.values()}
        self.classes = {own.get(index, text): text for index, text in enumerate(texts)}


def _as_dict(x: Any) -> dict[Any, Any]:
    if is_row(x):
        return dict(x)
    cure = 'Pass text as {"body": x}.' if isinstance(x, str) else "The _many methods take frames."
    raise TypeError(f"x must be a dict, not {type(x).__name__}. {cure}")


def _is_bag_of_words(x: Mapping[Any, Any], features: int) -> bool:
    """Tell a row that has few of the features, all of them small counts or else tf-idf."""
    values = list(x.values())
    if features < max(_FEWEST_WORDS, 1.5 * len(values)) or len(values) < 2:
        return False
    if all(type(value) is int for value in values):
        return bool(min(values) == 1)
    return all(type(value) is float for value in values) and math.isclose(math.hypot(*values), 1)


def _values(y: Any) -> Array:
    # With a gap among them, numpy would make floats of pandas' nullable integers.
    as_objects = isinstance(y, list | tuple) or getattr(y, "hasnans", False)
    return np.fromiter(y, object) if as_objects else np.asarray(y)


def _table(model: NaiveBayes, X: Any, names: list[str]) -> Instances:
    if (matrix := frame_matrix(X)) is None:
        return frame_table(model, X, names)
    return matrix_table(model, matrix, names)
