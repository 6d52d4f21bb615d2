"""CSV as spreadsheets and people save it."""

from datetime import UTC, datetime

import pytest

from nbframe import DataError, DataWarning
from nbframe.errors import ClassChoiceError
from nbframe.formats import load_data, stream_csv
from tests.formats.helpers import arff, as_file, csv, everything, kinds, reading, values

CLEAN = "town,day,size,k\nZoë Hill,2024-01-31,1234.5,1\nElm,2024-02-03,,2\nElm,,-2,1\n"
ROWS = [
    ("Zoë Hill", datetime(2024, 1, 31, tzinfo=UTC), 1234.5, "1"),
    ("Elm", datetime(2024, 2, 3, tzinfo=UTC), None, "2"),
    ("Elm", None, -2, "1"),
]


def days(first, second):
    return CLEAN.replace("2024-01-31", first).replace("2024-02-03", second)


FORMS = {
    "clean": CLEAN,
    "byte-order mark and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "CR": CLEAN.replace("\n", "\r"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "thousands points": CLEAN.replace(",", ";").replace("1234.5", "1.234,5"),
    "thousands commas": CLEAN.replace("1234.5", '"1,234.5"'),
    "padding": CLEAN.replace(",", " , "),
    "quotes": "".join('"' + row.replace(",", '", "') + '"\n' for row in CLEAN.splitlines()),
    "empty rows": CLEAN.replace("\n", "\n\n,,,\n  \n"),
    "trailing commas": CLEAN.replace("\n", ",,\n"),
    "title": "Sizes by town,,,\n,,,\n" + CLEAN,
    "export details": "# Made in May, by a script\nSource:,survey\n\n" + CLEAN,
    "title with a comma": "Sizes, by town\n" + CLEAN,
    "title as wide as the table": "Sizes, by town, in May, final\n\n" + CLEAN,
    "title right above the names": "Sizes, by town, in May, final\n" + CLEAN,
    "full-width digits": CLEAN.replace("1234.5", "\uff11\uff12\uff13\uff14\uff0e\uff15"),
    "remark as wide as the table": "# Made by Al, Bo, Cy, and Di\n" + CLEAN,
    "long preamble": "# A column, and its unit\n#\n" * 200 + CLEAN,
    "empty row under the names": CLEAN.replace("\n", "\n\n", 1),
    "padding with tabs": CLEAN.replace(",", ",\t"),
    "NaN from C": CLEAN.replace("03,,", "03,-nan(ind),"),
    "groups of columns": "Where,,What,\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "unusual separator line": "sep=:\n" + CLEAN.replace(",", ":"),
    "money": CLEAN.replace("1234.5", '"$1,234.50"').replace("-2,", "($2.00),"),
    "question marks": CLEAN.replace(",,", ",?,"),
    "NA": CLEAN.replace(",,", ",NA,"),
    "typography": CLEAN.replace("ë ", "e\u0308\u00a0").replace("-2,", "\u22122,"),
    "day first": days("31/01/2024", "03/02/2024"),
    "month first": days("1/31/24", "2/3/24"),
    "dotted dates": days("31.01.2024", "3.2.2024"),
    "month names": days("31-Jan-2024", '"February 3, 2024"'),
    "times": days("2024-01-31T02:00:00+02:00", "2024/02/03 12:00 AM"),
}


@pytest.fixture(autouse=True, params=[False, True], ids=["rows", "bulk"])
def path(request):
    with reading(bulk=request.param):
        yield


def column(*cells, **options):
    return csv("a,k\n" + "".join(f"{cell},p\n" for cell in cells), **options)


@pytest.mark.parametrize("form", FORMS)
def test_training_files(form):
    data = csv(FORMS[form])
    assert (data.header.names, values(data)) == (("town", "day", "size", "k"), ROWS)
    assert stream_csv(as_file(FORMS[form])).read() == data


@pytest.mark.parametrize("form", FORMS)
def test_test_files(form):
    clean = csv(CLEAN)
    assert csv(FORMS[form], header=clean.header) == clean


