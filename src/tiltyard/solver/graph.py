"""Every state that a fight can reach, walked once into flat arrays."""

from array import array
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from itertools import islice, product
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tiltyard.engine.dice import Dice
from tiltyard.engine.events import NEW_ROUND, Event, ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Choice, Machine, Over, Plans, Roll, Scene
from tiltyard.engine.stepping import begin, may_hide, may_hide_at
from tiltyard.fight.hidden import after_the_deal, unkept_secret
from tiltyard.rules import Rules
from tiltyard.solver.budget import (
    CROWD,
    SecretsError,
    SolverBudget,
    UnsolvableError,
)
from tiltyard.solver.index import Digests
from tiltyard.solver.patterns import Pattern, Planners
from tiltyard.solver.policy import RANDOM, Policy
from tiltyard.solver.probe import MOST_COMBINATIONS, TOO_MANY_PLANS
from tiltyard.solver.scenes import SceneLibrary

Ints = NDArray[np.integer[Any]]

_OVER = object()
"""Stands for the state of a fight that is over, whose one answer is its ending."""
_STEPS_BETWEEN_CHECKS = 512
_STEPS_PER_PLANNER = 5
"""`Rules` replay a whole round for each set of plans, which takes this many steps for each."""
_DECISIONS_PER_STEP = 8
"""Solving this many of a scene's decisions takes about as long as one step through the rules."""


@dataclass(frozen=True)
class Ending:
    """The first nodes of every graph: a win for each side in turn, then one for nobody."""

    winner: str | None


@dataclass(frozen=True)
class MidScene:
    """A root that lies part of the way through a scene."""

    state: Hashable
    inner: Hashable


@dataclass(frozen=True)
class Graph:
    find_node: Callable[[Hashable], int | None]
    state_of: Callable[[int], Hashable]
    row_digests: Digests | None
    """What `find_node` goes by, if the walk was compiled."""
    endings: int
    patterns: list[Pattern]
    pattern_of: Ints
    """Each node's index in `patterns`. An ending's is meaningless."""
    first_edge: Ints
    """Node n has the edges from `first_edge[n]` up to `first_edge[n + 1]`, one for each exit."""
    targets: Ints
    rounds: Ints
    """How many rounds begin along each edge."""


def merger(game: AnyGame, policies: Sequence[Policy]) -> Callable[[Hashable], Hashable] | None:
    """The function that merges equivalent states, if there is one and it is safe."""
    merges = type(game).canonical is not Machine.canonical
    return game.canonical if merges and not any(p.order_matters for p in policies) else None


def crowding(game: AnyGame) -> float:
    """A crowd's states are as much larger, and its steps as much slower, as it is."""
    return max(len(game.names) / CROWD, 1)


def walk(
    game: AnyGame,
    policies: Sequence[Policy],
    roots: Sequence[Position],
    scenes: SceneLibrary,
    budget: SolverBudget,
) -> Graph:
    """Visit all that can follow `roots`. Raise `UnsolvableError` if play may turn on a secret."""
    if any(may_hide_at(game, root) and not isinstance(root.question, Over) for root in roots):
        # From a root that happens to be everybody's stand-in, no secret would show.
        roots = [*roots, begin(game, ignore)]
        # A deck has millions of deals before anybody chooses, so one of them is tried first.
        if (
            isinstance((dealt := after_the_deal(game, roots[-1])).question, Choice)
            and not dealt.scene
        ):
            _Expander(game, policies, scenes, budget).expand(dealt.state)
    merge = merger(game, policies)
    endings = [Ending(side) for side in (*game.sides, None)]
    starts = [
        MidScene(root.state, root.inner)
        if root.is_mid_scene
        else (merge(root.state) if merge else root.state)
        for root in roots
    ]
    queue: list[Hashable] = list(dict.fromkeys([*endings, *starts]))
    nodes = {key: number for number, key in enumerate(queue)}
    expander = _Expander(game, policies, scenes, budget)
    pattern_of, first_edge = array("i", [0] * len(endings)), array("q", [0] * (len(endings) + 1))
    targets, opening_rounds = array("i"), array("i")
    step, number_of, found, paid_for = game.step, nodes.setdefault, len(queue), 0
    weight = crowding(game)

    def tell(event: Event) -> None:
        if event is NEW_ROUND:
            opening_rounds.append(len(targets))

    # The queue grows as it is read.
    for key in islice(queue, len(endings), None):
        state, pattern, answers = expander.expand(key)
        for answer in answers:
            if state is _OVER:
                after = answer
            else:
                after = merge(step(state, answer, tell)) if merge else step(state, answer, tell)
            target = number_of(after, found)
            if target == found:
                queue.append(after)
                found += 1
            targets.append(target)
        pattern_of.append(pattern)
        first_edge.append(len(targets))
        if len(targets) - paid_for > _STEPS_BETWEEN_CHECKS or len(pattern_of) == found:
            budget.spend(weight * (len(targets) - paid_for), weight * (found - len(endings)))
            paid_for = len(targets)
    rounds = np.zeros(len(targets), np.uint16)
    np.add.at(rounds, np.asarray(opening_rounds), np.uint16(1))
    arrays = map(np.asarray, (pattern_of, first_edge, targets, rounds))
    return Graph(nodes.get, queue.__getitem__, None, len(endings), expander.table.patterns, *arrays)


