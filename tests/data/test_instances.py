import copy
import pickle
from datetime import date

import numpy as np
import pytest
from scipy import sparse

from nbframe import Attribute, DataError, Header, Instances, Stream
from tests.formats.helpers import arff, values

HEAD = "@relation t\n@attribute x real\n@attribute s string\n@attribute k {p,q,r}\n@data\n"
DENSE = HEAD + "1,a,p\n?,?,q,{2}\n0,c,r\n"
SPARSE = HEAD + "{0 1,1 a}\n{0 ?,1 ?,2 q},{2}\n{1 c,2 r}\n"
ROWS = [(1, "a", "p"), (None, None, "q"), (0, "c", "r")]


@pytest.fixture(params=[DENSE, SPARSE], ids=["dense", "sparse"])
def data(request):
    return arff(request.param)


def test_rows_and_columns(data):
    assert values(data) == ROWS
    assert (data[-2].weight, data[-2].place, data.place(2)) == (2, "<input>:7", "<input>:8")
    assert data.column("k").tolist() == [0, 1, 2]
    assert data.column("k").dtype == np.float64
    assert data.column(1).tolist() == ["a", None, "c"]
    with pytest.raises(IndexError):
        data[3]
    with pytest.raises(TypeError, match="column"):
        data["x"]


@pytest.mark.parametrize("rows", [slice(None, None, 2), [0, 2], [0, -1], [True, False, True]])
def test_selections(data, rows):
    assert values(data[rows]) == ROWS[::2]
    assert data[rows].place(1) == "<input>:8"


def test_equality_and_copies(data):
    assert data == arff(DENSE) == pickle.loads(pickle.dumps(data)) == copy.deepcopy(data)
    assert data != arff(DENSE.replace("{2}", "{3}"))
    assert data != data[[]]


def test_dense_and_sparse_parts_join(data):
    joined = Instances.concatenate(data.header, [arff(DENSE), data, arff(SPARSE)])
    assert joined.is_sparse
    assert values(joined) == ROWS * 3


def test_relabel(data):
    merged = data.relabel("k", {"p": "q", "r": None})
    assert merged.header.class_attribute.labels == ("q",)
    assert [row["k"] for row in merged] == ["q", "q", None]
    assert [row["k"] for row in data.relabel("k", str.upper)] == ["P", "Q", "R"]
    assert values(data) == ROWS
    with pytest.raises(DataError, match=r"no label 'P'. Did you mean 'p'"):
        data.relabel("k", {"P": "q"})
    with pytest.raises(DataError, match="'x' is numeric"):
        data.relabel("x", str)


def test_from_arrays():
    X = np.array([[1.5, 7], [np.nan, 3]])
    data = Instances.from_arrays(X, [10, 9], [1, 2], nominal=[1])
    assert data.matrix is X
    assert values(data) == [(1.5, "7", "10"), (None, "3", "9")]
    assert data.header.class_attribute.labels == ("9", "10")
    mixed = Instances.from_arrays([[1, "b"], [None, None]], [True, None], nominal=["x1"])
    assert values(mixed) == [(1, "b", "true"), (None, None, None)]
    thin = Instances.from_arrays(sparse.coo_array([[0, -1], [2, 0]]), ["p", "q"], nominal=[1])
    assert thin.is_sparse
    assert values(thin) == [(0, "-1", "p"), (2, "0", "q")]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (([1, 2], [1, 2]), "rows by attributes"),
        (([[1], [2, 3]], [1, 2]), "different lengths"),
        (([[1], [2]], [1]), "y needs one value for each of 2 rows"),
        (([[1], ["a"], [2]], [1, 2, 1]), r"row 1: attribute 'x0' is 'a'.*nominal="),
        (([[1], [2]], None, None, (), "ab"), "names has 2 names"),
        (([[1], [2]], [1, 2], [1, -1]), "row 1: the weight is -1"),
    ],
)
def test_bad_arrays(arguments, message):
    with pytest.raises(DataError, match=message):
        Instances.from_arrays(*arguments)


def test_headers():
    header = Header.from_example({"k": 1, "x": 2, "ok": True, "on": date(2024, 1, 1)}, "k")
    assert [a.kind for a in header.attributes] == ["nominal", "numeric", "nominal", "date"]
    assert (header.class_index, header.position(-1), header.position("x")) == (0, 3, 1)
    for key, message in [("okk", "Did you mean 'ok'"), (4, "position 4")]:
        with pytest.raises(DataError, match=message):
            header.position(key)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(("a", "real"), "kinds are"), (("a", "numeric", ["p"]), "only a nominal"), ((1,), "text")],
)
def test_bad_attributes(arguments, message):
    with pytest.raises(DataError, match=message):
        Attribute(*arguments)


def test_new_labels():
    grown = Attribute("k", "nominal", ["p"]).with_new_labels(["q"])
    assert (grown, grown.indexes) == (Attribute("k", "nominal", ["p", "q"]), {"p": 0, "q": 1})


def test_a_stream_goes_on_from_where_it_was_left(data):
    closed = []
    stream = Stream(data.header, [data, DataError("bad"), data], lambda: closed.append(True))
    assert next(stream) == data[0]
    chunks = stream.chunks()
    assert values(next(chunks)) == ROWS[1:]
    with pytest.raises(DataError, match="bad"):
        next(chunks)
    assert (stream.position, closed) == (3, [])
    assert values(stream.skip(1).read()) == ROWS[1:]
    assert closed
    with pytest.raises(DataError, match="Open it again"):
        stream.read()


def test_bad_rows_can_be_skipped_or_collected(data):
    stream, errors = Stream(data.header, [DataError("a"), data, DataError("b"), data]), []
    stream.on_bad_row = errors.append
    assert values(stream.skip(2)) == ROWS[1:] + ROWS
    assert (list(map(str, errors)), stream.position) == (["b"], 8)


def test_named_arrays():
    data = Instances.from_arrays([[1.5, 7]], ["p"], nominal="b", names=["a", "b", "k"])
    assert data[0] == {"a": 1.5, "b": "7", "k": "p"}
    assert Instances.from_arrays([["1.5", "red"]], [1], names=["a", "b"])[0] == {
        "a": 1.5,
        "b": "red",
        "class": "1",
    }
    masked = np.ma.array([[1.0], [2.0]], mask=[[False], [True]])
    assert values(Instances.from_arrays(masked)) == [(1,), (None,)]


def test_an_example_is_described_as_a_table_is():
    example = {"msg": "see you at noon", "at": "2024-01-31T12:00", "zip": 7, "s": None, "k": None}
    header = Header.from_example(example, nominal="zip", string="s")
    assert [a.kind for a in header.attributes] == ["string", "date", "nominal", "string", "nominal"]


def test_rows_keep_their_weights(data):
    assert Instances.from_rows(data, header=data.header) == data
    with pytest.raises(DataError, match="from_rows"):
        Instances(data.header, list(data))
