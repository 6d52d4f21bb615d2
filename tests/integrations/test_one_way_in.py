"""The container does not matter, to the model, the adapters or Dask."""

import dask
import dask.dataframe as dd
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import assume, given, settings
from numpy.testing import assert_allclose

import nbframe as nb
from nbframe.formats import stream_data
from nbframe.integrations import dask as on_dask
from nbframe.integrations.river import NaiveBayesClassifier as River
from nbframe.integrations.sklearn import NaiveBayesClassifier as Sklearn
from tests.data.test_containers_agree import COLUMNS, as_csv, as_jsonl, as_parquet

pytestmark = pytest.mark.filterwarnings("ignore::nbframe.DataWarning")

CONTAINERS = {
    "dicts": list,
    "generator": iter,
    "pandas": lambda rows: pd.DataFrame(rows, dtype=object),
    "polars": pl.DataFrame,
    "arrow": pa.Table.from_pylist,
}


def reference(cells):
    rows = [{"a": cell, "k": "pq"[i % 2]} for i, cell in enumerate(cells)]
    try:
        table = nb.Instances.from_rows(rows)
    except nb.DataError:
        assume(False)
    model = nb.NaiveBayes().build_classifier(table)
    return rows, model, model.distributions_for_instances(table)


def close(answers, expected, name=""):
    assert_allclose(answers, expected, atol=1e-6, err_msg=name)


@settings(max_examples=80)
@given(COLUMNS)
def test_the_model(cells):
    rows, model, expected = reference(cells)
    for name, form in CONTAINERS.items():
        close(model.distributions_for_instances(form(rows)), expected, name)
        for own in (nb.NaiveBayes().build_classifier, model.blank().update_classifier):
            close(own(form(rows)).distributions_for_instances(rows), expected, name)
    for form in (as_csv, as_jsonl, as_parquet):
        stream = stream_data(form(rows), header=model.header)
        close(model.distributions_for_instances(stream), expected, form.__name__)
    frame, singly = CONTAINERS["pandas"](rows), model.blank()
    for index, row in enumerate(pl.DataFrame(rows).iter_rows(named=True)):
        close(model.distribution_for_instance(row), expected[index])
        singly.update_classifier(frame.iloc[index])
    close(singly.distributions_for_instances(rows), expected)


@given(COLUMNS)
def test_the_adapters(cells):
    rows, model, expected = reference(cells)
    y, features = [row["k"] for row in rows], [{"a": row["a"]} for row in rows]
    for name in ("pandas", "polars"):
        X, river = CONTAINERS[name](features), River()
        fitted = Sklearn().fit(X, y)
        close(fitted.predict_proba(X), expected, name)
        close(fitted.predict_proba(X[-1:]), expected[-1:], name)
        river.learn_many(X, y)
        close(river.predict_proba_many(X).to_numpy(), expected, name)
    matrix = np.array([[cell] for cell in cells], object)
    close(Sklearn().fit(matrix, y).predict_proba(matrix), expected)
    river = River.from_model(model.blank())
    for x, label in zip(features, y, strict=True):
        river.learn_one(x, label)
    close([list(river.predict_proba_one(x).values()) for x in features], expected)


@settings(max_examples=15)
@given(COLUMNS)
def test_dask(cells):
    rows, model, expected = reference(cells)
    frame = CONTAINERS["pandas"](rows)
    with dask.config.set({"scheduler": "sync", "dataframe.convert-string": False}):
        whole, parts = (dd.from_pandas(frame, npartitions=count) for count in (1, 3))
        for trained in (on_dask.train(nb.NaiveBayes(), whole), on_dask.train(model.blank(), parts)):
            close(on_dask.predict_proba(trained, parts).compute(), expected)


