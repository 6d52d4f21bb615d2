"""`NaiveBayes` as a scikit-learn classifier."""

from itertools import chain
from typing import Any, Self

import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.classifier.encoding.kinds import FLAG_LABELS, retyped
from nbframe.classifier.features.costs import decisions
from nbframe.classifier.features.new_attributes import empty_columns
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.data import Attribute, Instances
from nbframe.data.frame_columns import is_frame, refusal
from nbframe.data.from_arrays import checked_weights, numbered_header
from nbframe.data.label_index import Labels
from nbframe.errors import DataError, listed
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

with needing("sklearn"):
    from sklearn.base import BaseEstimator, ClassifierMixin
    from sklearn.utils.multiclass import check_classification_targets
    from sklearn.utils.validation import (
        assert_all_finite,
        check_is_fitted,
        column_or_1d,
        validate_data,
    )

_ROWS_TO_TELL_TEXT = 20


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

    @classmethod
    def from_model(cls, model: NaiveBayes, classes: Any = None) -> Self:
        """Return a fitted classifier that holds a copy of a built model.

        X has the model's attributes other than the class, in order. Predictions are text, unless
        `classes` lists your own object for each class. Raises `DataError` if it lacks one.
        """
        adapter, model = cls._with_settings_of(model)
        adapter._names = tuple(name for name in model.header.names if name != model.class_name)
        adapter.n_features_in_ = len(adapter._names)
        if adapter._names != numbered_header(len(adapter._names)).names:
            adapter.feature_names_in_ = np.array(adapter._names, object)
        adapter._take(model, np.unique(model.classes if classes is None else classes))
        return adapter

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Start afresh, learn these rows, and return the classifier. Bad data is a ValueError."""
        self.__dict__.pop("model_", None)
        return self._learn(X, y, None, sample_weight, is_whole=True)

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn more rows. New classes are welcome; `classes` may name some ahead of their rows."""
        return self._learn(X, y, classes, sample_weight, is_whole=False)

    def _learn(self, X: Any, y: Any, classes: Any, sample_weight: Any, is_whole: bool) -> Self:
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
        while name in data.header.names:
            name += "_"
        target = Attribute(name, "nominal", map(labels.admit, every))
        data = labelled(data, target, codes, weights)
        if first:
            _build(model, data, is_whole)
        else:
            model.update_classifier(data).declare(data.header)
        self._take(model, every)
        return self

    def _take(self, model: NaiveBayes, classes: Array) -> None:
        # The model keeps its classes in the order of their arrival.
        known = Labels(model.classes)
        order = [known[label] for label in classes.tolist()]
        if sorted(order) != list(range(len(known))):
            raise DataError(f"classes must be the model's classes, {listed(known)}.")
        self._order = slice(None) if order == sorted(order) else np.array(order)
        self.model_, self.classes_ = model, classes

    def predict(self, X: Any) -> Array:
        """Return each row's most probable class or, with `costs`, the least costly one."""
        probabilities = self.predict_proba(X)
        labels = np.array(self.model_.classes, object)[self._order].tolist()
        return self.classes_.take(decisions(probabilities, self.model_.costs, labels))

    def predict_proba(self, X: Any) -> Floats:
        """Return probabilities: rows by `classes_`."""
        return self._distributions(X, log=False)

    def predict_log_proba(self, X: Any) -> Floats:
        """Return their logarithms, which stay finite where the probabilities underflow."""
        return self._distributions(X, log=True)

    def _distributions(self, X: Any, log: bool) -> Floats:
        check_is_fitted(self)
        data = self._table(self.model_, X)
        return self.model_.distributions_for_instances(data, log)[:, self._order]

    def _table(self, model: NaiveBayes, X: Any) -> Instances:
        """Validate X, and give its columns the model's names, by position as scikit-learn does."""
        reset = not model.is_built
        if is_frame(X):
            if 0 in X.shape:
                raise DataError(f"X needs at least one row and one column, not {X.shape}.")
            validate_data(self, X, reset=reset, skip_check_array=True)
            matrix = frame_matrix(X)
        elif hasattr(type(X), "collect") or hasattr(type(X), "map_partitions"):
            raise refusal(X, "an array or a data frame")
        elif isinstance(X, list) and X and isinstance(X[0], dict):
            raise DataError("X is an array or a data frame. For dicts, pass pandas.DataFrame(X).")
        else:
            if np.ma.isMaskedArray(X):
                X = np.where(X.mask, np.nan if X.dtype.kind in "iuf" else np.array(None), X.data)
            matrix = validate_data(
                self, X, reset=reset, accept_sparse=True, dtype=None, ensure_all_finite=False
            )
            if matrix.dtype.kind == "U":  # Numbers beside text in a list have become text.
                matrix = np.array(X, object)
        if reset:
            names = getattr(self, "feature_names_in_", None)
            self._names = (
                numbered_header(self.n_features_in_).names if names is None else tuple(names)
            )
        if matrix is None:
            data = frame_table(model, X, self._names)
        else:
            data = matrix_table(model, matrix, self._names)
        return retyped(model.options, data, guessed=True) if reset else _with_flags(model, data)

    def _built_model(self) -> NaiveBayes | None:
        return vars(self).get("model_")

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.input_tags.string = True
        return tags


def _build(model: NaiveBayes, data: Instances, is_whole: bool) -> None:
    """Build from all rows or from a first batch, which may show only some classes and kinds."""
    is_short = not is_whole and len(data) < _ROWS_TO_TELL_TEXT
    if empty_columns(data) or (is_short and len(data.header.positions_of("nominal")) > 1):
        model.options.check_names(data.header, complete=True)
        model.new_attributes = "add"
    costs = model.costs
    model.costs = costs if is_whole else None
    model.build_classifier(data)._costs = costs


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


def _with_flags(model: NaiveBayes, data: Instances) -> Instances:
    """Read 0 and 1 as bools where training had bools, as scikit-learn's transformers mix them."""
    header = model.header
    for known in map(header.attribute, header.positions_of("nominal")):
        if known.labels == FLAG_LABELS and known.name in data.header.positions:
            given = data.header.attribute(known.name).indexes
            if flags := {str(n): label for n, label in enumerate(FLAG_LABELS) if str(n) in given}:
                data = data.relabel(known.name, flags)
    return data
