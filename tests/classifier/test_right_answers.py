"""Data on which a careless model is sure and wrong, or silent."""

import io
import tracemalloc
import warnings

import numpy as np
import pytest
from scipy import sparse

import nbframe as nb
from tests.making import HEADER, NUMERIC, assert_same, mixed, model_of, numbers, with_weights


def rare_flags(seed=0, rows=2000):
    random = np.random.default_rng(seed)
    classes = (random.random(rows) < 0.03).astype(int)
    return (random.random((rows, 30)) < 0.02).astype(float), classes


def test_flags_with_a_rare_class():
    flags, classes = rare_flags()

    assert nb.cross_validate(nb.NaiveBayes(), numbers(flags, classes)).accuracy > 0.95


def test_only_a_column_of_zeros_and_ones_is_a_flag():
    values = [[0, 0, 0], [1, 2, 1e-12], [0, 0, 0], [0, 0, 0], [1, 2, 1e-12], [1, 2, 1e-12]]
    cells = nb.NaiveBayes().build_classifier(numbers(values, "aaabbb")).distributions

    doubled, tiny = cells["x1"]["a"].std / 2, cells["x2"]["a"].std * 1e12
    assert tiny == pytest.approx(doubled)
    assert cells["x0"]["a"].std ** 2 == pytest.approx(doubled**2 + 1 / 12)


def test_the_shared_flags(shared):
    data = nb.load_csv(shared / "data/cases/flags.csv")

    assert nb.cross_validate(nb.NaiveBayes(), data).accuracy >= 0.94


def test_the_textbook_setting_is_scikit_learns():
    from sklearn.naive_bayes import GaussianNB

    flags, classes = rare_flags()
    values = np.column_stack([flags[:, :5], np.random.default_rng(1).normal(classes)])
    values[classes == 1, :5] = np.arange(classes.sum())[:, None] % 2
    peer = GaussianNB(var_smoothing=0).fit(values, classes)
    model = nb.NaiveBayes("normal(shrinkage=0)", priors=dict(enumerate(peer.class_prior_)))

    answers = model.build_classifier(numbers(values, classes)).distributions_for_instances(
        nb.Instances.from_arrays(values)
    )
    assert answers == pytest.approx(peer.predict_proba(values), rel=1e-8)


# The textbook model has no guard, by definition. A multinomial's 34 is 34 words, not one value.
GUARDED = [name for name in NUMERIC if name not in ("textbook", "multinomial", "complement")]


@pytest.mark.parametrize("family", GUARDED)
def test_two_rows_do_not_overrule_a_thousand(family):
    classes = np.arange(1000) % 2
    model = nb.NaiveBayes(estimators={"age": NUMERIC[family]})
    model.build_classifier(numbers([0, 8], [0, 1]).header)
    model.update_classifier(numbers(np.random.default_rng(0).normal(8 * classes), classes))
    model.add_attribute(nb.Attribute("age"))
    model.update_classifier([{"age": 41, "class": 0}, {"age": 25, "class": 1}])

    assert abs(np.diff(model.explain({"age": 34}).evidence["age"])[0]) < 3
    assert model.classify_instance({"x0": 8.0, "age": 34}) == "1"


@pytest.mark.parametrize("family", GUARDED)
@pytest.mark.parametrize("half_life", [None, "auto"])
def test_a_streams_first_rows_are_not_sure(family, half_life):
    data = numbers([41, 25, 34, 30, 36, 28], "ababab")

    result = nb.prequential(model_of(family, half_life=half_life), data)

    assert result.probabilities.min() > 1e-3


