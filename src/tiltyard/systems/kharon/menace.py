"""How dangerous one fighter is to another from a square: the geometry under the bot's guesses."""

from functools import lru_cache
from typing import NamedTuple

from tiltyard.systems.kharon.board import FACINGS
from tiltyard.systems.kharon.routes import gap
from tiltyard.systems.kharon.rules import Rules
from tiltyard.systems.kharon.sheet import Ability
from tiltyard.systems.kharon.state import Fighter
from tiltyard.systems.kharon.zones import FRONT, quadrants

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
        """The most promising first, whatever they cost."""
        rules, distance = self._rules, self.gap(seat, at, foe, foe_at)[0]
        stride, sheet = rules.house.move_distance, rules.sheets[seat]
        mine = rules.board.footprint(at, sheet.size)
        theirs = rules.board.footprint(foe_at, rules.sheets[foe].size)
        shots = []
        for attack in sheet.attacks[grip]:
            if distance > attack.reach + attack.steps + stride:
                continue
            lit = rules.aim(seat, at, facing, attack, theirs)
            room = self.room(foe, foe_at, stride if attack.ap == 1 else 2 * stride, mine)
            if cover := len([body for body in room if body & lit]) / len(room):
                in_zone = bool(lit & theirs)
                if attack.ap == 1:
                    chance = (
                        _IF_IN_ZONE * in_zone + _PER_COVER * cover + _IF_CORNERED * (cover == 1)
                    )
                else:
                    chance = _IF_SLOW * cover**3 / (attack.ap - 1)
                shots.append(Shot(attack, rules.harm(attack.damage, foe), chance, in_zone))
        return tuple(sorted(shots, key=lambda shot: -shot.harm * shot.chance))

    def _stance(self, seat: int, at: int, grip: int, foe: int, foe_at: int) -> tuple[float, int]:
        """The harm to expect from a square by the best facing there, and that facing."""
        board, sheet = self._rules.board, self._rules.sheets[seat]
        useful = FRONT
        for attack in sheet.attacks[grip]:
            if not attack.zones & FRONT:
                useful |= attack.zones
        stances = []
        for facing in range(len(FACINGS)):
            if (bearing := quadrants(board, at, sheet.size, facing, foe_at)) & useful:
                shots = self.shots(seat, at, facing, grip, foe, foe_at)
                # Arts and spells run out, so they count for less.
                harms = (shot.harm * shot.chance / (2 if shot.attack.fp else 1) for shot in shots)
                stances.append((max(harms, default=0.0), bool(bearing & FRONT), facing))
        harm, _, facing = max(stances)
        return harm, facing
