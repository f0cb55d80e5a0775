"""Mixed strategies for a layer in which both sides seal plans: a recursive game, after Everett.

Values are as in `strategy.py`. With one side's mixes held fixed, what is left is a game of turns,
which that file solves, stalls and all. So a mix may be found by any means, and is then proved.
"""

from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from tiltyard.solver.budget import UnsolvableError
from tiltyard.solver.chain import Chain
from tiltyard.solver.layers import Layer, Mixes
from tiltyard.solver.matrix import safest_mixes
from tiltyard.solver.patterns import Floats
from tiltyard.solver.strategy import NOISE, SIGNS, best_reply, count_rounds_left, hidden_gain

CLOSE_ENOUGH = 1e-9
_SETTLED = 1e-12
_MOST_STEPS = 20
_SHORTEST_STRIDE = 0.25
_RAREST = 3e-7
_DISCOUNTS = [10 ** (-power / 2) for power in range(1, 23)]
_MOST_POLISHES = 30


def balanced(
    layer: Layer,
    values: Floats,
    rounds_left: Floats,
    start: Sequence[Mixes] | None = None,
    discount: float = 0.0,
) -> tuple[list[Mixes], Chain]:
    """Look for mixes that are best given their own values, by Newton's method.

    It is quick, but it may fail to settle, or settle on mixes that a stall would beat.
    """
    if layer.has_loops:
        mixes = list(start or map(layer.even_mixes, (0, 1)))
    else:
        mixes = [_best_mixes(layer, side, values, rounds_left) for side in (0, 1)]
    strategy, lengths = layer.first_strategy(), np.zeros(len(layer.nodes))
    guess, stride, least = values[layer.nodes], 1.0, np.inf
    for steps_left in reversed(range(_MOST_STEPS)):
        chain = best_reply(Chain(layer.mixed(mixes, discount), strategy), values, (1, 0)).chain
        strategy = chain.strategy
        count_rounds_left(chain, rounds_left)
        if not (layer.has_loops and steps_left):
            break
        # Equal mixes are told apart by the rounds left, so those have to settle too.
        steady = np.allclose(lengths, lengths := rounds_left[layer.nodes], rtol=1e-3)
        if (regret := _largest_regret(layer, mixes, values)) <= _SETTLED and steady:
            break
        # Whole steps can go round in circles, so they are shortened until they gain again.
        stride = 1.0 if regret < 0.9 * least + _SETTLED else max(stride / 2, _SHORTEST_STRIDE)
        found, least = values[layer.nodes], min(least, regret)
        values[layer.nodes] = guess = guess + stride * (found - guess)
        better = [_best_mixes(layer, side, values, rounds_left) for side in (0, 1)]
        values[layer.nodes] = found
        if stride == 1 and _largest_change(mixes, better) <= _SETTLED:
            break
        # Where no mix is best, each step makes some plan rarer, until rounding hides what it does.
        if not discount and any(
            ((mix > 0) & (mix < _RAREST)).any() for mix in (*better[0], *better[1])
        ):
            break
        mixes = better
    return mixes, chain


def safest(
    layer: Layer, mixes: Sequence[Mixes], bounds: Sequence[Floats], rounds_left: Floats, gap: float
) -> list[Mixes]:
    """Improve mixes until the `bounds` that they guarantee are within `gap`, or cannot be closer.

    A discount makes the side that is ahead press on. Its best mixes under a small one are nearly
    best without it, even in a game where no mix is quite the best.
    """
    sides = [_Guarantee(layer, side, mixes[side], bounds[side]) for side in (0, 1)]
    values, trying = (bounds[0] + bounds[1]) / 2, None

    def is_close() -> bool:
        return bool((sides[0].worth + sides[1].worth).min() >= -gap)

    for discount in _DISCOUNTS:
        if is_close():
            break
        with suppress(UnsolvableError):
            trying, _ = balanced(layer, values, rounds_left, trying, discount)
            for side, one in enumerate(sides):
                one.offer(trying[side])
                one.offer(_without_risks(layer, trying[side], SIGNS[side] * values, discount))
    # Hoffman and Karp's steps never lose anything, but alone they can be slow, or miss a stall.
    for _ in range(_MOST_POLISHES):
        if is_close() or not sum(one.polish(rounds_left) for one in sides):
            break
    return [one.mixes for one in sides]


