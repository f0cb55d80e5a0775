"""Whether an undo would let a guest profit from anything that they have seen since."""

from collections.abc import Collection, Iterator

from tiltyard.engine.fight import Fight
from tiltyard.engine.journal import Acted, Entry, Noted
from tiltyard.engine.moments import Moment
from tiltyard.engine.prompts import Plans


def is_harmless(fight: Fight, seats: Collection[int], bots: Collection[int]) -> bool:
    """Whether these seats' last choice has shown them no dice or plans, and no person has acted."""
    for before, entry, after in _backwards(fight) if seats else ():
        if isinstance(entry, Noted):
            continue
        reveals = isinstance(before.position.question, Plans) and after.turn != before.turn
        if reveals or not isinstance(entry, Acted):
            return False
        if entry.seat not in bots:
            return entry.seat in seats
    return False


def _backwards(fight: Fight) -> Iterator[tuple[Moment, Entry, Moment]]:
    moments, journal = fight.moments, fight.journal
    for back in range(1, len(moments)):
        yield moments[-back - 1], journal[-back], moments[-back]
