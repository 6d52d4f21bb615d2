"""What the scikit-learn and River classifiers share: options, and tables from their data."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, Self

import attrs
import numpy as np

from nbframe.arrays import Array, Floats
from nbframe.classifier.encoding.inputs import column_names, read_table
from nbframe.classifier.encoding.kinds import named_kinds
from nbframe.classifier.features.costs import Costs
from nbframe.classifier.naive_bayes import NaiveBayes
from nbframe.data import Attribute, Header, Instances
from nbframe.data.columns import column_of, fits_float
from nbframe.data.from_arrays import encode_labels
from nbframe.data.in_memory import read_columns
from nbframe.data.instances import dense_table
from nbframe.data.options import Container, ReadOptions
from nbframe.data.values import is_missing, label_text
from nbframe.errors import DataError, shown
from nbframe.estimators.discrete import DiscreteEstimator
from nbframe.estimators.normal import NormalEstimator
from nbframe.estimators.registry import EstimatorSpec, make_estimator
from nbframe.estimators.text import TextEstimator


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
        attribute_weights: Mapping[Any, float] | Literal["learn", "online"] | None = None,
        half_life: float | Literal["auto"] | None = None,
        costs: Costs | None = None,
    ) -> None:
        self.numeric, self.nominal, self.string = numeric, nominal, string
        self.estimators, self.ignore, self.priors = estimators, ignore, priors
        self.attribute_weights, self.half_life, self.costs = attribute_weights, half_life, costs

    def __setattr__(self, name: str, value: Any) -> None:
        if name == "costs" and (model := self._built_model()):
            model.costs = value  # Costs apply at once, without training again.
        super().__setattr__(name, value)

    def _built_model(self) -> NaiveBayes | None:
        raise NotImplementedError

    @classmethod
    def _with_settings_of(cls, model: NaiveBayes) -> tuple[Self, NaiveBayes]:
        """Return an adapter with a built model's settings, and a copy of the model for it."""
        if not isinstance(model, NaiveBayes) or not model.is_built:
            raise DataError("from_model takes a built NaiveBayes, such as load_model returns.")
        settings = attrs.asdict(model.options, recurse=False)
        del settings["new_attributes"]
        settings["ignore"] = list(settings["ignore"]) or None
        return cls(**copy.deepcopy(settings), costs=model.costs), copy.deepcopy(model)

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
            self.costs,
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


def frame_matrix(frame: Any) -> Any:
    """Return a pandas frame of plain numbers as a matrix, uncopied or still sparse; else None."""
    kinds = set(frame.dtypes) if hasattr(frame, "iloc") else set()
    if len(kinds) == 1 and all(isinstance(kind, np.dtype) and kind.kind in "iuf" for kind in kinds):
        matrix = frame.to_numpy()  # Integers that floats would merge are labels, as in any frame.
        is_long = matrix.dtype.kind != "f" and matrix.dtype.itemsize == 8
        return matrix if not is_long or fits_float(matrix) else None
    if kinds and all(kind.kind in "iuf" and getattr(kind, "fill_value", 1) == 0 for kind in kinds):
        return frame.sparse.to_coo()
    return None


def matrix_table(model: NaiveBayes, matrix: Any, names: Sequence[str]) -> Instances:
    """Read a dense or sparse matrix under these names and without a class."""
    options, header = model.options, model.header if model.is_built else None
    kinds = named_kinds({name: each for name, each in options.estimators.items() if name in names})
    if matrix.dtype.kind not in "biuf":
        reading = ReadOptions(
            None,
            header,
            nominal=kinds["nominal"],
            string=kinds["string"],
            ignore=options.ignore,
            new_attributes=True,
        )
        columns = list(map(column_of, matrix.T))
        return dense_table(*read_columns(names, columns, reading, Container("arrays")), len(matrix))
    nominal = set(kinds["nominal"])
    if header:
        known = header.positions_of("nominal")
        nominal.update(header.names[j] for j in known if j != header.class_index)
    if options.numeric.support == "label":
        nominal.update(name for name in names if name not in options.estimators)
    positions = [j for j, name in enumerate(names) if name in nominal] if nominal else []
    data = Instances.from_arrays(matrix, nominal=positions)
    if tuple(names) == data.header.names:
        return data
    pairs = zip(data.header.attributes, names, strict=True)
    attributes = [attrs.evolve(attribute, name=name) for attribute, name in pairs]
    return Instances(Header(data.header.relation, attributes, None), data.matrix, data.columns)


def frame_table(model: NaiveBayes, frame: Any, names: Sequence[str]) -> Instances:
    """Read a frame under these names and without a class, as the model reads any frame."""
    if (own := column_names(frame)) != (names := list(names)):
        if hasattr(type(frame), "iloc"):
            frame = frame.set_axis(names, axis=1)
        elif hasattr(type(frame), "rename_columns"):
            frame = frame.rename_columns(names)
        else:
            frame = frame.rename(dict(zip(own, names, strict=True)))
    return read_table(model, frame, None, model.header if model.is_built else None)


def labelled(data: Instances, target: Attribute, codes: Array, weights: Floats | None) -> Instances:
    """Put the class and the weights beside a table, whose matrix is shared."""
    if len(codes) != len(data):
        raise DataError(f"X has {len(data)} rows, but y has {len(codes)}.")
    header = Header(data.header.relation, [*data.header.attributes, target])
    return Instances(
        header, data.matrix, data.columns | {len(data.header.attributes): codes}, weights
    )
