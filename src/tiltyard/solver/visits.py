"""How often a Markov chain meets each of its nodes."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from tiltyard.solver.core import SMALL_LOOP, components, factorised
from tiltyard.solver.graph import Ints
from tiltyard.solver.patterns import Floats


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
        stretches.append((first, end, outer, factorised(end - first, *steps, first not in large)))

    def solve(entering: Floats) -> Floats:
        met = entering[order].astype(float)
        for first, end, outer, factors in stretches:
            np.add.at(met, heads[outer], met[tails[outer]] * chances[outer])
            met[first:end] = factors.solve(met[first:end], "T")
        return met[place].clip(0)

    return solve
