"""Mixed strategies for rounds in which several seats plan at once, for a batch of such rounds."""

from collections.abc import Callable, Sequence

import numpy as np
from numpy.random import Generator

from tiltyard.bots.learning.chances import Distributions, Floats, Ints, staggered
from tiltyard.bots.learning.menus import Menu
from tiltyard.bots.learning.stepper import NO_ANSWER

Scorer = Callable[[Ints, Ints], Floats]
"""Given some rounds by number, and everybody's plans in each, it gives the scores by side."""

_LARGEST_MATRIX = 1024
_MATRIX_SWEEPS = 48
_TOO_CLOSE_TO_CALL = 0.05
"""A loss of score that a guess cannot be trusted to see, as a share of what is still in doubt."""
_FORCE_OF_HABIT = 100
"""How much more a seat will risk to follow a habit of its own. It breaks stand-offs."""
_TIE_WEIGHT = 0.3
"""The weight of a plan that ties with the best, beside 1 for the whole of the best strategy."""


class Rounds:
    """Its arrays go by round, planner and plan. Every round is padded to the largest."""

    def __init__(self, rounds: Sequence[Sequence[Menu]]) -> None:
        planners = max(2, *map(len, rounds))
        shape = len(rounds), planners, max(len(menu.places) for one in rounds for menu in one)
        self.places = np.full(shape, NO_ANSWER)
        self.mixes, self._habits = np.zeros(shape), np.zeros(shape)
        self.mixes[..., 0] = 1
        self.sides, self.free = np.zeros(shape[:2], int), np.zeros(shape[:2], bool)
        for number, menus in enumerate(rounds):
            for planner, (side, places, chances, habits) in enumerate(menus):
                at = number, planner
                self.sides[at], self.free[at] = side, not chances
                self.places[at][: len(places)] = places
                self.mixes[at][: len(chances)] = chances
                self._habits[at][: len(habits)] = habits
        self._offered = self.places != NO_ANSWER
        self._offered[..., 0] = True

    def solve(
        self, score: Scorer, sweeps: int, rng: Generator, replying: int | None = None
    ) -> None:
        """Settle the free planners' mixes. A side that is `replying` answers the rest as they are."""
        free = self.free if replying is None else self.free & (self.sides == replying)
        habits = self._habits * (free[..., None] & (replying is None))
        tried = np.where(free[..., None], self._offered, self.mixes > 0)
        counts = tried.sum(axis=2)
        pair = np.argsort(-counts, axis=1, kind="stable")[:, :2]
        sides, sizes = (np.take_along_axis(one, pair, 1) for one in (self.sides, counts))
        is_duel = ((counts > 1).sum(axis=1) <= 2) & (sizes.prod(axis=1) <= _LARGEST_MATRIX)
        is_duel &= (sides[:, 0] != sides[:, 1]) | (sizes[:, 1] == 1)
        if len(duels := np.flatnonzero(is_duel & free.any(axis=1))):
            at = duels[:, None], pair[duels]
            payoffs = self._matrices(score, duels, pair[duels], tried)
            solved = _equilibria(payoffs, self.mixes[at], habits[at], tried[at], free[at])
            self.mixes[at] = solved
        if len(crowds := np.flatnonzero(~is_duel & free.any(axis=1))):
            self._match_regrets(score, crowds, free[crowds], habits[crowds], sweeps, rng)

    def _matrices(self, score: Scorer, duels: Ints, pair: Ints, tried: Ints) -> Floats:
        """Each of a pair's scores, by round, planner, its own plan and the other's."""
        first, second = tried[duels, pair[:, 0]], tried[duels, pair[:, 1]]
        duel, row, column = np.nonzero(first[:, :, None] & second[:, None, :])
        rounds, cases = duels[duel], np.arange(len(duel))
        plans = np.take_along_axis(self.places, tried.argmax(axis=2)[..., None], 2)[rounds, :, 0]
        for planner, plan in zip(pair[duel].T, (row, column), strict=True):
            plans[cases, planner] = self.places[rounds, planner, plan]
        scores, sides = score(rounds, plans), self.sides[rounds[:, None], pair[duel]]
        payoffs = np.zeros((len(duels), 2, *[self.places.shape[2]] * 2))
        payoffs[duel, 0, row, column] = scores[sides[:, 0], cases]
        payoffs[duel, 1, column, row] = scores[sides[:, 1], cases]
        return payoffs

    def _match_regrets(
        self, score: Scorer, rounds: Ints, free: Ints, habits: Floats, sweeps: int, rng: Generator
    ) -> None:
        """Match regrets on sampled rounds, at a cost that grows only with the sum of the plans.

        Planners take turns to adjust, so that allies settle on plans that fit together.
        """
        mixes, places, sides = self.mixes[rounds], self.places[rounds], self.sides[rounds]
        regrets, totals = np.zeros_like(mixes), np.zeros_like(mixes)
        for sweep in range(1, sweeps + 1):
            for planner in np.flatnonzero(free.any(axis=0)):
                own = np.flatnonzero(free[:, planner])
                is_rival = sides[own] != sides[own, planner, None]
                below = _expected(mixes[own], habits[own] * is_rival[..., None]).cumsum(axis=2)
                drawn = (below > below[..., -1:] * rng.random((*below.shape[:2], 1))).argmax(2)
                case, plan = np.nonzero(offered := self._offered[rounds[own], planner])
                plans = np.take_along_axis(places[own], drawn[..., None], 2)[case, :, 0]
                plans[:, planner] = places[own[case], planner, plan]
                scores, at = np.zeros(offered.shape), (own, planner)
                by_side = score(rounds[own[case]], plans)
                scores[case, plan] = by_side[sides[own[case], planner], np.arange(len(case))]
                regrets[at], mixes[at] = _matched(regrets[at], mixes[at], scores, offered)
                totals[at] += sweep**2 * mixes[at] ** 2
        self.mixes[rounds] = _shares(totals, mixes)

    def outcomes(
        self, throws: int, rng: Generator, without: int | None = None
    ) -> tuple[Ints, Ints, Floats]:
        """List or sample everybody's plans. Give each case's round, its plans and its chance."""
        size, planners, _ = self.mixes.shape
        rounds, weights, plans = np.arange(size), np.ones(size), np.zeros((size, planners), int)
        for planner in (one for one in range(planners) if one != without):
            mixes, places = self.mixes[:, planner], self.places[:, planner]
            used, luck = mixes > 0, staggered(rng.random(size)[rounds], rounds)
            mixed = Distributions(mixes[used], used.sum(axis=1))
            case, outcome, weights = mixed.spread(rounds, weights, throws, luck)
            rounds, plans = rounds[case], plans[case]
            plans[:, planner] = places[used][outcome]
        return rounds, plans, weights


