"""The terms of a text attribute that favour a class: in the whole model, or in given texts."""

import heapq
from typing import Any, NamedTuple

import numpy as np

from nbframe.arrays import Array, Floats, Indexes, ignore_float_errors, run_starts
from nbframe.classifier.state import ModelState
from nbframe.errors import DataError, listed, shown, suggestion
from nbframe.estimators.bag_of_terms import BagOfTerms
from nbframe.estimators.statistics.counts import NEGLIGIBLE
from nbframe.estimators.statistics.sparse_counts import CLASS_BITS, CLASS_MASK
from nbframe.estimators.statistics.word_index import WordIndex
from nbframe.estimators.tables.array_table import ArrayTable
from nbframe.estimators.tables.overrides import OverrideTable
from nbframe.estimators.tables.table import Table

_DIGITS = 9  # Terms that agree this far are tied, whatever order they were summed in.


class TermEvidence(NamedTuple):
    """The evidence of each known term in some texts."""

    keys: Indexes
    #: The index of the text that each term is from.
    texts: Indexes
    #: Log evidence, classes by terms.
    logs: Floats


def table_of_terms(table: Table) -> ArrayTable | None:
    """Return the table that scores these attributes term by term, if there is one."""
    if isinstance(table, OverrideTable) and "scoring" not in table.overridden:
        table = table.inner
    by_term = isinstance(table, ArrayTable) and isinstance(table.estimator, BagOfTerms)
    return table if by_term else None  # type: ignore[return-value]


@ignore_float_errors
def top_words(state: ModelState, name: str, count: int) -> dict[str, list[str]]:
    """Implement `NaiveBayes.top_words`: rank terms by their margin over the next best class."""
    if not isinstance(count, int | np.integer) or count < 0:
        raise DataError(f"count must be a whole number, 0 or more, not {shown(count)}.")
    table, attribute = _find_text(state, name)
    seen, *parameters = table.parameters(attribute)
    with_terms = np.flatnonzero(seen.totals > NEGLIGIBLE)
    if len(with_terms) < 2 or not len(seen) or not count:
        return {label: [] for label in table.classes}
    keys = seen.counts.entries().keys
    keys = keys[run_starts(keys)]
    keys = keys[seen.index.are_written(keys)]
    winners, margins = np.empty(len(keys), np.intp), np.empty(len(keys))
    for span, _, logs in table.estimator.logs_of_keys(keys, seen, *parameters):
        logs = logs[with_terms]
        # Smoothing gives an unseen term a large share in a small class. Such a class must not win.
        own = np.where(seen.counts.look_up(keys[span])[0][with_terms] > 0, logs, -np.inf)
        best, columns = own.argmax(axis=0), np.arange(own.shape[1])
        logs[best, columns] = -np.inf
        winners[span] = with_terms[best]
        margins[span] = (own[best, columns] - logs.max(axis=0)).round(_DIGITS)
    top = {}
    for index, label in enumerate(table.classes):
        at = np.flatnonzero((winners == index) & (margins > 0))
        if len(at) > count:
            at = at[margins[at] >= np.partition(margins[at], -count)[-count]]
        ranked = zip((-margins[at]).tolist(), seen.terms(keys[at]), strict=True)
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
    """Do `split_among_terms` for one text and all classes, and name the terms."""
    if text is None:
        return {}
    texts, classes = np.array([text], object), np.arange(len(evidence))[:, None]
    found = split_among_terms(table, attribute, texts, evidence[:, None], weights, classes)
    terms, by_term = table.parameters(attribute)[0].terms(found.keys), dict[str, Floats]()
    for term, logs in zip(terms, found.logs.T, strict=True):
        by_term[term] = by_term.get(term, 0.0) + logs  # A token with a space can look like a pair.
    return by_term


