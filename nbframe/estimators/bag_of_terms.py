"""The base class of the text estimators: a text's score is a sum over its known terms."""

from abc import abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from nbframe.arrays import TILE, Array, Floats, Indexes, Mask, row_blocks, run_starts
from nbframe.estimators.array_estimator import ArrayEstimator, Figure
from nbframe.estimators.statistics.word_counts import Vocabulary, WordCounts


class _TermCounts(Figure[dict[Any, float]]):
    """A cell's count of each term. It may be huge, so it is not computed with the other figures."""

    def __get__(self, estimator: Any, owner: type | None = None) -> Any:
        if estimator is None:
            return self
        cell = estimator._cell_to_read
        with cell.table.owner.lock:
            cell.table.owner.learn_waiting()
            return cell.table.statistics.columns[cell.attribute].of_class(cell.class_index)


class BagOfTerms(ArrayEstimator):
    """A subclass defines `tokenize` and `term_logs`. `parameters` must return `seen` first."""

    support = "text"
    normalized = False
    statistics = WordCounts
    counts = _TermCounts()

    @abstractmethod
    def tokenize(self, text: str) -> Iterable[str]:
        """Split a text into words."""

    @abstractmethod
    def term_logs(self, counts: Floats, seen: Vocabulary, *parameters: Any) -> Floats:
        """Turn counts, classes by terms, into each term's log evidence."""

    def divisor(self, lengths: Any, seen: Vocabulary) -> Any:
        """Return what a text's sum is divided by, given the number of its known terms."""
        return 1.0

    def transform(self, text: str) -> Iterable[str | None]:
        return self.tokenize(text)

    def parameters(self, seen: Vocabulary) -> tuple[Any, ...]:
        return (seen,)

    def log_density(self, texts: Array, seen: Vocabulary, *parameters: Any) -> Floats:
        if len(texts) == 1 and not seen.is_large(texts[0]):
            keys, counts = seen.look_up(texts[0])
            if not counts.size:
                return np.zeros((len(counts), 1))
            by_term = self.term_logs(counts, seen, *parameters) / self.divisor(len(keys), seen)
            logs: Floats = by_term.sum(axis=1)
            return logs[:, None]
        logs = np.empty((len(seen.totals), len(texts)))
        for rows in seen.blocks(texts):
            logs[:, rows] = self._score_block(texts[rows], seen, *parameters)
        return logs

    def logs_of_keys(
        self, keys: Indexes, seen: Vocabulary, *parameters: Any, fewest: int = 256
    ) -> Iterator[tuple[slice, Mask, Floats]]:
        """Yield slices of the keys, with a mask of the known ones and their `term_logs`."""
        for span in row_blocks(len(keys), max(TILE // len(seen.totals), fewest)):
            counts, known = seen.counts.look_up(keys[span])
            if counts.size:
                yield span, known, self.term_logs(counts, seen, *parameters)

    def _score_block(self, texts: Array, seen: Vocabulary, *parameters: Any) -> Floats:
        """Score each distinct term once, and sum by text with a sparse product."""
        from scipy.sparse import csc_array

        keys, owners = seen.terms_in(texts)
        starts = np.append(np.flatnonzero(run_starts(keys)), len(keys))
        sums = np.zeros((len(texts), len(seen.totals) + 1))  # The last column counts known terms.
        # Each step updates all of `sums`, so it must cover enough terms to be worth that cost.
        fewest, distinct = max(len(texts) // 4, 256), keys[starts[:-1]]
        for span, known, logs in self.logs_of_keys(distinct, seen, *parameters, fewest=fewest):
            by_term = np.zeros((len(known), sums.shape[1]))
            by_term[known, :-1], by_term[:, -1] = logs.T, known
            bounds = starts[span.start : span.stop + 1]
            own = owners[bounds[0] : bounds[-1]]
            shape = len(texts), len(known)
            sums += csc_array((np.ones(len(own)), own, bounds - bounds[0]), shape) @ by_term
        scores: Floats = sums[:, :-1].T / self.divisor(np.maximum(sums[:, -1], 1), seen)
        return scores