@pytest.mark.parametrize(
    ("cells", "kind"),
    [
        (["NA", "None", "EU"], "nominal"),
        (["2", "4", "more"] * 20, "nominal"),
        (["02134", "10001"], "nominal"),
        (["\uff10\uff12", "\uff11\uff12"], "nominal"),
        (["\uffe5\uff11\uff12\uff10", "\uffe5\uff19"], "numeric"),
        (["1.2.10", "2.0.11"], "nominal"),
        (["10%", "20%"] * 5, "numeric"),
        (["12A", "14B", "3rd"], "nominal"),
        (["1 day", "2 weeks"] * 10, "nominal"),
        ([*["yes", "no"] * 100, 4, 8, 5.2], "nominal"),
        ([f"{i} Street{i}" for i in range(1, 30)], "string"),
        ([f"我们今天颜色很满意{chr(0x4E00 + i)}" for i in range(30)], "string"),
        ([f"きょうはとてもいい{chr(0x3042 + i)}" for i in range(30)], "string"),
        ([f"วันนี้อากาศดีมาก{chr(0xE01 + i)}" for i in range(30)], "string"),
        ([f"👍{chr(0x1F600 + i)}" for i in range(30)], "string"),
        ([f"王小{chr(0x4E00 + i)}" for i in range(30)], "nominal"),
        ([f"weekly spend at shop {i} today" for i in range(30)] * 10, "string"),
        ([*range(100), *(f"PC {i}x" for i in range(30))] * 3, "nominal"),
        (["very high", "very low"] * 20, "nominal"),
        ([f"word{i}" for i in range(30)], "nominal"),
        ([f"a remark numbered {i}" for i in range(30)], "string"),
        (["1", "NA", "inf"], "numeric"),
        (["", "?"], "numeric"),
    ],
)
def test_kinds(cells, kind):
    assert kinds(column(*cells)) == [kind, "nominal"]


def test_na_is_a_label_unless_it_is_named_as_missing():
    assert [row["a"] for row in column("NA", "None", "?")] == ["NA", "None", None]
    assert [row["a"] for row in column("NA", "?", "", "a", missing="NA")] == [None, "?", None, "a"]
    assert [row["a"] for row in column(1, -99, " -99.0", missing=[-99])] == [1, None, None]


def test_forced_kinds():
    assert values(column("010", 7, nominal=["a"])) == [("010", "p"), ("7", "p")]
    assert kinds(column(1, 2, string=[0])) == ["string", "nominal"]
    with pytest.raises(DataError, match=r"named 'A'. Did you mean 'a'"):
        column(1, nominal="A")


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([1.5, "abc", 2.5], ":3: attribute 'a' is 'abc', which is not a number.*--nominal"),
        ([*[0, 1] * 50, "x"], ":102: attribute 'a' is 'x'"),
        ([*range(3000), "oops"], ":3002: attribute 'a' is 'oops'"),
        ([*range(20), *["unknown"] * 50], ":22: attribute 'a' is 'unknown'.*missing="),
        (["$1.50", "$2.25", "€3"], r":4: attribute 'a' is '€3', but .* in '\$'"),
        (["42 mm", "39.5 mm", "4 cm"], ":4: attribute 'a' is '4 cm', but"),
        ([1, 2, 3, "4 kg"], ":5: .* have no unit"),
        ([900, '"1,234"'], ":3: .* decimal or between thousands"),
        (["01/02/2024", "03/04/2024"], ":2: .* day or the month first"),
        (["2024-01-01", "2024-01-02", "soon"], ":4: attribute 'a' is 'soon', which is not a date"),
        ([1, "2,3"], ":3: the row '2,3,p' has 3 cells, not 2"),
        (["a", '"b', "c"], ":3: a quote .* is not closed"),
        (["a", '"b', "c", '"d" e'], ":3: a quote .* is not closed"),
    ],
)
def test_bad_cells(cells, message):
    with pytest.raises(DataError, match=f"^<input>{message}"):
        column(*cells)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("\n,,\n", "the file is empty"),
        ('{"a": 1, "k": "p"}\n', "this is JSON, not CSV"),
        ("a,k\nHow old?,Which one?\n" + "1,p\n2,q\n" * 20, ":2: .* second header line"),
        ("5.1,3.5,p\n4.9,3.0,q\n", ":1: .* looks like data.*--names"),
        ("u1,25,r\nu2,14,q\nu3,36,p\n", ":1: .* looks like data"),
        ("10,25,r\n3,14,q\n8,36,p\n", ":1: .* looks like data"),
        ("2024-01-01,$5,r\n2024-01-02,$4.50,q\n", ":1: .* looks like data"),
        ("NA,25,3,r\n2,4,4,q\n3,6,1,p\n", ":1: .* looks like data"),
        ("% A remark\n\n@RELATION r\n@attribute a {p,q}\n@data\np\n", "this is ARFF, not CSV"),
        ("red,p\nred,q\nblue,p\n", ":1: .* looks like data"),
        ("a fine film,1\nnot for me,0\nvery well done,1\n", ":1: .* looks like data"),
        ("ham\tsee you at noon\nspam\twin\nham\tyes\n", ":1: .* looks like data"),
        ("a,k\nu,p\na,k\nv,q\n", ":3: this row repeats the header line"),
        ("\ufeffa,k\nu,p\n\ufeffa,k\nv,q\n", ":3: this row repeats the header line"),
        ("a,k\n1,2,3\n", ":2: .* has 3 cells, not 2"),
        ("x k\n" + "".join(f"{i} p\n" for i in range(9)), "the only column: set columns apart"),
        ('a,b,k\n"1,5",1.234,p\n', ":2: .* decimal or between thousands"),
        ("a;b;c;k\n1,5;1.2;1.234;p\n", ":2: .* decimal or between thousands"),
        ("Title\na,b,k\n1,2,p\n".encode("utf-16"), ":1: .*--encoding"),
        ("a,k\nBesançon,p\n".encode("cp1252"), ":2: .*--encoding"),
        ("a,k\n1,p\n".encode("utf-16"), ":1: .*--encoding"),
        (b"PK\x03\x04", "spreadsheet .* Save it as CSV"),
    ],
)
def test_bad_files(text, message):
    with pytest.raises(DataError, match=message):
        csv(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,k\nElm,p\nELM,q\n", "'Elm' and 'ELM', which differ only in spelling"),
        ("a,x,k\nElm,1,p\nOak,2,q\nTotal,3,\n", ":4: the last row starts with 'Total'"),
        ("a,a,k\n1,2,p\n", "named 'a'. The later ones are read as 'a.1'"),
        ("x;k\n1.234;p\n980;q\n", "'1.234' is read as a decimal point"),
    ],
)
def test_doubtful_files(text, message):
    with pytest.warns(DataWarning, match=message):
        csv(text)


