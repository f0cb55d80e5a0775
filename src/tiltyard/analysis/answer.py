"""The one way to an answer: a fight's solution, or else why there is none.

Nothing else decides between solving and estimating, or names an entry in the cache of solutions.
"""

import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING, TypeAlias

from tiltyard.analysis import prepared
from tiltyard.analysis.query import Query
from tiltyard.engine.events import ignore
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Choice, Plans
from tiltyard.engine.stepping import advance, begin
from tiltyard.fight.recall import is_short
from tiltyard.files.fingerprint import key_for
from tiltyard.solver.budget import (
    SECRETS,
    TOO_MANY_COURSES,
    UNSEEN,
    SecretsError,
    SolverBudget,
    UnsolvableError,
)
from tiltyard.solver.probe import refuse_vast_plans
from tiltyard.solver.results import asked_of
from tiltyard.solver.series import Series

if TYPE_CHECKING:
    from tiltyard.solver.scenes import SceneLibrary
    from tiltyard.solver.secret_solution import SecretSolution
    from tiltyard.solver.solution import Solution

Solved: TypeAlias = "Solution | SecretSolution"

SECONDS_WORTH_CACHING = 0.1
"""It is low, since whatever is read from the cache spares the import of SciPy too."""


@dataclass(frozen=True)
class Unsolved:
    reason: str
    """A clause that can follow "because"."""

    @property
    def explanation(self) -> str:
        return f"This fight is not solved exactly, because {self.reason}."


def answer(
    query: Query,
    *,
    scenes: "SceneLibrary | None" = None,
    awaited: bool = False,
    with_graph: bool = False,
) -> "Solved | Unsolved":
    """Solve all that can follow the query's position, if that fits its budget.

    Games with the same seats and policies may share their `scenes`. A solution that is `awaited`
    by a player is cached even if it was quick. The cache keeps no states, so a caller that reads
    them asks for a solution `with_graph`, which is always walked afresh.
    """
    budget = SolverBudget(query.max_states)
    try:
        if prepared.read:
            return _prepared(query)
        refuse_vast_plans(query.game, query.position, budget)
        if query.worlds.certain:
            with suppress(SecretsError):
                return _in_the_open(query, budget, scenes, awaited, with_graph)
        return _with_secrets(query, budget, awaited)
    except UnsolvableError as why:
        return Unsolved(str(why))


def _prepared(query: Query) -> Solved:
    solution = prepared.solution(query.game, query.policies)
    if not solution.reaches(query.position, query.known):
        raise UnsolvableError(prepared.UNPREPARED)
    return solution


def _in_the_open(
    query: Query,
    budget: SolverBudget,
    scenes: "SceneLibrary | None",
    awaited: bool,
    with_graph: bool,
) -> "Solution":
    from tiltyard.analysis import cache
    from tiltyard.solver.scenes import SceneLibrary
    from tiltyard.solver.solution import Solution, solve

    game, policies, position = query.game, query.policies, query.position
    roots, names = _roots(query), [policy.name for policy in policies]
    # Which seat asks decides whose plans are walked beyond its style.
    asker = [query.seat] if roots[1:] and isinstance(position.question, Plans) else []
    key = key_for(game, names, position.state, position.inner, *asker)
    # Scenes that are shared were paid for by another budget, so the whole cost would be unknown.
    may_keep = scenes is None
    scenes, began = scenes or SceneLibrary(game, policies, budget), time.process_time()
    if key and not with_graph and (stored := cache.read_solution(key, game)):
        # It is charged as if it were solved again, so the cache never changes what fits.
        if not stored.was_compiled:
            budget.start_in_python()
        budget.spend(*stored.cost)
        solution = Solution(game, policies, stored.find_node, stored.tables, scenes)
    else:
        solution = solve(game, policies, roots, budget, scenes)
    is_worth_it = awaited or time.process_time() - began >= SECONDS_WORTH_CACHING
    if key and may_keep and solution.graph and is_worth_it:
        cache.write_solution(key, solution.graph, solution.tables, budget.spent)
    # Asking about a position may reduce a little more of a scene, which must not fail.
    budget.lift()
    return solution


def _with_secrets(query: Query, budget: SolverBudget, for_a_player: bool) -> "SecretSolution":
    game = query.game
    # A series has a seat for each side, and cannot say what the real ones see.
    if isinstance(game, Series) or not is_short(game):
        raise UnsolvableError(TOO_MANY_COURSES if query.worlds.certain else UNSEEN)
    opening = begin(game, ignore)
    seats = range(len(game.names))
    if (for_a_player or not query.worlds.certain) and any(
        game.seen_by(opening.state, [seat]) != opening.state for seat in seats
    ):
        # No dice say what else it could have been, so best play would simply know it.
        raise UnsolvableError(f"{SECRETS} that the encounter itself sets")
    from tiltyard.solver.secret_solution import SecretSolution

    solution = SecretSolution(game, query.policies, budget)
    if not solution.reaches(query.position, query.known):
        raise UnsolvableError(UNSEEN)
    return solution


def _roots(query: Query) -> list[Position]:
    """The position, and those after any of its actions that the solver would not score anyway."""
    game, position = query.game, query.position
    if isinstance(plans := position.question, Plans):
        return [position, *_beyond_styles(query, plans)]
    if not isinstance(choice := position.question, Choice):
        return [position]
    if not position.is_mid_scene and query.policies[game.side_of[choice.seat]].narrow is None:
        return [position]
    return [position, *(advance(game, position, action, ignore) for action in choice.actions)]


def _beyond_styles(query: Query, plans: Plans) -> Iterator[Position]:
    """Yield the position after each plan of the seat that asks, if a style would make only one."""
    game, position = query.game, query.position
    asked = asked_of(position, query.seat, query.known)
    if asked and query.policies[game.side_of[asked.seat]].style:
        menus = [
            query.policies[game.side_of[one.seat]].considers(position.local_state, one)
            if one != asked
            else one.actions
            for one in plans.choices
        ]
        yield from (advance(game, position, one, ignore) for one in product(*menus))