def planners_of(policies: Sequence[Policy], menus: Sequence[tuple[int, int]]) -> Planners:
    return tuple(
        (side if policies[side].picks == "best" else None, count)
        for side, count in menus
        if count > 1
    )


class PatternTable:
    """Numbers the patterns of a graph. Nodes that share one are solved together."""

    def __init__(self, policies: Sequence[Policy]) -> None:
        self.patterns, self._policies = [Pattern.of_chances([1.0])], policies
        self._numbers: dict[Hashable, int] = {}

    def _number(self, key: Hashable, make: Callable[[], Pattern]) -> int:
        if key not in self._numbers:
            self._numbers[key] = len(self.patterns)
            self.patterns.append(make())
        return self._numbers[key]

    def of_scene(self, pattern: Pattern) -> int:
        return self._number(pattern, lambda: pattern)

    def cost_of(self, number: int) -> int:
        """The steps that a node with this pattern costs, beyond one for each of its exits."""
        return self.patterns[number].decisions // _DECISIONS_PER_STEP

    def of_plans(self, menus: Sequence[tuple[int, int]]) -> int:
        """The pattern of sealed plans, given each planner's side and how many it considers."""
        if prod(count for _, count in menus) > MOST_COMBINATIONS:
            raise UnsolvableError(TOO_MANY_PLANS)
        planners = planners_of(self._policies, menus)
        return self._number(("plans", planners), lambda: Pattern.of_plans(planners))

    def of_fork(self, dice: Dice | None, side: int, actions: int) -> int:
        """The pattern of a roll, or else of a side's choice."""
        if dice is None and actions > 1 and self._policies[side].picks == "best":
            return self._number((side, actions), lambda: Pattern.of_choice(side, actions))
        chances = [chance for _, chance in dice.chances] if dice else [1 / actions] * actions
        return (
            self._number(("chances", *chances), lambda: Pattern.of_chances(chances))
            if chances[1:]
            else 0
        )


class _Expander:
    """Turns a node's prompt into a pattern, and the answer that each of its exits stands for."""

    def __init__(
        self, game: AnyGame, policies: Sequence[Policy], scenes: SceneLibrary, budget: SolverBudget
    ) -> None:
        self._game, self._policies = game, policies
        self._scenes, self._budget = scenes, budget
        self._may_hide = may_hide(game)
        self.table = PatternTable(policies)
        self._rolls: dict[Dice, tuple[int, Sequence[Hashable]]] = {}

    def expand(self, key: Hashable) -> tuple[Hashable, int, Sequence[Hashable]]:
        state = key.state if type(key) is MidScene else key
        prompt = self._game.prompt(state)
        if type(prompt) is Roll:
            if prompt.secret and not self._may_hide:
                raise unkept_secret(prompt)
            pattern, readings = self._rolls.get(prompt.dice) or self._roll(prompt.dice)
            return state, pattern, readings
        if type(prompt) is Choice:
            return state, *self._choice(state, prompt)
        if type(prompt) is Scene:
            inner = key.inner if type(key) is MidScene else prompt.start
            return state, *self._scene(state, prompt, inner)
        if type(prompt) is Over:
            return _OVER, 0, (Ending(prompt.winner),)
        assert isinstance(prompt, Plans)
        return state, *self._plans(state, prompt)

    def _roll(self, dice: Dice) -> tuple[int, Sequence[Hashable]]:
        self._rolls[dice] = self.table.of_fork(dice, 0, 0), [reading for reading, _ in dice.chances]
        return self._rolls[dice]

    def _choice(self, state: Hashable, choice: Choice) -> tuple[int, Sequence[Hashable]]:
        actions = self._considered(state, choice)
        return self.table.of_fork(None, self._game.side_of[choice.seat], len(actions)), actions

    def _plans(self, state: Hashable, plans: Plans) -> tuple[int, Sequence[Hashable]]:
        menus = [self._considered(state, choice) for choice in plans.choices]
        sides = [self._game.side_of[choice.seat] for choice in plans.choices]
        pattern = self.table.of_plans(list(zip(sides, map(len, menus), strict=True)))
        combinations = list(product(*menus))
        if isinstance(self._game, Rules):
            self._budget.spend(_STEPS_PER_PLANNER * len(menus) * len(combinations))
        return pattern, combinations

    def _considered(self, state: Hashable, choice: Choice) -> Sequence[Hashable]:
        if self._may_hide and len(choice.actions) > 1:
            self._refuse_secrets(state, choice.seat)
        return self._policies[self._game.side_of[choice.seat]].considers(state, choice)

    def _scene(
        self, state: Hashable, scene: Scene, inner: Hashable
    ) -> tuple[int, Sequence[Hashable]]:
        pattern, results, _ = self._scenes.pattern_of(scene, inner)
        for seat in scene.cast if self._may_hide else ():
            # A style's choices are merged with the dice, so its side has no decisions to show.
            side = self._game.side_of[seat]
            if side in pattern.sides or self._policies[side].picks == "evenly":
                self._refuse_secrets(state, seat)
        number = self.table.of_scene(pattern)
        self._budget.spend(self.table.cost_of(number))
        return number, results

    def _refuse_secrets(self, state: Hashable, seat: int) -> None:
        game = self._game
        if self._policies[game.side_of[seat]] != RANDOM and game.seen_by(state, (seat,)) != state:
            raise SecretsError
