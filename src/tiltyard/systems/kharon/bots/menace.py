"""How dangerous one fighter is to another from a square: the geometry under the bot's guesses."""

from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from tiltyard.systems.kharon.board import FACINGS
from tiltyard.systems.kharon.routes import gap
from tiltyard.systems.kharon.rules import Rules
from tiltyard.systems.kharon.sheet import Ability
from tiltyard.systems.kharon.state import Fighter
from tiltyard.systems.kharon.zones import FRONT, nearest_square, quadrants

_REMEMBERED = 50_000

# The chance that a quick attack is made and lands grows with the share of the foe's steps that it
# covers, and again if it covers them all. A slow one must cover nearly everything.
_IF_IN_ZONE = 0.1
_PER_COVER = 0.25
_IF_CORNERED = 0.15
_IF_SLOW = 0.3


class Shot(NamedTuple):
    """An attack that might catch a foe."""

    attack: Ability
    harm: int
    chance: float
    """A guess, for a foe who is free to move."""
    in_zone: bool
    """Whether it catches a foe who stands still."""

    @property
    def promise(self) -> float:
        return self.harm * self.chance


class Menace:
    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self.ranges = [
            max((each.reach + each.steps for held in sheet.attacks for each in held), default=0)
            for sheet in rules.sheets
        ]
        self.shots = lru_cache(_REMEMBERED)(self._shots)
        self.stance = lru_cache(_REMEMBERED)(self._stance)
        self.gap = lru_cache(_REMEMBERED)(self._gap)
        self.room = lru_cache(_REMEMBERED)(self._room)

    def nearest_foe(self, fighters: tuple[Fighter, ...], seat: int, foes: list[int]) -> int:
        if len(foes) == 1:
            return foes[0]
        at, between = fighters[seat].at, self.gap
        return min([(between(seat, at, foe, fighters[foe].at), foe) for foe in foes])[1]

    def _gap(self, seat: int, at: int, foe: int, foe_at: int) -> tuple[int, int]:
        sheets = self._rules.sheets
        return gap(self._rules.board, (at, sheets[seat].size), (foe_at, sheets[foe].size))

    def _room(self, seat: int, at: int, steps: int, taken: int) -> tuple[int, ...]:
        """A token's footprint on each square within `steps`."""
        board, size = self._rules.board, self._rules.sheets[seat].size
        return tuple(board.footprint(to, size) for to in board.walk(at, size, steps, taken))

    def _shots(
        self, seat: int, at: int, facing: int, grip: int, foe: int, foe_at: int
    ) -> tuple[Shot, ...]:
        attacks = self._rules.sheets[seat].attacks[grip]
        shots = (self._shot(seat, at, facing, attack, foe, foe_at) for attack in attacks)
        return tuple(filter(None, shots))

    def _shot(
        self, seat: int, at: int, facing: int, attack: Ability, foe: int, foe_at: int
    ) -> Shot | None:
        rules, stride = self._rules, self._rules.house.move_distance
        if self.gap(seat, at, foe, foe_at)[0] > attack.reach + attack.steps + stride:
            return None
        mine = rules.board.footprint(at, rules.sheets[seat].size)
        theirs = rules.board.footprint(foe_at, rules.sheets[foe].size)
        lit = rules.aim(seat, at, facing, attack, theirs)
        room = self.room(foe, foe_at, stride if attack.ap == 1 else 2 * stride, mine)
        cover = len([body for body in room if body & lit]) / len(room)
        if not cover:
            return None
        in_zone = bool(lit & theirs)
        if attack.ap == 1:
            chance = _IF_IN_ZONE * in_zone + _PER_COVER * cover + _IF_CORNERED * (cover == 1)
        else:
            chance = _IF_SLOW * cover**3 / (attack.ap - 1)
        return Shot(attack, rules.harm(attack.damage, foe), chance, in_zone)

    def _stance(self, seat: int, at: int, grip: int, foe: int, foe_at: int) -> tuple[float, int]:
        """The harm to expect of the staple attack from a square, and the best facing for it."""
        board, sheet = self._rules.board, self._rules.sheets[seat]
        attack = staple(sheet.attacks[grip])
        useful = FRONT if attack is None or attack.zones & FRONT else FRONT | attack.zones
        mark, stances = nearest_square(board, foe_at, self._rules.sheets[foe].size, at), []
        for facing in range(len(FACINGS)):
            if (bearing := quadrants(board, at, sheet.size, facing, mark)) & useful:
                shot = self._shot(seat, at, facing, attack, foe, foe_at) if attack else None
                stances.append((shot.promise if shot else 0.0, bool(bearing & FRONT), facing))
        harm, _, facing = max(stances)
        return harm, facing


def staple(attacks: Iterable[Ability]) -> Ability | None:
    """The attack to count on: the hardest among the quickest of those that cost no FP."""
    return min(attacks, key=lambda each: (each.fp > 0, each.ap, -each.damage), default=None)
