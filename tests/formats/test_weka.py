"""Real Weka reads what nbframe writes, and differs from it just as docs/formats.md says.

These need Java, and weka.jar from python-weka-wrapper3 or at the path in WEKA_JAR.
"""

import json
import os
import shutil
import subprocess
from datetime import UTC, datetime
from importlib.util import find_spec
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbframe import DataError, Instances
from nbframe.data.values import to_milliseconds
from nbframe.formats import load_arff, save_arff
from tests.formats.tables import tables


@pytest.fixture
def weka():
    package = find_spec("weka")
    jar = os.environ.get("WEKA_JAR") or (package and Path(package.origin).parent / "lib/weka.jar")
    if not (jar and shutil.which("java")):
        pytest.skip("Java or weka.jar is absent")

    def read(paths):
        program = Path(__file__).with_name("ReadArff.java")
        command = ["java", "-Duser.timezone=GMT+1", "-cp", jar, program, *paths]
        output = subprocess.run(command, capture_output=True, check=True, timeout=120).stdout
        return list(map(json.loads, output.splitlines()))

    return read


def plain(value):
    """Put data into the form that ReadArff.java prints."""
    if isinstance(value, Instances):
        rows = [[*map(plain, row.values()), row.weight] for row in value]
        return [list(value.header.names), *rows]
    return to_milliseconds(value) if isinstance(value, datetime) else value


def test_weka_reads_what_is_written(weka, tmp_path):
    expected = {}

    # Before 1583, Weka uses the Julian calendar.
    @settings(max_examples=150)
    @given(tables(moments=st.integers(-12 * 10**12, 253 * 10**12)))
    def write(data):
        path = tmp_path / f"{len(expected)}.arff"
        save_arff(data, path)
        expected[path] = plain(data)

    write()
    assert dict(zip(expected, weka(expected), strict=True)) == expected


def utc(*moment):
    return to_milliseconds(datetime(*moment, tzinfo=UTC))


HOUR, REFUSED = 3_600_000, "refused"
# A declaration and a row, the values that Weka reads, and those that nbframe reads.
DIFFERENCES = [
    ("real", "1,2", [1], REFUSED),
    ("real\n@attribute b real\n@attribute c real", "1,,3", REFUSED, [1, None, 3]),
    ("real", "NA", REFUSED, [None]),
    ("real", "1d", [1], REFUSED),
    ("real", "0x1p3", [8], REFUSED),
    ("real", "1,{-2}", [1], REFUSED),
    ("real[0,9]\n@inputs a", "1", REFUSED, [1]),
    ("real\n@attribute b real", "{1 7, 0 4}", REFUSED, [4, 7]),
    ("string\n@attribute b real", "{1 1}\n{0 x}", ["x", 1], ["", 1]),
    ("string", "O'Brien", ["O"], ["O'Brien"]),
    ("string", "'open", ["open"], REFUSED),
    ("string", r"'\u00e9'", ["u00e9"], ["é"]),
    ("date", "2031-03-09T14:00:00", [utc(2031, 3, 9, 13)], [utc(2031, 3, 9, 14)]),
    ("date", "2031-03-09", REFUSED, [utc(2031, 3, 9)]),
    ("date yyyy-MM-dd", "2031-03-09T14:00", [utc(2031, 3, 9) - HOUR], REFUSED),
    ("date YYYY-MM-DD", "1996-12-10", REFUSED, [utc(1996, 12, 10)]),
    ("date yyyy-mm-ddX", "1996-12-10Z", [utc(1996, 1, 10, 0, 12)], [utc(1996, 12, 10)]),
    ("date hh:mmX", "12:30Z", [HOUR / 2], [12.5 * HOUR]),
    ("date yyyy-MM-ddX", "1500-01-01Z", [utc(1500, 1, 10)], [utc(1500, 1, 1)]),
    ("date YYYY-wwX", "2031-02Z", [utc(2031, 1, 5)], REFUSED),
    ("real string", "1", [1], REFUSED),
    ("date HHz", "12IST", [10 * HOUR], REFUSED),
]


def test_the_documented_differences(weka, tmp_path):
    paths = [tmp_path / f"{i}.arff" for i in range(len(DIFFERENCES))]
    for path, (declaration, rows, *_) in zip(paths, DIFFERENCES, strict=True):
        path.write_text(f"@relation t\n@attribute a {declaration}\n@data\n{rows}\n")

    marked = tmp_path / "marked.arff"
    marked.write_text("@relation t\n@attribute a real\n@data\n1\n", encoding="utf-8-sig")
    assert (weka([marked]), len(load_arff(marked))) == ([None], 1)

    def ours(path):
        try:
            return plain(load_arff(path))[1][:-1]
        except DataError:
            return REFUSED

    theirs = [table[1][:-1] if table else REFUSED for table in weka(paths)]
    found = [
        (*case[:2], *both)
        for case, *both in zip(DIFFERENCES, theirs, map(ours, paths), strict=True)
    ]
    assert found == DIFFERENCES