def test_dask_reads_decimals_dates_and_columns_that_start_empty():
    from datetime import date
    from decimal import Decimal

    frame = pd.DataFrame(
        {
            "price": [Decimal(n) / 4 for n in range(12)],
            "day": [date(2024, 1, 1 + n) for n in range(12)],
            "late": [None] * 6 + list("xyxyxy"),
            "k": list("pq" * 6),
        }
    )
    with dask.config.set(scheduler="sync"):
        parts = dd.from_pandas(frame, npartitions=3)
        model = on_dask.train(nb.NaiveBayes(costs={"q": 1000}), parts)
        assert set(on_dask.predict(model, parts).compute()) == {"q"}
    assert model.header == nb.NaiveBayes().build_classifier(frame).header


@pytest.mark.parametrize(
    "column",
    [
        pd.to_datetime(["2020-01-01", "2024-06-01"] * 2).as_unit("ns"),
        pd.to_timedelta([1, 90] * 2, "s").as_unit("ns"),
        pd.cut([1, 9, 2, 8], 2),
        pd.PeriodIndex(["2020-01", "2020-02"] * 2, freq="M"),
        pd.Categorical(np.float32([0.1, 0.7] * 2)),
    ],
)
def test_a_frames_own_values_are_its_rows(column):
    frame = pd.DataFrame({"a": column, "k": list("pqpq")})
    model = nb.NaiveBayes().build_classifier(frame)
    expected = model.distributions_for_instances(frame)

    for rows in (
        [row for _, row in frame.iterrows()],
        [{"a": a, "k": k} for a, k in zip(frame["a"].to_numpy(), "pqpq", strict=True)],
    ):
        close(model.blank().update_classifier(rows).distributions_for_instances(frame), expected)
        close([model.distribution_for_instance(row) for row in rows], expected)


@pytest.mark.filterwarnings("error")
def test_masked_values_are_missing():
    X, y = np.ma.masked_equal([[1], [2], [999], [8], [9]], 999), [0, 0, 0, 1, 1]
    fitted = Sklearn().fit(X, y)

    assert fitted.model_.distributions["x0"]["0"].mean == 1.5
    close(fitted.model_.distribution_for_instance({"x0": np.ma.masked}), [4 / 7, 3 / 7])


def test_text_may_come_in_a_column_that_was_empty():
    first = pd.DataFrame({"x": [1.0, 1.0], "note": [None, None]})
    later = pd.DataFrame({"x": [1.0, 1.0], "note": ["u", "v"]})

    for form in (pd.DataFrame, np.asarray):
        model = Sklearn().partial_fit(form(first), [0, 1]).partial_fit(form(later), [0, 1])
        assert model.predict(form(later)).tolist() == [0, 1]


def test_adapters_from_a_saved_model_keep_its_costs(tmp_path):
    frame = pd.DataFrame({"k": [10, 10, 9, 9], "x": [1.0, 3, 4, 6]})
    X = pd.DataFrame({"x": [-20, 3.4]})
    nb.NaiveBayes(costs={9: 5}).build_classifier(frame, "k").save(tmp_path / "m.json")
    model = nb.load_model(tmp_path / "m.json")
    sklearn, river = Sklearn.from_model(model, [9, 10]), River.from_model(model, [9, 10])

    assert sklearn.predict(X).tolist() == river.predict_many(X).tolist() == [10, 9]
    assert river.predict_one({"x": 3.4, "other": 1}) == 9
    assert Sklearn.from_model(model).predict(X).tolist() == ["10", "9"]
    assert Sklearn().fit(frame[["x"]], frame["k"]).predict(X).tolist() == [10, 10]
    assert Sklearn(costs={9: 5}).fit(frame[["x"]], frame["k"]).predict(X).tolist() == [10, 9]
    river.learn_one({"x": 3.0, "other": 1}, 10)
    sklearn.partial_fit(X, [10, 11])
    assert (river.model.classes, sklearn.classes_.tolist()) == (("9", "10"), [9, 10, 11])
    assert river.clone().predict_one({}) is None
    assert model.class_distribution.weight == 4


def test_a_small_bag_of_words_under_the_default_gets_a_warning():
    river = River()
    with pytest.warns(nb.DataWarning, match="multinomial"):
        for row in range(10):
            river.learn_one({f"w{(3 * row + n) % 12}": 1 for n in range(3)}, row % 2)
