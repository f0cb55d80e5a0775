"""A layer under one strategy: a Markov chain, solved directly and not by iteration.

SciPy is imported late: it takes longer than a small solve, and a cached or refused one needs none.
"""

from typing import Any

import numpy as np

from tiltyard.solver.budget import TOO_SLOW, UnsolvableError
from tiltyard.solver.core import Core, components
from tiltyard.solver.elimination import Elimination
from tiltyard.solver.layers import Layer, Strategy
from tiltyard.solver.patterns import Floats, Mask

_SLOW = 1e6
"""The mean steps in a loop beyond which an LU factorisation has lost too many digits."""


class Chain:
    def __init__(self, layer: Layer, strategy: Strategy, *, fixed: bool = False) -> None:
        """`fixed` promises that its values will not be used to look for better picks."""
        self.layer, self.strategy = layer, strategy
        self._fixed = fixed or not (layer.groups or layer.contests)
        self.chances = layer.chances(strategy)
        self._leaving = self.chances[layer.exits]
        self.rounding: float | None = None
        """A bound on each value's error, if the chain was solved by `Elimination`."""
        if layer.has_loops:
            self._factorise()

    def solve(self, values: Floats, cost: Floats | None = None, stalled: float = 0.0) -> None:
        """Fill in the layer's `values` from those beyond it, adding each edge's `cost`.

        Nodes from which the layer is never left get the value `stalled`.
        """
        layer = self.layer
        found = self._by_exits(values[layer.exit_ends[1]])
        if cost is not None:
            found += np.bincount(layer.sources, self.chances * cost, len(found))
        if layer.has_loops:
            found[self._stalled] = stalled
            found = self._core.totals(found, self._factors.solve)
        values[layer.nodes] = found

    def _by_exits(self, worth: Floats | float) -> Floats:
        """Give what each node gains by stepping straight out of the layer."""
        sources, size = self.layer.exit_ends[0], len(self.layer.nodes)
        return np.bincount(sources, self._leaving * worth, size).astype(float, copy=False)

    @property
    def stalls(self) -> bool:
        """Whether the layer has nodes from which it is never left."""
        return self.layer.has_loops and bool(self._stalled.any())

    def may_leave(self, nodes: Mask, through: Mask) -> Mask:
        """Find the `nodes` that can reach a node outside them, stepping only from `through`."""
        from scipy.sparse import csr_array
        from scipy.sparse.csgraph import breadth_first_order

        layer, outside = self.layer, len(nodes)
        taken = (self.chances > 0) & (nodes & through)[layer.sources]
        staying = taken & np.append(nodes, False)[layer.target_places]
        # A row for each node, of those that step to it, and a last row for all that step outside.
        inner = layer.by_target[staying[layer.by_target]]
        tails = np.concatenate([layer.sources[inner], layer.sources[taken & ~staying]])
        starts = np.cumsum(np.bincount(layer.target_places[inner] + 1, minlength=outside + 1))
        backwards = csr_array(
            (np.ones(len(tails)), tails, np.append(starts, len(tails))), shape=(outside + 1,) * 2
        )
        leaves = np.zeros(outside + 1, bool)
        leaves[breadth_first_order(backwards, outside, return_predecessors=False)] = True
        return leaves[:outside]

    def recurrent(self, chances: Floats) -> Mask:
        """Of the nodes that stall here, those that other `chances` come back to for ever."""
        layer, size = self.layer, len(self.layer.nodes)
        if not self.stalls:
            return np.zeros(size, bool)
        taken = (chances > 0) & self._stalled[layer.sources]
        tails, heads = layer.sources[taken], layer.target_places[taken]
        component = components(size + 1, tails, heads)
        is_left = np.zeros(size + 1, bool)
        is_left[component[tails][component[tails] != component[heads]]] = True
        return self._stalled & ~is_left[component[:size]]

    def _factorise(self) -> None:
        everywhere, leaving = np.ones(len(self.layer.nodes), bool), self._by_exits(1.0)
        self._stalled, core = ~everywhere, self._core_of(self.layer.inside)
        if core.may_stall(leaving):
            self._stalled = ~self.may_leave(everywhere, through=everywhere)
            core = self._core_of(self.layer.inside & ~self._stalled[self.layer.sources])
        self._core, self._factors = core, core.factors()
        # With decisions, a gain too small to see would be taken every time round a slow loop.
        is_slow = self._fixed and _is_slow(self._factors, len(core.nodes))
        if is_slow and (
            exact := Elimination.of(core.gathered(leaving + self._stalled), *core.steps)
        ):
            self._factors, self.rounding = exact, exact.rounding
        if self._factors is None:
            raise UnsolvableError(TOO_SLOW)

    def _core_of(self, edges: Mask) -> Core:
        layer, taken = self.layer, np.flatnonzero(edges & (self.chances > 0))
        steps = layer.sources[taken], layer.target_places[taken], self.chances[taken]
        return Core(layer.sealing, *steps)


def _is_slow(factors: Any, size: int) -> bool:
    return factors is None or not abs(factors.solve(np.ones(size))).max() < _SLOW
