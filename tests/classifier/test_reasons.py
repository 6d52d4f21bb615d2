"""`Evidence.reasons` gives for many rows what `explain` gives for one."""

import numpy as np
import pytest
from scipy import sparse

import nbframe as nb
from tests.making import Exponential, mixed

pytestmark = pytest.mark.filterwarnings("ignore::nbframe.DataWarning")


def assert_agrees_with_explain(model, data):
    for label in model.classes:
        chosen = np.full(len(data), model.classes.index(label))
        rivals, odds, prior = model.evidence_for(data).reasons(chosen)
        for index, row in enumerate(data):
            expected = model.explain(row, label)
            assert model.classes[rivals[index]] == expected.runner_up
            by_name = dict(zip(model.distributions.keys(), odds[:, index], strict=True))
            assert by_name == pytest.approx(dict(expected.ranked()), abs=1e-8)
            assert prior[index] == pytest.approx(expected.prior_log_odds, abs=1e-8)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"numeric": "kernel", "priors": "uniform"},
        {"numeric": Exponential},
        {"estimators": {"a": "mdl"}, "attribute_weights": {"a": 0, "b": 2.5}},
        {"attribute_weights": "learn"},
        {"attribute_weights": "online"},
        {"half_life": "auto"},
    ],
    ids=str,
)
def test_on_mixed_data(settings):
    model = nb.NaiveBayes(**settings).build_classifier(mixed(0, rows=80))
    assert_agrees_with_explain(model, mixed(1, rows=20))


def test_with_a_class_without_rows_and_a_far_value():
    data = nb.Instances.from_arrays([[1, 2], [2, 1], [8, 3], [9, 7], [1e9, 2]], list("aabbc"))
    assert_agrees_with_explain(nb.NaiveBayes().build_classifier(data[:4]), data)


def test_where_classes_are_ruled_out():
    rows = [["p", "r"], ["p", "r"], ["q", "s"], ["p", "s"]]
    data = nb.Instances.from_arrays(rows, list("aabb"), nominal=[0, 1])
    model = nb.NaiveBayes(nominal="discrete(alpha=0)").build_classifier(data[:3])
    assert_agrees_with_explain(model, data)


def test_on_sparse_data_and_without_attributes():
    counts = sparse.csr_array(np.random.default_rng(0).poisson(0.4, (12, 3)))
    data = nb.Instances.from_arrays(counts, np.arange(12) % 3)
    for settings in ({"numeric": "multinomial"}, {"ignore": ["x0", "x1", "x2"]}):
        assert_agrees_with_explain(nb.NaiveBayes(**settings).build_classifier(data), data)
