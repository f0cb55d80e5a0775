"""The odds of a fight: exact where it can be solved, and otherwise a labelled estimate."""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace
from itertools import chain

from tiltyard.analysis.answer import Unsolved, answer
from tiltyard.analysis.query import Query, as_fight, choosers_view
from tiltyard.engine.prompts import choices_in
from tiltyard.fight.fight import Fight
from tiltyard.files.encounter import Encounter
from tiltyard.solver.budget import CROWD
from tiltyard.solver.results import Odds, ranked

ESTIMATE_EFFORT = 60_000
"""The bots' work in an estimate, counted in simple moves. It takes a few seconds."""
_FEWEST_FIGHTS, _MOST_FIGHTS, _BATCH = 16, 4000, 4
_MOST_OVERRUN = 4
"""Long fights may take this many times the effort that was allowed, to make up their number."""
_PATIENCE_SECONDS = 12
"""Rules that are far slower than their count suggests get no longer than this."""
_COMPILED_SPEED_UP = 25
"""Compiled fights between styles get this many times the effort, and still take less time."""
_MOST_PLANNERS_SEARCHED = 50
"""To score one seat's plans among more would take longer than all the sampling."""


def odds(
    subject: Encounter | Fight,
    *,
    policies: Mapping[str, str] | None = None,
    max_states: int | None = None,
    on_estimate: Callable[[str], None] | None = None,
) -> Odds:
    """The odds from the start of an encounter, or from where a fight stands.

    `policies` names a policy by side. A side left out plays `best`, or in an estimate something
    quicker. If the fight cannot be solved within `max_states`, `on_estimate` is told why before
    the sampling begins.
    """
    fight = as_fight(subject)
    query = Query.of(fight, policies, max_states)
    found = answer(query)
    if not isinstance(found, Unsolved):
        return found.odds(query.position, query.rounds, query.seat, query.known)
    if on_estimate:
        on_estimate(found.explanation)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    sampled = estimate(fight.encounter, query, found, lambda: time.monotonic() > deadline)
    return _with_searched_actions(sampled, fight, query)


def estimate(
    encounter: Encounter,
    query: Query,
    unsolved: Unsolved,
    stopped: Callable[[], bool],
    share: float = 1.0,
    jobs: int | None = None,
    seed: int = 0,
) -> Odds:
    """Estimate from as many fights as this `share` of the effort pays for, on any machine."""
    from tiltyard.analysis.sampling.playouts import RulesSampler
    from tiltyard.analysis.sampling.tally import Tally
    from tiltyard.jobs import open_executor, split

    sampler = RulesSampler(encounter, query, seed)
    # The first fights go singly, in case each of them is very long.
    batch, scale = (
        (_BATCH * _COMPILED_SPEED_UP, _COMPILED_SPEED_UP) if sampler.is_compiled else (_BATCH, 1)
    )
    most_fights = round(max(share, 1) * scale * _MOST_FIGHTS)
    later = (range(first, first + batch) for first in range(_FEWEST_FIGHTS, most_fights, batch))
    batches = chain(split(_FEWEST_FIGHTS, 1), later)
    effort, total = round(share * scale * ESTIMATE_EFFORT), Tally.empty(query.game)
    # A crowd's steps are as much slower as it is larger.
    most_effort = _MOST_OVERRUN * effort / max(len(query.game.names) / CROWD, 1)
    # Machine code has finished before a worker process could start.
    with open_executor(1 if sampler.is_compiled else jobs) as executor:
        for tally in executor.map(sampler.tally, batches):
            total += tally
            enough = total.effort >= effort and total.fights >= _FEWEST_FIGHTS
            if enough or total.effort >= most_effort or stopped():
                break
    return total.odds(query, unsolved.explanation)


def _with_searched_actions(sampled: Odds, fight: Fight, query: Query) -> Odds:
    from tiltyard.bots.search import STEADY, Searcher

    game, view = query.game, choosers_view(fight)
    if not view.seats or len(choices_in(query.position.question)) > _MOST_PLANNERS_SEARCHED:
        return sampled
    seat = min(view.seats)
    scores = Searcher(game, STEADY).scores(view.position, seat)
    return replace(sampled, chooser=game.names[seat], actions=ranked(scores))
