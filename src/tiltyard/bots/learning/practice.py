"""A fight to learn or to measure, and the networks that come of it."""

import os
import threading
from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache, partial
from math import inf
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import ThreadpoolController

from tiltyard.bots.learning import self_play
from tiltyard.bots.learning.chances import Ints
from tiltyard.bots.learning.fights import Fights
from tiltyard.bots.learning.lookahead import Lookahead
from tiltyard.bots.learning.network import LAYERS, Network
from tiltyard.bots.learning.players import Mover, Players
from tiltyard.bots.learning.stepper import CompiledStepper, Stepper, steppers
from tiltyard.bots.worlds import Worlds
from tiltyard.compiler import NotCompiledError
from tiltyard.engine.errors import InputError
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.stepping import begin
from tiltyard.files import cache
from tiltyard.files.fingerprint import key_for
from tiltyard.rules import Rules
from tiltyard.solver.budget import UnsolvableError
from tiltyard.solver.policy import BEST, Policy

Result = TypeVar("Result")

SHIPPED = "learned.npz"
"""The file, beside a system's rulebook, that its bot begins from."""
WORK_OF_LEARNING = 3_400_000
FRESH_RATE, ADJUSTING_RATE, LATER_RATE = 0.015, 0.012, 0.004
"""How fast a network learns from nothing, from a like fight, and when it knows much already."""
one_blas_thread = partial(ThreadpoolController().limit, limits=1)
"""The matrices are so small that NumPy's own threads would only get in each other's way."""
_SHARE_TO_ADJUST, _SHARE_IF_SHIPPED = 0.4, 1.5
"""The work to adjust what was learned in a like fight, or what was learned for any fight at all."""
_ROUNDS_OF_A_LONG_FIGHT, _MORE_IF_LONG = 20, 2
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
        mid_scene = any(
            one.scene and one.inner != one.scene.start for one in self._worlds.positions
        )
        self._ways = steppers(game, policies, in_python or mid_scene)
        self._stepper: Stepper | None = None
        self._turn = threading.RLock()

    @property
    def work(self) -> float:
        return self._stepper.work if self._stepper else 0.0

    @property
    def is_compiled(self) -> bool:
        return self.run(lambda stepper: isinstance(stepper, CompiledStepper))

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
        if not (shipped := _shipped(type(self.game))):
            return None
        fresh = self._untrained()
        if isinstance(self.game, Rules) and self.game.summed_up:
            shipped = _widened(type(self.game), self.run(lambda one: one.layout.features), fresh)
        return shipped if shipped and shipped.fits(fresh) else None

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
        trace = self_play.LAST_TRACE if self.shipped else self_play.FIRST_TRACE

        def job(stepper: Stepper) -> float:
            look = Lookahead(stepper, seed, _THROWS_IN_LEARNING)
            starts = partial(self._starts, look)
            return self_play.learn(look, players, starts, work, rate, is_long, trace)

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


def scaled(effort: float) -> float:
    """An effort, times that which the environment asks of all learning."""
    text = os.environ.get("TILTYARD_EFFORT") or "1"
    try:
        if 0 < (scale := float(text)) < inf:
            return effort * scale
    except ValueError:
        pass
    raise InputError(f"TILTYARD_EFFORT must be a number above 0, such as 0.5, and not {text!r}.")


def learned(
    game: AnyGame,
    policies: Sequence[Policy] | None = None,
    effort: float = 1.0,
    like: Network | None = None,
) -> Network:
    """What self-play teaches of a fight under these policies. By default all sides learn.

    It begins from the network of a fight `like` this one, if that fits, and then takes less work.
    """
    policies = [
        BEST if one.picks == "fast" else one for one in policies or [BEST] * len(game.sides)
    ]
    starts = (one and one.digest() for one in (like, _shipped(type(game))))
    key = key_for(game, [one.name for one in policies], scaled(effort), *starts)
    if key and (network := Network.from_arrays(cache.read("networks", key) or {})):
        return network
    practice = Practice(game, policies)
    first, adjusts = practice.first_network(), bool(practice.shipped)
    share, rate = (_SHARE_IF_SHIPPED, LATER_RATE) if adjusts else (1, FRESH_RATE)
    if like and like.fits(first):
        first, adjusts, share, rate = like, True, _SHARE_TO_ADJUST, min(rate, ADJUSTING_RATE)
    network, work = Network(first.layers), WORK_OF_LEARNING * share * scaled(effort)
    rounds = practice.learn(Players(network), work, rate, 0)
    if rounds >= _ROUNDS_OF_A_LONG_FIGHT and not adjusts:
        practice.learn(Players(network), work * _MORE_IF_LONG, LATER_RATE, 1, is_long=True)
    if key:
        cache.write("networks", key, **network.arrays())
        cache.trim("networks")
    return network


@lru_cache(32)
def _shipped_arrays(system: type[AnyGame]) -> dict[str, Any]:
    if not (file := system.folder() / SHIPPED).exists():
        return {}
    try:
        with np.load(file, allow_pickle=False) as arrays:
            return {name: arrays[name] for name in ("features", *LAYERS)}
    except Exception:
        raise InputError(f"{file}: it is not a network that 'tiltyard learn' wrote.") from None


def _shipped(system: type[AnyGame]) -> Network | None:
    return Network.from_arrays(_shipped_arrays(system))


def _widened(system: type[AnyGame], features: int, fresh: Network) -> Network | None:
    """The shipped network, with room for the features and figures that a variant adds."""
    shipped, known = _shipped(system), int(_shipped_arrays(system)["features"].item())
    if not shipped or features < known:
        return None
    figures = fresh.inputs - shipped.inputs - (features - known)
    return shipped.widened([known] * (features - known) + [shipped.inputs - 1] * figures)
