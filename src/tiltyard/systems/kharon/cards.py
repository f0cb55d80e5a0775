"""An attack as every sheet shows it: its title, its figures and a diagram of its zones."""

from collections.abc import Iterator

from tiltyard.engine.forms import Card
from tiltyard.systems.kharon.battle_map import FLOOR, BattleMap
from tiltyard.systems.kharon.fighter import Fighter
from tiltyard.systems.kharon.gear import Attack, Weapon
from tiltyard.systems.kharon.sheet import HANDS, Ability, DerivedStats, attack_ability

ATTACK_TITLES = {
    f"{verb}_{grip}": f"{verb.title()}, {hands}"
    for grip, hands in HANDS.items()
    for verb in ("light", "heavy")
} | {"art": "Weapon art"}
"""The title of each of a weapon's keys."""

_MOST_REACH_DRAWN = 8


def titled_attacks(sheet: DerivedStats) -> dict[str, Ability]:
    """List the attacks of each grip, then those that need none."""
    held, either = {}, {}
    for grip, attacks in sheet.attacks.items():
        for attack in attacks:
            if title := ATTACK_TITLES.get(f"{attack.verb}_{grip}"):
                held[title] = attack
            else:
                own = "cast " * attack.verb.startswith("cast ") + attack.title
                either[ATTACK_TITLES.get(attack.verb, own[:1].upper() + own[1:])] = attack
    return held | either


def wielded_cards(me: Fighter) -> list[Card]:
    return [_card(title, attack, me.size) for title, attack in titled_attacks(me.derived).items()]


def weapon_cards(weapon: Weapon) -> Iterator[Card]:
    for key, title in ATTACK_TITLES.items():
        if attack := getattr(weapon, key):
            yield unscaled_card(title, attack)


def unscaled_card(title: str, attack: Attack) -> Card:
    return _card(title, attack_ability(title, title, attack, bonus=0), size=1)


def _card(title: str, attack: Ability, size: int) -> Card:
    prices = {"AP": attack.ap, "SP": attack.sp, "FP": attack.fp}
    paid = {unit: price for unit, price in prices.items() if price}
    figures = {"Damage": attack.damage, **paid, "Frames": attack.frames}
    note = f"{', '.join(attack.zones).capitalize()}; {extent(attack)}."
    return Card(title, figures, note, diagram(attack, size))


def extent(attack: Ability) -> str:
    """Write an extent such as "reach 2, advance 1"."""
    cut = f" (drawn to {_MOST_REACH_DRAWN})" if attack.reach > _MOST_REACH_DRAWN else ""
    return f"reach {attack.reach}{cut}" + (f", advance {attack.steps}" if attack.steps else "")


def diagram(attack: Ability, size: int) -> tuple[str, ...]:
    """An attack on open floor, by the rule that resolves it, in the marks of `Card.diagram`."""
    reach = min(attack.reach, _MOST_REACH_DRAWN)
    width = size + 2 * reach
    ground = BattleMap("\n".join([FLOOR * width] * (width + attack.steps)))
    end, start = ground.square(reach, reach), ground.square(reach, reach + attack.steps)
    lit = ground.lit(end, size, "north", attack.zones, reach)
    trail = frozenset().union(*(ground.footprint(at, size) for at in range(end, start + 1, width)))
    layers = {"^": ground.footprint(end, size), "*": lit, ":": trail}

    def mark(column: int, row: int) -> str:
        square = ground.square(column, row)
        return next((sign for sign, squares in layers.items() if square in squares), FLOOR)

    rows = ("".join(mark(column, row) for column in range(width)) for row in range(ground.height))
    return tuple(row for row in rows if row.strip(FLOOR))
