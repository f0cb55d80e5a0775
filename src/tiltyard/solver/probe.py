"""Learning from a few steps that sealed plans are too many to solve. It needs no heavy library."""

from math import prod
from random import Random

from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Over, Plans, choices_in
from tiltyard.engine.stepping import advance, any_answer, begin, may_hide
from tiltyard.solver.budget import TOO_LARGE, SolverBudget, UnsolvableError

MOST_COMBINATIONS = 2**15 - 1
"""Of the plans that are sealed at one time, or a choice's actions. A pick must fit in 16 bits."""
TOO_MANY_ACTIONS = f"{TOO_LARGE}: one choice has over {MOST_COMBINATIONS:,} actions"
TOO_MANY_PLANS = f"{TOO_LARGE}: its sealed plans can be combined in too many ways"

_STATES_PER_COMBINATION = 4
_MOST_TRIES = 300
_MOST_STEPS_TO_PLANS = 20


def refuse_vast_plans(game: AnyGame, root: Position, budget: SolverBudget) -> None:
    """Raise `UnsolvableError` if the plans at a few nearby positions already pass the budget.

    Every legal plan counts, whatever the policies, since styles wander over as many positions.
    """
    rng = Random(0)
    # A fight that may have secrets is solved from its start.
    first = begin(game, ignore) if may_hide(game) else root
    if _combinations(root) > MOST_COMBINATIONS:
        raise UnsolvableError(
            TOO_MANY_PLANS if isinstance(root.question, Plans) else TOO_MANY_ACTIONS
        )
    if not isinstance(first.question, Plans):
        return
    most = max(budget.max_states / _STATES_PER_COMBINATION, MOST_COMBINATIONS)
    found, known, total = [first], {(first.state, first.inner)}, _combinations(first)
    for _ in range(_MOST_TRIES if total * _MOST_TRIES > most else 0):
        if total > most or _combinations(found[-1]) > MOST_COMBINATIONS:
            raise UnsolvableError(TOO_MANY_PLANS)
        later = _next_plans(game, rng.choice(found), rng)
        if later and (later.state, later.inner) not in known:
            known.add((later.state, later.inner))
            found.append(later)
            total += _combinations(later)


def _combinations(position: Position) -> int:
    return prod(len(choice.actions) for choice in choices_in(position.question))


def _next_plans(game: AnyGame, position: Position, rng: Random) -> Position | None:
    for _ in range(_MOST_STEPS_TO_PLANS):
        if isinstance(position.question, Over):
            break
        position = advance(game, position, any_answer(position.question, rng), ignore)
        if isinstance(position.question, Plans):
            return position
    return None
