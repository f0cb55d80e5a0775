"""Solving a graph layer by layer, with a certificate for the result."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tiltyard.solver.budget import TOO_SLOW, SolverBudget, UnsolvableError, within_memory
from tiltyard.solver.chain import Chain
from tiltyard.solver.graph import Graph, Ints
from tiltyard.solver.layers import Layer, Mixes, Strategy, layers
from tiltyard.solver.mixing import CLOSE_ENOUGH, balanced, safest
from tiltyard.solver.patterns import Floats, Mask, Picks
from tiltyard.solver.strategy import (
    NOISE,
    best_reply,
    count_rounds_left,
    equilibrium,
    hidden_gain,
    quickest,
    unexploitable,
)

_USUAL_PASSES, _DECISIONS_IN_A_STEP = 8, 40
_EXPLOITABLE = 1e-10
WIDEST_ERROR = 5e-4
"""Any more could show in a percentage with one decimal, which would not be exact."""


class SolutionTables(NamedTuple):
    """A solved graph, as nothing but arrays."""

    first_edge: Ints
    targets: Ints
    rounds: Ints
    chances: Floats
    """The chance of each edge, under the policies."""
    first_pick: Ints
    picks: Picks
    """Node n's decisions start at `first_pick[n]`."""
    outcomes: Floats
    """A column for each node: the chance of each ending, then the sum of chance times rounds."""
    error: Floats
    """One number, which bounds the error of every score."""
    slow: Mask
    """One flag: whether it has a loop that is too slow for an ordinary linear solve."""

    def with_node(
        self, targets: Ints, rounds: Ints, chances: Floats, outcomes: Floats
    ) -> tuple["SolutionTables", int]:
        """The tables with one more node, which has these edges, and that node's number."""
        return self._replace(
            first_edge=np.append(self.first_edge, len(self.targets) + len(targets)),
            targets=np.append(self.targets, targets),
            rounds=np.append(self.rounds, rounds),
            chances=np.append(self.chances, chances),
            outcomes=np.column_stack([self.outcomes, outcomes]),
        ), len(self.first_edge) - 1


@within_memory()
def solve_graph(graph: Graph, no_winner_worth: float, budget: SolverBudget) -> SolutionTables:
    """Solve a graph in which at most two sides decide. `no_winner_worth` is the first side's."""
    size, endings = len(graph.pattern_of), graph.endings
    decisions = np.array([pattern.decisions for pattern in graph.patterns])
    first_pick = np.concatenate([[0], np.cumsum(decisions[graph.pattern_of])])
    picks = np.zeros(first_pick[-1], np.int16)
    chances = np.zeros(len(graph.targets))
    outcomes = np.eye(endings + 1, size)
    outcomes[-1] = 0
    deciders = {int(side) for pattern in graph.patterns for side in set(pattern.sides)}
    if any(pattern.contest is not None for pattern in graph.patterns):
        deciders = {0, 1}
    play = _BestPlay(size, [1 - no_winner_worth, -no_winner_worth], deciders)
    steps, endless, stalls, slow = np.zeros(size), np.zeros(size), False, False
    forecast = _Forecast(graph)
    for layer in layers(graph):
        budget.spend(0)
        chain = play.settle(layer) if deciders else Chain(layer, layer.first_strategy())
        forecast.add(layer, budget)
        for row in outcomes[:-1]:
            chain.solve(row)
        chain.solve(outcomes[-1], layer.rounds * sum(row[layer.targets] for row in outcomes[:-1]))
        chain.solve(steps, np.ones(len(layer.edges)))
        if chain.rounding is not None:
            slow = slow or NOISE * steps[layer.nodes].max() > WIDEST_ERROR
            # These steps do not round one by one, so they count only as far as the bound says.
            chain.solve(steps)
            steps[layer.nodes] += chain.rounding / NOISE
        if stalls := stalls or chain.stalls:
            chain.solve(endless, stalled=1.0)
        chances[layer.edges] = chain.chances
        for group, chosen in zip(layer.groups, chain.strategy, strict=True):
            picks[first_pick[group.nodes] + np.arange(len(chosen))[:, None]] = chosen
    # Every decision on the way may hide a gain below the noise, and every step may round.
    deepest = max(len(pattern.levels) for pattern in graph.patterns)
    error = np.array(play.gap + play.doubt + NOISE * (1 + deepest) * (1 + abs(steps).max()))
    if not error <= WIDEST_ERROR:
        raise UnsolvableError(TOO_SLOW)
    # A long fight leaks chance by rounding, which would pass for a chance that it never ends.
    outcomes /= outcomes[:-1].sum(axis=0) + endless
    edges = graph.first_edge, graph.targets, graph.rounds, chances
    return SolutionTables(*edges, first_pick, picks, outcomes, error, np.array(slow))


