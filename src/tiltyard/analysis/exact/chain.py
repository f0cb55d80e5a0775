"""A layer under one strategy: a Markov chain, solved directly and not by iteration."""

import numpy as np
from scipy.sparse import csc_array, csr_array, eye_array
from scipy.sparse.csgraph import breadth_first_order
from scipy.sparse.linalg import splu

from tiltyard.analysis.exact.layers import Layer, Strategy
from tiltyard.analysis.exact.limits import UnsolvableError
from tiltyard.analysis.exact.shapes import Floats, Mask


class Chain:
    def __init__(self, layer: Layer, strategy: Strategy) -> None:
        self.layer, self.strategy = layer, strategy
        self.chances = layer.chances(strategy)
        self._leaving = np.where(layer.inside, 0.0, self.chances)
        if layer.has_loops:
            self._factorise()

    def solve(self, values: Floats, cost: Floats | None = None, stalled: float = 0.0) -> None:
        """Fill in the layer's `values` from those beyond it, adding each edge's `cost`.

        Nodes from which the layer is never left get the value `stalled`.
        """
        layer = self.layer
        gains = self._leaving * values[layer.targets]
        if cost is not None:
            gains += self.chances * cost
        found = np.bincount(layer.sources, gains, len(layer.nodes)).astype(np.float64)
        if layer.has_loops:
            found[self._stalled] = stalled
            found += np.asarray(self._to_core @ self._factors.solve(found[self._core]))
        values[layer.nodes] = found

    def _factorise(self) -> None:
        layer, size = self.layer, len(self.layer.nodes)
        staying = layer.inside & (self.chances > 0)
        self._stalled = self._never_leaving(staying)
        staying &= ~self._stalled[layer.sources]
        sources, targets = layer.sources[staying], layer.target_places[staying]
        # Most nodes follow an action that is not taken. Nothing depends on them, so they stay
        # out of the linear system and are filled in afterwards.
        in_core = np.zeros(size, bool)
        in_core[targets] = in_core[0] = True
        self._core = np.flatnonzero(in_core)
        columns = (np.cumsum(in_core) - 1)[targets]
        self._to_core = csr_array(
            (self.chances[staying], (sources, columns)), shape=(size, len(self._core))
        )
        system = eye_array(len(self._core), format="csr") - self._to_core[self._core]
        try:
            self._factors = splu(csc_array(system))
        except RuntimeError:
            raise UnsolvableError("it has a loop that is left too rarely to measure") from None

    def _never_leaving(self, staying: Mask) -> Mask:
        layer, outside = self.layer, len(self.layer.nodes)
        taken = staying | (self._leaving > 0)
        heads = np.where(layer.inside, layer.target_places, outside)[taken]
        backwards = csr_array(
            (np.ones(len(heads)), (heads, layer.sources[taken])), shape=(outside + 1, outside + 1)
        )
        stalled = np.ones(outside + 1, bool)
        stalled[breadth_first_order(backwards, outside, return_predecessors=False)] = False
        return stalled[:outside]
