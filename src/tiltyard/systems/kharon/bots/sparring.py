"""The encounters that `learned.npz` is learned from. Run it to write them into a folder.

Most weapons and maps are made up at random. Some that ship are left out, so that the benchmark can
test the bot on gear and ground that it has never met.
"""

import sys
from copy import deepcopy
from pathlib import Path
from random import Random
from typing import Any

from tiltyard.files.content import Library
from tiltyard.files.toml_text import document
from tiltyard.systems.kharon.battle_map import FACINGS, FLOOR, OBSTACLE, WALL, BattleMap

UNSEEN_WEAPONS = ("halberd", "sabre", "whip", "lance")
UNSEEN_MAPS = ("cloister", "crypt", "gatehouse")
ENCOUNTERS = 1100

_ZONES = (
    *[["front"], ["front", "left", "right"]] * 3,
    *[["front", "left", "right", "rear"]] * 2,
    *(["front", "left"], ["front", "right"], ["front", "rear"], ["left", "right"]),
    *(["left", "right", "rear"], ["front", "right", "rear"]),
)
_CROWDS = ((1, 2), (1, 2), (2, 2), (2, 2), (1, 3), (1, 1, 1), (1, 1, 1), (2, 3), (2, 5), (4, 1))
_SHARE_OF_DUELS = 0.8
_LIBRARY = Library("kharon", Path(__file__).parents[1])


def encounter(seed: int) -> dict[str, Any]:
    rng = Random(seed)
    sides = (1, 1) if rng.random() < _SHARE_OF_DUELS else rng.choice(_CROWDS)
    fighters: list[dict[str, Any]] = []
    for side, count in enumerate(sides):
        outnumbered = sum(sides[:side] + sides[side + 1 :]) / (len(sides) - 1) / count
        for _ in range(count):
            named = {"name": f"Fighter {len(fighters) + 1}", "side": f"side {side + 1}"}
            fighters.append(named | _fighter(rng, outnumbered))
    rows = _ground(rng)
    while not _place(rng, BattleMap(rows), fighters):
        rows = _ground(rng)
    rules = {"backstab": 2} if rng.random() < 0.1 else {}
    return {"system": "kharon", "map": rows, "rules": rules, "combatants": fighters}


def _shipped(rng: Random, kind: str) -> str:
    """The name of any entry that makes no use of what is left out."""
    entries = _LIBRARY.entries(kind).items()
    unseen = (*UNSEEN_WEAPONS, *UNSEEN_MAPS)
    return rng.choice([name for name, one in entries if one.get("weapon", name) not in unseen])


def _fighter(rng: Random, outnumbered: float) -> dict[str, Any]:
    """One who is outnumbered gets more HP, so that most fights are close."""
    kind, toughness = rng.random(), outnumbered**1.3
    if kind < 0.08:
        return {"build": _shipped(rng, "builds")}
    if kind < (0.13 if outnumbered == 1 else 0.45):
        hp = {"hp": max(round(rng.uniform(12, 26) * toughness), 3)} if rng.random() < 0.7 else {}
        return {"monster": _shipped(rng, "monsters"), **hp}
    fighter: dict[str, Any] = {
        "weapon": _retuned(rng) if rng.random() < 0.4 else _weapon(rng),
        "hp": max(round(rng.choice([15, 15, rng.uniform(8, 30)]) * toughness), 3),
    }
    if rng.random() < 0.4:
        fighter |= {
            "endurance": rng.randint(6, 16),
            "adaptability": rng.choice([1, 10, 10, 20, 30]),
            "resistance": rng.choice([10, 10, 20]),
            "gear_weight": rng.choice([0, 0, 0, 0, 34, 60]),
            "strength": rng.choice([10, 20]),
            "size": rng.choice([1] * 10 + [2, 2, 3]),
            "grip": rng.choice(["1h", "2h"]),
        }
    if rng.random() < 0.2:
        stats = {"attunement": rng.choice([20, 30]), "intelligence": 18, "faith": 14}
        fighter |= {"spells": [_shipped(rng, "spells")], **stats}
    return fighter


