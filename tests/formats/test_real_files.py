"""The sample files, and outside files against Weka's reading of them."""

from datetime import UTC, datetime

import numpy as np
import pytest

from nbframe import DataError
from nbframe.formats import load_arff, load_csv, load_data, stream_arff
from tests.formats.helpers import kinds, reading, values
from tests.paths import SAMPLES, weka_table

FIGURES = ["rows", "attributes", "missing_cells", "sum_abs_numeric", "sum_label_indexes"]


def figures(chunks):
    rows = missing = numbers = labels = 0
    for chunk in chunks:
        rows += len(chunk)
        for j, kind in enumerate(kinds(chunk)):
            column = chunk.column(j)
            gaps = [v is None for v in column] if column.dtype == object else np.isnan(column)
            missing += np.sum(gaps)
            numbers += np.nansum(abs(column)) if kind == "numeric" else 0
            labels += np.nansum(column) if kind == "nominal" else 0
    return [rows, len(chunks[0].header.attributes), missing, numbers, labels]


@pytest.mark.parametrize("row", weka_table("reader.tsv"), ids=lambda row: row["file"])
def test_reads_as_weka_does(shared, row):
    path = shared / "data" / row["file"]
    expected = pytest.approx([float(row[name]) for name in FIGURES], rel=1e-12)
    data = load_arff(path)
    assert figures([data]) == expected
    with reading(bulk=True, block_bytes=200_000):
        assert figures(list(stream_arff(path).chunks()) or [data[:0]]) == expected


CASES = {
    "bom": [(1, "p")],
    "latin1_comment": [(1, "p"), (2, "q")],
    "utf8": [("Łódź", "p"), ("Besançon", "q")],
    "space_separated": [(1, 2, "p"), (3, 4, "q")],
    "trailing_comma": [(1.5, "p"), (2.5, "q")],
    "range_suffix": [(4, "p")],
    "quoted_comma": [("Elm", "q"), ("Ash, Upper", "p")],
    "percent_in_quotes": [("p", "5% off"), ("q", "full")],
    "escaped_quote": [("'lo'", "p"), ("'hi'", "q")],
    "integer_fraction": [(2.75, "p")],
    "date_default": [(datetime(2031, 3, 9, 14, 5, 6, tzinfo=UTC), "p")],
    "date_millis_zone": [(datetime(2031, 3, 9, 12, 5, 6, 250_000, tzinfo=UTC), "p")],
    "sparse": [(4, "teal", "q"), (0, "teal", "p"), (0, "plum", "p")],
    "sparse_unsorted": [(4, 7, "p")],
    "sparse_string": [("alpha", "q"), ("", "q")],
    "empty_field": [(1, None, "p")],
    "doubled_comma": [(1, 2, "p"), (3, 4, "q")],
}
REFUSED = {
    "cases/extra_value": ":6: .*3 values",
    "cases/short_row": ":7: .*2 values",
    "cases/undeclared": ":6: .*'Plum'.*Did you mean 'plum'",
    "cases/duplicate_label": ":2: .*'teal' twice",
    "wild/clus_hierarchical": ":5: .*unknown type 'hierarchical",
    "wild/js_arff_dates": ":15: .*5 values",
    "wild/scipy_test2": ":12: .*'bla' twice",
    "wild/scipy_test3": ":3: .*unknown type 'crap'",
}


@pytest.mark.parametrize("name", CASES)
def test_reader_cases(shared, name):
    assert values(load_arff(shared / f"data/cases/{name}.arff")) == CASES[name]


@pytest.mark.parametrize("name", REFUSED)
def test_refused_files(shared, name):
    with pytest.raises(DataError, match=rf"\.arff{REFUSED[name]}"):
        load_arff(shared / f"data/{name}.arff")


def test_other_cases_and_files_that_weka_refuses(shared):
    assert load_arff(shared / "data/cases/weights.arff").weights.tolist() == [3, 1]
    assert [len(row["bag"]) for row in load_arff(shared / "data/cases/relational.arff")] == [2]
    assert len(load_arff(shared / "data/wild/keel_ecoli.arff")) == 57
    projects = load_arff(shared / "data/wild/promise_kitchenham_bom.arff")
    assert len(projects) == 145
    assert projects[0]["Actual.start.date"] == datetime(1996, 12, 10, tzinfo=UTC)


