"""Users' families on `ArrayEstimator`, and what cells show."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from scipy import sparse, special, stats

import nbframe as nb
from nbframe.estimators.normal import mean_and_variance
from tests.making import HEADER, assert_same, mixed, numbers, seeds
from tests.paths import SAMPLES


class Rayleigh(nb.ArrayEstimator):
    support = "positive"
    statistics = nb.Sums

    def transform(self, x):
        return x**2

    def parameters(self, seen):
        overall = (seen.total.sum(axis=0) + 1) / (seen.weight.sum(axis=0) + 1)
        return ((seen.total + overall) / (seen.weight + 1),)

    def log_density(self, x, mean):
        return np.log(2 * x / mean) - x**2 / mean


class Gamma(nb.ArrayEstimator):
    support = "positive"
    statistics = nb.Moments

    def parameters(self, seen):
        mean, variance = mean_and_variance(seen, shrinkage=3)
        mean = np.where(mean > 0, mean, 1)
        variance = np.where(variance > 0, variance, mean**2)
        return mean**2 / variance, variance / mean

    def log_density(self, x, shape, scale):
        return stats.gamma.logpdf(x, shape, scale=scale)


class LogOdds(nb.ArrayEstimator):
    """Its support leaves out 1, its totals can be negative, and all classes share a parameter."""

    support, normalized = (0.01, 0.99), False
    statistics = nb.Sums

    def transform(self, x):
        return special.logit(x)

    def parameters(self, seen):
        return seen.total / (seen.weight + 1), 1 + 1 / (seen.weight.sum(axis=0) + 1)

    def log_density(self, x, centre, width):
        return -np.abs(special.logit(x) - centre) / width


class RootCounts(nb.ArrayEstimator):
    support, normalized = "label", False
    statistics = nb.LabelCounts

    def parameters(self, seen):
        return np.sqrt(seen.count + 1) / (seen.weight + seen.labels)

    def log_density(self, x, score):
        return np.log(score)


def rows_for(family, seed, rows=None):
    data = mixed(seed, "lognormal", rows)
    if family is LogOdds:
        data.matrix[:, [0, 2]] = 0.02 + 0.9 / (1 + data.matrix[:, [0, 2]] / 2)
    return data


def model_of(family, **options):
    kind = "nominal" if family is RootCounts else "numeric"
    model = nb.NaiveBayes(**{kind: family}, **options)
    model.warns = False
    return model


families = pytest.mark.parametrize("family", [Rayleigh, Gamma, LogOdds, RootCounts])


@families
def test_the_checker_passes_with_merging_forgetting_and_unlearning(family):
    passed = set(nb.check_estimator(family).passed)

    assert passed >= {"merge equals the whole", "unlearning takes values back"}
    assert passed >= {"scale multiplies every weight", "array and scalar forms agree"}


@families
@settings(max_examples=8)
@given(seed=seeds)
def test_every_way_of_training_follows(family, seed, tmp_path):
    data, extra, queries = (rows_for(family, seed + step) for step in range(3))
    whole = model_of(family).build_classifier(data)
    thin = nb.Instances(HEADER, sparse.csr_array(data.matrix), data.columns, data.weights)
    by_row, blocks = (model_of(family).build_classifier(HEADER) for _ in range(2))
    loop = [
        (by_row.distribution_for_instance(row), by_row.update_classifier(row))[0] for row in data
    ]
    whole.save(tmp_path / "m.json")

    assert nb.prequential(blocks, data).probabilities == pytest.approx(np.array(loop), abs=1e-8)
    for model in (
        by_row,
        blocks,
        model_of(family).build_classifier(thin),
        whole.unbuilt()
        .build_classifier(data[::2])
        .merge(whole.blank().update_classifier(data[1::2])),
        whole.unbuilt().build_classifier(extra).update_classifier(data).unlearn(extra),
        nb.load_model(tmp_path / "m.json"),
    ):
        assert_same(model, whole, queries, 1e-6)


def test_the_rayleigh_has_the_right_density():
    cell = Rayleigh()
    cell.add_values([1.0, 3.0], [2.0, 1.0])

    expected = stats.rayleigh(scale=np.sqrt(3.5 / 2)).pdf([0.5, 4])  # x² has mean (11 + 3) / 4.
    assert cell.probabilities([0.5, 4]) == pytest.approx(expected)


def test_a_model_of_the_table_based_rayleigh_opens_once_it_is_ported():
    folder = Path(__file__).parent / "saved_models"
    model = nb.load_model(folder / "version_1_rayleigh.json")
    data = nb.load_arff(SAMPLES / "iris.arff")

    assert_same(model, nb.NaiveBayes(numeric=Rayleigh).build_classifier(data), data)
    assert json.loads((folder / "version_1_rayleigh.json").read_text())["version"] == 1


def test_a_subclass_that_changes_the_formula_loses_the_shortcut():
    class Heavy(nb.NormalEstimator):
        def log_density(self, x, mean, curvature, peak):
            return peak - 2 * np.log1p(-curvature * (x - mean) ** 2)

    data = mixed(0, rows=60)
    model = nb.NaiveBayes(numeric=Heavy).build_classifier(data)

    by_row = np.array([model.distribution_for_instance(row) for row in data])
    assert model.distributions_for_instances(data) == pytest.approx(by_row)


def test_a_formula_that_gives_nan_or_raises_is_named():
    class NeedsRows(Rayleigh):
        def parameters(self, seen):
            return (seen.total / seen.weight,)

    class Misspelt(Rayleigh):
        def parameters(self, seen):
            return (seen.totals,)

    data = numbers([1, np.nan], "ab")
    for queries in (data, [{"x0": 2.0}]):
        with pytest.raises(nb.EstimatorError, match=r"NeedsRows gave .* nan .*'x0', class 'b'"):
            nb.NaiveBayes(NeedsRows).build_classifier(data).distributions_for_instances(queries)
    with pytest.raises(nb.EstimatorError, match=r"Misspelt's formulas fail.*totals"):
        nb.prequential(nb.NaiveBayes(Misspelt), data)


@pytest.mark.parametrize(
    ("members", "message"),
    [
        ({"statistics": "Sums"}, "must set statistics to nb.Sums"),
        ({"statistics": nb.LabelCounts}, "set support = 'label'"),
        ({"shortcut": "lines"}, "shortcut is 'lines'"),
        ({"support": "postive"}, "Did you mean 'positive'"),
        ({"support": (3, 1)}, "the lower one first"),
        ({"suport": "count"}, "sets 'suport', which has no effect. Did you mean 'support'"),
    ],
)
def test_an_ill_formed_family_is_refused_at_build(members, message):
    family = type("Faulty", (Rayleigh,), members)

    for spec in (family, family()):
        with pytest.raises(nb.EstimatorError, match=message):
            nb.NaiveBayes(numeric=spec).build_classifier(HEADER)


def test_a_key_that_is_not_a_name_is_refused():
    with pytest.raises(nb.DataError, match=r"estimators takes the names of attributes.*given 0"):
        nb.NaiveBayes(estimators={0: "kernel"})


def test_cells_show_what_they_learned():
    data = nb.load_arff(SAMPLES / "weather.arff")
    options = {"numeric": "normal(shrinkage=0)", "estimators": {"humidity": "kernel"}}
    cells = nb.NaiveBayes(**options).build_classifier(data).distributions
    no = data[data.column("play") == 1]
    heat, damp, sky = (cells[name]["no"] for name in ("temperature", "humidity", "outlook"))

    for cell, values in ((heat, no.column("temperature")), (damp, no.column("humidity"))):
        assert (cell.weight, cell.mean, cell.std) == pytest.approx((5, values.mean(), values.std()))
    assert (sky.weight, sky.counts.tolist()) == (5, [3, 0, 2])
    assert repr(heat) == "<NormalEstimator(shrinkage=0.0): weight=5, mean=74.6, std=7.0597>"
    assert repr(sky) == "<DiscreteEstimator(labels=0, alpha=1.0): weight=5, counts=[3, 0, 2]>"
    assert repr(nb.NormalEstimator()) == "NormalEstimator(shrinkage=3.0)"
    assert not hasattr(sky, "mean")


def test_looking_at_an_estimator_leaves_it_unused():
    estimator = nb.NormalEstimator()
    assert (estimator.weight, estimator.get_probability(1.0)) == (0, 1)

    assert nb.NaiveBayes(numeric=estimator).build_classifier(HEADER).is_built


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"transform": lambda self, x: math.log(x)}, "fail on arrays: TypeError"),
        ({"log_density": lambda self, x, mean, spare: x}, "missing 1 required.*'spare'"),
        ({"parameters": lambda self, seen: (seen.mean,)}, "no attribute 'mean'"),
        ({"add_value": lambda self, value: None}, "must take a value and its weight"),
    ],
)
def test_a_faulty_method_is_refused_at_the_build(members, cause):
    faulty = type("Faulty", (Rayleigh,), members)

    with pytest.raises(nb.EstimatorError, match=f"Faulty.*{cause}"):
        model_of(faulty).build_classifier(HEADER)
