"""Fairness, cost, length, skill and variety: exactly, or from sampled fights."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import copysign, exp, fsum, log
from statistics import fmean
from typing import NamedTuple

import numpy as np

from tiltyard.analysis.answer import Unsolved, answer
from tiltyard.analysis.balance.changes import Change
from tiltyard.analysis.odds import solved_odds
from tiltyard.analysis.query import Query
from tiltyard.analysis.study.choices import Choices
from tiltyard.analysis.study.measures import LEVEL, Measure, paired_change
from tiltyard.analysis.study.sampled import Sampler, Trial, step_of
from tiltyard.analysis.study.solved import BestPlayChain
from tiltyard.analysis.study.watching import Watched, watch
from tiltyard.bots.learning.fights import scores_in
from tiltyard.bots.learning.learned import learned
from tiltyard.bots.learning.ledger import Ledger
from tiltyard.bots.learning.practice import Practice
from tiltyard.bots.playout import CUT_OFF
from tiltyard.engine.seats import playable_sides
from tiltyard.files.encounter import Encounter
from tiltyard.solver.budget import CROWD
from tiltyard.solver.costs import Pace
from tiltyard.solver.policy import RANDOM

_WORK_OF_WATCHING = 1_500_000

SideAndKind = tuple[str, str]


class Played(NamedTuple):
    """What a comparison needs to know of one fight."""

    wins: list[float]
    """Whether each side won, less its luck."""
    rounds: int | None
    """Its length, or None if it did not end."""
    falls: float
    """Whether somebody on the first side fell, less its luck."""
    minutes: float | None
    cut_off: bool
    no_winner: bool
    """Whether it was drawn or became endless."""
    taken: list[tuple[str, str, float]]
    lost_at_random: float | None
    """The mean over the sides of what each loses when it plays this fight again at random."""
    cut_off_at_random: bool
    """Whether any of those plays was cut off."""
    step: float
    """How far from the rest a rare fight's wins might lie."""
    adjusted: bool
    """Whether the bot learned under the other rules, and then adjusted to these."""


class _Estimate(NamedTuple):
    value: float
    pulls: list[float]
    """How far each fight draws the value, times their number (the delta method)."""


def solved_qualities(encounter: Encounter, max_states: int | None, pace: Pace) -> dict[str, float]:
    """Measure a fight exactly, under best play. The result is empty if that cannot be done."""
    game, losses = encounter.game, []
    query = Query.opening(game, None, max_states)
    solution = answer(query, with_graph=True)
    if isinstance(solution, Unsolved) or solution.tables.slow:
        return {}
    for side in playable_sides(game):
        careless = answer(Query.opening(game, {side: RANDOM.name}, max_states))
        if isinstance(careless, Unsolved):
            return {}
        place = query.position, game.sides.index(side)
        losses.append(solution.score(*place) - careless.score(*place))
    chain = BestPlayChain(query, solution)
    odds = solved_odds(query, solution)
    costs = odds.costs if odds.costs and odds.costs.method == "exact" else None
    wins = list(odds.win.values())
    taken = {(use.side, use.action): use.share.value * use.offers for use in Choices(chain).uses()}
    surprises = _surprises(taken)
    found = {
        "fairness": 1 - abs(_lead(wins)),
        "chance": wins[0],
        "no_winner": round(odds.no_winner, 9),
        "falls": costs.falls[game.sides[0]] if costs else None,
        "length": odds.rounds,
        "minutes": costs.minutes(pace) if costs else None,
        "skill": fmean(losses) if losses else None,
        "variety": exp(_mean_surprise(taken, surprises)) if surprises else None,
    }
    return {measure: value for measure, value in found.items() if value is not None}


