"""Every feature at one size and at ten times it, to show what grows faster than it should."""

import copy
import json

import numpy as np

import nbframe as nb
from nbframe.integrations.river import NaiveBayesClassifier as RiverClassifier
from nbframe.integrations.sklearn import NaiveBayesClassifier as ScikitClassifier
from tests.benchmarks import inputs
from tests.benchmarks.measure import best, duration, nbframe
from tests.making import Exponential


def table(rows, attributes=20, classes=5, change=lambda X: X, weights=None):
    X, y = inputs.normal(rows, attributes, classes)
    return nb.Instances.from_arrays(change(X), y, weights)


def texts(rows):
    random = np.random.default_rng(0)
    words = random.zipf(1.3, (rows, 50)) % 50_000
    column = np.array([" ".join(f"w{word}" for word in row) for row in words.tolist()], object)
    attributes = [nb.Attribute("text", "string"), nb.Attribute("k", "nominal", "ab")]
    return nb.Instances(
        nb.Header("t", attributes), np.empty((rows, 0)), {0: column, 1: words[:, 0] % 2}
    )


def dated(rows):
    moments = 1.9e12 + 1000.0 * np.random.default_rng(0).integers(0, 10**8, rows)
    attributes = [nb.Attribute("at", "date"), nb.Attribute("k", "nominal", "ab")]
    return nb.Instances(nb.Header("t", attributes), np.column_stack([moments, np.arange(rows) % 2]))


def model(**options):
    quiet = nb.NaiveBayes(**options)
    quiet.warns = False
    return quiet


def fitting(data, class_attribute=None, **options):
    built = lambda: model(**options).build_classifier(data, class_attribute)  # noqa: E731
    return lambda: built().distributions_for_instances(data)


def folds(data, **options):
    return lambda: nb.cross_validate(model(**options), data)


def online(data, delay=0, **options):
    return lambda: nb.prequential(model(**options), data, delay=delay)


def events(rows):
    """Dicts with a nested object, a new ID in each, and a field that comes half way."""
    X, y = inputs.normal(rows, 2, 2)
    return [
        {"id": f"u{i}", "user": {"age": a}, "class": "pq"[k]} | ({"b": b} if 2 * i > rows else {})
        for i, ((a, b), k) in enumerate(zip(X.tolist(), y.tolist(), strict=True))
    ]


def by_row(data, method, **options):
    built, rows = model(**options).build_classifier(data), [dict(row) for row in data[:200]]

    def work():
        own = copy.deepcopy(built)
        for row in rows:
            getattr(own, method)(row)
            own.update_classifier(row)

    return work


