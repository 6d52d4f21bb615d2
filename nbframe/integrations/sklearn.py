"""`NaiveBayes` as a scikit-learn classifier."""

from collections.abc import Iterable
from itertools import chain
from typing import Any, Self

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.data import Attribute, Instances
from nbframe.data.from_arrays import checked_weights, numbered_header
from nbframe.errors import DataError
from nbframe.integrations import needing
from nbframe.integrations.adapter import (
    Adapter,
    Spellings,
    encode_classes,
    frame_matrix,
    is_frame,
    labelled,
    like_training,
    renamed,
    retyped,
)

with needing("sklearn"):
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        assert_all_finite,
        check_is_fitted,
        column_or_1d,
        validate_data,
    )


class NaiveBayesClassifier(Adapter, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn classifier with the options of `NaiveBayes`.

    X is an array, a sparse matrix, or a data frame of mixed columns; NaN and None are missing.
    Options name a column as `feature_names_in_` does, or else as `x0`, `x1`, ... Numbers that are
    given an estimator of labels, as in `numeric="discrete"`, are read as labels. After fitting,
    `model_` is the `NaiveBayes` inside.

    >>> NaiveBayesClassifier().fit([[1.0, "red"], [5.0, "blue"]], [0, 1]).predict([[None, "blue"]])
    array([1])
    """

    model_: NaiveBayes
    classes_: Array

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Start afresh, and learn these rows."""
        self.__dict__.pop("model_", None)
        return self.partial_fit(X, y, sample_weight=sample_weight)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn more rows. New classes are welcome; `classes` may name some ahead of their rows."""
        first = not self.__sklearn_is_fitted__()
        if y is None:
            raise DataError("fitting requires y to be passed, but the target y is None.")
        model = self._unbuilt() if first else self.model_
        data = self._table(model, X)
        weights = None if sample_weight is None else checked_weights(sample_weight, len(data))
        if first and weights is not None and not weights.any():
            raise DataError("every sample weight is zero, so there is nothing to learn.")
        labels = Spellings("labels")
        met, codes = _classes(y, labels)
        known = [met] if first else [self.classes_, met]
        if classes is not None:
            known.append(_classes(classes, labels)[0])
        # Checked before they are joined, which would turn numbers beside text into text.
        for label in chain(*known):
            labels.admit(label)
        if len({isinstance(label, str) for label in labels.values()}) > 1:
            raise DataError("the classes mix text and numbers. Convert them to one or the other.")
        every = np.unique(np.concatenate(known))
        if len(every) > len(met):
            codes = every.searchsorted(met)[codes.astype(np.intp)]
        name = model.class_name if model.is_built else "class"
        while name in data.header.positions:
            name += "_"
        target = Attribute(name, "nominal", map(labels.admit, every))
        data = labelled(data, target, codes, weights)
        if first:
            model.build_classifier(data)
        else:
            model.update_classifier(data).declare(data.header)
        self.model_, self.classes_ = model, every
        # A column without a value so far has no kind yet, and tells nothing, whatever it holds.
        unknown = np.flatnonzero(_gaps_in_first_row(data)).tolist() if first else self._empty
        self._empty: list[int] = [j for j in unknown if _is_empty(data.column(j))]
        # The model keeps its classes in the order of their arrival.
        order = np.argsort([target.indexes[label] for label in model.classes])
        self._order = slice(None) if model.classes == target.labels else order
        return self

    def predict(self, X: Any) -> Array:
        """Return each row's most probable class."""
        best: Array = self.predict_proba(X).argmax(axis=1)
        return self.classes_.take(best)

    def predict_proba(self, X: Any) -> Floats:
        """Return probabilities: rows by `classes_`."""
        return self._distributions(X, log=False)

    def predict_log_proba(self, X: Any) -> Floats:
        """Return their logarithms, which stay finite where the probabilities underflow."""
        return self._distributions(X, log=True)

    def _distributions(self, X: Any, log: bool) -> Floats:
        check_is_fitted(self)
        data = self._table(self.model_, X, self._empty)
        return self.model_.distributions_for_instances(data, log)[:, self._order]

    def _table(self, model: NaiveBayes, X: Any, gaps: Iterable[int] = ()) -> Instances:
        """Validate X, and give its columns the model's names, by position as scikit-learn does."""
        reset = not model.is_built
        if is_frame(X):
            if 0 in X.shape:
                raise DataError(f"X needs at least one row and one column, not {X.shape}.")
            validate_data(self, X, reset=reset, skip_check_array=True)
            matrix = frame_matrix(X)
        else:
            matrix = validate_data(
                self, X, reset=reset, accept_sparse=True, dtype=None, ensure_all_finite=False
            )
            if matrix.dtype.kind == "U":  # Numbers beside text in a list have become text.
                matrix = np.array(X, object)
        if not reset:
            names = model.header.names[:-1]
        elif hasattr(self, "feature_names_in_"):
            names = tuple(self.feature_names_in_)
        else:
            names = numbered_header(self.n_features_in_).names
        if matrix is None:
            data = Instances.from_frame(X, None)
        else:
            data = Instances.from_arrays(matrix, nominal=_label_columns(model, matrix, names))
        data = renamed(data, names)
        return retyped(model, data) if reset else like_training(model, data, gaps)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags


def _gaps_in_first_row(data: Instances) -> Array:
    row = data.matrix[:1]
    gaps: Array = np.isnan(row.toarray() if data.is_sparse else row).ravel()
    return gaps


def _is_empty(column: Array) -> bool:
    return column.dtype != object and bool(np.isnan(column).all())


def _classes(y: Any, labels: Spellings) -> tuple[Array, Array]:
    # Left to scikit-learn, pandas' nullable integers and bools would come back as floats.
    column = column_or_1d(np.asarray(y) if hasattr(y, "iloc") else y, warn=True)
    if column.dtype.kind == "U" and isinstance(y, list | tuple):
        encode_classes(np.array(y, object).ravel(), labels)  # As text, 1 would pass for "1".
    if column.dtype.kind == "f":
        assert_all_finite(column, input_name="y")
    classes, codes = encode_classes(column, labels)
    if (codes != codes).any():
        raise DataError("y has missing values. Leave those rows out.")
    # The distinct values tell as much as all. Repeated, they are not taken for a regression's.
    check_classification_targets(classes.repeat(3))
    return classes, codes


def _label_columns(model: NaiveBayes, matrix: Any, names: tuple[str, ...]) -> list[int]:
    """List the columns that hold text or bools, or whose estimator takes labels."""
    options = model.options
    if matrix.dtype != object and options.numeric.support != "label" and not options.estimators:
        return []
    return [
        j
        for j, name in enumerate(names)
        if options.estimators.get(name, options.numeric).support == "label"
        or (matrix.dtype == object and {str, np.str_, bool} & set(map(type, matrix[:, j])))
    ]
