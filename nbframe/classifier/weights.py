"""Learning a weight for each attribute, so that correlated ones are not counted twice."""

from collections.abc import Callable

import numpy as np

from nbframe.arrays import Floats, Indexes
from nbframe.classifier.binding import bind, labels_of
from nbframe.classifier.learner import Learner
from nbframe.classifier.scoring import present_classes, quietly, weighed
from nbframe.data import Instances

FLOOR = 12.0
_FOLDS = 5
_PENALTY = 3.0
_MOST_ROWS = 20_000
_MOST_TERMS = 10_000_000


def learn_weights(build: Callable[[Instances], Learner], data: Instances) -> dict[str, float]:
    """Fit the weights that best predict rows which the estimators have not seen."""
    classes = labels_of(data, data.header.class_index or 0)[1]
    rows = np.flatnonzero((classes == classes) & (data.weights > 0))
    rows = np.random.default_rng(0).permutation(rows)[:_MOST_ROWS]
    rows = rows[np.argsort(classes[rows], kind="stable")]
    held_out = [_held_out_terms(build, data, rows, fold) for fold in range(min(_FOLDS, len(rows)))]
    if len(rows) < 2 or not held_out[0][0]:
        return {}
    terms, priors, truth, weights = (
        np.concatenate([fold[i] for fold in held_out], axis=-1) for i in range(1, 5)
    )
    return dict(zip(held_out[0][0], _fit(terms, priors, truth, weights).tolist(), strict=True))


@quietly
def _held_out_terms(
    build: Callable[[Instances], Learner], data: Instances, rows: Indexes, fold: int
) -> tuple[list[str], Floats, Floats, Indexes, Floats]:
    """Return names, terms (attributes by classes by rows), log priors, classes and weights."""
    tested = np.arange(len(rows)) % _FOLDS == fold
    learner = build(data[np.sort(rows[~tested])])
    matrix = learner.matrix
    most = max(_MOST_TERMS // (_FOLDS * len(matrix.classes) * max(len(matrix.places), 1)), 4)
    test = data[np.random.default_rng(fold).permutation(rows[tested])[:most]]
    coded, _ = bind(learner.schema, matrix.tables, test, 1.0)
    class_weights = matrix.class_table.class_weights()
    present = present_classes(class_weights)
    terms = np.zeros((len(matrix.places), len(matrix.classes), len(test)))
    order = {name: position for position, name in enumerate(matrix.places)}
    for table, part in zip(matrix.tables, coded.parts, strict=True):
        own = weighed(
            table.log_terms(table.indexes[:, None], part.read()), np.ones(1), FLOOR, present
        )
        terms[[order[attribute.name] for attribute in table.attributes]] = own.swapaxes(0, 1)
    prior = np.log(matrix.class_table.shares(class_weights))
    prior = prior if present is None else np.where(present, prior, -np.inf)
    # No weights can make a class win that has no rows here, or a prior of 0.
    kept = np.isfinite(prior[coded.classes])
    priors = prior[:, None].repeat(kept.sum(), axis=1)
    return list(order), terms[:, :, kept], priors, coded.classes[kept], coded.weights[kept]


def _fit(terms: Floats, priors: Floats, classes: Indexes, row_weights: Floats) -> Floats:
    from scipy.optimize import minimize, minimize_scalar

    if not len(classes):
        return np.ones(len(terms))
    flat, truth = terms.reshape(len(terms), -1), (classes, np.arange(len(classes)))

    def loss_of(evidence: Floats) -> tuple[float, Floats]:
        scores = evidence.reshape(priors.shape) + priors
        scores -= scores.max(axis=0)
        shares = np.exp(scores)
        totals = shares.sum(axis=0)
        shares *= row_weights / totals
        shares[truth] -= row_weights
        return float(row_weights @ (np.log(totals) - scores[truth])), shares.ravel()

    plain = flat.sum(axis=0)
    fitted = minimize_scalar(lambda t: loss_of(t * plain)[0], bounds=(0, 2), method="bounded")
    temperature = float(fitted.x)

    def penalised(weights: Floats) -> tuple[float, Floats]:
        loss, slopes = loss_of(weights @ flat)
        gaps = weights - temperature
        return loss + _PENALTY * float(gaps @ gaps), flat @ slopes + 2 * _PENALTY * gaps

    start, bounds = np.full(len(terms), temperature), [(0, None)] * len(terms)
    weights: Floats = minimize(penalised, start, jac=True, method="L-BFGS-B", bounds=bounds).x
    return weights
