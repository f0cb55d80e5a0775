"""Kharon, as the engine sees it."""

from collections.abc import Collection, Sequence
from typing import Any

from tiltyard.engine import Game, Over, Plans, Tell
from tiltyard.systems.kharon.board import FACINGS
from tiltyard.systems.kharon.gear import STATS
from tiltyard.systems.kharon.rules import Rules
from tiltyard.systems.kharon.setup import KharonSetup
from tiltyard.systems.kharon.sheet import GRIPS
from tiltyard.systems.kharon.state import SECRET, Fighter, Plan, State


class Kharon(Game[KharonSetup, State]):
    title = "Kharon"
    summary = "Sealed plans, facing and commitment on a battle map, with no dice."
    credit = "thecrunchcorner.blogspot.com, 2025"
    setup_model = KharonSetup
    default_example = "ashen-duel"

    def __init__(self, setup: KharonSetup) -> None:
        super().__init__(setup)
        self.rules = Rules(setup)

    def start(self, tell: Tell) -> State:
        return self.rules.start(tell)

    def prompt(self, state: State) -> Plans | Over:
        return self.rules.prompt(state)

    def step(self, state: State, answer: Sequence[Plan], tell: Tell) -> State:
        return self.rules.step(state, answer, tell)

    def seen_by(self, state: State, seats: Collection[int]) -> State:
        if self.rules.house.public_windups:
            return state
        fighters = tuple(
            self._from_outside(seat, fighter) if fighter.windup and seat not in seats else fighter
            for seat, fighter in enumerate(state.fighters)
        )
        return state if fighters == state.fighters else State(fighters, state.rounds)

    def _from_outside(self, seat: int, fighter: Fighter) -> Fighter:
        """That a fighter is committed shows. To what, at what cost and for how long does not."""
        hp, sp, fp, at, facing, grip, windup, _ = fighter
        if windup is None or windup == SECRET:
            return fighter
        paid = self.rules.sheets[seat].abilities[grip][windup.verb]
        return Fighter(hp, sp + paid.sp, fp + paid.fp, at, facing, grip, SECRET, 1)

    def status(self, state: State, seat: int) -> dict[str, Any]:
        hp, sp, fp, at, facing, grip, windup, due = state.fighters[seat]
        return {
            "hp": hp,
            "sp": sp,
            "fp": fp,
            "at": self.rules.board.name(at) if hp else None,
            "facing": FACINGS[facing] if hp else None,
            "grip": GRIPS[grip] if hp else None,
            "windup": str(windup) if windup else None,
            "due": due if windup and windup != SECRET else None,
        }

    def sheet(self, seat: int) -> dict[str, Any]:
        one, sheet = self.setup.combatants[seat], self.rules.sheets[seat]
        figures = ("hp", "sp", "fp", "slots", "max_load", "iframes", "dodge_distance")
        return {
            "side": one.side,
            **{stat: getattr(one, stat) for stat in STATS},
            **{key: getattr(sheet, key) for key in (*figures, "damage_resisted", "size", "burden")},
            "load": float(sheet.load),
        }
