import inspect
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import naive_bayes
from sklearn.calibration import CalibratedClassifierCV
from sklearn.exceptions import NotFittedError
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

import nbframe as nb
from nbframe.integrations.sklearn import NaiveBayesClassifier
from tests.paths import SAMPLES

RANDOM = np.random.default_rng(1)
Y = RANDOM.choice([2, 10, 33], 200, p=[0.5, 0.3, 0.2])
COUNTS = RANDOM.poisson(0.2 + RANDOM.random((34, 12))[Y] / 2).astype(float)


@pytest.fixture(scope="module")
def penguins():
    frame = nb.load_arff(SAMPLES / "penguins.arff").to_frame()
    frame = frame.astype({"sex": object, "species": str})
    return frame.drop(columns="species"), frame["species"]


@pytest.mark.filterwarnings("ignore::nbframe.DataWarning")  # Some of the checks count rows.
@estimator_checks.parametrize_with_checks([NaiveBayesClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_column_names_are_checked():
    estimator_checks.check_dataframe_column_names_consistency("nb", NaiveBayesClassifier())


def test_the_options_are_the_models():
    assert NaiveBayesClassifier().get_params().keys() == inspect.signature(
        nb.NaiveBayes
    ).parameters.keys() - {"new_attributes"}


SHARES = dict(zip([2, 10, 33], np.unique(Y, return_counts=True)[1] / len(Y), strict=True))


@pytest.mark.parametrize(
    ("theirs", "numeric", "priors"),
    [
        (naive_bayes.GaussianNB(var_smoothing=0), "normal(shrinkage=0)", SHARES),
        (naive_bayes.MultinomialNB(alpha=0.5), "multinomial(alpha=0.5)", SHARES),
        (naive_bayes.ComplementNB(), "multinomial(complement=True)", "uniform"),
        (naive_bayes.BernoulliNB(binarize=1), "bernoulli(threshold=1)", SHARES),
        (naive_bayes.CategoricalNB(alpha=0.5), "discrete(alpha=0.5)", SHARES),
    ],
)
@pytest.mark.parametrize("form", [np.asarray, sparse.csc_matrix, pd.DataFrame, pl.DataFrame])
def test_each_replacement_agrees(theirs, numeric, priors, form):
    X = np.minimum(COUNTS, 2)
    ours = NaiveBayesClassifier(numeric=numeric, priors=priors).fit(form(X), Y)
    assert_allclose(ours.predict_proba(form(X)), theirs.fit(X, Y).predict_proba(X), rtol=1e-9)


def test_a_mixed_frame_with_gaps_gives_the_cores_answer(penguins):
    X, y = penguins
    data = nb.Instances.from_frame(X.assign(species=y))
    expected = nb.NaiveBayes().build_classifier(data).distributions_for_instances(data)
    assert_allclose(NaiveBayesClassifier().fit(X, y).predict_proba(X), expected)
    for other in (pl.from_pandas(X), X.to_numpy(), X.to_numpy().tolist()):
        assert_allclose(NaiveBayesClassifier().fit(other, y).predict_proba(other), expected)


def test_pipeline_grid_search_and_calibration(penguins):
    X, y = penguins
    grid = {"numeric": ["normal", nb.KernelEstimator()], "ignore": [(), ["year"]]}
    search = GridSearchCV(NaiveBayesClassifier(), grid, n_jobs=2, cv=3, error_score="raise")
    assert search.fit(X, y).best_score_ > 0.95
    pipeline = make_pipeline(SimpleImputer(strategy="most_frequent"), NaiveBayesClassifier())
    assert pipeline.fit(X, y).score(X, y) > 0.95
    assert CalibratedClassifierCV(NaiveBayesClassifier(), cv=3).fit(X, y).score(X, y) > 0.95


@pytest.mark.parametrize("labels", [[10, 9], [True, False], [2.0, -1.0], ["b", "B"], [2**62, 1]])
def test_the_callers_labels_come_back(labels):
    predicted = NaiveBayesClassifier().fit([[0.0], [1.0]], labels).predict([[0.0], [1.0]])
    assert_array_equal(predicted, np.array(labels), strict=True)


@pytest.mark.parametrize(("kind", "plain"), [("Int64", int), ("boolean", bool)])
def test_nullable_labels_do_not_become_floats(kind, plain):
    model = NaiveBayesClassifier().fit([[0.0], [1.0]], pd.Series([0, 1], dtype=kind))
    assert model.predict([[0.0]]).dtype == plain


def test_partial_fit_with_late_classes_equals_fit():
    order, weights = np.argsort(-Y, kind="stable"), RANDOM.random(len(Y))
    model = NaiveBayesClassifier(estimators={"x0": "discrete"})
    for rows in np.array_split(order, 9):
        model.partial_fit(COUNTS[rows], Y[rows], sample_weight=weights[rows])
    whole = NaiveBayesClassifier(estimators={"x0": "discrete"}).fit(COUNTS, Y, weights)
    assert model.classes_.tolist() == [2, 10, 33]
    assert_allclose(model.predict_log_proba(COUNTS), whole.predict_log_proba(COUNTS))


def test_classes_may_be_named_ahead():
    model = NaiveBayesClassifier().partial_fit([[1.0]], [5], classes=[7, 5, 3])
    assert model.predict_proba([[1.0]]).argmax() == 1
    assert model.classes_.tolist() == [3, 5, 7]


@pytest.mark.parametrize(
    "y", [[1, "1"], np.array([1, "1"], object), ["true", "True"], ["a", None], [1, "a"]]
)
def test_labels_that_would_be_confused_are_refused(y):
    with pytest.raises(ValueError, match=r"differ|missing|mix"):
        NaiveBayesClassifier().fit([[0.0], [1.0]], y)


@pytest.mark.parametrize(("X", "y"), [([[1.0]], ["1"]), ([[np.inf]], [3])])
def test_a_refused_batch_changes_nothing(X, y):
    model = NaiveBayesClassifier().fit([[0.0], [1.0]], [1, 2])
    with pytest.raises(nb.DataError):
        model.partial_fit(X, y)
    assert (model.classes_.tolist(), model.model_.classes) == ([1, 2], ("1", "2"))


def test_a_failed_fit_leaves_no_stale_model():
    model = NaiveBayesClassifier().fit([[0.0], [1.0]], [1, 2])
    with pytest.raises(ValueError, match="continuous"):
        model.fit([[0.0, 1.0], [1.0, 1.0]], [0.5, 0.7])
    with pytest.raises(NotFittedError):
        model.predict([[0.0, 1.0]])


def test_an_estimator_decides_a_columns_kind_and_a_column_may_be_named_class():
    X = pd.DataFrame({"class": [1, 3, 3], "note": ["a b", "c", "c"]})
    model = NaiveBayesClassifier(estimators={"class": "discrete", "note": "words"}).fit(
        X, [0, 1, 1]
    )
    assert [each.kind for each in model.model_.header.attributes] == [
        "nominal",
        "string",
        "nominal",
    ]
    assert model.partial_fit(X, [0, 1, 1]).predict(X).tolist() == [0, 1, 1]


def test_sparse_counts_warn_only_under_the_default():
    with pytest.warns(nb.DataWarning, match='numeric="multinomial"'):
        NaiveBayesClassifier().fit(sparse.csr_array(COUNTS), Y)
    NaiveBayesClassifier(numeric="normal").fit(sparse.csr_array(COUNTS), Y)


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, sparse.csr_array])
def test_a_matrix_is_not_copied(form):
    values = RANDOM.random((20_000, 200))
    X, y = form(values), np.arange(len(values)) % 2
    tracemalloc.start()
    try:
        nb.NaiveBayes("multinomial").build_classifier(nb.Instances.from_arrays(X, y))
        core = tracemalloc.get_traced_memory()[1]
        tracemalloc.reset_peak()
        NaiveBayesClassifier("multinomial").fit(X, y).predict(X)
        assert tracemalloc.get_traced_memory()[1] < core + values.nbytes / 4
    finally:
        tracemalloc.stop()


