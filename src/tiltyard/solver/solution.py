"""A solved fight: the exact odds and the best action at any position that it can reach."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

from tiltyard.compiler import NotCompiledError
from tiltyard.engine.errors import EndlessStepError
from tiltyard.engine.events import ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, Over, Plans
from tiltyard.engine.stepping import advance
from tiltyard.engine.view import Knowledge
from tiltyard.solver.budget import (
    ENDLESS_STEP,
    NO_BEST_PLAY,
    SolverBudget,
    UnsolvableError,
    within_memory,
)
from tiltyard.solver.graph import Graph, Ints, MidScene, merger, planners_of, walk
from tiltyard.solver.matrix import safest_mixes
from tiltyard.solver.patterns import Distribution, Floats, Pattern, Picks, plan_cells
from tiltyard.solver.policy import Policy, compiled_styles, names_by_side
from tiltyard.solver.results import Odds, ScoredAction, asked_of, mixed, ranked
from tiltyard.solver.scenes import SceneLibrary, ScenePattern
from tiltyard.solver.sealed import SealedPlans
from tiltyard.solver.values import SolutionTables, solve_graph

_STALL = 100
"""How much worse than a long fight an endless one is, when equal plans are told apart."""


class NotReachedError(LookupError):
    """The position cannot be reached from where the fight was solved, under its policies."""


class Solution:
    def __init__(
        self,
        game: AnyGame,
        policies: Sequence[Policy],
        find_node: Callable[[Hashable], int | None],
        tables: SolutionTables,
        scenes: SceneLibrary,
        graph: Graph | None = None,
    ) -> None:
        """A solution that comes from the cache has no `graph`."""
        self.game, self.policies, self.tables = game, policies, tables
        self.find_node, self.scenes, self.graph = find_node, scenes, graph
        self.merge = merger(game, policies)
        # Every action of every choice in a scene is scored from the same backup.
        self._within = lru_cache(maxsize=32)(self._outcomes_within)

    def odds(
        self,
        position: Position,
        rounds: int,
        seat: int | None = None,
        known: Knowledge | None = None,
    ) -> Odds:
        choice, error = asked_of(position, seat, known), float(self.tables.error)
        actions = self._scored_actions(position, choice, known) if choice else ()
        outcomes = self.outcomes(position)
        return odds_from(self.game, self.policies, outcomes, error, rounds, choice, actions)

    def reaches(self, position: Position, known: Knowledge | None = None) -> bool:
        try:
            _, scene = self._locate(position)
            if scene:
                self._slots_next(position, scene)
        except NotReachedError:
            return False
        return True

    def score(self, position: Position, side: int, known: Knowledge | None = None) -> float:
        return _chance(float(scores_from(self.game, self.outcomes(position))[side]))

    def outcomes(self, position: Position) -> Floats:
        """The position's column of `SolutionTables.outcomes`."""
        node, scene = self._locate(position)
        if scene is None:
            return self.tables.outcomes[:, node]
        distribution, slots = self._slots_next(position, scene), self._within(node, scene.pattern)
        return np.asarray(list(distribution.values()) @ slots[list(distribution)])

    def strategy(
        self, position: Position, seat: int, known: Knowledge | None = None
    ) -> Mapping[Action, float]:
        if isinstance(position.question, Plans):
            return self.sealed_plans(position).mix(seat, known.plans if known else {})
        return {self.best_action(position): 1.0}

    def sealed_plans(self, position: Position) -> SealedPlans:
        """How often each combination of plans is made at a position, and how it turns out."""
        game, state, question = self.game, position.state, position.question
        assert isinstance(question, Plans)
        sides = [game.side_of[seat] for seat, _ in question.choices]
        choices = [
            Choice(choice.seat, self.policies[side].considers(state, choice))
            for side, choice in zip(sides, question.choices, strict=True)
        ]
        shape = [len(choice.actions) for choice in choices]
        edges = self._edges(self._node(state))
        targets, chances = self.tables.targets[edges], self.tables.chances[edges]
        if self.merge and self.merge(state) != state:
            # The node is a merged twin, whose plans may be others, or in another order.
            own = self._nodes_after(state, choices)
            if not np.array_equal(own, targets):
                planners = planners_of(self.policies, list(zip(sides, shape, strict=True)))
                targets, chances = own, self._chances_afresh(own, plan_cells(planners))
        scores = self._scores_at(targets).reshape(-1, *shape)
        return SealedPlans(choices, sides, chances.reshape(shape), scores)

    def _nodes_after(self, state: Hashable, choices: Sequence[Choice]) -> Ints:
        combinations = product(*(choice.actions for choice in choices))
        return np.array([self._node(self.game.step(state, one, ignore)) for one in combinations])

    def _scores_at(self, nodes: Ints) -> Floats:
        return scores_from(self.game, self.tables.outcomes[:, nodes])

    def _chances_afresh(self, targets: Ints, cells: Ints) -> Floats:
        """Solve one matrix of plans from the scores that follow it."""
        outcomes = self.tables.outcomes[:, targets]
        scores = self._scores_at(targets)[0, cells].mean(axis=2)
        delays = (np.log1p(abs(outcomes[-1])) + _STALL * (1 - outcomes[:-1].sum(axis=0)))[cells]
        first = safest_mixes(scores[None], delays.mean(axis=(1, 2))[None])[0]
        second = safest_mixes(-scores.T[None], delays.mean(axis=(0, 2))[None])[0]
        chances = np.empty(cells.size)
        chances[cells] = np.outer(first, second)[:, :, None] / cells.shape[2]
        return chances

    def best_action(self, position: Position) -> Action:
        """The action that the chooser takes, given that its policy is `best`."""
        choice = position.question
        assert isinstance(choice, Choice)
        policy = self.policies[self.game.side_of[choice.seat]]
        actions = policy.considers(position.local_state, choice)
        if position.scene is None:
            # The node may be a merged twin whose actions differ, so go by where they lead.
            edges = self._edges(self._node(position.state))
            wanted = self.tables.targets[edges][self.tables.chances[edges].argmax()]
            for action in actions:
                if self.find(self.game.step(position.state, action, ignore)) == wanted:
                    return action
            # The twins' futures are alike, but were not merged with each other.
            side = self.game.side_of[choice.seat]
            return max(actions, key=lambda action: self._score_of(position, action, side))
        if not self.scenes.decides(position.scene, position.inner):
            return actions[0]
        node, scene = self.scene_at(position)
        (slot,) = self._slots_next(position, scene)
        return actions[int(self._picks(node)[slot - scene.pattern.exits])]

    def rooted_at(
        self, position: Position, known: Knowledge | None = None
    ) -> tuple[SolutionTables, int]:
        """The tables, and a position's node in them. One within a scene is added as a new node."""
        tables, (node, scene) = self.tables, self._locate(position)
        if scene is None:
            return tables, node
        edges, distribution = self._edges(node), self._slots_next(position, scene)
        exits = self._back_up(node, scene.pattern, np.eye(scene.pattern.exits))
        chances = list(distribution.values()) @ exits[list(distribution)]
        links = tables.targets[edges], tables.rounds[edges], chances
        return tables.with_node(*links, self.outcomes(position))

    def start_node(self, position: Position) -> int:
        """The node of a position, or that of the scene which it is within."""
        return self._locate(position)[0]

    def scene_at(self, position: Position) -> tuple[int, ScenePattern]:
        """The node of the scene that a position is within, and the scene as that node has it."""
        assert position.scene
        node, scene = self._locate(position)
        return node, scene or self.scenes.pattern_of(position.scene, position.inner)

    def picks_and_scores(self, pattern: Pattern, nodes: Ints) -> tuple[Picks, Floats]:
        """For nodes of one pattern, give the picks, and the first side's score at each exit."""
        tables = self.tables
        picks = tables.picks[tables.first_pick[nodes] + np.arange(pattern.decisions)[:, None]]
        targets = tables.targets[tables.first_edge[nodes] + np.arange(pattern.exits)[:, None]]
        return picks, self._scores_at(targets)[0]

    def _outcomes_within(self, node: int, pattern: Pattern) -> Floats:
        """The outcomes at each slot of a node's scene."""
        edges = self._edges(node)
        ahead = self.tables.outcomes[:, self.tables.targets[edges]]
        ahead[-1] += self.tables.rounds[edges] * ahead[:-1].sum(axis=0)
        return self._back_up(node, pattern, ahead.T)

    def _back_up(self, node: int, pattern: Pattern, at_exits: Floats) -> Floats:
        """Carry each column of values from the exits of a node's scene back to all its slots."""
        picks = np.repeat(self._picks(node)[:, None], at_exits.shape[1], axis=1)
        return pattern.back_up(at_exits, picks).slots

    def _scored_actions(
        self, position: Position, choice: Choice, known: Knowledge | None
    ) -> tuple[ScoredAction, ...]:
        side = self.game.side_of[choice.seat]
        if isinstance(position.question, Plans):
            return self._scored_plans(position, choice, known.plans if known else {})
        scores = {action: self._score_of(position, action, side) for action in choice.actions}
        best = self.best_action(position) if self.policies[side].picks == "best" else None
        return ranked(scores, best)

    def _scored_plans(
        self, position: Position, choice: Choice, sealed: Mapping[int, Action]
    ) -> tuple[ScoredAction, ...]:
        plans, seat = self.sealed_plans(position), choice.seat
        if self.policies[self.game.side_of[seat]].picks == "best":
            return mixed(plans.worth(seat, sealed, True), plans.mix(seat, sealed))
        # A style considers one plan, but all are scored.
        choices = [choice if one.seat == seat else one for one in plans.choices]
        shape = [len(one.actions) for one in choices]
        scores = self._scores_at(self._nodes_after(position.state, choices)).reshape(-1, *shape)
        return ranked(plans._replace(choices=choices, scores=scores).worth(seat, sealed, False))

    def _score_of(self, position: Position, action: Action, side: int) -> float:
        return self.score(advance(self.game, position, action, ignore), side)

    def _locate(self, position: Position) -> tuple[int, ScenePattern | None]:
        """The position's node, and its scene if the position lies further in than the node."""
        state, question, scene, inner = position
        if isinstance(question, Over):
            return (*self.game.sides, None).index(question.winner), None
        if scene is None or inner == scene.start:
            return self._node(state), None
        if (root := self.find_node(MidScene(state, inner))) is not None:
            return root, None
        return self._node(state), self.scenes.pattern_of(scene, scene.start)

    def find(self, state: Hashable) -> int | None:
        return self.find_node(self.merge(state) if self.merge else state)

    def _node(self, state: Hashable) -> int:
        if (node := self.find(state)) is None:
            raise NotReachedError(state)
        return node

    def _slots_next(self, position: Position, scene: ScenePattern) -> Distribution:
        assert position.scene is not None
        distribution = self.scenes.distribution(position.scene, position.inner)
        if not distribution.keys() <= scene.slot_of.keys():
            raise NotReachedError(position.inner)
        return {scene.slot_of[part]: chance for part, chance in distribution.items()}

    def _edges(self, node: int) -> slice:
        return slice(*self.tables.first_edge[node : node + 2])

    def _picks(self, node: int) -> Picks:
        return self.tables.picks[slice(*self.tables.first_pick[node : node + 2])]


