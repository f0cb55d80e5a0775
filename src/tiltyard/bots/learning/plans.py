"""Mixed strategies for rounds in which several seats plan at once, for a batch of such rounds."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np
from numpy.random import Generator

from tiltyard.bots.learning.chances import Distributions, Floats, Ints, Mask, staggered
from tiltyard.bots.learning.menus import Menu
from tiltyard.bots.learning.stepper import NO_ANSWER
from tiltyard.bots.learning.teams import LARGEST_MATRIX, as_one, teams_in

Scorer = Callable[[Ints, Ints], Floats]
"""Given some rounds by number, and everybody's plans in each, it gives the scores by side."""

_MATRIX_SWEEPS, _CROWD_SWEEPS = 64, 4
_SEARCHES = (16, 0.002), (_MATRIX_SWEEPS, 0.02)
"""The sweeps with which a duel is solved, roughly and then closely, and what a plan must gain to be
weighed as well."""
_FEW_DUELS = 12
"""It takes less time to score the whole of so few matrices than to find which parts matter."""
_RAREST = 0.005
"""A plan that would be made less often than this, beside the commonest, is dropped."""
_VARIETY, _TOO_CLOSE_TO_CALL = 0.3, 0.06
"""A planner with one best plan gives up to this much weight to those that lose less than this
share of what is still in doubt. Otherwise it could face an idle foe for ever."""
_OBVIOUS = 0.3
"""How often a live rival is expected to make the first plan on its shortlist. Perfect play is
hard to beat, but it never punishes a foe who always does the obvious."""
_NO_RISK = 0.001
_WORTH_A_CHANGE = 0.02
"""A smaller gain, on so few samples, may be luck."""
_ANY_PLAN = 0.3
"""How often a planner who explores looks beyond its shortlist."""
_WORK_OF_A_MENU, _WORK_OF_A_SWEEP, _WORK_OF_A_TURN, _WORK_FOR_A_PLAN = 40, 40, 200, 0.03