def play(
    encounter: Encounter, learned_on: Encounter, policy: str, seed: int, numbers: range, pace: Pace
) -> list[Played]:
    """Play some fights. A bot that `learned_on` another encounter first adjusts to this one."""
    game, trial = encounter.game, Trial.of(encounter, policy)
    query, network = trial.query(), None
    policies, adjusted = query.sampled_policies, learned_on is not encounter
    if query.learners:
        like = learned(learned_on.game, Trial.of(learned_on, policy).query().sampled_policies)
        network = learned(game, policies, like=like) if adjusted else like
        watched = watch(trial, network, seed, _WORK_OF_WATCHING, numbers, costs=True)
        fights = watched.sample.fights
    else:
        fights, untaught = (
            Sampler(trial, None, seed, costs=True).play(numbers),
            Practice(game, policies),
        )
        # These fights only show what is chosen, and a crowd's are too slow to watch them all.
        some = numbers if len(game.names) <= CROWD else None
        own_dice = trial._replace(dice=numbers.start)
        watched = watch(own_dice, untaught.first_network(), seed, _WORK_OF_WATCHING, some)
    replays = {
        game.sides.index(side): Sampler(careless, network, seed).play(numbers)
        for side in playable_sides(game)
        for careless in [trial.with_style(side, RANDOM.name)]
    }
    losses = [scores_in(game, fights, n) - scores_in(game, its, n) for n, its in replays.items()]
    wins = (fights.endings == np.arange(len(game.sides))[:, None]) - fights.luck
    no_winner = fights.undecided & (fights.endings != CUT_OFF)
    taken = _taken(watched, game.sides, len(numbers))
    (rolls, decisions, _), _, (falls, *_), *_ = Ledger(game).columns(fights.costs)
    if 0 < (won := fights.endings == 0).sum() < len(won):
        # As far as falling goes with losing, the luck of the one is that of the other.
        falls = falls - fights.luck[0] * (falls[won].mean() - falls[~won].mean())
    return [
        Played(
            wins[:, n].tolist(),
            int(fights.rounds[n]) if fights.endings[n] >= 0 else None,
            float(falls[n]),
            pace.minutes(float(rolls[n]), float(decisions[n])) if fights.endings[n] >= 0 else None,
            bool(fights.endings[n] == CUT_OFF),
            bool(no_winner[n]),
            [(*use, count) for use, count in taken[n].items()],
            fmean(lost[n] for lost in losses) if losses else None,
            any(replay.endings[n] == CUT_OFF for replay in replays.values()),
            step_of(fights),
            bool(network) and adjusted,
        )
        for n in range(len(numbers))
    ]


def _taken(watched: Watched, sides: Sequence[str], fights: int) -> list[dict[SideAndKind, float]]:
    taken: list[dict[SideAndKind, float]] = [defaultdict(float) for _ in range(fights)]
    for (side, kind), offers in watched.offers.items():
        for offer in (one for one in offers if one.taken):
            taken[offer.fight % fights][sides[side], kind] += 1 / watched.share_read
    return taken


def exact_changes(before: Mapping[str, float], after: Mapping[str, float]) -> dict[str, Change]:
    changes = {}
    for measure in (measure for measure in before if measure in after):
        old, new = before[measure], after[measure]
        difference = new - old if abs(new - old) > LEVEL * max(1, abs(old)) else 0.0
        changes[measure] = Change(old, new, difference, difference, difference)
    return changes


def cut_off_share(fights: Sequence[Played]) -> float:
    return fmean(fight.cut_off for fight in fights)


def sampled_changes(before: Sequence[Played], after: Sequence[Played]) -> dict[str, Change]:
    """Estimate each change from the same numbered fights under both sets of rules."""
    changes, pairs = _changes(before, after), list(zip(before, after, strict=True))
    # Where two bots played, an interval reaches at least as far as their answers lie apart.
    by_bot = [[pair for pair in pairs if pair[1].adjusted == one] for one in (False, True)]
    if all(by_bot):
        first, second = (_changes(*zip(*its, strict=True)) for its in by_bot)
        for measure in first.keys() & second.keys():
            change, gap = (
                changes[measure],
                abs(first[measure].difference - second[measure].difference),
            )
            low, high = (
                min(change.low, change.difference - gap),
                max(change.high, change.difference + gap),
            )
            changes[measure] = replace(change, low=low, high=high)
    # A fight that was cut off might have gone to anybody, and the intervals must allow for that.
    early, late = cut_off_share(before), cut_off_share(after)
    unsure = 2 * fmean(one.cut_off_at_random for one in (*before, *after)) + early + late
    doubts = {"chance": (early, late), "fairness": (early + late,) * 2, "skill": (unsure,) * 2}
    doubts["falls"] = doubts["no_winner"] = doubts["chance"]
    for measure in doubts.keys() & changes.keys():
        change, (below, above) = changes[measure], doubts[measure]
        changes[measure] = replace(change, low=change.low - below, high=change.high + above)
    return changes


