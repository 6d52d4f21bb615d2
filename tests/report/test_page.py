import html
import io
import math
import re

import numpy as np
import pytest
from scipy import sparse

import nbframe as nb
from nbframe.classifier.features import attribute_weights as weights
from nbframe.report import save_report
from nbframe.report.canvas import COLOURS
from tests.cli.helpers import reviews
from tests.report.samples import ODD_TEXTS, blobs, built, odd_table, sample

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
table = nb.Instances.from_arrays


@pytest.fixture
def page_of(tmp_path):
    def page_of(data, model=None, evaluation=None):
        model = model or built(data)
        evaluation = evaluation or nb.cross_validate(model, data, folds=3)
        save_report(tmp_path / "page.html", evaluation, model, data)
        return (tmp_path / "page.html").read_text(encoding="utf-8")

    return page_of


def ranking(page):
    rows = re.findall(r"<tr><td>([^<]*)<td>\w+<td>[\d.]+<td>([\d.]+)%", page)
    return {name: float(share) for name, share in rows}


def mistakes(page):
    """Each mistake's place, its probability in percent, and the sum of its terms."""
    found = re.findall(r"<h3>\w+ (\d+):.*? at (?:over )?([\d.]+)%.*?<th>([+-][\d.]+)<th>", page)
    return [(int(place), float(percent), float(odds)) for place, percent, odds in found]


@pytest.mark.parametrize("options", [{}, {"attribute_weights": "learn"}, {"half_life": 20}])
def test_mistakes_are_explained_by_the_model_of_their_fold(page_of, options):
    data = blobs(60, 2, 2)
    model = built(data, **options)
    evaluation = nb.cross_validate(model, data)
    top = evaluation.probabilities.max(axis=1)
    wrong = evaluation.probabilities.argmax(axis=1) != evaluation.actual
    shown = mistakes(page_of(data, model, evaluation))
    for true in (0, 1):
        rows = [row for row, _, _ in shown if evaluation.actual[row] == true]
        assert rows == np.argsort(-top * wrong * (evaluation.actual == true))[:3].tolist()
    for row, percent, odds in shown:
        assert percent == pytest.approx(100 * top[row], abs=0.006)
        assert odds == pytest.approx(math.log(top[row] / (1 - top[row])), abs=0.006)


def test_figures_plots_and_ranking(page_of):
    data = sample("iris")
    evaluation = nb.cross_validate(nb.NaiveBayes(), data)
    page = page_of(data, evaluation=evaluation)
    assert f"{evaluation.accuracy:.2%}" in page
    assert page.count("<svg") == 3 + 4
    assert [name[:5] for name in ranking(page)] == ["petal", "petal", "sepal", "sepal"]
    assert page == page_of(data, evaluation=evaluation)


def test_only_a_model_that_beats_the_baseline_is_headlined_in_blue(page_of):
    assert 'class="tiles good"' in page_of(blobs(60, 2, 2))
    page = page_of(table([[1.5]] * 40, ["a"] * 30 + ["b"] * 10))
    assert 'class="tiles poor"' in page and "nbframe compare" in page


def test_two_classes_with_costs(page_of):
    data = blobs(90, 2, 3).relabel("class", {2: 0})
    model = built(data, costs={1: 6})
    evaluation = nb.cross_validate(model, data, repeats=2)
    page = page_of(data, model, evaluation)
    assert f"<div>Mean cost<strong>{evaluation.mean_cost:.4f}<" in page
    for title in ("Precision-recall", "Calibration of 1", "Cost against threshold"):
        assert f">{title}" in page
    for row, percent, _ in mistakes(page):
        decided = evaluation.predicted[row]
        assert decided != evaluation.actual[row]
        assert percent == pytest.approx(100 * evaluation.probabilities[row, decided], abs=0.006)


