"""How well an attack covers a foe who may step aside. It is compiled with the rules.

These are a bot's guesses: they overlook bystanders, and shelter a large token by its top left.
"""

from tiltyard.systems.kharon.battle_map import FACINGS
from tiltyard.systems.kharon.bots import tables
from tiltyard.systems.kharon.fighter import Fighter
from tiltyard.systems.kharon.plans import NOWHERE, UNSEEN
from tiltyard.systems.kharon.rules import KharonCombat
from tiltyard.systems.kharon.setup import KharonSetup
from tiltyard.systems.kharon.sheet import Ability

Cover = tuple[int, int, int]
"""Whether a target is caught where it stands, then in how many tenths of the squares within a
step of it, and of those two steps away."""

MISSED = (0, 0, 0)
STILL: tables.Room = ((), ())


class Aiming(KharonCombat):
    def __init__(self, setup: KharonSetup) -> None:
        super().__init__(setup)
        reaches = [one.reach for me in self.combatants for one in me.derived.all_attacks]
        self._radius = max(reaches, default=0) + max(me.size for me in self.combatants) + 3
        self._columns = self.open_map.width

    def _apart(self, me: Fighter, at: int, other: Fighter) -> int:
        """The larger of the offsets between two tokens' nearest squares, with one of them `at`."""
        across = other.square % self._columns - at % self._columns
        down = other.square // self._columns - at // self._columns
        return 1 + max(
            max(across - me.size, -across - other.size), max(down - me.size, -down - other.size)
        )

    def _ahead(self, me: Fighter, at: int, turn: int, other: Fighter) -> tuple[int, int]:
        """How far another token lies forwards, and to the right. `turn` numbers the facing."""
        across = other.square % self._columns - at % self._columns
        down = other.square // self._columns - at // self._columns
        spare = me.size - other.size
        if turn % 2:
            return (across, down) if turn == 1 else (spare - across, spare - down)
        return (down, spare - across) if turn else (spare - down, across)

    def _nearest_foe(self, me: Fighter) -> Fighter:
        """Find the nearest foe. If none is left, give `me`."""
        nearest, least = me, tables.FAR
        for one in self.combatants:
            if one.square != NOWHERE and one.side != me.side:
                apart = self._apart(me, me.square, one)
                if apart < least or (apart == least and one.hp < nearest.hp):
                    nearest, least = one, apart
        return nearest

    def _room(self, me: Fighter) -> tables.Room:
        return tables.room(self.map, me.square, me.size, self._radius)

    def _wind_up(self, me: Fighter) -> Ability | None:
        """The attack that somebody is seen to be committed to."""
        return me.doing if me.plan and me.plan != UNSEEN and me.doing.zones else None

    def _lunged(self, me: Fighter, at: int, turn: int, attack: Ability, other: Fighter) -> int:
        """The square from which an attack strikes, if only one other token could stop it."""
        if not attack.steps:
            return at
        steps = min(attack.steps, tables.clear_runs(self.map, at, me.size)[turn])
        ahead, aside = self._ahead(me, at, turn, other)
        if ahead >= me.size and -other.size < aside < me.size:
            steps = min(steps, ahead - me.size)
        stride = 1 if turn % 2 else self._columns
        return at + steps * stride if 0 < turn < 3 else at - steps * stride

    def _aimed(self, me: Fighter, attack: Ability, foe: Fighter, room: tables.Room) -> Cover:
        """How an attack covers a foe, as both now stand."""
        turn = FACINGS.index(me.facing)
        at = self._lunged(me, me.square, turn, attack, foe)
        return self._cover(me, at, turn, attack, foe, foe.square, room)

    def _cover(
        self,
        me: Fighter,
        at: int,
        turn: int,
        attack: Ability,
        foe: Fighter,
        foe_at: int,
        room: tables.Room,
    ) -> Cover:
        across = foe_at % self._columns - at % self._columns
        down = foe_at // self._columns - at // self._columns
        least, most, radius = -1 - attack.reach - foe.size, attack.reach + me.size + 1, self._radius
        if not (least <= across <= most and least <= down <= most):
            return MISSED
        lit = tables.zone_window(attack.zones, attack.reach, turn, me.size, foe.size, radius)
        shelter = tables.shelter_window(self.map, at, me.size, attack.reach, radius)
        cell, (near, far) = (radius + down) * (2 * radius + 1) + (radius + across), room
        return (
            0 if shelter and shelter[cell] else lit[cell],
            _tenths(lit, shelter, cell, near),
            _tenths(lit, shelter, cell, far),
        )


def _tenths(lit: tables.Window, shelter: tables.Window, cell: int, room: tuple[int, ...]) -> int:
    caught = 0
    if shelter:
        for step in room:
            caught += 0 if shelter[cell - step] else lit[cell - step]
    else:
        for step in room:
            caught += lit[cell - step]
    return 10 * caught // len(room) if caught else 0
