from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from nbframe import DataError, Instances
from nbframe.data.containers import as_instances
from nbframe.data.conversion import convert_value
from nbframe.formats import load_arff
from tests.formats.helpers import kinds, values
from tests.paths import SAMPLES

NOON = datetime(2024, 1, 31, 12, tzinfo=UTC)
COLUMNS = {
    "x": [1.5, None, 3.0],
    "town": ["Oak", "NA", None],
    "ok": [True, None, False],
    "at": [NOON, None, NOON],
    "note": ["came in late", "left before lunch", None],
    "k": [10, 9, 10],
}


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.table, pa.record_batch])
def test_every_kind_of_frame(make):
    data = Instances.from_frame(make(COLUMNS))
    assert kinds(data) == ["numeric", "nominal", "nominal", "date", "string", "nominal"]
    assert values(data) == [
        (1.5, "Oak", "true", NOON, "came in late", "10"),
        (None, "NA", None, None, "left before lunch", "9"),
        (3, None, "false", NOON, None, "10"),
    ]
    assert data.header.class_attribute.labels == ("9", "10")
    assert values(Instances.from_frame(make(COLUMNS)[1:2], header=data.header))[0][:2] == (
        None,
        "NA",
    )
    assert len(Instances.from_frame(make(COLUMNS)[:0])) == 0


def test_rarer_types():
    frame = pd.DataFrame(
        {
            0: pd.Categorical(["lo", None], ["lo", "mid", "hi"]),
            1: pd.array([None, 2**50], "Int64"),
            2: [1, "many"],
            3: [Decimal("1.5"), None],
            4: [date(2024, 1, 31), None],
            5: pd.to_timedelta(["90s", None]),
            6: pd.to_datetime(["2024-01-31 13:00:00.0004", None]).tz_localize("Europe/Paris"),
            7: [None, None],
        }
    )
    data = Instances.from_frame(frame, None)
    assert values(data) == [
        ("lo", None, "1", 1.5, NOON.replace(hour=0), 90, NOON, None),
        (None, 2**50, "many", None, None, None, None, None),
    ]
    assert data.header.attribute("0").labels == ("lo", "mid", "hi")


def test_categories_in_several_chunks():
    chunks = [pa.array(labels).dictionary_encode() for labels in (["a", "b"], ["c", "a"])]
    assert values(Instances.from_frame(pa.table({"k": pa.chunked_array(chunks)}))) == [*zip("abca")]
    frame = pl.DataFrame({"k": ["b", None, "a"]}, schema={"k": pl.Enum(["b", "a"])})
    assert values(Instances.from_frame(frame)) == [("b",), (None,), ("a",)]


@pytest.mark.parametrize(
    ("frame", "message"),
    [
        ([[1, 2]], "not list"),
        (
            pd.DataFrame({"v": [[1], [2]], "k": [1, 2]}),
            "row 0: attribute 'v' .* not a single value.*ignore=",
        ),
        (pa.table({"d": pa.array([10**13], pa.timestamp("s")), "k": [1]}), "not a date"),
        (pl.DataFrame({"k": [1]}).lazy(), r"not LazyFrame. Call its collect\(\)"),
        (pl.DataFrame({"v": pl.Series([1], dtype=pl.Int128), "k": [1]}), "'v' .*Int128.* Cast it"),
        (pd.DataFrame({"x": range(99), "y": np.arange(99) / 7}), "looks like a measurement"),
    ],
)
def test_bad_frames(frame, message):
    with pytest.raises(DataError, match=message):
        Instances.from_frame(frame)


def test_to_frame_and_back():
    penguins = load_arff(SAMPLES / "penguins.arff")
    assert penguins.to_frame()["sex"].isna().sum() == 11
    thin = Instances.from_arrays(sparse.csr_array([[0, 2.5], [0, 0]]), ["p", "q"])
    assert thin.to_frame()["x1"].sparse.density == 0.5
    for data in (penguins, thin, Instances.from_frame(pa.table(COLUMNS))):
        back = Instances.from_frame(data.to_frame())
        assert (back.header.attributes, values(back)) == (data.header.attributes, values(data))


