"""A fight of Bravo Combat at one moment. A duel is a brawl of two."""

from collections.abc import Callable
from functools import partial
from typing import Any, Literal, NamedTuple

BySeat = tuple[int, ...]
Seats = tuple[int, ...]
Stage = Literal[
    "guard",
    "toss",
    "act",
    "press",
    "retreat",
    "free-press",
    "strike",
    "victory",
    "over",
    # Only stunt cards lead to these.
    "dare",
    "parry",
    "riposte",
    "follow-up",
]


class Move(NamedTuple):
    """What is being done, and to whom."""

    target: int = 0
    dice: int = 0
    bonus: int = 0
    earned: bool = False
    """A press that a retreat earned. Only a brawl needs to know: its target may be removed."""


class Stunt(NamedTuple):
    """A card that is being played."""

    card: int
    """Its place among all that were dealt."""
    target: int
    done: int = 0
    """How many steps of its effect have been begun."""


NO_MOVE = Move()


class Melee(NamedTuple):
    stage: Stage
    fight_dice: BySeat
    poise: BySeat
    seat: int = 0
    """Who is acting."""
    waiting: Seats = ()
    """Who has yet to act this round, in order. During a toss, those placed so far."""
    order: Seats = ()
    """The order of every round, once it is settled for good."""
    spent: int = 0
    """A bit for each dealt card that has been played."""
    move: Move = NO_MOVE
    stunt: Stunt | None = None
    paused: tuple[Stage, int] | None = None
    """The stage and seat to go back to, once a newcomer has rolled for Poise."""


melee: Callable[[tuple[Any, ...]], Melee] = partial(tuple.__new__, Melee)
"""From a tuple of every field, in half the time of `Melee(...)`: for the steps of every turn."""


def leaving_out(seats: Seats, seat: int) -> Seats:
    return tuple(other for other in seats if other != seat)
