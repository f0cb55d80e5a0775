"""What Kharon tells the forms: its map, its stats, and the cards of a sheet."""

from collections.abc import Iterator, Sequence
from typing import Any

from tiltyard.engine.forms import Card, Entrant, FormHints, Grid
from tiltyard.systems.kharon.battle_map import FLOOR, OBSTACLE, WALL, BattleMap, tidy_map
from tiltyard.systems.kharon.cards import ATTACK_TITLES, unscaled_card, weapon_cards, wielded_cards
from tiltyard.systems.kharon.gear import STATS, Gear, Spell, Weapon
from tiltyard.systems.kharon.imported import Imported
from tiltyard.systems.kharon.lines import MAX_SIDE
from tiltyard.systems.kharon.placement import place_tokens
from tiltyard.systems.kharon.rules import KharonCombat
from tiltyard.systems.kharon.words import load

_BURDENS = {
    "light": "",
    "heavy": "Too laden to run.",
    "overloaded": "Too laden to run or dodge.",
}


def _sheet_cards(game: KharonCombat, seat: int) -> Iterator[Card]:
    one, sheet = game.combatants[seat], game.combatants[seat].derived
    figures = {
        "HP": sheet.hp,
        "SP": sheet.sp,
        "FP": sheet.fp,
        "Slots": f"{sum(spell.slots for spell in one.spells)} of {sheet.slots}",
        "Load": load(sheet),
        "I-frames": sheet.iframes,
        "Dodge": sheet.dodge_distance,
        "Resists": sheet.damage_resisted,
    }
    yield Card(one.name, figures, f"{one.about} {_BURDENS[sheet.burden]}".strip())
    yield from wielded_cards(one)


def _weapon_cards(weapon: Weapon) -> Iterator[Card]:
    yield _gear_card(weapon, {"Weight": f"{weapon.weight:g}"})
    yield from weapon_cards(weapon)


def _spell_cards(spell: Spell) -> Iterator[Card]:
    yield _gear_card(spell, {"Slots": spell.slots})
    yield unscaled_card("When cast", spell)


def _gear_card(gear: Gear, figures: dict[str, object]) -> Card:
    scaling = {stat.title(): f"× {factor:g}" for stat, factor in gear.scaling.items()}
    needs = {f"Needs {stat}": least for stat, least in gear.requires.items()}
    return Card(gear.name, {**figures, **scaling, **needs}, gear.about)


def _place(rows: str, imported: Any, tokens: Sequence[Entrant]) -> list[dict[str, str]]:
    ground = Imported.model_validate(imported).battle_map(rows) if imported else BattleMap(rows)
    return place_tokens(ground, tokens)


FORM_HINTS = FormHints(
    labels={**ATTACK_TITLES, "at": "Square"},
    keys={"scaling": STATS, "requires": STATS},
    templates={"monster": "monsters", "build": "builds"},
    menu=("move *", "run *", "dodge *", "light", "heavy", "wait", "grip"),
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
    place=_place,
    sheet_cards=_sheet_cards,
    content_cards={"weapons": _weapon_cards, "spells": _spell_cards},
)
