"""A sparse matrix of counts, by integer key and class."""

from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from nbframe.arrays import Floats, Indexes, Mask, padded, ranges, run_starts

#: An entry of `cells` packs a key and a class into one integer. The class has this many low bits.
CLASS_BITS = 14
CLASS_MASK = (1 << CLASS_BITS) - 1
_SMALLEST_BLOCK = 1 << 20


class CountsByKey(NamedTuple):
    """Packed pairs of a key and a class, each with its count."""

    cells: Indexes
    counts: Floats

    @property
    def keys(self) -> Indexes:
        return self.cells >> CLASS_BITS

    @property
    def classes(self) -> Indexes:
        return self.cells & CLASS_MASK

    def where(self, wanted: Mask) -> "CountsByKey":
        return CountsByKey(self.cells[wanted], self.counts[wanted])


def summed(parts: Sequence[CountsByKey]) -> CountsByKey:
    """Return each cell once, in order, with the sum of its counts. It is fast on sorted parts."""
    cells, counts = (np.concatenate(arrays) for arrays in zip(*parts, strict=True))
    order = cells.argsort(kind="stable")
    cells = cells.take(order)  # One array at a time, since this is the peak of memory.
    counts = counts.take(order)
    del order
    starts = np.flatnonzero(run_starts(cells))
    return CountsByKey(cells.take(starts), np.add.reduceat(counts, starts))


class SparseCounts:
    """Sorted entries, and a small dense block for the keys of recent single rows.

    The block is merged into the entries when it is as large as they are, so a row costs the same
    on average however many are stored. A true count is the stored one times its class's factor.
    """

    def __init__(self) -> None:
        self._factors = np.ones(0)
        self.replace(CountsByKey(np.zeros(0, np.int64), np.zeros(0)))

    def replace(self, entries: CountsByKey) -> None:
        """Replace all entries by these, which must be sorted and distinct."""
        self._sorted, self._factors = entries, np.ones(len(self._factors))
        #: Each recent key's row in the block. Row 0 stays empty, for all other keys.
        self._recent: dict[int, int] = {}
        self._block = np.zeros((1, len(self._factors)))
        self._key_count = int(np.count_nonzero(run_starts(entries.keys)))
        self._uncounted: list[int] = []
        #: At least the number of entries. It is exact while there are no recent keys.
        self.size = len(entries.cells)

    def entries(self) -> CountsByKey:
        """Return all entries, sorted. The arrays are never changed afterwards."""
        entries, is_scaled = self._sorted, (self._factors != 1).any()
        if self._recent:
            rows, classes = np.nonzero(self._block)
            keys = np.array([0, *self._recent], np.int64)[rows]
            recent = CountsByKey(keys << CLASS_BITS | classes, self._block[rows, classes])
            entries = summed([entries, recent])
        if is_scaled:
            entries = CountsByKey(entries.cells, entries.counts * self._factors[entries.classes])
        if entries is not self._sorted:
            self.replace(entries)
        return entries

    def key_count(self) -> int:
        """Return the number of distinct keys."""
        if self._uncounted:
            sizes = self._find(np.array(self._uncounted, np.int64))[1]
            self._key_count += len(sizes) - int(np.count_nonzero(sizes))
            self._uncounted = []
        return self._key_count

    def resize(self, classes: int) -> None:
        self._block = padded(self._block, (len(self._block), classes))
        self._factors = np.append(self._factors, np.ones(classes - len(self._factors)))

    def add(self, keys: Indexes, class_index: int, amount: float) -> None:
        """Add an amount to a few keys in one class."""
        # A key in the dict takes about as much memory as 12 counts in the block.
        if len(self._recent) * (len(self._factors) + 12) > max(self.size, _SMALLEST_BLOCK):
            self.entries()
        recent, listed = self._recent, keys.tolist()
        for key in listed:
            if key not in recent:
                recent[key] = len(recent) + 1
                self._uncounted.append(key)
        if len(recent) >= len(self._block):
            self._block = padded(self._block, (2 * len(recent), len(self._factors)))
        rows = np.fromiter(map(recent.__getitem__, listed), np.intp, len(listed))
        np.add.at(self._block[:, class_index], rows, amount / self._factors[class_index])
        self.size += len(listed)

    def scale(self, factor: float, classes: slice) -> None:
        """Multiply the counts of some classes. An entry stays, even if its count underflows."""
        self._factors[classes] *= factor
        if not all(1e-100 < abs(each) < 1e100 for each in self._factors.tolist()):
            self.entries()

    def look_up(self, keys: Indexes) -> tuple[Floats, Mask]:
        """Return the counts of the stored keys, classes by keys, and a mask of those keys."""
        starts, sizes = self._find(keys)
        known = sizes > 0
        if self._recent:
            rows = np.fromiter(map(self._recent.get, keys.tolist(), repeat(0)), np.intp, len(keys))
            known |= rows > 0
            counts = self._block.take(rows[known], axis=0).T.copy()
        else:
            counts = np.zeros((len(self._factors), np.count_nonzero(known)))
        if len(self._sorted.cells):
            starts, sizes = starts[known], sizes[known]
            columns, at = np.arange(len(sizes)).repeat(sizes), ranges(starts, sizes)
            classes = self._sorted.cells.take(at) & CLASS_MASK
            counts.reshape(-1)[classes * len(sizes) + columns] += self._sorted.counts.take(at)
        counts *= self._factors[:, None]
        return counts, known

    def _find(self, keys: Indexes) -> tuple[Indexes, Indexes]:
        """Return where each key's sorted entries start, and how many there are."""
        first, cells = keys << CLASS_BITS, self._sorted.cells
        starts = cells.searchsorted(first)
        return starts, cells.searchsorted(first | CLASS_MASK, "right") - starts
