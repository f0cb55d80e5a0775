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
from tiltyard.bots.learning.stepper import (
    ASKED,
    NO_ANSWER,
    CompiledStepper,
    Kind,
    Stepper,
    steppers,
)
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
from tiltyard.solver.policy import BEST, Policy, fast_as_best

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
MOST_ALWAYS_LEARNED = 24
"""A fight of more combatants is a crowd."""
_TRIAL_FIGHTS, _USUAL_PRICE, _HIGHEST_PRICE, _MOST_EXTRA = 4, 80_000, 500_000, 4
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
        is_shipped = bool(self.shipped)

        def job(stepper: Stepper) -> float:
            look = Lookahead(stepper, seed, _THROWS_IN_LEARNING)
            starts = partial(self._starts, look)
            return self_play.learn(look, players, starts, work, rate, is_long, is_shipped)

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


def price_of_a_crowd(game: AnyGame, policies: Sequence[Policy]) -> float | None:
    """Give the work of one fight of a crowd, or None if the bot cannot afford to play it.

    It is 0 for a fight that is no crowd. Numbers alone would be a poor guide: four heroes against
    sixty goblins take less work than twenty fighters against twenty.
    """
    if len(game.names) <= MOST_ALWAYS_LEARNED:
        return 0.0
    # Nothing costs more than every side thinking, so that price spares trying other policies.
    return _tried(game, (BEST,) * len(game.sides)) or _tried(game, tuple(policies))


@lru_cache(32)
def _tried(game: AnyGame, policies: tuple[Policy, ...]) -> float | None:
    practice = Practice(game, policies)
    # One step of a crowd in Python, or one round of its sealed plans, could take all the work.
    if not practice.is_compiled or practice.opens_with_plans:
        return None
    work = _TRIAL_FIGHTS * _HIGHEST_PRICE
    practice.play(Players(practice.first_network()), _TRIAL_FIGHTS, 0, 0, work)
    return practice.work / _TRIAL_FIGHTS if practice.work < work and practice.is_compiled else None


def extra_practice(price: float | None) -> float:
    """Give the factor on a crowd's learning, which would otherwise cover too few fights."""
    return min(max((price or 0) / _USUAL_PRICE, 1), _MOST_EXTRA)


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
    policies = fast_as_best(policies or [BEST] * len(game.sides))
    starts = (one and one.digest() for one in (like, _shipped(type(game))))
    key = key_for(game, [one.name for one in policies], scaled(effort), *starts)
    if key and (network := Network.from_arrays(cache.read("networks", key) or {})):
        return network
    practice = Practice(game, policies)
    first, adjusts = practice.first_network(), bool(practice.shipped)
    share, rate = (_SHARE_IF_SHIPPED, LATER_RATE) if adjusts else (1, FRESH_RATE)
    if like and like.fits(first):
        first, adjusts, share, rate = like, True, _SHARE_TO_ADJUST, min(rate, ADJUSTING_RATE)
    network = Network(first.layers)
    work = (
        WORK_OF_LEARNING * share * scaled(effort) * extra_practice(price_of_a_crowd(game, policies))
    )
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
