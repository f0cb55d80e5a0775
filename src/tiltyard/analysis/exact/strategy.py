"""Strategy iteration within one layer.

Values are the first side's score, shifted so that a fight without end is worth 0. The first side
raises them, and the second lowers them.
"""

from collections.abc import Sequence

import numpy as np

from tiltyard.analysis.exact.chain import Chain
from tiltyard.analysis.exact.layers import Layer, Options, Strategy
from tiltyard.analysis.exact.shapes import Aim, Floats, Mask, Picks

NOISE = 1e-13
"""A gain smaller than this may be rounding, and changes no pick."""
TIE = 1e-12
"""Options whose scores are this close count as equal."""

_SIGNS = np.array([1.0, -1.0])
_STALLED_ROUNDS = 1e9
_BOLD_STEPS = 8


def equilibrium(layer: Layer, values: Floats) -> Chain:
    """Best play for everybody who decides in the layer. Leaves its values in `values`."""
    chain = Chain(layer, layer.first_strategy())
    # Changing both sides' picks at once usually lands on the answer, but can go round in circles.
    for _ in range(_BOLD_STEPS if len(layer.deciders) > 1 else 0):
        chain.solve(values)
        better = _improved(chain, values, Aim(_SIGNS, NOISE))
        if better is None:
            break
        chain = Chain(layer, better)
    return best_reply(chain, values, sides=(1, 0))


def best_reply(chain: Chain, values: Floats, sides: Sequence[int]) -> Chain:
    """Improve these sides' picks until none can gain; each only once those before it cannot."""
    movers = [side for side in sides if side in chain.layer.deciders]
    tried = {_fingerprint(chain.strategy)}
    while True:
        chain.solve(values)
        for side in movers:
            aim = Aim(_SIGNS * (np.arange(2) == side), NOISE)
            opposed = 1 - side in movers[: movers.index(side)]
            better = _improved(chain, values, aim) or _stalling(chain, values, side, opposed)
            if better is not None:
                break
        else:
            return chain
        # Only rounding can bring a strategy back.
        if (fingerprint := _fingerprint(better)) in tried:
            return chain
        tried.add(fingerprint)
        chain = Chain(chain.layer, better)


def soonest(chain: Chain, values: Floats, rounds_left: Floats) -> Chain:
    """Among options of equal score, those that end the fight soonest.

    Without this, a side that is sure to win could put its win off for ever.
    """
    equal = _equal_options(chain, values)
    tried = set()
    while True:
        count_rounds_left(chain, rounds_left)
        better = _improved(chain, rounds_left, Aim(-np.ones(2), TIE), equal, count_rounds=True)
        if better is None or (fingerprint := _fingerprint(better)) in tried:
            return chain
        tried.add(fingerprint)
        chain = Chain(chain.layer, better)


def count_rounds_left(chain: Chain, rounds_left: Floats) -> None:
    chain.solve(rounds_left, chain.layer.rounds.astype(float), stalled=_STALLED_ROUNDS)


def _improved(
    chain: Chain,
    values: Floats,
    aim: Aim,
    allowed: Options | None = None,
    count_rounds: bool = False,
) -> Strategy | None:
    sweeps = chain.layer.sweep(values, chain.strategy, aim, allowed, count_rounds)
    strategy = tuple(swept.picks for swept in sweeps)
    return None if all(map(np.array_equal, strategy, chain.strategy)) else strategy


def _stalling(chain: Chain, values: Floats, side: int, opposed: bool) -> Strategy | None:
    """Picks that keep the fight going for ever where `side` is doing worse than that.

    Each step of a stall gains nothing, so no comparison of single steps can find one. This finds
    the largest set of such nodes that the side need never leave. When `opposed`, the other side
    may try to leave by any option that costs it nothing; otherwise its picks stand.
    """
    layer = chain.layer
    trapped = _SIGNS[side] * values[layer.nodes] < -NOISE
    if not (layer.has_loops and trapped.any()):
        return None
    equal = _equal_options(chain, values)
    aim = Aim(np.where(np.arange(2) == side, -1.0, float(opposed)))
    # Untouched zeros cost nothing, so this takes time by the layer and not by the graph.
    escapes, risks = np.zeros(len(values)), np.zeros(len(values))
    escapes[layer.targets] = 1
    while trapped.any():
        escapes[layer.nodes] = ~trapped
        risks[layer.nodes] = np.bincount(layer.sources, chain.chances * escapes[layer.targets])
        sweeps = list(layer.sweep(escapes, chain.strategy, aim, equal))
        for block, swept in zip(layer.blocks, sweeps, strict=True):
            risks[block.nodes] = block.shape.entry @ swept.slots
        still_trapped = trapped & (risks[layer.nodes] == 0)
        if np.array_equal(still_trapped, trapped):
            return _only_where(chain, [swept.picks for swept in sweeps], side, escapes == 0)
        trapped = still_trapped
    return None


def _only_where(chain: Chain, picks: Sequence[Picks], side: int, nodes: Mask) -> Strategy:
    """The chain's strategy, with one side's picks at some nodes replaced."""
    return tuple(
        np.where((block.shape.sides == side)[:, None] & nodes[block.nodes], new, old)
        for block, new, old in zip(chain.layer.blocks, picks, chain.strategy, strict=True)
    )


def _equal_options(chain: Chain, values: Floats) -> Options:
    return [
        [abs(gains) <= TIE for gains in swept.gains]
        for swept in chain.layer.sweep(values, chain.strategy)
    ]


def _fingerprint(strategy: Strategy) -> int:
    return hash(tuple(picks.tobytes() for picks in strategy))
