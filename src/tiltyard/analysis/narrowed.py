"""A win that is certain even for a side that hardly thinks, in a fight that is too large to solve.

Such a side takes the first action of each verb, so it fights its foes in order, and few states are
left. What it is sure of then, best play is sure of too.
"""

from collections.abc import Callable, Sequence

from tiltyard.analysis.query import Query
from tiltyard.engine.prompts import Action
from tiltyard.solver.budget import SolverBudget, UnsolvableError
from tiltyard.solver.policy import BEST, Policy
from tiltyard.solver.results import Odds

_MOST_STATES = 150_000
_ALL_BUT_CERTAIN = 0.99


def _first_of_each_verb(actions: Sequence[Action]) -> Sequence[Action]:
    firsts: dict[str, Action] = {}
    for action in actions:
        has_a_target = getattr(action, "targets", None) or not hasattr(action, "verb")
        firsts.setdefault(str(action).split()[0] if has_a_target else str(action), action)
    return tuple(firsts.values())


IN_ORDER = Policy(
    "best, taking foes in order",
    "best",
    lambda _, choice: _first_of_each_verb(choice.actions),
    keeps=_first_of_each_verb,
)


def all_but_certain(query: Query, cancelled: Callable[[], bool]) -> Odds | None:
    """The odds, if one side alone has choices to make and it can hardly lose."""
    from tiltyard.solver.solution import solve

    game, (side, *others) = query.game, query.choosing(query.policies) or [None]
    if side is None or others or query.policies[side] != BEST or not query.worlds.certain:
        return None
    policies = [IN_ORDER if its == side else one for its, one in enumerate(query.policies)]
    budget = SolverBudget(min(SolverBudget(query.max_states).max_states, _MOST_STATES), cancelled)
    try:
        solution = solve(game, policies, [query.position], budget)
    except UnsolvableError:
        return None
    if (score := solution.score(query.position, side)) < _ALL_BUT_CERTAIN:
        return None
    *wins, draw, length = solution.outcomes(query.position).tolist()
    error, ends = 1 - score + float(solution.tables.error), sum(wins) + draw
    win = {name: min(chance, 1.0) for name, chance in zip(game.sides, wins, strict=True)}
    return Odds(
        method="estimate",
        win=win,
        no_winner=max(1 - sum(wins), 0.0),
        rounds=query.rounds + length / ends if ends else None,
        error=error,
        policies={name: one.name for name, one in zip(game.sides, query.policies, strict=True)},
        intervals={name: (max(p - error, 0.0), min(p + error, 1.0)) for name, p in win.items()},
        note=f"{game.sides[side]} does this well by taking its foes in order, which is solved exactly.",
    )
