"""JSON Lines and Parquet, read and written."""

import json
import os
from concurrent.futures import ThreadPoolExecutor
from unittest import mock

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nbframe import DataError, NaiveBayes
from nbframe.formats import (
    load_arff,
    load_data,
    load_jsonl,
    load_parquet,
    parquet,
    save_data,
    stream_data,
    stream_jsonl,
    stream_parquet,
)
from nbframe.formats.jsonl.lines import LineSplitter
from tests.formats.helpers import as_file, csv, everything, kinds, reading, values
from tests.paths import SAMPLES

FIRST = '{"x": 1.5, "user": {"town": "Elm", "ok": true}, "day": "2024-01-31", "k": 1}\n' * 1100
LINES = [
    '{"x": 2, "user": {"town": "é", "ok": false}, "day": "2024-02-01T10:00:00", "k": 2}',
    '{"k": 1, "x": null, "user": null}',
    "{}",
    "",
    '{"x": "3.5", "k": "2"}',
    '{"x": "oops", "k": 3}',
    '{"x": NaN, "k": 9007199254740993}',
    '{"x": 1, "x": 2}',
    '{"x": 1} {"x": 2}',
    '{"x": [1]}',
    '{"x": 1,',
    '"k": 1}',
    "[1, 2]",
    ' {"user.town": "Oak"} ',
]


@settings(max_examples=60, deadline=None)
@given(
    st.lists(st.sampled_from(LINES[:4]) | st.sampled_from(LINES), max_size=8),
    st.sampled_from(["\n", "\r\n"]),
)
def test_the_two_paths_agree(lines, end):
    text = FIRST + "".join(line + end for line in lines)
    with reading(bulk=False):
        expected = everything(lambda: stream_jsonl(as_file(text)).skip(1100))
    with reading(bulk=True):
        assert everything(lambda: stream_jsonl(as_file(text)).skip(1100)) == expected
    assert len(expected) == len([line for line in lines if line])


def test_usual_lines_stay_on_the_bulk_path():
    spy = mock.patch.object(
        LineSplitter, "read_rows", autospec=True, side_effect=LineSplitter.read_rows
    )
    with reading(bulk=True), spy as row_path:
        data = load_jsonl(as_file(FIRST + "\n".join(LINES[:4] * 50)))
    assert (len(data), row_path.call_count) == (1250, 1)
    assert data.header.names == ("x", "user.town", "user.ok", "day", "k")
    assert kinds(data) == ["numeric", "nominal", "nominal", "date", "nominal"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (b'{"x": 1,', "this line is not JSON"),
        (b"[1, 2]", "not an object"),
        (b'{"x": 1, "x": 2}', "the field 'x' twice"),
        (b'{"x": "oops"}', "attribute 'x' is 'oops', which is not a number"),
        (b'{"x": [1]}', "not a single value.*--ignore"),
        (b'{"k": "\xe9"}', "--encoding"),
        (b'{"a":' * 40 + b"1" + b"}" * 40, "nested deeper"),
        (b'{"a":' * 9000, "nested deeper"),
    ],
    ids=range(8),
)
def test_bad_lines(line, message):
    with pytest.raises(DataError, match=f"^<input>:1101: .*{message}"):
        load_jsonl(as_file(FIRST.encode() + line))


@pytest.mark.parametrize("with_header", [False, True])
def test_a_late_field_extends_the_header(with_header, tmp_path):
    text = '{"x": 1, "late": null, "k": "p"}\n' * 1100 + '{"k": "q", "late": "red", "n": 2.5}\n'
    header = csv("x,k\n1,p\n").header if with_header else None
    stream = stream_jsonl(as_file(text), header=header)
    assert stream.header.names == ("x", "k")
    data = stream.read()
    assert data[0] == {"x": 1, "k": "p", "late": None, "n": None}
    assert data[-1] == {"x": None, "k": "q", "late": "red", "n": 2.5}
    loaded = load_jsonl(as_file(text))
    assert (list(loaded), loaded.header.class_attribute.name) == (list(data), "k")
    for name in ("out.csv", "out.arff", "out.parquet"):
        with pytest.raises(DataError, match="the field 'late' first appears"):
            save_data(stream_jsonl(as_file(text)), tmp_path / name)


