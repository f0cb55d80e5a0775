"""The ways in which cards can be dealt, which belong together, and what other secrets can be."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, islice
from math import comb, factorial, prod
from typing import Any

from tiltyard.engine.stepping import random_steps

_RANDOM_STEPS = 3_000


@lru_cache(32)
def values_met(rules: Any) -> dict[str, list[Any]]:
    """List the values that each secret figure takes in some random fights."""
    game = type(rules)(rules.setup)
    figures = game.figures | game.combatant_figures
    met: dict[str, dict[Any, None]] = {name: {} for name, one in figures.items() if one.secret}
    # A fault in the rules is reported when a real fight comes to it.
    with suppress(Exception):
        for position, *_ in islice(random_steps(game), _RANDOM_STEPS):
            for name, values in met.items():
                value = getattr(position.state, name)
                values |= dict.fromkeys([value] if name in game.figures else value)
    return {name: list(values) for name, values in met.items()}


@lru_cache(32)
def packs_of(rules: Any) -> dict[tuple[bool, Any], int]:
    """Number the packs that never mix. A key is True and a pile's name, or False and a card."""
    packs = list[set[tuple[bool, Any]]]()
    for name, declared in (rules.figures | rules.combatant_figures).items():
        if declared.is_cards:
            cards = chain(*filter(None, values_met(rules)[name]))
            together = {(True, name), *((False, card) for card in cards)}
            apart = [pack for pack in packs if pack.isdisjoint(together)]
            packs = [*apart, together.union(*(one for one in packs if one not in apart))]
    return {key: number for number, pack in enumerate(packs) for key in pack}


def every_hand(counts: list[tuple[Any, int]], size: int) -> Iterator[tuple[list[Any], int]]:
    """Yield each hand of a size from so many of each card, with the ways in which it can fall."""
    left = sum(count for _, count in counts)
    if size in (0, left):
        yield [card for card, count in counts for _ in range(count * bool(size))], 1
        return
    for place, (card, count) in enumerate(counts):
        left -= count
        for taken in range(max(size - left, 1), min(count, size) + 1):
            for rest, ways in every_hand(counts[place + 1 :], size - taken):
                yield [card] * taken + rest, comb(count, taken) * ways


def count_deals(sizes: Sequence[int]) -> int:
    """Count the ways to deal unlike cards into piles of these sizes."""
    return factorial(sum(sizes)) // prod(map(factorial, sizes))
