"""Stubborn ways to play, such as always chanting or always going for the priest.

Some plans pay only if a whole side keeps to them for many rounds, which no stray move shows.
A habit is a random order of preference among the kinds of action. It is held as the number that
seeds that order, and 0 is no habit.
"""

import numpy as np
from numpy.random import Generator

from tiltyard.bots.learning.chances import Floats, Ints


def random_habits(shape: tuple[int, ...], rng: Generator, share: float = 1) -> Ints:
    return (rng.integers(1 << 62, size=shape) | 1) * (rng.random(shape) < share)


def favourites(choices: Ints, habits: Ints, kinds: Ints, scores: Floats) -> Ints:
    """Pick each choice's best action of the kind that it likes most. The arrays go by action."""
    mixed = habits * (2 * kinds.astype(np.int64) + 1)
    liking = (mixed ^ mixed >> 31) * habits
    return np.lexsort((-scores, liking, choices))[np.unique(choices, return_index=True)[1]]
