"""Each built-in against its formula, scipy.stats or scikit-learn."""

import copy
import pickle

import numpy as np
import pytest
from scipy import sparse, stats
from scipy.special import logsumexp
from sklearn import naive_bayes

import nbframe as nb
from tests.making import numbers

RANDOM = np.random.default_rng(0)
COUNTS = RANDOM.negative_binomial(3, 0.3, 200).astype(float)
AMOUNTS = RANDOM.lognormal(1, 0.7, 200)


def fitted(estimator, values):
    estimator.add_values(np.asarray(values), np.ones(len(values)))
    return estimator


@pytest.mark.parametrize(
    ("estimator", "values", "reference"),
    [
        (nb.NormalEstimator, AMOUNTS, stats.norm(AMOUNTS.mean(), AMOUNTS.std()).logpdf),
        (nb.ExponentialEstimator, AMOUNTS, stats.expon(scale=AMOUNTS.mean()).logpdf),
        (nb.LogNormalEstimator, AMOUNTS, stats.lognorm(*stats.lognorm.fit(AMOUNTS, floc=0)).logpdf),
        (nb.PoissonEstimator, COUNTS, stats.poisson(COUNTS.mean()).logpmf),
        (
            nb.NegativeBinomialEstimator,
            COUNTS,
            stats.nbinom(
                COUNTS.mean() ** 2 / (COUNTS.var() - COUNTS.mean()), COUNTS.mean() / COUNTS.var()
            ).logpmf,
        ),
    ],
)
def test_parametric_families_agree_with_scipy(estimator, values, reference):
    queries, singly = np.array([1.0, 2, 7, 30, 5000]), estimator()
    for value in values:
        singly.add_value(value)

    for each in (singly, fitted(estimator(), values)):
        assert each.log_probabilities(queries) == pytest.approx(reference(queries), rel=1e-9)
        assert each.get_probability(7) == pytest.approx(np.exp(reference(7)), rel=1e-9, abs=0)


@pytest.mark.parametrize("as_matrix", [np.array, sparse.csr_array])
@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("multinomial(alpha=0.3)", naive_bayes.MultinomialNB(alpha=0.3, fit_prior=False)),
        ("multinomial(complement=True)", naive_bayes.ComplementNB()),
        ("bernoulli(threshold=1)", naive_bayes.BernoulliNB(binarize=1, fit_prior=False)),
        ("normal(shrinkage=0)", naive_bayes.GaussianNB(priors=[0.25] * 4, var_smoothing=0)),
        ("discrete", naive_bayes.CategoricalNB(fit_prior=False)),
    ],
)
def test_models_agree_with_scikit_learn(ours, theirs, as_matrix):
    random = np.random.default_rng(1)
    y, weights = random.integers(0, 4, 300), random.uniform(0.1, 2, 300)
    X = random.binomial(3, random.uniform(0.2, 0.6, (4, 12))[y])
    data = nb.Instances.from_arrays(as_matrix(X), y, weights, range(12 * (ours == "discrete")))

    model = nb.NaiveBayes(numeric=ours, priors="uniform").build_classifier(data)

    expected = theirs.fit(X, y, sample_weight=weights).predict_proba(X)
    assert model.distributions_for_instances(data) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("classes", [3, 80])
def test_normal_variances_are_shrunk_to_the_pooled_one(classes):
    y = np.arange(400) % classes
    x = np.random.default_rng(2).normal(y, 1 + y % 2)
    model = nb.NaiveBayes().build_classifier(numbers(x, y))

    squares = np.array([x[y == c].var() * np.sum(y == c) for c in range(classes)])
    pooled = (squares.sum() + x.var()) / (400 + 1)
    deviations = np.sqrt((squares + 3 * pooled) / (np.bincount(y) + 3))
    for c, cell in enumerate(model.distributions["x0"]):
        expected = stats.norm(x[y == c].mean(), deviations[c]).pdf(c + 0.5)
        assert cell.get_probability(c + 0.5) == pytest.approx(expected, rel=1e-9)


def test_an_empty_cell_uses_all_classes_values():
    model = nb.NaiveBayes().build_classifier(numbers([1, 2, 6, np.nan], "aabc"))

    expected = stats.norm(3, np.std([1, 2, 6])).pdf(4)
    assert model.distributions["x0"]["c"].get_probability(4) == pytest.approx(expected)


def kernel_logs(values, classes, queries):
    spread = min(values.std(), stats.iqr(values) / 1.34 or np.inf)
    logs = stats.norm.logpdf(queries[:, None], values, 0.7 * spread * len(values) ** -0.2)
    own = classes == 0
    return logsumexp(logs, axis=1, b=0.9 * own / own.sum() + 0.1 / len(values))


@pytest.mark.parametrize(
    "values",
    [AMOUNTS, COUNTS, np.append(np.zeros(170), AMOUNTS[:30]), np.array([1.0, 2, 4, 9])],
    ids=["skewed", "whole", "no IQR", "few"],
)
def test_the_kernel_follows_its_formula(values):
    classes, queries = np.arange(len(values)) % 2, np.append(values, [-50, 0.3, 4000])
    cell = (
        nb.NaiveBayes(numeric="kernel")
        .build_classifier(numbers(values, classes))
        .distributions[0][0]
    )

    logs = cell.log_probabilities(queries)

    assert logs == pytest.approx(kernel_logs(values, classes, queries), abs=1e-3, rel=1e-6)
    assert [cell.log_probabilities([query])[0] for query in queries[-9:]] == pytest.approx(
        logs[-9:]
    )


