"""Users' estimators, and subclasses of the built-ins, in a model."""

import copy
import math
import sys

import attrs
import numpy as np
import pytest
from scipy import sparse

import nbframe as nb
from nbframe.estimators.registry import make_estimator, registered_names
from tests.making import HEADER, Exponential, assert_same, mixed, model_of, numbers
from tests.paths import SAMPLES


class CamelExponential(nb.Estimator):
    count = total = 0.0

    def addValue(self, value, weight=1.0):
        self.count += weight
        self.total += weight * value

    def getProbability(self, value):
        rate = (self.count + 1) / (self.total + 1)
        return rate * math.exp(-rate * value)


class Sized(nb.Estimator):
    support = "label"

    def for_attribute(self, attribute):
        self.counts = [1.0] * len(attribute.labels)
        return self

    def add_value(self, value, weight=1.0):
        self.counts[value] += weight

    def get_probability(self, value):
        return self.counts[value] / sum(self.counts)


class Renumbering(Sized):
    def renumber(self, indexes, count):
        old, self.counts = self.counts, [1.0] * count
        for index, weight in zip(indexes, old, strict=True):
            self.counts[index] = weight

    def merge(self, other):
        self.counts = [a + b - 1 for a, b in zip(self.counts, other.counts, strict=True)]


@pytest.fixture
def weather():
    return nb.load_arff(SAMPLES / "weather.arff")


@pytest.mark.parametrize("plugin", [Exponential, CamelExponential, Exponential()])
def test_two_methods_are_a_whole_plug_in(weather, plugin):
    others = ["outlook", "temperature", "windy"]
    model = nb.NaiveBayes(estimators={"humidity": plugin}, ignore=others).buildClassifier(weather)

    rates = np.array([10 / 713, 6 / 432])
    expected = np.array([10, 6]) * rates * np.exp(-80 * rates)
    assert model.distributionForInstance({"humidity": 80}) == pytest.approx(
        expected / expected.sum()
    )
    assert nb.cross_validate(model, weather).total == 14
    assert model.distributions["humidity"]["no"].total == 431
    assert "431" in str(model)


def test_overrides_in_either_spelling_can_call_super():
    class Doubled(Exponential):
        def addValue(self, value, weight=1.0):
            super().addValue(value, 2 * weight)

    class Again(Doubled):
        def add_value(self, value, weight=1.0):
            super().add_value(value, 3 * weight)

    estimator = Again()
    estimator.addValue(1)

    assert estimator.count == 6


def test_a_subclass_of_a_built_in_is_obeyed_on_every_path():
    class Capped(nb.NormalEstimator):
        def add_value(self, value, weight=1.0):
            super().add_value(min(value, 3), weight)

        def getProbability(self, value):
            return super().getProbability(min(value, 3))

    values, classes = np.random.default_rng(0).normal(2, 2, (40, 2)).clip(0), "ab" * 20
    data, capped = numbers(values, classes), numbers(np.minimum(values, 3), classes)
    thin = nb.Instances.from_arrays(sparse.csr_array(values), list(classes))
    expected = nb.NaiveBayes().build_classifier(capped).distributions_for_instances(capped)
    models = [nb.NaiveBayes(numeric=Capped).build_classifier(d) for d in (data, thin, data.header)]
    nb.prequential(models[2].update_classifier(list(data[:9])), data[9:])

    for model in models:
        for queries in (data, thin, list(data)):
            assert model.distributions_for_instances(queries) == pytest.approx(expected)
    alone = Capped()
    alone.add_values([1, 9], [1, 1])
    assert alone.describe()["mean"] == 2
    assert alone.log_probabilities([9])[0] == pytest.approx(math.log(alone.get_probability(3)))


def test_an_override_that_only_calls_super_changes_nothing():
    data = mixed(1, rows=60)
    plain, relayed = (model_of(family).build_classifier(data) for family in ("normal", "subclass"))

    assert_same(plain, relayed, [*data, {"a": 500.0}])


