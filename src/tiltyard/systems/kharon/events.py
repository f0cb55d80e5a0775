"""What a round tells that takes working out, or that the pictures and the report read."""

from typing import NamedTuple

from tiltyard.engine import Names, counted
from tiltyard.systems.kharon.battle_map import Squares
from tiltyard.systems.kharon.plans import FOOTWORK
from tiltyard.systems.kharon.sheet import Ability


class WoundUp(NamedTuple):
    seat: int
    plan: str
    ability: Ability
    due: int

    def told(self, names: Names) -> str:
        ap, what = (
            self.ability.ap,
            self.plan if self.ability.verb in FOOTWORK else self.ability.title,
        )
        when = "next round" if self.due == 1 else f"in {self.due} rounds"
        doing = "commits" if self.due == ap - 1 else "is still committed"
        return f"{names[self.seat]} {doing}: {what} takes {ap} AP, and goes off {when}."


class Whiffed(NamedTuple):
    seat: int
    attack: Ability
    lit: Squares

    def told(self, names: Names) -> str:
        return f"{names[self.seat]}'s {self.attack.title} whiffs: no target in its zones."


class Dodged(NamedTuple):
    seat: int
    attacker: int
    attack: Ability
    iframes: int
    lit: Squares

    def told(self, names: Names) -> str:
        return (
            f"{names[self.seat]} rolls through {names[self.attacker]}'s {self.attack.title}: "
            f"{counted(self.iframes, 'i-frame')} against {counted(self.attack.frames, 'frame')}."
        )


class Hit(NamedTuple):
    seat: int
    square: int
    target: int
    target_square: int
    attack: Ability
    damage: int
    backstab: int
    iframes: int | None
    """The target's i-frames, if it dodged in vain."""
    lit: Squares

    def told(self, names: Names) -> str:
        resisted = self.attack.damage + self.backstab - self.damage
        parts = [f"{self.backstab} added for a backstab"] if self.backstab else []
        parts += [f"{resisted} stopped by Resistance"] if resisted > 0 else []
        sums = f" ({', '.join(parts)})" if parts else ""
        blow = f"{names[self.seat]}'s {self.attack.title} catches {names[self.target]}"
        if self.iframes is None:
            return f"{blow} for {self.damage}{sums}."
        race = f"{counted(self.attack.frames, 'frame')} against {counted(self.iframes, 'i-frame')}"
        return f"{blow} in mid-dodge for {self.damage}{sums}: {race}."


class Felled(NamedTuple):
    seat: int
    committed: bool

    def told(self, names: Names) -> str:
        lost = ", and the wind-up is lost" if self.committed else ""
        return f"{names[self.seat]} falls{lost}."
