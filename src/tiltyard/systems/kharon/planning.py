"""The planning step: what a combatant may declare."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import product

from tiltyard.systems.kharon.board import FACINGS, Board
from tiltyard.systems.kharon.sheet import Ability, Sheet
from tiltyard.systems.kharon.state import GRIP, SECRET, WAIT, Fighter, Plan

_REMEMBERED_MENUS = 10_000

_Menu = tuple[tuple[int, int, tuple[Plan, ...]], ...]
"""Each ability's SP, FP and plans."""


class Planner:
    """Lists legal plans. A menu depends only on the tokens close by, so most are remembered."""

    def __init__(self, board: Board, sheets: Sequence[Sheet]) -> None:
        self._board, self._sheets = board, sheets
        self._strides = [
            max(each.steps for each in sheet.abilities[0].values() if not each.zones)
            for sheet in sheets
        ]
        self._menu = lru_cache(_REMEMBERED_MENUS)(self._write_menu)
        self._plans_to = cache(self._write_plans_to)

    def legal(self, seat: int, fighter: Fighter, others: int) -> tuple[Plan, ...]:
        """Every plan that the fighter can pay for. `others` are the squares under other tokens."""
        _, sp, fp, at, _, grip, windup, _ = fighter
        sheet = self._sheets[seat]
        close_by = others & self._board.around(at, sheet.size, self._strides[seat])
        legal: tuple[Plan, ...] = ()
        for sp_cost, fp_cost, plans in self._menu(seat, at, grip, close_by):
            if sp_cost <= sp and fp_cost <= fp:
                legal += plans
        if windup == SECRET:
            # To an onlooker it could be anything slow, so a bot must allow for all of that.
            return tuple(each for each in legal if sheet.abilities[grip][each.verb].ap > 1) or (
                WAIT,
            )
        return legal

    def every_plan(self) -> set[Plan]:
        """What anybody might declare, from anywhere on the map."""
        board, plans = self._board, set[Plan]()
        places = product(range(board.width), range(board.height))
        floor = [board.square(*place) for place in places if board.fits(*place, 1)]
        for abilities in (grip for sheet in self._sheets for grip in sheet.abilities):
            for ability in abilities.values():
                plans.update(self._plans(ability, floor))
        return plans

    def destinations(self, seat: int, at: int, ability: Ability, others: int) -> Iterable[int]:
        """The squares that a move, a run or a dodge may name."""
        sheet, walk = self._sheets[seat], self._board.walk
        reached = walk(at, sheet.size, ability.steps, others)
        if ability.verb == "run":
            by_moving = walk(at, sheet.size, sheet.abilities[0]["move"].steps, others)
            return [to for to in reached if to not in by_moving]
        return [to for to in reached if to != at] if ability.verb == "dodge" else reached

    def _write_menu(self, seat: int, at: int, grip: int, others: int) -> _Menu:
        return tuple(
            (ability.sp, ability.fp, self._plans(ability, self._reach(seat, at, ability, others)))
            for ability in self._sheets[seat].abilities[grip].values()
        )

    def _reach(self, seat: int, at: int, ability: Ability, others: int) -> Iterator[int]:
        """Lazy, since most abilities name no square."""
        yield from self.destinations(seat, at, ability, others)

    def _plans(self, ability: Ability, squares: Iterable[int]) -> tuple[Plan, ...]:
        if ability.zones or ability.verb in (WAIT.verb, GRIP.verb):
            return (Plan(ability.verb, ability.verb),)
        return tuple(plan for to in squares for plan in self._plans_to(ability.verb, to))

    def _write_plans_to(self, verb: str, to: int) -> tuple[Plan, ...]:
        square = self._board.name(to)
        return tuple(
            Plan(verb, f"{verb} {square} {name}", to, facing) for facing, name in enumerate(FACINGS)
        )
