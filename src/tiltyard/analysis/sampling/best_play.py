"""Estimating best play: the bot plays itself, and a reply is trained against each of its sides."""

from contextlib import suppress
from dataclasses import replace
from itertools import product

from tiltyard.analysis.query import Query
from tiltyard.analysis.sampling.matches import (
    FIRST_WAVE,
    LARGEST_WAVE,
    Match,
    Result,
    patience_for,
    with_intervals,
)
from tiltyard.bots.learning.fights import joined
from tiltyard.bots.learning.network import Network
from tiltyard.bots.learning.practice import one_blas_thread, scaled
from tiltyard.bots.learning.stepper import Kind
from tiltyard.bots.policies import policy, typical_styles
from tiltyard.engine.dice import seeded_number
from tiltyard.jobs import Executor, Inline, Threads, job_count, stop_if_cancelled
from tiltyard.solver.results import Odds

_WORK_OF_THE_MATCH, _WORK_OF_A_REPLY = 1_100_000, 500_000
_WIDEST_WANTED, _MOST_MORE = 0.019, 14
"""A compiled match whose margin is any wider goes on, for up to so many times its work. That is a
little under 2 points, since a sample that stops when it looks narrow enough flatters itself."""
_MORE_IF_ALONE = 1.8
"""A reply that gives the estimate also has the work that is not needed for a second reply."""
_DEARER_IF_SHIPPED = 4
"""A network ships where moves are so dear that the usual patience would cut every fight off."""
_SMALLEST_WAVE = _STALLED_FIGHTS = _STYLED_FIGHTS = 16
_SURENESS = 1.5
"""Of several styles, one would often lead by a whole margin through luck alone."""
_LEAST_EFFORT_FOR_STYLES = 0.1
_THREADS = 4

Better = list[tuple[str, Result | None]]
"""Sides, each with the result of some other way in which it did better, if it did."""


