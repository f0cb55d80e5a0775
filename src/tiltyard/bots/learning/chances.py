"""Following chance a batch at a time: every outcome where there are few, and else a fair sample."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

_GOLDEN = 0.6180339887498949
"""Its multiples fall as evenly between 0 and 1 as any number's can."""


class Spread(NamedTuple):
    """Some outcomes, each with the place of the case that it follows."""

    case: Ints
    outcome: Ints
    weight: Floats
    listed: Mask
    """By case, whether these are all of its outcomes, and no sample."""


class Distributions:
    """Many lists of chances, laid end to end."""

    def __init__(self, chances: Floats, counts: Ints) -> None:
        self.chances, self.counts, self.firsts = chances, counts, counts.cumsum() - counts
        self._below = np.concatenate([[0], chances.cumsum(dtype=float)])

    @classmethod
    def of(cls, lists: Sequence[Sequence[float]]) -> "Distributions":
        return cls(np.concatenate(lists), np.array(list(map(len, lists))))

    def draw(self, which: Ints, luck: Floats) -> Ints:
        """Pick from each of these lists by a number from 0 to 1. Give places among all chances."""
        first, end = self.firsts[which], self.firsts[which] + self.counts[which]
        low, high = self._below[first], self._below[end]
        drawn: Ints = self._below.searchsorted(low + luck * (high - low), "right") - 1
        return drawn.clip(max=end - 1)

    def spread(self, which: Ints, weights: Floats, throws: int, luck: Floats) -> Spread:
        """Share each case's weight among its outcomes. A weight of 1 is worth so many `throws`."""
        counts, earned = self.counts[which], throws * weights
        listed = counts <= 2 * earned
        taken = np.where(listed, counts, np.ceil(earned)).astype(np.intp)
        case, place = enumerate_groups(taken)
        outcome = self.firsts[which[case]] + place
        share = self.chances.take(outcome, mode="clip")
        if len(sampled := np.flatnonzero(~listed[case])):
            cases = case[sampled]
            share[sampled] = 1 / taken[cases]
            outcome[sampled] = self.draw(
                which[cases], (place[sampled] + luck[cases]) / taken[cases]
            )
        return Spread(case, outcome, weights[case] * share, listed)


def enumerate_groups(counts: Ints) -> tuple[Ints, Ints]:
    """For groups of these sizes, give each member's group and its place in that group."""
    group = np.repeat(np.arange(len(counts)), counts)
    return group, np.arange(len(group)) - (counts.cumsum() - counts)[group]


def staggered(luck: Floats, owners: Ints) -> Floats:
    """Move the draws of one owner's cases apart, so that they do not all fall alike."""
    places = np.arange(len(owners)) - owners.searchsorted(owners)
    return (luck + _GOLDEN * places) % 1


def sums(owners: Ints, values: Floats, size: int) -> Floats:
    """Add up each row of values by owner."""
    return np.array([np.bincount(owners, row, size) for row in values])
