"""The planning step: what a combatant may declare."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import chain, product

from tiltyard.engine import Choice
from tiltyard.systems.kharon.ground import Ground
from tiltyard.systems.kharon.sheet import Ability, Sheet
from tiltyard.systems.kharon.state import FOOTWORK, SECRET, WAIT, Fighter, Plan

_REMEMBERED = 10_000


class Planner:
    """Lists legal plans. A menu depends only on the tokens close by, so most are remembered."""

    def __init__(self, ground: Ground, sheets: Sequence[Sheet]) -> None:
        self._ground, self._board, self._sheets = ground, ground.board, sheets
        self._strides = [
            max(each.steps for each in sheet.abilities[0].values() if not each.zones)
            for sheet in sheets
        ]
        self._verbs = lru_cache(_REMEMBERED)(self._open_verbs)
        self._menu = lru_cache(_REMEMBERED)(self._write_menu)
        self._choice = lru_cache(_REMEMBERED)(self._write_choice)

    def choice(self, seat: int, fighter: Fighter, others: int) -> Choice:
        """Every plan that the fighter can pay for. `others` are the squares under other tokens."""
        _, sp, fp, at, _, grip, windup, _ = fighter
        close_by = others & self._board.around(at, self._sheets[seat].size, self._strides[seat])
        verbs = self._verbs(seat, grip, sp, fp, windup == SECRET)
        return self._choice(seat, at, grip, close_by, verbs)

    def every_plan(self) -> set[Plan]:
        """What anybody might declare, from anywhere on the map."""
        board, plans = self._board, set[Plan]()
        places = product(range(board.width), range(board.height))
        floor = tuple(board.square(*place) for place in places if board.fits(*place, 1))
        for abilities in (grip for sheet in self._sheets for grip in sheet.abilities):
            for ability in abilities.values():
                plans.update(_in_place(ability) or self._ground.plans_to(ability.verb, floor))
        return plans

    def destinations(self, seat: int, at: int, ability: Ability, others: int) -> tuple[int, ...]:
        """The squares that a move, a run or a dodge may name."""
        sheet, walk = self._sheets[seat], self._board.walk
        reached = walk(at, sheet.size, ability.steps, others)
        if ability.verb == "run":
            by_moving = walk(at, sheet.size, sheet.abilities[0]["move"].steps, others)
            return tuple(to for to in reached if to not in by_moving)
        return tuple(to for to in reached if to != at) if ability.verb == "dodge" else reached

    def _open_verbs(self, seat: int, grip: int, sp: int, fp: int, unseen: bool) -> tuple[str, ...]:
        """To an onlooker a wind-up could be anything slow, so a bot must allow for all of that."""
        return tuple(
            verb
            for verb, ability in self._sheets[seat].abilities[grip].items()
            if ability.is_affordable(sp, fp) and (ability.ap > 1 or not unseen)
        )

    def _write_choice(
        self, seat: int, at: int, grip: int, others: int, verbs: tuple[str, ...]
    ) -> Choice:
        menu = self._menu(seat, at, grip, others)
        return Choice(seat, tuple(chain(*map(menu.__getitem__, verbs))) or (WAIT,))

    def _write_menu(
        self, seat: int, at: int, grip: int, others: int
    ) -> dict[str, tuple[Plan, ...]]:
        return {
            verb: _in_place(ability)
            or self._ground.plans_to(verb, self.destinations(seat, at, ability, others))
            for verb, ability in self._sheets[seat].abilities[grip].items()
        }


def _in_place(ability: Ability) -> tuple[Plan, ...]:
    """The one plan of an ability that names no square."""
    return () if ability.verb in FOOTWORK else (ability.plan,)
