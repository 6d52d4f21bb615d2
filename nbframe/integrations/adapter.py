"""What the scikit-learn and River classifiers share: options, and tables from their data."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import attrs
import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.data import Attribute, Header, Instances
from nbframe.data.from_arrays import encode_labels
from nbframe.data.label_index import labels_of
from nbframe.data.values import is_missing, label_text
from nbframe.errors import DataError, shown
from nbframe.estimators.discrete import DiscreteEstimator
from nbframe.estimators.normal import NormalEstimator
from nbframe.estimators.registry import EstimatorSpec, make_estimator
from nbframe.estimators.text import TextEstimator

BOOL_LABELS = ("false", "true")


class Adapter:
    """Keeps the options of `NaiveBayes` as they were given, which cloning relies on."""

    def __init__(
        self,
        numeric: EstimatorSpec = NormalEstimator,
        nominal: EstimatorSpec = DiscreteEstimator,
        string: EstimatorSpec = TextEstimator,
        estimators: Mapping[Any, EstimatorSpec] | None = None,
        ignore: Iterable[Any] | None = None,  # River cannot clone an empty tuple.
        priors: Mapping[Any, float] | Literal["uniform"] | None = None,
        attribute_weights: Mapping[Any, float] | Literal["learn"] | None = None,
        half_life: float | Literal["auto"] | None = None,
    ) -> None:
        self.numeric, self.nominal, self.string = numeric, nominal, string
        self.estimators, self.ignore, self.priors = estimators, ignore, priors
        self.attribute_weights, self.half_life = attribute_weights, half_life

    def _unbuilt(self) -> NaiveBayes:
        nominal, ignore = self.nominal, () if self.ignore is None else self.ignore
        if nominal is DiscreteEstimator and make_estimator(self.numeric).support == "label":
            nominal = self.numeric  # The numbers become labels, and must keep its settings.
        return NaiveBayes(
            self.numeric,
            nominal,
            self.string,
            {label_text(name): spec for name, spec in (self.estimators or {}).items()},
            ignore if isinstance(ignore, str) else map(label_text, ignore),
            self.priors,
            self.attribute_weights,
            self.half_life,
        )


class Spellings(dict[str, Any]):
    """The caller's object for each text, since a model knows labels and names by text alone."""

    def __init__(self, what: str) -> None:
        self.what = what

    def admit(self, item: Any) -> str:
        """Return an object's text, unless that already stands for another."""
        text = label_text(item)
        if (other := self.setdefault(self._key(text), item)) != item:
            raise DataError(
                f"the {self.what} {shown(other)} and {shown(item)} differ, but a model knows both "
                f"as {shown(text)}. Convert one of them to the other, or rename it."
            )
        return text

    def original(self, text: str) -> Any:
        """Undo `admit`."""
        return self[self._key(text)]

    def _key(self, text: str) -> str:
        # A model takes true and false in any case for one label.
        return text.lower() if self.what == "labels" and text.lower() in ("true", "false") else text


def encode_classes(y: Array, labels: Spellings) -> tuple[Array, Array]:
    """Return the distinct classes, sorted, and each row's index among them, NaN if missing."""
    for item in set(y.tolist()) if y.dtype == object else ():
        if not is_missing(item):
            labels.admit(item)
    texts, codes = encode_labels(y)
    # The last place takes the rows without a class.
    rows = np.zeros(len(texts) + 1, np.intp)
    rows[np.fmin(codes, np.intp(len(texts))).astype(np.intp, copy=False)] = np.arange(len(y))
    return y[rows[:-1]], codes


def is_frame(X: Any) -> bool:
    """Tell a pandas, polars or Arrow table from a matrix."""
    return hasattr(X, "columns")


def frame_matrix(frame: Any) -> Any:
    """Return a pandas frame of plain numbers as a matrix, uncopied or still sparse; else None."""
    kinds = set(frame.dtypes) if hasattr(frame, "iloc") else set()
    if len(kinds) == 1 and all(isinstance(kind, np.dtype) and kind.kind in "iuf" for kind in kinds):
        return frame.to_numpy()
    if kinds and all(kind.kind in "iuf" and getattr(kind, "fill_value", 1) == 0 for kind in kinds):
        return frame.sparse.to_coo()
    return None


def renamed(data: Instances, names: Sequence[str]) -> Instances:
    """Give the attributes of a table without a class other names."""
    if tuple(names) == data.header.names:
        return data
    pairs = zip(data.header.attributes, names, strict=True)
    header = Header(data.header.relation, [attrs.evolve(a, name=name) for a, name in pairs], None)
    return Instances(header, data.matrix, data.columns)


def kind_for(model: NaiveBayes, attribute: Attribute) -> Any:
    """Let an estimator of labels or of text decide the kind, as plain values declare none."""
    options = model.options
    chosen = type(options.numeric) is not NormalEstimator and options.numeric.support != "label"
    if chosen and attribute.labels == BOOL_LABELS and attribute.name not in options.estimators:
        return "numeric"  # Dummy columns are 0 and 1 to the family that was chosen for numbers.
    support = options.estimator_for(attribute).support
    return "nominal" if support == "label" else "string" if support == "text" else attribute.kind


def retyped(model: NaiveBayes, data: Instances) -> Instances:
    """Convert the columns whose estimators ask for another kind."""
    changed, columns = {}, dict(data.columns)
    header, options = data.header, model.options
    positions = [*header.positions_of("nominal"), *header.positions_of("string")]
    if options.estimators or options.numeric.support in ("label", "text"):
        positions = list(range(len(header.attributes)))
    for position, attribute in zip(positions, map(header.attribute, positions), strict=True):
        if (kind := kind_for(model, attribute)) == "numeric" != attribute.kind:
            changed[position] = Attribute(attribute.name)
        elif kind != attribute.kind:
            labels, columns[position] = labels_of(data, position)
            changed[position] = Attribute(attribute.name, "nominal", labels)
            if kind == "string":
                columns[position] = np.array(changed[position].decode(columns[position]), object)
                changed[position] = Attribute(attribute.name, kind)
    return Instances(data.header.replace(changed), data.matrix, columns) if changed else data


def like_training(model: NaiveBayes, data: Instances, gaps: Iterable[int] = ()) -> Instances:
    """Read 0 and 1 as bools where training had bools, and the columns in `gaps` as missing."""
    columns = dict.fromkeys(gaps, np.broadcast_to(np.nan, len(data)))
    changed = {position: Attribute(data.header.names[position]) for position in columns}
    header = model.header
    for attribute in map(header.attribute, header.positions_of("nominal")):
        position = data.header.positions.get(name := attribute.name, -1)
        if position >= 0 and attribute.labels == BOOL_LABELS:
            values = data.column(position)
            numeric = data.header.attributes[position].kind == "numeric"
            if numeric and np.isin(values[values == values], (0, 1)).all():
                changed[position] = Attribute(name, "nominal", BOOL_LABELS)
    if not changed:
        return data
    return Instances(data.header.replace(changed), data.matrix, data.columns | columns)


def labelled(data: Instances, target: Attribute, codes: Array, weights: Floats | None) -> Instances:
    """Put the class and the weights beside a table, whose matrix is shared."""
    if len(codes) != len(data):
        raise DataError(f"X has {len(data)} rows, but y has {len(codes)}.")
    header = Header(data.header.relation, [*data.header.attributes, target])
    return Instances(header, data.matrix, data.columns | {len(data.header.names): codes}, weights)
