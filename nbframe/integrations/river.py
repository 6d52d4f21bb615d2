"""`NaiveBayes` as a River classifier."""

from collections.abc import Hashable, Mapping
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from nbframe.arrays import Array, Floats, known_values
from nbframe.classifier.features.data_warnings import SPARSE_COUNTS
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.data import Attribute, Header, Instances
from nbframe.data.from_arrays import checked_weights
from nbframe.data.values import is_missing, is_prose
from nbframe.errors import warn
from nbframe.estimators.multinomial import MultinomialEstimator
from nbframe.estimators.normal import NormalEstimator
from nbframe.integrations import needing
from nbframe.integrations.adapter import (
    BOOL_LABELS,
    Adapter,
    Spellings,
    encode_classes,
    frame_matrix,
    kind_for,
    labelled,
    renamed,
    retyped,
)

with needing("river"):
    from river import base

_CLASS = "<y>"  # Any plain word might turn up as a feature's name.
_MANY_FEATURES = 200


class NaiveBayesClassifier(Adapter, base.Classifier):
    """A River classifier with the options of `NaiveBayes`; `model` is the one inside.

    Features and labels may appear at any time. A feature's first value decides its kind, unless
    its estimator takes labels or text. Unknown features are skipped in prediction, and absent
    ones are missing.

    >>> model = NaiveBayesClassifier()
    >>> model.learn_one({"heat": 12.0}, 0)
    >>> model.learn_one({"heat": 25.0, "sky": "blue"}, 1)
    >>> model.predict_one({"heat": 23.0, "wind": 3})
    1
    """

    @cached_property
    def _state(self) -> "_State":
        return _State(self._unbuilt())

    @property
    def model(self) -> NaiveBayes:
        """The model inside, to show, explain or save."""
        return self._state.model

    @property
    def _multiclass(self) -> bool:
        return True

    def learn_one(self, x: Mapping[Any, Any], y: Any, w: float = 1.0) -> None:
        """Learn one row, with a weight."""
        state = self._state
        if y in state.classes and state.plain.issuperset(x):
            state.model.update_classifier({**x, _CLASS: state.classes[y]}, w)
        elif not isinstance(x, Mapping):
            raise TypeError(
                f'x must be a dict, not {type(x).__name__}. Pass text as {{"body": x}}.'
            )
        elif not is_missing(y):
            label, before = state.labels.admit(y), len(state.features)
            state.add_features(
                {
                    name: state.attribute(name, value)
                    for name, value in x.items()
                    if name not in state.features and not is_missing(value)
                }
            )
            state.model.update_classifier(state.row(x) | {_CLASS: label}, w)
            state.note_classes()
            # Once, as the features outgrow a table's: rows that hold a few, all of them counts.
            crossed = before < _MANY_FEATURES <= len(state.features) and 2 * len(x) < before
            counts = crossed and all(isinstance(value, Integral) for value in x.values())
            if counts and self.numeric is NormalEstimator:
                warn(SPARSE_COUNTS)

    def predict_proba_one(self, x: Mapping[Any, Any], **kwargs: Any) -> dict[Any, float]:
        """Return the probability of each label learned so far."""
        state = self._state
        row = x if state.plain.issuperset(x) else state.row(x)
        return dict(zip(state.classes, state.model.distribution_for_instance(row).tolist()))  # noqa: B905

    def learn_many(self, X: Any, y: Any, w: Any = 1.0) -> None:
        """Learn a data frame, with one weight for all rows or one for each."""
        state, names = self._state, _column_names(X)
        data = retyped(state.model, _table(X, [state.names.admit(name) for name in names]))
        classes, codes = encode_classes(_values(y), state.labels)
        target = Attribute(_CLASS, "nominal", map(state.labels.admit, classes.tolist()))
        weights = checked_weights(w if np.ndim(w) else np.full(len(data), w), len(data))
        # Labels come in with their rows, as they do one by one.
        new = {
            name: Attribute(each.name, each.kind, _declared(each))
            for name, each in zip(names, data.header.attributes, strict=True)
            if name not in state.features and _has_values(data.column(each.name))
        }
        data = labelled(state.completed(data), target, codes, weights)
        state.add_features(new)
        state.model.update_classifier(data)
        state.note_classes()

    def predict_proba_many(self, X: Any) -> Any:
        """Return a data frame of probabilities, with a column for each label."""
        columns = dict(zip(self._state.classes, self._distributions(X).T, strict=True))
        if hasattr(X, "iloc"):
            import pandas as pd

            return pd.DataFrame(columns, index=X.index)
        from river.utils import dataframe

        return dataframe.to_native_frame(columns, like=dataframe.into_frame(X))

    def predict_many(self, X: Any) -> Any:
        """Return a series of the most probable labels."""
        labels = np.fromiter(self._state.classes or [None], object)
        best = self._distributions(X).argmax(axis=1) if self._state.classes else [0] * len(X)
        if hasattr(X, "iloc"):
            import pandas as pd

            return pd.Series(labels).infer_objects().take(best).set_axis(X.index)
        from river.utils import dataframe

        like = dataframe.into_frame(X)
        return dataframe.to_native_series(labels.take(best).tolist(), name=None, like=like)

    def _distributions(self, X: Any) -> Floats:
        state = self._state
        names = [state.features.get(name, f"<{j}>") for j, name in enumerate(_column_names(X))]
        return state.model.distributions_for_instances(state.completed(_table(X, names)))


