"""A graph cut into layers, each of which leads only to itself and to those before it."""

from collections.abc import Iterator, Sequence
from copy import copy
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from tiltyard.solver.graph import Graph, Ints
from tiltyard.solver.patterns import Backup, Floats, Mask, Pattern, Picks, Preference, Reply

_FEW_NODES = 3000
_SELDOM = 0.001
_MOST_DECISIONS_IN_A_GROUP = 200_000
"""Keeps a backup's working arrays small enough for the processor's cache."""


class NodeGroup(NamedTuple):
    """Nodes of one pattern, in which somebody decides."""

    pattern: Pattern
    nodes: Ints
    places: Ints
    """The index of each of its nodes in the layer."""
    targets: Ints
    """Where each edge leads, by exit and node. `rounds` has the same layout."""
    rounds: Ints
    edges: slice
    """Where its edges lie among the layer's."""


class Contest(NamedTuple):
    """Nodes of one pattern, in which both sides seal plans."""

    group: NodeGroup
    cells: Ints
    """The exit, by the first side's plans and the second's."""

    @property
    def places(self) -> Ints:
        return self.group.places

    def cells_for(self, side: int) -> Ints:
        return self.cells.T if side else self.cells

    def matrices(self, side: int) -> tuple[Ints, Ints]:
        """Give the targets and the rounds by node, a side's plans and the other side's."""
        cells = self.cells_for(side)
        return self.group.targets.T[:, cells], self.group.rounds.T[:, cells]


Mixes = Sequence[Floats]
"""The chance of each of one side's plans throughout a layer, by contest, node and plan."""

Strategy = tuple[Picks, ...]
"""Everybody's picks throughout a layer, by group."""

OptionMasks = Sequence[Sequence[Mask]]
"""Some of a layer's options, by group."""


class Layer:
    def __init__(self, graph: Graph, nodes: Ints, depth: Ints, place: Ints) -> None:
        """`nodes` are sorted by pattern, and `place` is each node's index in its own layer."""
        # NumPy widens a narrow index each time that it is used.
        self.nodes = nodes = nodes.astype(np.intp)
        self._graph_size = len(depth)
        self.groups: list[NodeGroup] = []
        self.contests: list[Contest] = []
        self.passes = 0
        """How many times its decisions have been gone through."""
        self.sealing: Mask = np.zeros(len(nodes), bool)
        """The nodes at which plans are sealed."""
        edges, sources, chances, count = [], [], [], 0
        for pattern, members in _by_pattern(graph, nodes):
            exits = graph.first_edge[members] + np.arange(pattern.exits)[:, None]
            span, count = slice(count, count + exits.size), count + exits.size
            if pattern.decisions or pattern.contest is not None:
                targets, rounds = graph.targets.take(exits), graph.rounds.take(exits)
                group = NodeGroup(pattern, members, place[members], targets, rounds, span)
                if pattern.contest is None:
                    self.groups.append(group)
                else:
                    self.contests.append(Contest(group, pattern.contest))
            self.sealing[place[members]] = pattern.is_plans
            edges.append(exits.ravel())
            sources.append(np.tile(place[members], pattern.exits))
            chances.append(np.repeat(pattern.entry[: pattern.exits], len(members)))
        self.edges, self.sources = np.concatenate(edges), np.concatenate(sources, dtype=np.intp)
        self._roll_chances: Floats = np.concatenate(chances)
        self.targets = graph.targets[self.edges].astype(np.intp)
        self.rounds = graph.rounds[self.edges]
        self.inside: Mask = depth[self.targets] == depth[nodes[0]]
        self.target_places = np.where(self.inside, place[self.targets], np.intp(len(nodes)))
        """One place beyond the last stands for all that lies outside the layer."""
        self.exits = np.flatnonzero(~self.inside)
        """The edges that leave the layer."""
        self.exit_ends = self.sources[self.exits], self.targets[self.exits]
        self.has_loops = bool(self.inside.any())
        self.deciders = {int(side) for group in self.groups for side in set(group.pattern.sides)}

    @cached_property
    def by_target(self) -> Ints:
        """The edges, in order of where they lead."""
        return np.argsort(self.target_places)

    @property
    def has_only_choices(self) -> bool:
        """Whether every decision is a plain choice, and none is a scene or a sealed plan."""
        return all(group.pattern.is_choice for group in self.groups) and not self.contests

    @cached_property
    def rolls(self) -> tuple[Ints, Any]:
        """The nodes that are left to chance, and a sparse row of chances for each, by target."""
        from scipy.sparse import csr_array

        edges = np.flatnonzero(self._roll_chances)
        places, rows = np.unique(self.sources[edges], return_inverse=True)
        steps = self._roll_chances[edges], (rows, self.targets[edges])
        return self.nodes[places], csr_array(steps, (len(places), self._graph_size))

    @property
    def may_be_slow(self) -> bool:
        """Whether some picks might make a loop that ends, but only after very many steps.

        That takes dice which seldom lead out of the layer.
        """
        if not self.has_only_choices:
            return True
        leaving = np.bincount(self.sources, self._roll_chances * ~self.inside)
        rolls = np.bincount(self.sources, self._roll_chances > 0) > 1
        return bool((leaving[rolls] < _SELDOM).any())

    def first_strategy(self) -> Strategy:
        return tuple(
            np.zeros((group.pattern.decisions, len(group.nodes)), np.int16) for group in self.groups
        )

    def even_mixes(self, side: int) -> Mixes:
        shapes = ((len(one.places), one.cells.shape[side]) for one in self.contests)
        return [np.full(shape, 1 / shape[1]) for shape in shapes]

    def mixed(self, mixes: Sequence[Mixes], discount: float = 0.0) -> "Layer":
        """The layer with both sides' plans left to chance, and a `discount` on what follows."""
        layer = copy(self)
        layer._roll_chances = self._roll_chances.copy()
        for (group, cells), first, second in zip(self.contests, *mixes, strict=True):
            chances = layer._roll_chances[group.edges].reshape(cells.size, -1)
            chances[cells] = (1 - discount) * first.T[:, None] * second.T
        return layer

    def facing(self, side: int, mixes: Mixes) -> "Layer":
        """The layer in which one side keeps to its mixes, and the other chooses in reply.

        Its groups are this layer's, and then one for each contest.
        """
        layer, other = copy(self), 1 - side
        layer.deciders = self.deciders | {other}
        layer.groups = self.groups + [
            contest.group._replace(pattern=Reply(other, contest.cells_for(other), mix))
            for contest, mix in zip(self.contests, mixes, strict=True)
        ]
        return layer

    def chances(self, strategy: Strategy) -> Floats:
        """The chance of each edge under a strategy."""
        chances = self._roll_chances.copy()
        for group, picks in zip(self.groups, strategy, strict=True):
            chances[group.edges] = group.pattern.exit_chances(picks).ravel()
        return chances

    def back_up(
        self,
        values: Floats,
        strategy: Strategy,
        preference: Preference,
        allowed: OptionMasks | None = None,
        count_rounds: bool = False,
    ) -> Iterator[Backup]:
        """Carry `values` one step back, a group at a time."""
        self.passes += 1
        for index, (group, picks) in enumerate(zip(self.groups, strategy, strict=True)):
            ahead = values.take(group.targets)
            if count_rounds:
                ahead += group.rounds
            yield group.pattern.back_up(
                ahead, picks, preference, None if allowed is None else allowed[index]
            )


