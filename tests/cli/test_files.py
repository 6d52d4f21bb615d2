"""What commands may replace, standard output as a file, locks, and files that still grow."""

import errno
import json
import os
import stat
from pathlib import Path
from unittest import mock

import pytest
from filelock import FileLock

import nbframe as nb
from tests.cli.helpers import numbered_rows, refusal, rows_learned, run, table, write
from tests.paths import ROOT

posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX files")

MODEL, CURVE = "train weather.arff -o", "stream weather.arff --curve"
REPORT = "evaluate weather.arff --report"
# How the files of release 0.1.0 begin.
OLD_PAGE = """<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; \
img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>a&lt;b: nbframe report</title><link rel="icon" href="data:,">
<style>* { box-sizing: border-box; }
"""
OLD_CURVE = (
    "rows,accuracy,log_loss,majority_accuracy,repeat_accuracy,"
    "window_accuracy,window_log_loss,window_majority_accuracy,window_repeat_accuracy\n"
)
OLD_MODEL = min((ROOT / "tests/classifier/saved_models").glob("version_1_*.json")).read_text()


@pytest.mark.parametrize(
    ("command", "text"),
    [
        (REPORT, "<!DOCTYPE html>\n<html>My home page"),
        (REPORT, "<html><title>x: nbframe report</title>"),
        (REPORT, f"Notes on this page:\n{OLD_PAGE}"),
        (MODEL, 'Notes on the "nbframe model" format'),
        (MODEL, '{"title":"nbframe model","version":1,"x":2}'),
        (MODEL, '{"format":"nbframe model","notes":"mine"}'),
        (MODEL, '{"models":[{"format":"nbframe model","version":1,"x":2}]}'),
        (MODEL, "\n" * 5000 + "Text after many blank lines"),
        (CURVE, "rows,accuracy,comment\n10,0.5,mine\n"),
        (CURVE, OLD_CURVE.replace("\n", ",comment\n")),
    ],
    ids=lambda text: text[:30],
)
def test_a_file_that_only_resembles_ours_is_kept(command, text):
    write("target", text)
    assert "is not an nbframe" in refusal(f"{command} target")
    assert Path("target").read_text() == text


@pytest.mark.parametrize(
    ("command", "text"),
    [
        (REPORT, OLD_PAGE),
        (CURVE, OLD_CURVE),
        (CURVE, OLD_CURVE.replace("\n", "\r\n")),
        (MODEL, OLD_MODEL),
        (MODEL, "\ufeff" + json.dumps(json.loads(OLD_MODEL), indent=2)),
        (MODEL, '{"format":"nbframe model","version":2,"more":'),
        (MODEL, ""),
    ],
    ids=lambda text: text[:30],
)
def test_our_own_files_are_replaced(command, text):
    Path("target").write_bytes(text.encode())
    run(f"{command} target")
    run(f"{command} fresh")
    assert Path("target").read_bytes() == Path("fresh").read_bytes()


@posix
@pytest.mark.parametrize(
    ("command", "remark"),
    [
        (MODEL, "Read 14 rows"),
        (CURVE, "Accuracy"),
        (REPORT, "Accuracy"),
        ("weka -t weather.arff -d", "Correctly Classified"),
    ],
)
def test_a_file_on_standard_output_is_appended_and_not_mixed(start, command, remark):
    run(f"{command} expected")
    write("log", "earlier\n")
    with open("log", "a") as log:
        process = start(*command.split(), "/dev/stdout", stdout=log)
    assert remark in process.stderr.read()
    assert process.wait() == 0
    assert Path("log").read_bytes() == b"earlier\n" + Path("expected").read_bytes()


@posix
def test_standard_output_cannot_serve_twice(start):
    for line, cause in [
        (f"{CURVE} /dev/stdout --predictions", "cannot both"),
        ("stream weather.arff --model /dev/stdout", "is not a file"),
        ("update /dev/stdout weather.arff", "is not a file"),
    ]:
        output, message = start(*line.split()).communicate(timeout=60)
        assert output == "" and cause in message


@posix
def test_the_lock_file_is_open_to_other_users():
    before = os.umask(0o077)
    try:
        run(f"{MODEL} m.json")
    finally:
        os.umask(before)
    assert stat.S_IMODE(os.stat(".m.json.lock").st_mode) & 0o044 == 0o044


@posix
def test_another_users_lock_file_blocks_only_while_it_is_held(monkeypatch):
    run(f"{MODEL} m.json")
    real_access, real_open = os.access, os.open

    def read_only(path, flags, *more, **options):
        if str(path).endswith(".lock") and flags & (os.O_RDWR | os.O_WRONLY):
            raise PermissionError(errno.EACCES, "Permission denied")
        return real_open(path, flags, *more, **options)

    with FileLock(".m.json.lock"):
        monkeypatch.setattr(os, "open", read_only)
        monkeypatch.setattr(os, "access", lambda p, how: ".lock" not in p and real_access(p, how))
        assert "another process" in refusal("update m.json weather.arff")
    run("update m.json weather.arff")
    assert rows_learned("m.json") == 28


def test_a_save_is_reported_where_the_folder_cannot_be_synced(monkeypatch):
    run(f"{MODEL} m.json")
    monkeypatch.setattr(os, "fsync", mock.Mock(side_effect=[None, OSError(errno.EINVAL, "No")]))
    assert "Saved m.json" in run("update m.json weather.arff").stdout
    assert rows_learned("m.json") == 28


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_save_succeeds_though_its_message_cannot_be_printed(start):
    with open("/dev/full", "w") as full:
        process = start(*MODEL.split(), "m.json", stdout=full)
    assert "Saved m.json" in process.stderr.read()
    assert process.wait() == 0


@pytest.mark.parametrize(
    "head", ["x,k\n", "@relation r\n@attribute x real\n@attribute k {ok,fault}\n@data\n"]
)
@pytest.mark.parametrize(
    ("end", "encoding"), [("\n", "utf-8"), ("\r", "utf-8"), ("\r\n", "utf-16-le")]
)
def test_a_growing_file_is_learned_once_wherever_the_writer_is(head, end, encoding):
    start = f"{head}1,ok\n2,fault\n".replace("\n", end).encode(encoding)
    rest = f"3,fault{end}4,ok{end}".encode(encoding)
    for size in range(len(rest) + 1):
        Path("log").write_bytes(start + rest[:size])
        run(f"stream log --model m.json --skip saved --encoding {encoding}")
    model = nb.load_model("m.json")
    assert (list(model.classes), model.stream_position) == (["ok", "fault"], 4)
    assert rows_learned("m.json") == 4


@pytest.mark.parametrize("name", ["log.csv", "-"])
def test_an_unfinished_line_is_left_with_a_message(name):
    line, text = f"stream {name} --model m.json --skip saved --predictions", numbered_rows(4)
    write("log.csv", f"{text}3,fau")
    result = run(line, f"{text}3,fau")
    assert len(table(result.stdout)) == 1 + 4
    assert "left for the next run" in result.stderr
    write("log.csv", f"{text}3,fault\n")
    result = run(line, f"{text}3,fault\n")
    assert [row[2] for row in table(result.stdout)[1:]] == ["fault"]
    assert "left for" not in result.stderr


def test_other_runs_read_a_last_line_without_its_end():
    write("rows.csv", numbered_rows(4).rstrip())
    run("stream rows.csv --model m.json")
    assert "has only" not in run("stream rows.csv --model m.json --skip saved").stderr
    assert rows_learned("m.json") == nb.load_model("m.json").stream_position == 4
