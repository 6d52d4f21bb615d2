import gzip
import io
import sys
import types
from pathlib import Path

import pytest

import nbframe as nb
from nbframe.cli import main
from tests.cli.helpers import assert_same_model, refusal, rows_learned, run, trained, write

HEAD = "@relation r\n@attribute x real\n@attribute c {%s}\n@attribute k {%s}\n@data\n"


@pytest.fixture
def shards():
    """Penguins in two files of different formats, each with a class that the other lacks."""
    data = nb.load_arff("penguins.arff")
    nb.save_arff(data[:200], "a.arff")
    frame = data[200:].to_frame()
    frame[frame.columns[::-1]].to_csv("b.csv", index=False)
    return data


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ("", {}),
        ("--numeric kernel", {"numeric": "kernel"}),
        (
            "--attribute-weights learn --ignore year",
            {"attribute_weights": "learn", "ignore": "year"},
        ),
    ],
)
def test_several_files_equal_the_whole(shards, flags, settings):
    assert "Read 344 rows" in run(f"train a.arff b.csv -o m.json {flags}").stdout
    assert_same_model("m.json", trained("penguins.arff", **settings), shards)


def test_update_and_merge_equal_the_whole(shards):
    run("train a.arff -o a.json")
    run("train b.csv -o b.json --class species")
    run("merge a.json b.json -o b.json")
    run("update a.json -", gzip.compress(Path("b.csv").read_bytes()))
    for path in ("a.json", "b.json"):
        assert_same_model(path, trained("penguins.arff"), shards)


@pytest.mark.parametrize("flags", ["", "--attribute-weights learn"])
@pytest.mark.parametrize("rows", ["1,v,q\n2,w,r\n3,v,r\n", "{0 1,1 v,2 q}\n{0 2}\n{0 3,1 v}\n"])
def test_labels_meet_by_text_and_unused_ones_count(flags, rows):
    write("a.arff", HEAD % ("u,v", "p,q") + "5,u,p\n6,v,q\n4,u,p\n")
    write("b.arff", HEAD % ("w,v,unused", "r,q") + rows)
    whole = "5,u,p\n6,v,q\n4,u,p\n1,v,q\n2,w,r\n3,v,r\n"
    write("all.arff", HEAD % ("u,v,w,unused", "p,q,r") + whole)
    run(f"train a.arff b.arff -o m.json {flags}")
    expected = trained("all.arff", attribute_weights="learn" if flags else None)
    assert_same_model("m.json", expected, nb.load_arff("all.arff"))


@pytest.mark.parametrize(
    "line",
    [
        "train good.arff bad.arff -o m.json",
        "train good.arff bad.arff -o m.json --attribute-weights learn",
        "update m.json good.arff bad.arff",
    ],
)
def test_failure_leaves_the_model_file_unless_bad_rows_are_skipped(line):
    write("good.arff", HEAD % ("u,v", "p,q") + "5,u,p\n6,v,q\n")
    write("bad.arff", HEAD % ("u,v", "p,q") + "5,u,p\n1e200,v,q\nx,u,p\n7,v,q\n")
    run("train good.arff -o m.json")
    before = Path("m.json").read_bytes()
    message = refusal(line)
    assert "bad.arff:7" in message and "Nothing was saved" in message
    assert Path("m.json").read_bytes() == before
    assert "skipped 2 bad rows" in run(f"{line} --skip-bad-rows").stderr
    assert rows_learned("m.json") == (6 if "update" in line else 4)


def test_update_names_new_classes_and_keeps_its_settings():
    write("a.csv", "x,k\n1,a\n2,b\n1,a\n")
    write("b.csv", "x,k\n1,a.\n2,c\n")
    run("train a.csv -o m.json")
    assert "--class 'x' cannot be obeyed" in refusal("update m.json b.csv --class x")
    assert "--nominal cannot change" in refusal("update m.json b.csv --nominal x")
    assert "--numeric" in refusal("update m.json b.csv --numeric kernel")
    assert "New classes: 'c'." in run("update m.json b.csv --class k --relabel a.=a").stdout


def test_merge_names_the_files_that_differ():
    run("train iris.arff -o a.json")
    run("train iris.arff -o b.json --numeric kernel")
    assert "a.json and b.json: the models cannot merge" in refusal("merge a.json b.json -o c.json")
    assert not Path("c.json").exists()


def test_a_plugin_from_the_current_folder(plugin, start):
    run("train weather.arff -o m.json --estimator humidity=my_plugin:Waiting")
    assert "--plugin my_plugin" in start("show", "m.json").stderr.read()
    assert start("update", "m.json", "weather.arff", "--plugin", "my_plugin").wait() == 0
    assert nb.load_model("m.json").distributions["humidity"]["yes"].count == 18


@pytest.mark.parametrize(
    "line",
    [
        "update m.json dots.csv",
        "train plain.csv dots.csv -o m.json",
        "train plain.csv dots.csv -o m.json --attribute-weights learn",
    ],
)
def test_classes_that_a_later_file_spells_differently_are_pointed_out(line):
    write("plain.csv", "x,k\n" + "1,low\n2,high\n" * 5)
    write("dots.csv", "x,k\n1,low.\n2,new\n")
    run("train plain.csv -o m.json")
    assert "dots.csv adds the classes 'low.', which differ" in run(line).stderr
    run("train plain.csv -o m.json")
    assert not run(f"{line} --relabel low.=low").stderr


def test_a_slow_pipe_trains_as_a_file_does(monkeypatch):
    class Slow(io.RawIOBase):
        lines = iter([b"doors,k\n", b"2,p\n", *[b"4,p\n", b"2,q\n", b"more,q\n"] * 9])

        def read(self, size):
            return next(self.lines, b"")

    monkeypatch.setattr(sys, "stdin", types.SimpleNamespace(buffer=Slow()))
    main(["train", "-", "-o", "m.json"], standalone_mode=False)
    assert nb.load_model("m.json").header.attribute("doors").labels == ("2", "4", "more")
