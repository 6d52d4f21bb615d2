import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from river import checks, datasets, evaluate, feature_extraction, metrics, preprocessing

import nbframe as nb
from nbframe.integrations.river import NaiveBayesClassifier
from tests.paths import SAMPLES


def test_rivers_checks():
    checks.check_estimator(NaiveBayesClassifier())


def test_progressive_validation_of_a_pipeline():
    model = preprocessing.StandardScaler() | NaiveBayesClassifier()
    score = evaluate.progressive_val_score(datasets.Phishing(), model, metrics.Accuracy())
    assert score.get() > 0.85


@pytest.mark.parametrize(
    "options", [{}, {"half_life": 50}, {"numeric": "kernel", "ignore": "year"}]
)
@pytest.mark.parametrize("form", [pd.DataFrame, pl.DataFrame])
def test_one_many_and_the_core_agree(options, form):
    data = nb.load_arff(SAMPLES / "penguins.arff")
    rows = [dict(row) for row in data]
    labels = [row.pop("species") for row in rows]
    one, many = NaiveBayesClassifier(**options), NaiveBayesClassifier(**options)
    for row, label in zip(rows, labels, strict=True):
        one.learn_one(row, label, w=2.0)
    # The first batch is a row with no sex and no measurements.
    for part in (slice(3, 4), slice(0, 3), slice(4, None)) if not options else [slice(None)]:
        many.learn_many(form(rows[part]), labels[part], w=2.0)
    core = nb.NaiveBayes(**options).build_classifier(data.header).update_classifier(data, 2.0)
    expected = core.distributions_for_instances(data)
    answers = [[one.predict_proba_one(row)[label] for label in core.classes] for row in rows]
    assert_allclose(answers, expected, atol=1e-9)
    answers = many.predict_proba_many(form(rows))[list(core.classes)]
    assert_allclose(answers.to_numpy(), expected, atol=1e-9)
    assert list(many.predict_many(form(rows))) == core.classify_instances(data)


@pytest.mark.parametrize("labels", [[0, 1], [True, False], [(1, 2), "a"], [1.5, 2.5]])
def test_the_callers_labels_come_back(labels):
    X = pd.DataFrame({"x": [0.0, 1.0]}, index=[7, 5])
    one, many = NaiveBayesClassifier(), NaiveBayesClassifier()
    many.learn_many(X, pd.Series(labels))
    for x, label in zip(X["x"], labels, strict=True):
        one.learn_one({"x": x}, label)
    for model in (one, many):
        assert repr([model.predict_one({"x": x}) for x in X["x"]]) == repr(labels)
        assert model.predict_many(X).to_dict() == dict(zip([7, 5], labels, strict=True))
        assert model.predict_proba_many(X).index.tolist() == [7, 5]


def test_before_learning_there_is_no_answer():
    model, X = NaiveBayesClassifier(), pd.DataFrame({"x": [1.0]})
    model.learn_one({"x": 1.0}, None)
    model.learn_one({"x": 1.0}, "a", w=0)
    assert (model.predict_proba_one({"x": 1}), model.predict_one({"x": 1})) == ({}, None)
    assert model.predict_proba_many(X).shape == (1, 0)
    assert model.predict_many(X).tolist() == [None]


def test_bare_text_is_refused_with_the_way_out():
    with pytest.raises(TypeError, match="body"):
        NaiveBayesClassifier().learn_one("win money", True)


def test_features_of_any_name_appear_at_any_time():
    model = NaiveBayesClassifier(estimators={0: "discrete"}, ignore=["class"])
    model.learn_one({0: 7, "late": None, "class": 1}, "a")
    model.learn_one({0: 8, "late": "x", ("a", "b"): True, "text": "one two three"}, "b")
    kinds = {each.name: each.kind for each in model.model.header.attributes[1:]}
    assert kinds == {
        "0": "nominal",
        "late": "nominal",
        "('a', 'b')": "nominal",
        "text": "string",
    }
    assert model.predict_proba_one({0: 8, "unknown": 1}) == pytest.approx({"a": 1 / 3, "b": 2 / 3})
    assert model.predict_proba_one({"0": 8}) == {"a": 0.5, "b": 0.5}
    assert model.predict_proba_many(pd.DataFrame({"0": [8]})).to_numpy().tolist() == [[0.5, 0.5]]


@pytest.mark.parametrize(("x", "y"), [({1: 0.0}, "1"), ({"1": 0.0}, 1), ({1: 0.0}, "True")])
def test_names_and_labels_with_the_same_text_are_refused(x, y):
    model = NaiveBayesClassifier()
    model.learn_one({1: 0.0}, 1)
    model.learn_one({1: 0.0}, np.False_)
    model.learn_one({1: 0.0}, "true")
    with pytest.raises(nb.DataError, match="differ, but a model knows both"):
        model.learn_one(x, y)
    with pytest.raises(nb.DataError, match="differ, but a model knows both"):
        model.learn_many(pd.DataFrame([x]), pd.Series([y]))


def test_bags_of_words_one_by_one_and_in_sparse_batches():
    texts = pd.Series(["win money now", "see you soon", "win win big", "call you now"])
    labels = pd.Series([True, False, True, False])
    one, many = (
        feature_extraction.BagOfWords() | NaiveBayesClassifier(numeric="multinomial")
        for _ in range(2)
    )
    for text, label in zip(texts, labels, strict=True):
        one.learn_one(text, label)
    for rows in (slice(2), slice(2, 4)):
        many.learn_many(texts[rows], labels[rows])
    expected = {True: 16 / 17, False: 1 / 17}  # (3 + 1)^2 to 1, in bags of one size.
    assert one.predict_proba_one("win win unheard") == pytest.approx(expected)
    answer = many.predict_proba_many(pd.Series(["win win unheard"])).iloc[0].to_dict()
    assert answer == pytest.approx(expected)


def test_a_bag_of_words_for_the_default_estimator_gets_one_warning():
    model = feature_extraction.BagOfWords() | NaiveBayesClassifier()

    with pytest.warns(nb.DataWarning, match='numeric="multinomial"') as caught:
        for row in range(30):
            model.learn_one(" ".join(f"w{row}x{word}" for word in range(10)), row % 2)

    assert len(caught) == 1


def test_nullable_labels_come_back_as_integers():
    model = NaiveBayesClassifier()
    model.learn_many(pd.DataFrame({"x": [1.0, 5, 9]}), pd.Series([0, None, 1], dtype="Int64"))

    assert isinstance(model.predict_one({"x": 1.0}), int | np.integer)
