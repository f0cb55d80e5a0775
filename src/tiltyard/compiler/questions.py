"""What machine code asks of Python, and the checks that make an answer safe to remember."""

import sys
from collections.abc import Callable, Iterator, Sequence
from enum import Enum
from itertools import accumulate, islice, product
from math import prod
from typing import Any, NamedTuple

from tiltyard.compiler.runtime import LARGEST, MOST_EXITS, ONE
from tiltyard.rules import Rules
from tiltyard.rules.flow import as_dice

_LONGEST_ITERATOR = 100_000
_MOST_BITS = 1024


def chance_table(
    chances: Sequence[tuple[Any, float]], counts: Sequence[float], source: Any
) -> tuple[Any, ...]:
    """Pair some results with the draw below which each falls, and with their dice or scene.

    `counts` are the rolls and the decisions that it takes to get one.
    """
    top = LARGEST - 1
    limits = [min(round(top * reached), top) for reached in accumulate(one for _, one in chances)]
    results = tuple(result for result, _ in chances)
    return results, (*limits[:-1], top), *(round(ONE * one) for one in counts), source


def dice_table(given: Any) -> tuple[Any, ...]:
    dice = as_dice(given)
    return chance_table(dice.chances, (dice.count > 0, 0), dice)


def scene_table(*arguments: Any) -> None:
    """The instance answers this itself, since a scene's chances depend on how the sides play."""


def ending(rules: Rules[Any], side: str | None) -> int:
    return (*rules.sides, None).index(side)


def is_same(first: object, second: object) -> bool:
    """Equal values share a word, so `is` can be answered only where it is the same as `==`."""
    by_identity = type(first).__eq__ is object.__eq__ or isinstance(first, bool | Enum)
    if first == second and not by_identity:
        raise ValueError("`is` cannot tell equal values apart. Use ==")
    return first is second


def bits_of(items: object) -> tuple[int, ...] | bool:
    """Say whether this is a frozenset. One of close numbers is given as its least, and its bits."""
    if type(items) is not frozenset or any(type(one) is not int for one in items):
        return isinstance(items, frozenset)
    least, most = min(items, default=0), max(items, default=0)
    if most - least > _MOST_BITS or abs(least) >= LARGEST:
        return True
    words = [0] * ((most - least >> 4) + 1)
    for one in items:
        words[one - least >> 4] |= 1 << (one - least & 15)
    return least, *words


class Narrowed(NamedTuple):
    side: int
    actions: int
    is_open: bool
    """Whether there was more than one action to begin with."""


def kept_actions(
    rules: Rules[Any], side: int, keeps: Callable[[Any], Sequence[Any]], options: Sequence[Any]
) -> tuple[Any, ...]:
    """List the places of the options that a side considers, as a table lists its results."""
    moves = [rules.move_for(option) for option in options]
    places = tuple(map(moves.index, keeps(moves)))
    return places, (), Narrowed(side, len(places), len(moves) > 1)


class Sealed(NamedTuple):
    menus: tuple[tuple[int, int], ...]
    """Each planner's side, and how many plans it considers."""


def combined_plans(
    rules: Rules[Any], styles: Sequence[Any], picks: Sequence[int], menus: Sequence[Sequence[Any]]
) -> tuple[Any, ...]:
    """List every answer to sealed plans. `picks` has each planner's side, then its style's pick."""
    sides, places = picks[::2], list[Sequence[int]]()
    for side, picked, menu in zip(sides, picks[1::2], menus, strict=True):
        if callable(styles[side]) and len(menu) > 1:
            places.append(kept_actions(rules, side, styles[side], menu)[0])
        else:
            places.append([picked] if picked >= 0 else range(len(menu)))
    # So many are left unlisted, since the solver refuses them by their number.
    answers = tuple(product(*places)) if prod(map(len, places)) < MOST_EXITS else ()
    return answers, (), Sealed(tuple(zip(sides, map(len, places), strict=True)))


def checked_answer(function: Callable[..., Any], arguments: Sequence[Any]) -> Any:
    """Call a function on copies of the rules' lists, which it must neither change nor keep."""
    lists = [one for argument in arguments for one in _lists_in(argument)]
    contents = list(map(tuple, lists))
    holders = list(map(sys.getrefcount, lists))
    result = function(*arguments)
    if isinstance(result, Iterator):
        result = tuple(islice(result, _LONGEST_ITERATOR))
        if len(result) == _LONGEST_ITERATOR:
            raise ValueError("an iterator is too long")
        result = iter(result)
    if holders != list(map(sys.getrefcount, lists)) or contents != list(map(tuple, lists)):
        raise ValueError("a function changes or keeps the list that it is given")
    return result


def _lists_in(value: Any) -> Iterator[list[Any]]:
    if type(value) is list:
        yield value
    if type(value) in (list, tuple):
        for item in value:
            yield from _lists_in(item)
