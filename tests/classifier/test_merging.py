import copy

import numpy as np
import pytest

import nbframe as nb
from tests.making import HEADER, Exponential, assert_same, mixed, model_of, numbers
from tests.paths import SAMPLES


def test_attributes_merge_by_name_and_the_other_model_is_left_alone():
    rows = [{"a": 1.0, "k": "p"}, {"a": 3.0, "k": "q"}], [{"b": 2.0, "a": 7.0, "k": "q"}]
    ours, theirs = (
        nb.NaiveBayes()
        .build_classifier(nb.Header.from_example(each[0], "k"))
        .update_classifier(each)
        for each in rows
    )
    before = str(theirs)

    ours.merge(theirs)

    assert ours.distributions["a"]["q"].describe()["mean"] == 5
    assert ours.distributions["b"]["q"].describe()["weight"] == 1
    assert str(theirs) == before


def test_merging_with_itself_doubles_every_row():
    data = mixed(0, rows=50)
    model = model_of().build_classifier(data)

    assert_same(model.merge(model), model_of().build_classifier(data).update_classifier(data), data)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"numeric": "kernel"}, "estimator of attribute 'a', NormalEstimator.* against Kernel"),
        ({"estimators": {"b": "normal(shrinkage=0)"}}, "attribute 'b'.*shrinkage=0"),
        ({"priors": "uniform"}, "priors"),
        ({"ignore": "a"}, "ignore"),
        ({"attribute_weights": {"a": 2}}, "attribute_weights"),
        ({"half_life": 9}, "forgets"),
        ({"numeric": Exponential}, r"'a' needs the method merge\(\), which Exponential"),
    ],
)
def test_models_that_differ_are_refused_by_name(options, message):
    ours, theirs = (nb.NaiveBayes(**each).build_classifier(HEADER) for each in ({}, options))

    with pytest.raises((nb.DataError, nb.EstimatorError), match=message):
        ours.merge(theirs)


def test_a_model_that_forgets_cannot_unlearn():
    with pytest.raises(nb.DataError, match="forgets"):
        nb.NaiveBayes(half_life="auto").build_classifier(HEADER).unlearn({"k": "p"})


@pytest.mark.parametrize(
    ("family", "row", "weight", "name"),
    [
        ("normal", {"k": "p"}, 9, "k"),
        ("normal", {"k": "s"}, 1, "k"),
        ("normal", {"k": "p", "tint": "plum"}, 1, "tint"),
        ("normal", {"k": "p", "a": 1.0, "note": "yew"}, 1, "note"),
        ("normal", {"k": "p", "a": 50.0}, 1, "a"),
        ("normal", {"k": "q", "a": 50.0}, 1, "a"),
        ("normal", {"k": "p", "b": 1.0}, 1, "b"),
        ("kernel", {"k": "p", "a": 1.5}, 1, "a"),
        ("poisson", {"k": "p", "a": 50.0}, 1, "a"),
        ("poisson", {"k": "q", "a": 0.0}, 1, "a"),
        ("bernoulli", {"k": "q", "a": 0.0}, 1, "a"),
    ],
)
def test_removing_what_was_never_added_changes_nothing(family, row, weight, name):
    rows = [
        {"a": a, "tint": "teal", "note": "ash", "k": k}
        for a, k in zip([1, 2, 4, 5], "pppq", strict=True)
    ]
    model = model_of(family).build_classifier(HEADER).update_classifier(rows)
    before = copy.deepcopy(model)

    with pytest.raises(nb.DataError, match=f"cannot unlearn: .*'{name}'"):
        model.unlearn(row, weight)

    assert str(model) == str(before)


@pytest.mark.parametrize(
    ("family", "typo"),
    [
        *(("normal", typo) for typo in (1e7, 1e9, 1e14, 1e30)),
        *(("exponential", typo) for typo in (1e15, 1e30)),
        ("multinomial", 1e20),
    ],
)
@pytest.mark.parametrize("classes", ["ab", "aa"])
def test_a_typo_that_rounded_the_rest_away_says_to_rebuild(family, typo, classes):
    data = numbers(np.random.default_rng(0).normal(1, 0.1, 50), classes * 25)
    model = model_of(family).build_classifier(data).update_classifier({"x0": typo, "class": "a"})

    with pytest.raises(nb.DataError, match=r"'x0' has lost .* Rebuild"):
        model.unlearn({"x0": typo, "class": "a"})


@pytest.mark.parametrize("constant", [0.0, 0.1, 7.0])
def test_a_column_is_constant_again_without_its_odd_value(constant):
    data = numbers([constant] * 9 + [constant + 3.3], "aaaaaabbba")
    model = nb.NaiveBayes().build_classifier(data).unlearn(data[9])

    for query in (constant, 50.0):
        assert model.distribution_for_instance({"x0": query}) == pytest.approx([7 / 11, 4 / 11])


def test_a_sliding_window_stays_exact():
    random = np.random.default_rng(1)
    data = numbers(random.normal(1e4, 1, 600), "ab" * 300, random.uniform(0.1, 1, 600))
    model, rows = nb.NaiveBayes().build_classifier(data[:20]), list(data)
    for old, new in zip(rows, rows[20:], strict=False):
        model.update_classifier(new).unlearn(old)

    assert_same(model, nb.NaiveBayes().build_classifier(data[-20:]), data, 1e-7)


def test_a_window_may_pass_from_one_constant_to_another():
    data = numbers([2007] * 30 + [2008] * 30, "a" * 60)
    model = nb.NaiveBayes().build_classifier(data[:30])
    for row in range(30):
        model.update_classifier(data[row + 30]).unlearn(data[row])

    assert model.distributions[0][0].describe() == pytest.approx(
        {"mean": 2008, "std. dev.": 0, "weight": 30}
    )


@pytest.mark.parametrize("unit", [1e-8, 1e17])
@pytest.mark.parametrize("family", ["normal", "exponential"])
def test_unlearning_does_not_depend_on_units(family, unit):
    data = numbers(np.array([1, 2, 5, 7, 30]) * unit, "aabbc")
    model = model_of(family).build_classifier(data).unlearn(data[[1, 4]])

    assert_same(model, model_of(family).build_classifier(data[[0, 2, 3]]), data)


@pytest.mark.parametrize("name", ["glass", "ionosphere", "waveform5000", "heart.h"])
def test_real_rows_can_be_taken_back_to_a_few(shared, name):
    data = nb.load_arff(shared / "data" / "uci" / f"{name}.arff")[:200]

    for kept in (2, 5, 50):
        model = model_of().build_classifier(data).unlearn(data[kept:])
        assert_same(model, model_of().build_classifier(data[:kept]), data, 1e-5)


@pytest.mark.parametrize("seed", range(6))
def test_fractional_weights_leave_a_constant_column_as_it_was(seed):
    random = np.random.default_rng(seed)
    data = numbers([0.1] * 1000, random.integers(2, size=1000), random.random(1000))

    model = nb.NaiveBayes().build_classifier(data).unlearn(data[500:])

    assert_same(model, nb.NaiveBayes().build_classifier(data[:500]), numbers([0.1, 9], "ab"))


def test_all_rows_but_one_can_be_taken_back():
    data = nb.load_arff(SAMPLES / "breast_cancer.arff")

    for kept in range(10):
        model = nb.NaiveBayes().build_classifier(data).unlearn(data[np.arange(len(data)) != kept])
        assert_same(model, nb.NaiveBayes().build_classifier(data[[kept]]), data)
