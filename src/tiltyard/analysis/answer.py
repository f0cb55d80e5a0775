"""The one way to an answer: a fight's solution, or else why there is none.

Nothing else decides between solving and estimating, or names an entry in the cache of solutions.
"""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tiltyard.analysis.query import Query
from tiltyard.engine.events import ignore
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Choice
from tiltyard.engine.stepping import advance
from tiltyard.files.fingerprint import key_for
from tiltyard.solver.budget import UNSEEN, SolverBudget, UnsolvableError

if TYPE_CHECKING:
    from tiltyard.solver.scenes import SceneLibrary
    from tiltyard.solver.solution import Solution

SECONDS_WORTH_CACHING = 2.0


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
    cancelled: Callable[[], bool] = bool,
    scenes: "SceneLibrary | None" = None,
    awaited: bool = False,
    with_graph: bool = False,
) -> "Solution | Unsolved":
    """Solve all that can follow the query's position, if that fits its budget.

    Games with the same seats and policies may share their `scenes`. A solution that is `awaited`
    by a player is cached even if it was quick. The cache keeps no states, so a caller that reads
    them asks for a solution `with_graph`, which is always walked afresh.
    """
    from tiltyard.analysis import cache
    from tiltyard.solver.scenes import SceneLibrary
    from tiltyard.solver.solution import Solution, solve

    if not query.worlds.certain:
        return Unsolved(UNSEEN)
    game, policies, position = query.game, query.policies, query.position
    budget = SolverBudget(query.max_states, cancelled)
    key = key_for(game, [policy.name for policy in policies], position.state, position.inner)
    scenes, began = scenes or SceneLibrary(game, policies, budget), time.process_time()
    try:
        if key and not with_graph and (stored := cache.read_solution(key, game)):
            # It is charged as if it were solved again, so the cache never changes what fits.
            if not stored.was_compiled:
                budget.start_in_python()
            budget.spend(*stored.cost)
            solution = Solution(game, policies, stored.find_node, stored.tables, scenes)
        else:
            solution = solve(game, policies, _roots(query), budget, scenes)
    except UnsolvableError as why:
        return Unsolved(str(why))
    if key and solution.graph and (awaited or time.process_time() - began >= SECONDS_WORTH_CACHING):
        cache.write_solution(key, solution.graph, solution.tables, budget.spent)
    # Asking about a position may reduce a little more of a scene, which must not fail.
    budget.lift()
    return solution


def _roots(query: Query) -> list[Position]:
    """The position, and those after any of its actions that the solver would not score anyway."""
    game, position = query.game, query.position
    if not isinstance(choice := position.question, Choice):
        return [position]
    mid_scene = position.scene and position.inner != position.scene.start
    if not mid_scene and query.policies[game.side_of[choice.seat]].narrow is None:
        return [position]
    return [position, *(advance(game, position, action, ignore) for action in choice.actions)]