def layers(graph: Graph) -> Iterator[Layer]:
    """Yield the strongly connected components, last first, with those of one depth together."""
    depth = _depths(graph)
    if len(depth) <= _FEW_NODES and any(pattern.decisions > 1 for pattern in graph.patterns):
        # A pass through a scene takes about as long for a few nodes as for all of them.
        depth = depth.clip(max=1)
    # NumPy sorts narrow numbers several times as fast.
    keys = depth * np.int64(len(graph.patterns)) + graph.pattern_of
    order = np.argsort(keys.astype(np.min_scalar_type(keys.max())), kind="stable").astype(np.int32)
    bounds = np.searchsorted(depth[order], np.arange(depth.max() + 2))
    place = np.empty_like(order)
    place[order] = np.arange(len(order)) - bounds[depth[order]]
    # Depth 0 holds the endings. A loop that leads to none would be there too, so it starts at 1.
    for start, stop in pairwise(bounds[1:]):
        if start < stop:
            yield Layer(graph, order[start:stop], depth, place)


def _depths(graph: Graph) -> Ints:
    component, led_from = _components(graph)
    count = led_from.shape[0]
    unplaced = np.bincount(led_from.indices, minlength=count)
    depth = np.zeros(count, np.int32)
    level, ready = 1, np.flatnonzero(unplaced == 0)
    while len(ready):
        depth[ready] = level
        earlier, links_placed = np.unique(led_from[ready].indices, return_counts=True)
        unplaced[earlier] -= links_placed
        level, ready = level + 1, earlier[unplaced[earlier] == 0]
    by_node = depth[component]
    by_node[: graph.endings] = 0
    return by_node


def _components(graph: Graph) -> tuple[Ints, Any]:
    """Each node's component, and a sparse row for each component of those that lead to it."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    size, edges = len(graph.pattern_of), len(graph.targets)
    # With `first_edge` as wide as it is, SciPy would widen a copy of every target to match.
    starts = graph.first_edge.astype(np.int32)
    links = csr_array((np.ones(edges, bool), graph.targets, starts), (size, size), copy=True)
    links.sum_duplicates()
    count, component = connected_components(links, connection="strong")
    tails, heads = np.repeat(component, np.diff(links.indptr)), component.take(links.indices)
    del links
    between = tails != heads
    crossings = heads[between], tails[between]
    return component, csr_array((np.ones(between.sum(), bool), crossings), (count, count))


def _by_pattern(graph: Graph, nodes: Ints) -> Iterator[tuple[Pattern, Ints]]:
    for members in np.split(nodes, np.flatnonzero(np.diff(graph.pattern_of[nodes])) + 1):
        pattern = graph.patterns[graph.pattern_of[members[0]]]
        most = max(_MOST_DECISIONS_IN_A_GROUP // max(pattern.decisions, 1), 1)
        for start in range(0, len(members), most):
            yield pattern, members[start : start + most]
