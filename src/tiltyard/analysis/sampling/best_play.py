"""Estimating best play: the bot plays itself, and a reply is trained against each of its sides."""

from tiltyard.analysis.query import Query
from tiltyard.analysis.sampling.challengers import Challengers
from tiltyard.analysis.sampling.margins import widened
from tiltyard.analysis.sampling.matches import (
    FIRST_WAVE,
    LARGEST_WAVE,
    Match,
    Result,
    patience_for,
)
from tiltyard.bots.learning.fights import joined
from tiltyard.bots.learning.learned import scaled
from tiltyard.bots.learning.network import Network
from tiltyard.bots.learning.practice import one_blas_thread
from tiltyard.bots.learning.stepper import Kind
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
_SMALLEST_WAVE, _THREADS = 16, 4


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

    is_compiled = match.practice.is_compiled
    # Machine code and NumPy let other threads run, where rules in Python would not.
    executor = Threads(_THREADS) if is_compiled and job_count(jobs) > 1 else Inline()
    with one_blas_thread(), executor:
        started = [executor.submit(replied, side) for side in replying]
        first = match.result(work, fights, patience)
        if is_compiled and not (improves or fights):
            first = _prolonged(query, [match, match.twin()], first, effort, executor)
        replies = [job.result() for job in started]
        main = _surer(game.sides[replying[0]], replies[0], first) if improves else first
        takes_turns = match.practice.run(lambda one: Kind.CHOICE in one.kinds)
        # A shipped network has been measured against its system's styles once and for all.
        trying = [
            (game.sides[side], executor.submit(one))
            for side in replying
            for one in Challengers(query, network, side, main).all(
                0 if match.practice.shipped else effort, takes_turns
            )
        ]
        better = [(name, found) for name, job in trying if (found := job.result())]
    if not replying:
        return main.with_costs(main.odds, query)
    gains = {
        name: max(reply.scores[name] - first.scores[name], 0)
        for name, reply in zip((game.sides[side] for side in replying), replies, strict=True)
    }
    return main.with_costs(widened(game, main, gains, better, improves), query)


def _surer(side: str, *results: Result) -> Result:
    """Pick the result that shows a side to score most, since more training can undo a bot."""
    return max(results, key=lambda one: one.scores[side] - one.margin)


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
