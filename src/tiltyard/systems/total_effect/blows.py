"""The dice as the log and the board show them."""

from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple

from tiltyard.engine import Names, View, listing
from tiltyard.engine.board import Throw, Tray, latest_roll, rolls_in
from tiltyard.systems.total_effect.dice import TIERS, Blow

_MOST_READINGS = 4


class DamageDealt(NamedTuple):
    seat: int
    attack: str
    target: int
    hp: int
    """What the target had before."""
    blow: Blow
    faces: tuple[int, ...]

    def told(self, names: Names) -> str:
        damage = self.blow.damage(self.faces)
        return (
            f"{names[self.seat]}'s {self.attack} deals {damage} to {names[self.target]}, "
            f"leaving {max(self.hp - damage, 0)} HP: {self.blow.why(self.faces)}."
        )


def dealt(me: Any, attack: str, foe: Any, blow: Blow) -> Callable[[tuple[int, ...]], DamageDealt]:
    """What to `say` of a blow, before its damage is taken."""
    return lambda faces: DamageDealt(me.seat, attack, foe.seat, foe.hp, blow, faces)


def latest_blow(view: View, names: Names) -> list[Tray]:
    """The latest dice, once for each way that they were read, with the one that counted marked."""
    for roll, results in rolls_in(view):
        hits = [line.detail for line in results if isinstance(line.detail, DamageDealt)]
        if not hits:
            break
        faces, throws = tuple(sorted(roll.faces)), []
        for blow in list(dict.fromkeys(hit.blow for hit in hits))[:_MOST_READINGS]:
            struck = listing((names[hit.target] for hit in hits if hit.blow is blow), "and")
            read = _reading(blow, hits[0].attack, faces, struck)
            throws.append(read._replace(seat=roll.seat, line=roll.line))
        # Without these, a target who is back at full HP would seem unhurt.
        return [Tray(throws, " ".join(line.text for line in results if line.kind == "Said"))]
    return latest_roll(view)


@lru_cache(maxsize=1024)
def _reading(blow: Blow, attack: str, faces: tuple[int, ...], struck: str) -> Throw:
    return Throw(
        title=f"{attack}: Total {sum(faces)}, {TIERS[blow.tier(faces)]}",
        faces=faces,
        sides=blow.resolution.sides,
        text=f"{blow.damage(faces)} to {struck}",
        detail=f"{blow.why(faces)}.",
        marked=blow.effect(faces).used,
    )
