"""Each job beside its best peer. Both sides return a figure, and the figures must agree."""

import json
from collections.abc import Callable
from typing import NamedTuple

import arff
import numpy as np
from river.naive_bayes import GaussianNB as RiverGaussianNB
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB

import nbframe as nb
from tests.benchmarks import inputs, java
from tests.benchmarks.measure import nbframe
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


def loading(folder, size):
    def liac(path, form=arff.DENSE):
        with path.open() as file:
            return arff.load(file, encode_nominal=True, return_type=form)["data"]

    def first_column(data):
        return data.column(0).sum()

    plain = inputs.mixed_file(folder, size(1_000_000))
    work, ours = "Load ARFF, 1M × (12 numeric + 8 nominal)", lambda: nb.load_arff(plain)
    sums = first_column, lambda rows: sum(row[0] for row in rows)
    weka = lambda: java.weka_inside("load", plain)  # noqa: E731
    yield Job(work, "Weka, warm JVM", 4, ours, weka, (first_column, float))
    yield Job(work, "liac-arff", 12, ours, lambda: liac(plain), sums)
    quoted = inputs.quoted_file(folder, size(200_000))
    work = "Load ARFF, 200k rows, quoted labels and comments"
    yield Job(work, "liac-arff", 5, lambda: nb.load_arff(quoted), lambda: liac(quoted), sums)
    thin = inputs.sparse_file(folder, size(50_000))
    sums = lambda data: data.column(-1).sum(), lambda rows: sum(row.get(5000, 0) for row in rows)
    work = "Load sparse ARFF, 50k × 5,000"
    yield Job(work, "liac-arff", 2, lambda: nb.load_arff(thin), lambda: liac(thin, arff.LOD), sums)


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


GROUPS = [loading, arrays, one_row_at_a_time, kernel, whole_processes]
