import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nbframe as nb
from tests.making import (
    HEADER,
    Exponential,
    assert_same,
    every_family,
    mixed,
    model_of,
    numbers,
    seeds,
    without_labels,
)
from tests.paths import SAMPLES


def row_by_row(model, data):
    answers = []
    for row in data:
        answers.append(model.distribution_for_instance(row))
        model.update_classifier(row)
    return np.array([np.pad(each, (0, len(model.classes) - len(each))) for each in answers])


@every_family
@settings(max_examples=12)
@given(seed=seeds, half_life=st.sampled_from([None, 1.5, 20, "auto"]), declared=st.booleans())
def test_it_gives_the_result_of_the_loop(family, seed, half_life, declared):
    data, header = mixed(seed, family), HEADER if declared else without_labels(HEADER)
    blocks, loop, batch = (
        model_of(family, half_life=half_life).build_classifier(header) for _ in range(3)
    )

    result = nb.prequential(blocks, data)

    assert result.probabilities == pytest.approx(row_by_row(loop, data), abs=1e-8)
    assert_same(blocks, loop, list(data))
    assert_same(batch.update_classifier(data), loop, list(data))


@pytest.mark.parametrize("half_life", [None, 10])
@pytest.mark.parametrize("offset", [0, 1e9])
def test_a_typo_or_a_column_that_stops_changing_does_not_upset_blocks(half_life, offset):
    random = np.random.default_rng(0)
    classes = random.integers(0, 2, 900)
    values = random.normal(classes[:, None], 1, (900, 2)) + offset
    values[150:, 0] = offset + 0.1
    values[700, 1] = 1e12
    data = numbers(values, classes)

    result = nb.prequential(model_of(half_life=half_life), data)

    loop = row_by_row(model_of(half_life=half_life).build_classifier(data.header), data)
    steady = slice(20, 300 if offset else None)  # Later, the variance there is all rounding.
    assert result.probabilities[steady] == pytest.approx(loop[steady], abs=1e-3 if offset else 1e-4)


def test_figures_and_baselines():
    data = numbers([1, 9, 9, 1, 9, 9, 5], ["a", "b", "b", "a", "b", "b", None])

    result = nb.prequential(nb.NaiveBayes(), data, window=2)

    assert (result.total, result.correct) == (6, 5)
    assert result.repeat_accuracy == pytest.approx(2 / 6)
    assert result.majority_accuracy == pytest.approx(2 / 6)  # Ties go to the first class.
    assert (result.window_accuracy, result.window_repeat_accuracy) == (1, 0.5)
    assert result.curve["accuracy"].tolist() == pytest.approx(
        [1, 1 / 2, 2 / 3, 3 / 4, 4 / 5, 5 / 6]
    )
    assert result.probabilities.shape == (7, 2)
    assert "Repeat last label" in str(result)


def test_the_first_row_of_a_class_is_never_right():
    data = numbers([1, 9, 1], "aba")
    model = nb.NaiveBayes().build_classifier(without_labels(data.header))

    result = nb.prequential(model, nb.Stream(data.header, [data[:1], data[1:]]))

    assert (result.correct, result.total) == (1, 2)  # With no class yet, there is no prediction.


def test_a_stream_gives_the_figures_of_its_table():
    data = nb.load_arff(SAMPLES / "drift.arff")
    chunks = [data[:1], data[1:700], data[700:2999], data[2999:]]

    table = nb.prequential(nb.NaiveBayes(half_life=50), data, window=100)
    stream = nb.prequential(nb.NaiveBayes(half_life=50), nb.Stream(data.header, chunks), window=100)

    assert stream.probabilities is None
    assert np.array_equal(stream.confusion_matrix, table.confusion_matrix)
    assert len(table.curve["rows"]) <= 1001
    for name, points in table.curve.items():
        assert stream.curve[name] == pytest.approx(points)


def test_memory_does_not_grow_with_the_stream():
    chunk = mixed(0, rows=2000)

    def peak(chunks):
        tracemalloc.start()
        nb.prequential(model_of(ignore="note"), nb.Stream(HEADER, (chunk for _ in range(chunks))))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(30) < 1.2 * peak(3)


