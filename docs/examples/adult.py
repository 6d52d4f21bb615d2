"""Census incomes: the classic hand-made bins, beside the best built-in setting.

Usage: python adult.py FOLDER, which holds adult.data and adult.test.
Data: "Adult" by Barry Becker and Ronny Kohavi, UCI Machine Learning Repository.
"""

import io
import sys
from pathlib import Path

import numpy as np

import nbframe as nb

NAMES = [
    *("age", "workclass", "fnlwgt", "education", "education-num", "marital-status", "occupation"),
    *("relationship", "race", "sex", "capital-gain", "capital-loss", "hours-per-week"),
    *("native-country", "income"),
]
RARE = 0.01  # Labels on a smaller share of the training rows are merged.


class NoneLowHigh(nb.Estimator):
    """An amount as 0, low or high, split at the median of the training amounts above 0."""

    support, normalized = "nonnegative", False

    def __init__(self):
        self.median, self.counts = 0.0, [0.0, 0.0, 0.0]

    def for_column(self, values, classes, weights):
        if (some := values > 0).any():
            self.median = float(
                np.quantile(values[some], 0.5, weights=weights[some], method="inverted_cdf")
            )
        return self

    def level(self, value):
        return (value > 0) + (value > self.median)

    def add_value(self, value, weight=1.0):
        self.counts[self.level(value)] += weight

    def get_probability(self, value):
        return (self.counts[self.level(value)] + 1) / (sum(self.counts) + 3)


def load(path):
    # The test file opens with a remark, and ends each row with a full stop.
    lines = [line.rstrip(".") for line in path.read_text().splitlines() if line[:1] != "|"]
    return nb.load_csv(io.StringIO("\n".join(lines)), names=NAMES)


def merge_rare_labels(train, test):
    for attribute in train.header.attributes[:-1]:
        column = train.column(attribute.name)
        rare = {label for at, label in enumerate(attribute.labels) if (column == at).mean() < RARE}
        if rare:
            train, test = (
                data.relabel(
                    attribute.name, lambda label, rare=rare: "rare" if label in rare else label
                )
                for data in (train, test)
            )
    return train, test


def classic(train, test):
    train, test = merge_rare_labels(train, test)
    estimators = {
        "age": nb.BinnedEstimator(width=5),
        "hours-per-week": nb.BinnedEstimator(width=10),
        "capital-gain": NoneLowHigh,
        "capital-loss": NoneLowHigh,
    }
    model = nb.NaiveBayes(estimators=estimators, ignore=["fnlwgt", "education-num"])
    return nb.evaluate(model.build_classifier(train), test)


def main(folder):
    train, test = load(folder / "adult.data"), load(folder / "adult.test")
    print(f"classic: {classic(train, test).accuracy:.2%}")
    # The estimator is chosen on the training rows alone.
    best = max(
        ("normal", "kernel", "mdl"),
        key=lambda numeric: nb.cross_validate(nb.NaiveBayes(numeric=numeric), train, 3).accuracy,
    )
    model = nb.NaiveBayes(numeric=best, attribute_weights="learn").build_classifier(train)
    print(f"built-in: {nb.evaluate(model, test).accuracy:.2%}, with {best} and learned weights")


if __name__ == "__main__":
    main(Path(sys.argv[1])) if len(sys.argv) == 2 else sys.exit(__doc__)
