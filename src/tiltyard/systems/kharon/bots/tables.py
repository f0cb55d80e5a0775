"""Geometry for the bot, in tables that machine code can read without asking Python again.

A window is a square of cells about a token's top left, as a flat tuple that runs along its rows.
One that shows an attack serves every square of the map, so few are ever made.
"""

from collections.abc import Sequence
from functools import lru_cache
from math import log2

from tiltyard.systems.kharon.battle_map import AHEAD, FACINGS, WALL, BattleMap
from tiltyard.systems.kharon.plans import FOOTWORK
from tiltyard.systems.kharon.routes import Body, steps_to_strike
from tiltyard.systems.kharon.sheet import Ability, DerivedStats

Window = tuple[int, ...]
Room = tuple[tuple[int, ...], tuple[int, ...]]
"""The offsets from a token's cell to the cells within one step, and to those two steps away."""

FAR = 1000
_USUAL_VERBS = (*FOOTWORK, "wait", "grip")
_LONGEST_LUNGE = 10
_REMEMBERED = 4096


@lru_cache(_REMEMBERED)
def zone_window(
    zones: tuple[str, ...], reach: int, turn: int, size: int, target_size: int, radius: int
) -> Window:
    """1 wherever an attack on open ground would catch a target, or the target cannot go."""
    ground, width = _open_ground(radius), 2 * radius + 1
    at, cells = ground.square(radius, radius), [0] * width**2
    for square in ground.lit(at, size, FACINGS[turn], zones, reach) | ground.footprint(at, size):
        for under in ground.footprint(0, target_size):
            cells[square - under] = 1
    return tuple(cells)


@lru_cache(8)
def _open_ground(radius: int) -> BattleMap:
    return BattleMap(("." * (2 * radius + 1) + "\n") * (2 * radius + 1))


@lru_cache(_REMEMBERED)
def shelter_window(ground: BattleMap, at: int, size: int, reach: int, radius: int) -> Window:
    """1 wherever a wall shelters a square from a token. It is empty if no wall does."""
    squares, (left, top) = ground.near(at, size, reach), ground.place(at)
    if ground.lines:
        is_walled = ground.lines.are_near((left, top), size + reach)
    else:
        is_walled = any(ground.terrain(*ground.place(square)) == WALL for square in squares)
    cells = [0] * (2 * radius + 1) ** 2
    for square in squares if is_walled else ():
        column, row = ground.place(square)
        if ground.terrain(column, row) != WALL:
            cell = (row - top + radius) * (2 * radius + 1) + column - left + radius
            cells[cell] = int(ground.blocks_blow(ground.nearest_square(at, size, square), square))
    return tuple(cells) if any(cells) else ()


@lru_cache(_REMEMBERED)
def room(ground: BattleMap, at: int, size: int, radius: int) -> Room:
    (left, top), near = ground.place(at), ground.walk(at, size, 1, ())
    cells = {
        square: (top - row) * (2 * radius + 1) + left - column
        for square in ground.walk(at, size, 2, ())
        for column, row in [ground.place(square)]
    }
    return tuple(map(cells.pop, near)), tuple(cells.values())


@lru_cache(_REMEMBERED)
def clear_runs(ground: BattleMap, at: int, size: int) -> tuple[int, ...]:
    """How far a token could lunge with each facing, on an empty map."""
    ends = {facing: ground.lunge(at, size, facing, _LONGEST_LUNGE, ()) for facing in FACINGS}
    return tuple((end - at) // ground.square(*AHEAD[facing]) for facing, end in ends.items())


@lru_cache(_REMEMBERED)
def walks(ground: BattleMap, at: int, size: int, fewest: int, most: int) -> tuple[int, ...]:
    """The squares that a way of moving could name, on an empty map."""
    too_near = ground.walk(at, size, fewest - 1, ()) if fewest else ()
    return tuple(to for to in ground.walk(at, size, most, ()) if to not in too_near)


@lru_cache(_REMEMBERED)
def steps_left(
    ground: BattleMap, size: int, foes: tuple[Body, ...], squares: tuple[int, ...]
) -> tuple[int, ...]:
    """From each of some squares, the steps round the walls until a foe is next to a token."""
    steps = steps_to_strike(ground, size, 1, foes)
    return tuple(steps.get(square, FAR) for square in squares)


@lru_cache(_REMEMBERED)
def by_worth(sheet: DerivedStats, grip: str) -> tuple[Ability, ...]:
    """A grip's attacks. The first is its staple: the hardest of the quickest that cost no FP."""
    return tuple(sorted(sheet.attacks[grip], key=lambda one: (one.fp > 0, one.ap, -one.damage)))


@lru_cache(_REMEMBERED)
def armament(sheet: DerivedStats, grip: str) -> tuple[int, ...]:
    """What a grip offers, in five small numbers."""
    if not (attacks := by_worth(sheet, grip)):
        return 0, 0, 0, 0, 0
    staple = attacks[0]
    return (
        doublings(staple.damage),
        min(20 * staple.sp // (sheet.sp + 1), 12),
        min(round(2 * staple.reach * len(staple.zones) ** 0.5), 16),
        min(2 * (staple.reach + staple.steps), 14),
        5 * (staple.ap > 1 or staple.fp > 0),
    )


@lru_cache(_REMEMBERED)
def reserves(sheet: DerivedStats) -> tuple[int, ...]:
    """How hard, and how widely, somebody can strike with a wind-up and with FP, in four numbers."""

    def best(attacks: Sequence[Ability]) -> tuple[int, int]:
        widths = {one: (one.reach + one.steps / 2) * len(one.zones) ** 0.5 for one in attacks}
        chosen = max(widths, key=lambda one: one.damage * widths[one] / one.ap**2, default=None)
        return (doublings(chosen.damage), min(round(widths[chosen]), 12)) if chosen else (0, 0)

    paid = [one for one in sheet.all_attacks if one.is_affordable(sheet.sp, sheet.fp)]
    return *best([one for one in paid if one.ap > 1]), *best([one for one in paid if one.fp])


@lru_cache(_REMEMBERED)
def doublings(number: int) -> int:
    """A logarithm, in quarters."""
    return round(4 * log2(max(number, 1)))


@lru_cache(_REMEMBERED)
def added_verbs(sheet: DerivedStats, grip: str) -> tuple[str, ...]:
    """Those that a variant has added, and that are no attack."""
    held = sheet.abilities[grip].values()
    return tuple(one.verb for one in held if not (one.zones or one.verb in _USUAL_VERBS))
