"""What best play is for, and the solution that follows a fight as it is played or reviewed."""

from dataclasses import replace

from tiltyard.analysis.answer import Unsolved, answer
from tiltyard.analysis.narrowed import all_but_certain
from tiltyard.analysis.query import Query
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.stepping import position_at
from tiltyard.engine.view import Knowledge
from tiltyard.solver.budget import SolverBudget
from tiltyard.solver.results import SolvedFight


class Objective:
    """To win the fight. A journey has a subclass that looks further."""

    looks_ahead = False
    """Whether a victory is worth only the chance of the fights that follow it."""
    note = ""
    """A sentence on what the scores leave out of account, if anything."""

    def goal(self, side: int) -> str:
        """What this side's scores are the chance of, if that needs saying."""
        return ""

    def answer(self, query: Query, awaited: bool) -> SolvedFight | Unsolved:
        return answer(query, awaited=awaited)


class SolutionKeeper:
    """Solves from the first position that it is shown, and again if a later one is out of reach.

    A correction can put one there. Once the solver has given up, it is not asked again, and
    all that can still be solved is a narrowed fight that one side can hardly lose.
    """

    def __init__(self, objective: Objective | None, max_states: int | None, awaited: bool) -> None:
        self.objective, self.why_unsolved = objective or Objective(), ""
        SolverBudget(max_states)  # It refuses a bad number at once.
        self._max_states, self._awaited = max_states, awaited
        self._solution: SolvedFight | None = None

    def solution(
        self, game: AnyGame, position: Position, known: Knowledge | None = None
    ) -> SolvedFight | None:
        kept = self._solution
        if kept and kept.game is game and kept.reaches(position, known):
            return kept
        if self.why_unsolved:
            return None
        query = Query.at(game, position_at(game, position.state, ignore), self._max_states)
        query = replace(query, known=known)
        found = self.objective.answer(query, self._awaited)
        if isinstance(found, Unsolved):
            self._solution, self.why_unsolved = None, found.explanation
            if not self.objective.looks_ahead:
                self._solution = all_but_certain(query)
        else:
            self._solution = found
        return self._solution
