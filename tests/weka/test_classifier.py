"""Weka's classifier in everything that takes a model."""

import pickle
import subprocess
import sys

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, special

import nbframe as nb
from nbframe import weka
from tests.paths import SAMPLES
from tests.weka.helpers import MODES, built

PENGUINS = nb.load_arff(SAMPLES / "penguins.arff")
EVERY_MODE = pytest.mark.parametrize("mode", [*MODES, "updateable"])
ONLINE = pytest.mark.parametrize("kernel", [False, True])


def answers(model):
    return model.distributions_for_instances(PENGUINS)


def updated(kernel, data):
    return weka.NaiveBayes(kernel).build_classifier(PENGUINS.header).update_classifier(data)


@EVERY_MODE
def test_one_row_and_many_agree(mode):
    model = built(mode, PENGUINS)
    singly = [model.distribution_for_instance(row) for row in PENGUINS[::20]]

    assert_array_equal(singly, answers(model)[::20])
    assert_allclose(np.exp(model.distributions_for_instances(PENGUINS, log=True)), answers(model))
    assert nb.evaluate(model, PENGUINS).accuracy > 0.9
    assert PENGUINS.header.names[1] in str(model)


@pytest.mark.parametrize("mode", MODES)
def test_a_stream_is_a_batch_build(mode):
    streamed = built(mode, nb.stream_arff(SAMPLES / "penguins.arff"))
    assert_array_equal(answers(streamed), answers(built(mode, PENGUINS)))


@EVERY_MODE
def test_sparse_equals_dense(mode):
    random = np.random.default_rng(1)
    y = random.integers(0, 2, 200)
    X = random.poisson(0.4 + y[:, None], (200, 5)) * 1.0
    tables = [nb.Instances.from_arrays(each, y) for each in (X, sparse.csr_array(X))]

    assert_allclose(*(built(mode, data).distributions_for_instances(data) for data in tables))


@EVERY_MODE
def test_saved_and_pickled_models_go_on_alike(mode, tmp_path):
    model = built(mode, PENGUINS[::2])
    model.save(tmp_path / "model.json")
    twins = [nb.load_model(tmp_path / "model.json"), pickle.loads(pickle.dumps(model))]

    expected = answers(model.update_classifier(PENGUINS[1::2]))
    for twin in twins:
        assert (type(twin), twin.kernel) == (weka.NaiveBayes, model.kernel)
        assert_array_equal(answers(twin.update_classifier(PENGUINS[1::2])), expected)


def test_a_saved_model_opens_in_a_fresh_process(tmp_path):
    built("kernel", PENGUINS).save(path := tmp_path / "model.json")
    code = "import sys, nbframe; print(type(nbframe.load_model(sys.argv[1])).__module__)"

    printed = subprocess.check_output([sys.executable, "-c", code, path], text=True)
    assert printed.startswith("nbframe.weka")


@ONLINE
def test_prequential_is_the_loop(kernel):
    rows, model, expected = PENGUINS[::6], updated(kernel, []), []
    for row in rows:
        expected.append(model.distribution_for_instance(row))
        model.update_classifier(row)

    assert_array_equal(nb.prequential(weka.NaiveBayes(kernel), rows).probabilities, expected)
    assert_array_equal(answers(model), answers(updated(kernel, rows)))


@ONLINE
def test_updateable_models_merge_and_unlearn(kernel):
    whole, first, second = (
        updated(kernel, rows) for rows in (PENGUINS, PENGUINS[:200], PENGUINS[200:])
    )

    assert_allclose(answers(second.merge(first)), answers(whole), atol=1e-9)
    assert_allclose(answers(whole.unlearn(PENGUINS[200:])), answers(first), atol=1e-9)
    with pytest.raises(nb.DataError, match="cannot unlearn"):
        first.unlearn(PENGUINS)
    assert_allclose(answers(first), answers(whole), atol=1e-9)


