"""Scenes reduced to patterns: dice multiplied out, and decisions with like futures merged."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import cache, partial
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from tiltyard.engine.game import AnyGame
from tiltyard.engine.prompts import Choice, Machine, Plans, Result, Roll, Scene
from tiltyard.solver.budget import SecretsError, SolverBudget, UnsolvableError
from tiltyard.solver.costs import MATTERS
from tiltyard.solver.patterns import Decision, Distribution, Floats, Pattern, Picks
from tiltyard.solver.policy import RANDOM, Policy
from tiltyard.solver.scene_walk import Fork, SceneReducer

_COST_OF_A_STEP = 2
"""A step in a scene is reduced as well as taken, which about doubles its time.

Putting a part into a pattern takes about as long.
"""


class ScenePattern(NamedTuple):
    pattern: Pattern
    results: list[Hashable]
    """The scene's answer at each exit."""
    slot_of: dict[int, int]
    """The pattern's slot for each of the library's parts that it uses."""


class SceneLibrary:
    """Every scene of one fight. Scenes share their parts: results and decisions, by number."""

    def __init__(self, game: AnyGame, policies: Sequence[Policy], budget: SolverBudget) -> None:
        self._game, self._policies, self._budget = game, policies, budget
        self._parts = _Parts()
        self._reducers: dict[Hashable, _ChanceReducer] = {}
        self._patterns: dict[Hashable, ScenePattern] = {}
        self._origins: dict[Pattern, tuple[Scene, Hashable]] = {}
        self._counters: dict[Hashable, _CountingReducer] = {}

    def pattern_of(self, scene: Scene, inner: Hashable) -> ScenePattern:
        """Reduce a scene from `inner` on. Its numbering does not depend on what came before."""
        key = (scene.rules, self._sides(scene), inner)
        if key not in self._patterns:
            self._patterns[key] = self._parts.pattern(self.distribution(scene, inner))
            self._budget.spend(_COST_OF_A_STEP * len(self._patterns[key].slot_of))
            self._origins[self._patterns[key].pattern] = scene, inner
        return self._patterns[key]

    def distribution(self, scene: Scene, inner: Hashable) -> Distribution:
        """The chance of each part coming next, from `inner`."""
        try:
            return self._reducer(scene).reduce(inner)
        except RecursionError:
            raise UnsolvableError("one of its scenes loops, or is very long") from None

    def chances(self, scene: Scene) -> list[tuple[Hashable, float]]:
        """The chance of each of a scene's results, where no side plays `best`."""
        parts: Any = self._parts
        reached = self.distribution(scene, scene.start)
        return [(parts[part].value, chance) for part, chance in reached.items()]

    def counts(
        self, reduced: ScenePattern, picks: Picks, scores: Floats, inner: Hashable = None
    ) -> Floats:
        """The mean rolls, decisions and decisions that matter in some nodes' scene, by node.

        `scores` are a side's, by exit and node. With `inner`, the count begins from there.
        """
        (pattern, _, slot_of), (scene, start) = reduced, self._origins[reduced.pattern]
        inner, key = start if inner is None else inner, (scene.rules, self._sides(scene))
        if key not in self._counters:
            self._counters[key] = _CountingReducer(self._reducer(scene))
        (counting, results, _), stands_for = self._counters[key].pattern(inner)
        found = counting.exit_chances(picks[[slot_of[part] - pattern.exits for part in stands_for]])
        counts = np.zeros((3, picks.shape[1]))
        counts[np.array(results)] = found
        entry, first = np.zeros(len(pattern.entry)), self.distribution(scene, inner)
        entry[[slot_of[part] for part in first]] = list(first.values())
        stakes = [np.ptp(level, axis=0) for level in pattern.back_up(scores, picks).gains]
        met = pattern.flows(picks, entry)[pattern.exits :]
        counts[2] = (met * (np.concatenate([met[:0], *stakes]) >= MATTERS)).sum(axis=0)
        return counts

    def plain_counts(self, scene: Scene) -> list[float]:
        """The mean rolls and decisions in a scene, where no side plays `best`."""
        reduced = self.pattern_of(scene, scene.start)
        nothing = np.zeros((0, 1), np.int16), np.zeros((reduced.pattern.exits, 1))
        return list(self.counts(reduced, *nothing)[:2, 0].tolist())

    def decides(self, scene: Scene, inner: Hashable) -> bool:
        """Whether the actions at this choice differ at all in what they lead to."""
        choice = scene.rules.prompt(inner)
        assert isinstance(choice, Choice)
        options = self._reducer(scene).branches(inner, choice)
        return any(option != options[0] for option in options)

    def _reducer(self, scene: Scene) -> "_ChanceReducer":
        key = (scene.rules, self._sides(scene))
        if key not in self._reducers:
            self._reducers[key] = _ChanceReducer(*key, self._policies, self._parts, self._budget)
        return self._reducers[key]

    def _sides(self, scene: Scene) -> tuple[int, ...]:
        return tuple(self._game.side_of[seat] for seat in scene.cast)