class Rounds:
    """Its arrays go by round, planner and plan. Every round is padded to the largest."""

    def __init__(self, rounds: Sequence[Sequence[Menu]], is_live: bool = False) -> None:
        """A live round is one that somebody waits for. It is solved with some variety."""
        self._is_live, self.teams = is_live, list(map(teams_in, rounds))
        rounds = list(map(as_one, rounds, self.teams))
        planners = max(2, *map(len, rounds))
        shape = len(rounds), planners, max(len(menu.places) for one in rounds for menu in one)
        self.places, self.mixes = np.full(shape, NO_ANSWER), np.zeros(shape)
        self.mixes[..., 0] = 1
        self.sides, self.free = np.zeros(shape[:2], int), np.zeros(shape[:2], bool)
        self._legal, self.stakes = np.zeros(shape[:2], int), np.zeros(shape[:2])
        """How far apart each free planner's best and worst plans score, once it is solved."""
        for number, menus in enumerate(rounds):
            for planner, (side, places, chances, legal, _) in enumerate(menus):
                at = number, planner
                self.sides[at], self.free[at], self._legal[at] = side, not chances, legal
                self.places[at][: len(places)] = places
                if chances:
                    self.mixes[at][: len(chances)] = chances
        self._leaders, self._own_plans = np.full(shape[:2], -1), np.zeros(shape, int)
        """For one of a team: who picks for it, and its own plan in each combination."""
        for number, teams in enumerate(self.teams):
            for members, combinations, _ in teams:
                self._leaders[number, members] = members[0]
                self._own_plans[number, members, : len(combinations)] = combinations.T
        self._offered = self.places != NO_ANSWER
        self._offered[..., 0] = True
        self.work: float = _WORK_OF_A_MENU * sum(map(len, rounds))
        """What has been done here, besides scoring."""

    def solve(
        self, scorer: Scorer, samples: int, rng: Generator, replying: int | None = None
    ) -> None:
        """Settle the free planners' mixes. A side that is `replying` answers the rest as they are.

        Two planners or teams solve their matrix. In a crowd, each meets `samples` of the rest's.
        """

        def score(rounds: Ints, picks: Ints) -> Floats:
            return scorer(rounds, self._plans(rounds, picks))

        free = self.free if replying is None else self.free & (self.sides == replying)
        tried = np.where(free[..., None], self._offered, self.mixes > 0)
        counts = tried.sum(axis=2)
        pair = np.argsort(-counts, axis=1, kind="stable")[:, :2]
        sides, sizes = (np.take_along_axis(one, pair, 1) for one in (self.sides, counts))
        is_duel = ((counts > 1).sum(axis=1) <= 2) & (sizes.prod(axis=1) <= LARGEST_MATRIX)
        is_duel &= (sides[:, 0] != sides[:, 1]) | (sizes[:, 1] == 1)
        if len(duels := np.flatnonzero(is_duel & free.any(axis=1))):
            at = duels[:, None], pair[duels]
            mixes, is_open = self.mixes[at], np.asarray((free[at] & (sizes[duels] > 1)).all(axis=1))
            fill = partial(self._fill, score, duels, pair[duels], tried)
            payoffs = self._double_oracle(fill, tried[at], is_open, mixes)
            if (is_team := (self._leaders[at] >= 0) & is_open[:, None]).any():
                mixes = np.where(is_team[..., None], _unmixed(payoffs, mixes, tried[at]), mixes)
            scores = _scores(payoffs, mixes, tried[at])
            self.stakes[at] = _spread(scores, tried[at]) * free[at]
            replies = np.eye(tried.shape[2])[np.asarray(scores.argmax(axis=2))]
            self.mixes[at] = np.where((free[at] & ~is_open[:, None])[..., None], replies, mixes)
        if len(crowds := np.flatnonzero(~is_duel & free.any(axis=1))):
            are_friends = replying is not None and free[crowds].sum(axis=1).max() > 1
            settle = self._reply_together if are_friends else self._match_regrets
            settle(_once_each(score), crowds, free[crowds], samples, rng)

    def repeat(self, numbers: Ints) -> None:
        """Keep the rounds of these numbers, each as often as it is listed."""
        self.places, self.mixes = self.places[numbers], self.mixes[numbers]
        self.sides, self.free = self.sides[numbers], self.free[numbers]
        self._offered, self._legal = self._offered[numbers], self._legal[numbers]
        self.stakes, self.teams = self.stakes[numbers], [self.teams[one] for one in numbers]
        self._leaders, self._own_plans = self._leaders[numbers], self._own_plans[numbers]

    def _plans(self, rounds: Ints, picks: Ints) -> Ints:
        """Give each member of a team its own plan, in place of the combination that is picked."""
        case, member = np.nonzero((leaders := self._leaders[rounds]) >= 0)
        plans, picked = picks.copy(), picks[case, leaders[case, member]]
        plans[case, member] = self._own_plans[rounds[case], member, picked]
        return plans

    def _mixed(self, payoffs: Floats, tried: Mask, sweeps: int) -> Floats:
        plans = 2 * len(tried) * int(tried.sum(axis=2).max())
        self.work += sweeps * (_WORK_OF_A_SWEEP + _WORK_FOR_A_PLAN * plans)
        if self._is_live and (self._offered.sum(axis=2) < self._legal).any():
            payoffs = payoffs + _OBVIOUS * (payoffs[..., :1] - payoffs)
        mixes = _equilibria(payoffs, tried, sweeps)
        return _varied(payoffs, mixes, tried) if self._is_live else mixes

    def _double_oracle(
        self, fill: Callable[[Floats, Mask], None], offered: Mask, is_open: Mask, mixes: Floats
    ) -> Floats:
        """Set the open duels' `mixes`. Give the scores by duel, planner, its plan and the other's.

        Most plans are never made. So each planner weighs one at first, and adds its best reply to
        the other's mix until none gains. Two plans that are not weighed are never scored together.
        """
        payoffs = np.zeros((*offered.shape, offered.shape[2]), np.float32)
        weighed, scored = offered.copy(), np.zeros(payoffs[:, 0].shape, bool)
        weighed[is_open, :, 1:] = False
        for sweeps, worth_adding in _SEARCHES:
            growing = np.flatnonzero(is_open)
            while True:
                if is_few := len(growing) < _FEW_DUELS:
                    weighed[growing] = offered[growing]
                cells = weighed[:, 0, :, None] & offered[:, 1, None]
                cells |= offered[:, 0, :, None] & weighed[:, 1, None]
                if (cells != scored).any():
                    fill(payoffs, cells != scored)
                scored = cells
                if not len(growing) or (is_few and sweeps < _MATRIX_SWEEPS):
                    break
                mixes[growing] = found = self._mixed(payoffs[growing], weighed[growing], sweeps)
                scores = _scores(payoffs[growing], found, offered[growing])
                gains = (scores - (scores * found).sum(axis=2, keepdims=True)) * ~weighed[growing]
                duel, planner = np.nonzero(gains.max(axis=2) > worth_adding)
                weighed[growing[duel], planner, gains.argmax(axis=2)[duel, planner]] = True
                growing = growing[np.unique(duel)]
        return payoffs

    def _fill(
        self, score: Scorer, duels: Ints, pair: Ints, tried: Mask, payoffs: Floats, cells: Mask
    ) -> None:
        duel, row, column = np.nonzero(cells)
        rounds, cases = duels[duel], np.arange(len(duel))
        plans = np.take_along_axis(self.places, tried.argmax(axis=2)[..., None], 2)[rounds, :, 0]
        for planner, plan in zip(pair[duel].T, (row, column), strict=True):
            plans[cases, planner] = self.places[rounds, planner, plan]
        scores, sides = score(rounds, plans), self.sides[rounds[:, None], pair[duel]]
        payoffs[duel, 0, row, column] = scores[sides[:, 0], cases]
        payoffs[duel, 1, column, row] = scores[sides[:, 1], cases]

    def _match_regrets(
        self, score: Scorer, rounds: Ints, free: Ints, samples: int, rng: Generator
    ) -> None:
        """Match regrets on sampled rounds, at a cost that grows only with the sum of the plans.

        Allies take turns to adjust, so that they settle on plans that fit together.
        """
        mixes, places, sides = self.mixes[rounds], self.places[rounds], self.sides[rounds]
        regrets, totals = np.zeros_like(mixes), np.zeros_like(mixes)
        allies = np.tril((sides[:, :, None] == sides[:, None]) & free[:, None], -1)
        turns = np.where(free, allies.sum(axis=2), -1)
        for sweep in range(1, _CROWD_SWEEPS + 1):
            for turn in range(turns.max() + 1):
                own, planner = at = np.nonzero(turns == turn)
                drawn = _drawn(places[own], mixes[own], samples, rng)
                case, plan = np.nonzero(offered := self._offered[rounds[own], planner])
                plans, cases = drawn[:, case], np.arange(len(case))
                plans[:, cases, planner[case]] = places[at][case, plan]
                by_side = score(np.tile(rounds[own[case]], samples), np.concatenate(plans))
                means = by_side.reshape(len(by_side), samples, -1).mean(axis=1)
                scores = np.zeros(offered.shape)
                scores[case, plan] = means[sides[at][case], cases]
                self.stakes[rounds[own], planner] = _spread(scores, offered)
                gains = scores - (mixes[at] * scores).sum(axis=1, keepdims=True)
                regrets[at] = np.maximum(regrets[at] + gains, 0) * offered
                mixes[at] = _shares(regrets[at] ** 2, mixes[at])
                totals[at] += sweep**2 * mixes[at] ** 2
                self.work += _WORK_OF_A_TURN
        self.mixes[rounds] = _pruned(_shares(totals, mixes))

    def _reply_together(
        self, score: Scorer, rounds: Ints, free: Ints, samples: int, rng: Generator
    ) -> None:
        """Also try a start at which all make the same plan, since none may gain by moving alone."""

        def settled() -> Floats:
            self._match_regrets(score, rounds, free, samples, rng)
            drawn = np.concatenate(_drawn(self.places[rounds], self.mixes[rounds], samples, rng))
            scores = score(np.tile(rounds, samples), drawn)[side]
            return np.asarray(scores.reshape(samples, -1).mean(axis=0))

        side = self.sides[rounds][free][0]
        usual, mixes = settled(), self.mixes[rounds]
        counts = self._offered[rounds].sum(axis=2)
        alike = rng.integers(counts.max(), size=(len(rounds), 1)) % counts
        self.mixes[rounds] = np.where(free[..., None], np.eye(mixes.shape[2])[alike], mixes)
        is_no_better = settled() <= usual + _WORTH_A_CHANGE
        self.mixes[rounds[is_no_better]] = mixes[is_no_better]

    def astray(self, rng: Generator) -> Ints:
        """Draw everybody's plans for each round, with each free planner as likely as not to err."""
        errs = self.free & (rng.random(self.free.shape) < 0.6)
        (plans,) = _drawn(self.places, np.where(errs[..., None], self._offered, self.mixes), 1, rng)
        is_wild = errs & (self._legal > 0) & (rng.random(errs.shape) < _ANY_PLAN)
        picks = np.where(is_wild, rng.integers(np.maximum(self._legal, 1)), plans)
        return self._plans(np.arange(len(picks)), picks)

    def outcomes(
        self, throws: int, rng: Generator, without: int | None = None
    ) -> tuple[Ints, Ints, Floats]:
        """List or sample everybody's plans. Give each case's round, its plans and its chance."""
        size, planners, _ = self.mixes.shape
        weights: Floats = np.ones(size)
        rounds, plans = np.arange(size), np.zeros((size, planners), int)
        for planner in (one for one in range(planners) if one != without):
            mixes, places = self.mixes[:, planner], self.places[:, planner]
            used, luck = mixes > 0, staggered(rng.random(size)[rounds], rounds)
            mixed = Distributions(mixes[used], used.sum(axis=1))
            case, outcome, weights, _ = mixed.spread(rounds, weights, throws, luck)
            rounds, plans = rounds[case], plans[case]
            plans[:, planner] = places[used][outcome]
        return rounds, self._plans(rounds, plans), weights


