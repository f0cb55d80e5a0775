"""Universal VTT files, as Dungeondraft and others export them, made into encounters."""

from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from pathlib import PurePath
from typing import Annotated, Any

from pydantic import BaseModel, Field

from tiltyard.engine.forms import Entrant
from tiltyard.files.maps import read_json
from tiltyard.systems.kharon.battle_map import FLOOR
from tiltyard.systems.kharon.imported import FARTHEST, Imported
from tiltyard.systems.kharon.lines import GRAIN, MAX_SIDE
from tiltyard.systems.kharon.map_picture import shrunk
from tiltyard.systems.kharon.placement import place_tokens

_DUELLISTS = (
    {"name": "Maren", "side": "party", "weapon": "longsword"},
    {"name": "Oswin", "side": "foes", "weapon": "spear"},
)

_ON_THE_WALL = 0.05
"""In squares. A door whose ends are both as near as this to a wall's line is set in that wall."""

_Figure = Annotated[float, Field(ge=-FARTHEST / 2, le=FARTHEST / 2, allow_inf_nan=False)]
_Spot = tuple[float, float]


class _Point(BaseModel):
    x: _Figure
    y: _Figure


class _Resolution(BaseModel):
    map_origin: _Point = _Point(x=0, y=0)
    map_size: _Point


class _Portal(BaseModel):
    bounds: tuple[_Point, _Point]
    closed: bool | None = None


class _File(BaseModel):
    """Only what a fight needs. Lights, and the format's number, make no difference."""

    resolution: _Resolution
    line_of_sight: list[list[_Point]] | None = None
    objects_line_of_sight: list[list[_Point]] | None = None
    portals: list[_Portal] | None = None
    image: Any = None


def encounter_from(data: bytes, source: str, tokens: Sequence[tuple[int, int]]) -> dict[str, Any]:
    """The map with these tokens on it, or else with a duel."""
    file = read_json(_File, data, "a Universal VTT map")
    rows = _rows(file.resolution.map_size)
    imported = _with_doorways(_imported(file))
    wanted = [Entrant(*token) for token in tokens or ((0, 1), (1, 1))]
    places = place_tokens(imported.battle_map(rows), wanted)
    if not tokens:
        places = [one | place for one, place in zip(_DUELLISTS, places, strict=True)]
    words = "".join(mark if mark.isalnum() else " " for mark in PurePath(source).stem).split()
    return {
        "title": " ".join(words).capitalize()[:100],
        "map": rows,
        "combatants": places,
        "imported": imported.model_dump(mode="json", exclude_defaults=True),
    }


def _rows(size: _Point) -> str:
    """A part of a square at the edge counts if its centre is on the map."""
    columns, rows = int(size.x + 0.5), int(size.y + 0.5)
    if not (1 <= columns <= MAX_SIDE and 1 <= rows <= MAX_SIDE):
        raise ValueError(
            f"resolution, map_size: it is {size.x:g} by {size.y:g} squares, "
            f"and each must be from 1 to {MAX_SIDE}"
        )
    return f"{FLOOR * columns}\n" * rows


def _imported(file: _File) -> Imported:
    origin, size = file.resolution.map_origin, file.resolution.map_size

    def on_map(line: Sequence[_Point]) -> Iterator[tuple[float, ...]]:
        spots = [(_from(origin.x, point.x), _from(origin.y, point.y)) for point in line]
        return _stretches([spot for spot, _ in groupby(spots)], size)

    lines = [*(file.line_of_sight or ()), *(file.objects_line_of_sight or ())]
    portals = [(door, portal) for portal in file.portals or () for door in on_map(portal.bounds)]
    shut = {door for door, portal in portals if portal.closed}
    doors = sorted(dict(portals), key=lambda door: (sum(door[1::2]), sum(door[::2]), door))
    picture = note = ""
    try:
        picture = shrunk(file.image, max(size.x, size.y)) if file.image else ""
    except ValueError as error:
        note = f"The picture was left out: {error}. The walls and doors are all here."
    return Imported.model_validate(
        {
            "size": (size.x, size.y),
            "walls": [wall for line in lines for wall in on_map(line)],
            "doors": doors,
            "shut": [number for number, door in enumerate(doors, start=1) if door in shut],
            "picture": picture,
            "note": note,
        }
    )


def _with_doorways(imported: Imported) -> Imported:
    """Some programs draw a door on a wall, and leave no gap for it."""
    walls = imported.walls
    for door in imported.doors:
        walls = tuple(piece for wall in walls for piece in _beside(door, wall))
    if walls == imported.walls:
        return imported
    return Imported.model_validate(imported.model_dump() | {"walls": walls})


def _beside(door: Sequence[float], wall: tuple[float, ...]) -> Iterator[tuple[float, ...]]:
    """What is left of a wall without the stretches that run along a door, through its middle."""
    middle = complex(door[0] + door[2], door[1] + door[3]) / 2
    half, start = complex(*door[2:]) - middle, 0
    xs, ys, slack = wall[::2], wall[1::2], _ON_THE_WALL
    if min(xs) - slack <= middle.real <= max(xs) + slack:
        # The door runs from -1 to 1 along the real axis.
        points = [(complex(x, y) - middle) / half for x, y in zip(xs, ys, strict=True)]
        lead: tuple[float, ...] = ()
        for index, (one, other) in enumerate(pairwise(points)):
            if one.real * other.real > 0 or one.real == other.real:
                continue
            slope = (other.imag - one.imag) / (other.real - one.real)
            if (abs(one.imag - slope * one.real) + abs(slope)) * abs(half) > slack:
                continue
            near, far = (door[:2], door[2:]) if one.real < other.real else (door[2:], door[:2])
            piece = (*lead, *wall[start : 2 * index + 2], *(near if abs(one.real) > 1 else ()))
            if len(piece) > 2:
                yield piece
            lead, start = tuple(far) if abs(other.real) > 1 else (), 2 * index + 2
        wall = (*lead, *wall[start:])
    if len(wall) > 2:
        yield wall


def _from(origin: float, figure: float) -> float:
    return (round(figure * GRAIN) - round(origin * GRAIN)) / GRAIN


def _stretches(spots: Sequence[_Spot], size: _Point) -> Iterator[tuple[float, ...]]:
    """The parts of a line that may be on the map. A crop keeps the walls of its whole level."""

    def is_near(segment: tuple[_Spot, _Spot]) -> bool:
        xs, ys = zip(*segment, strict=True)
        return bool(max(xs) >= 0 and min(xs) <= size.x and max(ys) >= 0 and min(ys) <= size.y)

    for near, run in groupby(pairwise(spots), is_near):
        if near:
            starts, ends = zip(*run, strict=True)
            yield tuple(figure for spot in (starts[0], *ends) for figure in spot)
