import json
import shlex
import sys

import pytest

import nbframe as nb
from nbframe.cli import main
from tests.cli.helpers import refusal, reviews, run, write


def test_the_winners_options_can_be_pasted():
    given = "--class sex --ignore year --ignore island --costs male=3 --skip-bad-rows"
    text = run(f"compare penguins.arff --folds 3 --repeats 1 {given}").stdout
    found = json.loads(run(f"compare penguins.arff --folds 3 --repeats 1 --json {given}").stdout)

    winner = text.splitlines()[-1].removeprefix("Best: ")

    assert winner == found["best_options"] and "Mean cost" in text
    assert f"* {found['best']} " in text and len(found["results"]) == 6
    again = json.loads(run(f"evaluate penguins.arff --folds 3 --json {winner}").stdout)
    assert again.items() < found["results"][found["best"]].items()
    run(f"train penguins.arff -o m.json {winner}")
    assert nb.load_model("m.json").costs == {"male": 3}


def test_own_settings():
    own = "--estimator 'humidity=binned(width=5)' --ignore windy"
    line = f"compare weather.arff --json --try '' --try {shlex.quote(own)} --ignore outlook"

    results = json.loads(run(line).stdout)["results"]

    model = nb.NaiveBayes(estimators={"humidity": "binned(5)"}, ignore=["windy", "outlook"])
    expected = nb.cross_validate(model, nb.load_arff("weather.arff"), repeats=3)
    assert results.keys() == {"plain", own}
    assert results[own]["log_loss"] == expected.log_loss


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        ("--try '--numeric mdl' --numeric kernel", "both in --try and outside"),
        ("--try '--numeric mdl --numeric kernel'", "more than once"),
        ("--try '--folds 3'", "No such option"),
        ('--try "\'"', "No closing quotation"),
        ("--costs setos=2", "Did you mean 'setosa'"),
    ],
)
def test_bad_settings(flags, cause):
    assert cause in refusal(f"compare iris.arff {flags}")


def test_rank_is_pythons():
    model = nb.NaiveBayes(numeric="kernel", ignore=["year"])
    expected = nb.rank_attributes(model, nb.load_arff("penguins.arff"))
    line = "rank penguins.arff --numeric kernel --ignore year"

    assert list(json.loads(run(f"{line} --json").stdout).items()) == expected
    assert [each.split() for each in run(line).stdout.splitlines()[1:]] == [
        [name, f"{share:.2%}"] for name, share in expected
    ]


def test_show_fits_the_screen_with_the_most_telling_labels(monkeypatch):
    monkeypatch.setenv("LINES", "24")
    rows = [f"p{i},1.5,{k}\n" for i in range(200) for k in "ab"] + ["p150,2.5,a\n"] * 30
    write("codes.csv", "postcode,x,k\n" + "".join(rows + ["p99,2.5,b\n"] * 9))
    run("train codes.csv -o m.json --nominal postcode")

    lines = run("show m.json").stdout.splitlines()

    assert len(lines) < 24 and "--all" in lines[-1]
    assert [line.split()[0] for line in lines if line.startswith("  p")][:2] == ["p150", "p99"]
    assert run("show m.json --all").stdout == f"{nb.load_model('m.json').describe()}\n"


def test_show_fits_many_classes_and_attributes_and_names_the_costs(monkeypatch):
    monkeypatch.setenv("LINES", "24")
    monkeypatch.setenv("COLUMNS", "80")
    rows = "".join(f"{f'{n / 7},' * 9}c{n % 30}\n" for n in range(150))
    write("wide.csv", f"{','.join('abcdefghi')},k\n{rows}")
    run("train wide.csv -o m.json --costs c3=4")

    text = run("show m.json").stdout

    assert text.count("\n") < 24 and max(map(len, text.splitlines())) <= 80
    shown = len(text.splitlines()[2].split())
    assert shown > 5 and f"... and {30 - shown} more classes" in text and "{'c3': 4.0}" in text
    assert "c29" in run("show m.json --all").stdout


def test_show_lists_the_top_words():
    write("reviews.csv", reviews())
    run("train reviews.csv -o m.json")
    lines = [" ".join(line.split()) for line in run("show m.json").stdout.splitlines()]
    pairs = zip(*nb.load_model("m.json").top_words("text").values(), strict=True)
    assert lines[-10:] == [f"top word {n} {a} {b}" for n, (a, b) in enumerate(pairs, 1)]
    assert lines[-10] == "top word 1 splendid dreadful"


def test_a_winner_that_neglects_a_class_is_pointed_out():
    write("noise.csv", "x,k\n" + "1.5,a\n" * 90 + "1.5,b\n" * 10)
    assert "try --costs b=9" in run("compare noise.csv --try '' --repeats 1").stdout


def test_progress_is_shown_on_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    main(["compare", "weather.arff", "--folds", "2", "--repeats", "1"], standalone_mode=False)
    assert "Comparing:   0%" in capsys.readouterr().err
