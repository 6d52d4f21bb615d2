import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import nbframe as nb
from tests.making import HEADER, assert_same, mixed, model_of, numbers, seeds, without_labels


@settings(max_examples=25)
@given(
    seed=seeds,
    delay=st.sampled_from([1, 5, 100]),
    declared=st.booleans(),
    options=st.sampled_from([{}, {"half_life": "auto"}, {"attribute_weights": "online"}]),
)
def test_it_gives_the_result_of_the_loop(seed, delay, declared, options):
    data, header = mixed(seed, rows=60), HEADER if declared else without_labels(HEADER)
    table, streamed, loop = (model_of(**options).build_classifier(header) for _ in range(3))
    rows, answers = list(data), []
    for index, row in enumerate(rows):
        answers.append(loop.distribution_for_instance(row))
        if index >= delay:
            loop.update_classifier(rows[index - delay])
    loop.update_classifier(rows[max(len(rows) - delay, 0) :])

    result = nb.prequential(table, data, delay=delay)
    chunks = nb.Stream(HEADER, [data[:3], data[3:4], data[4:41], data[41:]])
    by_chunk = nb.prequential(streamed, chunks, delay=delay)

    for probabilities, answer in zip(result.probabilities, answers, strict=True):
        assert probabilities[: len(answer)] == pytest.approx(answer, abs=1e-8)
    for model in (table, streamed):
        assert_same(model, loop, rows, 1e-8)
    assert streamed.stream_position == 60
    for name, points in result.curve.items():
        assert by_chunk.curve[name] == pytest.approx(points, nan_ok=True)


def test_the_baselines_wait_for_the_labels_too():
    data = numbers(np.arange(12) % 3, "bab" * 4)

    result = nb.prequential(nb.NaiveBayes(), data, delay=2)

    assert result.repeat_accuracy == pytest.approx(9 / 12)  # It repeats the label three rows back.
    assert result.majority_accuracy == pytest.approx(8 / 12)
    assert result.total == 12


def test_a_bad_row_stops_a_stream_with_all_rows_before_it_learned():
    data = mixed(3, "exponential", 50, weighted=False)
    data.matrix[31] = -1, 0, 1, 0, 0, 0
    model = model_of("exponential")

    with pytest.raises(nb.DataError, match=r"'a' is -1.0.* 31 rows were learned"):
        nb.prequential(model, nb.Stream(HEADER, [data[:20], data[20:]]), delay=15)

    assert model.stream_position == 31
    assert_same(model, model_of("exponential").build_classifier(data[:31]), data[:30])


def test_a_negative_delay_is_refused():
    with pytest.raises(nb.DataError, match="delay must be a whole number of rows, 0 or more"):
        nb.prequential(nb.NaiveBayes(), mixed(0), delay=-1)


@pytest.mark.parametrize(("delay", "accuracy", "log_loss"), [(0, 0.90, 0.35), (48, 0.735, 0.9)])
def test_electricity(shared, delay, accuracy, log_loss):
    stream = nb.stream_arff(shared / "data/streams/elecNormNew.arff")

    result = nb.prequential(nb.NaiveBayes(half_life="auto"), stream, delay=delay)

    assert result.accuracy >= accuracy
    assert result.log_loss <= log_loss


def test_waiting_rows_keep_their_labels_when_the_reader_drops_them():
    def chunk(labels, codes):
        names = [nb.Attribute("id", "nominal", labels), nb.Attribute("k", "nominal", "ab")]
        return nb.Instances(nb.Header("r", names), np.array([codes, [0, 1, 1]], float).T)

    parts = [chunk("uvw", [0, 1, 2]), chunk("xu", [0, 1, 0]), chunk("xuv", [2, 2, 0])]
    rows = [dict(row) for part in parts for row in part]
    model = nb.NaiveBayes()

    nb.prequential(model, nb.Stream(parts[0].header, parts), delay=4)

    assert_same(model, nb.NaiveBayes().build_classifier(rows), rows)
