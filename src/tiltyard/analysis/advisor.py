"""Advice and bot moves for a fight in progress."""

import time
from collections.abc import Iterator
from concurrent.futures import CancelledError, wait
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property
from random import Random

from tiltyard.analysis.answer import Unsolved
from tiltyard.analysis.objective import Objective, SolutionKeeper
from tiltyard.analysis.query import network_for
from tiltyard.bots.bot import Bot, choice_of
from tiltyard.bots.moves import Bots
from tiltyard.bots.policies import policy
from tiltyard.engine.events import ignore
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action
from tiltyard.engine.stepping import begin
from tiltyard.engine.view import View
from tiltyard.fight.worlds import worlds_behind
from tiltyard.files.encounter import Encounter
from tiltyard.jobs import Executor, Job, Threads, cancelled_by
from tiltyard.solver.budget import UNSEEN
from tiltyard.solver.policy import BEST
from tiltyard.solver.results import Odds, SolvedFight, ranked

_TIMED_BOTS_WAIT_SECONDS = 3.0
_UNLEARNED = "It has too many combatants for a bot to learn, so the scores only rank the actions."


class Advisor:
    """Solves an encounter in the background. It works from views, so it can leak no secret.

    If that fails, the bot learns the fight, also in the background. Its bots wait for both, so that
    a seed replays the same fight however busy the machine. A `timed` advisor goes by the clock
    instead: its bots wait only a few seconds for the solver, and never for learning. A journey
    gives it another `objective` than winning this fight.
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
        self._timed, self._executor, self._novice = timed, executor or Threads(1), Bot(game, None)
        self._bots_wait_until = time.monotonic() + _TIMED_BOTS_WAIT_SECONDS
        self._is_closed = False
        self._solving = self._executor.submit(self._solve_opening)
        if timed:
            self._solving.add_done_callback(lambda _: self._keeper.why_unsolved and self._learning)

    @property
    def ready(self) -> bool:
        """Whether the solver has finished, or has given up."""
        return self._solving.done()

    @property
    def why_unsolved(self) -> str:
        """Why the encounter has no solution from its opening. It is empty if it has one."""
        return self._solving.result()

    def wait(self, timeout: float | None = None) -> bool:
        return bool(wait([self._solving], timeout).done)

    def close(self) -> None:
        """Stop the solver and the learning. Advice is then as good as what they had finished."""
        self._is_closed = True

    def advise(self, view: View, seat: int | None = None) -> Odds:
        """The odds under best play, with a score for each of the seat's actions.

        In a fight that cannot be solved, the scores are the bot's, and `win` is empty.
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
                bot = self._learning.result()
                scores, note = bot.advice(view, seat), advice_note(bot, why)
                odds = replace(odds, chooser=game.names[seat], actions=ranked(scores), note=note)
        goal = keeper.objective.goal(0 if seat is None else game.side_of[seat])
        return replace(odds, goal=goal, note=f"{odds.note} {keeper.objective.note}".strip())

    def choose(self, view: View, seat: int, policy_name: str, rng: Random) -> Action:
        """The move that a bot with this policy makes."""
        chosen = policy(self._game, policy_name)
        choice = choice_of(self._game, view.position, seat)
        bots = Bots(self._bot, self._solved_soon if self._timed else self._solved)
        return bots.choose(view.position, choice, chosen, rng, view.knowledge)

    def _bot(self) -> Bot:
        learning = self._learning
        return self._novice if self._timed and not learning.done() else learning.result()

    @cached_property
    def _learning(self) -> Job[Bot]:
        """It begins when the bot is first needed, or for people, as soon as the solver gives up."""

        def learn() -> Bot:
            with self._until_closed():
                return Bot(self._game, network_for(self._game))
            return self._novice

        return self._executor.submit(learn)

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
        return self._solution(position)

    def _solve_opening(self) -> str:
        self._solution(begin(self._game, ignore))
        return self._keeper.why_unsolved

    def _solution(self, position: Position) -> SolvedFight | None:
        with self._until_closed():
            return self._keeper.solution(self._game, position)
        self._keeper.why_unsolved = Unsolved("the solver was stopped").explanation
        return None

    @contextmanager
    def _until_closed(self) -> Iterator[None]:
        """Later questions need this work too, so it outlasts the job that first asked for it."""
        with suppress(CancelledError), cancelled_by(lambda: self._is_closed):
            yield


def advice_note(bot: Bot, why_unsolved: str) -> str:
    """Say why advice is an estimate, once the bot has learned all that it can."""
    return why_unsolved if bot.has_practised else f"{why_unsolved} {_UNLEARNED}"
