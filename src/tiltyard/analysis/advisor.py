"""Advice and bot moves for a fight in progress."""

import time
from concurrent.futures import wait
from dataclasses import replace
from random import Random

from tiltyard.analysis.answer import Unsolved
from tiltyard.analysis.objective import Objective, SolutionKeeper
from tiltyard.bots.moves import Bots
from tiltyard.bots.policies import policy
from tiltyard.bots.search import LIVE, STEADY, Searcher
from tiltyard.bots.search.open_search import choice_of
from tiltyard.bots.worlds import worlds_behind
from tiltyard.engine.events import ignore
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action
from tiltyard.engine.stepping import begin
from tiltyard.engine.view import View
from tiltyard.files.encounter import Encounter
from tiltyard.jobs import Executor, Threads
from tiltyard.solver.budget import UNSEEN
from tiltyard.solver.policy import BEST
from tiltyard.solver.results import Odds, SolvedFight, ranked

_TIMED_BOTS_WAIT_SECONDS = 3.0


class Advisor:
    """Solves an encounter in the background. It works from views, so it can leak no secret.

    Searches count their nodes, so that a seed replays the same fight on any machine. A `timed`
    advisor goes by the clock instead: it searches deeper, and its bots wait only a few seconds
    for the solver. A journey gives it another `objective` than winning this fight.
    """

    def __init__(
        self,
        encounter: Encounter,
        max_states: int | None = None,
        *,
        timed: bool = False,
        objective: Objective | None = None,
        executor: Executor | None = None,
    ) -> None:
        """`executor` must run its jobs in this process. By default it is a thread."""
        self._game = game = encounter.game
        self._keeper = SolutionKeeper(objective, max_states, awaited=True)
        self._searcher = Searcher(game, LIVE if timed else STEADY)
        self._bots = Bots(self._searcher, self._solved_soon if timed else self._solved)
        self._bots_wait_until = time.monotonic() + _TIMED_BOTS_WAIT_SECONDS
        self._solving = (executor or Threads(1)).submit(
            self._keeper.solution, game, begin(game, ignore)
        )

    @property
    def ready(self) -> bool:
        """Whether the solver has finished, or has given up."""
        return self._solving.done()

    def wait(self, timeout: float | None = None) -> bool:
        return bool(wait([self._solving], timeout).done)

    def close(self) -> None:
        """Stop the solver. If it had not finished, advice is estimated from now on."""
        self._keeper.stopped = True

    def advise(self, view: View, seat: int | None = None) -> Odds:
        """The odds under best play, with a score for each of the seat's actions.

        In a fight that cannot be solved, the scores are the search bot's, and `win` is empty.
        """
        position, game, keeper = self._known(view), self._game, self._keeper
        solution = self._solved(position) if position else None
        if position and solution and solution.reaches(position, view.knowledge):
            odds = solution.odds(position, view.rounds, seat, view.knowledge)
        else:
            why = (position and keeper.why_unsolved) or Unsolved(UNSEEN).explanation
            odds = Odds(
                method="estimate",
                win={},
                no_winner=0.0,
                rounds=None,
                error=1.0,
                policies=dict.fromkeys(game.sides, BEST.name),
                note=why,
            )
            if seat is not None and seat in view.waiting:
                scores = self._searcher.advice(view, seat)
                odds = replace(odds, chooser=game.names[seat], actions=ranked(scores))
        goal = keeper.objective.goal(0 if seat is None else game.side_of[seat])
        return replace(odds, goal=goal, note=f"{odds.note} {keeper.objective.note}".strip())

    def choose(self, view: View, seat: int, policy_name: str, rng: Random) -> Action:
        """The move that a bot with this policy makes."""
        chosen = policy(self._game, policy_name)
        _, choice = choice_of(self._game, view.position, seat)
        return self._bots.choose(view.position, choice, chosen, rng, view.knowledge)

    def _known(self, view: View) -> Position | None:
        """The position that a solution may be asked about, unless the viewer could be wrong."""
        if view.seats.intersection(view.waiting):
            # A solution answers a chooser from what they know, whatever is hidden from them.
            return view.position
        worlds = worlds_behind(self._game, view.position, view.seats)
        return worlds.positions[0] if worlds.certain else None

    def _solved_soon(self, position: Position) -> SolvedFight | None:
        patience = max(self._bots_wait_until - time.monotonic(), 0)
        return self._solved(position) if self.wait(patience) else None

    def _solved(self, position: Position) -> SolvedFight | None:
        self._solving.result()
        return self._keeper.solution(self._game, position)
