"""A token's four quadrants, and the squares that an attack lights."""

from tiltyard.systems.kharon.board import AHEAD, FLOOR, Board, squares_in

FRONT, LEFT, RIGHT, REAR = 1, 2, 4, 8
ZONES = {"front": FRONT, "left": LEFT, "right": RIGHT, "rear": REAR}
"""A set of quadrants is the sum of these."""


def nearest_square(board: Board, at: int, size: int, square: int) -> int:
    """The square under a token from which `square` is measured."""
    if size == 1:
        return at
    (left, top), (column, row) = board.place(at), board.place(square)
    return board.square(min(max(column, left), left + size - 1), min(max(row, top), top + size - 1))


def quadrants(board: Board, at: int, size: int, facing: int, square: int) -> int:
    """The quadrants of a token in which a square outside it lies: two, on a diagonal."""
    column, row = board.place(square)
    own_column, own_row = board.place(nearest_square(board, at, size, square))
    across, down = column - own_column, row - own_row
    ahead_across, ahead_down = AHEAD[facing]
    forwards = across * ahead_across + down * ahead_down
    rightwards = down * ahead_across - across * ahead_down
    return (
        FRONT * (forwards >= abs(rightwards))
        + REAR * (-forwards >= abs(rightwards))
        + RIGHT * (rightwards >= abs(forwards))
        + LEFT * (-rightwards >= abs(forwards))
    )


def lit_squares(board: Board, at: int, size: int, facing: int, zones: int, reach: int) -> int:
    """The floor in these quadrants, out to `reach`, that no wall shelters."""
    return sum(
        1 << square
        for square in squares_in(board.around(at, size, reach) ^ board.footprint(at, size))
        if board.terrain(*board.place(square)) == FLOOR
        and quadrants(board, at, size, facing, square) & zones
        and not board.blocks_blow(nearest_square(board, at, size, square), square)
    )


def wholly_behind(board: Board, at: int, size: int, facing: int, squares: int) -> bool:
    """Whether all of `squares` are in a token's rear quadrant and in no other."""
    return all(quadrants(board, at, size, facing, square) == REAR for square in squares_in(squares))
