"""Who acts when: by Poise, and among equals by the toss of one die."""

from functools import cache, lru_cache
from itertools import groupby

from tiltyard.engine import Dice, Roll
from tiltyard.systems.bravo.state import BySeat, Seats

_REAL_DICE = (6, 8, 10, 12, 20, 100, 1000)


@lru_cache(maxsize=8192)
def line_up(
    fight_dice: BySeat, poise: BySeat, placed: Seats, lowest_first: bool
) -> tuple[Seats, Seats]:
    """The order as far as the next tie, and the bravos who are tied for that place."""
    left = [seat for seat, dice in enumerate(fight_dice) if dice and seat not in placed]
    left.sort(key=poise.__getitem__, reverse=not lowest_first)
    for _, group in groupby(left, poise.__getitem__):
        equals = tuple(group)
        if len(equals) > 1:
            return placed, equals
        placed += equals
    return placed, ()


@cache
def toss(tied: int) -> Roll:
    """Reads as an index among the tied, or as `tied` for a face that is left over.

    They share the faces equally in listed order, so of two the first has 1 to 3.
    """
    sides = next(sides for sides in _REAL_DICE if sides >= tied)
    share = sides // tied
    dice = Dice(1, sides, lambda faces: min((faces[0] - 1) // share, tied))
    return Roll(None, dice, "to see who acts first")