def test_a_scalar_override_beats_inherited_array_methods():
    class Quick(Exponential):
        def add_values(self, values, weights):
            self.count += weights.sum()

        def log_probabilities(self, values):
            return np.zeros(len(values))

    class Careful(Quick):
        add_value, get_probability = Exponential.add_value, Exponential.get_probability

    data = mixed(2, rows=50)
    models = [nb.NaiveBayes(numeric=kind).build_classifier(data) for kind in (Careful, Exponential)]

    assert_same(*models, data)


def test_repeated_values_and_omitted_zeros_are_asked_once():
    calls = []

    class Counting(Exponential):
        def add_value(self, value, weight=1.0):
            calls.append(value)
            super().add_value(value, weight)

        def get_probability(self, value):
            calls.append(value)
            return super().get_probability(value)

    X = sparse.csr_array(([1.5, 1.5], ([0, 1], [0, 0])), shape=(100_000, 1))
    model = nb.NaiveBayes(numeric=Counting)
    model.build_classifier(nb.Instances.from_arrays(X, [0, 1] * 50_000))
    assert sorted(calls) == [0, 0, 1.5, 1.5]

    calls.clear()
    model.distributions_for_instances(nb.Instances.from_arrays(X.toarray()))
    assert sorted(calls) == [0, 0, 1.5, 1.5]


def test_a_plug_in_for_labels_grows_and_merges_by_renumbering():
    data = mixed(4, rows=60)
    plain = nb.NaiveBayes().build_classifier(data)
    model = nb.NaiveBayes(nominal=Renumbering).build_classifier(data)
    for each in (plain, model):
        shard = each.unbuilt().build_classifier(data.relabel("tint", {"teal": "rust"}))
        each.update_classifier({"tint": "sand", "k": "s"}).merge(shard)

    assert_same(model, plain, [*data, {"tint": "rust"}])


def test_a_sized_plug_in_refuses_a_new_label_before_anything_changes():
    model = nb.NaiveBayes(nominal=Sized).build_classifier(HEADER)

    with pytest.raises(
        nb.EstimatorError, match=r"new label 'sand' .*'tint' needs the method renumber"
    ):
        model.update_classifier({"tint": "sand", "k": "s"})

    assert model.header == HEADER


def test_the_column_hook_sees_training_rows_only(tmp_path):
    class Peeking(Exponential):
        def for_column(self, values, classes, weights):
            self.seen = values.tolist()
            return self

    data = numbers([1, 2, np.nan, 4, 5], ["a", "b", "a", None, "b"], [1, 1, 1, 1, 0])
    model = nb.NaiveBayes(numeric=Peeking).build_classifier(
        nb.Stream(data.header, [data[:1], data[1:]])
    )
    model.save(tmp_path / "m.json")

    resumed = nb.load_model(tmp_path / "m.json").update_classifier({"x0": 9, "class": "c"})
    assert resumed.distributions["x0"]["c"].seen == [1, 2]


def test_values_outside_the_support(weather):
    model = nb.NaiveBayes(estimators={"humidity": Exponential}).build_classifier(weather)
    before = copy.deepcopy(model)
    cause = "attribute 'humidity' is -1.0, but Exponential needs a number, 0 or more"
    weather.matrix[3, 2] = -1

    with pytest.raises(nb.DataError, match=rf"weather.arff:{weather[3].line}: {cause}"):
        model.update_classifier(weather)
    with pytest.raises(nb.DataError, match=cause):
        model.update_classifier(dict(weather[3]))

    assert_same(model, before, weather)
    prior = model.distribution_for_instance({})
    assert model.distribution_for_instance({"humidity": -1e9}) == pytest.approx(prior)


def test_an_omitted_zero_can_be_outside_the_support():
    data = nb.Instances.from_arrays(sparse.csr_array([[1.0, 2.0], [3.0, 0.0]]), ["a", "b"])

    with pytest.raises(nb.DataError, match=r"row 1: attribute 'x1' is 0.0, but LogNormalEstimator"):
        nb.NaiveBayes(numeric="lognormal").build_classifier(data)


