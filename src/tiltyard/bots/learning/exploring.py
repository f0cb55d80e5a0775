"""The stray moves of practice fights, without which a bot would never meet a better way."""

import numpy as np
from numpy.random import Generator

from tiltyard.bots.learning.chances import Floats, Ints, Mask, enumerate_groups
from tiltyard.bots.learning.habits import random_habits
from tiltyard.engine.game import AnyGame

_WHIMS, _WHIMS_IN_CHOICES = 0.1, 0.04
"""The share of moves that are made at random. A whim in a choice may begin a streak."""
_RARITY_OF_STREAKS, _LONGEST_STREAK = 1.6, 16
"""A streak's length follows Zipf's law, with this exponent."""
_FIRST_HABITS, _LAST_HABITS = 0.55, 0.03
"""The share of fights that a side plays by a habit. At first the bot plays no better itself."""
_SEATS_WITH_HABITS = 10, 16
"""Between these sizes the first share falls away, since there are too few fights to spare."""
_CLOSE_CALL = 0.04
"""Actions are often mixed up if they lie about this close, as a share of the score's variance."""


class Explorer:
    """It blurs close calls, and now and then takes any answer at all.

    Some plans pay only if they are kept up, so it often keeps to a whim for several turns: the
    temporally extended epsilon-greedy of Dabney and others. A choice counts as the same if it has
    the same place in a menu of the same length, for the same side.
    """

    def __init__(self, fights: int, game: AnyGame, rng: Generator, done: float = 0) -> None:
        """`done` runs from 0 to 1 as the learning goes on."""
        self._rng, self._sides, self.done = rng, len(game.sides), done
        self._first_share = np.interp(len(game.names), _SEATS_WITH_HABITS, (_FIRST_HABITS, 0))
        self.habits = self._new_habits(fights)
        self._streaks = np.zeros((3, fights), int)
        """Each fight's question, its answer to that, and how many more times it will give it."""

    def blurred(self, scores: Floats, counts: Ints) -> Ints:
        """Pick nearly the best of each choice's actions, which come in runs of these `counts`."""
        (choices, places), firsts = enumerate_groups(counts), counts.cumsum() - counts
        best = np.maximum.reduceat(scores, firsts)
        noise = _CLOSE_CALL * (best * (1 - best))[choices] * self._rng.gumbel(size=len(scores))
        # Every other fight is left sharp, so that a bot that would wait for ever is seen to do so.
        noise *= choices % 2
        picks: Ints = places[np.lexsort((-scores - noise, choices))[firsts]]
        return picks

    def whims(
        self, asked: Ints, counts: Ints, may_stray: Mask, is_choice: Mask
    ) -> tuple[Mask, Ints]:
        """Say which fights follow a whim now, and which of so many answers each would give."""
        rng, (question, answer, left) = self._rng, self._streaks
        share = np.where(is_choice, _WHIMS_IN_CHOICES, _WHIMS) * may_stray
        strays, places = rng.random(len(asked)) < share, rng.integers(counts)
        goes_on = (left > 0) & (question == asked) & (answer < counts)
        begins = strays & is_choice & (counts > 1) & (left == 0)
        places[goes_on], left[goes_on] = answer[goes_on], left[goes_on] - 1
        question[begins], answer[begins] = asked[begins], places[begins]
        left[begins] = rng.zipf(_RARITY_OF_STREAKS, begins.sum()).clip(max=_LONGEST_STREAK) - 1
        return strays | goes_on, places

    def forget(self, fights: Mask) -> None:
        self._streaks[:, fights] = 0
        self.habits[:, fights] = self._new_habits(int(fights.sum()))

    def resize(self, fights: int) -> None:
        kept = self._streaks[:, :fights]
        self._streaks = np.pad(kept, ((0, 0), (0, fights - kept.shape[1])))
        self.habits = np.hstack([self.habits, self._new_habits(fights)])[:, :fights]

    def _new_habits(self, fights: int) -> Ints:
        share = _LAST_HABITS + float(self._first_share) * (1 - self.done) ** 3
        return random_habits((self._sides, fights), self._rng, share)
