import re
import runpy
import sys

import pytest
from matplotlib.image import imread

import nbframe as nb
from tests.paths import ROOT


@pytest.fixture
def study(shared, monkeypatch, capsys, tmp_path):
    def run(name):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [f"{name}.py", str(shared / "data" / name)])
        runpy.run_path(str(ROOT / "docs" / "examples" / f"{name}.py"), run_name="__main__")
        return capsys.readouterr().out

    return run


def percentages(output):
    return {name: float(figure) for name, figure in re.findall(r"(\S+): ([\d.]+)%", output)}


def test_forest(study):
    assert (
        study("forest")
        == "training: 191 of 198\ntest: 261 of 325\nmean accuracy over all rows: 0.8642\n"
    )


def test_mnist(study, tmp_path):
    accuracy = percentages(study("mnist"))
    assert accuracy["binarised"] >= 84.3
    assert accuracy["kernel"] >= 84.0
    assert imread(tmp_path / "mnist.png")[..., 0].std() > 0.1


def test_adult(study):
    accuracy = percentages(study("adult"))
    assert accuracy["built-in"] >= 85.2
    assert accuracy["classic"] > 80


def test_adults_own_estimator_passes_the_checker():
    script = runpy.run_path(str(ROOT / "docs" / "examples" / "adult.py"))
    assert "weights count as copies" in nb.check_estimator(script["NoneLowHigh"]).passed


def reuters_f1(shared, topic):
    train, test = (
        nb.load_arff(shared / "data" / "weka-samples" / f"Reuters{topic}-{part}.arff")
        for part in ("train", "test")
    )
    result = nb.evaluate(nb.NaiveBayes().build_classifier(train), test)
    return result.f_measure[result.classes.index("1")]


@pytest.mark.parametrize(("topic", "wekas_f1"), [("Grain", 0.708), ("Corn", 0.500)])
def test_reuters_is_at_or_above_wekas_multinomial_text(shared, topic, wekas_f1):
    assert reuters_f1(shared, topic) >= wekas_f1
