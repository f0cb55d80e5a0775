"""Playing a fight many times."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from tiltyard.analysis.answer import Unsolved, answer
from tiltyard.analysis.query import Query, as_fight
from tiltyard.analysis.sampling.costs import with_costs
from tiltyard.analysis.sampling.fused import SolutionSampler
from tiltyard.analysis.sampling.playouts import RulesSampler
from tiltyard.analysis.sampling.tally import Tally
from tiltyard.analysis.solved_costs import with_solved_costs
from tiltyard.bots.learning.learned import learned
from tiltyard.engine.errors import InputError
from tiltyard.fight.fight import Fight
from tiltyard.files.encounter import Encounter
from tiltyard.jobs import Executor, Threads, job_count, open_executor, split
from tiltyard.solver.budget import DEFAULT_IN_PYTHON, SolverBudget
from tiltyard.solver.costs import Pace
from tiltyard.solver.results import Odds

MAX_FIGHTS = 10**10
_FIGHTS_IN_A_FUSED_BATCH = 100_000
_FIGHTS_IN_A_COMPILED_BATCH = 2_500
_FIGHTS_SIDE_BY_SIDE = 250
_STAND_IN = (
    "The self-taught bot plays for best, and these are its results. "
    "Their margin leaves out its mistakes, which that of 'tiltyard odds' allows for."
)
_STATES_PER_FIGHT = 10
"""Solving about this many states costs as much as one fight through rules in Python."""


def simulate(
    subject: Encounter | Fight,
    fights: int,
    *,
    seed: int = 0,
    policies: Mapping[str, str] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    max_states: int | None = None,
    pace: Pace | None = None,
    progress: Callable[[int], None] | None = None,
) -> Odds:
    """Play `fights` fights on `jobs` cores (all, by default), which never changes the result.

    With `scheduler` they are played on the Dask cluster at that address, again to the same result.
    `progress` is told the number of fights in each batch that ends.
    """
    if not 1 <= fights <= MAX_FIGHTS:
        raise InputError(f"fights must be from 1 to {MAX_FIGHTS:,}, not {fights:,}.")
    jobs = job_count(jobs)
    fight = as_fight(subject)
    query = Query.of(fight, policies, max_states)
    picks = {policy.picks for policy in query.policies}
    budget = max_states
    # Here `best` is what a side plays if it is given nothing, however long that takes.
    query = replace(query, named=query.policies)
    sampler = RulesSampler(fight.encounter, query, seed)
    if "best" not in picks:
        # Here a solution only buys speed, so it must not cost more than it saves.
        most = SolverBudget(DEFAULT_IN_PYTHON if max_states is None else max_states).max_states
        budget = min(most, fights // 4 if sampler.is_compiled else fights * _STATES_PER_FIGHT)
    found = answer(replace(query, max_states=budget))
    if isinstance(found, Unsolved) and query.learners:
        sampler = RulesSampler(fight.encounter, query, seed, learned(query.game, query.policies))
    executor: Executor
    play = (
        sampler.tally if isinstance(found, Unsolved) else SolutionSampler(found, query, seed).tally
    )
    if isinstance(found, Unsolved) and not sampler.is_compiled:
        # Unless the bot plays, each fight has its own seed, and a batch may be of any size.
        size = _FIGHTS_SIDE_BY_SIDE if sampler.is_batched else min(1 + fights // (50 * jobs), 200)
        executor = open_executor(min(jobs, -(-fights // size)), scheduler)
    else:
        size = (
            _FIGHTS_IN_A_COMPILED_BATCH if isinstance(found, Unsolved) else _FIGHTS_IN_A_FUSED_BATCH
        )
        # NumPy and machine code let go of the interpreter as they work, so threads fill the cores.
        executor = Threads(jobs) if jobs > 1 and scheduler is None else open_executor(1, scheduler)
    total = Tally.empty(query.game)
    with executor:
        for batch in executor.map(play, split(fights, size)):
            total += batch
            if progress:
                progress(batch.fights)
    if not isinstance(found, Unsolved):
        odds = replace(total.odds(query), round_limit=None)
        return with_solved_costs(odds, query, found).at_pace(pace)
    stands_in = "best" in picks and "fast" not in picks
    note = f"{found.explanation} {_STAND_IN}" if stands_in else ""
    return with_costs(total.odds(query, note), query, total.costs, fights).at_pace(pace)
