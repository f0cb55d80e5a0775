"""What plans would do if everybody else stood still. Menus, pictures and bots all ask this."""

from collections.abc import Collection, Mapping
from typing import NamedTuple

from tiltyard.engine import Action, Choice
from tiltyard.systems.kharon.battle_map import BattleMap, Squares
from tiltyard.systems.kharon.fighter import Fighter
from tiltyard.systems.kharon.plans import verb_of
from tiltyard.systems.kharon.rules import KharonCombat
from tiltyard.systems.kharon.sheet import Ability


class BlowDue(NamedTuple):
    attacker: Fighter
    attack: Ability
    lit: Squares


def aim(
    ground: BattleMap, me: Fighter, at: int, facing: str, attack: Ability, others: Collection[int]
) -> Squares:
    """The squares that an attack begun here lights, after any advance."""
    at = ground.lunge(at, me.size, facing, attack.steps, others)
    return ground.lit(at, me.size, facing, attack.zones, attack.reach)


def ends_at(fight: KharonCombat, me: Fighter, plan: str) -> int:
    """Where a plan would take its owner if it went off now."""
    _, verb, named, _ = fight.map.read(plan)
    ability = me.abilities[verb]
    may_be_blocked = ability.steps and (ability.zones or ability.ap > 1)
    return fight.destination(me, ability, named, fight.taken() if may_be_blocked else [])


def covered(fight: KharonCombat, me: Fighter, plan: str, taken: list[int] | None = None) -> Squares:
    """The squares that a plan would light if it went off now. Giving `taken` only saves time."""
    attack = me.abilities.get(verb_of(plan))
    if not (attack and attack.zones):
        return Squares()
    others = fight.close_by(me, attack.steps, taken or fight.taken()) if attack.steps else ()
    return aim(fight.map, me, me.square, me.facing, attack, others)


def blows_due(fight: KharonCombat, target: Fighter) -> list[BlowDue]:
    """The wind-ups that are seen to strike this round, and could hurt the target."""
    taken = fight.taken()
    return [
        BlowDue(one, one.doing, lit)
        for one in fight.combatants
        if one.due == 1 and fight.can_hurt(one, target)
        if (lit := covered(fight, one, one.plan, taken))
    ]


def clashes(fight: KharonCombat, choice: Choice, sealed: Mapping[int, Action]) -> set[Action]:
    """Two who go for the same square both stay where they are."""

    def squares(seat: int, plan: Action) -> Squares:
        me = fight.combatants[seat]
        return fight.map.footprint(ends_at(fight, me, str(plan)), me.size)

    friends = (seat for seat in sealed if fight.side_of[seat] == fight.side_of[choice.seat])
    spoken_for = {square for seat in friends for square in squares(seat, sealed[seat])}
    return {plan for plan in choice.actions if squares(choice.seat, plan) & spoken_for}
