"""What Kharon tells the forms: its map, its stats, and the cards of a sheet."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tiltyard.engine.forms import Card, FormHints, Grid
from tiltyard.systems.kharon.board import FLOOR, OBSTACLE, WALL, tidy_map
from tiltyard.systems.kharon.gear import STATS, Attack, Gear, Spell, Weapon
from tiltyard.systems.kharon.lines import MAX_SIDE
from tiltyard.systems.kharon.sheet import Ability, attack_ability

if TYPE_CHECKING:
    from tiltyard.systems.kharon.game import Kharon

_ATTACKS = {
    "light_1h": "Light, one hand",
    "heavy_1h": "Heavy, one hand",
    "light_2h": "Light, two hands",
    "heavy_2h": "Heavy, two hands",
    "art": "Weapon art",
}
_BURDENS = {
    "light": "",
    "heavy": "Too laden to run.",
    "overloaded": "Too laden to run or dodge.",
}


def _sheet_cards(game: "Kharon", seat: int) -> Iterator[Card]:
    one, sheet = game.setup.combatants[seat], game.rules.sheets[seat]
    figures = {
        "HP": sheet.hp,
        "SP": sheet.sp,
        "FP": sheet.fp,
        "Slots": f"{sum(spell.slots for spell in one.spells)} of {sheet.slots}",
        "Load": f"{float(sheet.load):g} of {sheet.max_load}",
        "I-frames": sheet.iframes,
        "Dodge": sheet.dodge_distance,
        "Resists": sheet.damage_resisted,
    }
    yield Card(one.name, figures, f"{one.about} {_BURDENS[sheet.burden]}".strip())
    attacks = {
        _ATTACKS.get(f"{attack.verb}_{hands}h", _ATTACKS.get(attack.verb, attack.title)): attack
        for hands, held in enumerate(sheet.attacks, start=1)
        for attack in held
    }
    for title in sorted(attacks, key=lambda title: "hand" not in title):
        yield attack_card(title, attacks[title], sheet.size)


def _weapon_cards(weapon: Weapon) -> Iterator[Card]:
    yield _gear_card(weapon, {"Weight": f"{weapon.weight:g}"})
    for key, title in _ATTACKS.items():
        if attack := getattr(weapon, key):
            yield _unscaled_card(title, attack)


def _spell_cards(spell: Spell) -> Iterator[Card]:
    yield _gear_card(spell, {"Slots": spell.slots})
    yield _unscaled_card("When cast", spell)


def _gear_card(gear: Gear, figures: dict[str, object]) -> Card:
    scaling = {stat.title(): f"× {factor:g}" for stat, factor in gear.scaling.items()}
    needs = {f"Needs {stat}": least for stat, least in gear.requires.items()}
    return Card(gear.name, {**figures, **scaling, **needs}, gear.about)


def _unscaled_card(title: str, attack: Attack) -> Card:
    return attack_card(title, attack_ability(title, title, attack, bonus=0), size=1)


def attack_card(title: str, attack: Ability, size: int) -> Card:
    from tiltyard.systems.kharon.sheet_pictures import MOST_REACH_DRAWN, zone_diagram

    marks = str.maketrans({"↑": "^", "·": ".", " ": None})
    rows = tuple(zone_diagram(attack, size).plain.translate(marks).splitlines())
    prices = {"AP": attack.ap, "SP": attack.sp, "FP": attack.fp}
    figures = {"Damage": attack.damage, **{k: v for k, v in prices.items() if v}}
    advance = f", advance {attack.steps}" if attack.steps else ""
    cut = f" (drawn to {MOST_REACH_DRAWN})" if attack.reach > MOST_REACH_DRAWN else ""
    note = f"{', '.join(attack.zone_names).capitalize()}; reach {attack.reach}{cut}{advance}."
    return Card(title, {**figures, "Frames": attack.frames}, note, rows)


FORM_HINTS = FormHints(
    labels={**_ATTACKS, "at": "Square"},
    keys={"scaling": STATS, "requires": STATS},
    templates={"build": "builds", "monster": "monsters"},
    placement=("at", "facing"),
    points=STATS,
    budget=120,
    grid=Grid(
        key="map",
        kind="maps",
        terrain={FLOOR: "floor", WALL: "wall", OBSTACLE: "obstacle"},
        longest_side=MAX_SIDE,
        tidy=tidy_map,
        at="at",
        facing="facing",
        size="size",
        imported="imported",
    ),
    proving_ground={
        "map": f"{FLOOR * 11}\n" * 10,
        "combatants": [
            {"name": "Challenger", "side": "challengers", "at": "a1"},
            {"name": "Quintain", "side": "targets", "at": "k1"},
        ],
    },
    sheet_cards=_sheet_cards,
    content_cards={"weapons": _weapon_cards, "spells": _spell_cards},
)