@ignore_float_errors
def split_among_terms(
    table: ArrayTable,
    attribute: int,
    texts: Array,
    evidence: Floats,
    weights: Floats,
    classes: Indexes,
) -> TermEvidence:
    """Split each text's final evidence among its known terms, so that the parts add up to it.

    `texts` is one of `Vocabulary.blocks`, `evidence` is classes by texts, and `weights` is the
    attribute's weight by class. `classes` has a column for each text: the classes to return.
    """
    seen, rows = table.parameters(attribute)[0], np.arange(len(texts))
    best = np.where(seen.totals[:, None] > NEGLIGIBLE, evidence, -np.inf).argmax(axis=0)
    keys, owners, logs = _raw_evidence(table, attribute, texts, np.vstack([best, classes]))
    lengths = np.maximum(np.bincount(owners, minlength=len(texts)), 1)
    logs /= np.broadcast_to(table.estimator.divisor(lengths, seen), len(texts))[owners]
    of_best, gaps = logs[0] * weights[best][owners], logs[1:] - logs[0]

    # The floor, or a lack of rows, may have made a class's gap to the best class smaller than the
    # sum of its terms' gaps. Shrink those by the same factor, and share any remainder equally.
    raw_sums = np.array([np.bincount(owners, each, len(texts)) for each in gaps])
    sums, final = raw_sums * weights[classes], evidence[classes, rows]
    shrink = np.where(abs(sums) > 1e-9, (final - evidence[best, rows]) / sums, 1).clip(0, 1)
    remainder = final - sums * shrink - np.bincount(owners, of_best, len(texts))
    gaps *= (weights[classes] * shrink).take(owners, axis=1)
    gaps += of_best + (remainder / lengths).take(owners, axis=1)
    return _under_written_terms(seen.index, TermEvidence(keys, owners, gaps))


def _raw_evidence(
    table: ArrayTable, attribute: int, texts: Array, classes: Indexes
) -> TermEvidence:
    """Return the estimator's `term_logs` for each occurrence of a known term."""
    seen, *parameters = table.parameters(attribute)
    keys, owners = seen.terms_in(texts)
    starts = np.append(np.flatnonzero(run_starts(keys)), len(keys))
    logs, is_known = np.empty((len(classes), len(keys))), np.zeros(len(keys), bool)
    for span, known, by_key in table.estimator.logs_of_keys(keys[starts[:-1]], seen, *parameters):
        bounds = starts[span.start : span.stop + 1]
        is_known[bounds[0] : bounds[-1]] = found = known.repeat(np.diff(bounds))
        at = bounds[0] + np.flatnonzero(found)
        columns = np.arange(by_key.shape[1]).repeat(np.diff(bounds)[known])
        logs[:, at] = by_key[classes.take(owners[at], axis=1), columns]
    return TermEvidence(keys[is_known], owners[is_known], logs.compress(is_known, axis=1))


def _under_written_terms(index: WordIndex, found: TermEvidence) -> TermEvidence:
    """List each term once for its text, and only terms that a reader can see in the text.

    The evidence of starting or ending the text goes to that word. A stem's goes to its words.
    """
    # As in `Vocabulary.terms_in`, one integer holds a key and a text's index.
    ids = index.without_edges(found.keys) << CLASS_BITS | found.texts
    order = ids.argsort(kind="stable")
    firsts = np.flatnonzero(run_starts(ids[order]))
    ids, logs = ids[order[firsts]], np.add.reduceat(found.logs.take(order, axis=1), firsts, axis=1)

    stem_ids = index.stems_of(ids >> CLASS_BITS) << CLASS_BITS | ids & CLASS_MASK
    words = np.flatnonzero(stem_ids > CLASS_MASK)
    stems = ids.searchsorted(stem_ids[words])
    is_known = ids.take(stems, mode="clip") == stem_ids[words]
    words, stems = words[is_known], stems[is_known]
    word_counts = np.bincount(stems, minlength=len(ids))
    logs[:, words] += logs.take(stems, axis=1) / word_counts[stems]
    ids, logs = ids[word_counts == 0], logs.compress(word_counts == 0, axis=1)
    return TermEvidence(ids >> CLASS_BITS, ids & CLASS_MASK, logs)
