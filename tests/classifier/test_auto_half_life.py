"""With half_life="auto", single rows go through all four matrices at once."""

import copy
import pickle

import numpy as np
import pytest

import nbframe as nb
from tests.making import FullExponential, mixed

pytestmark = pytest.mark.filterwarnings("ignore::nbframe.DataWarning")


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"numeric": "multinomial", "priors": "uniform"},
        {"numeric": "exponential", "attribute_weights": {"a": 0.5}},
        {"estimators": {"a": "kernel"}},
        {"numeric": FullExponential},
    ],
    ids=str,
)
def test_rows_between_tables_and_copies_give_the_answers_of_one_table(settings):
    data = mixed(0, rows=120)
    model = nb.NaiveBayes(half_life="auto", **settings).build_classifier(data.header)
    expected = model.blank().test_then_train(data)
    for start in range(0, len(data), 20):
        for index in range(start, start + 10):
            model.distribution_for_instance(data[0])  # Another row's scores must not be reused.
            answer = model.distribution_for_instance(data[index])
            assert answer == pytest.approx(expected[index], abs=1e-9)
            assert model.distributions_for_instances(data[index : index + 1])[0] == pytest.approx(
                answer, abs=1e-9
            )
            model.update_classifier(data[index])
        model.distribution_for_instance(data[start + 20 - len(data)])
        if start % 40:
            model = copy.deepcopy(model) if start == 20 else pickle.loads(pickle.dumps(model))
        model.update_classifier(data[start + 10 : start + 20])


def test_a_change_to_a_live_cell_is_seen():
    data = mixed(0, rows=40)
    model = nb.NaiveBayes(half_life="auto").build_classifier(data)
    row = {"a": 1.0}
    before = model.distribution_for_instance(row)
    model.distributions["a"][0].add_value(1.0, weight=100.0)
    assert model.distribution_for_instance(row)[0] > before[0] + 0.05


def test_far_values_keep_their_order_in_the_logarithms():
    rows = [{"x": x + 10.0 * k, "kind": str(k)} for x in (0, 1, 2) for k in range(3)]
    model = nb.NaiveBayes(half_life="auto").build_classifier(rows * 30)
    logs = model.distribution_for_instance({"x": 500.0}, log=True)
    assert np.isfinite(logs).all() and logs[0] < -1000 < logs[1] < logs[2]


def test_a_faulty_formula_is_named():
    class Faulty(nb.ArrayEstimator):
        statistics = nb.Sums

        def parameters(self, seen):
            return (seen.total,)

        def log_density(self, x, total):
            return np.where(x == 13, np.nan, 0.0) + 0 * total

    rows = [{"w": 1.0, "x": 1.0, "kind": kind} for kind in "ab"]
    model = nb.NaiveBayes(Faulty, half_life="auto").build_classifier(rows)
    with pytest.raises(nb.EstimatorError, match=r"Faulty.*13.*'x'|Faulty.*'x'.*13"):
        model.distribution_for_instance({"w": 1.0, "x": 13.0})
