import io
import math
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.figure import Figure

import nbframe as nb
from nbframe import report
from tests.making import Exponential
from tests.report.samples import ODD_TEXTS, blobs, built, odd_table, sample

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
table = nb.Instances.from_arrays


def texts(figure):
    """What a reader sees written in the figure."""
    root = ElementTree.fromstring(figure._repr_svg_())
    return [text.text for text in root.iter("{http://www.w3.org/2000/svg}text")]


def curves(figure):
    return [line.get_data() for line in figure.axes[0].lines]


@pytest.mark.parametrize("numeric", ["normal", "kernel", "lognormal", Exponential])
@pytest.mark.parametrize("with_data", [True, False])
def test_curves_are_the_cells_probabilities(numeric, with_data):
    data, name = sample("penguins"), "bill_length_mm"
    model = built(data, numeric=numeric)
    figure = report.plot_attribute(model, name, data if with_data else None)
    assert isinstance(figure, Figure)
    for (across, up), cell in zip(curves(figure), model.distributions[name], strict=True):
        assert up[::20] == pytest.approx([cell.get_probability(x) for x in across[::20]])
        assert across[0] < 43 < 44 < across[-1]
    assert {name, *model.classes} <= set(texts(figure))


@pytest.mark.parametrize(("scale", "offset"), [(1, 0), (1e-7, 0), (1e6, -1e7), (1, 1e9)])
def test_without_data_the_range_fits_the_curves(scale, offset):
    values = np.random.default_rng(0).normal(size=(200, 1)) * scale + offset
    ((across, up),) = curves(report.plot_attribute(built(table(values, ["a"] * 200)), "x0"))
    assert np.trapezoid(up, across) == pytest.approx(1, abs=0.01)
    assert np.ptp(across) < 15 * scale


def test_the_data_is_drawn_as_a_density_and_outliers_do_not_squash_it():
    values = np.append(np.random.default_rng(0).normal(size=999), 1e6)[:, None]
    data = table(values, ["a"] * 1000)
    axes = report.plot_attribute(built(data, numeric="kernel"), "x0", data).axes[0]
    heights, edges, _ = axes.patches[0].get_data()
    assert heights @ np.diff(edges) == pytest.approx(0.999)
    assert axes.get_xlim()[1] < 10


@pytest.mark.parametrize("numeric", ["kernel", "poisson"])
def test_whole_numbers_get_one_point_each(numeric):
    data = table(np.random.default_rng(0).poisson(5, (5000, 1)), ["a"] * 5000)
    ((across, up),) = curves(report.plot_attribute(built(data, numeric=numeric), "x0", data))
    assert across[:8] == pytest.approx(range(8))
    assert up[5] == pytest.approx(math.exp(-5) * 5**5 / 120, abs=0.015)


def test_labels_get_bars_and_the_data_meets_them_by_text():
    model = built(table([["a"], ["b"], ["b"]], list("yyy"), nominal=[0]))
    axes = report.plot_attribute(model, "x0", table([["b"]], ["y"], nominal=[0])).axes[0]
    assert [bar.get_width() for bar in axes.patches] == pytest.approx([0.4, 0.6])
    assert list(axes.lines[0].get_xdata()) == [0, 1]


def test_text_shows_its_telling_words():
    common = " ".join(f"w{i}" for i in range(30))
    rows = f"'{common} prize',spam\n'{common} lunch',ham\n" * 5
    head = "@relation r\n@attribute mail string\n@attribute c {spam,ham}\n@data\n"
    data = nb.load_arff(io.StringIO(head + rows))
    for estimator in ("text", "words"):
        figure = report.plot_attribute(model := built(data, string=estimator), "mail", data)
        assert figure.axes[0].get_yticklabels()[0].get_text() == "prize"
        assert "lunch" in texts(figure)
        explanation = model.explain({"mail": "prize"})
        assert figure.axes[0].patches[0].get_width() == pytest.approx(explanation.ranked()[0][1])
        assert "“prize”" in texts(report.plot_explanation(explanation))
    with pytest.raises(nb.DataError, match="needs data"):
        report.plot_attribute(built(data), "mail")


def test_a_misspelt_attribute_gets_a_hint():
    with pytest.raises(nb.DataError, match="Did you mean 'outlook'"):
        report.plot_attribute(built(sample("weather")), "outlok")


def test_confusion_matrix_has_true_classes_in_rows():
    model = built(table([[0], [1], [10], [11]], list("aabb")))
    evaluation = nb.evaluate(model, table([[0], [10], [10]], list("aab"), [5, 2, 1_250_000]))
    cells = report.plot_confusion_matrix(evaluation).axes[0].texts
    counts = {cell.get_position(): cell.get_text() for cell in cells}
    assert counts == {(0, 0): "5", (1, 0): "2", (1, 1): "1.25M"}


