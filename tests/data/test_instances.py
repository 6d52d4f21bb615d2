import copy
import pickle
from datetime import date

import attrs
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse

from nbframe import Attribute, DataError, DataWarning, Header, Instance, Instances, Stream
from nbframe.data.columns import Cells
from nbframe.data.labels import LabelEncoder
from nbframe.data.values import read_label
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


def test_an_attribute_keeps_the_labels_that_a_growing_list_had():
    labels = ["p", "q"]
    grown = Attribute("k", "nominal", ["p"]).with_labels(labels, declared_count=1)
    labels.append("r")
    assert (grown, grown.indexes) == (Attribute("k", "nominal", ["p", "q"]), {"p": 0, "q": 1})
    assert grown.declared_labels == ("p",)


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


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [(["5.20-", "3.10", "1,200.00-"], [-5.2, 3.1, -1200]), (["USD 7", "USD 2.50-"], [7, -2.5])],
)
def test_ledger_numbers(cells, numbers):
    assert Instances.from_rows([{"x": x} for x in cells], None).column("x").tolist() == numbers


def test_rows_follow_their_header():
    header = Header("r", [Attribute("x"), Attribute("s", "string"), Attribute("k", "nominal", "p")])
    assert Instances.from_rows([{"k": "p", "x": 1}], header=header).header == header
    assert Instances.from_rows([], header=header).header == header


def test_rows_that_cannot_be_taken():
    row = Instance(x=1, k="p")
    row.weight = -1
    with pytest.raises(DataError, match="row 0: the weight is -1"):
        Instances.from_rows([row])
    with pytest.raises(DataError, match="Put a single row in a list"):
        Instances.from_rows({"x": 1, "k": "p"})
    with pytest.raises(DataError, match="repeats the name of another"):
        Instances.from_rows([{"a": {"b": 1}, "a.b": 2, "k": "p"}])
    with pytest.raises(DataError, match="made of Attribute objects"):
        Header("r", ["x", "k"])


def test_numbered_attributes_are_ordinary_ones():
    made = Instances.from_arrays(np.ones((1, 1))).header.attributes[0]
    assert {made, pickle.loads(pickle.dumps(made))} == {Attribute("x0")}
    assert attrs.astuple(made) == attrs.astuple(Attribute("x0"))


def test_each_batch_warns_of_its_class_labels():
    for _ in range(2):
        with pytest.warns(DataWarning, match="differ only in spelling"):
            Instances.from_arrays(np.ones((2, 1)), ["Elm", "ELM"])


SPELLINGS = ["a", " a", "1", "1.0", "1,0", "true", "TRUE", "?", "\u00e9", "e\u0301", None]


@given(st.lists(st.lists(st.sampled_from(SPELLINGS), max_size=3), max_size=4))
def test_labels_are_the_same_in_bulk_and_one_by_one(parts):
    encoder, known = LabelEncoder(Attribute("k", "nominal"), frozenset(["", "?"]), None), {}
    for part in parts:
        codes = encoder.encode(Cells.of(part), sort=False)
        for value, code in zip(part, codes, strict=True):
            label = read_label(known, value)
            assert np.isnan(code) if label is None else code == known.setdefault(label, len(known))
    assert encoder.attribute.labels == tuple(known)
