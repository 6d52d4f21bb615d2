import math

import numpy as np
import pytest
from scipy import sparse

import nbframe as nb
from nbframe.classifier.features import attribute_weights as weights
from tests.paths import SAMPLES

table = nb.Instances.from_arrays


def learned(data, **options):
    return nb.NaiveBayes(attribute_weights="learn", **options).build_classifier(data)


def shifted(rows, shifts, seed=0):
    """Independent columns, each of which the class moves by so many deviations."""
    random = np.random.default_rng(seed)
    y = random.integers(2, size=rows)
    return random.normal(size=(rows, len(shifts))) + y[:, None] * np.array(shifts), y


class Gaussian(nb.Estimator):
    count = total = 0.0

    def add_value(self, value, weight=1.0):
        self.count += weight
        self.total += weight * value

    def get_probability(self, value):
        return math.exp(-((value - self.total / self.count) ** 2) / 2) / math.sqrt(2 * math.pi)


def test_given_weights_are_exponents():
    X, y = shifted(50, [1, 1])
    model = nb.NaiveBayes(attribute_weights={"x0": 2, "x1": 0}).build_classifier(table(X, y))
    twice = table(X[:, [0, 0]], y)
    expected = nb.NaiveBayes().build_classifier(twice).distributions_for_instances(twice)
    assert model.distributions_for_instances(table(X, y)) == pytest.approx(expected)


@pytest.mark.parametrize("numeric", ["normal", "kernel", Gaussian])
def test_near_copies_share_the_weight_of_one(numeric):
    X, y = shifted(1500, [1.5, 1.5])
    X = X[:, [0, 1, 1, 1]] + np.random.default_rng(1).normal(0, 0.05, (len(X), 4))
    alone, *copies = learned(table(X, y), numeric=numeric).attribute_weights.values()
    assert (alone, sum(copies)) == pytest.approx((1, 1), abs=0.25)


@pytest.mark.parametrize("column", range(4))
def test_copying_a_column_five_times_changes_no_prediction(column):
    iris = nb.load_arff(SAMPLES / "iris.arff")
    X, y = np.column_stack([iris.column(j) for j in range(4)]), iris.column(-1)
    once, often = (
        learned(data, numeric="kernel").distributions_for_instances(data)
        for data in (table(X, y), table(X[:, [0, 1, 2, 3, *[column] * 5]], y))
    )
    assert often == pytest.approx(once, abs=1e-4)


def test_overconfidence_is_mended():
    data = nb.load_arff(SAMPLES / "breast_cancer.arff")
    plain, weighed = (
        nb.cross_validate(nb.NaiveBayes(attribute_weights=each), data) for each in (None, "learn")
    )
    assert weighed.log_loss < plain.log_loss / 3
    assert weighed.accuracy > plain.accuracy + 0.01


def test_the_matrix_with_the_floor_is_the_model():
    data = nb.load_arff(SAMPLES / "iris.arff")
    model, row = learned(data), data[70]
    scores = model.class_distribution.log_probabilities(np.arange(3))
    for name, exponent in model.attribute_weights.items():
        logs = np.log([cell.get_probability(row[name]) for cell in model.distributions[name]])
        scores += exponent * np.maximum(logs, logs.max() - 12)
    expected = np.exp(scores) / np.exp(scores).sum()
    assert model.distribution_for_instance(row) == pytest.approx(expected, rel=1e-9, abs=0)
    explanation = model.explain(row)
    total = np.exp(explanation.prior + sum(explanation.evidence.values()))
    assert total / total.sum() == pytest.approx(expected, rel=1e-9, abs=0)


def test_weights_are_shown_saved_and_kept_under_updates(tmp_path):
    data = nb.load_arff(SAMPLES / "penguins.arff")
    model = learned(data[::2])
    before = model.attribute_weights
    model.update_classifier(data[1::2]).save(tmp_path / "model.json")
    loaded = nb.load_model(tmp_path / "model.json")
    assert model.attribute_weights == loaded.attribute_weights == before
    assert loaded.distributions_for_instances(data) == pytest.approx(
        model.distributions_for_instances(data)
    )
    assert f"weight {before['island']:.3f}" in str(model)


def test_a_bare_header_is_refused():
    with pytest.raises(nb.DataError, match="needs training rows"):
        learned(table([[1.0]], ["a"]).header)


