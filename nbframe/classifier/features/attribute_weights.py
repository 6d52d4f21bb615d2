"""Learning a weight for each attribute, so that correlated ones are not counted twice."""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import attrs
import numpy as np

from nbframe.arrays import Floats, Indexes, ignore_float_errors
from nbframe.classifier.features.batch_scoring import batch_scores
from nbframe.classifier.options import Options
from nbframe.classifier.scoring import FLOOR, classes_with_rows, weighted_relative_terms
from nbframe.classifier.state import ModelState
from nbframe.data import Instances
from nbframe.data.label_index import labels_of
from nbframe.estimators.statistics.counts import NEGLIGIBLE

Build: TypeAlias = Callable[[Options, Instances], ModelState]

_FOLDS = 5
_PENALTY = 3.0
_TEMPERATURE_PENALTY = 0.5
_FORGOTTEN = 1e-3  # With a half-life, rows whose weight has decayed below this factor are left out.
_MOST_ROWS = 20_000
_MOST_TERMS = 10_000_000
_FEWEST_DENSE_ROWS, _FEWEST_SPARSE_ROWS = 200, 2000


class HeldOut(NamedTuple):
    """Log terms of rows that the estimators had not learned. Rows are the last axis."""

    #: Attributes by classes by rows. The last "attribute" is the sum of those not named.
    terms: Floats
    log_priors: Floats
    classes: Indexes
    weights: Floats


def learn_weights(state: ModelState, build: Build, data: Instances) -> dict[str, float]:
    """Fit the weights with which a model of this data best predicts rows it has not seen."""
    names, rows = sample_size(state, data)
    held_out = held_out_terms(state, build, data, names, rows) if names else None
    if held_out is None:
        return {}
    *own, others = _fit(held_out).tolist()
    return dict.fromkeys(state.matrix.places, others) | dict(zip(names, own, strict=True))