def test_adult(shared):
    with pytest.raises(DataError, match=r"adult\.data:1: .*--names"):
        load_data(shared / "data/adult/adult.data")
    train = load_data(shared / "data/adult/adult.data", names=list("abcdefghijklmno"))
    test = load_data(shared / "data/adult/adult.test", header=train.header)
    assert (len(train), len(test)) == (32_561, 16_281)
    assert kinds(train).count("numeric") == 6
    assert np.isnan(train.column("b")).sum() == 1836
    assert test.header.class_attribute.labels == ("<=50K", ">50K", "<=50K.", ">50K.")
    assert test.place(0).endswith("adult.test:2")


def test_forest(shared):
    with pytest.raises(DataError, match="--class"):
        load_csv(shared / "data/forest/training.csv")
    train = load_csv(shared / "data/forest/training.csv", "class")
    test = load_csv(shared / "data/forest/testing.csv", header=train.header)
    assert (len(train), len(test), test.header) == (198, 325, train.header)
    assert sorted(train.header.class_attribute.labels) == ["d", "h", "o", "s"]


@pytest.mark.parametrize(
    ("name", "rows", "classes"),
    [
        ("weather", 14, 2),
        ("iris", 150, 3),
        ("wine", 178, 3),
        ("breast_cancer", 569, 2),
        ("digits", 1797, 10),
        ("penguins", 344, 3),
        ("drift", 3000, 2),
    ],
)
def test_samples(name, rows, classes):
    path = SAMPLES / f"{name}.arff"
    data = load_arff(path)
    assert (len(data), len(data.header.class_attribute.labels)) == (rows, classes)
    assert all(f"\n% {word}: " in path.read_text() for word in ("Source", "Licence"))


@pytest.mark.parametrize(
    ("name", "options", "rows", "column", "kind"),
    [
        ("cases/chinese.csv", {}, 200, "text", "string"),
        ("cases/emoji.csv", {}, 200, "text", "string"),
        ("cases/status_codes.csv", {}, 200, "text", "string"),
        ("cases/phrases_train.csv", {}, 300, "text", "string"),
        ("cases/stray_quotes.tsv", {}, 40, "text", "string"),
        ("cases/backslash_quotes.csv", {}, 40, "text", "string"),
        ("cases/late_label.csv", {}, 1500, "rooms", "nominal"),
        ("cases/yes_no_strays.csv", {}, 400, "smoker", "nominal"),
        ("cases/same_name_twice.csv", {}, 40, "a.1", "numeric"),
        ("cases/ignored_junk.csv", {"ignore": "junk"}, 40, "junk", "string"),
        ("tables/telco.csv.gz", {}, 7043, "Total Charges", "numeric"),
        ("tables/kidney.csv.gz", {}, 400, "htn", "nominal"),
        ("tables/symptoms.csv.gz", {"class_attribute": "prognosis"}, 4920, "itching", "numeric"),
        ("tables/stroke.csv.gz", {}, 5110, "bmi", "numeric"),
        (
            "tables/sms.tsv.gz",
            {"names": ["k", "text"], "class_attribute": "k"},
            5574,
            "text",
            "string",
        ),
    ],
)
@pytest.mark.filterwarnings("ignore:.*more than one column")
def test_published_tables(shared, name, options, rows, column, kind):
    data = load_data(shared / "data" / name, **options)
    assert (len(data), data.header.attribute(column).kind) == (rows, kind)


@pytest.mark.parametrize(
    ("name", "chosen", "message"),
    [
        ("cases/second_header.csv", -1, ":2: .* second header line"),
        ("tables/steak_survey.csv.gz", -1, ":2: .* second header line"),
        ("cases/continuous_class.csv", "price", "looks like a measurement"),
    ],
)
def test_refused_tables(shared, name, chosen, message):
    with pytest.raises(DataError, match=message):
        load_data(shared / "data" / name, chosen)
