"""The search bot: it looks ever further ahead until its budget is spent."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from random import Random
from typing import TypeVar

from tiltyard.analysis.search.budget import Budget, Meter, OverBudgetError
from tiltyard.analysis.search.plans import Mix, Planner, Round, draw
from tiltyard.analysis.search.scenes import SceneGraph
from tiltyard.analysis.search.tree import Tree
from tiltyard.engine.errors import InputError
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, Plans, Scene, choices_in

Finding = TypeVar("Finding")

_DEEPEST = 60
_EQUAL = 1e-12


class Searcher:
    """Plays any system from nothing but the position that it is given.

    Keep one for a whole fight. It searches a scene or a round of plans once for all the choices in
    it, and what it remembers is only what it would work out again.
    """

    def __init__(self, game: AnyGame, budget: Budget) -> None:
        self.game, self.budget = game, budget
        self._graph = lru_cache(maxsize=256)(SceneGraph)
        self._turn = lru_cache(maxsize=20_000)(self._search_turn)
        self._scene = lru_cache(maxsize=1_000)(self._search_scene)
        self._plans = lru_cache(maxsize=2_000)(self._search_plans)

    def choose(self, position: Position, seat: int, rng: Random) -> Action:
        """The seat's move. `rng` only draws it from a mixed strategy."""
        return draw(self.strategy(position, seat), rng)

    def strategy(self, position: Position, seat: int) -> Mix:
        """The chance of each action that the bot might take."""
        index, choice = self._choice_of(position, seat)
        if len(choice.actions) == 1:
            return {choice.actions[0]: 1.0}
        if isinstance(position.question, Choice):
            worthwhile = (
                choice.actions if position.scene else self.game.candidates(position.state, choice)
            )
            scores = self._turn_scores(position, seat, worthwhile)
            best = max(scores.values()) - _EQUAL
            return {next(action for action, score in scores.items() if score >= best): 1.0}
        if position.scene:
            return self._round_in_scene(position, seat).solve(lambda: False)[index]
        return self._plans(position.state)[0][index]

    def scores(self, position: Position, seat: int, rng: Random) -> dict[Action, float]:
        """The seat's estimated score, from 0 to 1, for every legal action."""
        index, choice = self._choice_of(position, seat)
        if isinstance(position.question, Choice):
            scores = self._turn_scores(position, seat, choice.actions)
        elif position.scene:
            round_ = self._round_in_scene(position, seat)
            scores = round_.scores(index, choice.actions, round_.solve(lambda: False))
        else:
            mixes, _ = self._plans(position.state)
            scores, _ = self._study_plans(
                position.state, lambda round_, _: round_.scores(index, choice.actions, mixes)
            )
        return {action: min(1.0, max(0.0, score)) for action, score in scores.items()}

    def _choice_of(self, position: Position, seat: int) -> tuple[int, Choice]:
        for index, choice in enumerate(choices_in(position.question)):
            if choice.seat == seat:
                return index, choice
        raise InputError(f"{self.game.names[seat]} has nothing to choose now.")

    def _tree(self, state: Hashable, seats: int = 1) -> Tree:
        return Tree(self.game, state, Meter(self.budget, seats), self._graph)

    def _turn_scores(
        self, position: Position, seat: int, actions: Sequence[Action]
    ) -> dict[Action, float]:
        if position.scene is None:
            return self._turn(position.state, self.game.side_of[seat], tuple(actions))
        score = self._scorer(position, position.scene, seat)
        return {action: score(action) for action in actions}

    def _scorer(self, position: Position, scene: Scene, seat: int) -> Callable[[Hashable], float]:
        """The seat's score for each answer to the question that the scene is asking."""
        graph = self._graph(scene.rules, scene.start)
        if position.inner not in graph:
            graph = self._graph(scene.rules, position.inner)
        scores = self._scene(position.state, graph, scene.cast, self.game.side_of[seat])
        return lambda answer: scores[graph.place(scene.rules.step(position.inner, answer, ignore))]

    def _round_in_scene(self, position: Position, seat: int) -> Round:
        """As in the rest of a scene, everybody is either for this seat's side or against it."""
        assert position.scene
        score, side_of = self._scorer(position, position.scene, seat), self.game.side_of
        planners = [
            Planner(int(side_of[other] != side_of[seat]), actions, {})
            for other, actions in choices_in(position.question)
        ]
        return Round(planners, lambda plans, foe: 1 - score(plans) if foe else score(plans), True)

    def _search_turn(
        self, state: Hashable, side: int, actions: tuple[Action, ...]
    ) -> dict[Action, float]:
        tree = self._tree(state)
        scores, _ = _deepen(
            tree, lambda depth: {a: tree.score(tree.root, a, depth, side) for a in actions}
        )
        return scores

    def _search_scene(
        self, state: Hashable, graph: SceneGraph, cast: tuple[int, ...], side: int
    ) -> list[float]:
        tree = self._tree(state)
        scores, _ = _deepen(
            tree, lambda depth: tree.scene_scores(tree.root, graph, cast, depth, side)
        )
        return scores

    def _search_plans(self, state: Hashable) -> tuple[list[Mix], int]:
        return self._study_plans(
            state, lambda round_, meter: round_.varied(round_.solve(lambda: meter.used >= 1))
        )

    def _study_plans(
        self, state: Hashable, study: Callable[[Round, Meter], Finding]
    ) -> tuple[Finding, int]:
        plans = self.game.prompt(state)
        assert isinstance(plans, Plans)
        tree = self._tree(state, len(plans.choices))
        planners = tree.planners(tree.root, plans)
        # Each outcome is a round like this one, in which every plan meets a few replies.
        growth = 2 * sum(len(planner.actions) for planner in planners)
        return _deepen(
            tree, lambda depth: study(tree.round(tree.root, planners, depth), tree.meter), growth
        )


def _deepen(tree: Tree, look: Callable[[int], Finding], growth: float = 2) -> tuple[Finding, int]:
    """What the deepest look that the budget allows has found, and its depth.

    `growth` is how many times dearer than the first the second look is likely to be.
    """
    meter = tree.meter
    finding = look(1)
    cost, meter.strict = meter.used, True
    for depth in range(2, _DEEPEST + 1):
        used, size = meter.used, len(tree)
        if used + cost * growth > 1:
            return finding, depth - 1
        try:
            earlier, finding = finding, look(depth)
        except OverBudgetError:
            return finding, depth - 1
        if len(tree) == size and finding == earlier:
            break
        # Guess low: a look that is abandoned costs only time.
        cost, growth = meter.used - used, (meter.used - used) / max(cost, _EQUAL) / 2
    return finding, depth
