"""The SVG of what stands and is marked on the map, in the units of `terrain`."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import hypot
from typing import NamedTuple

from markupsafe import Markup

from tiltyard.engine.game import AnyGame
from tiltyard.engine.markup import side_class
from tiltyard.systems.kharon.battle_map import AHEAD, FLOOR, BattleMap, Squares
from tiltyard.systems.kharon.cards import diagram
from tiltyard.systems.kharon.marks import Threat, countdown, initials
from tiltyard.systems.kharon.sheet import Ability
from tiltyard.systems.kharon.terrain import MARGIN, SQUARE, corner, outline
from tiltyard.systems.kharon.words import shape

_BOSSES = (
    "M0-9.5a9.5 9.5 0 1 0 .01 0z",
    "M0-12L12 0 0 12-12 0z",
    "M-8.5-8.5h17v17h-17z",
    "M-5.5-9.5h11L11 0 5.5 9.5h-11L-11 0z",
)
"""Each side's tokens have a boss of their own shape, so that colour is not the only sign."""
_MOST_OWNERS = 3
_CLEAR_OF_BOSS = 11
_PICTURED = {"^": "wielder", "*": "struck", ":": "trail", FLOOR: "bare"}


class Pose(NamedTuple):
    """Where a token is drawn, as CSS transforms."""

    place: Markup
    turn: Markup


class Crest(NamedTuple):
    """What tells a token from the others."""

    colour: Markup
    """Its side's CSS class."""
    boss: Markup


@lru_cache(maxsize=128)
def crests(game: AnyGame) -> list[Crest]:
    """By seat."""
    return [
        Crest(Markup(side_class(game, side)), _boss(side, mark))
        for side, mark in zip(game.side_of, initials(game.names), strict=True)
    ]


def _boss(side: int, letter: str) -> Markup:
    drawn = Markup('<path class="boss" d="{}"/><text y="4.3">{}</text>')
    return drawn.format(_BOSSES[side % len(_BOSSES)], letter)


def whole(ground: BattleMap) -> str:
    return _view_box(0, 0, ground.width, ground.height)


@lru_cache(maxsize=2048)
def bounds(ground: BattleMap, squares: Squares) -> str:
    """The smallest view box that holds these squares."""
    columns, rows = zip(*map(ground.place, squares), strict=True)
    left, top = min(columns), min(rows)
    return _view_box(left, top, max(columns) + 1 - left, max(rows) + 1 - top)


def _view_box(left: int, top: int, columns: int, rows: int) -> str:
    across, down = columns * SQUARE + 2 * MARGIN, rows * SQUARE + 2 * MARGIN
    return f"{left * SQUARE - MARGIN} {top * SQUARE - MARGIN} {across} {down}"


def _middle(ground: BattleMap, at: int, size: int) -> tuple[int, int]:
    x, y = corner(ground, at)
    return x + size * SQUARE // 2, y + size * SQUARE // 2


@lru_cache(maxsize=8192)
def pose(ground: BattleMap, at: int, size: int, facing: str) -> Pose:
    (x, y), (across, down) = _middle(ground, at, size), AHEAD[facing]
    # A browser turns a matrix by the shorter way round, which it does not do for an angle.
    turn = f"matrix({-down},{across},{-across},{-down},0,0)"
    return Pose(Markup(f"translate({x}px,{y}px) scale({size})"), Markup(turn))


@lru_cache(maxsize=2048)
def path(ground: BattleMap, squares: Squares) -> Markup:
    return Markup(outline(ground, sorted(squares)))


@lru_cache(maxsize=4096)
def intent(ground: BattleMap, lit: Squares, ends: Pose | None, crest: Crest) -> Markup:
    """The squares that a plan lights, and its owner's ghost if it ends elsewhere."""
    ghost = ends and (
        f'<g class="ghost token {crest.colour}" style="transform:{ends.place}">'
        f'<use href="#quadrants" style="transform:{ends.turn}"/>{crest.boss}</g>'
    )
    return Markup(f'<path class="lit" d="{path(ground, lit)}"/>{ghost or ""}')


@lru_cache(maxsize=4096)
def way(ground: BattleMap, start: tuple[int, int], end: tuple[int, int]) -> Markup:
    """A line between two tokens, each a square and a size, that leaves their letters clear."""
    (x, y), (to_x, to_y) = _middle(ground, *start), _middle(ground, *end)
    length = hypot(to_x - x, to_y - y)
    first, last = _CLEAR_OF_BOSS * start[1], length - _CLEAR_OF_BOSS * end[1]
    if last <= first:
        return Markup()
    shares = first / length, last / length
    points = (f"{x + (to_x - x) * share:.0f} {y + (to_y - y) * share:.0f}" for share in shares)
    return Markup(f"M{'L'.join(points)}")


def threatened(
    ground: BattleMap, square: int, over: Sequence[Threat], crests: Sequence[Crest]
) -> str:
    """A square under wind-ups: a foe's or only friends', how soon, and each owner's boss."""
    x, y = corner(ground, square)
    kind = "friends" if all(threat.friendly for threat in over) else "foes"
    owners = "".join(
        f'<g class="token {crests[threat.seat].colour}" transform="translate({32 - 12 * rank} 32)'
        f'scale(.6)">{crests[threat.seat].boss}</g>'
        for rank, threat in enumerate(over[:_MOST_OWNERS])
    )
    return (
        f'<g class="{kind}{"" if over[0].due == 1 else " later"}" transform="translate({x} {y})">'
        f'<rect width="{SQUARE}" height="{SQUARE}"/>'
        f'<text class="due" x="8" y="14">{countdown(over[0].due)}</text>{owners}</g>'
    )


@lru_cache(maxsize=20_000)
def square_button(ground: BattleMap, square: int, on_token: bool) -> str:
    (x, y), name = corner(ground, square), ground.name(square)
    look = ' class="clear"' if on_token else ""
    return (
        f'<use href="#reach" transform="translate({x} {y})" data-word="{name}" '
        f'role="button" aria-label="{name}" tabindex="-1"{look}/>'
    )


def door_handles(ground: BattleMap) -> Iterator[tuple[str, float, float]]:
    """For each door, the correction that opens or shuts it, and its middle."""
    for number, (x, y, to_x, to_y) in enumerate(ground.lines.doors if ground.lines else (), 1):
        verb = "open" if ground.shut >> number & 1 else "shut"
        yield f"{verb} door {number}", (x + to_x) * SQUARE / 2, (y + to_y) * SQUARE / 2


def zone_picture(attack: Ability, size: int) -> Markup:
    """An attack's diagram, for its button in the menu."""
    rows = diagram(attack, size)
    while all(row[0] == row[-1] == FLOOR for row in rows):
        rows = tuple(row[1:-1] for row in rows)
    cells: dict[str, str] = {}
    for y, row in enumerate(rows):
        for x, mark in enumerate(row):
            cells[mark] = f"{cells.get(mark, '')}M{x} {y}h.86v.86h-.86z"
    paths = "".join(f'<path class="{_PICTURED[mark]}" d="{d}"/>' for mark, d in cells.items())
    return Markup(
        '<svg class="zone" data-picture="{}" role="img" aria-label="{}" viewBox="0 0 {} {}">'
        "{}</svg>"
    ).format(attack.verb, shape(attack), len(rows[0]), len(rows), Markup(paths))