def test_names():
    assert csv(",a,k\n0,5,p\n").header.names == ("column1", "a", "k")
    assert csv("land,2023,2024,k\nPeru,5,1,p\n").header.names == ("land", "2023", "2024", "k")
    for text in ("1,p\n2,q\n", "|remark\n1,p\n2,q\n", "x,k\n1,p\n2,q\n"):
        assert values(csv(text, names=["x", "k"])) == [(1, "p"), (2, "q")]
    assert values(csv("town\nElm\nOak\n")) == [("Elm",), ("Oak",)]


def test_a_header_line_that_leaves_columns_unnamed_is_no_title():
    data = csv(",,x,k\n0,u,1,p\n1,v,2,p\n")
    assert (data.header.names, len(data)) == (("column1", "column2", "x", "k"), 2)


def test_names_may_be_numbers_or_come_again_as_a_label():
    assert len(csv("0,1,2\n0,1,0\n2,1,2\n")) == 2
    assert csv("text,spam\nbuy it now,spam\nhello,ham\n").header.names == ("text", "spam")


@pytest.mark.parametrize("names", ["2010,2020,k", "0,1,k", "q1,q2,k", "90000,95000,k"])
def test_names_with_digits_are_not_taken_for_data(names):
    assert len(csv(f"{names}\n1,3000,p\n2500,0,q\n")) == 2


def test_a_title_as_wide_as_a_table_of_labels():
    assert csv("Sales, north\ncolor,k\n" + "red,p\nblue,q\n" * 9).header.names == ("color", "k")


@pytest.mark.parametrize("names", ["text, k\n", "text,k\n\n"])
def test_a_first_row_with_a_rare_class_is_not_taken_for_the_names(names):
    data = csv(f"{names}where,rare\n" + "".join(f"word{i},p\n" for i in range(20)))
    assert (data.header.names, len(data)) == (("text", "k"), 21)


def test_known_names_are_found_under_a_title_that_is_shaped_like_a_row():
    assert values(csv("Export, May\na,k\nu,p\n", header=column("u").header)) == [("u", "p")]


