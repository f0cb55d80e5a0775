"""Words for a player who is planning: what an action would do, or why it is not allowed."""

from functools import lru_cache
from typing import Any, cast

from tiltyard.engine import Plans, counted, fold, listing
from tiltyard.systems.kharon.battle_map import FACINGS, ZONES
from tiltyard.systems.kharon.fighter import Fighter
from tiltyard.systems.kharon.plans import FOOTWORK, NOWHERE, verb_of
from tiltyard.systems.kharon.previews import BlowDue, blows_due, covered, ends_at
from tiltyard.systems.kharon.rules import KharonCombat
from tiltyard.systems.kharon.sheet import HANDS, OTHER_GRIP, Ability, DerivedStats


@lru_cache(maxsize=1024)
def cost(ability: Ability) -> str:
    """Write a price such as "2 AP, 6 SP"."""
    parts = [f"{ability.ap} AP"]
    parts += [f"{n} {unit}" for n, unit in ((ability.sp, "SP"), (ability.fp, "FP")) if n]
    return ", ".join(parts + ([f"+{ability.regain} SP"] if ability.regain else []))


def cost_and_steps(way: Ability) -> str:
    return cost(way) + (f"; up to {counted(way.steps, 'step')}" if way.steps else "")


def load(sheet: DerivedStats) -> str:
    return f"{float(sheet.load):g} of {sheet.max_load}"


@lru_cache(maxsize=1024)
def shape(attack: Ability) -> str:
    """Write a shape such as "steps 1, then reaches 2 to the front and left"."""
    names = " ".join(attack.zones).replace("left right", "sides").split()
    where = "all round" if attack.zones == ZONES else f"to the {listing(names, 'and')}"
    advance = f"steps {attack.steps}, then " if attack.steps else ""
    return f"{advance}reaches {attack.reach} {where}"


@lru_cache(maxsize=16)
def descriptions(game: KharonCombat, state: Any, seat: int) -> dict[str, str]:
    """Describe a seat's whole menu at once, since most of its plans differ only in facing."""
    menu = next(one.actions for one in cast(Plans, game.prompt(state)).choices if one.seat == seat)
    fight = game.at(state)
    me = fight.combatants[seat]
    blows = blows_due(fight, me)
    words: dict[tuple[str, int], str] = {}
    described = {}
    for plan, verb, to, _ in map(fight.map.read, menu):
        # Where a plan leads matters only if there is a blow to get away from.
        alike = verb, to if blows else NOWHERE
        if alike not in words:
            words[alike] = _describe(fight, me, plan, blows)
        described[plan] = words[alike]
    return described


def _describe(fight: KharonCombat, me: Fighter, plan: str, blows: list[BlowDue]) -> str:
    ability = me.abilities[verb_of(plan)]
    parts = [cost(ability)]
    if ability.zones:
        caught = fight.caught(me, covered(fight, me, plan))
        who = [one.name + (" (ally)" if one.side == me.side else "") for one in caught]
        parts += [f"{ability.damage} damage", shape(ability)]
        parts += [f"covers {listing(who, 'and')}"] if who else []
    elif ability.verb == "grip":
        parts.append(f"to {HANDS[OTHER_GRIP[me.grip]]}")
    elif ability.verb == "dodge":
        parts.append(counted(me.derived.iframes, "i-frame"))
    if blows:
        at = ends_at(fight, me, plan) if ability.ap == 1 else me.square
        squares = fight.map.footprint(at, me.size)
        dodges = (ability.verb, ability.ap) == ("dodge", 1)
        dangers = [
            attacker.name
            for attacker, attack, lit in blows
            if lit & squares and not (dodges and me.can_roll_through(attack))
        ]
        parts += [f"in danger from {listing(dangers, 'and')}"] if dangers else []
    return "; ".join(parts)


def why_not(fight: KharonCombat, me: Fighter, text: str) -> str | None:
    who = f"{me} at {fight.map.name(me.square)}"
    verb, *rest = fold(text).split() or [""]
    known = {fold(name): ability for name, ability in me.abilities.items()}
    ability = known.get(fold(text) if verb == "cast" else verb)
    if ability is None:
        lack = _lack(me, verb)
        return lack and f"{who} {lack}."
    for unit, price, purse in (("SP", ability.sp, me.sp), ("FP", ability.fp, me.fp)):
        if price > purse:
            return f"{who} has {purse} {unit}, and the {ability.title} costs {price}."
    if verb not in FOOTWORK:
        nothing = f"Nothing follows {verb!r}: it has no target, and the token does not turn."
        return None if fold(text) in known else nothing
    if len(rest) != 2 or rest[1] not in FACINGS:
        return f"Write '{verb} SQUARE FACING', where FACING is {listing(FACINGS)}."
    why = why_no_room(fight, me, rest[0]) or _why_no_path(fight, me, ability, rest[0])
    return why and f"{who} cannot {verb} to {rest[0]}: {why}."


def _lack(me: Fighter, verb: str) -> str | None:
    """Why a combatant has no such action at all."""
    if verb == "dodge" and me.derived.burden != "overloaded":
        return "has a dodge distance of 0"
    if verb in FOOTWORK:
        return f"is too laden to {verb}, with a load of {load(me.derived)}"
    if verb == "cast":
        spells = [spell.name for spell in me.spells]
        return f"can cast only {listing(spells, 'and')}" if spells else "has no spells"
    if verb in ("light", "heavy"):
        return f"has no {verb} attack in {HANDS[me.grip]}"
    return "has no weapon art" if verb == "art" else None


def why_no_room(fight: KharonCombat, me: Fighter, square: str) -> str | None:
    """Why a token cannot stand on the square of this name, as a clause."""
    ground = fight.map
    if (at := ground.find(square)) is None:
        return f"the map's squares run from {ground.extent}"
    if fault := ground.fault(at, me.size):
        return fault
    for one in fight.tokens():
        if one is not me and ground.footprint(one.square, one.size) & ground.footprint(at, me.size):
            return f"{one} is in the way"
    return None


def _why_no_path(fight: KharonCombat, me: Fighter, way: Ability, square: str) -> str | None:
    """Why a move, a run or a dodge cannot name a square that has room."""
    ground, at, limit = fight.map, me.square, counted(way.steps, "step")
    to = cast(int, ground.find(square))
    if to == at and way.fewest:
        return f"a {way.verb} must leave its square; 'move' turns on the spot"
    if (distance := ground.gap(at, 1, to, 1)[0]) > way.steps:
        return f"it is {counted(distance, 'square')} away, and a {way.verb} is at most {limit}"
    if to not in ground.walk(at, me.size, way.steps, ()):
        walls = "walls, shut doors" if ground.shut else "walls"
        return f"{walls} or obstacles leave no way in {limit}, and no step cuts a corner"
    if to not in ground.walk(at, me.size, way.steps, fight.taken()):
        return f"other tokens leave no way in {limit}"
    is_near = way.verb == "run" and to in ground.walk(at, me.size, way.fewest - 1, fight.taken())
    return "a move reaches it, and a run must go farther" if is_near else None
