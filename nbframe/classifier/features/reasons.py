"""The reasons for many rows' predictions at once: what `NaiveBayes.explain` gives for one."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from nbframe.arrays import TILE, Array, Floats, Indexes, ignore_float_errors, row_blocks
from nbframe.classifier.features.predicting import encoded
from nbframe.classifier.features.score_parts import runners_up, split_scores
from nbframe.classifier.features.words import split_among_terms, table_of_terms
from nbframe.classifier.matrix import Matrix
from nbframe.classifier.scoring import classes_with_rows
from nbframe.data import Instances

#: A text's strongest terms and their log odds, largest first.
Words: TypeAlias = list[tuple[str, float]]

WORDS_SHOWN = 5
_LEAST_ACCURATE_LOG = -690.0


class Reasons(NamedTuple):
    """Log odds of each row's chosen class against its runner-up."""

    #: The index of each row's runner-up.
    rivals: Indexes
    #: Attributes, in the header's order, by rows.
    odds: Floats
    prior_odds: Floats
    #: For each text attribute, each row's words.
    words: dict[str, list[Words]]


def text_attributes(model: Any) -> list[str]:
    """Name the attributes whose evidence can be split among their words."""
    matrix = model._state.matrix
    by_term = [table_of_terms(table) is not None for table in matrix.tables]
    return [name for name, (table, _) in matrix.places.items() if by_term[table]]


def reasons_for(model: Any, data: Instances, probabilities: Floats, chosen: Indexes) -> Reasons:
    """Explain each row of a table, given its probabilities and the index of its chosen class."""
    with (state := model._state).lock:
        memory, matrix, rows = state.memory, state.matrix, encoded(model, data)
        scores, names = _scores(model, data, probabilities), list(matrix.places)
        rivals = runners_up(scores, chosen, classes_with_rows(matrix.class_table.class_weights))
        odds, prior_odds = np.empty((len(names), len(data))), np.empty(len(data))
        words: dict[str, list[Words]] = {name: [] for name in text_attributes(model)}
        for span in row_blocks(len(data), 16 * TILE // max(len(odds) * len(scores), 1)):
            block, pairs = rows.sliced(span), np.array([chosen[span], rivals[span]])
            parts = split_scores(memory, block, scores[:, span])
            odds[:, span] = _log_odds(parts.terms, pairs)
            prior_odds[span] = _log_odds(parts.prior, pairs)
            for name, found in words.items():
                table, attribute = matrix.places[name]
                texts = block.columns[table].read(slice(attribute, attribute + 1))[0]
                found += _words(matrix, name, texts, parts.terms[:, names.index(name)], pairs)
    return Reasons(rivals, odds, prior_odds, words)


@ignore_float_errors
def _scores(model: Any, data: Instances, probabilities: Floats) -> Floats:
    """Return log scores, classes by rows. Only rows with an underflow are scored again."""
    scores: Floats = np.log(probabilities.T / probabilities.max(axis=1))
    if len(again := np.flatnonzero(scores.min(axis=0) < _LEAST_ACCURATE_LOG)):
        scores[:, again] = model.evidence_for(data[again]).scores()
    return scores


def reasons_row_by_row(model: Any, data: Instances) -> Reasons:
    """Do the same as `reasons_for`, with `explain`, for a subclass that overrides prediction."""
    names, classes = model.distributions.keys(), model.classes
    explained = [model.explain({name: row[name] for name in names}) for row in data]
    by_name = [dict(each.ranked()) for each in explained]
    odds = [[own.get(name, 0.0) for own in by_name] for name in names]
    return Reasons(
        np.array([classes.index(each.runner_up) for each in explained], np.intp),
        np.array(odds).reshape(len(names), len(data)),
        np.array([each.prior_log_odds for each in explained]),
        {
            name: [each.ranked_words(name)[:WORDS_SHOWN] for each in explained]
            for name in (explained[0].words if explained else ())
        },
    )


@ignore_float_errors
def _log_odds(logs: Floats, pairs: Indexes) -> Floats:
    """Subtract the runner-up's logs from the chosen class's. Rows are the last axis."""
    first, second = logs[pairs, ..., np.arange(pairs.shape[1])]
    return np.where(first == second, 0.0, first - second).T


def _words(
    matrix: Matrix, name: str, texts: Array, evidence: Floats, pairs: Indexes
) -> list[Words]:
    """List the strongest terms of each text. `evidence` is the attribute's, classes by rows."""
    index, attribute = matrix.places[name]
    table: Any = table_of_terms(matrix.tables[index])
    seen = table.parameters(attribute)[0]
    weights = np.broadcast_to(matrix.exponents[index], table.shape)[:, attribute]
    rows = np.flatnonzero([text is not None for text in texts.tolist()])
    words: list[Words] = [[] for _ in texts]
    for block in seen.blocks(texts[rows]):
        own = rows[block]
        keys, owners, logs = split_among_terms(
            table, attribute, texts[own], evidence[:, own], weights, pairs[:, own]
        )
        odds = logs[0] - logs[1]
        # Terms that agree to nine digits are tied, and then single words come first.
        order = np.lexsort((-abs(odds).round(9), owners))
        ranks = np.arange(len(order)) - owners[order].searchsorted(owners[order])
        kept = order[ranks < WORDS_SHOWN]
        terms = zip(seen.terms(keys[kept]), odds[kept].tolist(), strict=True)
        for row, term in zip(own[owners[kept]].tolist(), terms, strict=True):
            words[row].append(term)
    return words
