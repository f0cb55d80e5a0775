"""Looking for a simple way to beat the bot, since its replies may share its blind spots."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from tiltyard.analysis.query import Query
from tiltyard.analysis.sampling.matches import Match, Result, in_waves
from tiltyard.bots.learning.fights import Fights, scores_in
from tiltyard.bots.learning.habits import random_habits
from tiltyard.bots.learning.network import Network
from tiltyard.bots.playout import CUT_OFF
from tiltyard.bots.policies import policy, typical_styles

_FEWEST_FIGHTS, _HABITS_TRIED = 16, 24
_WORK_OF_A_WAVE, _WORK_TO_CONFIRM = 1_000_000, 1_500_000
_LEAST_EFFORT = 0.1


class Challengers:
    """Each gives its result if it did better for a side than the bot did in the `usual` match."""

    def __init__(self, query: Query, network: Network, side: int, usual: Result) -> None:
        self._query, self._network, self._side, self._usual = query, network, side, usual
        self._name = query.game.sides[side]

    def all(self, effort: float, takes_turns: bool) -> Iterator[Callable[[], Result | None]]:
        # Sealed plans are not chosen one at a time, so nobody can be held to a way of choosing.
        if takes_turns:
            yield self._stalling
        if effort >= _LEAST_EFFORT:
            yield from (partial(self._in_style, one) for one in typical_styles(self._query.game))
            yield from [self._by_habit] * takes_turns

    def _in_style(self, style: str) -> Result | None:
        """The designer may know a trick that the bot has missed."""
        # Nobody asked for this style, so a fault in it must not stop the odds. `check` reports it.
        with suppress(Exception):
            named = list(self._query.named)
            named[self._side] = policy(self._query.game, style)
            return self._if_ahead(Match(replace(self._query, named=tuple(named)), self._network, 0))
        return None

    def _by_habit(self) -> Result | None:
        """Try some habits for a fight each, and then the one that did best with other dice."""
        game, match = self._query.game, Match(self._query, self._network, 1)
        if match.has_secrets:
            return None
        habits = np.zeros((len(game.sides), _HABITS_TRIED), int)
        habits[self._side] = random_habits((_HABITS_TRIED,), np.random.default_rng(0))
        match.players = match.players._replace(habits=habits)
        tried = match.play(range(-_HABITS_TRIED, 0), _WORK_OF_A_WAVE)
        scores = scores_in(game, tried, self._side) * (tried.endings != CUT_OFF)
        match.players = match.players._replace(habits=habits[:, [scores.argmax()]])
        return self._if_ahead(match) if scores.max() > self._bar else None

    def _stalling(self) -> Result | None:
        """A side that is behind marks time, which counts if it saves that side from defeat.

        Learning seldom finds this, since it pays only if it is kept up for ever.
        """
        usual, name = self._usual, self._name
        if usual.scores[name] >= self._query.game.no_winner_worth(self._side):
            return None
        match = Match(self._query, self._network, 0)
        match.players = match.players._replace(reply=(self._side, self._network), stalls=True)
        found = match.result(0, _FEWEST_FIGHTS, patience=0)
        return found if found.scores[name] > usual.scores[name] and found.drags(usual) else None

    @property
    def _bar(self) -> float:
        return self._usual.scores[self._name] + self._usual.margin

    def _if_ahead(self, match: Match) -> Result | None:
        """Play on for as long as the match is ahead, so that a lead through luck is soon lost."""

        def play(numbers: range) -> tuple[Fights, float]:
            before = match.work
            fights = match.play(numbers, _WORK_OF_A_WAVE * len(numbers) / _FEWEST_FIGHTS)
            return fights, match.work - before

        def wanted(fights: Fights) -> int:
            return 2 * len(fights.endings) * self._is_ahead(Result.of(self._query, fights))

        found = Result.of(self._query, in_waves(play, _WORK_TO_CONFIRM, _FEWEST_FIGHTS, wanted)[0])
        return found if self._is_ahead(found) else None

    def _is_ahead(self, result: Result) -> bool:
        """A fight that was cut off counts for nothing here."""
        worth = self._query.game.no_winner_worth(self._side)
        return result.scores[self._name] - worth * result.odds.cut_off > self._bar
