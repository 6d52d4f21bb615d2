import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics

import nbframe as nb
from nbframe.evaluation.folds import _next_ints, shuffled, stratified_folds
from tests.making import Exponential, mixed, model_of, numbers
from tests.paths import SAMPLES, weka_table


def java_next_ints(seed, bounds):
    state = (seed ^ 0x5DEECE66D) % 2**48
    for bound in bounds:
        while True:
            state = (state * 0x5DEECE66D + 11) % 2**48
            bits = state >> 17
            if bound & (bound - 1) == 0:
                yield bound * bits >> 31
                break
            if bits - bits % bound + bound - 1 < 2**31:
                yield bits % bound
                break


@pytest.mark.parametrize("seed", [1, 0, -7, 2**40])
def test_the_generator_is_javas_also_where_it_rejects_draws(seed):
    bounds = [2**30 + 1, 1000, 2**20, 3 * 2**29] * 200

    assert _next_ints(np.array(bounds), seed).tolist() == list(java_next_ints(seed, bounds))


@given(classes=st.lists(st.integers(-1, 3), min_size=1, max_size=60), seed=st.integers(0, 99))
def test_folds_group_rows_by_swapping(classes, seed):
    order, free = shuffled(len(classes), seed).tolist(), 0
    while free < len(order):
        label = classes[order[free]]
        for at in range(free, len(order)):
            if classes[order[at]] == label:
                order[free], order[at] = order[at], order[free]
                free += 1

    folds = stratified_folds(np.array(classes), 3, seed)

    assert [fold.tolist() for fold in folds] == [order[start::3] for start in range(3)]


@pytest.mark.filterwarnings("ignore::nbframe.DataWarning")
def test_folds_are_wekas(shared):
    for row in weka_table("folds.tsv"):
        result = nb.cross_validate(nb.NaiveBayes(), nb.load_arff(shared / "data" / row["file"]))

        tested = np.flatnonzero(result.fold == int(row["fold"])).tolist()
        assert tested == sorted(map(int, row["test_rows"].split()))


@pytest.mark.filterwarnings("ignore::nbframe.DataWarning")
@pytest.mark.parametrize(
    ("numeric", "accuracy", "log_loss"), [("normal", 0.769, 1.2), ("kernel", 0.794, 0.85)]
)
def test_accuracy_on_the_benchmark_files(shared, numeric, accuracy, log_loss):
    files = {row["file"] for row in weka_table("cross_validation.tsv")}
    model = nb.NaiveBayes(numeric=numeric)

    results = [nb.cross_validate(model, nb.load_arff(shared / "data" / name)) for name in files]

    assert len(results) == 69
    assert np.mean([result.accuracy for result in results]) >= accuracy
    assert np.mean([result.log_loss for result in results]) <= log_loss


@pytest.mark.parametrize(("rows", "folds"), [(60, 10), (7000, 3)], ids=["rebuilt", "merged"])
@pytest.mark.parametrize("numeric", ["normal", "kernel", Exponential])
def test_each_fold_is_predicted_by_a_model_of_the_others(rows, folds, numeric):
    data, model = mixed(0, rows=rows), nb.NaiveBayes(numeric=numeric)

    result = nb.cross_validate(model, data, folds, seed=3)

    assert not model.is_built
    for fold in range(folds):
        others = model.unbuilt().build_classifier(data[result.fold != fold])
        expected = others.distributions_for_instances(data[result.fold == fold])
        np.testing.assert_allclose(result.probabilities[result.fold == fold], expected, 0, 1e-9)


def test_figures_agree_with_scikit_learn():
    data = mixed(2, rows=300)
    result = nb.cross_validate(model_of(ignore=["note", "a", "b"]), data)
    kept = result.actual >= 0
    actual, shares, by = (
        result.actual[kept],
        result.probabilities[kept],
        {"sample_weight": data.weights[kept]},
    )
    predicted = shares.argmax(axis=1)

    assert result.total == pytest.approx(data.weights[kept].sum())
    assert result.accuracy == pytest.approx(metrics.accuracy_score(actual, predicted, **by))
    assert result.kappa == pytest.approx(metrics.cohen_kappa_score(actual, predicted, **by))
    assert result.log_loss == pytest.approx(metrics.log_loss(actual, shares, **by))
    assert result.confusion_matrix == pytest.approx(
        metrics.confusion_matrix(actual, predicted, **by)
    )
    by_class = metrics.precision_recall_fscore_support(actual, predicted, **by)[:3]
    assert np.array([result.precision, result.recall, result.f_measure]) == pytest.approx(
        np.array(by_class)
    )
    areas = [metrics.roc_auc_score(actual == c, shares[:, c], **by) for c in range(3)]
    assert result.roc_area == pytest.approx(areas)
    areas = [metrics.average_precision_score(actual == c, shares[:, c], **by) for c in range(3)]
    assert result.pr_area == pytest.approx(areas)


