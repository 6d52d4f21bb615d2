"""A user's program. It is not run: CI checks its types with mypy and pyright."""

import math
from typing import Any, Self

import numpy as np
import pandas as pd
import polars as pl
from numpy.typing import NDArray

import nbframe as nb

Floats = NDArray[np.float64]


class Exponential(nb.Estimator):
    support = "nonnegative"

    def __init__(self) -> None:
        self.count = self.total = 0.0

    def add_value(self, value: float, weight: float = 1.0) -> None:
        self.count += weight
        self.total += weight * value

    def get_probability(self, value: float) -> float:
        rate = (self.count + 1) / (self.total + 1)
        return rate * math.exp(-rate * value)

    def merge(self, other: "Exponential") -> None:
        self.count += other.count
        self.total += other.total


class WekaSpelling(nb.Estimator):
    support = (0.0, 1.0)
    normalized = False

    def addValue(self, data: float, weight: float = 1.0) -> None:
        pass

    def getProbability(self, data: float) -> float:
        return 1.0


class Rayleigh(nb.ArrayEstimator):
    support = "positive"
    statistics = nb.Sums

    def transform(self, x: Floats) -> Floats:
        return x**2

    def parameters(self, seen: nb.Sums) -> tuple[Floats]:
        overall = (seen.total.sum(axis=0) + 1) / (seen.weight.sum(axis=0) + 1)
        return ((seen.total + overall) / (seen.weight + 1),)

    def log_density(self, x: Floats, mean: Floats) -> Floats:
        return np.log(2 * x / mean) - x**2 / mean


class Logged(nb.NaiveBayes):
    def update_classifier(self, data: Any, weight: float = 1.0) -> Self:
        print(data)
        return super().update_classifier(data, weight)


def main() -> None:
    data = nb.load_arff("weather.arff")
    WekaSpelling().addValue(0.5)
    nb.check_estimator(Rayleigh, values=[1.5, 20.0], skip=["order"])
    model = nb.NaiveBayes(Rayleigh, estimators={"a": Exponential(), "b": WekaSpelling, "c": "mdl"})
    label: str = model.build_classifier(data).classify_instance({"a": 1.0, "b": None})
    mean: float = model.distributions["a"][label].mean + nb.NormalEstimator(shrinkage=0).std
    print(mean, Logged().buildClassifier(data).classifyInstance(data[0]))

    frame, other = pd.DataFrame({"a": [1.0], "k": ["p"]}), pl.DataFrame({"a": [1.0], "k": ["p"]})
    model.build_classifier(frame).update_classifier(other).update_classifier([{"a": 2, "k": "q"}])
    labels: list[str] = model.classify_instances(frame) + model.classify_instances(other)
    accuracy: float = nb.cross_validate(model, frame).accuracy + nb.evaluate(model, other).kappa
    online = nb.prequential(nb.NaiveBayes(half_life="auto"), other, delay=3)
    print(labels, accuracy, online.window_accuracy, nb.Instances.from_frame(frame))

    nb.report.plot_learning_curve(online).savefig("curve.png")
    print(nb.weka.NaiveBayes(kernel=True).build_classifier(data).explain(data[0]).ranked())
