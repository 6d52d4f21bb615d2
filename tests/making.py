"""Data, plug-ins and assertions that several test modules share."""

import math

import attrs
import numpy as np
import pytest
from hypothesis import strategies as st

import nbframe as nb


class Exponential(nb.Estimator):
    support = "nonnegative"

    def __init__(self):
        self.count = self.total = 0.0

    def add_value(self, value, weight=1.0):
        self.count += weight
        self.total += weight * value

    def get_probability(self, value):
        rate = (self.count + 1) / (self.total + 1)
        return rate * math.exp(-rate * value)


class FullExponential(Exponential):
    def merge(self, other):
        self.count += other.count
        self.total += other.total

    def scale(self, factor):
        self.count *= factor
        self.total *= factor


class Relayed(nb.NormalEstimator):
    def add_value(self, value, weight=1.0):
        super().add_value(value, weight)

    def get_probability(self, value):
        return super().get_probability(value)


NUMERIC = {
    "normal": "normal",
    "textbook": "normal(shrinkage=0)",
    "kernel": "kernel",
    "poisson": "poisson",
    "negative_binomial": "negative_binomial",
    "lognormal": "lognormal",
    "exponential": "exponential",
    "bernoulli": "bernoulli(threshold=2)",
    "width": "binned(width=2)",
    "edges": "binned(edges=[1, 4])",
    "mdl": "mdl",
    "multinomial": "multinomial",
    "complement": "multinomial(complement=True)",
    "plug-in": FullExponential,
    "subclass": Relayed,
}
every_family = pytest.mark.parametrize("family", NUMERIC)
seeds = st.integers(0, 2**32 - 1)

HEADER = nb.Header(
    "mixed",
    [
        nb.Attribute("a"),
        nb.Attribute("tint", "nominal", ["teal", "plum", "gold"]),
        nb.Attribute("b"),
        nb.Attribute("note", "string"),
        nb.Attribute("size", "nominal", ["s", "l"]),
        nb.Attribute("k", "nominal", ["p", "q", "r"]),
    ],
)


def mixed(seed, family="normal", rows=None, weighted=True):
    """Rows of every kind of attribute, with gaps, that the family's support takes."""
    random = np.random.default_rng(seed)
    rows = int(random.integers(1, 50)) if rows is None else rows
    classes = random.integers(0, random.integers(1, 4) if rows < 50 else 3, rows)
    numbers = random.poisson(1 + 2 * classes[:, None], (rows, 2)).astype(float)
    if family not in ("poisson", "negative_binomial"):
        numbers *= random.uniform(0.5, 1.5, (rows, 2))
    numbers += 0.25 * (family == "lognormal")
    tint, size = (classes + random.integers(0, 2, rows)) % 3, random.integers(0, 2, rows)
    matrix = np.column_stack([numbers[:, 0], tint, numbers[:, 1], np.zeros(rows), size, classes])
    gaps = random.random(matrix.shape) < random.choice([0, 0.15])
    matrix[gaps] = np.nan
    words = ["ash", "elm", "oak", "yew", "fir"]
    notes = np.array([" ".join(random.choice(words[c : c + 3], 3)) for c in classes], object)
    notes[gaps[:, 3]] = None
    weights = random.choice([0, 0.3, 1, 1, 2.5], rows) if weighted else None
    return nb.Instances(HEADER, matrix, {3: notes}, weights)


def model_of(family="normal", **options):
    model = nb.NaiveBayes(numeric=NUMERIC[family], **options)
    model.warns = False
    return model


def without_labels(header):
    return header.replace({j: attrs.evolve(a, labels=()) for j, a in enumerate(header.attributes)})


def with_weights(data, weights):
    return nb.Instances(data.header, data.matrix, data.columns, np.asarray(weights, float))


def by_class(model, queries):
    """Probabilities with the classes in the order of their names."""
    return model.distributions_for_instances(queries)[:, np.argsort(model.classes)]


def assert_same(model, other, queries, tolerance=1e-9):
    assert sorted(model.classes) == sorted(other.classes)
    np.testing.assert_allclose(by_class(model, queries), by_class(other, queries), 0, tolerance)


def numbers(values, classes, weights=None):
    """A table of one or more numeric columns."""
    matrix = np.array(values, float).reshape(len(classes), -1)
    return nb.Instances.from_arrays(matrix, list(classes), weights)
