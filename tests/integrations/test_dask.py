import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from numpy.testing import assert_allclose

import nbframe as nb
from nbframe.formats import save_data
from nbframe.integrations.dask import predict, predict_proba, train


@pytest.fixture(scope="module")
def client():
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        LocalCluster(n_workers=2, **options) as cluster,
        Client(cluster, set_as_default=False) as own,
    ):
        yield own


@pytest.fixture(params=["cluster", "threads"])
def scheduler(request):
    on_cluster = request.param == "cluster"
    with dask.config.set(scheduler=request.getfixturevalue("client") if on_cluster else "threads"):
        yield


@pytest.fixture
def frame():
    """Classes and labels first appear in different parts, and out of their sorted order."""
    random, classes = np.random.default_rng(1), np.repeat([10, 9, 200], 40)
    return pd.DataFrame(
        {
            "size": np.where(random.random(120) < 0.1, np.nan, random.normal(classes % 7)),
            "shade": [f"s{9 - (row + random.integers(30)) // 20}" for row in range(120)],
            "note": [
                f"item w{row} of kind k{row // 50}" if row < 90 else "none" for row in range(120)
            ],
            "kind": classes,
        },
        index=range(1000, 1120),
    )


def one_process(frame, **options):
    return nb.NaiveBayes(**options).build_classifier(nb.Instances.from_frame(frame))


@pytest.mark.usefixtures("scheduler")
@pytest.mark.parametrize("numeric", ["normal", "kernel"])
def test_a_frame_equals_one_process(frame, numeric):
    parts, unbuilt = dd.from_pandas(frame, npartitions=10), nb.NaiveBayes(numeric)
    model, whole = train(unbuilt, parts, "kind"), one_process(frame, numeric=numeric)
    assert not unbuilt.is_built
    assert model.classes == whole.classes == ("9", "10", "200")
    probabilities = predict_proba(model, parts.drop(columns="kind")).compute()
    assert_allclose(probabilities, whole.distributions_for_instances(frame), atol=1e-9)
    assert probabilities.index.equals(frame.index)
    labels = parts.assign(guess=predict(model, parts)).compute()["guess"]
    assert labels.tolist() == whole.classify_instances(frame)


@pytest.mark.usefixtures("scheduler")
def test_files_equal_one_process(frame, tmp_path):
    paths = [tmp_path / name for name in ("a.csv", "b.arff", "c.csv")]
    for path, start in zip(paths, (0, 40, 80), strict=True):
        save = nb.save_csv if path.suffix == ".csv" else nb.save_arff
        save(nb.Instances.from_frame(frame[start : start + 40]), path)
    model, whole = train(nb.NaiveBayes(), paths, "kind"), one_process(frame)
    probabilities = predict_proba(model, paths).compute()[list(whole.classes)]
    assert_allclose(probabilities, whole.distributions_for_instances(frame), atol=1e-9)
    assert predict(model, paths).compute().tolist() == whole.classify_instances(frame)


def test_empty_partitions_and_unknown_categories(frame):
    parts = dd.from_pandas(frame, npartitions=6).astype({"shade": "category", "kind": "category"})
    parts = parts.map_partitions(lambda part: part[part.index >= 1025])
    model, whole = train(nb.NaiveBayes(), parts), one_process(parts.compute())
    probabilities = predict_proba(model, parts).compute()[list(whole.classes)]
    assert_allclose(probabilities, whole.distributions_for_instances(frame[25:]), atol=1e-9)
    assert len(predict(model, parts).compute()) == 95


def test_a_built_model_goes_on_learning_in_a_copy(frame):
    start = one_process(frame[::2], attribute_weights="learn")
    before = start.distributions_for_instances(frame)
    model = train(start, dd.from_pandas(frame[1::2], npartitions=3))
    lazy = predict_proba(start, dd.from_pandas(frame, npartitions=2))
    expected = start.update_classifier(frame[1::2]).distributions_for_instances(frame)
    assert_allclose(model.distributions_for_instances(frame), expected, atol=1e-9)
    assert_allclose(lazy.compute(), before)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"half_life": 10}, "forgets"),
        ({"attribute_weights": "learn"}, "all rows at once"),
        ({"ignore": ["colour"]}, "no such attribute"),
    ],
)
def test_what_cannot_be_split_is_refused(frame, options, message):
    with pytest.raises(nb.DataError, match=message):
        train(nb.NaiveBayes(**options), dd.from_pandas(frame, npartitions=2))


def test_other_data_is_refused(frame):
    with pytest.raises(TypeError, match="from_pandas"):
        train(nb.NaiveBayes(), frame)
    with pytest.raises(nb.DataError, match="empty"):
        train(nb.NaiveBayes(), [])


@pytest.mark.parametrize("suffix", ["jsonl", "parquet"])
def test_json_lines_and_parquet_files(suffix, tmp_path):
    rows = [{"x": float(n % 5 + n % 2), "c": "uvw"[n % 3], "k": "pq"[n % 2]} for n in range(30)]
    table, paths = nb.Instances.from_rows(rows), [tmp_path / f"{n}.{suffix}" for n in range(2)]
    save_data(table[:12], paths[0])
    save_data(table[12:], paths[1])

    model = train(nb.NaiveBayes(), paths)

    expected = nb.NaiveBayes().build_classifier(table).distributions_for_instances(table)
    assert predict_proba(model, paths).compute().to_numpy() == pytest.approx(expected)


def test_a_short_first_partition_does_not_make_sentences_labels():
    texts = ["Thanks!"] * 2 + [f"please refund the order number {i} today" for i in range(40)]
    frame = pd.DataFrame({"message": texts, "y": ["a", "b"] * 21})
    parts = dd.from_pandas(frame, npartitions=1).repartition(divisions=[0, 2, 20, 41])
    expected = nb.NaiveBayes().build_classifier(frame).distributions_for_instances(frame)
    assert np.allclose(train(nb.NaiveBayes(), parts).distributions_for_instances(frame), expected)
