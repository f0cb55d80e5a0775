"""A fight under best play, as a chain through which chance flows. All that it gives is exact."""

from collections import defaultdict
from collections.abc import Callable

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import breadth_first_order

from tiltyard.analysis.answer import Solved
from tiltyard.analysis.query import Query
from tiltyard.analysis.study.measures import (
    COMEBACK_DEPTHS,
    LEVEL,
    MOST_LEAD_CHANGES,
    Measure,
    Progression,
)
from tiltyard.solver.graph import Graph
from tiltyard.solver.patterns import Floats, Mask
from tiltyard.solver.secret_solution import SecretSolution
from tiltyard.solver.solution import Solution
from tiltyard.solver.visits import visits

_MOST_ROUNDS = 2000
_TAIL = 1e-6
"""Rounds are followed until no more than this chance of an ending is left."""


class BestPlayChain:
    """The nodes that best play reaches, and the chance that flows along the edges between them.

    A solution in the open must have its graph, and no `slow` loop, in which the flow would be lost
    in rounding. Arrays of chance go by place in `nodes`, where the start is first.
    """

    def __init__(self, query: Query, solution: Solved) -> None:
        self.solution, self.game, self.endings = solution, solution.game, len(query.game.sides) + 1
        self.odds, self.rounds_begun = solution.odds(query.position, query.rounds), query.rounds
        self.start, tables = solution.start_node(query.position), solution.tables
        if isinstance(solution, SecretSolution):
            self.rounds_begun += solution.forced_rounds(query.position)
        first, second = tables.outcomes[:2]
        self.scores: Floats = first + self.game.no_winner_worth(0) * (1 - first - second)
        """The first side's score at each node of the graph."""
        self.ends: Floats = tables.outcomes[:-1].sum(axis=0)
        """The chance that the fight ends, from each node of the graph."""
        size = len(self.scores)
        sources = np.repeat(np.arange(size), np.diff(tables.first_edge))
        taken = tables.chances > 0
        links = csr_array(
            (tables.chances[taken], (sources[taken], tables.targets[taken])), shape=(size, size)
        )
        self.nodes = breadth_first_order(links, self.start, return_predecessors=False)
        place = np.full(size, -1)
        place[self.nodes] = np.arange(len(self.nodes))
        # The edges within a stall are left out, since chance would circle there for ever.
        taken &= (place[sources] >= 0) & (self.ends[sources] > 0)
        self.sources, self.targets = place[sources[taken]], place[tables.targets[taken]]
        self.chances, self.rounds = tables.chances[taken], tables.rounds[taken]
        self.at_start: Floats = (self.nodes == self.start).astype(float)

    @property
    def in_the_open(self) -> tuple[Solution, Graph]:
        """The solution and its graph, for a fight without secrets."""
        assert isinstance(self.solution, Solution)
        assert self.solution.graph
        return self.solution, self.solution.graph

    def visits(self, stops: Mask) -> Callable[[Floats], Floats]:
        """Make a function from the chance that enters each node to its visits, short of `stops`."""
        steps = self.sources[~stops], self.targets[~stops], self.chances[~stops]
        return visits(len(self.nodes), *steps)

    def across(self, visits: Floats, edges: Mask) -> Floats:
        """What arrives at each node along these edges."""
        moving = visits[self.sources[edges]] * self.chances[edges]
        return np.bincount(self.targets[edges], moving, len(self.nodes)).astype(float)


def exact_course(chain: BestPlayChain) -> Progression:
    endless = 1 - float(chain.ends[chain.start])
    stalls = not chain.ends[chain.nodes].all()
    return Progression(
        _endings_by_round(chain),
        Measure(max(endless, 0.0) if stalls else 0.0),
        {depth: Measure(_comeback(chain, depth)) for depth in COMEBACK_DEPTHS},
        [Measure(chance) for chance in _lead_changes(chain)],
    )


def _endings_by_round(chain: BestPlayChain) -> list[tuple[float, ...]]:
    within_round = chain.visits(chain.rounds > 0)
    strides = {int(n): chain.rounds == n for n in np.unique(chain.rounds) if n}
    at_ending = chain.nodes == np.arange(chain.endings)[:, None]
    ends = chain.ends[chain.nodes]
    waiting: dict[int, Floats] = defaultdict(lambda: np.zeros(len(chain.nodes)))
    waiting[chain.rounds_begun] = chain.at_start
    endings = []
    for number in range(_MOST_ROUNDS + 1):
        visits = within_round(waiting.pop(number, np.zeros(len(chain.nodes))))
        endings.append(tuple(float(visits[places].sum()) for places in at_ending))
        for stride, edges in strides.items():
            waiting[number + stride] += chain.across(visits, edges)
        if sum((later * ends).sum() for later in waiting.values()) <= _TAIL * ends[0]:
            break
    return endings


def _comeback(chain: BestPlayChain, depth: float) -> float:
    total = 0.0
    scores = chain.scores[chain.nodes]
    for side, its_scores in enumerate((scores, 1 - scores)):
        behind, wins = its_scores < depth - LEVEL, chain.solution.tables.outcomes[side, chain.nodes]
        if behind[0]:
            total += wins[0]
        else:
            falls = (chain.rounds > 0) & behind[chain.targets]
            total += (chain.across(chain.visits(falls)(chain.at_start), falls) * wins).sum()
    return float(total)


def _lead_changes(chain: BestPlayChain) -> list[float]:
    """The chance of each number of changes of lead, as rounds begin. A level score is none."""
    scores = chain.scores[chain.nodes]
    ahead = (scores > 0.5 + LEVEL, scores < 0.5 - LEVEL)
    takes_lead = [(chain.rounds > 0) & its[chain.targets] for its in ahead]
    if ahead[0][0] or ahead[1][0]:
        leading = [chain.at_start * its for its in ahead]
    else:
        level = chain.visits(takes_lead[0] | takes_lead[1])(chain.at_start)
        leading = [chain.across(level, edges) for edges in takes_lead]
    until_lead_of = [chain.visits(edges) for edges in takes_lead]
    at_least = [1.0]
    for _ in range(MOST_LEAD_CHANGES):
        leading = [
            chain.across(until_lead_of[side](leading[1 - side]), takes_lead[side])
            for side in (0, 1)
        ]
        at_least.append(float(sum(map(np.sum, leading))))
    return [max(now - more, 0.0) for now, more in zip(at_least, [*at_least[1:], 0], strict=True)]
