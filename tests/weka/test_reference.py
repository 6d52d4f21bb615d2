"""Real Weka's figures and reports. recorded/record.sh made those for our own files."""

import csv
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import nbframe as nb
from nbframe import weka
from nbframe.weka.figures import Figures, Predictions
from tests.paths import SAMPLES, SHARED, weka_table
from tests.weka.helpers import MODES, built, run, without_times

pytestmark = pytest.mark.filterwarnings("ignore::nbframe.DataWarning")

RECORDED = Path(__file__).parent / "recorded"
REPORTS = [*sorted(RECORDED.glob("*.txt")), *sorted(SHARED.glob("weka/reports/*.txt"))]


def figures_of_weka(name):
    """A table's rows for our own sample files, then for the shared data if that is present."""
    lines = (RECORDED / name).read_text(encoding="utf-8").splitlines()
    own = [row | {"path": SAMPLES / row["file"]} for row in csv.DictReader(lines, delimiter="\t")]
    return own + [row | {"path": SHARED / "data" / row["file"]} for row in weka_table(name)]


SAMPLED = defaultdict(list)
for line in figures_of_weka("probabilities.tsv"):
    SAMPLED[line["file"], line["mode"]].append(line)

loaded = cache(nb.load_arff)


@pytest.mark.parametrize(
    "row", figures_of_weka("cross_validation.tsv"), ids=lambda row: f"{row['file']}-{row['mode']}"
)
def test_ten_folds(row):
    data = loaded(row["path"])
    result = nb.cross_validate(weka.NaiveBayes(**MODES[row["mode"]]), data)

    folds = []
    for test in (result.fold == fold for fold in range(10)):
        train = ~test & (result.actual >= 0)
        counts = 1 + np.bincount(result.actual[train], data.weights[train], len(result.classes))
        own = result.probabilities[test], result.actual[test], data.weights[test]
        folds.append(Predictions(*own, counts / counts.sum()))
    figures = Figures(folds)
    found = {
        "log_loss": result.log_loss,
        "kappa": figures.kappa,
        "mean_absolute_error": figures.errors[0],
        "root_mean_squared_error": figures.errors[1],
        "relative_absolute_error": figures.relative_errors[0],
    }
    assert (result.correct, result.total) == (float(row["correct"]), float(row["total"]))
    assert found == pytest.approx({name: float(row[name]) for name in found}, rel=0, abs=1e-9)


@pytest.mark.parametrize(("name", "mode"), SAMPLED)
def test_probabilities(name, mode):
    rows = SAMPLED[name, mode]
    data = loaded(rows[0]["path"])
    found = built(mode, data).distributions_for_instances(data[[int(row["row"]) for row in rows]])

    expected = np.array([row["probabilities"].split() for row in rows], float)
    np.testing.assert_allclose(found, expected, rtol=0, atol=1e-9)


@pytest.mark.parametrize("row", weka_table("estimators.tsv"))
def test_estimators(row):
    estimator = {
        "NormalEstimator(0.3)": weka.NormalEstimator(0.3),
        "KernelEstimator(0.3)": weka.KernelEstimator(0.3),
        "DiscreteEstimator(10,laplace)": weka.DiscreteEstimator(10, True),
        "PoissonEstimator": weka.PoissonEstimator(),
    }[row["estimator"]]
    for value, weight in zip(row["values_added"].split(), row["weights"].split(), strict=True):
        estimator.addValue(float(value), float(weight))

    expected = pytest.approx(float(row["probability"]), rel=1e-9, abs=0)
    assert estimator.getProbability(float(row["x"])) == expected


@pytest.mark.parametrize("path", REPORTS, ids=lambda path: path.stem)
def test_reports(path, monkeypatch):
    command, _, expected = path.read_text().partition("\n")
    _, kind, *flags = command.split()
    monkeypatch.chdir(RECORDED if path.parent == RECORDED else SHARED / "data" / "weka-samples")

    assert run(*flags, *["--updateable"] * kind.endswith("Updateable")) == without_times(expected)