class _Parts(list[Result | Decision]):
    def __init__(self) -> None:
        self._numbers: dict[Hashable, int] = {}
        self.heights: list[int] = []
        self.following: list[tuple[int, ...]] = []
        """The parts that can come straight after each."""

    def number(self, key: Hashable, make: Callable[[], Result | Decision]) -> int:
        if (number := self._numbers.get(key)) is None:
            self.append(part := make())
            options, height = part[1:] if isinstance(part, Decision) else ((), 0)
            self.heights.append(height)
            self.following.append(tuple(dict.fromkeys(chain.from_iterable(options))))
            number = self._numbers[key] = len(self) - 1
        return number

    def decision(self, key: Hashable, side: int, options: list[Distribution]) -> int:
        def make() -> Decision:
            heights = map(self.heights.__getitem__, chain.from_iterable(options))
            return Decision(side, options, 1 + max(heights))

        return self.number((key, *[tuple(option.items()) for option in options]), make)

    def pattern(self, entry: Distribution) -> ScenePattern:
        """Lay out all the parts that can follow some."""
        used, seen, following = list(entry), set(entry), self.following
        for number in used:
            if not seen.issuperset(following[number]):
                used += [later for later in following[number] if later not in seen]
                seen.update(following[number])
        used.sort(key=self.heights.__getitem__)
        slot_of = {number: slot for slot, number in enumerate(used)}
        parts = [self[number] for number in used]
        results = [part.value for part in parts if isinstance(part, Result)]
        decisions = [part for part in parts if isinstance(part, Decision)]
        return ScenePattern(Pattern(len(results), decisions, entry, slot_of), results, slot_of)


class _ChanceReducer(SceneReducer[Distribution]):
    """Reduces a state to the chance of each part coming next."""

    def __init__(
        self,
        rules: Machine[Any],
        sides: Sequence[int],
        policies: Sequence[Policy],
        parts: _Parts,
        budget: SolverBudget,
    ) -> None:
        super().__init__(rules, [policies[side] for side in sides])
        self._sides, self._parts, self._budget = sides, parts, budget

    def _answers(self, state: Hashable, fork: Fork) -> Iterable[Hashable]:
        if isinstance(fork, Plans):
            raise UnsolvableError("its scenes ask for more than choices and rolls")
        if isinstance(fork, Choice):
            policy = self._policies[fork.seat]
            hidden = self._rules.seen_by(state, (fork.seat,)) != state
            if hidden and policy != RANDOM and len(fork.actions) > 1:
                raise SecretsError
            return policy.considers(state, fork)
        return super()._answers(state, fork)

    def _ending(self, result: Result) -> Distribution:
        return {self._parts.number(("result", result.value), lambda: result): 1.0}

    def _join(self, fork: Fork, branches: list[Distribution]) -> Distribution:
        self._budget.spend(_COST_OF_A_STEP * len(branches))
        if isinstance(fork, Roll):
            return _blend(zip(branches, (chance for _, chance in fork.dice.chances), strict=True))
        assert isinstance(fork, Choice)
        return self._choice(fork.seat, branches)

    def _choice(self, role: int, options: list[Distribution]) -> Distribution:
        if all(option == options[0] for option in options):
            return options[0]
        if self._policies[role].picks == "evenly":
            return _blend((option, 1 / len(options)) for option in options)
        return {self._parts.decision(self._sides[role], self._sides[role], options): 1.0}


class _CountingReducer(SceneReducer[tuple[Distribution, Distribution]]):
    """Reduces a state to its chances, and to a second pattern whose exits count what is asked.

    Counting keeps apart states that have the same chances, so the solver is spared it.
    """

    def __init__(self, plain: _ChanceReducer) -> None:
        super().__init__(plain._rules, plain._policies)
        self._plain, self._parts = plain, _Parts()
        self._roll, self._decision, self._end = (
            self._parts.number(row, partial(Result, row)) for row in range(3)
        )
        self._stands_for: dict[int, int] = {}
        self.pattern = cache(self._pattern)

    def _pattern(self, inner: Hashable) -> tuple[ScenePattern, list[int]]:
        """Give the second pattern, and the plain part whose pick each of its decisions takes."""
        reduced = self._parts.pattern(self.reduce(inner)[1])
        decisions = list(reduced.slot_of)[reduced.pattern.exits :]
        return reduced, [self._stands_for[part] for part in decisions]

    def _answers(self, state: Hashable, fork: Fork) -> Iterable[Hashable]:
        return self._plain._answers(state, fork)

    def _ending(self, result: Result) -> tuple[Distribution, Distribution]:
        return self._plain._ending(result), {self._end: 1.0}

    def _join(
        self, fork: Fork, branches: list[tuple[Distribution, Distribution]]
    ) -> tuple[Distribution, Distribution]:
        plains, options = map(list, zip(*branches, strict=True))
        plain = self._plain._join(fork, plains)
        if isinstance(fork, Roll):
            after = zip(options, (chance for _, chance in fork.dice.chances), strict=True)
            return plain, _blend([({self._roll: fork.dice.count > 0}, 1), *after])
        assert isinstance(fork, Choice)
        if self._policies[fork.seat].picks == "evenly":
            chosen = _blend((option, 1 / len(options)) for option in options)
        elif plain is plains[0]:
            chosen = options[0]  # Where the actions all come to the same, the first is taken.
        else:
            (part,) = plain
            chosen = {(own := self._parts.decision(part, 0, options)): 1.0}
            self._stands_for[own] = part
        return plain, _blend([({self._decision: len(fork.actions) > 1}, 1), (chosen, 1)])


def _blend(distributions: Iterable[tuple[Distribution, float]]) -> Distribution:
    blend: dict[int, float] = {}
    for distribution, weight in distributions:
        for part, chance in distribution.items():
            blend[part] = blend.get(part, 0.0) + weight * chance
    return blend
