"""The search bot as a critic: what a position is worth, and what a move gave away."""

from collections.abc import Hashable
from functools import lru_cache
from random import Random

from tiltyard.analysis.search.budget import Budget
from tiltyard.analysis.search.plans import Round
from tiltyard.analysis.search.playouts import final_score
from tiltyard.analysis.search.searcher import Searcher, _deepen
from tiltyard.engine.game import AnyGame
from tiltyard.engine.position import Position
from tiltyard.engine.prompts import Action, Choice, Over, Plans, Roll

_RIVAL_PLANS = 4
"""How many of the bot's own plans a player's is held against."""


class Appraiser(Searcher):
    def __init__(self, game: AnyGame, budget: Budget) -> None:
        super().__init__(game, budget)
        self._round = lru_cache(maxsize=4)(self._make_round)

    def score(self, position: Position, side: int) -> float:
        """A side's estimated score, whatever the position asks."""
        state, question, scene, inner = position
        if isinstance(question, Over):
            return final_score(self.game, question, side)
        if scene:
            graph = self._graph(scene.rules, scene.start)
            graph = graph if inner in graph else self._graph(scene.rules, inner)
            return self._scene(state, graph, scene.cast, side)[graph.place(inner)]
        if isinstance(question, Plans):
            return self._round(state).value(self._plans(state)[0], side)
        if isinstance(question, Roll):
            return self._expected(state, {r: float(p) for r, p in question.dice.outcomes}, side)
        own = self.game.side_of[question.seat] == side
        if own or len(self.game.sides) == 2:
            best = max(self.scores(position, question.seat, Random(0)).values())
            return best if own else 1 - best
        return self._expected(state, dict(self.strategy(position, question.seat)), side)

    def compared(self, position: Position, seat: int, played: Action) -> dict[Action, float]:
        """The seat's score for what it played, and for what it might have played instead."""
        if position.scene or isinstance(position.question, Choice):
            return self.scores(position, seat, Random(0))
        # Scoring every legal plan of every seat would take minutes in a crowd.
        index, _ = self._choice_of(position, seat)
        mixes, _ = self._plans(position.state)
        rivals = sorted(mixes[index], key=mixes[index].__getitem__, reverse=True)[:_RIVAL_PLANS]
        return self._round(position.state).scores(index, [*rivals, played], mixes)

    def _expected(self, state: Hashable, answers: dict[Hashable, float], side: int) -> float:
        tree = self._tree(state)

        def look(depth: int) -> float:
            return sum(p * tree.score(tree.root, one, depth, side) for one, p in answers.items())

        return _deepen(tree, look)[0]

    def _make_round(self, state: Hashable) -> Round:
        mixes, depth = self._plans(state)
        tree = self._tree(state, len(mixes))
        assert isinstance(tree.root.prompt, Plans)
        return tree.round(tree.root, tree.planners(tree.root, tree.root.prompt), depth)
