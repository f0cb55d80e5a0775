"""How far combatants are from a fight: in a straight line, and on foot round the walls."""

from collections.abc import Mapping
from functools import lru_cache

from tiltyard.systems.kharon.board import Board, squares_in
from tiltyard.systems.kharon.zones import ZONES, lit_squares

Body = tuple[int, int]
"""A token's square and size."""

_REMEMBERED_ROUTES = 256


def gap(board: Board, one: Body, other: Body) -> tuple[int, int]:
    """The larger and the smaller of the offsets between two tokens' nearest squares."""
    offsets = [
        max(mine - (theirs + other[1] - 1), theirs - (mine + one[1] - 1), 0)
        for mine, theirs in zip(board.place(one[0]), board.place(other[0]), strict=True)
    ]
    return max(offsets), min(offsets)


class Routes:
    def __init__(self, board: Board) -> None:
        self._board = board
        self.steps_to_strike = lru_cache(_REMEMBERED_ROUTES)(self._steps_to_strike)

    def _steps_to_strike(self, size: int, reach: int, foes: tuple[Body, ...]) -> Mapping[int, int]:
        """By square, the steps until a foe is within reach and in sight. Tokens are walked through.

        A square from which no walk leads there is absent.
        """
        board, everywhere = self._board, sum(ZONES.values())
        edge = set()
        for at, foe_size in foes:
            for square in squares_in(lit_squares(board, at, foe_size, 0, everywhere, reach)):
                column, row = board.place(square)
                corners = ((column - x, row - y) for x in range(size) for y in range(size))
                edge |= {board.square(*corner) for corner in corners if board.fits(*corner, size)}
        steps: dict[int, int] = {}
        walked = 0
        while edge:
            steps.update(dict.fromkeys(edge, walked))
            edge = {to for at in edge for to in board.steps(at, size) if to not in steps}
            walked += 1
        return steps
