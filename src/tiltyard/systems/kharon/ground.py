"""A map, with all that is worked out from it alone. Fights on the same drawn map share one."""

from functools import cache, lru_cache, partial

from tiltyard.systems.kharon.board import FACINGS, Board
from tiltyard.systems.kharon.routes import Routes
from tiltyard.systems.kharon.setup import KharonSetup
from tiltyard.systems.kharon.state import Plan
from tiltyard.systems.kharon.zones import lit_squares

_REMEMBERED_MAPS = 8
_REMEMBERED_ZONES = 50_000
_REMEMBERED_WALKS = 5_000


class Ground:
    def __init__(self, board: Board) -> None:
        self.board, self.routes = board, Routes(board)
        self.lit = lru_cache(_REMEMBERED_ZONES)(partial(lit_squares, board))
        self.plans_to = lru_cache(_REMEMBERED_WALKS)(self._plans_to)
        self._facings = cache(self._with_each_facing)

    def _plans_to(self, verb: str, squares: tuple[int, ...]) -> tuple[Plan, ...]:
        return tuple(plan for to in squares for plan in self._facings(verb, to))

    def _with_each_facing(self, verb: str, to: int) -> tuple[Plan, ...]:
        square = self.board.name(to)
        return tuple(
            Plan(verb, f"{verb} {square} {name}", to, facing) for facing, name in enumerate(FACINGS)
        )


def ground_of(setup: KharonSetup, shut: int) -> Ground:
    """An imported map can be vast, so it is not kept beyond its fight."""
    return Ground(setup.board(shut)) if setup.imported else _drawn(setup.map)


@lru_cache(_REMEMBERED_MAPS)
def _drawn(rows: str) -> Ground:
    return Ground(Board(rows))
