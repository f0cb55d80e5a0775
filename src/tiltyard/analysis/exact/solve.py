"""From a game to its solution."""

import time
from collections.abc import Sequence

from tiltyard.analysis.exact import cache
from tiltyard.analysis.exact.graph import walk
from tiltyard.analysis.exact.limits import NO_BEST_PLAY, Allowance, UnsolvableError
from tiltyard.analysis.exact.scenes import SceneLibrary
from tiltyard.analysis.exact.solution import Solution
from tiltyard.analysis.exact.solver import solve_graph
from tiltyard.analysis.policies import Policy
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position

SECONDS_WORTH_CACHING = 2.0


def solve(
    game: AnyGame,
    policies: Sequence[Policy],
    roots: Sequence[Position],
    allowance: Allowance,
    scenes: SceneLibrary | None = None,
    *,
    awaited: bool = False,
) -> Solution:
    """Solve all that can follow `roots`, or raise `UnsolvableError`.

    A side whose policy is `best` makes the best reply to the other side's policy. Games with the
    same seats and policies may share their `scenes`. One that is `awaited` by a player is cached
    even if it was quick.
    """
    if any(policy.picks == "fast" for policy in policies):
        raise UnsolvableError("the fast policy can only be sampled")
    if len(game.sides) > 2 and any(policy.picks == "best" for policy in policies):
        raise UnsolvableError(NO_BEST_PLAY)
    names = [policy.name for policy in policies]
    places = [(root.state, root.inner) for root in roots]
    entry = cache.entry_for(game, names, places, allowance.max_states)
    scenes = scenes or SceneLibrary(game, policies, allowance)
    if entry and (stored := cache.read(entry)):
        return Solution(game, policies, *stored, scenes)
    began = time.process_time()
    graph = walk(game, policies, roots, scenes, allowance)
    tables = solve_graph(graph, game.no_winner_worth(0), allowance)
    if entry and (awaited or time.process_time() - began >= SECONDS_WORTH_CACHING):
        cache.write(entry, graph.nodes, tables)
    return Solution(game, policies, graph.nodes, tables, scenes)
