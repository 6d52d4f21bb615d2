"""Each job beside its best peer. Both sides return a figure, and the figures must agree."""

import csv
import io
import itertools
import json
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import arff
import numpy as np
import pandas as pd
from river.naive_bayes import GaussianNB as RiverGaussianNB
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB

import nbframe as nb
from nbframe.integrations.sklearn import NaiveBayesClassifier
from tests.benchmarks import inputs, java
from tests.benchmarks.measure import call, nbframe
from tests.paths import SAMPLES, SHARED


class Job(NamedTuple):
    work: str
    peer: str
    target: float
    ours: Callable
    theirs: Callable
    #: Turn the sides' results into figures, outside the timing.
    figures: tuple[Callable, Callable] = (float, float)
    tolerance: float = 0.005
    #: Times are divided by this, for the jobs that are quoted by the row.
    per: int = 1


def _first_column(data):
    return data.column(0).sum()


def loading(folder, size):
    def liac(path, form=arff.DENSE):
        with path.open() as file:
            return arff.load(file, encode_nominal=True, return_type=form)["data"]

    plain = inputs.mixed_file(folder, size(1_000_000))
    work, ours = "Load ARFF, 1M × (12 numeric + 8 nominal)", lambda: nb.load_arff(plain)
    sums = _first_column, lambda rows: sum(row[0] for row in rows)
    weka = lambda: java.weka_inside("load", plain)  # noqa: E731
    yield Job(work, "Weka, warm JVM", 4, ours, weka, (_first_column, float))
    yield Job(work, "liac-arff", 12, ours, lambda: liac(plain), sums)
    quoted = inputs.quoted_file(folder, size(200_000))
    work = "Load ARFF, 200k rows, quoted labels and comments"
    yield Job(work, "liac-arff", 5, lambda: nb.load_arff(quoted), lambda: liac(quoted), sums)
    thin = inputs.sparse_file(folder, size(50_000))
    sums = lambda data: data.column(-1).sum(), lambda rows: sum(row.get(5000, 0) for row in rows)
    work = "Load sparse ARFF, 50k × 5,000"
    yield Job(work, "liac-arff", 2, lambda: nb.load_arff(thin), lambda: liac(thin, arff.LOD), sums)


def loading_tables(folder, size):
    sums = _first_column, lambda frame: frame["x0"].sum()
    for name, suffix, target, ours, theirs in (
        ("CSV", ".csv", 0.9, nb.load_csv, pd.read_csv),
        ("JSON Lines", ".jsonl", 2, nb.load_jsonl, partial(pd.read_json, lines=True)),
        ("Parquet", ".parquet", 0.8, nb.load_parquet, pd.read_parquet),
    ):
        path = inputs.mixed_file(folder, size(200_000), suffix)
        sides = partial(ours, path), partial(theirs, path)
        yield Job(f"Load {name}, 200k × 21", "pandas", target, *sides, sums, 1e-6)


def arrays(folder, size):
    def jobs(what, peer, targets, X, y, options, nominal=()):
        def train():
            return nb.NaiveBayes(**options).build_classifier(
                nb.Instances.from_arrays(X, y, None, nominal)
            )

        def predict(model):
            return model.distributions_for_instances(nb.Instances.from_arrays(X, nominal=nominal))

        def accuracy(probabilities):
            return np.mean(probabilities.argmax(axis=1) == y)

        scores = lambda ours: accuracy(predict(ours)), lambda theirs: theirs.score(X, y)
        yield Job(
            f"Train, {what}", peer.__name__, targets[0], train, lambda: peer().fit(X, y), scores
        )
        ours, theirs = train(), peer().fit(X, y)
        sides = lambda: predict(ours), lambda: theirs.predict_proba(X)
        yield Job(f"Probabilities, {what}", peer.__name__, targets[1], *sides, (accuracy, accuracy))

    rows = size(500_000)
    what = "500k × 50 numeric × 10 classes"
    yield from jobs(what, GaussianNB, (2, 8), *inputs.normal(rows, 50, 10), {})
    what = "500k × 20 nominal × 10 classes"
    yield from jobs(what, CategoricalNB, (5, 5), *inputs.nominal(rows, 20, 10), {}, range(20))
    what, data = "sparse counts, 100k × 50,000 × 10", inputs.counts(size(100_000), size(50_000), 10)
    yield from jobs(what, MultinomialNB, (1, 1), *data, {"numeric": "multinomial"})