def test_many_classes_stay_readable():
    data = blobs(600, 3, 60)
    evaluation = nb.cross_validate(nb.NaiveBayes(), data)
    assert len(report.plot_confusion_matrix(evaluation).axes[0].get_yticks()) == 30
    legend = [text.get_text() for text in report.plot_roc(evaluation).axes[0].get_legend().texts]
    assert len(legend) == 7
    assert f"{evaluation.roc_area.argmin()} ({evaluation.roc_area.min():.3f})" in legend


def test_roc_curves_are_thinned_but_keep_their_area():
    evaluation = nb.cross_validate(nb.NaiveBayes(), blobs(5000, 2, 3))
    _, *drawn = curves(report.plot_roc(evaluation))
    assert [np.trapezoid(up, across) for across, up in drawn] == pytest.approx(
        evaluation.roc_area, abs=1e-3
    )
    assert max(len(up) for _, up in drawn) <= 400


def test_calibration_sets_claims_against_results():
    model = built(table([[1]] * 8, list("aaaaaaab")), ignore="x0")
    figure = report.plot_calibration(nb.evaluate(model, table([[1]] * 21, [*"ab" * 10, None])))
    assert np.ravel(curves(figure)[-1]) == pytest.approx([0.8, 0.5])
    assert "Calibration: 30.0 points off" in texts(figure)


def test_learning_curves():
    runs = {
        life: nb.prequential(nb.NaiveBayes(half_life=life), sample("drift")) for life in (9, 99)
    }
    for (_, up), run in zip(curves(report.plot_learning_curve(runs)), runs.values(), strict=True):
        assert up == pytest.approx(run.curve["window_accuracy"])
    assert len(curves(report.plot_learning_curve(runs[9]))) == 3
    with pytest.raises(TypeError, match="prequential"):
        report.plot_learning_curve(nb.cross_validate(nb.NaiveBayes(), sample("iris")))


def test_a_stream_has_no_probabilities_to_draw(tmp_path):
    nb.save_arff(sample("iris"), tmp_path / "iris.arff")
    evaluation = nb.prequential(nb.NaiveBayes(), nb.stream_arff(tmp_path / "iris.arff"))
    for plot in (report.plot_roc, report.plot_calibration):
        with pytest.raises(nb.DataError, match="stream"):
            plot(evaluation)


def test_an_explanations_bars_add_up():
    data = blobs(100, 800, 2)
    explanation = built(data).explain(data[0])
    axes = report.plot_explanation(explanation).axes[0]
    odds = abs(np.diff(np.log(explanation.probabilities))[0])
    assert sum(float(text.get_text()) for text in axes.texts) == pytest.approx(odds, abs=0.07)
    assert axes.get_yticklabels()[-2].get_text() == "788 other attributes"


def test_evidence_that_rules_a_class_out_is_drawn():
    data = table([["a"], ["b"]], list("pq"), nominal=[0])
    explanation = built(data, nominal=nb.DiscreteEstimator(alpha=0)).explain(data[0])
    assert "+inf" in texts(report.plot_explanation(explanation))


def test_names_and_labels_stay_text():
    data = odd_table()
    model, evaluation = built(data), nb.cross_validate(nb.NaiveBayes(), data)
    run = nb.prequential(nb.NaiveBayes(), data)
    for figure in (
        report.plot_confusion_matrix(evaluation),
        report.plot_roc(evaluation),
        report.plot_attribute(model, ODD_TEXTS[0], data),
        report.plot_learning_curve(dict.fromkeys(ODD_TEXTS, run)),
    ):
        written = " ".join(texts(figure))
        assert [text for text in ODD_TEXTS if text not in written] == []
    assert "$x^$ = 0" in texts(report.plot_explanation(model.explain(data[0])))


def test_a_picture_takes_letters_from_whichever_font_has_them():
    # Of matplotlib's own fonts, the default lacks these, and STIX has them.
    data = table([[0], [1]], ["\N{CIRCLED LATIN CAPITAL LETTER A}", "\N{HIRAGANA LETTER NO}"])
    picture = io.BytesIO()
    report.plot_confusion_matrix(nb.evaluate(built(data), data)).savefig(picture, format="png")
    assert picture.getvalue().startswith(b"\x89PNG")  # And no warning of a missing glyph.


def python(code):
    return subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=False)


def test_without_matplotlib_the_extra_is_named():
    code = "import sys; sys.modules['matplotlib'] = None; import nbframe.report"
    assert "pip install 'nbframe[plot]'" in python(code).stderr


def test_pyplot_is_left_alone():
    code = "import sys; from nbframe.report import canvas; canvas.new_plot()[0].svg()"
    assert python(f"{code}; print('matplotlib.pyplot' in sys.modules)").stdout.strip() == "False"
