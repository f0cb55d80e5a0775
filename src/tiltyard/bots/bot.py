"""The self-taught bot: a move, a strategy or every action's score, from what one seat can see."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cached_property, partial
from random import Random
from typing import TYPE_CHECKING

from tiltyard.engine.errors import InputError
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, Over, choices_in
from tiltyard.engine.stepping import may_hide_at
from tiltyard.engine.view import View
from tiltyard.fight.worlds import FEW_WORLDS, Worlds, worlds_behind
from tiltyard.solver.policy import BEST, Policy
from tiltyard.solver.results import drawn, final_score

if TYPE_CHECKING:
    from tiltyard.bots.learning.judge import Judge
    from tiltyard.bots.learning.network import Network

_EQUAL = 1e-7

_Plans = Mapping[int, Action]
_Opinion = Callable[[Position], Mapping[Action, float]]


class Bot:
    """Plays any system from a position as the chooser sees it, weighing all that it may hide.

    Keep one for a whole fight: it works out a scene or a round of plans once for all its choices.
    """

    def __init__(
        self,
        game: AnyGame,
        network: "Network | None",
        care: int = 1,
        expecting: Sequence[Policy] | None = None,
    ) -> None:
        """With no network it plays at once, by what it knows before it has learned this fight.

        It follows `care` times the usual number of throws of the dice. In sealed plans and scenes
        it is `expecting` each side to play by a policy, which by default is `best`.
        """
        self.game, self._network, self._care = game, network, care
        self._expecting = expecting or [BEST] * len(game.sides)

    @cached_property
    def judge(self) -> "Judge":
        from tiltyard.bots.learning.judge import Judge

        return Judge(self.game, self._network, self._care, self._expecting)

    @property
    def has_practised(self) -> bool:
        return self._network is not None

    @property
    def is_untaught(self) -> bool:
        return not self.has_practised and not self.judge.practice.shipped

    def choose(
        self, position: Position, seat: int, rng: Random, sealed: _Plans | None = None
    ) -> Action:
        """Pick the seat's move. `rng` only draws it from a mixed strategy."""
        return drawn(self.strategy(position, seat, sealed), rng)

    def strategy(
        self, position: Position, seat: int, sealed: _Plans | None = None
    ) -> Mapping[Action, float]:
        """The chance of each action that the bot might take, given its friends' `sealed` plans."""
        game, choice = self.game, choice_of(self.game, position, seat)
        if len(choice.actions) == 1:
            return {choice.actions[0]: 1.0}
        if not isinstance(position.question, Choice):
            side = game.side_of[seat]
            friends = tuple(one for one in (sealed or {}).items() if game.side_of[one[0]] == side)
            mix = partial(self.judge.mix, seat=seat, sealed=friends)
            return self._mean(self._worlds(position, [seat]), mix)
        scores = self.scores(position, seat)
        worthwhile = choice.actions if position.scene else game.candidates(position.state, choice)
        best = max(map(scores.__getitem__, worthwhile))
        equals = [action for action in worthwhile if scores[action] >= best * (1 - _EQUAL)]
        # Where there are secrets it takes any of its best actions, so as not to be read.
        kept = equals if may_hide_at(game, position) else equals[:1]
        return dict.fromkeys(kept, 1 / len(kept))

    def scores(self, position: Position, seat: int) -> dict[Action, float]:
        """The seat's estimated score, from 0 to 1, for every legal action."""
        choice_of(self.game, position, seat)
        return self._weighed(position, [seat], lambda at: self.judge.scores(at, seat))

    def advice(self, view: View, seat: int) -> dict[Action, float]:
        """The seat's scores from all that the viewer knows, with their sealed plans as given."""
        choice, sealed = (
            choice_of(self.game, view.position, seat),
            tuple(sorted(view.plans.items())),
        )
        # A friend whom the viewer does not play will not be told of this plan.
        side_of, planners = self.game.side_of, choices_in(view.position.question)
        untold = {one.seat for one in planners if one.actions[1:]} - view.seats - view.plans.keys()
        alone = any(side_of[one] == side_of[seat] for one in untold)
        opinion = partial(self.judge.scores, seat=seat, sealed=sealed, alone=alone)
        scores = self._weighed(view.position, view.seats, opinion)
        # A bot that dislikes a sealed plan would otherwise advise getting in its way.
        worst = min(scores.values())
        for action in self.game.clashes(view.state, choice, view.plans) if sealed else ():
            del scores[action]
            scores[action] = worst
        return scores

    def value(self, position: Position, side: int) -> float:
        """A side's estimated score with every secret known, whatever the position asks."""
        if isinstance(position.question, Over):
            return final_score(self.game, position.question, side)
        return min(max(float(self.judge.values(position)[side]), 0.0), 1.0)

    def _weighed(
        self, position: Position, seats: Collection[int], scores: _Opinion
    ) -> dict[Action, float]:
        """The mean of some scores over the worlds that these seats could be in."""
        worlds = self._worlds(position, seats)
        mean = self._mean(worlds, scores)
        if worlds.whole:
            return mean
        # Those that were left out count as one more, in which the fight could go either way.
        count = len(worlds.positions)
        return {action: (count * score + 0.5) / (count + 1) for action, score in mean.items()}

    def _worlds(self, position: Position, seats: Collection[int]) -> Worlds:
        return worlds_behind(self.game, position, seats).sample(FEW_WORLDS)

    def _mean(self, worlds: Worlds, opinion: _Opinion) -> dict[Action, float]:
        mean: dict[Action, float] = {}
        for world, chance in zip(worlds.positions, worlds.chances, strict=True):
            for action, figure in opinion(world).items():
                mean[action] = mean.get(action, 0.0) + chance * figure
        return mean


def choice_of(game: AnyGame, position: Position, seat: int) -> Choice:
    for choice in choices_in(position.question):
        if choice.seat == seat:
            return choice
    raise InputError(f"{game.names[seat]} has nothing to choose now.")
