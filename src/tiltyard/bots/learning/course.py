"""Teaching one network many encounters, so that it plays others like them well from the start."""

from functools import partial
from typing import NamedTuple

import numpy as np

from tiltyard.bots.learning.chances import Floats, Ints
from tiltyard.bots.learning.exploring import Explorer
from tiltyard.bots.learning.inputs import Layout
from tiltyard.bots.learning.lookahead import Lookahead
from tiltyard.bots.learning.network import Network, Optimiser
from tiltyard.bots.learning.players import Mover, Players
from tiltyard.bots.learning.practice import Practice
from tiltyard.bots.learning.self_play import FOR_SHIPPED, USUAL, Move, Samples
from tiltyard.bots.learning.stepper import ASKED, Stepper
from tiltyard.engine.events import ignore
from tiltyard.engine.stepping import begin
from tiltyard.files.encounter import Encounter
from tiltyard.solver.policy import BEST

_WIDTH = 64
_COMBATANTS_AT_ONCE, _FEWEST_FIGHTS, _MOVES, _THROWS = 28, 4, 30, 6
_RATE, _DECAY = 0.004, 0.1
_STEPS_IN_A_LESSON, _LESSONS_IN_A_STEP, _SAMPLES_OF_EACH = 8, 24, 24
_SHARE_KEPT = 0.6
"""Older lessons than this share of all so far were played too badly to learn from."""


class _Lesson(NamedTuple):
    layout: Layout
    samples: Samples


class Course:
    """A network that learns from one encounter after another."""

    def __init__(self, first: Encounter) -> None:
        """Every later encounter must show the network the same inputs as the `first`."""
        practice = Practice(first.game, [BEST] * len(first.game.sides))
        layout, sample = practice.run(lambda one: (one.layout, one.inputs(_opening(one))))
        self.network = Network.untrained(layout, sample, _WIDTH, _WIDTH)
        self._system, self._features = type(first.game), layout.features
        self._rng = np.random.default_rng(0)
        self._optimisers = list(map(Optimiser, self.network.layers))
        self._lessons: list[_Lesson] = []
        self._count = 0

    def arrays(self) -> dict[str, Floats]:
        """What a system ships."""
        return {**self.network.arrays(), "features": np.array([self._features], np.float32)}

    def suits(self, encounter: Encounter) -> bool:
        practice = Practice(encounter.game, [BEST] * len(encounter.game.sides))
        return type(encounter.game) is self._system and practice.first_network().fits(self.network)

    def learn(self, encounter: Encounter, done: float) -> None:
        """Play a few fights, and go over them with earlier ones. `done` runs from 0 to 1."""
        practice = Practice(encounter.game, [BEST] * len(encounter.game.sides))
        self._lessons.append(practice.run(partial(self._played, done)))
        self._count += 1
        del self._lessons[: -round(_SHARE_KEPT * self._count + 4)]
        for _ in range(_STEPS_IN_A_LESSON):
            self._step(_RATE * (1.01 - done))

    def _played(self, done: float, stepper: Stepper) -> _Lesson:
        look, moves = Lookahead(stepper, self._count, _THROWS), []
        mover, opening = Mover(look, Players(self.network)), _opening(stepper)
        fights = max(_COMBATANTS_AT_ONCE // len(stepper.game.names), _FEWEST_FIGHTS)
        rows = opening.repeat(fights, axis=0)
        explorer = Explorer(fights, stepper.game, look.rng, done)
        for _ in range(_MOVES):
            inputs = stepper.inputs(rows)
            rows, expected, guesses, *_ = mover.move(rows, explorer)
            over = rows[:, ASKED] <= len(look.endless)
            moves.append(Move(inputs, expected, guesses, ~over))
            rows[over] = opening
            explorer.forget(over)
        trace = USUAL.trace + done * (FOR_SHIPPED.trace - USUAL.trace)
        return _Lesson(stepper.layout, Samples.of(moves, look.endless, trace))

    def _step(self, rate: float) -> None:
        slopes = []
        for place in self._rng.integers(len(self._lessons), size=_LESSONS_IN_A_STEP):
            layout, samples = self._lessons[place]
            slopes.append(self.network.slopes(layout, *samples.drawn(_SAMPLES_OF_EACH, self._rng)))
        for optimiser, layer, *each in zip(
            self._optimisers, self.network.layers, *slopes, strict=True
        ):
            optimiser.step(np.mean(each, axis=0), rate)
            layer *= 1 - rate * _DECAY


def _opening(stepper: Stepper) -> Ints:
    return stepper.enter([begin(stepper.game, ignore)])