def test_a_line_on_a_pipe_is_handed_on_at_once():
    out, into = os.pipe()
    header = csv("x,y,k\n1,2,p\n").header
    with open(out, "rb") as file, ThreadPoolExecutor(1) as pool, open(into, "wb", 0) as writer:
        writer.write(b'{"x": 1.5}\n')
        stream = pool.submit(stream_data, file, header=header).result(20)
        assert pool.submit(next, stream).result(20) == {"x": 1.5, "y": None, "k": None}
        writer.write(b'{"y": 2, "k": "q", "z": 3}\n')
        assert pool.submit(next, stream).result(20) == {"x": None, "y": 2, "k": "q", "z": 3}


@pytest.mark.parametrize("name", ["a.jsonl", "a.ndjson.gz", "a.parquet"])
def test_what_is_written_reads_back(tmp_path, name):
    penguins = load_arff(SAMPLES / "penguins.arff")
    odd = csv('x,d,s,k\ninf,2024-01-31 12:00:00.250,"say ""é""\nnow",p\n,,,q\n', string="s")
    for data in (penguins, odd):
        save_data(data, tmp_path / name)
        assert load_data(tmp_path / name, header=data.header) == data
        unnamed = (tmp_path / name).rename(tmp_path / "rows")
        assert values(stream_data(unnamed).read()) == values(data)


def test_parquet_in_parts(tmp_path):
    frame = pd.DataFrame({"x": ["1.5"] * 2500, "k": pd.Categorical(["q"] * 2500, ["p", "q"])})
    frame.loc[2400, "x"] = "oops"
    frame.set_index(frame.index.to_numpy() ** 2).to_parquet(tmp_path / "a.parquet")
    with mock.patch.object(parquet, "_CELLS_AT_ONCE", 1):
        seen = everything(lambda: stream_parquet(tmp_path / "a.parquet"))
    assert (len(seen), seen[-1]) == (2500, ({"x": 1.5, "k": "q"}, 1, 2500))
    assert "a.parquet:2401: attribute 'x' is 'oops'" in seen[2400]
    data = load_parquet(tmp_path / "a.parquet", ignore="x")
    assert data.header.class_attribute.labels == ("p", "q")
    frame[:0].to_parquet(tmp_path / "a.parquet")
    assert len(stream_parquet(tmp_path / "a.parquet").read()) == 0


def test_files_that_are_not_data(tmp_path):
    NaiveBayes().build_classifier(csv("x,k\n1,p\n")).save(tmp_path / "model")
    (tmp_path / "cut").write_bytes(b"PAR1\x15 and no more")
    (tmp_path / "array").write_text(json.dumps([{"x": 1}], indent=2))
    messages = {"model": "a saved model", "cut": "as Parquet", "array": "one object on each line"}
    for name, message in messages.items():
        with pytest.raises(DataError, match=f"{name}: .*{message}"):
            load_data(tmp_path / name)
    with pytest.raises(DataError, match="a saved model"):
        load_arff(tmp_path / "model")
    with pytest.raises(DataError, match="no such file"):
        load_parquet(tmp_path / "absent")


def test_lines_that_share_few_fields():
    rows = [{f"f{i % 9}": [i + 0.5, "red", True][i % 3], "k": "p"} for i in range(27)]
    data = load_jsonl(as_file("\n".join(map(json.dumps, rows))))
    seen = [{name: value for name, value in row.items() if value is not None} for row in data]
    assert seen == [{k: "true" if v is True else v for k, v in row.items()} for row in rows]
    with pytest.raises(DataError, match="so many different fields"):
        load_jsonl(as_file("".join(f'{{"f{i}": 1, "k": "p"}}\n' for i in range(20_000))))


@pytest.mark.parametrize("name", ["rows.json", "rows.jsonl"])
@pytest.mark.parametrize(
    "text", ['[{"a": 1, "y": "p"}]', '[\n  {"a": 1},\n  {"a": 2}\n]\n', '{\n  "rows": []\n}', "[]"]
)
def test_a_json_document_gets_its_cause_and_a_cure(text, name, tmp_path):
    (path := tmp_path / name).write_text(text)
    for read in (load_jsonl, stream_jsonl, load_data):
        with pytest.raises(DataError, match=r"one JSON array.*jq -c"):
            read(path)
