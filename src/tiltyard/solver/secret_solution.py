"""A solved fight with secrets. It answers from what the asker knows, and never from the truth."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import cache, lru_cache

import numpy as np

from tiltyard.engine.errors import EndlessStepError
from tiltyard.engine.events import RoundCounter, ignore
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, Over, Question, choices_in
from tiltyard.engine.view import Knowledge, Past
from tiltyard.fight.recall import Throw
from tiltyard.fight.state import past_forced_choices
from tiltyard.solver.budget import (
    ENDLESS_STEP,
    TOO_MANY_COURSES,
    SolverBudget,
    UnsolvableError,
    within_memory,
)
from tiltyard.solver.graph import Ints
from tiltyard.solver.patterns import Floats, Mask
from tiltyard.solver.policy import Policy
from tiltyard.solver.results import Odds, ScoredAction, asked_of, mixed, ranked
from tiltyard.solver.sealed import SealedPlans
from tiltyard.solver.sequence_form import TreePlay, best_play
from tiltyard.solver.solution import NotReachedError, odds_from, refuse_policies, scores_from
from tiltyard.solver.tree import Tree
from tiltyard.solver.values import WIDEST_ERROR, SolutionTables

_INFERRED = (
    "What is hidden is inferred from the moves so far, as if they were those of the policies shown."
)


class SecretSolution:
    """It is always solved from the opening, since what a bluff is worth depends on the past."""

    @within_memory()
    def __init__(
        self,
        game: AnyGame,
        policies: Sequence[Policy],
        budget: SolverBudget,
        play: TreePlay | None = None,
    ) -> None:
        """`play` is what an earlier solution of this very fight found."""
        self.game, self.policies = game, policies
        refuse_policies(game, policies)
        budget.start_in_python()
        try:
            self._tree = tree = Tree(game, policies, budget)
        except EndlessStepError:
            raise UnsolvableError(ENDLESS_STEP) from None
        self.play = play or best_play(tree)
        if not self.play.error <= WIDEST_ERROR:
            raise UnsolvableError(TOO_MANY_COURSES)
        self._endings = len(game.sides) + 1
        self.tables = self._tabulated()
        self._by_view = cache(self._spots_by_view)
        self._nodes_after = lru_cache(16)(self._follow)

    def reaches(self, position: Position, known: Knowledge | None = None) -> bool:
        if isinstance(position.question, Over):
            return True
        viewers = (Knowledge(frozenset([seat])) for seat in range(len(self.game.names)))
        trying = [known] if known else [None, *viewers]
        return any(len(self._nodes(position, one)) for one in trying)

    def score(self, position: Position, side: int, known: Knowledge | None = None) -> float:
        return float(scores_from(self.game, self._outcomes(position, known))[side].clip(0, 1))

    def strategy(
        self, position: Position, seat: int, known: Knowledge | None = None
    ) -> Mapping[Action, float]:
        choice, known = asked_of(position, seat, None), known or Knowledge(frozenset([seat]))
        assert choice
        # After a game master's correction, a bot still knows how the fight looks.
        plans = self._plans(position, choice, known) or self._plans(
            position, choice, known._replace(past=None)
        )
        if plans is None:
            return dict.fromkeys(choice.actions, 1 / len(choice.actions))
        return plans.mix(seat, known.plans)

    def best_action(self, position: Position) -> Action:
        """The action that the chooser is likeliest to take."""
        assert isinstance(position.question, Choice)
        mix = self.strategy(position, position.question.seat)
        return max(mix, key=mix.__getitem__)

    def odds(
        self,
        position: Position,
        rounds: int,
        seat: int | None = None,
        known: Knowledge | None = None,
    ) -> Odds:
        rounds += self.forced_rounds(position)
        position = past_forced_choices(self.game, position, ignore)
        choice = asked_of(position, seat, known)
        if choice and known is None:
            known = Knowledge(frozenset([choice.seat]))
        actions = self._scored_actions(position, choice, known) if choice and known else ()
        outcomes, error = self._outcomes(position, known), self.play.error
        found = odds_from(self.game, self.policies, outcomes, error, rounds, choice, actions)
        return replace(found, note=_INFERRED * (len(self._nodes(position, known)) > 1))

    def rooted_at(
        self, position: Position, known: Knowledge | None = None
    ) -> tuple[SolutionTables, int]:
        """The tables, with a new node that leads to each place where the fight may stand."""
        nodes, beliefs = self._beliefs(position, known)
        rounds = np.full(len(nodes), self.forced_rounds(position))
        return self.tables.with_node(nodes, rounds, beliefs, self._outcomes(position, known))

    def forced_rounds(self, position: Position) -> int:
        """Count the rounds that begin before the next real question, which is the next node."""
        counter = RoundCounter()
        past_forced_choices(self.game, position, counter.tell)
        return counter.rounds

    def start_node(self, position: Position) -> int:
        """The node of the opening."""
        (node,), _ = self._beliefs(position, None)
        return int(node)

    def courses(
        self, position: Position, known: Knowledge | None
    ) -> tuple[list[tuple[Position, Hashable, float]], float]:
        """List each answer that may be given from here on, with its position and its chance.

        Also give the mean number of decisions that matter.
        """
        tree, (nodes, beliefs) = self._tree, self._beliefs(position, known)
        met = np.bincount(nodes - self._endings, beliefs, len(tree.spot_of)).astype(float)
        for _, edges in tree.depths:
            targets, taken = (
                tree.targets[edges],
                met[tree.sources[edges]] * self.play.chances[edges],
            )
            met[targets[targets >= 0]] += taken[targets >= 0]
        steps = [(spot.position, step.answer) for spot in tree.spots for step in spot.steps]
        chances = np.bincount(tree.step_of, met[tree.sources] * self.play.chances)
        courses = [(*steps[n], float(chances[n])) for n in np.flatnonzero(chances)]
        return courses, float(met @ self.play.mattering)

    def question_at(self, node: int) -> Question:
        return self._tree.spots[int(self._tree.spot_of[node - self._endings])].position.question

    def as_good(self, node: int, side: int) -> Mask:
        """Mark a node's edges on which a side does as well as it can, for all that it knows."""
        return self.play.as_good[side][slice(*self.tables.first_edge[node : node + 2])]

    def _tabulated(self) -> SolutionTables:
        """Lay the tree out as a solved graph, in which the endings come first."""
        tree, endings, chances = self._tree, self._endings, self.play.chances
        targets, size = tree.targets + endings, len(tree.spot_of) + endings
        outcomes = np.eye(endings + 1, size)
        outcomes[-1] = 0
        for nodes, edges in reversed(tree.depths):
            ahead = outcomes[:, targets[edges]]
            ahead[-1] += tree.rounds[edges]
            outcomes[:, nodes.start + endings : nodes.stop + endings] = np.add.reduceat(
                ahead * chances[edges], tree.first_edge[nodes] - edges.start, axis=1
            )
        links = np.pad(tree.first_edge, (endings, 0)), targets, tree.rounds, chances
        no_picks = np.zeros(size + 1, np.intp), np.zeros(0, np.int16)
        return SolutionTables(
            *links, *no_picks, outcomes, np.array(self.play.error), np.array(False)
        )

    def _outcomes(self, position: Position, known: Knowledge | None) -> Floats:
        nodes, beliefs = self._beliefs(position, known)
        return np.asarray(self.tables.outcomes[:, nodes] @ beliefs)

    def _beliefs(self, position: Position, known: Knowledge | None) -> tuple[Ints, Floats]:
        """The nodes of `tables` at which the fight may stand, and the chance of each."""
        if isinstance(position.question, Over):
            return np.array([(*self.game.sides, None).index(position.question.winner)]), np.ones(1)
        if not len(nodes := self._nodes(position, known)):
            raise NotReachedError(position.state)
        nodes, beliefs = self._likeliest(nodes)
        return nodes + self._endings, beliefs

    def _likeliest(self, nodes: Ints) -> tuple[Ints, Floats]:
        slips, chances = self.play.reach
        nodes = nodes[slips[nodes] == slips[nodes].min()]
        return nodes, chances[nodes] / chances[nodes].sum()

    def _nodes(self, position: Position, known: Knowledge | None) -> Ints:
        """The nodes that fit what is known: each step of the past, or else the view alone."""
        tree = self._tree
        if known and known.past is not None:
            return self._nodes_after(known.past, known.seats)
        position = past_forced_choices(self.game, position, ignore)
        if _key(position) == _key(tree.spots[-1].position):
            return np.zeros(1, np.intp)
        choice = asked_of(position, None, None)
        seats = known.seats if known else frozenset([choice.seat] if choice else [])
        spots = self._by_view(seats).get(_key(tree.witness.view(position, seats)), [])
        return np.flatnonzero(np.isin(tree.spot_of, spots))

    def _follow(self, past: Past, seats: frozenset[int]) -> Ints:
        tree, nodes = self._tree, [0]
        for seen in past.steps:
            nodes = [one for node in nodes for one in self._after(node, seats, *seen)]
        places = ((node, tree.spots[tree.spot_of[node]].position) for node in nodes)
        return np.array(
            [node for node, at in places if tree.witness.fits(at, seats, past)], np.intp
        )

    def _after(
        self, node: int, seats: frozenset[int], sighting: Hashable, throw: Throw | None
    ) -> list[int]:
        tree, spot = self._tree, self._tree.spots[self._tree.spot_of[node]]
        targets = tree.targets[tree.first_edge[node] : tree.first_edge[node + 1]].tolist()
        return [
            targets[at]
            for at in (tree.steps_of(spot, throw) if throw else range(len(targets)))
            if targets[at] >= 0
            and tree.witness.step_seen_as(
                spot.position, spot.steps[at].answer, seats, sighting, throw
            )
        ]

    def _spots_by_view(self, seats: frozenset[int]) -> dict[Hashable, list[int]]:
        spots = defaultdict(list)
        for number, spot in enumerate(self._tree.spots):
            spots[_key(self._tree.witness.view(spot.position, seats))].append(number)
        return spots

    def _scored_actions(
        self, position: Position, choice: Choice, known: Knowledge
    ) -> tuple[ScoredAction, ...]:
        if (plans := self._plans(position, choice, known)) is None:
            return ()
        scores = plans.worth(choice.seat, known.plans, True)
        if self.policies[self.game.side_of[choice.seat]].picks != "best":
            return ranked(scores)
        return mixed(scores, plans.mix(choice.seat, known.plans))

    def _plans(self, position: Position, choice: Choice, known: Knowledge) -> SealedPlans | None:
        """A chooser's options, with those of friends who plan with it, over all that may be so."""
        tree, side_of = self._tree, self.game.side_of
        side = side_of[choice.seat]
        friends = [one for one in choices_in(position.question) if side_of[one.seat] == side]
        own = friends if self.policies[side].picks == "best" else [choice]
        own = [one for one in own if one is choice or len(one.actions) > 1]
        asked = {
            node: choices_in(tree.spots[tree.spot_of[node]].position.question)
            for node in self._nodes(position, known).tolist()
        }
        fitting = [node for node, its in asked.items() if all(one in its for one in own)]
        if not fitting:
            return None
        chances = scores = np.zeros(())
        for node, belief in zip(*self._likeliest(np.array(fitting)), strict=True):
            shape = [len(one.actions) for one in asked[node]]
            kept = tuple(at for at, one in enumerate(asked[node]) if one in own)
            others = tuple(at for at in range(len(shape)) if at not in kept)
            edges = slice(*tree.first_edge[node : node + 2])
            joint = self.play.chances[edges].reshape(shape)
            ahead = scores_from(self.game, self.tables.outcomes[:, self.tables.targets[edges]])
            expected = joint.sum(axis=kept, keepdims=True) * ahead[side].reshape(shape)
            chances = chances + belief * joint.sum(axis=others)
            scores = scores + belief * expected.sum(axis=others)
        return SealedPlans(own, [0] * len(own), chances, scores[None])


def _key(position: Position) -> Hashable:
    return position.state, position.inner
