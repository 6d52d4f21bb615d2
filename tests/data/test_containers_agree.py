"""The container does not matter: the same cells give the same kinds, values and messages."""

import csv
import io
import json
import re
import warnings
from datetime import datetime

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pyarrow import parquet

from nbframe import DataError, DataWarning, Header, Instances
from nbframe.data.containers import as_instances
from nbframe.data.conversion import convert_value
from nbframe.formats import load_data
from tests.formats.helpers import as_file, kinds, reading, values

FRACTIONS = st.integers(-(10**6), 10**6).map(lambda n: n / 100)
MOMENTS = st.datetimes(datetime(1960, 1, 1), datetime(2090, 1, 1)).map(
    lambda m: m.replace(microsecond=0)
)
TO_GERMAN = str.maketrans(",.", ".,")
TYPED = [FRACTIONS, st.integers(-50, 50), st.integers(2**60, 2**60 + 3), MOMENTS]
WRITTEN = [
    FRACTIONS.map(str),
    FRACTIONS.map("${:,.2f}".format),
    FRACTIONS.map("{}%".format),
    FRACTIONS.map(lambda n: f"{n:,.2f}".translate(TO_GERMAN)),
    st.sampled_from(["1,234", "1.234", "900.0", "3 mm", "4 cm"]),
    MOMENTS.map(datetime.isoformat),
    MOMENTS.map("{:%d/%m/%Y}".format),
    st.sampled_from(["Elm", " Oak ", "ELM", "Zoë", "Zoe\u0308", "NA", "02134x"]),
    st.lists(st.sampled_from(["a", "fine", "day", "好的天气", "😀"]), min_size=3).map(" ".join),
]
ODD = st.sampled_from(["", " ", "?", "NA", "oops"])
COLUMNS = st.one_of(
    *(st.lists(cells | st.none(), min_size=1, max_size=25) for cells in TYPED),
    *(
        st.lists(st.one_of(cells, cells, st.none(), ODD), min_size=1, max_size=25)
        for cells in WRITTEN
    ),
)


def as_csv(rows):
    file = io.StringIO()
    csv.writer(file).writerows([list(rows[0]), *(row.values() for row in rows)])
    return as_file(file.getvalue())


def as_jsonl(rows):
    return as_file("".join(json.dumps(row, default=str) + "\n" for row in rows))


def as_parquet(rows):
    file = io.BytesIO()
    parquet.write_table(pa.Table.from_pylist(rows), file)
    return as_file(file.getvalue())


READERS = {
    "dicts": as_instances,
    "pandas": lambda rows, **options: as_instances(pd.DataFrame(rows, dtype=object), **options),
    "polars": lambda rows, **options: as_instances(pl.DataFrame(rows), **options),
    "arrow": lambda rows, **options: as_instances(pa.Table.from_pylist(rows), **options),
    "csv": lambda rows, **options: load_data(as_csv(rows), **options),
    "jsonl": lambda rows, **options: load_data(as_jsonl(rows), **options),
    "parquet": lambda rows, **options: load_data(as_parquet(rows), **options),
}


def rows_of(cells):
    return [{"n": i, "a": cell, "k": "pq"[i % 2]} for i, cell in enumerate(cells)]


def outcome(read, rows, **options):
    """The kinds, values and warnings, or the error, without the places that they name."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            data = read(rows, **options)
        except DataError as error:
            return re.sub(r"^(row \d+|<input>:\d+): ", "", str(error))
    # Files list labels as they come, and tables in memory sort them.
    return kinds(data), values(data), len(caught)


@settings(max_examples=150, deadline=None)
@given(COLUMNS, st.booleans(), st.sampled_from([{}, {"nominal": "a"}, {"string": "a"}]))
def test_training_data(cells, bulk, options):
    # A text file has spelt its dates and fractions, and those spellings are its labels.
    if options and any(isinstance(cell, float | datetime) for cell in cells):
        options = {}
    with reading(bulk):
        seen = {name: outcome(read, rows_of(cells), **options) for name, read in READERS.items()}
    assert seen == dict.fromkeys(READERS, seen["dicts"])


@settings(max_examples=150, deadline=None)
@given(COLUMNS, st.data())
@pytest.mark.filterwarnings("ignore::nbframe.DataWarning")
def test_rows_against_a_model_and_single_values(cells, data):
    if isinstance(outcome(as_instances, rows_of(cells)), str):
        return
    table = as_instances(rows_of(cells))
    row = data.draw(st.integers(0, len(cells) - 1))
    for name, read in READERS.items():
        assert read(rows_of(cells)[row : row + 1], header=table.header)[0] == table[row], name
    attribute = table.header.attribute("a")
    expected = table.column("a")[row] if attribute.kind in ("numeric", "date") else table[row]["a"]
    np.testing.assert_equal(convert_value(attribute, cells[row]), expected)


@settings(deadline=None)
@given(st.one_of(*TYPED, *WRITTEN))
def test_an_example_is_a_table_of_one_row(cell):
    (row,) = rows_of([cell])
    if not isinstance(outcome(as_instances, [row]), str):
        assert Header.from_example(row).attributes == Instances.from_rows([row]).header.attributes


@pytest.mark.parametrize("name", READERS)
def test_late_rows_have_a_say_in_every_container(name):
    read = READERS[name]
    assert kinds(read(rows_of(["1", "2"] * 600 + ["4+"] * 50)))[1] == "nominal"
    assert read(rows_of(["?"] * 1200 + ["red"]))[-1]["a"] == "red"
    assert read(rows_of(["01/02/2024"] * 1200 + ["13/02/2024"]))[0]["a"].month == 2


@given(
    st.datetimes(datetime(1000, 1, 2), datetime(2999, 1, 1)), st.sampled_from(["", "Z", "-03:30"])
)
def test_iso_text_is_one_date_alone_and_in_a_column(moment, zone):
    data = as_instances(rows_of([text := moment.isoformat() + zone]))
    assert convert_value(data.header.attribute("a"), text) == data.column("a")[0]


@pytest.mark.parametrize("name", READERS)
def test_spellings_are_chosen_and_reported_in_the_order_of_the_rows(name):
    with pytest.warns(DataWarning, match="'oak' and 'OAK'"):
        data = READERS[name](rows_of(["oak", "OAK", "ELM", "elm", "true", "TRUE", "1.0", "1"]))
    assert sorted(data.header.attribute("a").labels) == ["1.0", "ELM", "OAK", "elm", "oak", "true"]


@pytest.mark.parametrize("name", READERS)
def test_guessed_labels_are_not_declared(name):
    data = READERS[name](rows_of(["u", "v"]))
    assert data.header.attribute("a").declared_labels == ()
    assert data.relabel("a", {"u": "v"}).header.attribute("a").declared_labels == ()
