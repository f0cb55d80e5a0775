"""Scenes compiled to shapes: dice folded away, and decisions with like futures merged."""

from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from tiltyard.analysis.exact.limits import Allowance, UnsolvableError
from tiltyard.analysis.exact.shapes import Decision, Mix, Shape
from tiltyard.analysis.policies import Policy
from tiltyard.engine.dice import Dice
from tiltyard.engine.events import NEW_ROUND, Event
from tiltyard.engine.game import AnyGame
from tiltyard.engine.prompts import Choice, Result, Roll, Scene

_COST_OF_A_STEP = 2
"""A step in a scene is folded as well as taken, which about doubles its time."""


class CompiledScene(NamedTuple):
    shape: Shape
    results: list[Hashable]
    """The scene's answer at each exit."""
    slot_of: dict[int, int]
    """The shape's slot for each of the library's parts that it uses."""


class SceneLibrary:
    """Every scene of one fight. Scenes share their parts: results and decisions, by number."""

    def __init__(self, game: AnyGame, policies: Sequence[Policy], allowance: Allowance) -> None:
        self._game, self._policies, self._allowance = game, policies, allowance
        self._merging = not any(policy.order_matters for policy in policies)
        self._parts: list[Result | Decision] = []
        self._part_numbers: dict[Hashable, int] = {}
        self._mixes: dict[Hashable, dict[Hashable, Mix]] = {}
        self._compiled: dict[Hashable, CompiledScene] = {}
        self._chances: dict[Dice, list[tuple[Hashable, float]]] = {}

    def compiled(self, scene: Scene, inner: Hashable) -> CompiledScene:
        """The scene from `inner` onwards. Its numbering does not depend on what came before."""
        key = (scene.rules, self._sides(scene), inner)
        if key not in self._compiled:
            self._compiled[key] = self._compile(self.mix(scene, inner))
        return self._compiled[key]

    def mix(self, scene: Scene, inner: Hashable) -> Mix:
        """The chance of each part coming next."""
        sides = self._sides(scene)
        known = self._mixes.setdefault((scene.rules, sides), {})
        rules = scene.rules

        def visit(state: Hashable) -> Mix:
            if (mix := known.get(state)) is None:
                merged = rules.canonical(state) if self._merging else state
                mix = known[state] = known[merged] = known.get(merged) or expand(merged)
            return mix

        def expand(state: Hashable) -> Mix:
            prompt = rules.prompt(state)
            if isinstance(prompt, Result):
                return {self._number(("result", prompt.value), prompt): 1.0}
            if isinstance(prompt, Roll):
                outcomes = self._outcomes(prompt.dice)
                self._allowance.spend(_COST_OF_A_STEP * len(outcomes))
                return _blend((visit(rules.step(state, a, _no_rounds)), p) for a, p in outcomes)
            if not isinstance(prompt, Choice):
                raise UnsolvableError("its scenes ask for more than choices and rolls")
            policy = self._policies[sides[prompt.seat]]
            actions = policy.considers(state, prompt)
            self._allowance.spend(_COST_OF_A_STEP * len(actions))
            options = [visit(rules.step(state, action, _no_rounds)) for action in actions]
            return self._choice(sides[prompt.seat], options)

        try:
            return visit(inner)
        except RecursionError:
            raise UnsolvableError("one of its scenes loops, or is very long") from None

    def decides(self, scene: Scene, inner: Hashable) -> bool:
        """Whether the actions at this choice differ at all in what they lead to."""
        choice = scene.rules.prompt(inner)
        assert isinstance(choice, Choice)
        actions = self._policies[self._sides(scene)[choice.seat]].considers(inner, choice)
        options = [self.mix(scene, scene.rules.step(inner, a, _no_rounds)) for a in actions]
        return any(option != options[0] for option in options)

    def _choice(self, side: int, options: list[Mix]) -> Mix:
        if all(option == options[0] for option in options):
            return options[0]
        if self._policies[side].picks == "evenly":
            return _blend((option, 1 / len(options)) for option in options)
        height = 1 + max(self._height(part) for option in options for part in option)
        key = (side, *(tuple(option.items()) for option in options))
        return {self._number(key, Decision(side, options, height)): 1.0}

    def _compile(self, entry: Mix) -> CompiledScene:
        used = list(entry)
        seen = set(used)
        for number in used:
            if isinstance(part := self._parts[number], Decision):
                for option in part.options:
                    used += [later for later in option if later not in seen]
                    seen.update(option)
        used.sort(key=self._height)
        slot_of = {number: slot for slot, number in enumerate(used)}

        def renumber(mix: Mix) -> Mix:
            return {slot_of[number]: chance for number, chance in mix.items()}

        parts = [self._parts[number] for number in used]
        results = [part.value for part in parts if isinstance(part, Result)]
        decisions = [
            part._replace(options=[renumber(option) for option in part.options])
            for part in parts
            if isinstance(part, Decision)
        ]
        return CompiledScene(Shape(len(results), decisions, renumber(entry)), results, slot_of)

    def _sides(self, scene: Scene) -> tuple[int, ...]:
        return tuple(self._game.side_of[seat] for seat in scene.cast)

    def _height(self, number: int) -> int:
        part = self._parts[number]
        return part.height if isinstance(part, Decision) else 0

    def _number(self, key: Hashable, part: Result | Decision) -> int:
        if key not in self._part_numbers:
            self._part_numbers[key] = len(self._parts)
            self._parts.append(part)
        return self._part_numbers[key]

    def _outcomes(self, dice: Dice) -> list[tuple[Hashable, float]]:
        if dice not in self._chances:
            self._chances[dice] = [(reading, float(chance)) for reading, chance in dice.outcomes]
        return self._chances[dice]


def _blend(mixes: Iterable[tuple[Mix, float]]) -> Mix:
    blend: dict[int, float] = {}
    for mix, weight in mixes:
        for part, chance in mix.items():
            blend[part] = blend.get(part, 0.0) + weight * chance
    return blend


def _no_rounds(event: Event) -> None:
    if event is NEW_ROUND:
        raise TypeError("a round cannot begin inside a scene; tell NEW_ROUND before or after it")