def scores_from(game: AnyGame, outcomes: Floats) -> Floats:
    """Turn one or more columns of `SolutionTables.outcomes` into a score for each side."""
    wins, worths = outcomes[:-2], list(map(game.no_winner_worth, range(len(game.sides))))
    return np.asarray(wins + np.multiply.outer(worths, 1 - wins.sum(axis=0)))


def odds_from(
    game: AnyGame,
    policies: Sequence[Policy],
    outcomes: Floats,
    error: float,
    rounds: int,
    choice: Choice | None,
    actions: tuple[ScoredAction, ...],
) -> Odds:
    *wins, draw, length = outcomes.tolist()
    ends = sum(wins) + draw
    return Odds(
        method="exact",
        win={side: _chance(win) for side, win in zip(game.sides, wins, strict=True)},
        no_winner=_chance(1 - sum(wins)),
        rounds=rounds + length / ends if ends > 0 else None,
        error=error,
        policies=names_by_side(game, policies),
        chooser=game.names[choice.seat] if choice and actions else None,
        actions=actions,
    )


def _chance(value: float) -> float:
    """Clip a chance, and restore a certainty that rounding has left a few units short."""
    if abs(value - round(value)) < 1e-14:
        return float(round(value))
    return min(max(value, 0.0), 1.0)


