"""Weka's shuffle and stratified folds, so that figures can be compared row for row."""

import numpy as np

from nbframe.arrays import Indexes

_MULTIPLIER, _INCREMENT, _MASK = 0x5DEECE66D, 0xB, (1 << 48) - 1


def shuffled(count: int, seed: int) -> Indexes:
    """Return the order in which a shuffle by `java.util.Random(seed)` leaves `count` rows."""
    order = list(range(count))
    others = _next_ints(np.arange(count, 1, -1), seed).tolist()
    for row, other in zip(range(count - 1, 0, -1), others, strict=True):
        order[row], order[other] = order[other], order[row]
    return np.array(order, np.intp)


def stratified_folds(classes: Indexes, folds: int, seed: int) -> list[Indexes]:
    """Return the test rows of each fold. A missing class, -1, is treated as another class.

    >>> stratified_folds(np.array([0, 0, 1, 1]), 2, seed=1)
    [array([3, 1]), array([2, 0])]
    """
    order = shuffled(len(classes), seed)
    ordered, start = classes[order], 0
    while start < len(order):
        members = np.flatnonzero(ordered[start:] == ordered[start])
        targets, sources = _swapped_to_front(members)
        for array in (order[start:], ordered[start:]):
            array[targets] = array[sources]
        start += len(members)
    return [order[fold::folds] for fold in range(folds)]


def _swapped_to_front(members: Indexes) -> tuple[Indexes, Indexes]:
    """Return the targets and sources of swapping places k and `members[k]`, for each k in turn."""
    count = len(members)
    front = np.arange(count)
    is_member = np.zeros(count, bool)
    is_member[members[members < count]] = True
    # The row at place k moves to members[k]. If that is also in the front, it moves again.
    ends = members.copy()
    while len(moving := np.flatnonzero((ends < count) & (ends != front))):
        ends[moving] = ends[ends[moving]]
    others = front[~is_member]
    return np.concatenate([front, ends[others]]), np.concatenate([members, others])


def _next_ints(bounds: Indexes, seed: int) -> Indexes:
    """Return `nextInt(bound)` for each bound in turn, as the Java documentation defines it."""
    answers = np.empty(len(bounds), np.intp)
    draws, done, used = _draws(seed, len(bounds) + 64), 0, 0
    while done < len(bounds):
        own = bounds[done : done + 4096]
        if used + len(own) > len(draws):
            draws = _draws(seed, 2 * len(draws))
        bits = draws[used : used + len(own)]
        remainders, power_of_two = bits % own, own & (own - 1) == 0
        # A draw from the incomplete last run of remainders is thrown away.
        rejected = np.flatnonzero((bits - remainders + own > 1 << 31) & ~power_of_two)
        kept = int(rejected[0]) if len(rejected) else len(own)
        answers[done : done + kept] = np.where(power_of_two, own * bits >> 31, remainders)[:kept]
        done, used = done + kept, used + kept + (len(rejected) > 0)
    return answers


def _draws(seed: int, count: int) -> Indexes:
    """Return the generator's first `count` draws of 31 bits."""
    multiplier, increment = _MULTIPLIER, _INCREMENT
    states = np.array([((int(seed) ^ _MULTIPLIER) * multiplier + increment) & _MASK], np.uint64)
    while len(states) < count:  # Each pass doubles the states, by jumping that many steps ahead.
        ahead = (states * np.uint64(multiplier) + np.uint64(increment)) & np.uint64(_MASK)
        states = np.concatenate([states, ahead[: count - len(states)]])
        multiplier, increment = multiplier**2 & _MASK, increment * (multiplier + 1) & _MASK
    return (states >> np.uint64(17)).astype(np.int64)