@pytest.mark.parametrize("nominal", ["discrete", "weka_discrete"])
@pytest.mark.parametrize("how", ["missing", "added", "declared"])
def test_sparse_prediction_with_an_attribute_that_has_no_labels(how, nominal):
    values = np.array([[0.0, np.nan], [1, np.nan], [5, np.nan], [6, np.nan]] * 3)
    dense = nb.Instances.from_arrays(values, list("aabb" * 3), nominal=[1])
    thin = nb.Instances.from_arrays(sparse.csr_array(values), list("aabb" * 3), nominal=[1])
    model = nb.NaiveBayes(nominal=nominal)
    if how == "added":
        model.build_classifier(numbers(values[:, 0], "aabb" * 3))
        model.add_attribute(nb.Attribute("x1", "nominal"))
    elif how == "declared":
        text = "@relation r\n@attribute x0 real\n@attribute x1 {}\n@attribute class {a,b}\n@data\n"
        thin = nb.load_arff(
            io.StringIO(text + "{1 ?}\n{0 1,1 ?}\n{0 5,1 ?,2 b}\n{0 6,1 ?,2 b}\n" * 3)
        )
    if not model.is_built:
        model.build_classifier(thin)

    assert model.classify_instances(thin) == list("aabb" * 3)
    expected = model.distributions_for_instances(dense)
    assert model.distributions_for_instances(thin) == pytest.approx(expected)


@pytest.mark.parametrize("half_life", [1, 30, "auto"])
@pytest.mark.parametrize("way", ["table", "rows", "prequential"])
def test_rows_of_weight_zero_age_nothing(half_life, way):
    data, nothing = mixed(0, rows=60), with_weights(mixed(1, rows=700), np.zeros(700))
    model, untouched = (model_of(half_life=half_life).build_classifier(data) for _ in range(2))

    if way == "prequential":
        nb.prequential(model, nothing)
    else:
        model.update_classifier(nothing if way == "table" else list(nothing))

    assert_same(model, untouched, data)


def test_faded_classes_share_what_one_class_without_rows_would_get():
    classes = np.arange(20).repeat(500)
    data = numbers(np.random.default_rng(0).normal(size=len(classes)), classes)
    model = nb.NaiveBayes(half_life=10).build_classifier(data)

    answer, rows = model.distribution_for_instance({"x0": 0.0}), model.class_distribution.weight

    assert answer[:-1] == pytest.approx([answer[-1] / (rows + 2) / 19] * 19)
    assert answer[-1] > 0.94


@pytest.mark.parametrize("half_life", [3, 10, "auto"])
@pytest.mark.parametrize("stuck", [0.0, 1.0, 0.1, 1234.567])
def test_blocks_equal_the_loop_when_a_column_gets_stuck(half_life, stuck):
    random = np.random.default_rng(0)
    classes = random.integers(0, 2, 1400)
    values = random.normal(classes[:, None], 1, (1400, 2)) + stuck
    values[100:, 0] = stuck
    data, loop = numbers(values, classes), model_of(half_life=half_life)
    loop.build_classifier(data.header)

    blocks = nb.prequential(model_of(half_life=half_life), data).probabilities

    answers = [
        (loop.distribution_for_instance(row), loop.update_classifier(row))[0] for row in data
    ]
    assert blocks == pytest.approx(np.array(answers), abs=1e-8)


def test_weights_that_sum_to_one_get_a_warning_with_the_cure():
    data = with_weights(mixed(0, rows=200), np.full(200, 1 / 200))

    with pytest.warns(nb.DataWarning, match="200 rows add up to only 1. .*a mean of 1"):
        nb.NaiveBayes().build_classifier(data)


