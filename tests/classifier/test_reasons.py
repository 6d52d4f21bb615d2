"""`reasons_for` gives for many rows what `explain` gives for one."""

import numpy as np
import pytest
from scipy import sparse

import nbframe as nb
from nbframe.classifier.features.reasons import reasons_for, reasons_row_by_row
from tests.making import Exponential, mixed

pytestmark = pytest.mark.filterwarnings("ignore::nbframe.DataWarning")


def assert_agrees_with_explain(model, data):
    probabilities = model.distributions_for_instances(data)
    for label in model.classes:
        chosen = np.full(len(data), model.classes.index(label))
        rivals, odds, prior, words = reasons_for(model, data, probabilities, chosen)
        for index, row in enumerate(data):
            expected = model.explain(row, label)
            assert model.classes[rivals[index]] == expected.runner_up
            by_name = dict(zip(model.distributions.keys(), odds[:, index], strict=True))
            assert by_name == pytest.approx(dict(expected.ranked()), abs=1e-8)
            assert prior[index] == pytest.approx(expected.prior_log_odds, abs=1e-8)
            assert words.keys() == expected.words.keys()
            for name, by_row in words.items():
                ranked = expected.ranked_words(name)
                sizes = [abs(odds) for _, odds in by_row[index]]
                assert sizes == pytest.approx([abs(odds) for _, odds in ranked[:5]], abs=1e-8)
                for term, odds_of_term in by_row[index]:
                    assert odds_of_term == pytest.approx(dict(ranked)[term], abs=1e-8)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"numeric": "kernel", "priors": "uniform"},
        {"numeric": Exponential},
        {"estimators": {"a": "mdl"}, "attribute_weights": {"a": 0, "b": 2.5}},
        {"attribute_weights": "learn"},
        {"attribute_weights": "online"},
        {"half_life": "auto"},
    ],
    ids=str,
)
def test_on_mixed_data(settings):
    model = nb.NaiveBayes(**settings).build_classifier(mixed(0, rows=80))
    assert_agrees_with_explain(model, mixed(1, rows=20))


def test_with_a_class_without_rows_and_a_far_value():
    data = nb.Instances.from_arrays([[1, 2], [2, 1], [8, 3], [9, 7], [1e9, 2]], list("aabbc"))
    assert_agrees_with_explain(nb.NaiveBayes().build_classifier(data[:4]), data)


def test_where_classes_are_ruled_out():
    rows = [["p", "r"], ["p", "r"], ["q", "s"], ["p", "s"]]
    data = nb.Instances.from_arrays(rows, list("aabb"), nominal=[0, 1])
    model = nb.NaiveBayes(nominal="discrete(alpha=0)").build_classifier(data[:3])
    assert_agrees_with_explain(model, data)


def test_on_sparse_data_and_without_attributes():
    counts = sparse.csr_array(np.random.default_rng(0).poisson(0.4, (12, 3)))
    data = nb.Instances.from_arrays(counts, np.arange(12) % 3)
    for settings in ({"numeric": "multinomial"}, {"ignore": ["x0", "x1", "x2"]}):
        assert_agrees_with_explain(nb.NaiveBayes(**settings).build_classifier(data), data)


def notes(seed, rows):
    """Texts of three classes, some missing or empty, beside a number and a second text."""
    random = np.random.default_rng(seed)

    def text(k):
        numbers = random.poisson(3 + 4 * k, random.integers(0, 40))
        return " ".join(f"w{n}" for n in numbers) if random.random() < 0.9 else None

    return nb.Instances.from_rows(
        [
            {"x": random.normal(k), "note": text(k), "title": text(k // 2), "k": "abc"[k]}
            for k in random.integers(0, 3, rows)
        ],
        string=["note", "title"],
    )


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"string": "words"},
        {"string": "words", "attribute_weights": {"note": 0.5, "title": 0}},
        {"string": "words", "attribute_weights": "learn"},
        {"attribute_weights": "online"},
        {"half_life": "auto"},
    ],
    ids=str,
)
def test_words_of_texts(settings):
    model = nb.NaiveBayes(**settings).build_classifier(notes(0, 90))
    assert_agrees_with_explain(model, notes(1, 20))


def test_stems_and_the_ends_of_a_text_count_under_the_words_as_they_are_written():
    texts = ["winner winning prizes", "prizes today", "meeting today", "meetings meeting", "太慢了"]
    rows = [{"note": text, "k": k} for text, k in zip(texts, "aabbb", strict=True)]
    data = nb.Instances.from_rows(rows, string=["note"])
    model = nb.NaiveBayes().build_classifier(data)

    reasons = reasons_row_by_row(model, data)

    assert {term for term, _ in reasons.words["note"][1]} == {"prizes", "today", "prizes today"}
    assert_agrees_with_explain(model, data)


def test_words_before_any_text_and_with_a_class_without_rows():
    data = notes(0, 30)
    for rows in ([], np.flatnonzero(data.column("k") < 2)):
        assert_agrees_with_explain(nb.NaiveBayes().build_classifier(data[rows]), data[:8])


def test_a_subclass_that_predicts_in_its_own_way_is_asked_row_by_row():
    class Contrary(nb.NaiveBayes):
        def combine(self, evidence, log):
            return super().combine(evidence, log)[:, ::-1]

    data = notes(0, 30)
    model = Contrary().build_classifier(data)

    reasons = reasons_row_by_row(model, data)

    explained = [model.explain(row) for row in data]
    assert reasons.prior_odds.tolist() == [each.prior_log_odds for each in explained]
    assert reasons.words["note"] == [each.ranked_words("note")[:5] for each in explained]


def test_the_runner_up_is_a_class_with_rows():
    data = nb.Instances.from_arrays([[1], [2], [80], [81], [9]] * 30, list("aabbc") * 30)
    model = nb.NaiveBayes().build_classifier(data[data.column("class") < 2])
    explanation = model.explain({"x0": 1.0})
    assert explanation.probabilities[2] > explanation.probabilities[1]
    assert explanation.runner_up == "b"