@pytest.mark.parametrize("mode", MODES)
def test_batch_models_merge_and_unlearn_only_without_numbers(mode):
    model = built(mode, PENGUINS)
    with pytest.raises(nb.DataError, match="merging cannot be exact"):
        model.merge(built(mode, PENGUINS))
    with pytest.raises(nb.DataError, match="unlearning cannot be exact"):
        model.unlearn(PENGUINS[0])

    X, y = [[1], [2], [2], [3]], list("abba")
    first, second, whole = (
        nb.Instances.from_arrays(X[rows], y[rows], nominal=[0])
        for rows in (slice(2, None), slice(2), slice(None))
    )
    merged = built(mode, first).merge(built(mode, second))
    assert_allclose(*(m.distributions_for_instances(whole) for m in (merged, built(mode, whole))))


def test_new_labels_and_classes_are_taken():
    model = weka.NaiveBayes().build_classifier(nb.Header.from_example({"sky": "a", "go": "no"}))
    model.update_classifier([{"sky": "a", "go": "no"}, {"sky": "b", "go": "yes"}])

    assert_allclose(model.distribution_for_instance({"sky": "b"}), [1 / 3, 2 / 3])


def assert_adds_up(model, row):
    explanation = model.explain(row)
    total = sum(explanation.evidence.values(), explanation.prior)
    assert_allclose(special.softmax(total), model.distribution_for_instance(row), rtol=1e-9)


@EVERY_MODE
def test_explanations_add_up(mode):
    model = built(mode, PENGUINS)
    for row in [*PENGUINS[::50], {}, {PENGUINS.header.names[1]: 1e6}]:
        assert_adds_up(model, row)


def test_a_class_that_underflows_stays_at_zero():
    data = nb.Instances.from_arrays([[0.0] * 20, [1.0] * 20], ["a", "b"])
    model = built("updateable", data)
    row = {name: float(index >= 6) for index, name in enumerate(data.header.names[:-1])}

    assert model.distribution_for_instance(row).tolist() == [1, 0]
    assert_adds_up(model, row)


def test_large_densities_do_not_overflow():
    data = nb.Instances.from_arrays([[0.0] * 200, [1e-9] * 200], ["a", "b"])
    assert_array_equal(built("normal", data).distributions_for_instances(data), np.eye(2))


def test_weightless_rows_count_for_precision_only():
    data = nb.Instances.from_arrays([[0.0], [1.0], [6.0]], list("aab"), [1, 0, 1])
    cell = built("normal", data).distributions["x0"]["a"]

    assert (cell.precision, cell.weight) == (3, 1)


def test_core_options_are_honoured():
    first, second = PENGUINS.header.names[1:3]
    model = weka.NaiveBayes(ignore=[first], priors="uniform", estimators={second: "kernel"})
    model.build_classifier(PENGUINS)

    assert_allclose(model.distribution_for_instance({first: 50.0}), [1 / 3] * 3)
    assert isinstance(model.distributions[second][0], nb.KernelEstimator)


@pytest.mark.parametrize(
    "options", [{"half_life": 5}, {"attribute_weights": "learn"}, {"kernel": 1, "discretize": 1}]
)
def test_other_options_are_refused(options):
    with pytest.raises(nb.DataError, match=next(iter(options))):
        weka.NaiveBayes(**options)


@pytest.mark.parametrize("kind", ["string", "date"])
def test_strings_and_dates_are_refused_unless_ignored(kind):
    header = nb.Header("r", [nb.Attribute("odd", kind), nb.Attribute("c", "nominal", "ab")])
    with pytest.raises(nb.DataError, match=f"'odd' is {kind}"):
        weka.NaiveBayes().build_classifier(header)
    model = weka.NaiveBayes(ignore="odd").build_classifier(header)
    with pytest.raises(nb.DataError, match=f"'late' is {kind}"):
        model.add_attribute(nb.Attribute("late", kind))


def test_discretize_needs_rows():
    with pytest.raises(nb.DataError, match="bare header"):
        nb.prequential(weka.NaiveBayes(discretize=True), PENGUINS)
