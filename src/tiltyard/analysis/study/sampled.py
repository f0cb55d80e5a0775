"""Playing a trial's fights in batches. Work is counted, so every machine gives the same figures."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial
from math import inf
from typing import NamedTuple

from tiltyard.analysis.query import Query
from tiltyard.analysis.sampling.matches import Match, in_waves, patience_for
from tiltyard.analysis.sampling.playouts import RulesSampler
from tiltyard.analysis.study.kinds import without
from tiltyard.analysis.study.measures import Measure
from tiltyard.bots.learning.fights import Fights, scores_in
from tiltyard.bots.learning.network import Network
from tiltyard.bots.learning.self_play import Step
from tiltyard.bots.playout import CUT_OFF
from tiltyard.bots.policies import policy
from tiltyard.engine.dice import seeded_number
from tiltyard.engine.tuples import put
from tiltyard.files.encounter import Encounter
from tiltyard.solver.budget import CROWD

OnWaveStep = Callable[[range, Step], object]
"""It is told each step of a wave, with the numbers of the wave's fights."""

FEWEST_FIGHTS = 32
_FIRST_WITHOUT_A_NETWORK = 4
"""Such fights cannot be stopped when the work runs out, so few are risked at first."""
_SMALLEST_WAVE, _LARGEST_WITHOUT_A_NETWORK = 8, 8192
_WORK_OF_A_COMPILED_MOVE, _WORK_OF_A_MOVE = 2, 40


class Trial(NamedTuple):
    """An encounter and how it is played, which a survey either solves or samples."""

    encounter: Encounter
    policies: tuple[str, ...]
    """The name of each side's policy."""
    forbidden: tuple[int, str] | None = None
    """A side, and the kind of action that it must do without."""
    dice: Hashable = None
    """Trials that differ in this share no dice."""

    @classmethod
    def of(cls, encounter: Encounter, policy: str, dice: Hashable = None) -> "Trial":
        return cls(encounter, (policy,) * len(encounter.game.sides), dice=dice)

    def with_style(self, side: str, style: str) -> "Trial":
        index = self.encounter.game.sides.index(side)
        return self._replace(policies=put(self.policies, index, style))

    def query(self, max_states: int | None = None) -> Query:
        game = self.encounter.game
        policies = [policy(game, name) for name in self.policies]
        if self.forbidden:
            side, kind = self.forbidden
            policies[side] = without(game, kind)
        return replace(Query.opening(game, None, max_states), named=tuple(policies))


class Sample(NamedTuple):
    fights: Fights
    price: float
    """The work of `FEWEST_FIGHTS` fights, which is infinite if they could not be finished."""


class Sampler:
    """With a network it takes the luck off each fight. Without, it plays far more of them.

    Only the policies that never think can do without one.
    """

    def __init__(
        self, trial: Trial, network: Network | None, seed: int, costs: bool = False
    ) -> None:
        self.query, seed = trial.query(), seeded_number(seed, trial.dice)
        self._player = (
            Match(self.query, network, seed, costs)
            if network
            else RulesSampler(trial.encounter, self.query, seed, None, costs)
        )
        self.work = 0.0

    def play(self, numbers: range, work: float = inf, watch: OnWaveStep | None = None) -> Fights:
        """Play some numbered fights. With a network, those that outlast the work are cut off."""
        player, game = self._player, self.query.game
        if isinstance(player, Match):
            fights = player.play(numbers, work, partial(watch, numbers) if watch else bool)
            self.work = player.work
            return fights
        fights, moves = player.play(numbers)
        each = _WORK_OF_A_COMPILED_MOVE if player.is_compiled else _WORK_OF_A_MOVE
        self.work += (
            each * max(len(game.names) / CROWD, 1) * float(moves + (fights.rounds + 1).sum())
        )
        return fights

    def sample(
        self,
        work: float,
        first: int = FEWEST_FIGHTS,
        margin: float = 0.0,
        watch: OnWaveStep | None = None,
    ) -> Sample:
        """Play so many fights at `first`, then more until the work or the `margin` is reached."""

        def play(numbers: range) -> tuple[Fights, float]:
            before = self.work
            return self.play(numbers, patience_for(work), watch), self.work - before

        wanted = partial(self._fights_wanted, margin=margin) if margin else None
        if isinstance(self._player, Match):
            fights, spent = in_waves(play, work, first, wanted)
            spent = inf if spent > patience_for(work) else spent
        else:
            first = _FIRST_WITHOUT_A_NETWORK
            fights, spent = in_waves(play, work, first, wanted, _LARGEST_WITHOUT_A_NETWORK)
        return Sample(fights, spent * max(FEWEST_FIGHTS / first, 1))

    def _fights_wanted(self, fights: Fights, margin: float) -> int:
        """About how many more would bring the first side's score within the margin."""
        scores = scores_in(self.query.game, fights, 0).tolist()
        score = Measure.of_mean(scores, step_of(fights))
        more = len(scores) * (((score.bounds[1] - score.value) / margin) ** 2 - 1)
        return max(round(more), _SMALLEST_WAVE) if more > 0 else 0


def step_of(fights: Fights) -> float:
    """How far from the rest a rare fight's score might lie. Taking luck off draws it nearer."""
    return 0.5 if fights.luck.any() else 1.0


def cut_off_share(fights: Fights) -> float:
    return float((fights.endings == CUT_OFF).mean())
