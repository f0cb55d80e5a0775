"""Weapon against weapon, and where on the map the blows fall."""

from collections.abc import Iterator
from itertools import combinations
from typing import Any

from tiltyard.engine import Event
from tiltyard.engine.studies import Bout, Cell, EventMap, Matchups, Study, by_name
from tiltyard.files.content import Library
from tiltyard.systems.kharon.battle_map import FLOOR, BattleMap, column_name
from tiltyard.systems.kharon.events import Hit
from tiltyard.systems.kharon.gear import Weapon
from tiltyard.systems.kharon.setup import KharonSetup

_YARD = "\n".join([FLOOR * 7] * 7)
_CORNERS = ({"at": "b4", "facing": "east"}, {"at": "f4", "facing": "west"})
_MOST_WEAPONS = 14


def studies(setup: KharonSetup, ground: BattleMap, library: Library) -> Iterator[Study]:
    yield _hit_map(ground)
    yield _weapon_table(setup, library)


def _hit_map(ground: BattleMap) -> EventMap:
    def square(column: int, row: int) -> Cell:
        return str(row + 1), column_name(column)

    def locate(event: Event) -> Cell | None:
        return square(*ground.place(event.target_square)) if isinstance(event, Hit) else None

    return EventMap(
        "Where hits land",
        "Hits in 100 fights, by the square on which the target stood (a large token's top left).",
        ("Row", "Column"),
        {
            square(column, row): terrain != FLOOR
            for row, line in enumerate(ground.rows)
            for column, terrain in enumerate(line)
        },
        locate,
    )


def _weapon_table(setup: KharonSetup, library: Library) -> Matchups:
    """The encounter's own weapons stand in for any of the same name."""
    held = by_name(
        (one.weapon.name, one.name, one.weapon) for one in setup.combatants if one.weapon
    )
    names = list(held | library.entries("weapons"))[:_MOST_WEAPONS]
    weapons = {name: held.get(name) or library.checked("weapons", name, Weapon) for name in names}
    rules = setup.rules.model_dump(mode="json", exclude_none=True)

    def duel(*pair: str) -> dict[str, Any]:
        combatants = [
            {"name": side, "side": side, **corner, **_armed(weapons[name])}
            for side, corner, name in zip(("row", "column"), _CORNERS, pair, strict=True)
        ]
        return {"system": setup.system, "rules": rules, "map": _YARD, "combatants": combatants}

    return Matchups(
        "Weapon against weapon",
        "The score of the row's weapon against the column's, under this encounter's house rules. "
        "Two fighters with 10 in every stat (or what the weapon requires) start four squares apart "
        "in a bare yard. The weapons that come with Tiltyard are ours.",
        ("Weapon", "Against"),
        {pair: Bout(duel(*pair), "row") for pair in combinations(sorted(weapons), 2)},
        round_robin=True,
        with_means=True,
        work=150,
        margin=0.03,
    )


def _armed(weapon: Weapon) -> dict[str, Any]:
    raised = {stat: need for stat, need in weapon.requires.items() if need > 10}
    return {"weapon": weapon.model_dump(mode="json", exclude_none=True), **raised}
