"""The warning for labels that a model does not know, where there are more than it should expect."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from contextvars import ContextVar, Token
from typing import Any

from nbframe.classifier.features.late_text import are_sentences
from nbframe.classifier.state import ModelState
from nbframe.data.values import read_label
from nbframe.errors import listed, shown, warn
from nbframe.estimators.statistics.label_counts import LabelCounts

_LABELS_COUNTED = 1000
_LABELS_SHOWN = 5
_SMALLEST_SHARE = 0.01
_current: ContextVar["Tally | None"] = ContextVar("unknown labels", default=None)


class Tally:
    """The rows that a model has predicted, and the unknown labels in them, in bounded memory.

    It is a context manager, which warns when its outermost use ends without an error.
    """

    def __init__(self, model: Any) -> None:
        self.model, self.rows = model, 0
        self.totals = Counter[str]()
        self.labels: dict[str, Counter[str]] = defaultdict(Counter)
        self._tokens: list[Token[Tally | None]] = []

    def add(self, rows: int, unknown: Mapping[str, Mapping[str, int]]) -> None:
        """Count more rows, given how often each attribute has each unknown label in them."""
        self.rows += rows
        for name, counts in unknown.items():
            self.totals[name] += sum(counts.values())
            self.labels[name].update(counts)
            if len(self.labels[name]) > 2 * _LABELS_COUNTED:
                self.labels[name] = Counter(dict(self.labels[name].most_common(_LABELS_COUNTED)))

    def __enter__(self) -> "Tally":
        self._tokens.append(_current.set(self))
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        _current.reset(self._tokens.pop())
        if self.totals and self.model.warns and not self._tokens and not failure:
            with (state := self.model._state).lock:
                findings = [text for name in self.totals if (text := _finding(state, self, name))]
            if findings:
                warn(" ".join(findings[:_LABELS_SHOWN]))


def reporting_unknown_labels(model: Any) -> Tally:
    """Return a context in which all of a model's predictions share one warning, at its end."""
    tally = _current.get()
    return tally if tally and tally.model is model else Tally(model)


def unknown_in(state: ModelState, rows: Sequence[Mapping[str, Any]]) -> dict[str, Counter[str]]:
    """Count the unknown labels in rows that have been checked."""
    unknown: dict[str, Counter[str]] = defaultdict(Counter)
    for name, known in state.schema.labels.items():
        values = () if name == state.schema.class_name else (row.get(name) for row in rows)
        for value, count in Counter(values).items():
            if (label := read_label(known, value)) is not None and label not in known:
                unknown[name][label] += count
    return unknown


def _finding(state: ModelState, tally: Tally, name: str) -> str:
    count, labels = tally.totals[name], tally.labels[name]
    if name not in state.schema.labels:
        return ""
    expected = tally.rows * _expected_share(state, name)
    if count <= max(2 * expected + 3 * math.sqrt(expected), _SMALLEST_SHARE * tally.rows, 1):
        return ""
    commonest = ", ".join(f"{shown(x)} ({n:,})" for x, n in labels.most_common(_LABELS_SHOWN))
    cure = "If they are other names for those, rename them."
    if are_sentences(list(labels)):
        cure = f"They look like sentences: train with string=[{name!r}], or --string, to use words."
    return (
        f"attribute {shown(name)} has labels that the model does not know, and that give no "
        f"evidence, in {count:,} of {tally.rows:,} rows: {commonest}"
        f"{' and more' * (len(labels) > _LABELS_SHOWN)}. "
        f"The model has {listed(state.schema.labels[name], _LABELS_SHOWN)}. {cure}"
    )


def _expected_share(state: ModelState, name: str) -> float:
    """Good and Turing's estimate: new labels are as common as those that training met once."""
    table, attribute = state.matrix.find(name)
    if isinstance(statistics := getattr(table, "statistics", None), LabelCounts):
        counts = statistics.counts_of(attribute).sum(axis=0)
        return float((((counts > 0) & (counts <= 1)).sum() + 1) / (counts.sum() + 1))
    rows = state.matrix.class_table.class_weights.sum()
    return float((len(state.schema.labels[name]) + 1) / (rows + 1))
