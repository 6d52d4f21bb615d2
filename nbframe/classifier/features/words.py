"""The terms of a text attribute that speak for a class: in the whole model, or in one row."""

import heapq
from typing import Any

import numpy as np

from nbframe.arrays import Floats, ignore_float_errors
from nbframe.classifier.state import ModelState
from nbframe.errors import DataError, listed, shown, suggestion
from nbframe.estimators.bag_of_terms import BagOfTerms
from nbframe.estimators.statistics.counts import NEGLIGIBLE
from nbframe.estimators.statistics.sparse_counts import run_starts
from nbframe.estimators.tables.array_table import ArrayTable
from nbframe.estimators.tables.overrides import OverrideTable
from nbframe.estimators.tables.table import Table

_DIGITS = 9  # Terms that agree this far are tied, whatever order they were summed in.


def table_of_terms(table: Table) -> ArrayTable | None:
    """Return the table that scores these attributes term by term, if there is one."""
    if isinstance(table, OverrideTable) and "scoring" not in table.overridden:
        table = table.inner
    by_term = isinstance(table, ArrayTable) and isinstance(table.estimator, BagOfTerms)
    return table if by_term else None  # type: ignore[return-value]


@ignore_float_errors
def top_words(state: ModelState, name: str, count: int) -> dict[str, list[str]]:
    """Implement `NaiveBayes.top_words`: rank terms by their lead over the next best class."""
    if not isinstance(count, int | np.integer) or count < 0:
        raise DataError(f"count must be a whole number, 0 or more, not {shown(count)}.")
    table, attribute = _find_text(state, name)
    seen, *parameters = table.parameters(attribute)
    rivals = np.flatnonzero(seen.totals > NEGLIGIBLE)
    if len(rivals) < 2 or not len(seen) or not count:
        return {label: [] for label in table.classes}
    keys = seen.counts.entries().keys
    keys = keys[run_starts(keys)]
    keys = keys[seen.index.are_written(keys)]
    winners, leads = np.empty(len(keys), np.intp), np.empty(len(keys))
    for span, _, logs in table.estimator.logs_of_keys(keys, seen, *parameters):
        logs = logs[rivals]
        # A small class gives an unseen term a large smoothed share, but has no claim to it.
        own = np.where(seen.counts.look_up(keys[span])[0][rivals] > 0, logs, -np.inf)
        best, columns = own.argmax(axis=0), np.arange(own.shape[1])
        logs[best, columns] = -np.inf
        winners[span] = rivals[best]
        leads[span] = (own[best, columns] - logs.max(axis=0)).round(_DIGITS)
    top = {}
    for index, label in enumerate(table.classes):
        at = np.flatnonzero((winners == index) & (leads > 0))
        if len(at) > count:
            at = at[leads[at] >= np.partition(leads[at], -count)[-count]]
        ranked = zip((-leads[at]).tolist(), seen.terms(keys[at]), strict=True)
        top[label] = [term for _, term in heapq.nsmallest(count, ranked, key=largest_first)]
    return top


def largest_first(scored: tuple[float, Any]) -> tuple[float, int, str]:
    """Order pairs of a score and a term. Among equal scores, single words come first."""
    return -abs(round(scored[0], _DIGITS)), str(scored[1]).count(" "), str(scored[1])


def _find_text(state: ModelState, name: str) -> tuple[ArrayTable, int]:
    matrix = state.matrix
    if name not in matrix.places:
        cause = "is not in use" if name in state.schema.attributes else "is not in the model"
    else:
        table, attribute = matrix.find(name)
        if (by_term := table_of_terms(table)) is not None:
            return by_term, attribute
        kind, estimator = table.attributes[attribute].kind, type(table.estimator).__name__
        cause = f"is {kind}, not text"
        if kind == "string":
            cause = f"is scored by {estimator}, which does not give its words"
    texts = [each for each in matrix.places if table_of_terms(matrix.find(each)[0])]
    raise DataError(
        f"attribute {shown(name)} {cause}. Attributes with words: {listed(texts)}."
        + suggestion(name, texts)
    )


def evidence_by_term(
    table: ArrayTable, attribute: int, text: str | None, evidence: Floats, weights: Floats
) -> dict[str, Floats]:
    """Split a text's final evidence among its known terms. `weights` is by class."""
    if text is None:
        return {}
    seen, *parameters = table.parameters(attribute)
    keys, logs = table.estimator.text_terms(text, seen, *parameters)
    if not len(keys):
        return {}
    best = int(np.where(seen.totals > NEGLIGIBLE, logs.sum(axis=1), -np.inf).argmax())
    gaps = (logs - logs[best]) * weights[:, None]
    # Where the floor, or a lack of rows, narrows a class's gap to the best, its terms narrow alike.
    whole, final = gaps.sum(axis=1), evidence - evidence[best]
    narrowed = np.divide(final, whole, out=np.ones(len(whole)), where=np.abs(whole) > 1e-9)
    parts = gaps * narrowed.clip(0, 1)[:, None] + logs[best] * weights[best]
    parts += (evidence - parts.sum(axis=1))[:, None] / len(keys)
    by_term: dict[str, Floats] = {}
    # A stem's evidence is shown under its words, and so is that of starting or ending the text.
    for sources, part in zip(seen.index.sources(keys), parts.T, strict=True):
        for term in seen.terms(np.array(sources)):
            by_term[term] = by_term.get(term, 0.0) + part / len(sources)
    return by_term