def best_play(
    query: Query,
    network: Network,
    effort: float,
    fights: int | None,
    seed: int,
    jobs: int | None,
) -> Odds:
    """Estimate a fight, with a margin for how much better each side that plays `best` might do."""
    game, effort = query.game, scaled(effort)
    match, work = Match(query, network, seed, costs=True), effort * _WORK_OF_THE_MATCH
    replying = [side for side in query.learners if query.sampled_policies[side].picks == "best"]
    is_alone = len(query.learners) == len(replying) == 1
    # Where nobody adapts to the reply, it is the better bot, which may gain as much again.
    improves = is_alone and not match.has_secrets
    patience = patience_for(work * (_DEARER_IF_SHIPPED if match.practice.shipped else 1))
    # More than two replies share the work of two.
    share = 2 / max(len(replying), 2)

    def replied(side: int) -> Result:
        reply = Match(query, network, seeded_number(seed, side), costs=improves)
        reply.train_reply(side, share * effort * _WORK_OF_A_REPLY)
        if improves:
            return reply.result(_MORE_IF_ALONE * work, fights, _MORE_IF_ALONE * patience)
        fewer = fights and min(fights, max(fights // 3, FIRST_WAVE))
        return reply.result(share * work / 3, fewer, patience)

    # A shipped network has been measured against its system's styles once and for all.
    tries_styles = effort >= _LEAST_EFFORT_FOR_STYLES and not match.practice.shipped
    styles = product(replying, typical_styles(game) if tries_styles else ())
    is_compiled = match.practice.is_compiled
    # Machine code and NumPy let other threads run, where rules in Python would not.
    executor = Threads(_THREADS) if is_compiled and job_count(jobs) > 1 else Inline()
    with one_blas_thread(), executor:
        started = [executor.submit(replied, side) for side in replying]
        trying = [
            (side, executor.submit(_in_style, query, network, side, one)) for side, one in styles
        ]
        first = match.result(work, fights, patience)
        if is_compiled and not (improves or fights):
            first = _prolonged(query, [match, match.twin()], first, effort, executor)
        replies = [job.result() for job in started]
        styled = [(game.sides[side], job.result()) for side, job in trying]
    main = replies[0] if improves else first
    if not replying:
        return main.with_costs(main.odds, query)
    gains = {
        name: max(reply.scores[name] - first.scores[name], 0)
        for name, reply in zip((game.sides[side] for side in replying), replies, strict=True)
    }
    # Sealed plans are not chosen one at a time, so nobody can be made to mark time in them.
    stallers = replying if match.practice.run(lambda one: Kind.CHOICE in one.kinds) else ()
    better = [(game.sides[side], _stalled(query, network, side, main)) for side in stallers]
    better += [(name, one) for name, one in styled if one and _clearly_beats(one, main, name)]
    return main.with_costs(_widened(main, gains, better), query)


def _widened(main: Result, gains: dict[str, float], better: Better) -> Odds:
    """Widen a match's intervals by what replies gained, and to take in sides' `better` results."""
    doubt, most, intervals = blind_spot(main.spread), max(gains.values()), {}
    for side, (low, high) in main.odds.intervals.items():
        loss = max((gain for other, gain in gains.items() if other != side), default=0)
        intervals[side] = low - loss, high + gains.get(side, 0)
    for name, result in ((name, one) for name, one in better if one):
        most = max(most, result.scores[name] - main.scores[name])
        for one, (low, high) in result.odds.intervals.items():
            intervals[one] = min(intervals[one][0], low), max(intervals[one][1], high)
    intervals = {side: (low - doubt, high + doubt) for side, (low, high) in intervals.items()}
    return replace(with_intervals(main.odds, intervals), reply_gain=most)


def _prolonged(
    query: Query,
    matches: list[Match],
    result: Result,
    effort: float,
    executor: Executor,
) -> Result:
    """Have the matches add fights to a result, until its margin is narrow or the work is spent."""
    widest, work = _WIDEST_WANTED / effort**0.5, _MOST_MORE * effort * _WORK_OF_THE_MATCH
    while result.margin > widest:
        stop_if_cancelled()
        count, spent = len(result.fights.endings), sum(one.work for one in matches)
        paid_for = count * (work / spent - 1) / len(matches)
        if paid_for < _SMALLEST_WAVE:
            break
        # A small wave is dear, so this aims a little beyond what is needed.
        needed = count * (1.15 * (result.margin / widest) ** 2 - 1) / len(matches)
        size = round(min(max(needed, _SMALLEST_WAVE), paid_for, LARGEST_WAVE))
        wave = range(count, count + size), patience_for(work)
        started = [executor.submit(one.play, *wave) for one in matches]
        result = Result.of(query, joined([result.fights, *(job.result() for job in started)]))
    return result


def blind_spot(spread: float) -> float:
    """How much a bot and its replies may all be missing, given a `Result.spread`.

    The worse their guesses, the more luck they fail to take off, and the more mistakes they share.
    On fights that can be solved, their error is seldom larger than this.
    """
    return spread / 8 + spread**2


def _in_style(query: Query, network: Network, side: int, style: str) -> Result | None:
    """A few fights show whether the designer knows a trick that the bot has missed."""
    # Nobody asked for this style, so a fault in it must not stop the odds. `check` reports it.
    with suppress(Exception):
        named = list(query.named)
        named[side] = policy(query.game, style)
        match = Match(replace(query, named=tuple(named)), network, 0)
        return match.result(0, _STYLED_FIGHTS, patience=0)
    return None


def _clearly_beats(other: Result, usual: Result, side: str) -> bool:
    return other.scores[side] - _SURENESS * other.margin > usual.scores[side] + usual.margin


def _stalled(query: Query, network: Network, side: int, usual: Result) -> Result | None:
    """The result if a side that is behind marks time, where that saves it from defeat.

    Learning seldom finds this, since it pays only if it is kept up for ever.
    """
    name = query.game.sides[side]
    if usual.scores[name] >= query.game.no_winner_worth(side):
        return None
    match = Match(query, network, 0)
    match.players = match.players._replace(reply=(side, network), stalls=True)
    found = match.result(0, _STALLED_FIGHTS, patience=0)
    return found if found.scores[name] > usual.scores[name] and found.drags(usual) else None
