"""The few nodes of a Markov chain that need a linear system. The rest are filled in afterwards.

Most nodes follow an action that is not taken, so nothing depends on them. Of the others, a choice
has at most one step onwards, and the steps that lead to it can pass straight through.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from tiltyard.solver.graph import Ints
from tiltyard.solver.patterns import Floats, Mask

SMALL_LOOP = 256
"""Where no component is larger, SuperLU's search for a good order costs more than it saves."""
_MOST_HUBS = 1500
"""So many can be left to the end of an elimination, even if each then leads to all the others."""


def components(size: int, tails: Ints, heads: Ints) -> Ints:
    """Number the strong components, so that no step leads to a higher number."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import connected_components

    links = csr_array((np.ones(len(tails)), (tails, heads)), (size, size))
    return np.asarray(connected_components(links, connection="strong")[1])


def factorised(size: int, tails: Ints, heads: Ints, chances: Floats, is_in_order: bool) -> Any:
    """LU-factorise I - P for some steps P. They are in order if that is nearly triangular."""
    from scipy.sparse import csc_array
    from scipy.sparse.linalg import splu

    diagonal = np.arange(size, dtype=np.int32)
    places = np.concatenate([diagonal, tails]), np.concatenate([diagonal, heads])
    system = csc_array((np.concatenate([np.ones(size), -chances]), places), shape=(size, size))
    order: dict[str, Any] = {"permc_spec": "NATURAL", "diag_pivot_thresh": 0} if is_in_order else {}
    # Supernodes only cost time in so sparse a system.
    return splu(system, relax=1, panel_size=1, **order)


class Core:
    def __init__(self, hubs: Mask, sources: Ints, targets: Ints, chances: Floats) -> None:
        """`hubs` marks, among all nodes, those of sealed plans, which may have very many steps."""
        from scipy.sparse import coo_array

        size = len(hubs)
        self._all_steps = coo_array((chances, (sources, targets)), (size, size))
        lone = np.bincount(sources, minlength=size) <= 1
        onward, weight = np.arange(size), np.zeros(size)
        onward[sources], weight[sources] = targets, chances
        # No two in a row are passed through, so that one step always lands in the core.
        self._passed = lone & ~(lone[onward] & (weight > 0))
        self._onward = np.where(self._passed, onward, np.arange(size))
        self._weight = np.where(self._passed, weight, 1.0)
        targets, chances = self._onward[targets], chances * self._weight[targets]
        in_core = np.zeros(size, bool)
        in_core[targets[chances > 0]] = in_core[0] = True
        kept = np.flatnonzero(in_core[sources] & (chances > 0))
        nodes, place = np.flatnonzero(in_core), np.cumsum(in_core) - 1
        tails, heads, chances = place[sources[kept]], place[targets[kept]], chances[kept]
        component = loops = components(len(nodes), tails, heads)
        if np.bincount(loops).max() > SMALL_LOOP and 0 < (hubs := hubs[nodes]).sum() <= _MOST_HUBS:
            # SuperLU orders long rows very badly. Few loops are left if those rows go last.
            loops = components(len(nodes), tails[~hubs[tails]], heads[~hubs[tails]])
            loops = np.where(hubs, loops.max() + hubs.cumsum(), loops)
        self._is_in_order = np.bincount(loops).max() <= SMALL_LOOP
        # Components are numbered last first, so in this order the system is nearly triangular.
        order = len(nodes) - 1 - np.argsort(loops[::-1], kind="stable")
        place[order] = np.arange(len(order))
        self.nodes, self._component = nodes[order], component[order].astype(np.intp)
        self.steps = place[tails], place[heads], chances

    def may_stall(self, leaving: Floats) -> bool:
        """Whether some component seems to have no way out, given each node's chance of leaving."""
        tails, heads = (self._component[ends] for ends in self.steps[:2])
        ways_out = np.bincount(self._component, self.gathered(leaving))
        ways_out[tails[tails != heads]] = 1
        return not ways_out.all()

    def factors(self) -> Any:
        """LU-factorise I - P for the core's steps P. Give None if rounding has made it singular."""
        try:
            return factorised(len(self.nodes), *self.steps, self._is_in_order)
        except RuntimeError:
            return None

    def gathered(self, gains: Floats) -> Floats:
        """Give the core's gains, with those of the nodes that it passes through."""
        return np.asarray(gains + self._all_steps @ (gains * self._passed))[self.nodes]

    def totals(self, gains: Floats, solve: Callable[[Floats], Floats]) -> Floats:
        """Give every node's mean total of the gains that it meets, given how to find the core's."""
        if not gains.any():
            return gains
        known = np.zeros(len(gains))
        known[self.nodes] = solve(self.gathered(gains))
        ahead = gains * self._passed + self._weight * known[self._onward]
        return np.asarray(gains + self._all_steps @ ahead)