def test_a_first_row_is_never_taken_for_a_remark():
    names = ["x", "y", "z", "k"]
    assert len(csv("#fff,,,\n#000,2,3,p\n#111,3,4,q\n", names=names)) == 3
    with pytest.raises(DataError, match=r":1: .* has 1 cell, not 4"):
        csv("39\n1,2,3,p\n1,3,4,q\n", names=names)


def test_the_only_column_of_a_file_to_predict_may_hold_commas():
    header = csv("a,k\nhello,p\n", string=["a"]).header
    assert values(csv("a\nwell, yes\nno, sir\n", header=header)) == [("well, yes",), ("no, sir",)]
    assert values(csv("a\n1,5\n2,5\n", header=column(1).header)) == [(1.5,), (2.5,)]
    with pytest.raises(DataError, match=r":1: .* has 1 cell"):
        csv("hello\nwell, yes\nno, sir\n", header=header)


def test_a_default_class_of_distinct_values_is_refused():
    text = "k,price\n" + "".join(f"p,{i}\n" for i in range(30))
    with pytest.raises(DataError, match=r"'price', is the class by default.*--class"):
        csv(text)
    assert kinds(csv(text, class_attribute="price")) == ["nominal", "nominal"]
    assert kinds(csv(text, class_attribute=1)) == ["nominal", "nominal"]
    assert kinds(csv(text, class_attribute=None)) == ["nominal", "numeric"]


def test_loading_decides_what_the_first_rows_leave_open():
    assert values(column(*[""] * 1200, "red"))[-2:] == [(None, "p"), ("red", "p")]
    assert values(column(*["NA"] * 1200, 5))[-2:] == [(None, "p"), (5, "p")]
    assert column(*["01/02/2024"] * 1200, "13/02/2024")[0]["a"].month == 2


MODEL = arff(
    "@relation m\n@attribute x real\n@attribute zip {7,8}\n@attribute ok {true,false}\n"
    "@attribute k {p,q}\n@data\n"
).header


@pytest.mark.parametrize(
    "text",
    ["k,ok,zip,x\nq,true,8,1\n", "X,Zip,OK,K\n1,8.0,TRUE,q\n", "|remark\n1,8,true,q\n"],
)
def test_a_header_types_columns_by_name_or_position(text):
    data = csv(text, header=MODEL)
    assert data[0] == {"x": 1, "zip": "8", "ok": "true", "k": "q"}
    assert data.header.class_attribute == MODEL.class_attribute


def test_names_meet_a_header_whatever_their_case_and_word_breaks():
    header = csv("sepal_length,k\n1,p\n").header
    assert csv("Sepal Length,K\n1,p\n", header=header).header == header


def test_a_file_to_predict():
    assert csv("1,8,true\n", header=MODEL).header.class_attribute is None
    data = csv("id,x,zip,ok\n007,1.50,9,\n?,NA,7,\n", header=MODEL, string=["x"])
    assert values(data) == [("007", "1.50", "9", None), ("?", "NA", "7", None)]
    assert data.header.attribute("zip").labels == ("7", "8", "9")
    with pytest.raises(DataError, match=":1: this line does not name the attributes"):
        csv("1,2\n", header=MODEL)


def test_the_order_of_day_and_month_carries_over_to_a_test_file():
    header = column("01/13/2024").header
    assert column("02/03/2024", header=header)[0]["a"].month == 2


def test_labels_grow_at_the_end_and_an_unchanged_header_is_the_same_object():
    text = "x,k\n" + "1,q\n" * 3000 + "1,p\n" + "1,q\n" * 3000
    with reading(bulk=True, block_bytes=2000):
        headers = [chunk.header for chunk in stream_csv(as_file(text)).chunks()]
    distinct = {id(header): header.class_attribute.labels for header in headers}
    assert len(headers) > 2
    assert list(distinct.values()) == [("q",), ("q", "p")]


def test_a_bad_row_leaves_no_label_behind():
    stream = stream_csv(as_file("x,k\n1,p\nbad,junk\n2,q\n3\n4,p\n"))
    seen = everything(lambda: stream)
    assert [item[2] if isinstance(item, tuple) else item[:9] for item in seen] == [
        *(2, "<input>:3", 4, "<input>:5", 6)
    ]
    assert stream.header.class_attribute.labels == ("p", "q")


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (['"$1,200.00"', "-$4.25", "($5.20)", "$(1)", "0"], [1200, -4.25, -5.2, -1, 0]),
        (['"$1,200"', "$15"], [1200, 15]),
        (['"1.200,50 €"', '"-4,25 €"'], [1200.5, -4.25]),
        (["83.7%", "5 %", "NA"], [83.7, 5, None]),
        (["42 mm", "39.5mm"], [42, 39.5]),
        (["1 month", "36 months"], [1, 36]),
        (["(5.20)", "3"], [-5.2, 3]),
    ],
)
def test_money_percentages_and_units_are_numbers_as_written(cells, numbers):
    assert [row["a"] for row in column(*cells)] == numbers