def test_it_reads_well_as_text_json_and_html():
    result = nb.cross_validate(nb.NaiveBayes(), nb.load_arff(SAMPLES / "weather.arff"))

    assert "Majority class   64.29%" in str(result)
    assert "the class is 'play'" in str(result)
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["total"] == 14
    assert "<table" in result._repr_html_()


def test_test_classes_meet_the_model_by_text_and_unseen_ones_are_counted():
    model = nb.NaiveBayes().build_classifier(numbers([1, 2, 8, 9], "bbcc"))

    with pytest.warns(nb.DataWarning, match=r"'a' \(2\)"):
        result = nb.evaluate(model, numbers([1, 1, 9], "aac"))

    assert result.classes == ("b", "c", "a")
    assert (result.correct, result.total, result.unseen_labels) == (1, 3, {"a": 2})
    assert result.to_dict()["recall"] == [None, 1, 0]


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda m, d: nb.cross_validate(m, d), r"more folds \(10\) than rows \(4\)"),
        (lambda m, d: nb.cross_validate(m, d, 1), "2 or more folds"),
        (lambda m, d: nb.cross_validate(m, numbers([1, 2, np.inf], "aba"), 2), "row 2: .* inf"),
        (
            lambda m, d: nb.evaluate(m, d.relabel("class", lambda c: c + ".")),
            "'a.', 'b.'.* 'a', 'b'",
        ),
        (lambda m, d: nb.cross_validate(m, d, 2, repeats=0), "repeats must be"),
        (lambda m, d: nb.evaluate(m, d[:0]), "no rows"),
        (lambda m, d: nb.evaluate(m, nb.Instances.from_arrays([[1]])), "lacks the class"),
    ],
)
def test_bad_input_is_named(act, message):
    data = numbers([1, 2, 8, 9], "aabb")

    with pytest.raises(nb.DataError, match=message):
        act(nb.NaiveBayes().build_classifier(data), data)


def test_areas_order_rows_whose_probabilities_round_to_1():
    model = nb.NaiveBayes().build_classifier(numbers([-1.1, -0.9, 0.9, 1.1] * 3, "aabb" * 3))

    result = nb.evaluate(model, numbers([1000, 2000, 3000, 4000], "aabb"))

    assert (result.probabilities == [0, 1]).all()
    assert result.roc_area.tolist() == result.pr_area.tolist() == [1, 1]


def test_repeats_are_the_mean_of_runs_with_the_next_seeds():
    data, model = nb.load_arff(SAMPLES / "iris.arff"), nb.NaiveBayes(costs={"virginica": 4})
    runs = [nb.cross_validate(model, data, 5, seed) for seed in (7, 8, 9)]

    result = nb.cross_validate(model, data, 5, 7, repeats=3)

    for name in ("total", "accuracy", "log_loss", "mean_cost", "roc_area", "pr_area"):
        assert getattr(result, name) == pytest.approx(np.mean([getattr(r, name) for r in runs], 0))
    right = [(r.predicted == r.actual)[r.fold == fold].mean() for r in runs for fold in range(5)]
    assert result.accuracy_std == pytest.approx(np.std(right, ddof=1))
    assert f"{result.accuracy_std:.2%}  (standard deviation over 15 folds)" in str(result)


def test_the_mean_cost_is_that_of_the_decisions():
    data = nb.load_arff(SAMPLES / "breast_cancer.arff")
    plain = nb.cross_validate(nb.NaiveBayes(), data)
    missed = plain.classes.index("malignant")

    result = nb.cross_validate(nb.NaiveBayes(costs={"malignant": 20}), data)

    alarm, ill = plain.probabilities[:, missed] > 1 / 21, plain.actual == missed
    assert result.mean_cost == pytest.approx(np.mean(20 * (ill & ~alarm) + (alarm & ~ill)))
    assert result.baseline_cost == pytest.approx(np.mean(~ill))
    assert result.log_loss == plain.log_loss
    assert plain.mean_cost == pytest.approx(1 - plain.accuracy)


def test_folds_are_not_merged_where_there_are_many_labels(monkeypatch):
    monkeypatch.delattr(nb.NaiveBayes, "merge")
    rows = np.arange(4000)
    data = nb.Instances.from_arrays(rows[:, None] % 500, rows % 2, nominal=[0])

    assert nb.cross_validate(nb.NaiveBayes(), data, 2).accuracy > 0.95