def test_a_large_skewed_column_keeps_its_detail_in_bounded_memory():
    values = np.random.default_rng(3).lognormal(0, 2, 30_000)
    classes, queries = np.arange(30_000) % 2, np.array([0.01, 0.1, 0.5, 1, 3, 10])
    model = nb.NaiveBayes(numeric="kernel").build_classifier(numbers(values, classes))

    cell = model.distributions[0][0]
    assert cell.describe()["kernels"] <= 1024
    expected = kernel_logs(values, classes, queries)
    assert cell.log_probabilities(queries) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("numeric", ["kernel", "mdl"])
def test_the_grid_does_not_depend_on_order_or_shards(numeric):
    y = np.arange(4000) % 2
    data = numbers(np.random.default_rng(4).normal(y), y)
    whole, online = (nb.NaiveBayes(numeric=numeric) for _ in range(2))
    online.build_classifier(data[3000:]).merge(whole.build_classifier(data[300:3000]))
    for row in data[:300]:
        online.update_classifier(row).distribution_for_instance(row)

    expected = whole.build_classifier(data).distributions_for_instances(data)
    assert online.distributions_for_instances(data) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize(("count", "bits"), [(8, 0), (9, 1), (16, 1), (17, 2)])
def test_the_fewest_bits_are_dropped(count, bits, monkeypatch):
    monkeypatch.setattr(nb.Histogram, "limit", 8)

    kernel = fitted(nb.KernelEstimator(), 1 + np.arange(count) * 2.0**-52)

    assert kernel.get_state()["_learned"]["histograms"][0]["dropped_bits"] == bits


def test_bins():
    by_width = fitted(nb.BinnedEstimator(width=0.1), [0.3, 0.35, -0.01])

    assert by_width.describe() == {"[-0.1, 0)": 1, "[0.3, 0.4)": 2}
    assert by_width.probabilities([0.3, -0.1, 7]) == pytest.approx([3 / 6, 2 / 6, 1 / 6])


def test_mdl_cuts_follow_the_data_online():
    model = nb.NaiveBayes(numeric="mdl").build_classifier(numbers([1, 2, 3, 4], "abab"))
    assert len(model.distributions[0][0].describe()) == 1

    model.update_classifier(numbers([1, 2, 3, 4], "aabb", [30] * 4))
    assert list(model.distributions[0][0].describe()) == ["(-inf, 2.5]", "(2.5, inf]"]


def test_words_of_any_script():
    words = nb.WordsEstimator().tokenize

    assert list(words("It's MP3-time_now, 2031!")) == ["it", "s", "mp3", "time", "now"]
    assert list(words("Cafe\u0301 STRAßE_नमस्ते दुनिया 7")) == ["café", "strasse", "नमस्ते", "दुनिया"]


def test_words_agree_with_a_multinomial_and_tokenize_is_obeyed():
    class Letters(nb.WordsEstimator):
        def tokenize(self, text):
            return text

    header = nb.Header("r", [nb.Attribute("text", "string"), nb.Attribute("k", "nominal")])
    model = nb.NaiveBayes(string=Letters).build_classifier(header)
    model.update_classifier([{"text": "aab", "k": "p"}, {"text": "bcc c", "k": "q"}])

    reference = naive_bayes.MultinomialNB().fit([[2, 1, 0, 0], [0, 1, 3, 1]], ["p", "q"])
    expected = reference.predict_proba([[1, 0, 2, 0]])[0]
    assert model.distribution_for_instance({"text": "accz"}) == pytest.approx(expected)
    assert model.distribution_for_instance({"text": "xyz"}) == pytest.approx([0.5, 0.5])
    assert model.distributions[0][0].describe() == {"words": 3, "distinct words": 2}


def test_discrete_on_its_own_grows_merges_and_smooths():
    labels = fitted(nb.DiscreteEstimator(alpha=0.5), [0, 0, 1])
    labels.merge(fitted(nb.DiscreteEstimator(alpha=0.5), [3]))

    assert labels.probabilities([0, 2, 3, 4, -1]) == pytest.approx(
        [2.5 / 6, 0.5 / 6, 1.5 / 6, 0, 0]
    )
    assert fitted(nb.DiscreteEstimator(2, alpha=0), [1]).probabilities([0, 1]).tolist() == [0, 1]


def test_copies_of_an_estimator_are_their_own():
    original = fitted(nb.NormalEstimator(), [1, 3])

    for duplicate in (copy.deepcopy(original), pickle.loads(pickle.dumps(original))):
        duplicate.add_value(8)
        assert (duplicate.describe()["mean"], original.describe()["mean"]) == (4, 2)


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (
            lambda: nb.PoissonEstimator().add_value(2.5),
            "needs a whole number, 0 or more, but got 2.5",
        ),
        (lambda: nb.NormalEstimator().add_value(np.inf), "needs a number, but got inf"),
        (lambda: nb.NormalEstimator().add_value("warm"), "'warm'"),
        (lambda: nb.NormalEstimator().add_value(1, -1), "weight"),
        (lambda: nb.WordsEstimator().add_value(1), "needs text"),
        (lambda: nb.NormalEstimator(shrinkage=-1), "shrinkage must be a number, 0 or more"),
        (lambda: nb.BinnedEstimator(), "either a width or edges"),
        (lambda: nb.BinnedEstimator(edges=[2, 1]), "must be finite and rise"),
        (lambda: nb.NormalEstimator().merge(nb.KernelEstimator()), "another kind"),
        (lambda: nb.NormalEstimator().merge(nb.NormalEstimator(0)), "settings differ"),
    ],
)
def test_bad_use_is_named(act, message):
    with pytest.raises((nb.DataError, nb.EstimatorError), match=message):
        act()
