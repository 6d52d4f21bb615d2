import gzip
import json
import re
import sys
from pathlib import Path

import pytest

import nbframe as nb
from tests.cli.helpers import refusal, run, write


def figures(line, stdin=None):
    return json.loads(run(f"evaluate {line} --json", stdin).stdout)


def test_text_names_the_class():
    expected = nb.cross_validate(nb.NaiveBayes(), nb.load_arff("iris.arff"))
    result = run("evaluate iris.arff")
    assert (result.stdout, result.stderr) == (f"{expected}\n", "")
    assert "'species'" in result.stdout
    assert "nbframe weka" in " ".join(run("evaluate --help").stdout.split())


@pytest.mark.parametrize(
    ("flags", "settings"),
    [
        ("--numeric kernel", {"numeric": "kernel"}),
        ("--ignore windy --ignore outlook", {"ignore": ["windy", "outlook"]}),
        ("--priors uniform", {"priors": "uniform"}),
        ("--priors 'yes=0.1, no=.9'", {"priors": {"yes": 0.1, "no": 0.9}}),
        ("--estimator 'humidity=binned(width=5)'", {"estimators": {"humidity": "binned(5)"}}),
        ("--attribute-weights learn", {"attribute_weights": "learn"}),
        ("--attribute-weights windy=2", {"attribute_weights": {"windy": 2}}),
        ("--attribute-weights online", {"attribute_weights": "online"}),
        ("--costs no=4", {"costs": {"no": 4}}),
        ("""--costs '{"no": {"yes": 4}}'""", {"costs": {"no": {"yes": 4}}}),
        ("--half-life 3", {"half_life": 3}),
    ],
)
def test_model_options_are_pythons(flags, settings):
    expected = nb.cross_validate(nb.NaiveBayes(**settings), nb.load_arff("weather.arff"), 3, 7)
    assert figures(f"weather.arff --folds 3 --seed 7 {flags}") == expected.to_dict()


def test_compressed_data_on_standard_input():
    assert figures("-", gzip.compress(Path("iris.arff").read_bytes())) == figures("iris.arff")


def test_csv_options():
    rows = "pâle,1,-99,a b\nfoncé,2,4,c d\npâle,1,5,a\n" * 2
    Path("bare.csv").write_bytes(rows.encode("cp1252"))
    flags = "--names k,n,x,t --class k --nominal n --string t --missing -99 --encoding cp1252"
    lines = [line.split() for line in run(f"info bare.csv {flags}").stdout.splitlines()]
    assert ["n", "nominal", "1,", "2", "0", "2"] in lines
    assert ["x", "numeric", "4", "to", "5,", "mean", "4.5", "2", "2"] in lines
    assert ["t", "string", "0", "3"] in lines
    assert figures(f"bare.csv --folds 2 {flags}")["classes"] == ["pâle", "foncé"]


def test_labels_that_hold_an_equals_sign():
    write("train.csv", "x,k\n1,<=50K\n2,<=50K\n8,>50K\n9,>50K\n")
    write("test.csv", "k,x\n<=50K.,1\n>50K.,9\n")
    line = "train.csv --test test.csv --priors '<=50K=0.7,>50K=0.3'"
    assert "--relabel" in refusal(f"evaluate {line}")
    assert figures(f"{line} --relabel '<=50K.=<=50K' --relabel '>50K.=>50K'")["correct"] == 2
    assert "matches no class" in run("evaluate iris.arff --relabel setos=s").stderr


def test_report_is_written_and_may_be_replaced():
    pytest.importorskip("matplotlib")
    for name in ("iris", "weather"):
        accuracy = json.loads(run(f"evaluate {name}.arff --json --report p.html").stdout)[
            "accuracy"
        ]
        page = Path("p.html").read_text(encoding="utf-8")
        assert f"Accuracy<strong>{accuracy:.2%}<" in page
    assert "<td>humidity<" in page and "petal" not in page


def test_report_without_matplotlib_is_refused_before_reading(monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    monkeypatch.delitem(sys.modules, "nbframe.report", raising=False)
    assert "nbframe[plot]" in refusal("evaluate none.arff --report page.html")


def test_a_saved_model_on_new_rows_with_its_own_or_new_costs():
    run("train weather.arff -o m.json --costs no=5")
    model, data = nb.load_model("m.json"), nb.load_arff("weather.arff")
    for flags, costs in [("", {"no": 5}), ("--costs yes=9", {"yes": 9}), ("--costs none", None)]:
        model.costs = costs
        assert figures(f"weather.arff --model m.json {flags}") == nb.evaluate(model, data).to_dict()
    assert nb.load_model("m.json").costs == {"no": 5}
    assert "cannot change" in refusal("evaluate weather.arff --model m.json --numeric kernel")


def test_a_split_is_wekas():
    found = figures("iris.arff --split 66 --seed 4")
    wekas = run("weka -t iris.arff -split-percentage 66 -s 4 -p 0").stdout
    assert found["total"] == 51
    for label, row in zip(found["classes"], found["confusion_matrix"], strict=True):
        assert sum(row) == len(re.findall(rf"^ *\d+ +\d:{label[:5]}", wekas, re.MULTILINE))


def test_repeats_and_the_same_option_twice():
    expected = nb.cross_validate(nb.NaiveBayes(), nb.load_arff("iris.arff"), repeats=2)
    assert figures("iris.arff --repeats 2 --repeats=2 --json") == expected.to_dict()


def test_a_hint_follows_the_figures_and_stays_out_of_json():
    write("noise.csv", "x,k\n" + "1.5,a\n" * 90 + "1.5,b\n" * 10)
    *_, first, second = run("evaluate noise.csv").stdout.splitlines()
    assert "majority class (90.00%)" in first and "nbframe compare" in first
    assert "'b' is hardly ever predicted" in second and "--costs b=9" in second
    result = run("evaluate noise.csv --json")
    assert json.loads(result.stdout) and result.stderr.splitlines() == [first, second]


@pytest.mark.parametrize(
    "command",
    [
        "evaluate {} --folds 2",
        "evaluate {} --split 50",
        "evaluate {} --test good.csv",
        "rank {}",
        "compare {} --folds 2",
        "compare {} --folds 2 --try '' --try '--priors uniform'",
    ],
)
def test_the_bad_rows_that_train_skips_are_skipped(command):
    good = [f"{n}.5,{'ab'[n > 5]}\n" for n in range(12)]
    write("good.csv", "".join(["x,k\n", *good]))
    write("bad.csv", "".join(["x,k\n", "-3,a\n", *good[:5], "4,b,7\n", *good[5:], "inf,a\n"]))
    line = f"{command} --numeric lognormal --json"

    result = run(f"{line.format('bad.csv')} --skip-bad-rows")

    def untimed(text):
        return re.sub(r'"(seconds|best_options)": [^,}]*', "", text)

    assert untimed(result.stdout) == untimed(run(line.format("good.csv")).stdout)
    assert re.findall(r"skipped bad.csv:(\d+)", result.stderr) == ["8", "2", "16"]
    assert "skipped 3 bad rows" in result.stderr
    assert "bad.csv:" in refusal(line.format("bad.csv"))


def test_a_saved_model_skips_only_the_rows_that_it_cannot_score():
    write("good.csv", "x,k\n1,a\n2,a\n8,b\n9,b\n")
    write("bad.csv", "x,k\n1,a\ninf,a\n-3,a\n9,b\n")
    run("train good.csv -o m.json --numeric lognormal")
    assert figures("bad.csv --model m.json --skip-bad-rows")["total"] == 3
