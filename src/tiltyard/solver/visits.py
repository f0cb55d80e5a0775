"""How often a Markov chain meets each of its nodes."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise

import numpy as np

from tiltyard.solver.core import SMALL_LOOP, Core, components, factorised
from tiltyard.solver.graph import Ints
from tiltyard.solver.patterns import Floats

_STEPS_OF_A_HUB = 64


def visits(size: int, tails: Ints, heads: Ints, chances: Floats) -> Callable[[Floats], Floats]:
    """Make a function from the chance that enters each node to its mean number of visits.

    One factorisation of the whole would fill the memory, so chance flows through it in stretches:
    each is one large loop, or all that lies between two such.
    """
    loops = components(size, tails, heads)
    order = np.argsort(-loops, kind="stable")
    place, sizes = order.argsort().astype(np.int32), np.bincount(loops)[::-1]
    firsts, is_large = sizes.cumsum() - sizes, sizes > SMALL_LOOP
    large = set(firsts[is_large].tolist())
    by_head = place[heads].argsort()
    tails, heads, chances = place[tails[by_head]], place[heads[by_head]], chances[by_head]
    stretches = []
    for first, end in pairwise(sorted({0, size, *large, *(firsts + sizes)[is_large].tolist()})):
        into = np.arange(*heads.searchsorted([first, end]))
        inner, outer = into[tails[into] >= first], into[tails[into] < first]
        steps = tails[inner] - first, heads[inner] - first, chances[inner]
        stretches.append((first, end, outer, _solver(end - first, *steps, first in large)))

    def solve(entering: Floats) -> Floats:
        met = entering[order].astype(float)
        for first, end, outer, within in stretches:
            np.add.at(met, heads[outer], met[tails[outer]] * chances[outer])
            met[first:end] = within(met[first:end])
        return met[place].clip(0)

    return solve


def _solver(
    size: int, tails: Ints, heads: Ints, chances: Floats, is_a_loop: bool
) -> Callable[[Floats], Floats]:
    hubs = np.bincount(tails, minlength=size) >= _STEPS_OF_A_HUB
    if not (is_a_loop and hubs.any()):
        return partial(factorised(size, tails, heads, chances, not is_a_loop).solve, trans="T")
    # Sealed plans lead so many ways that they must be ordered with care. Visits flow backwards.
    core = Core(hubs, heads, tails, chances)
    return partial(core.totals, solve=core.factors().solve)