def sorted_by_class(name, values):
    rows = [{name: value, "k": "ab"[2 * row // len(values)]} for row, value in enumerate(values)]
    return nb.Instances.from_rows(rows)


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("number", [*range(5), None, *range(6, 300)]),
        ("ticket", [None, *(f"T{row}" for row in range(299))]),
        ("patient", [row // 3 for row in range(300)]),
        ("patient", [f"P{row // 3}" for row in range(300)]),
        ("patient_id", [row * 37 % 50 + 50 * (row // 150) for row in range(300)]),
    ],
)
def test_ids_with_gaps_and_ids_of_groups_get_a_warning(name, values):
    with pytest.warns(nb.DataWarning, match=f"'{name}' looks like a row number or ID"):
        nb.NaiveBayes().build_classifier(sorted_by_class(name, values))


@pytest.mark.parametrize(
    "values",
    [
        np.random.default_rng(0).integers(18, 90, 300).tolist(),
        [2000 + row // 50 for row in range(300)],
    ],
)
def test_ages_and_years_get_no_warning(values):
    with warnings.catch_warnings(action="error"):
        assert nb.NaiveBayes().build_classifier(sorted_by_class("value", values)).is_built


@pytest.mark.parametrize("way", ["prequential", "auto"])
def test_a_large_chunk_with_many_classes_takes_little_memory(way):
    classes = np.arange(12_000) % 500
    data = numbers(np.sin(np.arange(12_000)), classes)
    model = model_of(half_life="auto" if way == "auto" else None).build_classifier(data.header)
    tracemalloc.start()

    if way == "auto":
        model.update_classifier(data)
    else:
        nb.prequential(model, nb.Stream(data.header, [data]))

    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    all_at_once = 8 * 12_000 * 500 * (4 if way == "auto" else 1)
    assert peak < (0.5 if way == "auto" else 0.9) * all_at_once


def test_an_override_of_update_classifier_gets_single_rows_however_they_are_passed():
    class Doubling(nb.NaiveBayes):
        def updateClassifier(self, row):
            assert isinstance(row["k"], str | None)
            return super().updateClassifier(dict(row), 2.0)

    data = mixed(0, rows=50, weighted=False)
    expected = nb.NaiveBayes().build_classifier(with_weights(data, np.full(50, 2.0)))
    stream = nb.Stream(HEADER, [data[:20], data[20:]])

    for rows in (data, list(data), data.to_frame(), stream):
        model = Doubling().build_classifier(HEADER).update_classifier(rows)
        assert_same(model, expected, data)
    assert model.stream_position == 50


@pytest.mark.parametrize(
    "numeric",
    ["normal", "lognormal", "poisson", "negative_binomial", "exponential", "kernel", "mdl"],
)
@pytest.mark.parametrize(
    ("ages", "query"), [((41, 42), 34), ((41, 25), 70), ((41000, 25000), 34000), ((1, 9), 5000)]
)
def test_two_values_are_never_sure_of_a_third(numeric, ages, query):
    rows = [{"age": age, "k": label} for age, label in zip((*ages, query), "aba", strict=True)]
    table = nb.Instances.from_rows(rows)
    model = nb.NaiveBayes(numeric).build_classifier(table[:2])
    in_a_stream = model.blank().test_then_train(table[[0, 1, 2, 2, 2, 2]])[2]

    answer = model.distribution_for_instance(rows[2])
    assert np.ptp(np.log(answer)) < 10
    assert model.distributions_for_instances(table)[2] == pytest.approx(answer)
    assert in_a_stream == pytest.approx(answer)


def test_the_limit_for_few_values_ends_at_ten_and_returns_as_they_fade():
    rows = [{"age": 41 + i % 2 + i / 100, "k": "ab"[i % 2]} for i in range(14)]
    model = nb.NaiveBayes(half_life=50).build_classifier(rows)

    assert model.distribution_for_instance({"age": 34}, log=True)[1] < -100
    model.update_classifier([{"k": "a"}, {"k": "b"}] * 100)
    assert model.distribution_for_instance({"age": 34}, log=True)[1] > -8


def test_the_cell_limit_counts_every_matrix_of_auto_but_a_saved_model_opens(monkeypatch, tmp_path):
    data = nb.Instances.from_arrays(np.eye(6), list("aabbcc"))
    nb.NaiveBayes(half_life="auto").build_classifier(data).save(tmp_path / "m.json")
    monkeypatch.setattr("nbframe.classifier.limits.MOST_CELLS", 40)

    assert nb.NaiveBayes(half_life=5).build_classifier(data).is_built
    assert nb.load_model(tmp_path / "m.json").is_built
    with pytest.raises(nb.DataError, match="10 cells in each of the 4 matrices"):
        nb.NaiveBayes(half_life="auto").build_classifier(data)


@pytest.mark.parametrize(
    "words",
    [["བོད་", "ཡིག་", "སློབ་", "གྲྭ་", "དགའ་", "པོ་"], ["ሰላም፡", "ቤት፡", "ውሃ፡", "ልጅ፡", "ጥሩ፡", "ቀን፡"]],
)
def test_sentences_whose_words_end_in_a_mark_are_text(words):
    random = np.random.default_rng(0)
    rows = [{"a": "".join(random.choice(words, 6)), "k": "pq"[i % 2]} for i in range(40)]

    assert nb.Instances.from_rows(rows).header.attribute("a").kind == "string"
