"""liac-arff's dict and scipy's result as data, and liac-arff as a check on the ARFF reader."""

import gzip
import io

import arff
import numpy as np
import pytest
from scipy import sparse
from scipy.io.arff import loadarff

from nbframe import DataError, Instances
from nbframe.data.containers import as_instances
from nbframe.data.liac import is_document
from nbframe.formats import load_arff

HEAD = """@relation visits
@attribute age real
@attribute town {Elm, 'Ash, Upper', '?'}
@attribute note string
@attribute k {1, 0}
@data
"""
DENSE = HEAD + "31.5,'Ash, Upper',' it\\'s ',0\n?,?,?,1\n0,'?','?',?\n"
SPARSE = HEAD + "{0 31.5, 1 'Ash, Upper', 2 late, 3 0}\n{}\n{0 ?, 1 ?, 2 ?}\n"
ATTRIBUTES = [("x", "REAL"), ("k", ["p", "q"])]


def read(text):
    return load_arff(io.StringIO(text))


@pytest.mark.parametrize("encoded", [False, True])
@pytest.mark.parametrize("form", ["DENSE", "DENSE_GEN", "COO", "LOD", "LOD_GEN"])
def test_every_return_type_gives_the_table_of_the_file(form, encoded):
    text = DENSE if "DENSE" in form else SPARSE
    data = Instances.from_liac(arff.loads(text, encoded, getattr(arff, form)))
    assert data == read(text)
    assert data.is_sparse == (text is SPARSE)


@pytest.mark.parametrize(("text", "form"), [(DENSE, arff.DENSE), (SPARSE, arff.LOD)])
def test_to_liac_gives_what_liac_reads(text, form):
    assert read(text).to_liac()["data"] == arff.loads(text, return_type=form)["data"]
    assert Instances.from_liac(read(text).to_liac()) == read(text)
    plain = text.replace("'?'", "Oak")  # liac-arff writes the label ? as a missing value.
    assert read(arff.dumps(read(plain).to_liac())) == read(plain)


def test_sparse_matrices_go_both_ways():
    matrix = sparse.coo_matrix([[2.5, 1], [0, 0]])
    data = Instances.from_liac({"attributes": ATTRIBUTES, "data": matrix})
    assert list(data) == [{"x": 2.5, "k": "q"}, {"x": 0, "k": "p"}]
    document = Instances.from_arrays(matrix, ["a", "b"]).to_liac()
    assert document["data"] == [{0: 2.5, 1: 1}, {2: "b"}]


def test_to_liac_writes_dates_as_text_and_refuses_weights():
    dated = read("@relation r\n@attribute on date\n@data\n2024-01-31T10:00:00\n?").to_liac()
    assert dated["attributes"] == [("on", "STRING")]
    assert dated["data"] == [["2024-01-31T10:00:00+00:00"], [None]]
    with pytest.raises(DataError, match="cannot store weights"):
        read(HEAD + "1,Elm,a,0,{2}").to_liac()


def test_scipy_result():
    text = (
        '@relation r\n@attribute x real\n@attribute on date "yyyy-MM-dd"\n@attribute k {10,10.0}\n'
        "@data\n1.5,2024-01-31,10.0\n?,?,?\n2,2024-02-01,10\n"
    )
    assert as_instances(loadarff(io.StringIO(text))) == read(text)


def test_a_document_takes_the_class_that_is_asked_for():
    document = arff.loads(DENSE)
    header = as_instances(document, "town").header
    assert header.class_attribute.name == "town"
    assert as_instances(document, header=header).header == header
    unlabelled = {"attributes": [("age", "REAL")], "data": [[1]]}
    assert as_instances(unlabelled, header=header).header.class_attribute is None


@pytest.mark.parametrize(
    "row",
    [
        {"data": 1, "k": "p"},
        {"data": "3 GB", "attributes": "red"},
        {"data": [1], "attributes": ["ab", "cd"], "relation": "son"},
        {"data": [], "attributes": [("colour", "red")]},
        {"data": {}, "attributes": {"size": 1}},
        ({"x": 1}, {"x": 2}),
        (np.ones((2, 2)), np.ones(2)),
    ],
)
def test_other_data_is_not_a_document(row):
    assert not is_document(row)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"data": [[1, "p"], [1, "r"]]}, "row 1: attribute 'k' is 'r', which is not among"),
        ({"data": [[1, 2]]}, "row 0: .* or its index"),
        ({"data": [["warm", "p"]]}, "row 0: attribute 'x' is 'warm'"),
        ({"data": [{}, {0: "warm"}]}, "row 1: attribute 'x' is 'warm'"),
        ({"data": [[1]]}, "row 0: expected a list of 2 values"),
        ({"data": None}, "row 0: expected a list"),
        ({"data": [{2: 1}]}, "position 2, but must use 0 to 1"),
        ({"data": [{"x": 1}]}, "from_rows"),
        ({"attributes": [*ATTRIBUTES, ("b", "relational")]}, "load_arff"),
        ({"attributes": None}, "the dict that arff.load returns"),
    ],
)
def test_bad_documents(change, message):
    with pytest.raises(DataError, match=message):
        Instances.from_liac({"attributes": ATTRIBUTES, "data": []} | change)


def test_the_reader_agrees_with_liac_on_every_shared_file_that_it_reads(shared):
    compared, differing = 0, set()
    for path in sorted(shared.glob("data/**/*.arff*")):
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as file:
            document = liac_document(file)
        if document is None:
            continue
        compared += 1
        try:
            ours, theirs = load_arff(path), Instances.from_liac(document)
            agrees = Instances(ours.header, theirs.matrix, theirs.columns) == ours
            agrees &= ours.header.attributes == theirs.header.attributes
        except DataError:
            agrees = False
        if not agrees:
            differing.add(path.name)
    assert compared > 100
    assert differing == set(LIAC_DIFFERS)


LIAC_DIFFERS = {
    "duplicate_label.arff": "liac-arff accepts a label that is declared twice; it is an error",
    "integer_fraction.arff": "liac-arff cuts 2.75 to 2 in an integer attribute; it is 2.75",
}


def liac_document(file):
    for form in (arff.LOD, arff.DENSE):
        file.seek(0)
        try:
            return arff.load(file, return_type=form)
        except (arff.ArffException, ValueError):
            continue
    return None


def test_scipy_records_without_their_description():
    text = "@relation r\n@attribute x real\n@attribute k {q,p}\n@data\n?,q\n1,?"
    records, _ = loadarff(io.StringIO(text))
    assert list(as_instances(records)) == [{"x": None, "k": "q"}, {"x": 1, "k": None}]