def _retuned(rng: Random) -> dict[str, Any]:
    """A shipped weapon with a few numbers changed, as a designer might change them."""
    weapon: dict[str, Any] = deepcopy(_LIBRARY.entries("weapons")[_shipped(rng, "weapons")])
    for attack in (one for one in weapon.values() if isinstance(one, dict) and "zones" in one):
        for key, most in (("reach", 1), ("damage", 1), ("sp", 3)):
            if rng.random() < 0.4:
                attack[key] = max(attack[key] + rng.randint(-most, most), 1)
    return weapon


def _weapon(rng: Random) -> dict[str, Any]:
    attacks = {
        f"{verb}_{grip}": _attack(rng, rng.choice(aps), rng.randint(*costs))
        for grip in ("1h", "2h")
        for verb, aps, costs in (
            ("light", [1] * 15 + [2], (3, 11)),
            ("heavy", [1], (9, 15)) if rng.random() < 0.35 else ("heavy", [2] * 7 + [3], (4, 11)),
        )
        if verb == "light" or rng.random() < 0.9
    }
    art = _attack(rng, 1, rng.randint(4, 11))
    return attacks | {"art": art | {"fp": rng.randint(10, 20), "frames": rng.choice([2, 2, 3])}}


def _attack(rng: Random, ap: int, sp: int) -> dict[str, Any]:
    """The more ground an attack covers, the less harm it tends to do, unless it costs more."""
    zones, advance = rng.choice(_ZONES), rng.choice([0, 0, 0, 0, 1, 1, 1, 2, 3])
    reach = rng.choice([1, 2, 2, 3, 3, 3, 4, 4]) + (ap > 1) + (len(zones) == 1 and not advance)
    damage = (5.3 + sp / 3.5 - 0.7 * reach - 0.3 * len(zones) + rng.uniform(-1, 1.3)) * ap
    return {
        "zones": zones,
        "reach": reach,
        "advance": advance,
        "damage": max(round(damage), 2),
        "ap": ap,
        "sp": sp,
        "frames": rng.choice([1, 1, 1, 2, 2, 2, 2, 3, 4] if ap == 1 else [2, 2, 3, 3, 4]),
    }


def _ground(rng: Random) -> str:
    if rng.random() < 0.4:
        name = "yard" if rng.random() < 0.7 else _shipped(rng, "maps")
        return str(_LIBRARY.entries("maps")[name]["rows"])
    width, height = rng.randint(6, 11), rng.randint(4, 9)
    rows = [[FLOOR] * width for _ in range(height)]
    for _ in range(rng.randint(0, 5)):
        # A wall joins the edge, or a token could circle it for ever.
        column, length = rng.randrange(width), rng.randint(1, height // 2)
        for row in rows[:length] if rng.random() < 0.5 else rows[-length:]:
            row[column] = WALL
    for _ in range(rng.choice([0, 0, 1, 2, 4])):
        rng.choice(rows)[rng.randrange(width)] = OBSTACLE
    return "".join("".join(row) + "\n" for row in rows)


def _place(rng: Random, ground: BattleMap, fighters: list[dict[str, Any]]) -> bool:
    """Stand everybody where they can walk to the first. Say whether there was room."""
    taken: set[int] = set()
    squares = list(range(ground.width * ground.height))
    for fighter in fighters:
        template = _LIBRARY.entries("monsters").get(fighter.get("monster", ""), {})
        size = fighter.get("size", template.get("size", 1))
        fitting = [at for at in squares if ground.fits(*ground.place(at), size)]
        if not (free := [at for at in fitting if taken.isdisjoint(ground.footprint(at, size))]):
            return False
        at = rng.choice(free)
        squares = sorted(set().union(*ground.spread([at], 1)))
        taken |= ground.footprint(at, size)
        fighter |= {"at": ground.name(at), "facing": rng.choice(FACINGS)}
    return len(squares) > 20


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(ENCOUNTERS):
        text = document(encounter(number))
        (folder / f"{number:04}.toml").write_text(text, encoding="utf-8")