@pytest.mark.parametrize("answer", [math.nan, -0.5, math.inf, None, "raise"])
def test_a_wrong_answer_names_estimator_attribute_class_and_value(weather, answer):
    class Broken(Exponential):
        def get_probability(self, value):
            if value == 96 and self.count == 5:
                return 1 / 0 if answer == "raise" else answer
            return 0.5

    model = nb.NaiveBayes(estimators={"humidity": Broken}).build_classifier(weather)

    for queries in (weather, list(weather)):
        with pytest.raises(
            nb.EstimatorError, match=r"Broken .* 'humidity', class 'no' and value 96"
        ):
            model.distributions_for_instances(queries)


def test_a_failure_in_learning_says_that_rows_may_be_half_learned(weather):
    class Broken(Exponential):
        def add_value(self, value, weight=1.0):
            assert value != 96

    model = nb.NaiveBayes(estimators={"humidity": Broken}).build_classifier(weather.header)

    for rows in (weather, weather[3]):
        with pytest.raises(nb.EstimatorError, match=r"class 'yes' and value 96.*learned in part"):
            model.update_classifier(rows)


def test_attributes_that_rule_classes_out():
    class Seen(nb.Estimator):
        def __init__(self):
            self.values = set()

        def add_value(self, value, weight=1.0):
            self.values.add(value)

        def get_probability(self, value):
            return float(value in self.values)

    model = nb.NaiveBayes(numeric=Seen).build_classifier(numbers([[0, 0], [1, 1], [1, 1]], "abb"))
    queries = np.array([[0.0, 7], [0, 1], [7, 7], [1, 1]])

    for matrix in (queries, sparse.csr_array(queries)):
        table = nb.Instances.from_arrays(matrix)
        expected = np.array([[1, 0], [0.4, 0.6], [0.4, 0.6], [0, 1]])
        for rows in (table, list(table)):
            assert model.distributions_for_instances(rows) == pytest.approx(expected)


def test_names_with_settings_and_modules(tmp_path, monkeypatch):
    (tmp_path / "own_bins.py").write_text("from nbframe import BinnedEstimator as Bins")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.path", list(sys.path))

    assert make_estimator("own_bins:Bins(edges=[1, 2])").edges == (1, 2)
    assert isinstance(make_estimator("negative-binomial"), nb.NegativeBinomialEstimator)
    assert {"normal", "kernel", "mdl"} <= set(registered_names())


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("kernal", "Did you mean 'kernel'"),
        ("binned(width=open('x'))", "literals"),
        ("binned(wide=1)", "wide"),
        ("no_such_module:Thing", "cannot be imported"),
        ("math:sin", "is not an estimator"),
        (nb.Estimator, "must write add_value and get_probability"),
        ("words", "'a' is numeric, which WordsEstimator cannot learn"),
        ("discrete", r"binned\(width=1\)"),
    ],
)
def test_a_wrong_estimator_is_named(spec, message):
    with pytest.raises((nb.EstimatorError, nb.DataError), match=message):
        nb.NaiveBayes(numeric=spec).build_classifier(HEADER)


def test_a_used_estimator_is_refused():
    used = nb.NormalEstimator()
    used.add_value(1)

    with pytest.raises(nb.EstimatorError, match="unused"):
        nb.NaiveBayes(numeric=used).build_classifier(HEADER)


class ZeroInflated(nb.NormalEstimator):
    zeros = rows = 0.0

    def add_value(self, value, weight=1.0):
        self.rows += weight
        if value:
            super().add_value(value, weight)
        else:
            self.zeros += weight

    def get_probability(self, value):
        zero = (self.zeros + 1) / (self.rows + 2)
        return (1 - zero) * super().get_probability(value) if value else zero


def test_a_subclass_with_fields_of_its_own_is_never_merged_without_them():
    random, classes = np.random.default_rng(0), np.arange(4000) % 2
    data = numbers(random.normal(size=4000) * (random.random(4000) < 0.1 + 0.8 * classes), classes)
    model = nb.NaiveBayes(numeric=ZeroInflated).build_classifier(data[:50])

    for act in (
        lambda: model.merge(model),
        lambda: model.unlearn(data[0]),
        lambda: nb.NaiveBayes(numeric=ZeroInflated, half_life=5).build_classifier(data.header),
    ):
        with pytest.raises(nb.EstimatorError, match="fields of its own"):
            act()
    assert nb.cross_validate(model, data, folds=2).accuracy > 0.88