def _once_each(score: Scorer) -> Scorer:
    """Spare a scorer the sets of plans that it has met. They recur as the mixes settle."""
    places, scores = dict[bytes, int](), list[Floats]()

    def recalled(rounds: Ints, plans: Ints) -> Floats:
        cases, before = np.column_stack([rounds, plans]), len(places)
        keys = cases.view(f"V{cases[0].nbytes}").ravel().tolist()
        found = np.array([places.setdefault(key, len(places)) for key in keys])
        if len(places) > before:
            new = np.unique(found, return_index=True)[1][before - len(places) :]
            scores.append(score(rounds[new], plans[new]))
        return np.hstack(scores)[:, found]

    return recalled


def _drawn(places: Ints, mixes: Floats, samples: int, rng: Generator) -> Ints:
    """Draw plans, by sample, round and planner. A planner's samples are spread over its mix."""
    below = mixes.cumsum(axis=2)
    strata = rng.random((samples, *mixes.shape[:2], 1)).argsort(axis=0)
    luck = (strata + rng.random(strata.shape[1:])) / samples
    drawn = (below > below[..., -1:] * luck).argmax(axis=3)
    return np.take_along_axis(places[None], drawn[..., None], 3)[..., 0]


def _equilibria(payoffs: Floats, tried: Mask, sweeps: int) -> Floats:
    """Solve matrix games by predictive regret matching, which counts the latest gains twice."""
    kept = np.argsort(~tried, axis=2, kind="stable")[..., : tried.sum(axis=2).max()]
    duel, planner = np.ogrid[: len(kept), :2]
    rows = duel[..., None], planner[..., None], kept
    cells = *(one[..., None] for one in rows), kept[:, ::-1, None]
    allowed = np.ascontiguousarray(tried[rows].swapaxes(0, 1)[..., None], np.float32)
    payoffs = np.ascontiguousarray(payoffs[cells].swapaxes(0, 1))
    ones, floor = np.ones((1, kept.shape[2]), np.float32), 1e-12 * allowed
    mixes = allowed / (ones @ allowed)
    regrets, totals = np.zeros_like(mixes), np.zeros_like(mixes)
    for sweep in range(1, sweeps + 1):
        for one in (0, 1):
            gains = payoffs[one] @ mixes[1 - one]
            gains -= mixes[one].swapaxes(1, 2) @ gains
            gains *= allowed[one]
            np.maximum(regrets[one] + gains, 0, out=regrets[one])
            weights = np.maximum(regrets[one] + gains, floor[one])
            mixes[one] = weights / (ones @ weights)
        totals += sweep**3 * mixes
    found = np.zeros(tried.shape, np.float32)
    found[rows] = (totals / (ones @ totals))[..., 0].swapaxes(0, 1)
    return _pruned(found)


