"""What a family on `Histogram` is given, and how it is cut from the bins of all attributes."""

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from nbframe.arrays import Floats, Indexes, class_sum, everywhere, groups, places_in, row_blocks
from nbframe.estimators.statistics.spread import Spread, spread_of

# By the number of bits dropped: the bits that are kept, and the one that marks a bin's middle.
_KEPT = np.array([(1 << 64) - (1 << bits) for bits in range(65)], np.uint64)
_MIDDLE = np.array([(1 << bits) >> 1 for bits in range(65)], np.uint64)
_EXPONENT = np.uint64(0x7FF << 52)


def snapped(values: Floats, bits: Any) -> Floats:
    """Drop the low bits of each float64, and move it to the middle of the bin that this makes."""
    values = values + 0.0  # Makes -0.0 and 0.0 the same.
    pattern = values.view(np.uint64)
    pattern &= _KEPT[bits]
    pattern |= _MIDDLE[bits]
    return values


def bits_to_drop(distinct: Floats, limit: int) -> int:
    """Return the fewest low bits to drop from sorted values, so that `limit` at most are left."""
    # Neighbours share a bin once their highest differing bit is dropped.
    pattern = distinct.view(np.uint64)
    return int(np.partition(pattern[1:] ^ pattern[:-1], -limit)[-limit]).bit_length()


def widths_of_bins(values: Floats, largest: Floats, bits: Indexes, least: Floats) -> Floats:
    """Return each bin's width, or `least` if that is more: one column, if it is so for all."""
    shares = np.ldexp(1.0, bits - 52)
    if everywhere(_power_of_two(largest) * shares <= least):
        return least[:, None]
    widths: Floats = np.maximum(_power_of_two(values) * shares[:, None], least[:, None])
    return widths


def _power_of_two(values: Floats) -> Floats:
    return (values.view(np.uint64) & _EXPONENT).view(np.float64)


class ValueCounts(NamedTuple):
    """The histograms of some attributes. Short ones repeat their last value, with counts of 0."""

    #: Each attribute's distinct values, sorted: attributes by values.
    values: Floats
    #: Their weights: classes by attributes by values.
    counts: Floats
    #: How many distinct values each attribute has.
    sizes: Indexes
    #: How many low bits each attribute's values have lost, to stay within the limit.
    bits: Indexes

    def weight(self) -> Floats:
        """Return the weight in each cell: classes by attributes."""
        weight: Floats = np.add.reduce(self.counts, axis=2)
        return weight

    def spread(self) -> Spread:
        """Return each attribute's mean, standard deviation and so on, over all classes."""
        weights = class_sum(self.counts.reshape(len(self.counts), -1))
        return spread_of(self.values, weights.reshape(self.values.shape), self.sizes)

    def bin_widths(self, least: Floats) -> Floats:
        """Return the width of each value's bin, or its attribute's `least` if that is more."""
        largest = np.maximum(self.values[:, -1], -self.values[:, 0])
        return widths_of_bins(self.values, largest, self.bits, least)

    def means(self) -> Floats:
        """Return the mean of each cell's values: classes by attributes."""
        means: Floats = np.vecdot(self.counts, self.values) / self.weight()
        return means


class Bins(NamedTuple):
    """The histograms of all attributes, end to end. The last bin is an empty one, for padding."""

    values: Floats
    #: Classes by bins.
    counts: Floats
    starts: Indexes
    sizes: Indexes
    bits: Indexes

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        """Put several together, so that their attributes follow one another."""
        values, counts, starts, sizes, bits = (
            np.concatenate(each, axis=-1) for each in zip(*parts, strict=True)
        )
        lengths = np.array([len(part.values) for part in parts])
        starts += (lengths.cumsum() - lengths).repeat(len(parts[0].starts))
        return cls(values, counts, starts, sizes, bits)

    def copy(self) -> "Bins":
        """Return bins that later learning leaves alone. Only two arrays change in place."""
        return Bins(self.values, self.counts.copy(), self.starts, self.sizes, self.bits.copy())

    def places(self, attributes: Indexes) -> tuple[Floats, Indexes]:
        """Return the padded values of some attributes, and the bins that hold their counts."""
        starts, sizes = self.starts[attributes, None], self.sizes[attributes, None]
        steps = np.arange(max(sizes.max(), 1))
        places, is_padding = starts + steps, steps >= sizes
        places[is_padding] = len(self.values) - 1
        values = self.values[places]
        np.copyto(values, self.values[starts + sizes - 1], where=is_padding)
        return values, places

    def of(self, attributes: Indexes, places: tuple[Floats, Indexes] | None = None) -> ValueCounts:
        """Return some attributes' histograms. Their `places` may be known from before."""
        values, bins = places or self.places(attributes)
        counts = self.counts.take(bins, axis=1, mode="wrap")
        return ValueCounts(values, counts, self.sizes[attributes], self.bits[attributes])


def similar_sizes(sizes: Indexes, room: int) -> list[Indexes]:
    """Group items, so that each group takes about `room` at most, and little of it is padding."""
    if len(sizes) == 1 or len(sizes) * sizes.max() <= min(room, 2 * sizes.sum() + 4096):
        return [np.arange(len(sizes))]
    return [
        members[block]
        for power, members in groups(np.frexp(np.maximum(sizes - 1, 7))[1])
        for block in row_blocks(len(members), room >> power)
    ]


def ranks(ordered: Floats, x: Floats) -> Indexes:
    """Return `searchsorted` of each row of `x` in the same row of `ordered`."""
    if x.shape[1] * ordered.shape[1] <= 2048:
        below: Indexes = (ordered[:, None] < x[:, :, None]).sum(axis=2)
        return below
    return np.array([places_in(*pair) for pair in zip(ordered, x, strict=True)])


def picked(figures: Floats, places: Indexes) -> Floats:
    """Pick from classes by attributes by bins, at `places`: attributes by any."""
    starts = np.arange(len(places))[:, None] * figures.shape[2]
    found: Floats = figures.reshape(len(figures), -1).take(places + starts, axis=1)
    return found