def test_forgetting_halves_older_rows_and_class_counts():
    model = nb.NaiveBayes(half_life=10).build_classifier(numbers([1] + [5] * 10, "a" + "b" * 10))

    assert model.distributions["x0"]["a"].describe()["weight"] == pytest.approx(0.5)
    assert model.class_distribution.describe()[0] == pytest.approx(0.5)


def test_forgetting_never_overflows():
    data = numbers(np.arange(200_000) % 2 + np.sin(np.arange(200_000)) / 9, [0, 1] * 100_000)
    model = nb.NaiveBayes(half_life=2).build_classifier(data).update_classifier(data)

    assert model.classify_instances(data[:4]) == ["0", "1", "0", "1"]


def test_auto_follows_the_stated_rule():
    data = nb.load_arff(SAMPLES / "drift.arff")
    runs = [nb.prequential(nb.NaiveBayes(half_life=h), data) for h in (None, 1000, 100, 10)]
    errors, expected = np.zeros(4), []
    for row, actual in enumerate(runs[0].actual):
        answers = np.array([run.probabilities[row] for run in runs])
        expected.append(0.8 * answers[errors.round(10).argmin()] + 0.2 * answers.mean(axis=0))
        errors = errors * 2 ** (-1 / 100) + ((answers - np.eye(answers.shape[1])[actual]) ** 2).sum(
            1
        )

    auto = nb.prequential(nb.NaiveBayes(half_life="auto"), data)

    assert auto.probabilities == pytest.approx(np.array(expected))
    assert auto.accuracy > runs[0].accuracy + 0.05


def test_forgetting_needs_scale():
    with pytest.raises(
        nb.EstimatorError, match=r"forgetting needs the method scale\(\).*Exponential"
    ):
        nb.NaiveBayes(numeric=Exponential, half_life=5).build_classifier(HEADER)


def test_real_streams(shared):
    def accuracy(name, half_life):
        stream = nb.stream_arff(shared / "data" / "streams" / name)
        return nb.prequential(nb.NaiveBayes(half_life=half_life), stream).accuracy

    assert accuracy("elecNormNew.arff", None) == pytest.approx(0.734, abs=0.001)
    assert accuracy("elecNormNew.arff", "auto") >= 0.90
    assert accuracy("noaa.arff", "auto") >= 0.715


@pytest.mark.parametrize("name", ["letter", "waveform5000"])
def test_auto_costs_little_without_drift(shared, name):
    data = nb.load_arff(shared / "data" / "uci" / f"{name}.arff")
    data = data[np.random.default_rng(0).permutation(len(data))]

    plain, auto = (nb.prequential(nb.NaiveBayes(half_life=h), data) for h in (None, "auto"))

    assert auto.accuracy >= plain.accuracy - 0.005


def test_a_kernel_that_forgets_regains_its_detail():
    random, classes = np.random.default_rng(0), np.arange(2200) % 2
    values = np.append(
        random.uniform(0, 1000, 1300), random.normal(100 + 0.1 * classes[1300:], 0.01)
    )
    data, options = numbers(values, classes), {"numeric": "kernel", "half_life": 10}
    online = nb.NaiveBayes(**options).build_classifier(data[:0]).update_classifier(data[:1300])

    assert nb.prequential(online, data[1300:], window=200).window_accuracy == 1
    assert nb.evaluate(nb.NaiveBayes(**options).build_classifier(data), data[-200:]).accuracy == 1


def test_classes_that_are_all_new_to_a_trained_model_get_a_warning():
    model = nb.NaiveBayes().build_classifier(numbers([1, 9], "ab"))

    with pytest.warns(nb.DataWarning, match="knew none of these rows' classes, 'A', 'B'"):
        nb.prequential(model, numbers([1, 9], "AB"))


def test_costs_for_a_class_that_never_came_are_pointed_out():
    rows = [{"x": i % 3, "k": ["yes", "no"][i % 2]} for i in range(20)]

    with pytest.warns(nb.DataWarning, match="costs names 'Yes'.*Did you mean 'yes'"):
        nb.prequential(nb.NaiveBayes(costs={"Yes": 5}), rows)