def test_the_checker_skips_the_methods_that_such_a_subclass_lacks():
    class Peak(nb.NormalEstimator):
        peak = 0.0

        def add_value(self, value, weight=1.0):
            super().add_value(value, weight)
            self.peak = max(self.peak, value)

    skipped = nb.check_estimator(Peak).skipped

    assert skipped["merge equals the whole"] == "it has no merge()"
    assert skipped["scale multiplies every weight"] == "it has no scale()"


def test_subclasses_written_in_other_styles_survive_copying():
    @attrs.define
    class Slotted(nb.NormalEstimator):
        power: float = 1.0

        def get_probability(self, value):
            return super().get_probability(value) ** self.power

    class Forgetful(nb.NormalEstimator):
        def __init__(self):
            self.note = "no call to super"

    data = mixed(0, rows=50)
    for kind in (Slotted, Forgetful):
        model = copy.deepcopy(nb.NaiveBayes(numeric=kind).build_classifier(data))
        assert_same(model, model_of().build_classifier(data), data)


def test_overrides_may_change_the_kind_of_value_or_only_the_array_methods():
    class Length(nb.PoissonEstimator):
        support = "text"

        def add_value(self, value, weight=1.0):
            self.lengths = getattr(self, "lengths", nb.PoissonEstimator())
            self.lengths.add_value(len(value), weight)

        def get_probability(self, value):
            return self.lengths.get_probability(len(value))

    class Logs(nb.NormalEstimator):
        def add_values(self, values, weights):
            super().add_values(np.log(values), weights)

        def log_probabilities(self, values):
            return super().log_probabilities(np.log(values))

    data = mixed(0, "lognormal", 50)
    model = (
        nb.NaiveBayes(Logs, string=Length).build_classifier(HEADER).update_classifier(list(data))
    )

    assert_same(model, nb.NaiveBayes("lognormal", string=Length).build_classifier(data), data)


def test_an_override_is_obeyed_in_the_tails():
    class Cut(nb.NormalEstimator):
        def get_probability(self, value):
            return super().get_probability(value) if value < 20 else 0.0

    model = nb.NaiveBayes(numeric=Cut).build_classifier(numbers([1, 2, 4, 5], "aabb"))

    assert model.distribution_for_instance({"x0": 1000}).tolist() == [0.5, 0.5]


def test_renumbered_labels_last_through_saving_and_unlearning(tmp_path):
    model = nb.NaiveBayes(nominal=Renumbering).build_classifier(HEADER)
    model.update_classifier({"tint": "sand", "k": "p"}).save(tmp_path / "m.json")

    loaded = nb.load_model(tmp_path / "m.json").update_classifier({"tint": "sand", "k": "s"})

    assert loaded.distributions["tint"]["s"].counts == [1, 1, 1, 2]


@pytest.mark.parametrize("fault", ["raise", "return"])
def test_a_faulty_merge_is_named_and_undone(fault):
    class Faulty(Exponential):
        def merge(self, other):
            return 1 / 0 if fault == "raise" else Faulty()

    model = nb.NaiveBayes(numeric=Faulty).build_classifier(mixed(0, rows=50))
    before = str(model)

    with pytest.raises(nb.EstimatorError, match="Faulty failed to merge attribute 'a', class 'p'"):
        model.merge(model)

    assert str(model) == before


def test_a_refused_attribute_leaves_no_trace():
    model = nb.NaiveBayes(estimators={"later": Exponential}, half_life="auto").build_classifier(
        HEADER
    )

    with pytest.raises(nb.EstimatorError, match="scale"):
        model.add_attribute(nb.Attribute("later"))

    assert "later" not in model.update_classifier(mixed(0)).distributions
