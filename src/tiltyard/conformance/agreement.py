"""The check that random play wins as often as the solver says."""

import random
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from math import log, sqrt
from typing import TYPE_CHECKING

from tiltyard.conformance.walks import ConformanceError, answer_at_random
from tiltyard.engine.stepping import may_hide
from tiltyard.fight.fight import Fight
from tiltyard.files.encounter import Encounter
from tiltyard.rules import Rules

if TYPE_CHECKING:
    from tiltyard.analysis.query import Query

_FALSE_ALARMS = 1e-6
_ROUNDING = 1e-6
_MOST_ANSWERS_A_FIGHT = 5_000
_MOST_ANSWERS = 60_000


def sampling_agrees_with_solver(
    encounter: Encounter, rng: random.Random, fights: int = 300, max_states: int = 20_000
) -> bool:
    """Random play wins as often as the solver says. Return whether they could be compared."""
    return not obstacle_to_agreement(encounter, rng, fights, max_states)


def obstacle_to_agreement(
    encounter: Encounter, rng: random.Random, fights: int = 300, max_states: int = 20_000
) -> str:
    """Say why play could not be compared with a solution, or nothing if it was and they agree."""
    from tiltyard.analysis.answer import Unsolved, answer
    from tiltyard.analysis.query import Query
    from tiltyard.solver.budget import TOO_LARGE

    policies = dict.fromkeys(encounter.game.sides, "random")
    query = Query.opening(encounter.game, policies, max_states)
    found = answer(query)
    if isinstance(found, Unsolved):
        return "it cannot be solved quickly" if found.reason.startswith(TOO_LARGE) else found.reason
    solved = found.odds(query.position, query.rounds)
    _compare_unmerged(query, solved.win)
    played, answers = list[Fight](), 0
    while len(played) < fights and answers < _MOST_ANSWERS:
        played.append(_play(encounter, rng))
        answers += len(played[-1].journal)
    fights, ended = len(played), [fight for fight in played if fight.over]
    wins, unfinished = Counter(fight.winner for fight in ended), (fights - len(ended)) / fights
    for side, chance in solved.win.items():
        seen, margin = wins[side] / fights, _margin(chance, fights)
        # A fight that was cut off might yet have gone either way.
        if not seen - margin <= chance <= seen + unfinished + margin:
            raise ConformanceError(
                f"Under random play the solver has {side} winning {chance:.1%} of fights, but they "
                f"won {seen:.1%} of {fights}. Most often, canonical merges states whose futures "
                "differ, or a scene depends on something that is not in its start."
            )
    return "most random fights were too long to play to their end" if unfinished > 0.5 else ""


def _compare_unmerged(query: "Query", wins: Mapping[str, float]) -> None:
    """Solve again with nothing forgotten, which shows a fault far too small for sampling."""
    from tiltyard.solver.budget import SolverBudget, UnsolvableError
    from tiltyard.solver.graph import merger
    from tiltyard.solver.solution import solve

    game, position = query.game, query.position
    if not merger(game, query.policies) or may_hide(game):
        return
    policies = [replace(one, order_matters=True) for one in query.policies]
    with suppress(UnsolvableError):
        whole = solve(game, policies, [position], SolverBudget(query.max_states)).odds(position, 0)
        for side in (side for side in wins if abs(wins[side] - whole.win[side]) > _ROUNDING):
            hook = "forget" if isinstance(game, Rules) else "canonical"
            raise ConformanceError(
                f"Under random play {side} wins {whole.win[side]:.4%} of fights, but with {hook} "
                f"the solver makes that {wins[side]:.4%}. It drops something that still matters."
            )


def _play(encounter: Encounter, rng: random.Random) -> Fight:
    fight = Fight(encounter, seed=0)
    while not fight.over and len(fight.journal) < _MOST_ANSWERS_A_FIGHT:
        answer_at_random(fight, rng)
    return fight


def _margin(chance: float, fights: int) -> float:
    """Return Bernstein's bound, which holds even for chances near 0 or 1."""
    rarity = log(2 / _FALSE_ALARMS) / fights
    return sqrt(2 * max(chance * (1 - chance), 0) * rarity) + 2 * rarity / 3
