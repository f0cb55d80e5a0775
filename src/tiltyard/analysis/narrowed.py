"""A fight that is too large to solve, but that one side can hardly lose even with little thought.

That side takes the first action of each verb, so it fights its foes in order, and few states are
left. What it is sure of then, best play is sure of too.
"""

import threading
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from copy import copy
from typing import TYPE_CHECKING, cast

from tiltyard.analysis import prepared
from tiltyard.analysis.query import Query
from tiltyard.engine.events import ignore
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice
from tiltyard.engine.stepping import advance, may_hide, position_at
from tiltyard.engine.view import Knowledge
from tiltyard.solver.budget import SolverBudget, UnsolvableError
from tiltyard.solver.policy import BEST, Policy, names_by_side
from tiltyard.solver.results import Odds, ranked

if TYPE_CHECKING:
    from tiltyard.solver.solution import Solution

_MOST_STATES, _SOLUTIONS_KEPT = 250_000, 32
_ALL_BUT_CERTAIN = 0.99
_MOST_DETOURS, _MOST_NODES_WIDENED = 3, 20_000
IN_ORDER = "in-order"
"""The kind of such a solution, among those that come with a published page."""
_NOTE = "These are the odds of taking the foes in order, and best play does at least as well."


def _first_of_each_verb(actions: Sequence[Action]) -> Sequence[Action]:
    firsts: dict[str, Action] = {}
    for action in actions:
        # A plain `Game` does not say which of its actions have a target.
        has_a_target = getattr(action, "targets", True)
        firsts.setdefault(str(action).split()[0] if has_a_target else str(action), action)
    return tuple(firsts.values())


_IN_ORDER = Policy(
    "in order", "best", lambda _, ask: _first_of_each_verb(ask.actions), keeps=_first_of_each_verb
)


class Narrowed:
    """A `SolvedFight` for that way of playing. It solves again wherever play has strayed."""

    def __init__(self, query: Query, side: int) -> None:
        from tiltyard.solver.scenes import SceneLibrary

        self.game, self._query, self._side = query.game, query, side
        self._policies = [_IN_ORDER if n == side else one for n, one in enumerate(query.policies)]
        self._most_states = min(SolverBudget(query.max_states).max_states, _MOST_STATES)
        self._scenes_budget = SolverBudget(self._most_states)
        self._scenes = SceneLibrary(self.game, self._policies, self._scenes_budget)
        self._solutions = deque["Solution"](maxlen=_SOLUTIONS_KEPT)
        self._turn = threading.Lock()
        if prepared.read:
            with suppress(UnsolvableError):
                shipped = prepared.solution(self.game, self._policies, IN_ORDER)
                self._solutions.append(cast("Solution", shipped))

    def solution(self, position: Position) -> "Solution":
        with self._turn:
            return self._known_or_solved(position)

    def _known_or_solved(self, position: Position) -> "Solution":
        from tiltyard.solver.solution import solve

        if known := next((one for one in self._solutions if one.reaches(position)), None):
            return known
        if prepared.read:
            raise UnsolvableError(prepared.UNPREPARED)
        budget = SolverBudget(self._most_states)
        if self._solutions:
            # The first has shown that they are small, and a fight under way cannot do without.
            budget.lift()
        solution = solve(self.game, self._policies, [position], budget, self._scenes)
        # Asking about a position or its costs may reduce more scenes, which must not fail.
        self._scenes_budget.lift()
        self._solutions.appendleft(solution)
        return solution

    def widened(self) -> "Solution":
        """Solve as many detours from the order as fit, for a page that cannot solve them later."""
        from tiltyard.solver.solution import solve

        game, widest = self.game, self.solution(self._query.position)
        with suppress(UnsolvableError):
            for _ in range(_MOST_DETOURS):
                if not (graph := widest.graph) or len(graph.pattern_of) > _MOST_NODES_WIDENED:
                    break
                states = map(graph.state_of, range(graph.endings, len(graph.pattern_of)))
                met = [position_at(game, state, ignore) for state in states]
                detours = [one for at in met if not at.scene for one in self._afters(at).values()]
                if all(map(widest.reaches, detours)):
                    break
                budget = SolverBudget(self._query.max_states)
                widest = solve(game, self._policies, [self._query.position, *detours], budget)
        return widest

    def _afters(self, position: Position) -> dict[Action, Position]:
        """Where each action leads, if it is this side that chooses."""
        game, question = self.game, position.question
        if not isinstance(question, Choice) or game.side_of[question.seat] != self._side:
            return {}
        return {one: advance(game, position, one, ignore) for one in question.actions}

    def reaches(self, position: Position, known: Knowledge | None = None) -> bool:
        afters = self._afters(position).values() if prepared.read else ()
        with suppress(UnsolvableError):
            return all(map(self.solution, [position, *afters]))
        return False

    def score(self, position: Position, side: int, known: Knowledge | None = None) -> float:
        return self.solution(position).score(position, side)

    def strategy(
        self, position: Position, seat: int, known: Knowledge | None = None
    ) -> Mapping[Action, float]:
        solution = copy(self.solution(position))
        if isinstance(position.question, Choice) and not position.scene:
            # Like foes may have changed places in the solution, so any action may be its first.
            solution.policies = self._query.policies
        return solution.strategy(position, seat, known)

    def odds(
        self,
        position: Position,
        rounds: int,
        seat: int | None = None,
        known: Knowledge | None = None,
    ) -> Odds:
        game, solution, question = self.game, self.solution(position), position.question
        *wins, draw, length = solution.outcomes(position).clip(0).tolist()
        error, ends = 1 - solution.score(position, self._side), sum(wins) + draw
        win = {side: min(round(one, 12), 1.0) for side, one in zip(game.sides, wins, strict=True)}
        own, chooser, actions = game.sides[self._side], None, ranked({})
        if isinstance(question, Choice) and (afters := self._afters(position)):
            scores = {one: self.score(after, self._side) for one, after in afters.items()}
            pick = max([*self.strategy(position, question.seat), *scores], key=scores.__getitem__)
            chooser, actions = game.names[question.seat], ranked(scores, pick)
        return Odds(
            method="estimate",
            win=win,
            no_winner=round(max(1 - sum(wins), 0.0), 12),
            rounds=rounds + length / ends if ends else None,
            error=error + float(solution.tables.error),
            policies=names_by_side(game, self._query.policies),
            chooser=chooser,
            actions=actions,
            intervals={
                side: (chance, 1.0) if side == own else (0.0, chance)
                for side, chance in win.items()
            },
            note=_NOTE,
        )


def all_but_certain(query: Query) -> Narrowed | None:
    """Solve the narrowed fight, if one side alone has to think and it can then hardly lose."""
    sides, position = query.choosing(query.policies), query.position
    if len(sides) != 1 or query.policies[sides[0]] != BEST or may_hide(query.game):
        return None
    if not query.worlds.certain:
        return None
    narrowed = Narrowed(query, sides[0])
    is_sure = narrowed.reaches(position) and narrowed.score(position, sides[0]) >= _ALL_BUT_CERTAIN
    return narrowed if is_sure else None
