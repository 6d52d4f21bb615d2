"""Generated data. The same arguments always give the same values."""

from functools import cache

import numpy as np
from scipy import sparse

import nbframe as nb


def normal(rows, attributes, classes):
    random = np.random.default_rng(0)
    y = random.integers(0, classes, rows)
    X = random.normal(size=(rows, attributes))
    X += random.normal(0, 0.3, (classes, attributes))[y]
    return X, y


def nominal(rows, attributes, classes, labels=6):
    random = np.random.default_rng(1)
    y = random.integers(0, classes, rows)
    return random.binomial(labels - 1, random.uniform(0.3, 0.7, (classes, attributes))[y]), y


def counts(rows, attributes, classes, stored=100):
    random = np.random.default_rng(2)
    y = random.integers(0, classes, rows)
    words = (random.zipf(1.2, (rows, stored)) + 7 * y[:, None]) * 7919 % attributes
    entries = np.ones(words.size), (np.arange(rows).repeat(stored), words.ravel())
    return sparse.csr_array(entries, shape=(rows, attributes)), y


def mixed(rows, labels=("ash", "elm", "oak", "yew", "fir")):
    """12 numeric and 8 nominal attributes, and 5 classes."""
    X, y = normal(rows, 12, 5)
    random = np.random.default_rng(3)
    codes = random.binomial(len(labels) - 1, random.uniform(0.4, 0.6, (5, 8))[y])
    attributes = [nb.Attribute(f"x{j}") for j in range(12)]
    attributes += [nb.Attribute(f"n{j}", "nominal", labels) for j in range(8)]
    header = nb.Header("mixed", [*attributes, nb.Attribute("class", "nominal", "abcde")])
    return nb.Instances(header, np.column_stack([X.round(4), codes, y]))


def dicts(X):
    names = [f"x{j}" for j in range(X.shape[1])]
    return [dict(zip(names, row, strict=True)) for row in X.tolist()]


@cache
def mixed_file(folder, rows, suffix=".arff"):
    path = folder / f"mixed_{rows}{suffix}"
    getattr(nb, f"save_{suffix[1:]}")(mixed(rows), path)
    return path


def quoted_file(folder, rows):
    path = folder / "quoted.arff"
    nb.save_arff(mixed(rows, ["ash tree", "elm, old", "oak tree", "yew's tree", "fir tree"]), path)
    lines = path.read_text().splitlines()
    lines[100::100] = [f"% checked\n{line}" for line in lines[100::100]]
    path.write_text("\n".join(lines))
    return path


def sparse_file(folder, rows):
    path = folder / "sparse.arff"
    nb.save_arff(nb.Instances.from_arrays(*counts(rows, 5000, 5)), path)
    return path
