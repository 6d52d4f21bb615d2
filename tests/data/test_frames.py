from datetime import UTC, date, datetime
from decimal import Decimal

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from scipy import sparse

from nbframe import DataError, Instances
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
    assert values(Instances.from_frame(make(COLUMNS)[1:2], "k"))[0][:2] == (None, "NA")
    assert len(Instances.from_frame(make(COLUMNS)[:0])) == 0


def test_rarer_types():
    frame = pd.DataFrame(
        {
            0: pd.Categorical(["lo", None], ["lo", "mid", "hi"]),
            1: pd.array([None, 2**60], "Int64"),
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
        (None, 2**60, "many", None, None, None, None, None),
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
        (pd.DataFrame({"v": [[1], [2]], "k": [1, 2]}), "column 'v' holds values of the type list"),
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "two attributes are named 'a'"),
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
