"""`nbframe weka`: saving, loading and refusals. Its reports are in test_reference.py."""

import shutil

import pytest

import nbframe as nb
from tests.paths import SAMPLES
from tests.weka.helpers import invoke, run


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(SAMPLES / "weather.arff", "w.arff")


@pytest.mark.parametrize("flags", [[], ["-K"], ["-D"], ["-c", "first"]])
def test_a_loaded_model_reports_all_but_the_relative_errors(flags):
    trained = run("-t", "w.arff", "-T", "w.arff", "-v", "-o", "-d", "m.json", *flags)

    expected = [line for line in trained if "elative" not in line]
    assert run("-l", "m.json", "-T", "w.arff", "-o") == expected != trained


def test_an_updateable_model_goes_on_learning():
    run("--updateable", "-t", "w.arff", "-no-cv", "-d", "m.json")
    run("--updateable", "-l", "m.json", "-t", "w.arff", "-T", "w.arff", "-d", "m.json")

    assert sum(cell.weight for cell in nb.load_model("m.json").distributions["humidity"]) == 28


def test_csv_gives_the_same_counts():
    nb.save_csv(nb.load_arff("w.arff"), "w.csv")
    reports = [run("-t", name, "-o", "-no-cv") for name in ("w.arff", "w.csv")]

    assert reports[0][:13] == reports[1][:13]


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("-t w.arff -toggle x", "'-toggle' is not a supported flag"),
        ("-t w.arff -k", "'-k' is not a supported flag"),
        ("-t w.arff -output-debug-info", "'-output-debug-info'"),
        ("w.arff", "'w.arff' is not a flag"),
        ("-t w.arff -p 1-2", "only as -p 0"),
        ("-t w.arff -x ten", "'ten'"),
        ("-t w.arff -x 1", "2 or more"),
        ("-t w.arff -x 15", "more folds (15) than rows (14)"),
        ("-t w.arff -K -D", "exclude each other"),
        ("-t w.arff -D --updateable", "-D cannot"),
        ("-t w.arff -c 0", "position from 1"),
        ("-t w.arff -c 6", "-c is 6, but"),
        ("-t w.arff -c 2", "is numeric"),
        ("-t w.arff -split-percentage 100", "below 100"),
        ("-t w.arff -split-percentage 50 -x 3", "with -x"),
        ("-t w.arff -split-percentage 50 -T w.arff", "with -T"),
        ("-t w.arff -preserve-order", "needs -split-percentage"),
        ("-t w.arff -distribution", "needs -p 0"),
        ("-t w.arff -d w.arff", "would be overwritten"),
        ("-t absent.arff", "absent.arff"),
        ("-T w.arff", "training file"),
        ("-l core.json", "needs a test file"),
        ("-l core.json -T w.arff", "not Weka's"),
        ("-l w.arff -T w.arff", "not an nbframe model"),
    ],
)
def test_refusals(flags, words):
    nb.NaiveBayes().build_classifier(nb.load_arff("w.arff")).save("core.json")
    result = invoke(*flags.split())

    assert (result.exit_code, result.stdout) == (1, "")
    assert words in result.stderr


def test_a_test_class_that_the_model_lacks_is_refused():
    data = nb.load_arff("w.arff")
    nb.save_arff(data.relabel(-1, str.upper), "other.arff")
    result = invoke("-t", "w.arff", "-T", "other.arff")

    assert result.exit_code == 1
    assert "same labels" in result.stderr