def sample_size(state: ModelState, data: Instances) -> tuple[list[str], int]:
    """Choose the attributes that get a weight of their own, and how many rows to sample.

    To fit in memory, sample fewer rows, then fewer attributes. In sparse data, the attributes
    that are most often 0 are dropped first.
    """
    names, budget = list(state.matrix.places), _MOST_TERMS // max(len(state.matrix.classes), 1)
    fewest = _FEWEST_SPARSE_ROWS if data.is_sparse else _FEWEST_DENSE_ROWS
    rows = max(min(max(budget // max(len(names), 1), fewest), _MOST_ROWS, len(data)), 1)
    if data.is_sparse and len(names) * rows > budget:
        stored = np.bincount(data.matrix.indices, minlength=len(data.header.attributes))
        stored[list(data.columns)] = len(data)
        names.sort(key=lambda name: -stored[data.header.positions[name]])
    return names[: max(budget // rows, 1)], rows


def held_out_terms(
    state: ModelState, build: Build, data: Instances, names: list[str], most_rows: int
) -> HeldOut | None:
    """Score a sample of the data in inner folds, or return None if it has too few rows."""
    # Given priors describe future rows. If they were used here, the fit would try to undo them.
    options = attrs.evolve(state.options, priors=None, attribute_weights=None)
    codes = labels_of(data, data.header.class_index or 0)[1]
    known = codes == codes
    recency = state.matrix.decay ** (known.sum() - known.cumsum())
    random = np.random.default_rng(0)
    rows = np.flatnonzero(known & (data.weights > NEGLIGIBLE) & (recency > _FORGOTTEN))
    rows = random.permutation(rows)[:_MOST_ROWS]
    # Classes are grouped as they first appear, so that the order of labels does not matter.
    _, firsts, groups = np.unique(codes[rows], return_index=True, return_inverse=True)
    rows = rows[np.argsort(firsts[groups], kind="stable")]
    classes = codes[rows].astype(np.intp)
    # A class's only row is never held out: no weights could make a class without rows win.
    folds = np.where(np.bincount(classes)[classes] > 1, np.arange(len(rows)) % _FOLDS, -1)
    parts = []
    for fold in np.unique(folds[folds >= 0]):
        inner = build(options, data[np.sort(rows[folds != fold])])
        tested = random.permutation(rows[folds == fold])[: -(-most_rows // _FOLDS)]
        part = _score_fold(inner, data[tested], names)
        parts.append(part._replace(weights=part.weights * recency[tested]))
    if not parts:
        return None
    return HeldOut(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))


def _score_fold(inner: ModelState, test: Instances, names: list[str]) -> HeldOut:
    matrix = inner.matrix
    rows, _ = inner.encode(test, 1.0)
    class_weights = matrix.class_table.class_weights
    log_prior = np.log(matrix.class_table.shares(class_weights))[:, None]
    others = np.zeros((len(log_prior), len(test)))
    if len(names) < len(matrix.places):
        inner.set_attribute_weights(dict.fromkeys(names, 0.0), FLOOR)
        others = batch_scores(matrix, rows) - log_prior
    terms = np.concatenate([floored_terms(inner, test, names), others[None]])
    if (present := classes_with_rows(class_weights)) is not None:
        log_prior[~present] = -np.inf
    return HeldOut(terms, log_prior.repeat(len(test), axis=1), rows.classes, rows.weights)


@ignore_float_errors
def floored_terms(state: ModelState, data: Instances, names: list[str]) -> Floats:
    """Return log terms, from the best class's 0 down to -FLOOR: names by classes by rows."""
    matrix = state.matrix
    present = classes_with_rows(matrix.class_table.class_weights)
    tables, places = np.array([matrix.places[name] for name in names]).T
    terms = np.empty((len(names), len(matrix.classes), len(data)))
    for index, part in enumerate(state.encode(data)[0].columns):
        if len(own := places[tables == index]):
            values = part.read()[own] if part.sparse is None else part.sparse[:, own].toarray().T
            logs = matrix.tables[index].log_terms(own[:, None], values)
            relative = weighted_relative_terms(logs, np.ones(1), FLOOR, present)
            terms[tables == index] = relative.swapaxes(0, 1)
    return terms


def _fit(held_out: HeldOut) -> Floats:
    """Fit one shared weight, the temperature, and then separate weights that stay near it."""
    from scipy.optimize import minimize, minimize_scalar

    terms, log_priors, classes, row_weights = held_out
    truth = classes, np.arange(len(classes))
    distinct, originals, copies = _without_copies(terms.reshape(len(terms), -1))
    unit = max(float(row_weights.mean()), 1.0)  # Scales the loss to a size that suits L-BFGS.

    def loss_of(evidence: Floats) -> tuple[float, Floats]:
        scores = evidence.reshape(log_priors.shape) + log_priors
        scores -= scores.max(axis=0)
        shares = np.exp(scores)
        totals = shares.sum(axis=0)
        shares *= row_weights / totals
        shares[truth] -= row_weights
        return float(row_weights @ (np.log(totals) - scores[truth])), shares.ravel()

    def loss_at_temperature(temperature: float) -> float:
        # If the data does not decide the temperature, this small penalty keeps it at 1.
        return loss_of(temperature * plain)[0] + _TEMPERATURE_PENALTY * (temperature - 1) ** 2

    def full_loss(weights: Floats) -> tuple[float, Floats]:
        loss, slopes = loss_of(weights @ distinct)
        gaps = weights - start
        slopes = distinct @ slopes + 2 * _PENALTY * gaps
        return (loss + _PENALTY * float(gaps @ gaps)) / unit, slopes / unit

    plain = distinct.sum(axis=0)
    temperature = minimize_scalar(loss_at_temperature, bounds=(0, 2), method="bounded").x
    start = np.full(len(distinct), temperature)
    bounds, stop = [(0, None)] * len(start), {"ftol": 1e-7, "maxiter": 200}
    fitted = minimize(full_loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options=stop)
    weights: Floats = (fitted.x / copies)[originals]
    return weights


def _without_copies(terms: Floats) -> tuple[Floats, Indexes, Indexes]:
    """Return the distinct rows of terms, which of them each row is, and how often each occurs.

    Copies of a column share one weight. With a penalty on each, their sum would stay too high.
    """
    probe = np.random.default_rng(0).standard_normal(terms.shape[1])
    _, first, originals, copies = np.unique(
        (terms @ probe).round(6), return_index=True, return_inverse=True, return_counts=True
    )
    distinct = terms[first]
    # Attributes that give no evidence on these rows look alike, but need not be copies.
    return distinct, originals, np.where(distinct.any(axis=1), copies, 1)