class _Forecast:
    """Charges the budget early for scenes that are proving to take more passes than is usual.

    They do where a side cannot lose, since all its options then tie.
    """

    def __init__(self, graph: Graph) -> None:
        self._sizes = np.array([one.decisions * (one.decisions > 1) for one in graph.patterns])
        self._sizes = self._sizes[graph.pattern_of]
        self._total, self._done, self._work, self._charged = int(self._sizes.sum()), 0, 0, 0.0

    def add(self, layer: Layer, budget: SolverBudget) -> None:
        decisions = int(self._sizes[layer.nodes].sum())
        self._done, self._work = self._done + decisions, self._work + decisions * layer.passes
        if self._total / 50 < self._done < self._total / 2:
            extra = (self._work / self._done - _USUAL_PASSES) * self._total / _DECISIONS_IN_A_STEP
            budget.spend(max(extra - self._charged, 0))
            self._charged = max(extra, self._charged)


class _BestPlay:
    """Finds best play a layer at a time, and the widest `gap` in its certificate."""

    def __init__(self, size: int, wins: Sequence[float], deciders: set[int]) -> None:
        self._values = np.zeros(size)
        self._values[: len(wins)] = wins
        self._rounds_left = np.zeros(size)
        # What each side's strategy guarantees against any reply. The truth lies between.
        # Where one side alone decides, its best reply is the solution itself.
        self._floor = self._values if deciders == {1} else self._values.copy()
        self._ceiling = self._values if deciders == {0} else self._values.copy()
        self.gap = 0.0
        self.doubt = 0.0
        """How far rounding may have moved the best replies to mixed plans."""

    def settle(self, layer: Layer) -> Chain:
        if layer.contests:
            return self._settle_plans(layer)
        chain = quickest(equilibrium(layer, self._values), self._rounds_left)
        gap = self._certify(chain)
        if gap > self.gap + _EXPLOITABLE:
            chain = unexploitable(chain, self._values)
            count_rounds_left(chain, self._rounds_left)
            gap = self._certify(chain)
        self.gap = max(self.gap, gap)
        return chain

    def _settle_plans(self, layer: Layer) -> Chain:
        try:
            mixes, chain = balanced(layer, self._values, self._rounds_left)
            if layer.groups:
                chain = quickest(best_reply(chain, self._values, (1, 0)), self._rounds_left)
            gap, doubt = self._certify_plans(layer, mixes, chain.strategy)
        except UnsolvableError:
            # The quick way has strayed to mixes that all but never end the fight.
            mixes, gap, doubt = list(map(layer.even_mixes, (0, 1))), 1.0, 1.0
        if gap + doubt > (enough := self.gap + CLOSE_ENOUGH):
            mixes = safest(layer, mixes, (self._floor, self._ceiling), self._rounds_left, enough)
            chain = Chain(layer.mixed(mixes), self._picks_to_suit(layer, mixes))
            chain.solve(self._values)
            count_rounds_left(chain, self._rounds_left)
            gap, doubt = self._certify_plans(layer, mixes, chain.strategy)
        self.gap, self.doubt = max(self.gap, gap), self.doubt + doubt
        return chain

    def _picks_to_suit(self, layer: Layer, mixes: Sequence[Mixes]) -> Strategy:
        """Give each side the picks that guarantee most along with its mixes."""
        start = layer.first_strategy()
        first, second = (
            best_reply(_facing(layer, side, mixes, start), bound, (1 - side, side)).chain.strategy
            for side, bound in enumerate((self._floor, self._ceiling))
        )
        return tuple(
            np.where(group.pattern.sides[:, None] == 0, *picks)
            for group, *picks in zip(layer.groups, first, second, strict=False)
        )

    def _certify_plans(
        self, layer: Layer, mixes: Sequence[Mixes], picks: Strategy
    ) -> tuple[float, float]:
        doubt = 0.0
        for side, bound in enumerate((self._floor, self._ceiling)):
            reply = best_reply(_facing(layer, side, mixes, picks), bound, [1 - side])
            # A reply may draw the fight out for far longer than best play does.
            steps = np.zeros(len(bound))
            reply.chain.solve(steps, np.ones(len(layer.edges)))
            doubt += NOISE * abs(steps[layer.nodes]).max() + hidden_gain(reply, bound)
        return float(abs(self._ceiling[layer.nodes] - self._floor[layer.nodes]).max()), doubt

    def _certify(self, chain: Chain) -> float:
        for side, bound in enumerate((self._ceiling, self._floor)):
            if bound is self._values:
                continue
            if side in chain.layer.deciders:
                best_reply(chain, bound, sides=[side])
            else:
                chain.solve(bound)
        nodes = chain.layer.nodes
        return float(abs(self._ceiling[nodes] - self._floor[nodes]).max())


def _facing(layer: Layer, side: int, mixes: Sequence[Mixes], picks: Strategy) -> Chain:
    """The chain in which one side keeps to its mixes, and the other makes its likeliest plans."""
    likeliest = (mix.argmax(axis=1).astype(np.int16)[None] for mix in mixes[1 - side])
    return Chain(layer.facing(side, mixes[side]), (*picks, *likeliest))
