"""A map's ground as SVG, and sets of squares as paths. A square is `SQUARE` units wide."""

from collections.abc import Iterable
from functools import lru_cache

from markupsafe import Markup

from tiltyard.systems.kharon.board import OBSTACLE, WALL, Board, column_name

SQUARE = 40
MARGIN = 16
"""Round the map, for the names of its columns and rows."""


def corner(board: Board, square: int) -> tuple[int, int]:
    column, row = board.place(square)
    return column * SQUARE, row * SQUARE


def outline(board: Board, squares: Iterable[int]) -> str:
    """A path that fills these squares."""
    corners = (corner(board, square) for square in squares)
    return "".join(f"M{x} {y}h{SQUARE}v{SQUARE}h-{SQUARE}z" for x, y in corners)


@lru_cache(maxsize=128)
def ground(board: Board) -> Markup:
    marks = "".join(board.rows)
    walls = outline(board, (square for square, mark in enumerate(marks) if mark == WALL))
    pillars = [corner(board, square) for square, mark in enumerate(marks) if mark == OBSTACLE]
    tops = "".join(f"M{x + SQUARE // 2} {y + SQUARE // 2}h0" for x, y in pillars)
    columns = (
        f'<text x="{(column + 0.5) * SQUARE:g}" y="-5">{column_name(column)}</text>'
        for column in range(board.width)
    )
    rows = (
        f'<text x="-9" y="{(row + 0.58) * SQUARE:g}">{row + 1}</text>'
        for row in range(board.height)
    )
    return Markup(
        f'<rect class="floor" width="{board.width * SQUARE}" height="{board.height * SQUARE}"/>'
        f'<path class="wall-shadow" d="{walls}"/><path class="walls" d="{walls}"/>'
        f'<path class="pillar-shadow" d="{tops}"/><path class="pillar-rim" d="{tops}"/>'
        f'<path class="pillar" d="{tops}"/>'
        f'<g class="names" aria-hidden="true">{"".join([*columns, *rows])}</g>'
    )