@pytest.mark.parametrize("y", ["", "a", "ab", "abc", "aaaa", "aaaaaaa"])
def test_rows_that_cannot_decide_leave_plain_weights(y):
    data = table(np.arange(18.0).reshape(9, 2), [*y, *"a" * (9 - len(y))])[: len(y)]
    assert learned(data).attribute_weights == pytest.approx({"x0": 1, "x1": 1}, abs=1e-3)


def test_no_attributes():
    model = learned(table([[1.0], [2.0], [3.0]], list("aab")), ignore=["x0"])
    assert model.attribute_weights == {}
    assert model.distribution_for_instance({}) == pytest.approx([0.6, 0.4])


def test_rows_without_a_class_or_a_weight_and_classes_without_rows_change_nothing():
    X, y = shifted(100, [2, 0.5])
    more = table(np.vstack([X, [[50, 50]] * 4]), [*y, 2, 2, None, None], [*[1] * 100, 0, 0, 1, 1])
    expected = learned(table(X, y)).attribute_weights
    assert learned(more).attribute_weights == pytest.approx(expected, abs=1e-3)


def test_a_plug_in_is_not_asked_about_a_class_whose_only_row_is_held_out():
    X, y = shifted(60, [3])
    model = learned(table(np.vstack([X, [[20]]]), [*y, 2]), numeric=Gaussian)
    assert model.classify_instance({"x0": 20}) == "2"


@pytest.mark.parametrize("scale", [1e-3, 1, 1e3, 1e60])
def test_heavy_rows_count_for_more(scale):
    X, y = shifted(600, [2, 2])
    heavy = np.arange(600) < 300
    X[heavy, 1] = X[heavy, 1][::-1]  # Among the rows that count, x1 is noise.
    X[~heavy, 0] = X[~heavy, 0][::-1]
    model = learned(table(X, y, np.where(heavy, 1000, 1) * scale))
    assert nb.evaluate(model, table(X[heavy], y[heavy])).accuracy > 0.8
    assert model.attribute_weights["x0"] == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize("priors", ["uniform", {0: 1, 1: 99}, {0: 1, 1: 0}])
def test_given_priors_are_not_undone(priors):
    data = table(*shifted(200, [1, 0.5]))
    assert learned(data, priors=priors).attribute_weights == learned(data).attribute_weights


def test_with_forgetting_the_recent_rows_decide():
    X, y = shifted(3000, [2, 0])
    X[:2000, 0] = 2 - X[:2000, 0]
    assert learned(table(X, y), half_life=100).attribute_weights["x0"] == pytest.approx(1, abs=0.3)


def word_counts(rows, words):
    random = np.random.default_rng(0)
    y = random.integers(2, size=rows)
    rates = random.gamma(2, 0.1, (2, words // 3))
    # Each word comes with two others, nearly always.
    counts = random.poisson(rates[y]).repeat(3, axis=1)
    return counts + (random.random(counts.shape) < 0.01), y


def test_sparse_equals_dense():
    X, y = word_counts(200, 30)
    dense, thin = (
        learned(table(each, y), numeric="multinomial") for each in (X, sparse.csr_array(X))
    )
    assert thin.attribute_weights == pytest.approx(dense.attribute_weights, abs=1e-4)


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
def test_past_the_memory_bound_the_other_attributes_share_a_weight(store, monkeypatch):
    monkeypatch.setattr(weights, "_MOST_TERMS", 4000)
    X, y = word_counts(800, 90)
    train, test = table(store(X[:400]), y[:400]), table(store(X[400:]), y[400:])
    model = learned(train, numeric="multinomial")
    plain = nb.NaiveBayes(numeric="multinomial").build_classifier(train)
    assert 2 <= len(set(model.attribute_weights.values())) <= 11
    assert np.median(list(model.attribute_weights.values())) == pytest.approx(1 / 3, abs=0.15)
    assert nb.evaluate(model, test).log_loss < 0.8 * nb.evaluate(plain, test).log_loss


def test_large_data_is_fitted_on_a_bounded_sample():
    asked = []

    class Counting(nb.NormalEstimator):
        def log_probabilities(self, values):
            asked.append(len(values))
            return super().log_probabilities(values)

    model = learned(table(*shifted(100_000, [1])), numeric=Counting)
    assert 0 < sum(asked) <= 2 * 20_000
    assert model.attribute_weights["x0"] == pytest.approx(1, abs=0.05)