ODD_COLUMNS = {
    "Decimals with a float": ([Decimal("1.5"), 2.5], [1.5, 2.5]),
    "big-endian floats": (np.array([1.5, 2.5], ">f8"), [1.5, 2.5]),
    "a date before a datetime": ([date(2024, 1, 31), NOON], [NOON.replace(hour=0), NOON]),
    "nanoseconds": (np.array(["2024-01-31T12", "NaT"], "M8[ns]"), [NOON, None]),
    "durations": (np.array([15 * 10**8, "NaT"], "m8[ns]"), [1.5, None]),
    "ranges": (pd.cut([1, 7], [0, 5, 10]), ["(0, 5]", "(5, 10]"]),
    "periods": (pd.period_range("2024-01", periods=2, freq="M"), ["2024-01", "2024-02"]),
    "float32 labels": (pd.Categorical(np.float32([0.1, 0.7])), ["0.1", "0.7"]),
    "long integers": ([2**60, 2**60 + 1], [str(2**60), str(2**60 + 1)]),
    "whole numbers as text": (["10001", "94105"], ["10001", "94105"]),
    "whole numbers and a question mark": (["10001", "?"], [10001, None]),
    "bytes": ([b"a", b"?"], ["a", None]),
}


@pytest.mark.parametrize("name", ODD_COLUMNS)
def test_a_frame_and_its_own_rows_agree(name):
    given, expected = ODD_COLUMNS[name]
    frame = pd.DataFrame({"columns": given})
    data = Instances.from_frame(frame, None)
    assert [row["columns"] for row in data] == expected
    attribute = data.header.attributes[0]
    stored = expected if attribute.kind == "nominal" else data.column(0)
    for cells in (frame["columns"].tolist(), frame["columns"].to_numpy()):
        np.testing.assert_array_equal([convert_value(attribute, cell) for cell in cells], stored)
        rows = [{"columns": cell} for cell in cells]
        assert as_instances(rows, header=data.header) == data


def test_a_stored_index_is_not_a_column():
    table = pa.Table.from_pandas(pd.DataFrame({"x": [1, 2], "k": ["p", "q"]}, index=[7, 3]))
    assert Instances.from_frame(table).header.names == ("x", "k")


@pytest.mark.parametrize("make", [pd.DataFrame, pl.DataFrame, pa.Table.from_pylist, list])
def test_options_in_any_container(make):
    rows = [
        {"user": {"age": 31}, "zip": 10001, "tags": ["a"], "note": "hi", "k": "p"},
        {"user": {"age": 45}, "zip": 94105, "tags": ["b"], "note": "ho", "k": "q"},
    ]
    data = as_instances(make(rows), "k", nominal="zip", string="note", ignore=["tags"])
    assert data.header.names == ("user.age", "zip", "tags", "note", "k")
    assert kinds(data) == ["numeric", "nominal", "string", "string", "nominal"]
    query = make([{"Zip": 94105.0, "user": {"age": 5}, "new": 1.5}])
    row = as_instances(query, header=data.header, new_attributes=True)[0]
    assert (row["zip"], row["user.age"], row["new"]) == ("94105", 5, 1.5)


def test_instances_can_be_given_another_class():
    data = Instances.from_rows([{"x": 2, "y": 1.5, "k": "p"}, {"x": 1, "y": 2.5, "k": "q"}])
    assert as_instances(data) is data
    other = as_instances(data, "x", string="k")
    assert (other.header.class_attribute.labels, other[0]["x"]) == (("1", "2"), "2")
    assert kinds(other) == ["nominal", "numeric", "string"]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("rows.csv", "To read a file"),
        ({"x": 1}, "Put a single row in a list"),
        (np.ones((2, 2)), "from_arrays"),
        ([[1, 2]], "row 0: expected a dict"),
        ([], "no rows"),
        ([{str(i): 1} for i in range(8000)], "so many different fields"),
    ],
)
def test_what_is_not_a_table(data, message):
    with pytest.raises(DataError, match=message):
        as_instances(data)
