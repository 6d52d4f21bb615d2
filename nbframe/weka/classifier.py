"""Weka's classifier: its estimators, and its way of multiplying their probabilities."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Literal, Self

import attrs
import numpy as np

from nbframe.arrays import Floats
from nbframe.classifier import naive_bayes as core
from nbframe.classifier.encoding.inputs import Row, Rows, as_source
from nbframe.classifier.features.evidence import Evidence
from nbframe.classifier.features.explanation import Explanation
from nbframe.classifier.schema import ignored_names
from nbframe.data import Attribute, Header, Instances, Stream
from nbframe.errors import DataError, listed, shown
from nbframe.estimators.registry import EstimatorSpec
from nbframe.estimators.statistics.counts import NEGLIGIBLE
from nbframe.weka.discrete import DiscreteEstimator, DiscretizedEstimator
from nbframe.weka.kernel import KernelEstimator
from nbframe.weka.normal import NormalEstimator

_FLOOR = 1e-75


class NaiveBayes(core.NaiveBayes):
    """Weka's `NaiveBayes`, with `kernel` for its -K and `discretize` for its -D.

    Built from a bare header and then updated, it is Weka's `NaiveBayesUpdateable`. `estimators`,
    `ignore` and `priors` are those of `nbframe.NaiveBayes`.

    >>> data = Instances.from_arrays([[1.0], [2.0], [7.0], [9.0]], list("aabb"))
    >>> model = NaiveBayes().build_classifier(data)
    >>> model.classify_instance({"x0": 3.0}), round(model.distributions["x0"]["a"].precision, 3)
    ('a', 2.667)
    """

    def __init__(
        self,
        kernel: bool = False,
        discretize: bool = False,
        *,
        estimators: Mapping[str, EstimatorSpec] | None = None,
        ignore: Iterable[str] = (),
        priors: Mapping[Any, float] | Literal["uniform"] | None = None,
        **others: Any,
    ) -> None:
        if others:
            raise DataError(
                f"Weka's NaiveBayes has no option {listed(others)}. It takes kernel, discretize, "
                "estimators, ignore and priors; for more, use nbframe.NaiveBayes."
            )
        if kernel and discretize:
            raise DataError("kernel (-K) and discretize (-D) exclude each other. Choose one.")
        numeric = DiscretizedEstimator if discretize else NormalEstimator
        super().__init__(
            numeric=KernelEstimator if kernel else numeric,
            nominal=DiscreteEstimator,
            estimators=estimators,
            ignore=ignore,
            priors=priors,
        )
        self.kernel, self.discretize = bool(kernel), bool(discretize)
        self._read_columns = False

    def build_classifier(
        self, data: Rows | Header, class_attribute: str | int | None = None
    ) -> Self:
        data = as_source(self, data, class_attribute)
        header = data if isinstance(data, Header) else data.header
        self._check_kinds(header.attributes, header.class_attribute, has_rows=data is not header)
        reads_columns = self.options.needs_all_rows(header)
        if reads_columns and isinstance(data, Stream):
            data = data.read()
        if reads_columns and isinstance(data, Instances):
            data = _with_zero_weights_raised(data)
        super().build_classifier(data)
        self._read_columns = reads_columns and data is not header
        return self

    def add_attribute(self, *attributes: Attribute) -> Self:
        self._check_kinds(attributes, None, has_rows=False)
        return super().add_attribute(*attributes)

    def _check_kinds(
        self, attributes: Iterable[Attribute], target: Attribute | None, has_rows: bool
    ) -> None:
        if target and target.kind != "nominal":
            raise DataError(
                f"the class {shown(target.name)} is {target.kind}, and Weka's NaiveBayes needs a "
                "nominal one. Choose another with class_attribute=NAME, or -c POSITION."
            )
        header = Header("", attributes, target)
        exempt = {*ignored_names(header, self.options.ignore), *self.options.estimators}
        for attribute in header.attributes:
            if attribute.name in exempt or attribute.kind == "nominal":
                continue
            if attribute.kind != "numeric":
                raise DataError(
                    f"attribute {shown(attribute.name)} is {attribute.kind}, which Weka's "
                    f"NaiveBayes refuses. Remove it, or pass ignore=[{attribute.name!r}]."
                )
            if self.discretize and not has_rows:
                raise DataError(
                    f"discretize (-D) cuts attribute {shown(attribute.name)} on training rows, so "
                    "it cannot start from a bare header. Build the model from data, or use "
                    "nbframe.NaiveBayes(numeric='mdl'), which cuts online."
                )

    def combine(self, evidence: Evidence, log: bool) -> Floats:
        products = np.repeat(evidence.prior[:, None], len(evidence), axis=1)
        for _, probabilities in evidence.probabilities():
            products *= np.maximum(probabilities, _FLOOR)
            _rescale(products)
        # Add class by class: np.sum uses another order, which could break a tie differently.
        products /= sum(products)
        with np.errstate(divide="ignore"):
            return (np.log(products) if log else products).T

    def explain(self, row: Row, label: Any = None) -> Explanation:
        """Split a prediction into log terms. One is -inf where a class's product underflows."""
        with self.lock, np.errstate(divide="ignore"):
            evidence = self.evidence_for(row)
            prior, terms = np.log(evidence.prior), dict(_log_terms(evidence))
            return attrs.evolve(super().explain(row, label), prior=prior, evidence=terms)

    def merge(self, other: core.NaiveBayes) -> Self:
        for model in (self, other):
            if isinstance(model, NaiveBayes):
                model._refuse_after_batch_build("merging")
        return super().merge(other)

    def unlearn(self, data: Row | Rows, weight: float = 1.0) -> Self:
        self._refuse_after_batch_build("unlearning")
        return super().unlearn(data, weight)

    def _refuse_after_batch_build(self, job: str) -> None:
        if self._read_columns and self.is_built:
            raise DataError(
                f"{job} cannot be exact: Weka's batch build takes each numeric attribute's "
                "precision or cuts from its training rows. Rebuild from the rows that you want, "
                "or build from a bare header and then update."
            )


def _rescale(products: Floats) -> None:
    """Keep each row's largest product in range, in place."""
    largest = products.max(axis=0)
    if largest.min(initial=1) < _FLOOR:
        products *= np.where(largest < _FLOOR, 1e75, 1.0)
    # Weka would overflow here, and give no answer. Scaling by a power of two loses no precision.
    if largest.max(initial=1) > 1e230:
        products *= np.where(largest > 1e230, 2.0**-256, 1.0)


def _log_terms(evidence: Evidence) -> Iterator[tuple[str, Floats]]:
    """Yield the log of the factor by which each attribute really changed one row's products."""
    products = evidence.prior[:, None].copy()
    for name, probabilities in evidence.probabilities():
        factors = np.maximum(probabilities, _FLOOR)
        before, products = products, products * factors
        yield name, np.log(np.divide(products, before, out=factors, where=before > 0))[:, 0]
        _rescale(products)


def _with_zero_weights_raised(data: Instances) -> Instances:
    """Give rows of weight 0 a negligible weight, so that they reach `for_column`.

    Weka uses such rows to choose the precision and the cuts. They are still not learned.
    """
    weights = np.where(data.weights == 0, NEGLIGIBLE / 2, data.weights)
    return Instances(data.header, data.matrix, data.columns, weights, data.origin)