def _without_risks(layer: Layer, mixes: Mixes, worth: Floats, discount: float) -> Mixes:
    """Drop a side's rare plans wherever it is behind.

    Under a discount it takes small risks to put off its loss, and a patient rival waits for them.
    """
    kept = []
    for contest, mix in zip(layer.contests, mixes, strict=True):
        is_behind = worth[contest.group.nodes, None] <= discount
        mix = mix * ~(is_behind & (mix < discount**0.4 * mix.max(axis=1, keepdims=True)))
        kept.append(mix / mix.sum(axis=1, keepdims=True))
    return kept


class _Guarantee:
    """The best mixes that have been found for one side, and their `worth` to it at each node."""

    def __init__(self, layer: Layer, side: int, mixes: Mixes, bound: Floats) -> None:
        self._layer, self._side, self._bound = layer, side, bound
        self.mixes, self.worth = mixes, self._worth_of(mixes)

    def offer(self, mixes: Mixes) -> bool:
        """Take these mixes wherever they guarantee more, and say whether that was anywhere."""
        better = self._worth_of(mixes) > self.worth + 10 * NOISE
        if not better.any():
            return False
        merged = [
            np.where(better[contest.places, None], new, old)
            for contest, new, old in zip(self._layer.contests, mixes, self.mixes, strict=True)
        ]
        if improves := (worth := self._worth_of(merged)).sum() > self.worth.sum():
            self.mixes, self.worth = merged, worth
        return bool(improves)

    def polish(self, rounds_left: Floats) -> bool:
        layer, side = self._layer, self._side
        self._bound[layer.nodes] = SIGNS[side] * self.worth
        proposed = _best_mixes(layer, side, self._bound, rounds_left)
        # A change that gains nothing at once may throw away the way out of a loop.
        gains = map(
            np.subtract,
            _secured(layer, side, proposed, self._bound),
            _secured(layer, side, self.mixes, self._bound),
        )
        changes = zip(gains, proposed, self.mixes, strict=True)
        return self.offer([np.where(gain[:, None] > NOISE, new, old) for gain, new, old in changes])

    def _worth_of(self, mixes: Mixes) -> Floats:
        """What mixes guarantee, less a margin for rounding in a long fight."""
        facing, steps = self._layer.facing(self._side, mixes), np.zeros(len(self._bound))
        try:
            reply = best_reply(Chain(facing, facing.first_strategy()), self._bound, sides=(1, 0))
            unseen = hidden_gain(reply, self._bound)
        except UnsolvableError:
            return np.full(len(facing.nodes), -1.0)
        reply.chain.solve(steps, np.ones(len(facing.edges)))
        worth = SIGNS[self._side] * self._bound[facing.nodes] - NOISE * abs(steps[facing.nodes])
        return np.asarray(np.maximum(worth - unseen, -1))


def _best_mixes(layer: Layer, side: int, values: Floats, rounds_left: Floats) -> Mixes:
    """Solve each node's own matrix. Among equal mixes, take the one that ends the fight soonest."""
    mixes = []
    for contest in layer.contests:
        targets, rounds = contest.matrices(side)
        lengths = np.log1p(np.maximum(rounds_left[targets], 0) + rounds).mean(axis=2)
        mixes.append(safest_mixes(SIGNS[side] * values[targets], lengths))
    return mixes


def _secured(layer: Layer, side: int, mixes: Mixes, values: Floats) -> list[Floats]:
    """What a side's mixes get at each node from the reply that is worst for it."""
    return [
        np.einsum("na,nar->nr", mix, SIGNS[side] * values[contest.matrices(side)[0]]).min(axis=1)
        for contest, mix in zip(layer.contests, mixes, strict=True)
    ]


def _largest_regret(layer: Layer, mixes: Sequence[Mixes], values: Floats) -> float:
    first, second = (np.concatenate(_secured(layer, s, mixes[s], values)) for s in (0, 1))
    return float(-(first + second).min())


def _largest_change(before: Sequence[Mixes], after: Sequence[Mixes]) -> float:
    pairs = zip((*before[0], *before[1]), (*after[0], *after[1]), strict=True)
    return max(float(abs(new - old).max()) for old, new in pairs)