def test_dummy_columns_are_the_same_as_bools_and_as_numbers():
    y = np.arange(60) % 3
    dummies = pd.get_dummies(pd.Series((y + (np.arange(60) % 7 == 0)).astype(str)), prefix="is")
    counts = NaiveBayesClassifier(numeric="multinomial", priors="uniform").fit(dummies, y)
    plain = NaiveBayesClassifier().fit(dummies, y)

    expected = naive_bayes.MultinomialNB(fit_prior=False).fit(dummies, y).predict_proba(dummies)
    assert counts.predict_proba(dummies) == pytest.approx(expected)
    assert plain.predict_proba(dummies.astype(int)) == pytest.approx(plain.predict_proba(dummies))


def test_a_column_that_was_empty_in_training_tells_nothing():
    X = pd.DataFrame({"a": [1.0, 2, 8, 9, 8], "note": pd.Series([None] * 4 + ["x"], dtype=object)})

    for rows in (X, X.to_numpy()):
        assert NaiveBayesClassifier().fit(rows[:4], [0, 0, 1, 1]).predict(rows[4:]) == [1]


def test_a_frame_of_long_integers_keeps_them_apart():
    X, y = pd.DataFrame({"code": [2**60, 2**60 + 1] * 10}), [0, 1] * 10
    assert NaiveBayesClassifier().fit(X, y).predict(X).tolist() == y
