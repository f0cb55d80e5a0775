"""In a journey, best play is for reaching the next rest."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING

from tiltyard.analysis.answer import Unsolved
from tiltyard.analysis.objective import Objective
from tiltyard.analysis.query import Query
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Plans, choices_in
from tiltyard.engine.view import Knowledge
from tiltyard.journeys.journey import Journey
from tiltyard.journeys.stretch import FOES, PARTY, Stretch, stretch_of
from tiltyard.solver.policy import BEST, names_by_side
from tiltyard.solver.results import Odds, SolvedFight, asked_of, mixed

if TYPE_CHECKING:
    from tiltyard.solver.sealed import SealedPlans
    from tiltyard.solver.solution import Solution

THIS_FIGHT = "winning this fight"


class StretchSolution:
    """A solved stretch, which is asked about the positions of its first fight."""

    def __init__(self, stretch: Stretch, solution: "Solution") -> None:
        self.game = stretch.games[0]
        self._within, self._solution = stretch.position_of, solution

    def reaches(self, position: Position, known: Knowledge | None = None) -> bool:
        return self._solution.reaches(self._within(position))

    def score(self, position: Position, side: int, known: Knowledge | None = None) -> float:
        return self._solution.score(self._within(position), side)

    def strategy(
        self, position: Position, seat: int, known: Knowledge | None = None
    ) -> Mapping[Action, float]:
        if isinstance(position.question, Plans):
            return self._sealed_plans(position).mix(seat, known.plans if known else {})
        return {self._solution.best_action(self._within(position)): 1.0}

    def _sealed_plans(self, position: Position) -> "SealedPlans":
        """The stretch knows planners only by their sides."""
        plans = self._solution.sealed_plans(self._within(position))
        return plans._replace(choices=choices_in(position.question))

    def odds(
        self,
        position: Position,
        rounds: int,
        seat: int | None = None,
        known: Knowledge | None = None,
    ) -> Odds:
        """The odds in which the party's side wins if it gets through, and the other if not."""
        whole, game = self._solution.odds(self._within(position), rounds), self.game
        choice, actions = asked_of(position, seat, known), whole.actions
        if choice and isinstance(position.question, Plans):
            plans, sealed = self._sealed_plans(position), known.plans if known else {}
            actions = mixed(plans.worth(choice.seat, sealed, True), plans.mix(choice.seat, sealed))
        return replace(
            whole,
            win=dict(zip(game.sides, (whole.win[PARTY], whole.win[FOES]), strict=True)),
            rounds=None,
            policies=names_by_side(game, (BEST, BEST)),
            chooser=game.names[choice.seat] if choice else None,
            actions=actions if choice else (),
        )


class NextRest(Objective):
    """Solves a fight together with those `ahead` of it, or alone once that has failed."""

    def __init__(self, ahead: Journey) -> None:
        self._ahead, self.looks_ahead = ahead, True

    def goal(self, side: int) -> str:
        if not self.looks_ahead:
            return THIS_FIGHT
        rest = self._ahead.goal(0)
        return f"stopping the party short of {rest}" if side else f"reaching {rest}"

    def answer(self, query: Query, awaited: bool) -> SolvedFight | Unsolved:
        if self.looks_ahead:
            stretch = stretch_of(self._ahead, 0, query.game)
            worlds, max_states = query.worlds, query.max_states
            whole = stretch.answer(worlds, max_states, awaited=awaited)
            if not isinstance(whole, Unsolved):
                return StretchSolution(stretch, whole)
            self.looks_ahead = False
            if stretch.games[1:]:
                self.note = (
                    "Nothing is saved for later fights, "
                    f"since the whole way to {stretch.goal} cannot be solved."
                )
        return super().answer(query, awaited)


def objective_of(ahead: Journey | None) -> Objective:
    """What a fight is played for, given the stops that follow it if it is part of a journey."""
    return NextRest(ahead) if ahead else Objective()
