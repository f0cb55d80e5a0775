"""For the table: sheets, cards for weapons and spells, and tokens."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from pydantic import ValidationError

from tiltyard.engine import InputError
from tiltyard.engine.files.complaints import complain
from tiltyard.engine.files.content import Library
from tiltyard.engine.printables import (
    Block,
    Deck,
    Diagram,
    Diagrams,
    Face,
    Heading,
    Pages,
    Printable,
    Prose,
    Stats,
    Terms,
    Token,
    Tokens,
    Tracks,
)
from tiltyard.systems.kharon.events import counted
from tiltyard.systems.kharon.explanations import cost
from tiltyard.systems.kharon.forms import attack_card
from tiltyard.systems.kharon.gear import STATS, Gear, Spell, Weapon
from tiltyard.systems.kharon.marks import initials
from tiltyard.systems.kharon.setup import KharonCombatant
from tiltyard.systems.kharon.sheet import GRIPS, HANDS, Ability, Sheet, attack_ability

if TYPE_CHECKING:
    from tiltyard.systems.kharon.game import Kharon

SomeGear = TypeVar("SomeGear", bound=Gear)

_TWO_POKER_CARDS = (3.5, 5.0)
_KEY = "The arrow is the token as it strikes. Filled squares are lit, and dots mark its advance."
_HELD = {
    f"{verb}_{grip}": f"{verb.title()}, {hands}"
    for grip, hands in zip(GRIPS, HANDS, strict=True)
    for verb in ("light", "heavy")
} | {"art": "Weapon art"}


def sheets(game: "Kharon") -> Pages:
    pages = [
        Face(one.name, f"side: {one.side}", list(_sheet(one, sheet)))
        for one, sheet in zip(game.setup.combatants, game.rules.sheets, strict=True)
    ]
    ours = "Named gear and builds, advance and size are Tiltyard's; some figures are its rulings."
    return Pages("Sheets", ours, pages)


def _sheet(one: KharonCombatant, sheet: Sheet) -> Iterator[Block]:
    if one.about:
        yield Prose(one.about, "flavour")
    yield Stats({stat: getattr(one, stat) for stat in STATS}, across=5)
    yield Tracks({"HP": sheet.hp, "SP": sheet.sp, "FP": sheet.fp})
    derived = {
        "i-frames": sheet.iframes,
        "dodge steps": sheet.dodge_distance,
        "resisted a hit": sheet.damage_resisted,
        "spell slots": sheet.slots,
        f"load: {sheet.burden}": f"{float(sheet.load):g} of {sheet.max_load}",
        "size": sheet.size,
    }
    yield Stats(derived, across=len(derived))
    yield Heading("Footwork")
    ways = [way for way in sheet.abilities[0].values() if not way.zones]
    yield Terms({way.verb: _footwork(way) for way in ways}, across=3)
    if attacks := _attacks(sheet):
        arms = [gear.name for gear in (one.weapon, *one.spells) if gear]
        yield Heading("Attacks", ", ".join(arms))
        diagrams = [_diagram(title, attack, sheet.size) for title, attack in attacks.items()]
        yield Diagrams(diagrams, across=3 if len(diagrams) <= 6 else 4)
        yield Prose(f"{_KEY} Damage includes scaling.", "note")


def _footwork(way: Ability) -> str:
    return cost(way) + (f"; up to {counted(way.steps, 'step')}" if way.steps else "")


def _attacks(sheet: Sheet) -> dict[str, Ability]:
    """By title: those of each grip, then those that need none."""
    held, either = {}, {}
    for grip, attacks in zip(GRIPS, sheet.attacks, strict=True):
        for attack in attacks:
            if title := _HELD.get(f"{attack.verb}_{grip}"):
                held[title] = attack
            else:
                either[_HELD.get(attack.verb, f"Cast {attack.title}")] = attack
    return held | either


def _diagram(title: str, attack: Ability, size: int = 1) -> Diagram:
    return Diagram(*attack_card(title, attack, size))


def tokens(game: "Kharon") -> Tokens:
    sizes = [one.size for one in game.setup.combatants]
    pieces = list(map(Token, game.names, initials(game.names), game.side_of, sizes))
    return Tokens("Tokens", "Tokens wider than one square are Tiltyard's addition.", pieces)


def carried_weapons(game: "Kharon") -> Deck:
    return _weapons(_distinct((one.weapon for one in game.setup.combatants), "weapon"))


def known_spells(game: "Kharon") -> Deck:
    spells = (spell for one in game.setup.combatants for spell in one.spells)
    return _spells(_distinct(spells, "spell"))


def _distinct(held: Iterable[SomeGear | None], kind: str) -> list[SomeGear]:
    if distinct := {gear.model_dump_json(): gear for gear in held if gear}:
        return list(distinct.values())
    raise InputError(f"nobody here has a {kind}. Name no encounter to print them all.")


def _named(kind: str, model: type[SomeGear]) -> Iterator[SomeGear]:
    library = Library("kharon", Path(__file__).parent)
    for name, entry in library.entries(kind).items():
        yield _read(model, name, entry, f"{library.file_of(kind, name)}, {name!r}")


def _read(model: type[SomeGear], name: str, entry: object, source: str) -> SomeGear:
    if not isinstance(entry, dict):
        raise InputError(f'{source}: it must be a table, under a heading such as ["{name}"].')
    table = {"name": name, **entry}
    try:
        return model.model_validate(table)
    except ValidationError as error:
        raise complain(error, model, table, lambda _: source) from None


def _weapons(weapons: Iterable[Weapon]) -> Deck:
    cards = []
    for weapon in weapons:
        diagrams = [
            _diagram(title, attack_ability(field, title, attack, 0))
            for field, title in _HELD.items()
            if (attack := getattr(weapon, field))
        ]
        cards.append(_card(weapon, f"weapon, weight {weapon.weight:g}", diagrams))
    return Deck("Weapons", "Named weapons and advance are Tiltyard's.", cards, _TWO_POKER_CARDS)


def _spells(spells: Iterable[Spell]) -> Deck:
    cards = [
        _card(
            spell,
            f"spell, {counted(spell.slots, 'slot')}",
            [_diagram("Cast", attack_ability("cast", spell.name, spell, 0))],
        )
        for spell in spells
    ]
    return Deck("Spells", "Named spells and advance are Tiltyard's.", cards)


def _card(gear: Gear, kind: str, diagrams: list[Diagram]) -> Face:
    terms = {
        "Adds": " + ".join(f"{stat.title()} × {by:g}" for stat, by in gear.scaling.items()),
        "Requires": ", ".join(f"{stat.title()} {least}" for stat, least in gear.requires.items()),
    }
    blocks: list[Block] = [Prose(gear.about, "flavour")] if gear.about else []
    blocks.append(Diagrams(diagrams, across=min(len(diagrams), 3) or 1))
    blocks.append(Terms({term: words for term, words in terms.items() if words}))
    return Face(gear.name.capitalize() if gear.name.islower() else gear.name, kind, blocks)


PRINTABLES = (
    Printable("sheets", "A page for each combatant, with every attack drawn.", sheets),
    Printable(
        "weapons",
        "Cards with zone diagrams: every weapon, or those carried.",
        carried_weapons,
        lambda: _weapons(_named("weapons", Weapon)),
    ),
    Printable(
        "spells",
        "Cards with zone diagrams: every spell, or those known.",
        known_spells,
        lambda: _spells(_named("spells", Spell)),
    ),
    Printable("tokens", "Quadrant tokens, at one inch a square.", tokens),
)