def refuse_policies(game: AnyGame, policies: Sequence[Policy]) -> None:
    """Raise `UnsolvableError` if no fight between these policies has a solution."""
    if any(policy.picks == "fast" for policy in policies):
        raise UnsolvableError("the fast policy can only be sampled")
    if len(game.sides) > 2 and (thinkers := sum(policy.picks == "best" for policy in policies)):
        raise UnsolvableError(NO_BEST_PLAY if thinkers > 1 else "the solver takes only two sides")


def solve(
    game: AnyGame,
    policies: Sequence[Policy],
    roots: Sequence[Position],
    budget: SolverBudget,
    scenes: SceneLibrary | None = None,
) -> Solution:
    """Solve all that can follow `roots`, or raise `UnsolvableError`.

    A side whose policy is `best` makes the best reply to the other side's policy.
    """
    refuse_policies(game, policies)
    scenes = scenes or SceneLibrary(game, policies, budget)
    graph = _walk(game, policies, roots, scenes, budget)
    tables = solve_graph(graph, game.no_winner_worth(0), budget)
    return Solution(game, policies, graph.find_node, tables, scenes, graph)


@within_memory()
def _walk(
    game: Any,
    policies: Sequence[Policy],
    roots: Sequence[Position],
    scenes: SceneLibrary,
    budget: SolverBudget,
) -> Graph:
    """Walk the fight as machine code if that can be done, and otherwise in Python."""
    try:
        # Machine code begins a scene from its start, from where a style may never reach a root.
        astray = any(one.is_mid_scene for one in roots) and any(one.narrow for one in policies)
        if not astray and (styles := compiled_styles(game, policies)) is not None:
            from tiltyard.solver.compiled import compiled_walk

            with suppress(NotCompiledError):
                return compiled_walk(
                    game, policies, styles, [one.state for one in roots], scenes, budget
                )
        budget.start_in_python()
        return walk(game, policies, roots, scenes, budget)
    except EndlessStepError:
        raise UnsolvableError(ENDLESS_STEP) from None
