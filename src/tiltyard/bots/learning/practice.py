"""A fight that is set up for the bot to learn it, or to play it many times."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property, partial
from math import inf
from typing import TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from tiltyard.bots.learning import self_play
from tiltyard.bots.learning.chances import Ints
from tiltyard.bots.learning.compiled_stepper import CompiledStepper
from tiltyard.bots.learning.fights import Fights
from tiltyard.bots.learning.lookahead import Lookahead
from tiltyard.bots.learning.network import Network
from tiltyard.bots.learning.players import Mover, Players
from tiltyard.bots.learning.python_stepper import PythonStepper
from tiltyard.bots.learning.shipped import fitted, shipped_with
from tiltyard.bots.learning.stepper import ASKED, NO_ANSWER, Kind, Stepper
from tiltyard.compiler import NotCompiledError
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.stepping import begin
from tiltyard.fight.worlds import Worlds
from tiltyard.rules import Rules
from tiltyard.solver.budget import UnsolvableError
from tiltyard.solver.policy import RANDOM, Policy, compiled_styles

Result = TypeVar("Result")

one_blas_thread = partial(ThreadpoolController().limit, limits=1)
"""The matrices are so small that NumPy's own threads would only get in each other's way."""
_THROWS_IN_LEARNING, _THROWS_IN_PLAY = 6, 10
_THROWS_FOR_A_CHOICE = 80
"""A few actions share so many. Slips that come of too few are ones that no reply would find."""


class Practice:
    """It steps in the quickest way that works, and begins again in the next if that gives out."""

    def __init__(
        self,
        game: AnyGame,
        policies: Sequence[Policy],
        worlds: Worlds | None = None,
        in_python: bool = False,
    ) -> None:
        """Fights begin at one of the `worlds`, or else as the encounter does."""
        self.game, self._worlds = game, worlds or Worlds.only(begin(game, ignore))
        mid_scene = any(one.is_mid_scene for one in self._worlds.positions)
        self._ways = steppers(game, policies, in_python or mid_scene)
        self._stepper: Stepper | None = None
        self._turn = threading.RLock()

    @property
    def work(self) -> float:
        return self._stepper.work if self._stepper else 0.0

    @property
    def is_compiled(self) -> bool:
        return self.run(lambda stepper: isinstance(stepper, CompiledStepper))

    @property
    def opens_with_plans(self) -> bool:
        """Whether the first decision, after any dice, is a round of sealed plans."""

        def job(stepper: Stepper) -> bool:
            rows, first = stepper.openings(self._worlds), np.zeros(1, int)
            _, ends, *_ = Lookahead(stepper, 0, 1).ends(rows, first, np.full((1, 1), NO_ANSWER), 1)
            return Kind.PLANS in stepper.kinds[ends[:, ASKED]]

        return self.run(job)

    def charge(self, work: float) -> None:
        """Count work that a player has done elsewhere."""
        if self._stepper:
            self._stepper.spent += work

    def run(self, job: Callable[[Stepper], Result]) -> Result:
        """Threads take turns, since advice may be worked out while a bot moves."""
        with self._turn, one_blas_thread():
            while True:
                try:
                    self._stepper = self._stepper or self._ways[0]()
                    return job(self._stepper)
                except (NotCompiledError, UnsolvableError):
                    if not self._ways[1:]:
                        raise
                    self._stepper, self._ways = None, self._ways[1:]

    def first_network(self) -> Network:
        """Give what the bot knows before it has played this fight."""
        return self.shipped or self._untrained()

    @cached_property
    def shipped(self) -> Network | None:
        """The network that comes with the system, if it has one that fits this fight."""
        if not shipped_with(type(self.game)):
            return None
        return fitted(self.game, self.run(lambda one: one.layout.features), self._untrained())

    def _untrained(self) -> Network:
        return self.run(
            lambda one: Network.untrained(one.layout, one.inputs(one.openings(self._worlds)[:1]))
        )

    def learn(
        self,
        players: Players,
        work: float,
        rate: float,
        seed: int,
        is_long: bool = False,
    ) -> float:
        """Train the players' judge, and give the mean rounds of the fights that it played."""
        teaching = self_play.FOR_SHIPPED if self.shipped else self_play.USUAL

        def job(stepper: Stepper) -> float:
            look = Lookahead(stepper, seed, _THROWS_IN_LEARNING)
            starts = partial(self._starts, look)
            return self_play.learn(look, players, starts, work, rate, teaching, is_long)

        return self.run(job)

    def play(
        self,
        players: Players,
        fights: int,
        rounds: int,
        seed: int,
        work: float = inf,
        watch: self_play.OnStep = bool,
        costs: bool = False,
    ) -> Fights:
        """Play fights that begin so many `rounds` old. Those that outlast the work are cut off."""

        def job(stepper: Stepper) -> Fights:
            look = Lookahead(stepper, seed, _THROWS_IN_PLAY, _THROWS_FOR_A_CHOICE)
            rows = self._starts(look, fights)
            return self_play.play(Mover(look, players, costs), rows, rounds, work, watch)

        return self.run(job)

    def _starts(self, look: Lookahead, fights: int) -> Ints:
        rows = look.stepper.openings(self._worlds)
        if len(rows) == 1:
            return rows.repeat(fights, axis=0)
        return look.rng.choice(rows, fights, p=self._worlds.chances)


def steppers(
    game: AnyGame, policies: Sequence[Policy], in_python: bool
) -> list[Callable[[], Stepper]]:
    """The ways to step a game, quickest first. The last is for scenes that the solver refuses."""
    ways: list[Callable[[], Stepper]] = [
        partial(PythonStepper, game, policies, whole_scenes) for whole_scenes in (True, False)
    ]
    if in_python or not isinstance(game, Rules) or compiled_styles(game, [RANDOM]) is None:
        return ways
    return [partial(CompiledStepper, game, policies), *ways]
