"""The container does not matter, to the model, the adapters or Dask."""

from datetime import date, datetime
from decimal import Decimal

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


def halves(column):
    return pd.DataFrame({"a": column}), list("pq" * (len(column) // 2))


def trained_in_every_way(X, y, **options):
    frame, one, many = X.assign(k=y), River(**options), River(**options)
    for x, label in zip(X.to_dict("records"), y, strict=True):
        one.learn_one(x, label)
    many.learn_many(X, y)
    batches = Sklearn(**options).partial_fit(X[:1], y[:1]).partial_fit(X[1:], y[1:])
    models = [one.model, many.model, batches.model_, Sklearn(**options).fit(X, y).model_]
    models.append(nb.NaiveBayes(**options).build_classifier(frame.to_dict("records")))
    if "attribute_weights" not in options:
        with dask.config.set(scheduler="sync"):
            models.append(on_dask.train(nb.NaiveBayes(**options), dd.from_pandas(frame, 2)))
    return models


@pytest.mark.parametrize(
    ("column", "options", "kind"),
    [
        (["1.5", " ", "?", "2.5", "3", "4"], {}, "numeric"),
        ([Decimal(1), 2.5, Decimal(3), Decimal(7)], {}, "numeric"),
        (np.array([1, 2.5, 3, 7], ">f8"), {}, "numeric"),
        (["1%", "2.5%", "3%", "9%"], {}, "numeric"),
        (["$1,200.00", "-$4.25", "(5.20)", "$7"], {}, "numeric"),
        (["2.400,50", "2.500", "3,5", "1,25"], {}, "numeric"),
        (["2024-01-01", "2024-02-01", "2024-03-01", "2024-05-01"], {}, "date"),
        ([date(2024, 1, 1), *(datetime(2024, 1, 1, hour) for hour in (5, 9, 15))], {}, "date"),
        (["10001", "20002", "10001", "30003"], {}, "nominal"),
        ([2**60, 2**60 + 1] * 2, {"estimators": {"a": "discrete"}}, "nominal"),
        (["hi", "ho", "hi", "x"], {"estimators": {"a": "words"}}, "string"),
        (np.arange(60) % 2 + np.sin(np.arange(60)), {"attribute_weights": "online"}, "numeric"),
    ],
)
def test_every_interface_gives_one_model(column, options, kind):
    X, y = halves(column)
    expected = nb.NaiveBayes(**options).build_classifier(X.assign(k=y))
    answers = expected.distributions_for_instances(X)

    assert np.ptp(answers) > 0.01
    for model in trained_in_every_way(X, y, **options):
        assert model.header.attribute("a").kind == kind
        close(model.distributions_for_instances(X), answers)
        assert model.attribute_weights == pytest.approx(expected.attribute_weights)


def test_a_short_first_text_does_not_make_labels_for_good():
    texts = [f"{'poor bad' if n % 2 == 0 else 'good fine'} thing number {n}" for n in range(39)]
    X, y = halves(["Thanks!", *texts])

    for model in trained_in_every_way(X, y):
        assert model.classify_instance({"a": "a good day"}) == "p"
        assert model.classify_instance({"a": "a bad day"}) == "q"


@pytest.mark.parametrize(
    "data",
    [pl.LazyFrame({"x": [1, 2]}), dd.from_pandas(pd.DataFrame({"x": [1, 2]}), 1)],
    ids=["polars", "dask"],
)
def test_the_adapters_name_the_cure_for_a_lazy_frame(data):
    for learn in (Sklearn().fit, River().learn_many):
        with pytest.raises(nb.DataError, match=r"Call its (collect|compute)\(\) first"):
            learn(data, [0, 1])


@pytest.mark.parametrize("data", [np.ones((2, 2)), {"x": [1, 2]}, [{"x": 1}], None])
def test_river_and_dask_say_what_they_take(data):
    with pytest.raises(nb.DataError, match="expected a pandas, polars or Arrow table"):
        River().learn_many(data, [0, 1])
    with pytest.raises(TypeError, match="expected a Dask data frame or a list of files"):
        on_dask.train(nb.NaiveBayes(), data)


def test_river_takes_a_frames_row_and_not_a_frame_of_one_row():
    (X, y), river = halves([1.0, 5.0]), River()
    for index, label in enumerate(y):
        river.learn_one(X.iloc[index], label)

    assert river.predict_one(X.iloc[1]) == "q"
    with pytest.raises(TypeError, match="The _many methods"):
        river.predict_one(X[:1])


def test_the_adapters_take_new_costs_without_training_again():
    X, y = halves([1.0, 4, 3, 6])
    sklearn, river = Sklearn().fit(X, y), River()
    river.learn_many(X, y)

    sklearn.set_params(costs={"q": 1000})
    river.mutate({"costs": {"q": 1000}})

    assert set(sklearn.predict(X)) == set(river.predict_many(X)) == {"q"}
    with pytest.raises(nb.DataError, match="costs names 'z'"):
        sklearn.set_params(costs={"z": 2})


def test_costs_may_name_a_class_that_a_later_batch_brings():
    X, y = halves([1.0, 4, 3, 6])
    sklearn = Sklearn(costs={"q": 1000}).partial_fit(X[:1], y[:1]).partial_fit(X[1:], y[1:])

    assert set(sklearn.predict(X)) == {"q"}
    with pytest.raises(nb.DataError, match="costs names 'q'"):
        sklearn.fit(X[:1], y[:1])


def test_weights_that_sum_to_one_get_a_warning_in_every_batch():
    (X, y), weights = halves(np.sin(np.arange(40))), np.full(40, 1 / 40)

    for learn in (Sklearn().fit, Sklearn().fit(X, y).partial_fit):
        with pytest.warns(nb.DataWarning, match="40 rows add up to only 1") as caught:
            learn(X, y, sample_weight=weights)
        assert len(caught) == 1
    with pytest.warns(nb.DataWarning, match="40 rows add up to only 1"):
        River().learn_many(X, y, weights)


def test_ignore_may_name_a_feature_that_comes_late():
    river = River(ignore=["id"])
    river.learn_one({"x": 1.0}, "p")
    river.learn_one({"x": 2.0, "id": [7], "z": 1}, "q")

    assert river.model.header.names == ("<y>", "x", "z")


def test_river_sees_a_class_that_its_model_learned_directly():
    river = River()
    river.learn_one({"a": 1.0}, 0)
    river.model.update_classifier({"a": 9.0, "<y>": "other"})

    assert river.predict_one({"a": 9.0}) == "other"


def test_scikit_learns_adapter_names_the_cure_for_dicts():
    with pytest.raises(nb.DataError, match="For dicts, pass pandas"):
        Sklearn().fit([{"a": 1}, {"a": 2}], [0, 1])


def test_dask_reads_nested_columns():
    rows = [{"z": {"u": n, "v": n % 3}, "k": 10 - n % 2} for n in range(8)]
    frame = pa.Table.from_pylist(rows).to_pandas(types_mapper=pd.ArrowDtype)

    with dask.config.set(scheduler="sync"):
        model = on_dask.train(nb.NaiveBayes(), dd.from_pandas(frame, 2))

    assert model.header == nb.NaiveBayes().build_classifier(frame).header
