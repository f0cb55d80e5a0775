"""Ways to play that a game master could give a monster in a sentence."""

from typing import Any

from tiltyard.rules import style
from tiltyard.systems.serket.danger import dangers
from tiltyard.systems.serket.rules import LineBattle
from tiltyard.systems.serket.setup import Character

Declared = tuple[Any, ...]
"""The option of an attack: "declare", the attack, and its target."""


@style
def aggressive(self: LineBattle, me: Character) -> list[Any]:
    """Makes the attack that deals the most damage in all."""
    return sorted(self.legal(me, ("declare",)), key=lambda one: -_damage(self, me, one))


@style
def cautious(self: LineBattle, me: Character) -> list[Any]:
    """Attacks whoever is most dangerous, and falls back when hurt if the rules allow."""
    standing = tuple([not one.out for one in self.combatants])
    danger = dangers(self, standing, tuple([one.line for one in self.combatants]))
    attacks = sorted(
        self.legal(me, ("declare",)),
        key=lambda one: (
            -max(danger[foe.seat] for foe in self.struck(me, one[1], one[2])),
            -_damage(self, me, one),
        ),
    )
    # Only those who can still fight from there, or they would walk to and fro for ever.
    armed = any(self.can_use(attack, "back") for attack in me.attacks)
    falls_back = armed and me.line == "front" and 2 * me.hp <= me.sheet.hp
    return ["change-line", *attacks] if falls_back else attacks


@style
def focus_fire(self: LineBattle, me: Character) -> list[Any]:
    """Attacks the enemy in reach who has the least Health left."""
    return sorted(self.legal(me, ("declare",)), key=lambda one: _focus(self, me, one))


def _focus(game: LineBattle, me: Character, option: Declared) -> tuple[int, ...]:
    weakest = min(game.struck(me, option[1], option[2]), key=lambda foe: health(foe))
    harm = game.blow(me, option[1], weakest).weight()
    return health(weakest), weakest.seat, -harm, -_damage(game, me, option)


def _damage(game: LineBattle, me: Character, option: Declared) -> int:
    """Weigh an attack on all whom it strikes, leaving out what would be lost beyond 0 HP."""
    return sum(
        game.blow(me, option[1], foe).weight(health(foe) if game.rules.damage_carries else foe.hp)
        for foe in game.struck(me, option[1], option[2])
    )


def health(me: Character) -> int:
    return me.hp + (me.resolve - 1) * me.sheet.hp
