"""The terms of a text attribute that speak most for each class."""

import numpy as np

from nbframe.classifier.state import ModelState


def top_words(state: ModelState, name: str, count: int) -> dict[str, list[str]]:
    """Implement `NaiveBayes.top_words`."""
    table, attribute = state.matrix.find(name)
    words = list(table.statistics.columns[attribute].words)  # type: ignore[attr-defined]
    logs = table.log_probabilities(np.array([[attribute]]), np.array([words], object))[:, 0]
    best = np.argsort(logs.mean(axis=0) - logs, axis=1)[:, :count].tolist()
    return {label: [words[i] for i in own] for label, own in zip(table.classes, best, strict=True)}