def test_an_id_is_pointed_out_and_tells_nothing(page_of):
    data = table([[f"n{i}", i // 30 + 0.5] for i in range(60)], np.arange(60) // 30, nominal=[0])
    with pytest.warns(nb.DataWarning):
        model = built(data)
    model.warns = False
    page = page_of(data, model)
    assert "looks like a row number or ID" in page
    assert ranking(page) == pytest.approx({"x0": 0, "x1": 100}, abs=0.1)
    assert "There were none." in page


def test_test_data_with_a_class_that_the_model_never_saw(page_of):
    model = built(table([[0], [1], [10], [11]], list("aabb")))
    test = table([[0], [10], [10], [3], [0]], ["a", "b", "new", None, "b"], [1, 1, 1, 1, 0])
    with pytest.warns(nb.DataWarning):
        evaluation = nb.evaluate(model, test)
    page = page_of(test, model, evaluation)
    assert "never saw count as wrong: 1." in page
    assert [row for row, _, _ in mistakes(page)] == [2]


def test_test_then_train_gets_its_learning_curve_drawn(page_of):
    data, model = sample("drift"), nb.NaiveBayes()
    result = nb.prequential(model, data, window=200)
    page = page_of(data, model, result)
    (svg,) = re.findall(r'<figure aria-label="Learning curve">(.*?)</figure>', page, re.DOTALL)
    assert f">model ({result.accuracy:.1%})<" in svg
    assert f">majority class ({result.majority_accuracy:.1%})<" in svg
    # The model's line has the first colour. Scaled back from pixels, it must be the curve.
    line = max(re.findall(rf'<path d="([^"]*)"[^>]*stroke: {COLOURS[0]}', svg), key=len)
    x, y = np.array(re.findall(r"[\d.]+", line), float).reshape(-1, 2).T
    rows, accuracy = result.curve["rows"], result.curve["window_accuracy"]
    drawn_rows = np.interp(x, [x[0], x[-1]], [rows[0], rows[-1]])
    drawn_accuracy = np.interp(y, [y.min(), y.max()], [accuracy.max(), accuracy.min()])
    assert len(x) > 100
    assert drawn_accuracy == pytest.approx(np.interp(drawn_rows, rows, accuracy), abs=0.01)
    assert mistakes(page) == []


def test_names_and_labels_stay_text(page_of):
    page = page_of(odd_table())
    assert "<script" not in page
    assert "<img" not in page
    assert [text for text in ODD_TEXTS if f"<td>{html.escape(text)}<" not in page] == []


def test_many_classes_and_attributes_make_a_small_page(page_of):
    page = page_of(blobs(260, 800, 26))
    assert len(ranking(page)) == 800
    assert page.count("<svg") == 3 + 6
    assert len(page) < 700_000


def test_wide_sparse_data_is_ranked_by_its_common_columns(page_of, monkeypatch):
    monkeypatch.setattr(weights, "_MOST_TERMS", 2000)
    X, y = np.random.default_rng(0).poisson(0.05, (100, 50)), np.arange(100) % 2
    X[:, 48], X[:, 49] = 3 * (1 - y), 3 * y
    data = table(sparse.csr_array(X), y)
    page = page_of(data, built(data, numeric="multinomial"))
    assert set(list(ranking(page))[:2]) == {"x48", "x49"}
    assert "10 of 50 attributes, among the 10 that are least often 0" in page


@pytest.mark.parametrize(("y", "ignore"), [("aaa", []), ("abc", []), ("aab", ["x0", "x1"])])
def test_tables_with_little_to_show(page_of, y, ignore):
    data = table([[0.1, np.nan]] * 3, list(y))
    page = page_of(data, built(data, ignore=ignore))
    assert list(ranking(page).values()) == [0] * (2 - len(ignore))


def test_the_wrong_table_or_model_is_refused_and_the_old_page_kept(page_of, tmp_path):
    data = sample("iris")
    evaluation = nb.evaluate(model := built(data), data)
    (tmp_path / "page.html").write_text("old")
    for other in (data[:100], data[::-1]):
        with pytest.raises(nb.DataError, match="the table that was evaluated"):
            page_of(other, model, evaluation)
    with pytest.raises(nb.DataError, match="the same model"):
        page_of(data, built(data, numeric="kernel"), evaluation)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_a_text_has_its_top_words_and_its_mistakes_their_words(page_of):
    data = nb.load_csv(io.StringIO(reviews() + "0.1,a splendid lamp,bad\n"))
    model = built(data)
    evaluation = nb.cross_validate(model, data, folds=3)

    page = page_of(data, model, evaluation)

    listed = re.findall(r"<span>([^<]*)</span>", page)
    assert listed == [word for words in model.top_words("text").values() for word in words]
    assert re.findall(r'<tr class="word"><td>“([^<]*)”', page)[0] == "splendid"
    ((line, _, odds),) = mistakes(page)
    assert line == 202 and odds == pytest.approx(evaluation.log_odds[-1].max(), abs=0.006)


def test_words_stay_text(page_of):
    class Whole(nb.TextEstimator):
        def tokenize(self, text):
            return text.split()

    rows = [{"t": "<img> x", "k": "a"}, {"t": "y z", "k": "b"}] * 9 + [{"t": "<img>", "k": "b"}]
    data = nb.Instances.from_rows(rows, string=["t"])
    page = page_of(data, built(data, string=Whole))
    assert "<img" not in page and "<span>&lt;img&gt;<" in page and "“&lt;img&gt;”" in page


def test_unknown_labels_in_the_test_data_are_pointed_out(page_of):
    model = built(table([["old"], ["same"]] * 50, list("ab") * 50, nominal=[0]))
    test = table([["new"], ["same"]] * 50, list("ab") * 50, nominal=[0])
    with pytest.warns(nb.DataWarning):
        evaluation = nb.evaluate(model, test)
    assert "in 50 of 100 rows" in page_of(test, model, evaluation)
