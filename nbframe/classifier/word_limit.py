"""The limit on the counts of all text attributes together, checked before anything is learned."""

from collections.abc import Iterator, Sequence

import numpy as np

from nbframe.arrays import Array, Indexes
from nbframe.classifier.encoding.encoded import EncodedRows
from nbframe.classifier.matrix import Matrix
from nbframe.estimators.statistics import word_counts
from nbframe.estimators.statistics.word_counts import Vocabulary, VocabularyFull, WordCounts
from nbframe.estimators.tables.array_table import ArrayTable


def _vocabularies(matrix: Matrix) -> Iterator[tuple[int, list[Vocabulary]]]:
    """Yield the index of each table that counts words, with its attributes' vocabularies."""
    for index, table in enumerate(matrix.tables):
        inner = getattr(table, "inner", table)
        if isinstance(inner, ArrayTable) and isinstance(inner.statistics, WordCounts):
            yield index, inner.statistics.columns


def has_room(matrices: Sequence[Matrix], texts: Sequence[str | None] = ()) -> bool:
    """Tell quickly whether these matrices' counts and these texts surely fit in one model."""
    # The most terms that a character brings. If a tokenizer makes more, learning itself raises.
    size = sum((len(text) + 1) * (2 if text.isascii() else 5) for text in texts if text)
    for matrix in matrices:
        size += sum(each.counts.size for _, own in _vocabularies(matrix) for each in own)
    return size <= word_counts.MOST_COUNTS


def check_room(matrix: Matrix, rows: EncodedRows) -> None:
    """Raise `VocabularyFull` if learning these rows would pass the limit."""
    learned = (rows.classes >= 0) & (rows.weights > 0)
    columns: list[tuple[Vocabulary, Array, Indexes]] = []
    for index, vocabularies in _vocabularies(matrix):
        for vocabulary, texts in zip(vocabularies, rows.columns[index].read(), strict=True):
            wanted = learned & np.not_equal(texts, np.array(None))
            columns.append((vocabulary, texts[wanted], rows.classes[wanted]))
    if has_room([matrix], [text for _, texts, _ in columns for text in texts.tolist()]):
        return
    size = 0
    for vocabulary, texts, classes in columns:
        size += vocabulary.size_after(texts, classes)
        if size > word_counts.MOST_COUNTS:
            raise VocabularyFull


def check_size(matrix: Matrix) -> None:
    """Raise `VocabularyFull` if a matrix is past the limit already."""
    if has_room([matrix]):
        return
    stored = (each.counts.entries() for _, own in _vocabularies(matrix) for each in own)
    if sum(len(entries.cells) for entries in stored) > word_counts.MOST_COUNTS:
        raise VocabularyFull
