"""Each form of ARFF gives the right values, on both paths."""

from datetime import UTC, datetime

import pytest

from nbframe import DataError, DataWarning
from nbframe.formats import load_data
from tests.formats.helpers import arff, as_file, kinds, reading, values

XYK = "@relation t\n@attribute x numeric\n@attribute y real\n@attribute k {p,q}\n@data\n"


@pytest.fixture(autouse=True, params=[False, True], ids=["rows", "bulk"])
def path(request):
    with reading(bulk=request.param):
        yield


def one(declaration, *rows):
    return arff(f"@relation t\n@attribute a {declaration}\n@data\n" + "\n".join(rows))


@pytest.mark.parametrize(
    "rows",
    [
        "1,2,p\n3,4,q",
        "1, 2 ,\tp \n  3,4,q\n",
        "1 2 p\n3 4 q",
        "1\t2\tp\n3\t4\tq",
        "1   2, p\n3 4  q",
        "1,2,p,\n3,4,q,",
        "1,,2,p\n,3,4,q",
        "1,2,p\r\n3,4,q\r\n",
        "1,2,p\r3,4,q\r",
        "% 9,9,p\n1,2,p % it's first\n\n   \n  % 8,8,q\n,,\n3,4,q\n%",
        "'1',\"2\",'p'\n+3.0,4e0,\"q\"",
        "{0 1, 1 2}\n{ 2 q,0 3 ,  1\t4 }",
        "{0 1, 1 2}\n3,4,q",
    ],
)
def test_spellings_of_the_same_rows(rows):
    assert values(arff(XYK + rows)) == [(1, 2, "p"), (3, 4, "q")]


@pytest.mark.parametrize(
    "header",
    [
        "\ufeff@RELATION t\r@ATTRIBUTE x REAL\r@Attribute k {p,q}\r@DATA\r",
        "% c\n @relation 't' % c\n@attribute\t'x'\tinteger [0,1]\n@attribute k{ p q } % c\n@data ",
        '@relation t\n@attribute "x" real[0.0,9.0]\n@attribute k {\'p\',"q",}\n@inputs x\n@data\n',
        "@relation t,,\n@attribute x numeric,,\n@attribute k {p,q}\n@data,,\n",
    ],
)
def test_spellings_of_the_same_header(header):
    assert arff(header + "2.75,q") == arff(
        "@relation t\n@attribute x numeric\n@attribute k {p,q}\n@data\n2.75,q\n"
    )


def test_what_follows_a_type():
    assert values(one("{p,q} remark", "q")) == values(one("string {1.0}", "q")) == [("q",)]
    with pytest.warns(DataWarning, match="weight of attribute 'a' is not read"):
        assert one("{1,2} {0.5}", "2").header.class_attribute.labels == ("1", "2")


def test_missing_values():
    data = arff(XYK + "?, ?,?\n1,,p\nNA,NaN,\n")
    assert values(data) == [(None, None, None), (1, None, "p"), (None, None, None)]


def test_labels_are_text():
    labels = ["NA", "None", "10", "10.0", "010", "'?'", "''", "O'Brien", "'a, b'", "'5% off'"]
    data = one("{" + ",".join(labels) + "}", *labels, "?")
    expected = ["NA", "None", "10", "10.0", "010", "?", "", "O'Brien", "a, b", "5% off", None]
    assert [row["a"] for row in data] == expected


@pytest.mark.parametrize(
    ("written", "text"),
    [
        (r"'\'lo\''", "'lo'"),
        (r'"a\"b\\"', 'a"b\\'),
        (r"'\t\n\r\%\q'", "\t\n\r%q"),
        (r"'\101\0\u00E9\ud83d\ude00'", "A\0é😀"),
        (r"C:\temp", r"C:\temp"),
        ("'{3}'", "{3}"),
        ("'\u2028\x85'", "\u2028\x85"),
    ],
)
def test_escapes(written, text):
    assert values(one("string", written)) == [(text,)]


def test_weights():
    data = arff(XYK + "1,2,p,{3}\n1,2,p\n1,2,p , {0.5}\n1,2,,{0}\n")
    assert data.weights.tolist() == [3, 1, 0.5, 0]
    assert arff(XYK + "{0 1},{2}\n{}\n{} {4}").weights.tolist() == [2, 1, 4]


def test_an_omitted_value_is_zero_the_first_label_or_empty():
    data = arff(
        "@relation t\n@attribute x numeric\n@attribute s string\n@attribute k {p,q}\n@data\n"
        "{}\n{0 ?,1 'a, b',2 ?}\n{1 ?}"
    )
    assert data.is_sparse
    assert values(data) == [(0, "", "p"), (None, "a, b", None), (0, None, "p")]


