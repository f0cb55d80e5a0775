"""The odds of a fight: exact where it can be solved, and otherwise a labelled estimate."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

from tiltyard.analysis.answer import Solved, Unsolved, answer
from tiltyard.analysis.narrowed import all_but_certain
from tiltyard.analysis.query import Query, as_fight, checked_effort
from tiltyard.fight.fight import Fight
from tiltyard.files.encounter import Encounter
from tiltyard.jobs import stop_if_cancelled
from tiltyard.solver.budget import CROWD
from tiltyard.solver.costs import Pace
from tiltyard.solver.results import Odds

if TYPE_CHECKING:
    from tiltyard.analysis.sampling.playouts import RulesSampler
    from tiltyard.bots.learning.network import Network

ESTIMATE_EFFORT = 60_000
"""The work of an estimate between styles, counted in simple moves. It takes a few seconds."""
_FEWEST_FIGHTS, _MOST_FIGHTS, _BATCH = 16, 4000, 4
_MOST_OVERRUN = 4
"""Long fights may take this many times the effort that was allowed, to make up their number."""
_COMPILED_SPEED_UP = 25
"""Compiled fights between styles get this many times the effort, and still take less time."""
_STAND_IN = "It has too many combatants for a bot to learn, so best play may lie anywhere."


class Estimate(NamedTuple):
    odds: Odds
    network: "Network | None"
    """What the bot has learned, if it played."""


def odds(
    subject: Encounter | Fight,
    *,
    policies: Mapping[str, str] | None = None,
    max_states: int | None = None,
    effort: float = 1.0,
    pace: Pace | None = None,
    on_estimate: Callable[[str], None] | None = None,
) -> Odds:
    """The odds from the start of an encounter, or from where a fight stands.

    `policies` names a policy by side, and a side left out plays `best`. If the fight cannot be
    solved within `max_states`, `on_estimate` is told why, and `effort` scales the estimate's work.
    """
    fight, effort = as_fight(subject), checked_effort(effort)
    query = Query.of(fight, policies, max_states)
    found = answer(query)
    if not isinstance(found, Unsolved):
        return solved_odds(query, found).at_pace(pace)
    if on_estimate:
        on_estimate(found.explanation)
    from tiltyard.analysis.sampling.action_scores import with_actions

    sampled, network = estimate(fight.encounter, query, found, effort=effort)
    return with_actions(sampled, fight, query, network).at_pace(pace)


def solved_odds(query: Query, solution: Solved) -> Odds:
    """Read off a solution's odds, with the costs."""
    from tiltyard.analysis.solved_costs import with_solved_costs

    found = solution.odds(query.position, query.rounds, query.seat, query.known)
    return with_solved_costs(found, query, solution)


def estimate(
    encounter: Encounter,
    query: Query,
    unsolved: Unsolved,
    *,
    effort: float = 1.0,
    fights: int | None = None,
    seed: int = 0,
    jobs: int | None = None,
    like: "Network | None" = None,
) -> Estimate:
    """Estimate from so many `fights`, or from as many as the effort pays for on any machine.

    The bot begins from what it knows of a fight `like` this one.
    """
    from tiltyard.analysis.sampling.best_play import best_play
    from tiltyard.analysis.sampling.playouts import RulesSampler
    from tiltyard.analysis.solved_costs import with_solved_costs
    from tiltyard.bots.learning.learned import learned

    query, network = query.past_forced_choices(), None
    if certain := all_but_certain(query):
        found = certain.odds(query.position, query.rounds)
        found = with_solved_costs(found, query, certain.solution(query.position))
    else:
        if query.learners:
            network = learned(query.game, query.sampled_policies, effort, like)
        if network and not query.mixes_solution_and_bot:
            found = best_play(query, network, effort, fights, seed, jobs)
        else:
            sampler = RulesSampler(encounter, query, seed, network)
            found = _counted(sampler, query, effort, fights, jobs)
    stands_in = _STAND_IN * (not certain and query.policies != query.sampled_policies)
    note = " ".join(filter(None, [unsolved.explanation, stands_in, found.note]))
    return Estimate(replace(found, note=note), network)


def _counted(
    sampler: "RulesSampler",
    query: Query,
    effort: float,
    fights: int | None,
    jobs: int | None,
) -> Odds:
    """Count the results of fights between policies that have nothing to prove."""
    from tiltyard.analysis.sampling.costs import with_costs
    from tiltyard.analysis.sampling.tally import Tally
    from tiltyard.jobs import open_executor, split

    scale = _COMPILED_SPEED_UP if sampler.is_compiled else 1
    most_fights = fights or round(max(effort, 1) * scale * _MOST_FIGHTS)
    # The first fights go singly, in case each of them is very long.
    later = range(_FEWEST_FIGHTS, most_fights, _BATCH * scale)
    batches = chain(
        split(min(_FEWEST_FIGHTS, most_fights), 1),
        (range(first, min(first + later.step, most_fights)) for first in later),
    )
    work, total = round(effort * scale * ESTIMATE_EFFORT), Tally.empty(query.game)
    # A crowd's steps are as much slower as it is larger.
    most_work = _MOST_OVERRUN * work / max(len(query.game.names) / CROWD, 1)
    # Machine code has finished before a worker process could start.
    with open_executor(1 if sampler.is_compiled else jobs) as executor:
        for tally in executor.map(sampler.tally, batches):
            stop_if_cancelled()
            total += tally
            enough = total.effort >= work and total.fights >= _FEWEST_FIGHTS
            if not fights and (enough or total.effort >= most_work):
                break
    return with_costs(total.odds(query), query, total.costs, total.fights)