class _State:
    """A model, and the caller's objects for its names and classes."""

    def __init__(self, model: NaiveBayes) -> None:
        self.model = model.build_classifier(Header("river", [Attribute(_CLASS, "nominal")]))
        self.labels, self.names = Spellings("labels"), Spellings("feature names")
        #: The text of each class, in the model's order, and of each feature that it has.
        self.classes: dict[Hashable, str] = {}
        self.features: dict[Hashable, str] = {}
        #: The features that are named by text already, so that their rows need no translating.
        self.plain: set[Hashable] = set()

    def attribute(self, name: Hashable, value: Any) -> Attribute:
        guess = Attribute.from_example(self.names.admit(name), value)
        if isinstance(value, str) and is_prose([value], 1):
            guess = Attribute(guess.name, "string")
        kind = kind_for(self.model, guess)
        return Attribute(guess.name, kind, _declared(guess) if kind == "nominal" else ())

    def add_features(self, new: Mapping[Hashable, Attribute]) -> None:
        if new:
            self.model.add_attribute(*new.values())
            self.features |= {name: attribute.name for name, attribute in new.items()}
            self.plain.update(name for name, attribute in new.items() if name == attribute.name)

    def note_classes(self) -> None:
        self.classes = {self.labels.original(text): text for text in self.model.classes}

    def row(self, x: Mapping[Any, Any]) -> dict[str, Any]:
        return {self.features[name]: value for name, value in x.items() if name in self.features}

    def completed(self, data: Instances) -> Instances:
        """Add the features that a table lacks, as missing."""
        header, matrix = data.header, data.matrix
        absent = [
            Attribute(name) for name in self.features.values() if name not in header.positions
        ]
        if not absent:
            return data
        header = Header(header.relation, [*header.attributes, *absent], None)
        width = len(header.attributes)
        if data.is_sparse and self._skips_zeros():
            # In a bag of words, 0 is the same as missing, and takes no room.
            stored = matrix.data, matrix.indices, matrix.indptr
            return Instances(header, type(matrix)(stored, (len(data), width)), data.columns)
        gaps = dict.fromkeys(range(width - len(absent), width), np.full(len(data), np.nan))
        return Instances(header, matrix, data.columns | gaps)

    def _skips_zeros(self) -> bool:
        options = self.model.options
        chosen = [options.numeric, *options.estimators.values()]
        return all(isinstance(each, MultinomialEstimator) for each in chosen) and all(
            each.kind == "numeric" for each in self.model.header.attributes[1:]
        )


def _declared(attribute: Attribute) -> tuple[str, ...]:
    """Keep both labels of a bool, and no others."""
    return attribute.labels if attribute.labels == BOOL_LABELS else ()


def _has_values(column: Array) -> bool:
    known = known_values(column)
    return bool(len(column) and (known is None or known.any()))


def _column_names(X: Any) -> list[Hashable]:
    return list(X.column_names if hasattr(X, "schema") and hasattr(X, "num_rows") else X.columns)


def _values(y: Any) -> Array:
    # With a gap among them, numpy would make floats of pandas' nullable integers.
    as_objects = isinstance(y, list | tuple) or getattr(y, "hasnans", False)
    return np.fromiter(y, object) if as_objects else np.asarray(y)


def _table(X: Any, names: list[str]) -> Instances:
    matrix = frame_matrix(X)
    data = Instances.from_frame(X, None) if matrix is None else Instances.from_arrays(matrix)
    return renamed(data, names)
