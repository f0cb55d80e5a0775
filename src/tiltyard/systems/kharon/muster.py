"""Where combatants start on a new map: near its middle, and able to reach each other."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import chain

from tiltyard.systems.kharon.board import AHEAD, FACINGS, Board

_STEPS_APART = 4
_ROOM_TO_FIGHT = 12
_FARTHEST_FROM_CAMP = 12


def muster(board: Board, tokens: Sequence[tuple[int, int]]) -> Iterator[dict[str, str]]:
    """For each side and size, a square and a facing. One with no room stands on its camp."""
    first = _rings(board, _middle(board), _STEPS_APART // 2)[-1][0]
    camps = first, _rings(board, first, _STEPS_APART)[-1][0]
    if camps[0] == camps[1]:
        raise ValueError("it has no two neighbouring squares without a wall between them")
    around = [_rings(board, camp, _FARTHEST_FROM_CAMP) for camp in camps]
    taken = 0
    for side, size in tokens:
        near = (at for at in chain(*around[side % 2]) if board.fits(*board.place(at), size))
        at = next((at for at in near if not board.footprint(at, size) & taken), camps[side % 2])
        taken |= board.footprint(at, size)
        yield {"at": board.name(at), "facing": _facing(board, at, camps[1 - side % 2])}


def _middle(board: Board) -> int:
    """The most central square with room for a fight round it, or else with the most room."""

    def room(square: int) -> int:
        return min(len(board.walk(square, 1, _STEPS_APART, 0)), _ROOM_TO_FIGHT)

    squares = sorted(range(board.width * board.height), key=partial(_off_centre, board))
    for square in squares:
        if room(square) == _ROOM_TO_FIGHT:
            return square
    return max(squares, key=room)


def _rings(board: Board, start: int, steps: int) -> list[list[int]]:
    """The squares at each number of steps that leads anywhere new, the most central first."""
    rings, seen = [], set[int]()
    for distance in range(steps + 1):
        if ring := set(board.walk(start, 1, distance, 0)) - seen:
            rings.append(sorted(sorted(ring), key=partial(_off_centre, board)))
            seen |= ring
    return rings


def _off_centre(board: Board, square: int) -> int:
    column, row = board.place(square)
    return (2 * column + 1 - board.width) ** 2 + (2 * row + 1 - board.height) ** 2


def _facing(board: Board, at: int, foe: int) -> str:
    (x, y), (foe_x, foe_y) = board.place(at), board.place(foe)
    towards = [across * (foe_x - x) + down * (foe_y - y) for across, down in AHEAD]
    return FACINGS[towards.index(max(towards))]