def _changes(before: Sequence[Played], after: Sequence[Played]) -> dict[str, Change]:
    olds, news, step = _estimates(before), _estimates(after), after[0].step
    changes = {"fairness": _fairness(olds.pop("lead"), news["lead"], step)}
    for measure in (measure for measure in olds if measure in news):
        old, new = olds[measure], news[measure]
        reach = _reach(old, new, step=step if measure in ("chance", "skill") else 1)
        changes[measure] = Change(old.value, new.value, new.value - old.value, *reach)
    return changes


def _lead(wins: Sequence[float]) -> float:
    return wins[0] - fmean(wins[1:])


def _surprises(taken: Mapping[SideAndKind, float]) -> dict[SideAndKind, float]:
    """The surprisal of each kind of action for its side. Their mean is the entropy."""
    totals = {side: fsum(n for use, n in taken.items() if use[0] == side) for side, _ in taken}
    return {use: -log(count / totals[use[0]]) for use, count in taken.items() if count > 0}


def _mean_surprise(
    taken: Mapping[SideAndKind, float], surprises: Mapping[SideAndKind, float]
) -> float:
    return fsum(taken[use] * surprise for use, surprise in surprises.items()) / fsum(taken.values())


def _estimates(fights: Sequence[Played]) -> dict[str, _Estimate]:
    found = {
        "lead": _within(_mean([_lead(fight.wins) for fight in fights]), -1),
        "chance": _within(_mean([fight.wins[0] for fight in fights]), 0),
        "no_winner": _mean([fight.no_winner for fight in fights]),
        "length": _mean([fight.rounds for fight in fights]),
        "falls": _within(_mean([fight.falls for fight in fights]), 0),
        "minutes": _mean([fight.minutes for fight in fights]),
        "skill": _mean([fight.lost_at_random for fight in fights]),
        "variety": _variety(fights),
    }
    return {measure: estimate for measure, estimate in found.items() if estimate}


def _mean(samples: Sequence[float | None]) -> _Estimate | None:
    """Estimate the mean of the samples that are not None."""
    if not (known := [sample for sample in samples if sample is not None]):
        return None
    mean, weight = fmean(known), len(samples) / len(known)
    return _Estimate(mean, [0.0 if one is None else weight * (one - mean) for one in samples])


def _within(estimate: _Estimate | None, least: float) -> _Estimate | None:
    """Taking luck off can carry a mean a little past the ends of its scale."""
    return estimate and estimate._replace(value=min(max(estimate.value, least), 1))


def _variety(fights: Sequence[Played]) -> _Estimate | None:
    taken: dict[SideAndKind, float] = defaultdict(float)
    for side, kind, count in (entry for fight in fights for entry in fight.taken):
        taken[side, kind] += count
    if not taken:
        return None
    surprises = _surprises(taken)
    entropy = _mean_surprise(taken, surprises)
    weight = exp(entropy) * len(fights) / fsum(taken.values())
    pulls = [
        weight * fsum(count * (surprises[side, kind] - entropy) for side, kind, count in one.taken)
        for one in fights
    ]
    return _Estimate(exp(entropy), pulls)


def _reach(old: _Estimate, new: _Estimate, sign: int = -1, step: float = 1) -> tuple[float, float]:
    """The 95% interval of `new + sign * old`. One fight can move either by `step`."""
    olds = [-sign * (old.value + pull) / step for pull in old.pulls]
    news = [(new.value + pull) / step for pull in new.pulls]
    low, high = paired_change(olds, news).bounds
    return step * low, step * high


def _fairness(old: _Estimate, new: _Estimate, step: float) -> Change:
    """Estimate the change in fairness, which the delta method cannot do for an even match.

    The growth of the gap is the smaller in size of the leads' difference and their sum, with the
    sign of their product. Each of those two has an ordinary interval.
    """
    differences, sums = (_reach(old, new, sign, 2 * step) for sign in (-1, 1))
    growths = [copysign(min(abs(d), abs(s)), d * s) for d in differences for s in sums]
    before, after = 1 - abs(old.value), 1 - abs(new.value)
    may_be_even = any(
        abs(one.value) <= Measure.of_mean(one.pulls, step).bounds[1] for one in (old, new)
    )
    return Change(before, after, after - before, -max(growths), -min(growths), may_be_even)