@pytest.mark.parametrize(
    ("pattern", "text", "moment"),
    [
        ("", "2031-03-09T14:05:06", (2031, 3, 9, 14, 5, 6)),
        (
            "yyyy-MM-dd HH:mm:ss.SSSZ",
            "2031-03-09 14:05:06.250+0200",
            (2031, 3, 9, 12, 5, 6, 250000),
        ),
        ("yyyy-MM-dd'T'HH:mmXXX", "2031-03-09T14:05-03:30", (2031, 3, 9, 17, 35)),
        ("EEE MMM dd HH:mm:ss zzz yyyy", "Sun Mar 09 14:05:06 PST 2031", (2031, 3, 9, 22, 5, 6)),
        ("d MMMM yyyy h:mm a", "9 march 2031 12:05 AM", (2031, 3, 9, 0, 5)),
        ("yyyyMMddHHmm", "203103091405", (2031, 3, 9, 14, 5)),
        ("MM/dd/yy", "3/9/99", (1999, 3, 9)),
        ("yyyy DDD", "2032 366", (2032, 12, 31)),
        ("yyyy", "1631", (1631, 1, 1)),
        ("HH 'o''clock'", "14 o'clock", (1970, 1, 1, 14)),
        ("YYYY-MM-DD", "1996-12-10", (1996, 12, 10)),
        ("yyyy-mm-dd", "1996-12-10", (1996, 12, 10)),
        ("dd mm:ss", "02 11:30", (1970, 1, 2, 0, 11, 30)),
        ("yyyy-MM-dd HH:mm z", "2031-03-09 14:05 CET+0100", (2031, 3, 9, 13, 5)),
    ],
)
def test_dates(pattern, text, moment):
    data = one(f'date "{pattern}"', f'"{text}"', "?")
    assert values(data) == [(datetime(*moment, tzinfo=UTC),), (None,)]


@pytest.mark.parametrize("text", ["2031-02-29", "2031-13-01", "0000-01-01", "2031-01-01x", "soon"])
def test_impossible_dates(text):
    with pytest.raises(DataError, match=f":4: attribute 'a' is '{text}', which is not a date"):
        one("date yyyy-MM-dd", text)


def test_bags():
    data = one("relational\n@attribute v real\n@attribute c {r,g}\n@end a", r"'1,r\n2,?,{3}'", "?")
    assert kinds(data) == ["relational"]
    assert values(data[0]["a"]) == [(1, "r"), (2, None)]
    assert data[0]["a"].weights.tolist() == [1, 3]
    assert data[1]["a"] is None


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("1,2,p,9", "4 values, but the header declares 3"),
        ("1,2", "2 values, but the header declares 3"),
        ("1  p", "2 values, but the header declares 3"),
        ("1,abc,p", "attribute 'y' is 'abc', which is not a number"),
        ("1_0,2,p", "attribute 'x' is '1_0'"),
        ("1,2,P", "attribute 'k' is 'P', .* Did you mean 'p'"),
        ("1,2,'p", "quote .* is never closed"),
        ("1,2,p,{-1}", "weight is '-1'"),
        ("1,2,p,{inf}", "weight is 'inf'"),
        ("{3 1}", "position '3' must be a whole number, 0 to 2"),
        ("{0 1, 0 2}", "position 0 twice"),
        ("{0 1, 2}", "position before each value"),
        ("{0 1", "brace is out of place"),
        ("{1 x}", "attribute 'y' is 'x'"),
    ],
)
def test_bad_rows(row, message):
    with pytest.raises(DataError, match=f"^<input>:8: .*{message}"):
        arff(f"{XYK}% c\n\n{row}\n")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "the file is empty"),
        ("@relation t\n@attribute x real\n", "ends before its @data"),
        ("@relation t\n@data\n", ":2: no @attribute"),
        ("x,k\n1,p\n", ":1: expected @attribute or @data, but found 'x'"),
        ("@relation t\n@atribute x real\n", ":2: .* Did you mean '@attribute'"),
        ("@relation t\n@attribute x crap\n", ":2: attribute 'x' has the unknown type 'crap'"),
        ("@relation t\n@attribute birth date numeric\n", ":2: .* quote a name with spaces"),
        ("@relation t\n@attribute x {a,b\n", ":2: the labels of attribute 'x'"),
        ("@relation t\n@attribute x {a,b,a}\n", ":2: .* label 'a' twice"),
        ("@relation t\n@attribute x real\n@attribute x real\n", ":3: two attributes are named"),
        ("@relation t\n@attribute x date 'yyyy-ww'\n", ":2: the date pattern"),
        ("@relation t\n@attribute b relational\n@attribute x real\n@data\n", ":4: @end 'b'"),
    ],
)
def test_bad_headers(text, message):
    with pytest.raises(DataError, match=message):
        arff(text)


def test_choice_of_class():
    assert [arff(XYK, class_attribute=c).header.class_index for c in (-1, 0, "y", None)] == [
        2,
        0,
        1,
        None,
    ]
    with pytest.raises(DataError, match=r"<input>: .* named 'K'\. Did you mean 'k'"):
        arff(XYK, class_attribute="K")


def test_encodings():
    text = "% é\n@relation t\n@attribute a string\n@data\nx % é\nBesançon\n"
    for encoding in ("utf-8", "utf-8-sig", "cp1252", "utf-16"):
        assert values(arff(text.encode(encoding), encoding=encoding)) == [("x",), ("Besançon",)]
    with pytest.raises(DataError, match=r":6: .*encoding= or --encoding"):
        arff(text.encode("cp1252"))
    with pytest.raises(DataError, match=r":6: .*--encoding"):
        arff(text.encode("cp1252"), encoding="ascii")
    with pytest.raises(DataError, match="no text encoding named 'hex'"):
        arff(text, encoding="hex")


def test_a_header_line_of_20000_long_labels():
    labels = [f"'label number {i} of a long list'" for i in range(20_000)]
    data = one("{" + ", ".join(labels) + "} % comment", labels[-1])
    assert data.column("a").tolist() == [19_999]


def test_an_ignored_attribute_is_not_parsed():
    text = "@relation t\n@attribute x real\n@attribute k {p}\n@data\noops,p\n"
    assert values(load_data(as_file(text), ignore=["x", "absent"])) == [("oops", "p")]
