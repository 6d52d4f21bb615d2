"""The array forms against Weka's rules, taken a value at a time."""

import math

import numpy as np
import pytest
from scipy.special import ndtr

import nbframe as nb
from nbframe import weka
from nbframe.estimators.cuts import cut_points


def kernel_by_rule(estimator, value):
    centres, weights = estimator.centres.tolist(), estimator.weights.tolist()
    step, deviation, weight = estimator.precision, estimator.deviation, estimator.weight
    value = round(value / step) * step
    start, total, visited = int(np.searchsorted(centres, value)), 0.0, 0.0
    for indexes in (range(start, len(centres)), range(start - 1, -1, -1)):
        for index in indexes:
            distance = centres[index] - value
            mass = ndtr((distance + step / 2) / deviation) - ndtr((distance - step / 2) / deviation)
            total += mass * weights[index]
            visited += weights[index]
            if mass * (weight - visited) < total * 0.01:
                break
    return total / (weight * step)


@pytest.mark.parametrize(
    ("rows", "offset", "tolerance"), [(1, 0, 0), (300, 0, 0), (5000, 0, 1e-11), (3000, 1e9, 0)]
)
def test_kernel_sums_stop_where_weka_does(rows, offset, tolerance):
    random = np.random.default_rng(rows)
    values = random.normal(size=rows) + 30 * (random.random(rows) < 0.3)
    estimator = weka.KernelEstimator(0.001)
    estimator.add_values(values + offset, random.integers(0, 5, rows) + 0.5)
    queries = offset + np.concatenate([values[:40], np.linspace(-12, 60, 60), [-1e30, 1e30]])

    expected = [kernel_by_rule(estimator, query) for query in queries.tolist()]
    np.testing.assert_allclose(estimator.probabilities(queries), expected, rtol=tolerance)
    assert estimator.get_probability(queries[0]) == estimator.probabilities(queries)[0]


def test_the_upper_tail_is_zero_and_the_lower_is_not():
    estimator = weka.NormalEstimator(0.01)
    estimator.add_values([-1, 1], [1, 1])

    assert estimator.get_probability(9) == 0 < estimator.get_probability(-9)


@pytest.mark.parametrize("kind", [weka.NormalEstimator, weka.KernelEstimator])
def test_precision_comes_from_the_column_unless_given(kind):
    data = nb.Instances.from_arrays([[1.0], [2.0], [2.0], [7.0]], list("abab"), [1, 1, 1, 1])

    def precision(estimator, source):
        model = nb.NaiveBayes(numeric=estimator).build_classifier(source)
        return model.distributions[0][0].precision

    assert precision(kind, data) == 3
    assert precision(kind, data.header) == 0.01
    assert precision(kind(0.5), data) == 0.5
    with pytest.raises(nb.EstimatorError, match="above 0"):
        kind(0)
    with pytest.raises(nb.EstimatorError, match="round differently"):
        kind(1).merge(kind(2))


def test_counts_without_laplace():
    estimator = weka.DiscreteEstimator(3, laplace=False)
    assert estimator.get_probability(0) == 0
    estimator.add_values([0, 2], [3.0, 1.0])
    assert estimator.probabilities([0, 1, 2]).tolist() == [0.75, 0, 0.25]


DENSITY, RENUMBERING = "the density sums or integrates to 1", "renumber moves the labels"
ENDS, FAR = "the ends of the support work", "values far from zero work"


@pytest.mark.parametrize(
    ("name", "skipped"),
    [
        ("normal", {DENSITY, RENUMBERING, ENDS, FAR}),
        ("kernel", {DENSITY, RENUMBERING, ENDS}),
        ("discretized", {DENSITY, RENUMBERING, ENDS}),
        ("poisson", {RENUMBERING, FAR}),
        ("discrete", {FAR}),
    ],
)
def test_registered_estimators_keep_every_rule_that_applies(name, skipped):
    report = nb.check_estimator(f"weka_{name}")  # A broken rule raises.

    assert set(report.skipped) == skipped
    assert {"merge equals the whole", "unlearning takes values back"} <= set(report.passed)


def cuts_by_rule(values, counts):
    def entropy(side):
        shares = side[side > 0] / side.sum()
        return -shares @ np.log2(shares)

    whole, lefts = counts.sum(axis=1), counts.cumsum(axis=1).T[:-1]
    costs = [sum(side.sum() * entropy(side) for side in (left, whole - left)) for left in lefts]
    if not costs:
        return []
    best, rows = int(np.argmin(costs)), whole.sum()
    parts = [whole, lefts[best], whole - lefts[best]]
    own, left, right = (np.count_nonzero(part) * entropy(part) for part in parts)
    price = math.log2((rows - 1) * (3 ** np.count_nonzero(whole) - 2)) - (own - left - right)
    if rows * entropy(whole) - costs[best] <= price:
        return []
    return [
        *cuts_by_rule(values[: best + 1], counts[:, : best + 1]),
        (values[best] + values[best + 1]) / 2,
        *cuts_by_rule(values[best + 1 :], counts[:, best + 1 :]),
    ]


@pytest.mark.parametrize("seed", range(3))
def test_the_cut_search_skips_no_best_cut(seed):
    random = np.random.default_rng(seed)
    classes = random.integers(0, 3, 2500)
    values = random.normal(size=2500) + classes
    counts = np.eye(3)[classes[values.argsort()]].T

    expected = cuts_by_rule(np.sort(values), counts)
    assert len(expected) > 2
    assert cut_points(np.sort(values), counts).tolist() == expected
