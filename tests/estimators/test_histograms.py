"""The histograms, and the fast paths of the families on them, against the plain way."""

import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse, stats

import nbframe as nb
from nbframe.estimators.serialization import decode
from nbframe.estimators.statistics.spread import interquartile_range
from nbframe.estimators.tables import histogram_history
from tests.making import numbers, seeds
from tests.paths import ROOT


def stream(seed, rows, weighted=True):
    """Columns of many shapes, with gaps, drift, and a class that first comes in the middle."""
    random = np.random.default_rng(seed)
    y = random.integers(0, 2, rows)
    y[rows // 2 :] = random.integers(0, 3, rows - rows // 2)
    X = np.column_stack(
        [
            random.normal(y),
            random.lognormal(y, 2),
            random.poisson(1 + y),
            np.where(random.random(rows) < 0.8, 0, random.normal(y)),
            1e6 + random.normal(y + np.arange(rows) / 20),
            np.where(np.arange(rows) < rows // 3, random.normal(y), 2.5),
            np.full(rows, 0.1),
        ]
    )
    X[random.random(X.shape) < 0.1] = np.nan
    X[: rows // 4, 2] = np.nan
    labels = np.where(random.random(rows) < 0.05, np.nan, y)
    attributes = [*map(nb.Attribute, "abcdefg"), nb.Attribute("k", "nominal", "pqr")]
    weights = random.choice([0, 0.3, 1, 1, 2.5], rows) if weighted else None
    return nb.Instances(nb.Header("s", attributes), np.column_stack([X, labels]), None, weights)


def empty_model(data, **options):
    model = nb.NaiveBayes(**options)
    model.warns = False
    return model.build_classifier(data.header.replace({7: nb.Attribute("k", "nominal")}))


def row_loop(model, data):
    answers = np.zeros((len(data), 3))
    for answer, row in zip(answers, data, strict=True):
        answer[: len(model.classes)] = model.distribution_for_instance(row)
        model.update_classifier(row)
    return answers


def in_chunks(model, data, size, between=lambda model: model):
    answers = np.zeros((len(data), 3))
    for start in range(0, len(data), size):
        own = model.test_then_train(data[start : start + size])
        answers[start : start + size, : own.shape[1]] = own
        model = between(model)
    return answers, model


def assert_same_histograms(model, other):
    ours, theirs = (each._state.matrix.tables[0].statistics.bins for each in (model, other))
    assert ours.bits.tolist() == theirs.bits.tolist()
    assert ours.values.tolist() == theirs.values.tolist()
    np.testing.assert_allclose(ours.counts, theirs.counts, rtol=1e-9)


@pytest.fixture
def small_limit(monkeypatch):
    """Make a few hundred rows pass the limit many times, and take the path of long streams."""
    monkeypatch.setattr(nb.Histogram, "limit", 48)
    monkeypatch.setattr(histogram_history, "_FEWEST_CELLS", 0)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize(
    "options",
    [
        {"numeric": "kernel"},
        {"numeric": "kernel", "half_life": 3},
        {"numeric": "kernel", "half_life": 8},
        {"numeric": "kernel", "half_life": 200},
        {"numeric": "kernel", "attribute_weights": "online"},
        {"numeric": "mdl"},
        {"numeric": "mdl", "half_life": 8},
        {"numeric": "binned(width=0.5)", "half_life": 8},
    ],
    ids=lambda options: "-".join(map(str, options.values())),
)
def test_blocks_equal_the_row_loop(small_limit, options, weighted):
    data = stream(1, 450, weighted)
    by_row = empty_model(data, **options)
    expected = row_loop(by_row, data)

    for size in (450, 37):
        answers, model = in_chunks(empty_model(data, **options), data, size)
        np.testing.assert_allclose(answers, expected, atol=1e-7)
        assert_same_histograms(model, by_row)


@pytest.mark.parametrize("size", [5, 9, 13, 200])
def test_blocks_equal_the_row_loop_while_a_huge_typo_fades(small_limit, size):
    data = stream(7, 200)
    matrix = data.matrix.copy()
    matrix[[1, 20, 30, 100], [4, 0, 1, 0]] = 1e60
    data = nb.Instances(data.header, matrix, None, np.where(data.weights, data.weights, 1))
    by_row, model = (empty_model(data, numeric="kernel", half_life=1) for _ in range(2))

    np.testing.assert_allclose(in_chunks(model, data, size)[0], row_loop(by_row, data), atol=1e-7)


@pytest.mark.parametrize("half_life", [None, 40])
def test_blocks_equal_the_row_loop_past_the_real_limit(half_life):
    data = stream(2, 1900)
    by_row, model = (empty_model(data, numeric="kernel", half_life=half_life) for _ in range(2))

    np.testing.assert_allclose(model.test_then_train(data), row_loop(by_row, data), atol=1e-7)
    assert_same_histograms(model, by_row)
    assert model._state.matrix.tables[0].statistics.bins.bits.any()


@pytest.mark.parametrize("half_life", [None, 8])
def test_saving_and_resuming_changes_nothing(small_limit, half_life, tmp_path):
    def reloaded(model):
        model.save(tmp_path / "model.json")
        return nb.load_model(tmp_path / "model.json")

    data = stream(3, 400)
    expected, whole = in_chunks(empty_model(data, numeric="kernel", half_life=half_life), data, 400)

    for between in (reloaded, lambda model: pickle.loads(pickle.dumps(model))):
        model = empty_model(data, numeric="kernel", half_life=half_life)
        answers, model = in_chunks(model, data, 90, between)
        np.testing.assert_allclose(answers, expected, atol=1e-7)
        assert_same_histograms(model, whole)


@pytest.mark.parametrize("numeric", ["kernel", "mdl"])
@pytest.mark.parametrize("half_life", [None, 2, 5, 200])
def test_asking_for_predictions_changes_nothing(small_limit, numeric, half_life):
    data = stream(4, 300)
    asked, unasked, whole = (
        empty_model(data, numeric=numeric, half_life=half_life) for _ in range(3)
    )

    row_loop(asked, data)
    for row in data:
        unasked.update_classifier(row)
    whole.update_classifier(data)

    assert_same_histograms(asked, unasked)
    if half_life in (None, 200):  # No bin fades away, so a table gives the same bins too.
        assert_same_histograms(asked, whole)


def test_the_histograms_of_a_version_1_model_open_with_the_same_counts():
    path = ROOT / "tests/classifier/saved_models/version_1_catalogue.json"
    saved = decode(json.loads(path.read_text())["model"]["matrices"])[0]

    tables = nb.load_model(path)._state.matrix.all_tables

    pairs = [pair for pair in zip(saved, tables, strict=True) if "histograms" in pair[0]]
    assert len(pairs) == 4
    for state, table in pairs:
        np.testing.assert_equal(table.get_state(), state)


def test_a_subclass_with_its_own_parameters_is_given_plain_counts(small_limit):
    class Wider(nb.KernelEstimator):
        def parameters(self, seen):
            return super().parameters(seen._replace(counts=seen.counts / 4))

    data = stream(5, 120)

    answers = empty_model(data, numeric=Wider).test_then_train(data)

    np.testing.assert_allclose(answers, row_loop(empty_model(data, numeric=Wider), data), atol=1e-9)
    assert not np.allclose(answers, empty_model(data, numeric="kernel").test_then_train(data))


@pytest.mark.parametrize("numeric", ["kernel", "mdl", "binned(width=0.5)"])
def test_attributes_scored_together_equal_each_alone(numeric):
    random = np.random.default_rng(6)
    y = random.integers(0, 3, 400)
    X = random.normal(y[:, None], 1, (400, 30)) * (
        random.random((400, 30)) < np.logspace(-3, 0, 30)
    )
    dense, thin = (nb.Instances.from_arrays(kind(X), y) for kind in (np.array, sparse.csr_array))
    model = nb.NaiveBayes(numeric=numeric, priors="uniform")
    model.warns = False

    logs = 0
    for column in X.T:
        alone = numbers(column, y)
        logs += model.build_classifier(alone).distributions_for_instances(alone, log=True)
    expected = np.exp(logs) / np.exp(logs).sum(axis=1, keepdims=True)

    for data in (dense, thin):
        answers = model.build_classifier(data).distributions_for_instances(data)
        np.testing.assert_allclose(answers, expected, atol=1e-9)
        assert model.distribution_for_instance(data[7]) == pytest.approx(expected[7], abs=1e-9)


@settings(max_examples=40)
@given(seeds, st.integers(1, 12))
def test_the_interquartile_range_counts_weights_as_copies(seed, size):
    random = np.random.default_rng(seed)
    values, weights = np.sort(random.normal(size=size)), random.integers(0, 4, size)
    weights[0] += not weights.any()

    ours = interquartile_range(values[None], weights[None] * 1.0, weights.sum()[None])

    assert ours[0] == pytest.approx(stats.iqr(values.repeat(weights)), abs=1e-12)


def test_rounding_alone_gives_no_interquartile_range():
    def iqr(values, weights):
        return interquartile_range(
            np.array([values]), np.array([weights]), np.array([sum(weights)])
        )

    assert iqr([0.3, 0.1 + 0.2, 9], [5.0, 5, 1]) == 0
    # The upper quartile's window ends exactly where the weight of 0 does.
    assert iqr([0.0, 1e9], [4 - 1e-15, 1.0]) == 0