def test_a_test_file_is_read_in_the_style_of_the_training_file():
    german = csv("a;b;k\n2.400,50;1,5;p\n").header
    assert values(csv("a;b\n2.500;3\n", header=german)) == [(2500, 3)]
    assert values(csv("a,b\n2.500,3.5\n", header=german)) == [(2.5, 3.5)]  # It proves another.
    assert values(column('"1,234"', header=column(1.5).header)) == [(1234, "p")]
    with pytest.raises(DataError, match="'4 cm', but its other numbers are in 'mm'"):
        column("4 cm", header=column("42 mm").header)


@pytest.mark.parametrize("delimiter", ["\t", ","])
@pytest.mark.parametrize("apart", [1, 7])
@pytest.mark.parametrize("block_bytes", [50, 10_000])
def test_stray_quotes_swallow_no_rows(delimiter, apart, block_bytes):
    texts = [f"note number {i}" for i in range(1500)]
    for at in (5, 1300):
        texts[at], texts[at + apart] = '"opens here', 'a nail of 12"'
    rows = [f"{text}{delimiter}{'pq'[i % 2]}\n" for i, text in enumerate(texts)]
    errors = []
    with reading(bulk=block_bytes > 50, block_bytes=block_bytes):
        data = load_data(as_file(f"text{delimiter}k\n" + "".join(rows)), on_bad_row=errors.append)
    reported = [] if delimiter == "\t" else [5, 1300]
    assert [str(error).split(":")[1] for error in errors] == [str(at + 2) for at in reported]
    assert data.column("text").tolist() == [t for i, t in enumerate(texts) if i not in reported]


def test_a_cell_with_line_breaks_and_commas_is_not_taken_for_stray_quotes():
    data = column(*["plain"] * 30, '"Dear Al, hello\nwell, yes\nbye"')
    assert (len(data), data[-1]["a"]) == (31, "Dear Al, hello\nwell, yes\nbye")


def test_quotes_inside_a_cell():
    data = column(r'"she said \"fine, thanks\" and left"', '"Hi" she said')
    assert [row["a"] for row in data] == ['she said "fine, thanks" and left', '"Hi" she said']


def test_a_late_label_makes_a_loaded_column_nominal():
    data = column(*["01", "2.50", "3"] * 500, *["4+"] * 50)
    assert data.header.attribute("a").labels == ("01", "2.50", "3", "4+")


def test_ignored_columns_and_bad_cells():
    cells = [1.5, 2.5, "oops", 3.5]
    assert [row["a"] for row in column(*cells, ignore="a")] == list(map(str, cells))
    errors = []
    data = load_data(as_file("a,k\n1.5,p\noops,q\n2.5,p\n"), on_bad_cell=errors.append)
    assert values(data) == [(1.5, "p"), (None, "q"), (2.5, "p")]
    assert [str(error)[:35] for error in errors] == ["<input>:3: attribute 'a' is 'oops',"]


def test_a_measurement_is_refused_as_the_class():
    text = "price,k\n" + "".join(f"{i % 50}.5,p\n" for i in range(300))
    with pytest.raises(ClassChoiceError, match="'price', looks like a measurement"):
        csv(text, class_attribute="price")
    assert kinds(csv(text, class_attribute="price", nominal="price"))[0] == "nominal"
    with pytest.raises(ClassChoiceError, match="no attribute named 'cost'"):
        csv(text, class_attribute="cost")


def test_a_model_tells_a_stray_quote_in_a_short_file():
    header = csv("a,k\nhello,p\nbye,q\n", string="a").header
    seen = everything(lambda: stream_csv(as_file('a,k\n"open,p\nshut",q\n'), header=header))
    assert (seen[0][:18], seen[1][0]) == ("<input>:2: a quote", {"a": 'shut"', "k": "q"})
