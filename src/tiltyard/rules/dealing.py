"""The ways in which cards can be dealt, and which of them belong together."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from math import comb, factorial, prod
from typing import Any

from tiltyard.engine.stepping import random_steps

_STEPS_TO_FIND_PACKS = 3_000


@lru_cache(32)
def packs_of(rules: Any) -> dict[tuple[bool, Any], int]:
    """Number the packs that never mix, going by some random fights.

    A key is True and a pile's name, or False and a card.
    """
    game, packs = type(rules)(rules.setup), list[set[tuple[bool, Any]]]()
    for position, *_ in islice(random_steps(game), _STEPS_TO_FIND_PACKS):
        for name, declared in (game.figures | game.combatant_figures).items():
            value = getattr(position.state, name) if declared.is_cards else ()
            cards = value if name in game.figures else chain(*filter(None, value))
            together = {(True, name), *((False, card) for card in cards)}
            if not any(together <= pack for pack in packs):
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
