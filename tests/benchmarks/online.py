"""Predict, then update, with each kind of estimator. The figure comes from all the predictions."""

import math

import numpy as np
from river.feature_extraction import BagOfWords
from river.naive_bayes import GaussianNB, MultinomialNB

import nbframe as nb
from nbframe.integrations.river import NaiveBayesClassifier
from tests.benchmarks import inputs
from tests.benchmarks.measure import call
from tests.benchmarks.peers import Job
from tests.benchmarks.text import sentences
from tests.estimators.test_array_estimators import Rayleigh
from tests.making import Exponential, FullExponential

CLASSES = ("c0", "c1")


class FastExponential(FullExponential):
    def add_values(self, values, weights):
        self.count += weights.sum()
        self.total += weights @ values

    def log_probabilities(self, values):
        rate = (self.count + 1) / (self.total + 1)
        return math.log(rate) - rate * values


class OnlySuper(nb.NormalEstimator):
    def get_probability(self, value):
        return super().get_probability(value)


class PlainNormal(nb.Estimator):
    count = total = squares = 0.0

    def add_value(self, value, weight=1.0):
        self.count += weight
        self.total += weight * value
        self.squares += weight * value**2

    def get_probability(self, value):
        mean = self.total / self.count
        variance = self.squares / self.count - mean**2
        return math.exp(-0.5 * (value - mean) ** 2 / variance) / math.sqrt(2 * math.pi * variance)


class PlainLoop:
    """Naive Bayes as one would write it by hand over an estimator class, with River's methods."""

    def __init__(self, estimator, names):
        self.counts = dict.fromkeys(CLASSES, 0)
        self.cells = {label: {name: estimator() for name in names} for label in CLASSES}

    def learn_one(self, row, label):
        self.counts[label] += 1
        for name, cell in self.cells[label].items():
            cell.add_value(row[name], 1.0)

    def predict_proba_one(self, row):
        scores = {}
        for label, cells in self.cells.items():
            score = math.log(self.counts[label] + 1)
            for name, cell in cells.items():
                score += math.log(cell.get_probability(row[name]))
            scores[label] = score
        best = max(scores.values())
        shares = {label: math.exp(score - best) for label, score in scores.items()}
        total = sum(shares.values())
        return {label: share / total for label, share in shares.items()}


class Rows:
    """Rows of two classes. Each side learns the `first` ones before its time is taken."""

    def __init__(self, X, y, first):
        self.first, self.timed, self.truth = first, len(y) - first, y[first:]
        self.plain, self.labels = inputs.dicts(X), [CLASSES[index] for index in y]
        self.rows = [
            row | {"class": label} for row, label in zip(self.plain, self.labels, strict=True)
        ]
        attributes = [*map(nb.Attribute, self.plain[0]), nb.Attribute("class", "nominal", CLASSES)]
        self.table = nb.Instances(nb.Header("rows", attributes), np.column_stack([X, y]))

    def ours(self, **options):
        model = nb.NaiveBayes(**options).build_classifier(self.table[: self.first])
        rows, answers = self.rows[self.first :], []

        def loop():
            for row in rows:
                answers.append(model.distribution_for_instance(row))
                model.update_classifier(row)

        return call(loop)._replace(result=np.array(answers))

    def theirs(self, model):
        pairs, answers = list(zip(self.plain, self.labels, strict=True)), []
        for row, label in pairs[: self.first]:
            model.learn_one(row, label)
        pairs = pairs[self.first :]

        def loop():
            for row, label in pairs:
                answers.append(model.predict_proba_one(row))
                model.learn_one(row, label)

        run = call(loop)
        shares = [[answer.get(label, 0) for label in CLASSES] for answer in answers]
        return run._replace(result=np.array(shares))

    def accuracy(self, probabilities):
        return np.mean(probabilities.argmax(axis=1) == self.truth)

    def confidence(self, probabilities):
        """Return the mean probability of the true class."""
        return probabilities[np.arange(self.timed), self.truth].mean()


def estimators_by_row(folder, size):
    first = size(3000)
    rows = Rows(*inputs.normal(first + size(3000), 8, 2), first)
    for name, target, options in (
        ('`half_life="auto"`', 0.8, {"half_life": "auto"}),
        ("kernel", 0.3, {"numeric": "kernel"}),
        ("mdl", 0.05, {"numeric": "mdl"}),
    ):
        yield Job(
            f"Predict then update, 8 × 2, after 3,000 rows: {name}",
            "River",
            target,
            lambda options=options: rows.ours(**options),
            lambda: rows.theirs(GaussianNB()),
            (rows.accuracy, rows.accuracy),
            0.06,
            rows.timed,
        )
    stream = Rows(*inputs.normal(size(10_000), 8, 2), first=0)
    for name, options in (
        ("kernel", {}),
        ("kernel, online weights", {"attribute_weights": "online"}),
        ("kernel, `half_life=1000`", {"half_life": 1000}),
    ):
        yield Job(
            f"`prequential` on a table, 10k × 8 × 2: {name}",
            "River, by the row",
            0.8,
            lambda options=options: nb.prequential(
                nb.NaiveBayes("kernel", **options), stream.table
            ),
            lambda: stream.theirs(GaussianNB()),
            (lambda result: result.accuracy, stream.accuracy),
            0.03,
            stream.timed,
        )


def plug_ins(folder, size):
    X, y = inputs.normal(100 + size(2000), 8, 2)
    rows = Rows(np.exp(X), y, first=100)

    def job(name, estimator, tolerance):
        return Job(
            f"Predict then update, 8 × 2: {name}",
            "A plain loop over the same class",
            0.5,
            lambda: rows.ours(numeric=estimator),
            lambda: rows.theirs(PlainLoop(estimator, rows.plain[0])),
            (rows.confidence, rows.confidence),
            tolerance,
            rows.timed,
        )

    yield job("a two-method plug-in", Exponential, 1e-9)
    yield job("the same, with array methods", FastExponential, 1e-9)
    # On their own, these cells cannot borrow from the other class, as they do in a model.
    yield job("an `ArrayEstimator`", Rayleigh, 0.005)
    yield Job(
        "Predict then update, 8 × 2: a subclass of normal that only calls `super()`",
        "A two-method normal plug-in",
        0.25,
        lambda: rows.ours(numeric=OnlySuper),
        lambda: rows.ours(numeric=PlainNormal),
        (rows.confidence, rows.confidence),
        per=rows.timed,
    )
    X, y = inputs.normal(size(200_000), 50, 10)
    table = nb.Instances.from_arrays(np.exp(X), y)
    yield Job(
        "Train, 200k × 50 × 10: the manual's Rayleigh",
        "Our own exponential",
        0.5,
        lambda: nb.NaiveBayes(Rayleigh).build_classifier(table),
        lambda: nb.NaiveBayes("exponential").build_classifier(table),
        (lambda model: model.distributions["x0"][0].weight,) * 2,
    )


def bag_of_words(folder, size):
    texts, labels = sentences(size(3000), 20, 4)

    def accuracy(classifier):
        model, right = BagOfWords() | classifier, 0
        for text, label in zip(texts, labels, strict=True):
            right += model.predict_one(text) == label
            model.learn_one(text, label)
        return right / len(texts)

    yield Job(
        "Predict then update, River's BagOfWords into the adapter",
        "River's MultinomialNB",
        1,
        lambda: accuracy(NaiveBayesClassifier(numeric="multinomial")),
        lambda: accuracy(MultinomialNB()),
        tolerance=0.03,
        per=len(texts),
    )
