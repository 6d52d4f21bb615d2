import json
import shlex

import pytest

import nbframe as nb
from tests.cli.helpers import refusal, run, write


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
