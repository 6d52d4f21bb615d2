import numpy as np
import pytest
from sklearn import metrics

import nbframe as nb
from nbframe import report
from tests.report.samples import blobs, built, sample


@pytest.fixture(scope="module")
def result():
    data = blobs(300, 2, 3).relabel("class", {2: 0})
    return nb.cross_validate(nb.NaiveBayes(costs={1: 4}), data)


def test_cost_is_drawn_for_each_threshold(result):
    curve, now, _ = report.plot_cost(result).axes[0].lines
    risk, rare = result.probabilities[:, 1], result.actual == 1
    for threshold, cost in curve.get_xydata():
        assert cost == pytest.approx(np.mean(np.where(risk >= threshold, ~rare, 4 * rare)))
    assert now.get_xydata()[0] == pytest.approx([0.2, result.mean_cost])


def test_precision_and_recall_are_of_the_rarer_class(result):
    drawn = report.plot_precision_recall(result).axes[0].lines[0].get_xydata()
    precision, recall, _ = metrics.precision_recall_curve(result.actual, result.probabilities[:, 1])
    assert set(map(tuple, drawn[1:])) <= set(zip(recall, precision, strict=True))
    assert np.diff(drawn[:, 0]) @ drawn[1:, 1] == pytest.approx(result.pr_area[1], abs=0.01)


def test_calibration_of_one_class(result):
    x, y = report.plot_calibration(result, 1).axes[0].lines[-1].get_xydata()[0]
    lowest = result.probabilities[:, 1] // 0.1 == x // 0.1
    assert (x, y) == pytest.approx(
        (result.probabilities[lowest, 1].mean(), result.actual[lowest].mean())
    )


def test_what_cannot_be_drawn_is_named(result):
    with pytest.raises(nb.DataError, match="no class 'x'"):
        report.plot_precision_recall(result, "x")
    with pytest.raises(nb.DataError, match="two classes, not 3"):
        report.plot_cost(nb.cross_validate(nb.NaiveBayes(), sample("iris")))


@pytest.mark.parametrize("numeric", ["mdl", "binned(width=0.5)", "binned(edges=[-1, 0, 0.2, 1])"])
def test_bins_are_densities_on_the_histograms_scale(numeric):
    data = blobs(4000, 1, 2)
    axes = report.plot_attribute(built(data, numeric=numeric), "x0", data).axes[0]
    assert axes.get_ylabel() == "Density" and len(axes.patches) == len(axes.lines) == 2
    for line in axes.lines:
        assert np.trapezoid(line.get_ydata(), line.get_xdata()) == pytest.approx(1, abs=0.02)
