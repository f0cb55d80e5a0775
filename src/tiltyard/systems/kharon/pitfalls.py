"""What is legal in an encounter, but spoils the fight."""

from collections.abc import Iterator
from itertools import product

from tiltyard.engine import Names
from tiltyard.systems.kharon.board import FLOOR, WALL, Board
from tiltyard.systems.kharon.rules import Rules
from tiltyard.systems.kharon.sheet import Sheet


def warnings(rules: Rules, names: Names) -> list[str]:
    found = [
        f"The wall at {rules.board.name(square)} stands free, so a token can circle it for ever "
        "out of reach. Join it to the edge, or make it an obstacle ('o')."
        for square in _free_standing_walls(rules.board)
    ]
    for name, sheet in zip(names, rules.sheets, strict=True):
        found += dict.fromkeys(f"{name} {flaw}." for flaw in _flaws(sheet))
    return found


def _free_standing_walls(board: Board) -> Iterator[int]:
    """The first wall in each clump that has floor all the way round it."""
    seen: set[tuple[int, int]] = set()
    for row, column in product(range(board.height), range(board.width)):
        if board.terrain(column, row) == WALL and (column, row) not in seen:
            clump = _clump(board, column, row)
            seen |= clump
            if all(board.terrain(*place) for place in clump):
                yield board.square(column, row)


def _clump(board: Board, column: int, row: int) -> set[tuple[int, int]]:
    """The walls and obstacles joined to a square, and the places off the map that they touch."""
    clump, unvisited = {(column, row)}, [(column, row)]
    while unvisited:
        x, y = unvisited.pop()
        for place in product((x - 1, x, x + 1), (y - 1, y, y + 1)):
            if place not in clump and (terrain := board.terrain(*place)) != FLOOR:
                clump.add(place)
                unvisited += [place] if terrain else []
    return clump


def _flaws(sheet: Sheet) -> Iterator[str]:
    if not any(sheet.attacks):
        yield "has no attack or spell"
    for attack in (attack for held in sheet.attacks for attack in held):
        for unit, price, most in (("SP", attack.sp, sheet.sp), ("FP", attack.fp, sheet.fp)):
            if price > most:
                yield f"can never pay for the {attack.title}: it costs {price} {unit}, of {most}"
