"""A match: the self-taught bot plays many fights side by side, and their luck is taken off."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import replace
from functools import lru_cache
from math import inf
from typing import NamedTuple

from tiltyard.analysis.query import Query
from tiltyard.analysis.sampling.costs import with_costs
from tiltyard.analysis.sampling.tally import Z_95, Tally, margin
from tiltyard.bots.bot import Bot, choice_of
from tiltyard.bots.learning.fights import Fights, joined, scores_in
from tiltyard.bots.learning.judge import Sealed
from tiltyard.bots.learning.learned import FRESH_RATE, LATER_RATE, extra_practice, price_of_a_crowd
from tiltyard.bots.learning.ledger import by_ending
from tiltyard.bots.learning.network import Network
from tiltyard.bots.learning.players import Players
from tiltyard.bots.learning.practice import Practice
from tiltyard.bots.learning.self_play import OnStep
from tiltyard.bots.playout import ENDLESS
from tiltyard.engine.dice import seeded_number
from tiltyard.engine.events import ignore
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action
from tiltyard.engine.stepping import position_at, seen_from
from tiltyard.jobs import split, stop_if_cancelled
from tiltyard.solver.results import Odds

FIRST_WAVE, LARGEST_WAVE = 64, 512
"""How many fights are played side by side."""
_MOST_GROWTH = 8
"""A wave is at most this many times the fights before it, by which its work is foretold."""
_MOST_OVERRUN, _LEAST_WORK = 4, 1_000_000
_REMEMBERED_VIEWS = 4096
_DRAGGING = 4
_CLOSE_ENOUGH = 0.001
_RARE_SURPRISE = 0.3
"""The margin allows for one more fight that ends this far from what the network expects."""


class Match:
    """Fights between some players, from where a query stands."""

    def __init__(self, query: Query, network: Network, seed: int, costs: bool = False) -> None:
        game, self._query, self._seed, self._costs = query.game, query, seed, costs
        self.practice = Practice(game, query.sampled_policies, query.worlds)
        self._bot = Bot(game, network)
        self._price = price_of_a_crowd(game, query.sampled_policies) or 0
        self.players = Players(network, blind=self._blind)
        self._strategy = lru_cache(_REMEMBERED_VIEWS)(self._work_out_strategy)

    @property
    def has_secrets(self) -> bool:
        return self.practice.run(lambda stepper: stepper.hides)

    def _blind(self, position: Position, seat: int, heard: Sealed) -> Mapping[Action, float]:
        seen = seen_from(self._query.game, position, [seat])
        before = self._bot.judge.practice.work
        strategy = self._strategy(seen.state, seen.inner, seat, heard)
        self.practice.charge(self._bot.judge.practice.work - before)
        return strategy

    def _work_out_strategy(
        self, state: Hashable, inner: Hashable, seat: int, heard: Sealed
    ) -> Mapping[Action, float]:
        game = self._query.game
        seen = position_at(game, state, ignore, inner)
        policy = self._query.sampled_policies[game.side_of[seat]]
        actions = policy.considers(seen.local_state, choice_of(game, seen, seat))
        if policy.picks == "evenly":
            return dict.fromkeys(actions, 1 / len(actions))
        mix = self._bot.strategy(seen, seat, dict(heard))
        if all(action in actions for action in mix):
            return mix
        return {max(actions, key=self._bot.scores(seen, seat).__getitem__): 1.0}

    @property
    def work(self) -> float:
        return self.practice.work

    def play(self, numbers: range, work: float = inf, watch: OnStep = bool) -> Fights:
        seed, rounds = seeded_number(self._seed, numbers.start), self._query.rounds
        # A crowd is only learned if its fights can be paid for, so they are given time to end.
        work = max(work, _MOST_OVERRUN * len(numbers) * self._price)
        return self.practice.play(
            self.players, len(numbers), rounds, seed, work, watch, self._costs
        )

    def twin(self) -> "Match":
        """Make another match like this one, with other dice."""
        seed = seeded_number(self._seed, "twin")
        return Match(self._query, self.players.network, seed, self._costs)

    def train_reply(self, side: int, work: float) -> None:
        """From now on a side plays by a network of its own, which has learned to beat the other."""
        network = self.players.network
        self.players = self.players._replace(reply=(side, Network(network.layers)))
        # A reply that sees secrets must unlearn that the other side sees them too.
        rate = FRESH_RATE if self.has_secrets else LATER_RATE
        self.practice.learn(self.players, work * extra_practice(self._price), rate, 1 + side)

    def result(self, work: float, fights: int | None, patience: float = inf) -> "Result":
        """Play so many `fights`, or else as many as the work pays for.

        `patience` is the work after which `FIRST_WAVE` fights are cut off.
        """

        def play(numbers: range) -> tuple[Fights, float]:
            stop_if_cancelled()
            before, most = self.work, max(patience * len(numbers) / FIRST_WAVE, _LEAST_WORK)
            return self.play(numbers, most), self.work - before

        def wanted(played: Fights) -> int:
            return LARGEST_WAVE * (Result.of(self._query, played).odds.error >= _CLOSE_ENOUGH)

        if fights is None:
            return Result.of(self._query, in_waves(play, work, FIRST_WAVE, wanted)[0])
        return Result.of(self._query, joined(play(one)[0] for one in split(fights, LARGEST_WAVE)))


def patience_for(work: float) -> float:
    """The work after which a wave is cut off, in a sample that should take so much."""
    return max(_MOST_OVERRUN * work, _LEAST_WORK)


def in_waves(
    play: Callable[[range], tuple[Fights, float]],
    work: float,
    first: int,
    wanted: Callable[[Fights], int] | None = None,
    largest: int = LARGEST_WAVE,
) -> tuple[Fights, float]:
    """Play so many fights at `first`, and then as many as the work pays for or are still `wanted`.

    `play` gives some numbered fights and their work. The result has the first wave's work.
    """
    waves, spent, count, size = list[Fights](), list[float](), 0, first
    while size > 0:
        fights, its = play(range(count, count := count + size))
        waves.append(fights)
        spent.append(its)
        paid_for = int(size * (work - sum(spent)) / max(its, 1)) // first * first
        size = min(paid_for, _MOST_GROWTH * count, largest)
        if wanted and count > 1:
            size = min(size, wanted(joined(waves)))
    return joined(waves), spent[0]


class Result(NamedTuple):
    odds: Odds
    scores: dict[str, float]
    spread: float
    """The standard deviation of a fight's score, less its luck, for the side with the most."""
    fights: Fights

    @property
    def margin(self) -> float:
        """The 95% margin of the scores, for the luck of the sample alone."""
        return _reach(self.spread, len(self.fights.endings))

    def drags(self, usual: "Result") -> bool:
        """Whether many of these fights circled, or lasted several times as long as is usual."""
        is_long = self.fights.rounds > _DRAGGING * usual.fights.rounds.mean()
        return bool((is_long | (self.fights.endings == ENDLESS)).mean() > 0.25)

    def with_costs(self, odds: Odds, query: Query) -> Odds:
        sums = by_ending(query.game, self.fights.endings, self.fights.costs)
        return with_costs(odds, query, sums, odds.fights)

    @classmethod
    def of(cls, query: Query, fights: Fights) -> "Result":
        """Estimate from some fights, with their luck taken off wherever that narrows the margin."""
        game, count = query.game, len(fights.endings)
        odds = Tally.of_arrays(game, fights.endings, fights.rounds, 0).odds(query)
        win, intervals, scores = dict(odds.win), dict(odds.intervals), {}
        undecided, spread = fights.undecided, 0.0
        for number, side in enumerate(game.sides):
            worth, earned = game.no_winner_worth(number), scores_in(game, fights, number)
            # The network foresees scores and not draws, so the luck of the draws stays in.
            won = earned - worth * undecided
            of_scores, of_wins = (one.std(ddof=1) if count > 1 else inf for one in (earned, won))
            spread, reach = max(spread, of_scores), _reach(of_wins, count) + query.worlds.margin
            if reach + odds.cut_off < margin(win[side], intervals[side]) and query.worlds.whole:
                win[side] = min(max(won.mean(), 0), 1 - undecided.mean())
                intervals[side] = (
                    max(win[side] - reach, 0),
                    min(win[side] + reach + odds.cut_off, 1),
                )
            scores[side] = float(win[side] + worth * undecided.mean())
        share = (1 - undecided.mean()) / (sum(win.values()) or 1)
        win = {side: float(chance * share) for side, chance in win.items()}
        odds = with_intervals(replace(odds, win=win), intervals)
        return cls(odds, scores, float(min(spread, 0.5)), fights)


def _reach(spread: float, fights: int) -> float:
    return float(Z_95 * spread / fights**0.5 + _RARE_SURPRISE / fights)


def within_0_and_1(interval: tuple[float, float]) -> tuple[float, float]:
    return max(float(interval[0]), 0.0), min(float(interval[1]), 1.0)


def with_intervals(odds: Odds, intervals: Mapping[str, tuple[float, float]]) -> Odds:
    kept = {side: within_0_and_1(interval) for side, interval in intervals.items()}
    return replace(
        odds, intervals=kept, error=max(margin(odds.win[side], kept[side]) for side in kept)
    )
