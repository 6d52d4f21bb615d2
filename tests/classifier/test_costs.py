import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nbframe as nb
from nbframe import weka
from tests.paths import SAMPLES

PENGUINS = nb.load_arff(SAMPLES / "penguins.arff")
SPECIES = PENGUINS.header.class_attribute.labels


def as_costs(matrix):
    return {t: dict(zip(SPECIES, row, strict=True)) for t, row in zip(SPECIES, matrix, strict=True)}


def loans(**settings):
    """For grade c, the risk is (4/10 * 3/5) / (4/10 * 3/5 + 6/10 * 4/7) = 41.2%."""
    rows = [("a", "paid")] * 2 + [("c", "paid")] * 3 + [("a", "lost")] + [("c", "lost")] * 2
    data = nb.Instances.from_rows([{"grade": grade, "end": end} for grade, end in rows])
    return nb.NaiveBayes(**settings).build_classifier(data)


@given(st.lists(st.lists(st.integers(0, 50), min_size=3, max_size=3), min_size=3, max_size=3))
def test_the_decision_has_the_least_expected_cost(matrix):
    data = PENGUINS[::9]
    plain = nb.NaiveBayes().build_classifier(data)
    model = nb.NaiveBayes(costs=as_costs(matrix)).build_classifier(data)

    decided = model.classify_instances(data)

    probabilities = plain.distributions_for_instances(data)
    assert np.array_equal(model.distributions_for_instances(data), probabilities)
    assert decided == [model.classify_instance(row) for row in data]
    for label, shares in zip(decided, probabilities, strict=True):
        expected = [sum(shares[t] * matrix[t][p] for t in range(3)) for p in range(3)]
        assert expected[SPECIES.index(label)] == pytest.approx(min(expected), rel=1e-9)


def test_decisions_are_wekas_minimum_expected_cost():
    recorded = Path(__file__).parents[1] / "weka/recorded/least_cost.out"
    on_training_rows, cross_validated = recorded.read_text().split("\n", 1)
    model = weka.NaiveBayes().build_classifier(PENGUINS)
    without = model.classify_instances(PENGUINS)

    model.costs = as_costs([[0, 1, 1], [20, 0, 3], [50, 1, 0]])

    expected = [SPECIES[int(number) - 1] for number in on_training_rows.split()]
    assert model.classify_instances(PENGUINS) == expected != without
    counts = np.array(re.findall(r"\d+", cross_validated), float).reshape(3, 3)
    assert np.array_equal(nb.cross_validate(model, PENGUINS).confusion_matrix, counts)


def test_a_number_is_the_cost_of_missing_the_class():
    model = loans()
    lost, paid = model.distribution_for_instance({"grade": "c"})

    for factor, decision in [(0.99, "paid"), (1.01, "lost")]:
        model.costs = {"lost": factor * paid / lost}
        assert model.classify_instance({"grade": "c"}) == decision
    model.costs = None
    assert model.classify_instance({"grade": "c"}) == "paid"


def test_costs_are_saved_and_copied(tmp_path):
    model = loans(costs={"lost": 5, "paid": {"lost": 2}})
    model.save(tmp_path / "m.json")

    for twin in (nb.load_model(tmp_path / "m.json"), model.unbuilt(), model.blank()):
        assert twin.costs == {"lost": 5, "paid": {"lost": 2}}
    assert nb.load_model(tmp_path / "m.json").classify_instance({"grade": "c"}) == "lost"


@pytest.mark.parametrize(
    ("costs", "message"),
    [
        ({"lots": 5}, "Did you mean 'lost'"),
        ({"lost": {"pad": 5}}, "Did you mean 'paid'"),
        ({"lost": -1}, "not negative"),
        ({"lost": float("nan")}, "must be a number"),
        ([5, 1], "must be a mapping"),
    ],
)
def test_bad_costs_are_refused_and_the_old_ones_stay(costs, message):
    model = loans(costs={"lost": 2})

    with pytest.raises(nb.DataError, match=message):
        model.costs = costs
    with pytest.raises(nb.DataError, match=message):
        loans(costs=costs)
    assert model.costs == {"lost": 2}


def test_an_explanation_speaks_for_the_decision_or_the_label():
    model = loans(costs={"lost": 5})

    refusal, other = model.explain({"grade": "c"}), model.explain({"grade": "c"}, label="paid")

    assert (refusal.prediction, refusal.runner_up) == ("lost", "paid")
    assert str(refusal).startswith("lost (41.2%) against paid")
    assert refusal.ranked() == [("grade", pytest.approx(np.log((3 / 5) / (4 / 7))))]
    assert other.ranked() == [("grade", pytest.approx(np.log((4 / 7) / (3 / 5))))]
    with pytest.raises(nb.DataError, match="Did you mean 'paid'"):
        model.explain({"grade": "c"}, label="pad")


def test_test_classes_that_the_model_never_saw_are_never_predicted():
    model = loans(costs={"lost": 9, "paid": {"lost": 9}})
    test = [{"grade": "c", "end": end} for end in ("paid", "lost", "sold")]

    with pytest.warns(nb.DataWarning, match="never seen"):
        result = nb.evaluate(model, test)

    assert [result.classes[index] for index in result.predicted] == ["paid"] * 3
    assert result.mean_cost == pytest.approx((0 + 9 + 1) / 3)
