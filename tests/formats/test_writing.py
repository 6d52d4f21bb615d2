"""What is written reads back the same, here and in Weka, and is safe in a spreadsheet."""

import csv as standard_csv
import io
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from nbframe import Attribute, DataError, Header, Instances
from nbframe.formats import (
    csv_cell,
    load_arff,
    load_data,
    save_arff,
    save_csv,
    save_data,
    stream_csv,
)
from tests.formats.helpers import arff, as_file, csv, reading, values
from tests.formats.tables import TEXTS, tables
from tests.paths import SAMPLES


def written(save, data):
    file = io.StringIO(newline="")
    save(data, file)
    return file.getvalue()


@settings(max_examples=150)
@given(tables(), st.booleans())
def test_arff_reads_back_equal(data, bulk):
    with reading(bulk):
        assert arff(written(save_arff, data), class_attribute=None) == data


@pytest.mark.filterwarnings("ignore::nbframe.DataWarning")
@settings(max_examples=150)
@given(tables(for_csv=True), st.booleans())
def test_csv_reads_back_equal(data, bulk):
    text = written(save_csv, data)
    with reading(bulk):
        assert csv(text, header=data.header) == data
    for row in standard_csv.reader(io.StringIO(text, newline="")):
        for cell in row:
            assert not re.match(r"\s*[=+\-@]", cell) or not np.isnan(float(cell))


@given(TEXTS.filter(bool))
def test_an_echoed_cell_reads_back(text):
    header = Header("t", [Attribute("x")], None)
    data = csv(f"x,id\n1,{csv_cell(text)}\n", header=header)
    assert values(data) == [(1, text)]


def test_formulas_are_text():
    cells = ["=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "-1", "plain", 'a"b']
    assert (
        " ".join(map(csv_cell, cells)) == '\'=1+1 \'+A1 \'-2+3 \'@SUM(A1) "\'\t=1" -1 plain "a""b"'
    )


def test_plain_data_is_written_plainly():
    text = "x,d,k\n1,2024-01-31,p\n0.1,2024-01-31 12:00:00.250,\n?,,\n"
    assert written(save_csv, csv(text)) == text
    assert written(save_arff, csv("x,k\n1,a b\n,c\n")) == (
        "@relation input\n\n@attribute x numeric\n@attribute k {'a b',c}\n\n@data\n1,'a b'\n?,c\n"
    )


@pytest.mark.parametrize("name", ["a.arff", "a.ARFF.gz", "a.csv", "a.csv.gz", "a.tsv"])
def test_saving_by_suffix(tmp_path, name):
    data = load_arff(SAMPLES / "penguins.arff")
    save_data(data, tmp_path / name)
    assert values(load_data(tmp_path / name)) == values(data)
    assert (tmp_path / name).read_bytes().startswith(b"\x1f\x8b") == name.endswith(".gz")


@pytest.mark.parametrize("name", ["a.xlsx", "a.csv.bz2"])
def test_unknown_suffixes(tmp_path, name):
    with pytest.raises(DataError, match=r"\.gz"):
        save_data(csv("x,k\n"), tmp_path / name)


def test_a_stream_declares_its_late_labels():
    text = "x,k\n" + "1,p\n" * 3000 + "2,late\n"
    with reading(bulk=False, block_bytes=1000):
        assert arff(written(save_arff, stream_csv(as_file(text)))) == csv(text)


def test_sparse_data_is_written_sparse():
    data = Instances.from_arrays(sparse.csr_array([[0, 2.5], [0, 0]]), ["q", "p"], [1, 3])
    assert written(save_arff, data).endswith("@data\n{1 2.5,2 q}\n{},{3}\n")


def test_a_failed_save_leaves_the_old_file(tmp_path):
    target = tmp_path / "old"
    target.write_text("precious")
    with pytest.raises(DataError, match=r"row 1: the row's weight is 2.*ARFF"):
        save_csv(Instances.from_arrays([[1], [2]], ["p", "q"], [1, 2]), target)
    with pytest.raises(DataError, match=":4: attribute 'x' is 'bad'"):
        save_arff(stream_csv(as_file("x,k\n1,p\n2,p\nbad,p\n")), target)
    with pytest.raises(DataError, match="cannot be written as utf-8"):
        save_arff(Instances.from_arrays([[1]], ["\udcff"]), target)
    with pytest.raises(DataError, match="a line to write is longer than the limit of 16 MB"):
        save_csv(Instances.from_arrays([[1]], np.array(["p" * (16 << 20)], object)), target)
    with pytest.raises(DataError, match="cannot hold the bags of 'b'"):
        save_csv(arff("@attribute b relational\n@attribute v real\n@end b\n@data\n"), target)
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("old", "precious")]