def cases(folder):
    def saving(data, **options):
        built = model(**options).build_classifier(data)
        return lambda: (built.save(folder / "m.json"), nb.load_model(folder / "m.json"))

    def loading(data, suffix):
        save, load = (nb.save_csv, nb.load_csv) if "csv" in suffix else (nb.save_arff, nb.load_arff)
        save(data, path := folder / f"data{len(data)}{suffix}")
        return lambda: load(path)

    def command(rows, *words):
        path, saved = inputs.mixed_file(folder, rows), folder / "cli.json"
        nbframe("train", path, "-o", saved)
        return lambda: nbframe(
            *(word.format(data=path, model=saved, folder=folder) for word in words)
        )

    def streaming(rows, *options):
        path = folder / f"events{rows}.jsonl"
        path.write_text("".join(json.dumps(event) + "\n" for event in events(rows)))
        return lambda: nbframe("stream", path, "--class", "class", *options)

    def scikit(rows):
        frame = inputs.mixed(rows).to_frame()
        y = frame.pop("class")
        return lambda: ScikitClassifier().fit(frame, y).predict_proba(frame)

    def river(rows):
        X, y = inputs.normal(rows, 8, 2)
        pairs, learner = list(zip(inputs.dicts(X), y.tolist(), strict=True)), RiverClassifier()
        return lambda: [(learner.predict_proba_one(x), learner.learn_one(x, c)) for x, c in pairs]

    def labelled(labels):
        X, y = inputs.nominal(20_000, 5, 5)
        return nb.Instances.from_arrays(
            (X + np.arange(20_000)[:, None]) % labels, y, None, range(5)
        )

    def gaps(X):
        return np.where(np.random.default_rng(0).random(X.shape) < 0.5, np.nan, X)

    def thin(rows, attributes):
        return nb.Instances.from_arrays(*inputs.counts(rows, attributes, 5))

    def fitting_counts(numeric):
        return lambda n: fitting(
            table(n, change=lambda X: np.abs(3 * X).round() + 1), numeric=numeric
        )

    families = ["kernel", "mdl", "binned(width=2)", "poisson", "negative_binomial", "lognormal"]
    return {
        "Train and predict: rows": (50_000, lambda n: fitting(table(n))),
        "Train and predict: attributes": (1000, lambda n: fitting(table(1000, n))),
        "Train and predict: classes": (100, lambda n: fitting(table(20_000, 20, n))),
        "Train and predict: labels": (1000, lambda n: fitting(labelled(n))),
        "Half missing: rows": (50_000, lambda n: fitting(table(n, change=gaps))),
        "Weighted: rows": (50_000, lambda n: fitting(table(n, weights=np.arange(n) % 3))),
        **{f"{name}: rows": (20_000, fitting_counts(name)) for name in families},
        "kernel, continuous: rows": (20_000, lambda n: fitting(table(n), numeric="kernel")),
        "kernel, heavy tails: rows": (
            20_000,
            lambda n: fitting(table(n, change=lambda X: np.exp(3 * X)), numeric="kernel"),
        ),
        "Scalar plug-in: rows": (
            1000,
            lambda n: fitting(table(n, change=abs), numeric=Exponential),
        ),
        "Text: rows": (5000, lambda n: fitting(texts(n))),
        "Sparse, normal: attributes": (5000, lambda n: fitting(thin(20_000, n))),
        "Sparse, kernel: attributes": (500, lambda n: fitting(thin(5000, n), numeric="kernel")),
        "Ten folds, sparse, kernel: attributes": (
            5000,
            lambda n: folds(thin(20_000, n), numeric="kernel"),
        ),
        "Ten folds: labels": (1000, lambda n: folds(labelled(n))),
        "Learned weights: rows": (10_000, lambda n: fitting(table(n), attribute_weights="learn")),
        "Prequential: rows": (20_000, lambda n: online(table(n))),
        "Prequential: classes": (10, lambda n: online(table(10_000, 20, n))),
        "Prequential, half_life=100: rows": (20_000, lambda n: online(table(n), half_life=100)),
        "Prequential, auto: rows": (10_000, lambda n: online(table(n), half_life="auto")),
        "Prequential, kernel: rows": (2000, lambda n: online(table(n, 8), numeric="kernel")),
        "Prequential, online weights: rows": (
            10_000,
            lambda n: online(table(n), attribute_weights="online"),
        ),
        "Prequential, late labels: rows": (
            10_000,
            lambda n: online(table(n), delay=48),
        ),
        "Dicts, new IDs and fields, half_life=50: rows": (
            2000,
            lambda n: fitting(
                events(n), half_life=50, new_attributes="add", class_attribute="class"
            ),
        ),
        "Prequential, text: rows": (1000, lambda n: online(texts(n))),
        "200 updates and predictions: labels": (
            1000,
            lambda n: by_row(labelled(n), "classify_instance"),
        ),
        "200 updates and predictions, auto: attributes": (
            10,
            lambda n: by_row(table(500, n), "classify_instance", half_life="auto"),
        ),
        "200 updates and explanations: attributes": (
            50,
            lambda n: by_row(table(500, n), "explain"),
        ),
        "200 updates and unlearnings: attributes": (50, lambda n: by_row(table(500, n), "unlearn")),
        "Save and load: attributes": (1000, lambda n: saving(table(200, n))),
        "Save and load, kernel: attributes": (
            10,
            lambda n: saving(table(2000, n), numeric="kernel"),
        ),
        "Load CSV: rows": (50_000, lambda n: loading(inputs.mixed(n), ".csv")),
        "Load gzipped ARFF: rows": (50_000, lambda n: loading(inputs.mixed(n), ".arff.gz")),
        "Load dates: rows": (50_000, lambda n: loading(dated(n), ".arff")),
        "Load text: rows": (5000, lambda n: loading(texts(n), ".arff")),
        "scikit-learn adapter, mixed frame: rows": (50_000, scikit),
        "River adapter: rows": (1000, river),
        "`nbframe train`: rows": (50_000, lambda n: command(n, "train", "{data}", "-o", "{model}")),
        "`nbframe predict`: rows": (50_000, lambda n: command(n, "predict", "{model}", "{data}")),
        "`nbframe stream`, JSON Lines, new IDs, half_life=50: rows": (
            2000,
            lambda n: streaming(n, "--half-life", "50", "--attribute-weights", "online"),
        ),
        "`nbframe convert`: rows": (
            50_000,
            lambda n: command(n, "convert", "{data}", "{folder}/o.csv"),
        ),
        "`nbframe evaluate --report`: rows": (
            10_000,
            lambda n: command(n, "evaluate", "{data}", "--report", "{folder}/page.html"),
        ),
    }


def report(folder, scale, seconds, only=""):
    print("| Work: what grows | Size | Time | At 10× | Growth | Peak MB at 10× |")
    print("|---|--:|--:|--:|--:|--:|")
    for name, (size, prepare) in cases(folder).items():
        if only in name:
            size = max(int(size * scale), 10)
            small, large = (best([prepare(each)], seconds)[0] for each in (size, 10 * size))
            times = f"{duration(small.seconds)} | {duration(large.seconds)}"
            growth = f"{large.seconds / small.seconds:.1f}×"
            print(f"| {name} | {size:,} | {times} | {growth} | {large.megabytes:.0f} |", flush=True)
