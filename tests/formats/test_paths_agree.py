"""The bulk path equals the row path wherever a block ends, and damage never crashes either."""

import gzip
import random
import warnings
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbframe import DataError, DataWarning
from nbframe.formats import load_data, stream_arff, stream_csv
from nbframe.formats.arff import reader
from nbframe.formats.csv.rows import RowSplitter
from tests.formats.helpers import arff, as_file, csv, everything, reading

pytestmark = pytest.mark.filterwarnings("ignore::nbframe.DataWarning")

ARFF = (
    "@relation t\n@attribute x real\n@attribute s string\n@attribute d date 'd MMM, yyyy'\n"
    "@attribute k {p,'q r','a,b','?'}\n@data\n"
)
NUMBERS = ["1", "-2.5e3", " 7 ", "?", " ?", "", "NA", "1e999", "+1", ".5", "'3'", "x", "0x1", "1 2"]
ARFF_FIELDS = [
    NUMBERS,
    ["a", "'a, b'", '"it\'s"', r"'\\'", r"'\',\n'", "?", "", "O'B", "'%'", "'{1}'", "é", "'a", "%"],
    ["'1 Jan, 2020'", '"29 Feb, 2020"', "?", "'30 Feb, 2020'"],
    ["p", " 'q r'", "'a,b'", "'?'", "?", "", "p % c", "p,", "z"],
]
CSV_FIELDS = [
    [*NUMBERS, '"1,234.5"', '"4"', "-99"],
    ["a", '"a, b"', '"a\nb"', '"a\r\n\r\nb"', '"""x"""', '5" x', ' "p, q"', "?", "", "'=1", '"a'],
    ["2020-01-31", "2020-01-31 12:00", "", "1/2/2020", "no"],
    ["p", " q ", '"p"', "NA", "", "?", "p,", "é"],
]
ENDS = st.sampled_from(["\n", "\n", "\r\n", "\r"])


def rows_of(fields):
    """Rows of any of the values, and as often rows of the first few, which are good."""
    good = [field[:3] for field in fields]
    return st.tuples(*map(st.sampled_from, good)) | st.tuples(*map(st.sampled_from, fields))


def sparse_row(row, kept):
    return "{" + ", ".join(f"{j} {row[j]}" for j in kept) + "}"


def documents(line):
    return st.lists(st.tuples(line, ENDS).map("".join), max_size=8).map("".join)


ARFF_LINES = st.one_of(
    st.tuples(
        rows_of(ARFF_FIELDS).map(",".join)
        | st.builds(str.join, st.sampled_from(" \t"), rows_of(ARFF_FIELDS))
        | st.builds(sparse_row, rows_of(ARFF_FIELDS), st.lists(st.integers(0, 3), max_size=3)),
        st.sampled_from(["", "", "", ",{2}", " , {0.5} ", " {3}", ",{-1}"]),
    ).map("".join),
    st.sampled_from(["", " ", "% it's 1,a,?,p", "%1,a,?,p", ",,,", "% {2}"]),
)
CSV_LINES = rows_of(CSV_FIELDS).map(",".join) | st.sampled_from(["", " ", ",,,", "?,,,", "a"])


def assert_paths_agree(open_stream, block_bytes):
    with reading(bulk=False):
        expected = everything(open_stream)
    with reading(bulk=True, block_bytes=block_bytes):
        assert everything(open_stream) == expected


@settings(max_examples=200)
@given(documents(ARFF_LINES), st.integers(1, 300))
def test_arff_paths_agree(rows, block_bytes):
    assert_paths_agree(lambda: stream_arff(as_file(ARFF + rows)), block_bytes)


@settings(max_examples=150)
@given(documents(CSV_LINES), st.integers(1, 300))
def test_csv_paths_agree(rows, block_bytes):
    header = csv("x,s,d,k\n1,a,2020-01-01,p", string="s").header
    text = f"x,s,d,k\n{rows}"
    options = {"header": header, "missing": ["?", "-99"]}
    assert_paths_agree(lambda: stream_csv(as_file(text), **options), block_bytes)


@pytest.mark.parametrize(
    "rows",
    [
        "1, a, ?, p\r\n ?, 'b c', ?, 'q r'\r\n",
        "% it's a comment\n1,'a, \\'b\\'','1 Jan, 2020','a,b'\n\n  %1,a,?,p\n2,a,?,p\n",
        "1,a,?,p,{2}\n2,a,?,p\n",
        "1\ta\t?\tp\n2\tb\t?\t'q r'\n",
        "{0 1, 3 'q r'}\n% c\n{}\n{1 'a, b',0 ?}, {2}\n",
    ],
)
def test_usual_arff_stays_on_the_bulk_path(rows):
    expected = arff(ARFF + rows)
    with reading(bulk=True), mock.patch.object(reader, "read_rows", side_effect=AssertionError):
        assert arff(ARFF + rows) == expected


@pytest.mark.parametrize(
    "text",
    [
        "x, k\r\n1, p\r\n\r\n ?, q\r\n",
        '"x","s","k"\n"1","a, ""b""\nc","p"\nNA,,q\n',
        "x;d;k;\n1,5;31.01.2024;p;\n2;;q;\n",
    ],
)
def test_usual_csv_stays_on_the_bulk_path(text):
    expected = csv(text)
    with (
        reading(bulk=True),
        mock.patch.object(RowSplitter, "read_rows", side_effect=AssertionError),
    ):
        assert csv(text) == expected


SEEDS = [
    ARFF + "1,'a, b','1 Jan, 2020',p,{2}\n% c\n?,b,?,'q r'\n",
    ARFF + "{0 1, 1 'a\\n', 3 p}\n{}, {2}\n",
    "@relation t\n@attribute b relational\n@attribute v date\n@end b\n@data\n'2020-01-01\\n?'\n",
    'Title\n\nx,s,d,k\n1.5,"a\nb",31/01/2024,p\n,"c ""d""",1/2/2024,q\n3,e,,p\n',
    "sep=;\nx;y;k\n1.234,5;;1\n2,5;NA;2\n",
]
SPLINTERS = [
    *(bytes([c]) for c in b",;{}%'\"\\\n\r \t?@0-e\0\xff\x1f"),
    b"@data",
    b"9" * 30,
    b"\\u",
]


def mutate(data, chance):
    for _ in range(chance.randint(1, 4)):
        at = chance.randrange(len(data) + 1)
        copied = data[chance.randrange(at + 1) :][:12]
        insert = chance.choice([b"", copied, *chance.sample(SPLINTERS, 3)])
        data = data[:at] + insert + data[at + chance.choice([0, 0, 1, 5]) :]
    return data


def fuzz(seed, rounds, chance):
    """Count the mutants that load, and those that are refused. Any other exception escapes."""
    loaded = 0
    for _ in range(rounds):
        packed = chance.random() < 0.05
        data = mutate(gzip.compress(seed.encode(), mtime=0) if packed else seed.encode(), chance)
        with reading(bulk=chance.random() < 0.5), warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)
            try:
                table = load_data(as_file(data))
                list(table)
                list(load_data(as_file(mutate(data, chance)), header=table.header))
                loaded += 1
            except DataError as error:
                assert str(error).startswith("<input>:")
    return loaded, rounds - loaded


@pytest.mark.parametrize("seed", range(len(SEEDS)))
def test_damaged_files_give_data_or_a_data_error(seed):
    assert min(fuzz(SEEDS[seed], 300, random.Random(seed))) > 0