def _equilibria(payoffs: Floats, mixes: Floats, habits: Floats, tried: Ints, free: Ints) -> Floats:
    """Solve matrix games by regret matching, with each planner expecting the other's habits."""

    def scores(planner: int, mixes: Floats) -> Floats:
        other = _expected(mixes[:, 1 - planner], habits[:, 1 - planner])
        return (payoffs[:, planner] @ other[..., None])[..., 0]

    given, mixes, regrets, totals = mixes, mixes.copy(), np.zeros_like(mixes), np.zeros_like(mixes)
    for sweep in range(1, 1 + (_MATRIX_SWEEPS if free.all(axis=1).any() else 0)):
        for one in (0, 1):
            matched = _matched(regrets[:, one], mixes[:, one], scores(one, mixes), tried[:, one])
            regrets[:, one], mixes[:, one] = (
                matched[0],
                np.where(free[:, [one]], matched[1], given[:, one]),
            )
        totals += sweep**2 * mixes
    mixes = _shares(totals, mixes)
    final = np.where(tried, np.stack([scores(0, mixes), scores(1, mixes)], axis=1), -1)
    best = final.max(axis=2, keepdims=True)
    alone = ~free.all(axis=1)[:, None, None]
    mixes = np.where(alone, np.arange(final.shape[2]) == final.argmax(axis=2)[..., None], mixes)
    # Without a little variety two bots would fight the same few rounds for ever.
    allowed = _TOO_CLOSE_TO_CALL * np.minimum(best, 1 - best) * (1 + _FORCE_OF_HABIT * habits**2)
    ties = _TIE_WEIGHT * (1 - (best - final) / np.maximum(allowed, 1e-9)).clip(0)
    varied = np.where(mixes > 0.02, mixes, ties * ~alone)
    return np.where(free[..., None], _shares(varied, mixes), given)


def _expected(mixes: Floats, habits: Floats) -> Floats:
    """What rivals expect of planners whose best strategies are these."""
    return mixes * (1 - habits.sum(axis=-1, keepdims=True)) + habits


def _matched(
    regrets: Floats, mixes: Floats, scores: Floats, offered: Ints
) -> tuple[Floats, Floats]:
    regrets = (
        np.maximum(regrets + scores - (mixes * scores).sum(axis=1, keepdims=True), 0) * offered
    )
    return regrets, _shares(regrets, mixes)


def _shares(weights: Floats, otherwise: Floats) -> Floats:
    total = weights.sum(axis=-1, keepdims=True)
    return np.divide(weights, total, out=otherwise.astype(float), where=total > 0)