def _varied(payoffs: Floats, mixes: Floats, tried: Mask) -> Floats:
    scores = _scores(payoffs, mixes, tried)
    best = scores.max(axis=2, keepdims=True)
    close = np.maximum(_TOO_CLOSE_TO_CALL * np.minimum(best, 1 - best), 1e-9)
    ties = (1 - (best - scores) / close).clip(0) * (mixes < 0.5)
    ties /= np.maximum(ties.sum(axis=2, keepdims=True), 1)
    return _pruned(mixes + _VARIETY * mixes.max(axis=2, keepdims=True) ** 4 * ties)


def _unmixed(payoffs: Floats, mixes: Floats, tried: Mask) -> Floats:
    """Keep to one plan wherever that risks nothing, as a friend may not be told what is drawn."""
    worst = np.where(mixes > 0, payoffs.min(axis=3, where=tried[:, ::-1, None], initial=1), -1)
    value = (_scores(payoffs, mixes, tried) * mixes).sum(axis=2)
    is_safe = worst.max(axis=2) >= value - _NO_RISK
    safest = np.eye(mixes.shape[2])[np.asarray(worst.argmax(axis=2))]
    return np.where(is_safe[..., None], safest, mixes)


def _scores(payoffs: Floats, mixes: Floats, tried: Mask) -> Floats:
    """Each plan's score against the other's mix."""
    return np.where(tried, (payoffs @ mixes[:, ::-1, :, None].astype(np.float32))[..., 0], -1)


def _spread(scores: Floats, tried: Mask) -> Floats:
    best = scores.max(axis=-1, where=tried, initial=0)
    return np.asarray(best - scores.min(axis=-1, where=tried, initial=1))


def _pruned(mixes: Floats) -> Floats:
    kept = mixes >= _RAREST * mixes.max(axis=-1, keepdims=True)
    return _shares(mixes.astype(float) * kept, mixes)


def _shares(weights: Floats, otherwise: Floats) -> Floats:
    total = weights.sum(axis=-1, keepdims=True)
    np.divide(weights, total, out=(shares := otherwise.astype(float)), where=total > 0)
    return shares