def scikit_learn(folder, size):
    def jobs(what, peer, targets, X, y, ours=NaiveBayesClassifier):
        def accuracy(probabilities):
            return np.mean(probabilities.argmax(axis=1) == y)

        kinds, work = (ours, peer), f"{what}, scikit-learn's interface"
        fits = [lambda kind=kind: kind().fit(X, y) for kind in kinds]
        if targets[0]:
            scores = (lambda model: model.score(X, y),) * 2
            yield Job(f"Train, {work}", peer.__name__, targets[0], *fits, scores)
        sides = [partial(fit().predict_proba, X) for fit in fits]
        yield Job(f"Probabilities, {work}", peer.__name__, targets[1], *sides, (accuracy, accuracy))

    rows = size(500_000)
    yield from jobs("500k × 50 × 10", GaussianNB, (4, 12), *inputs.normal(rows, 50, 10))
    X, y = inputs.nominal(rows, 20, 10)
    labels = partial(NaiveBayesClassifier, numeric="discrete")
    yield from jobs("500k × 20 nominal × 10", CategoricalNB, (None, 6), X, y, labels)
    X, y = inputs.counts(size(100_000), size(50_000), 10)
    widths = itertools.count(X.shape[1])

    def first_call(model):
        # A width that has not been used yet, so that no run gains from a cache of column names.
        wider = type(X)((X.data, X.indices, X.indptr), (X.shape[0], next(widths)))
        return call(lambda: model.fit(wider, y).predict(wider))

    yield Job(
        "Train and predict sparse counts, 100k × 50,000 × 10, first call",
        "MultinomialNB",
        1.5,
        lambda: first_call(NaiveBayesClassifier(numeric="multinomial")),
        lambda: first_call(MultinomialNB()),
        (lambda predictions: np.mean(predictions == y),) * 2,
    )


def one_row_at_a_time(folder, size):
    def jobs(attributes, classes, target):
        X, y = inputs.normal(size(10_000), attributes, classes)
        plain, labels = inputs.dicts(X), [f"c{index}" for index in y]
        rows = [row | {"class": label} for row, label in zip(plain, labels, strict=True)]

        def ours(predicting):
            model = nb.NaiveBayes().build_classifier(nb.Header.from_example(rows[0], "class"))
            for row in rows:
                if predicting:
                    model.distribution_for_instance(row)
                model.update_classifier(row)
            model.distribution_for_instance(rows[0])  # No row may be left waiting.
            return model

        def theirs(predicting):
            model = RiverGaussianNB()
            for row, label in zip(plain, labels, strict=True):
                if predicting:
                    model.predict_proba_one(row)
                model.learn_one(row, label)
            return model

        means = (
            lambda model: model.distributions["x0"][labels[0]].describe()["mean"],
            lambda model: model.gaussians[labels[0]]["x0"].mu,
        )
        shape, by_row = f"one dict, {attributes} × {classes}", (means, 1e-9, len(rows))
        sides = lambda: ours(True), lambda: theirs(True)
        yield Job(f"Predict then update, {shape}", "River", target, *sides, *by_row)
        yield Job(
            f"Update only, {shape}", "River", 1, lambda: ours(False), lambda: theirs(False), *by_row
        )

    yield from jobs(8, 2, 2)
    yield from jobs(50, 10, 4)


def kernel(folder, size):
    path = inputs.mixed_file(folder, size(20_000))
    data = nb.load_arff(path)

    def ours():
        return nb.evaluate(nb.NaiveBayes(numeric="kernel").build_classifier(data), data).accuracy

    theirs = lambda: java.weka_inside("kernel", path)  # noqa: E731
    yield Job("Kernel, train and predict 20k rows", "Weka -K", 200, ours, theirs, tolerance=0.03)


def whole_processes(folder, size):
    def job(work, peer, target, command, path, theirs):
        figures = lambda output: json.loads(output)["accuracy"], float
        ours = lambda: nbframe(command, path, "--json")  # noqa: E731
        return Job(
            f"{work}, whole process", peer, target, ours, lambda: theirs(path), figures, 0.02
        )

    large = inputs.mixed_file(folder, size(1_000_000))
    yield job("Prequential, 1M rows", "MOA", 3, "stream", large, java.moa_prequential)
    yield job("Ten folds, 1M rows", "Weka", 15, "evaluate", large, java.weka_folds)
    yield job("Ten folds of iris", "Weka", 1, "evaluate", SAMPLES / "iris.arff", java.weka_folds)


def explaining(folder, size):
    path, model = inputs.mixed_file(folder, size(200_000)), folder / "explained.json"
    nbframe("train", path, "-o", model)
    truth = np.array(list("abcde"))[nb.load_arff(path).column(-1).astype(int)]

    def accuracy(output):
        return np.mean([row["prediction"] for row in csv.DictReader(io.StringIO(output))] == truth)

    yield Job(
        "`nbframe predict --explain`, 200k rows, whole process",
        "`nbframe predict`",
        0.2,
        lambda: nbframe("predict", model, path, "--explain"),
        lambda: nbframe("predict", model, path),
        (accuracy, accuracy),
        tolerance=0,
    )


def weka_modes(folder, size):
    files = {"100k rows": inputs.mixed_file(folder, size(100_000))}
    if (letter := SHARED / "data/uci/letter.arff").exists() and size(1_000_000) >= 20_000:
        files["letter"] = letter
    for name, path in files.items():
        for flags in ([], ["-K"], ["-D"]):
            yield Job(
                f"`{' '.join(['nbframe weka', *flags])}`, ten folds of {name}",
                "Weka",
                1,
                lambda path=path, flags=flags: nbframe("weka", "-t", path, "-o", "-v", *flags),
                lambda path=path, flags=flags: java.weka_folds(path, *flags),
                (java.weka_accuracy, float),
                tolerance=0,
            )
