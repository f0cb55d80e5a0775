"""The Serket Hack's rules, with everything that shows them and plays them."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

from tiltyard.engine import Action, Choice, Style, View
from tiltyard.systems.serket import hints
from tiltyard.systems.serket.corrections import CorrectableRules
from tiltyard.systems.serket.outlook import Outlook
from tiltyard.systems.serket.rules import Battle
from tiltyard.systems.serket.setup import SerketSetup
from tiltyard.systems.serket.styles import STYLES, Styles

if TYPE_CHECKING:
    from rich.console import RenderableType

_MOST_CANDIDATES = 8


class Serket(CorrectableRules):
    title = "The Serket Hack"
    summary = "3d6 against the target's Defense, between frontlines and backlines."
    credit = "fluoriteguillotine.com, 2025, building on Total//Effect by Binary Star Games"
    setup_model = SerketSetup
    default_example = "halberd-line"
    styles = STYLES

    def __init__(self, setup: SerketSetup) -> None:
        super().__init__(setup)
        self._outlook = Outlook(self)
        self._styles = Styles(self, self._outlook)

    def status(self, state: Battle, seat: int) -> dict[str, Any]:
        line = "back" if seat in state.backline else "front"
        return {"hp": state.hp[seat], "resolve": state.resolve[seat], "line": line}

    def sheet(self, seat: int) -> dict[str, Any]:
        dice = self.resolution(seat).model_dump(include={"dice", "sides", "low", "mid", "high"})
        return {**super().sheet(seat), "class": self.cast[seat].class_.name, "resolution": dice}

    def draw(self, view: View, considering: Action | None = None) -> "RenderableType":
        from tiltyard.systems.serket.pictures import battlefield

        return battlefield(self, view, considering)

    def draw_sheet(self, seat: int) -> "RenderableType":
        from tiltyard.systems.serket.pictures import sheet

        return sheet(self, seat)

    def describe(self, view: View, seat: int, action: Action) -> str:
        return hints.describe(self, view.state, seat, action)

    def why_not(self, view: View, seat: int, text: str) -> str | None:
        return hints.why_not(self, view.state, seat, text)

    def warnings(self) -> list[str]:
        return hints.warnings(self)

    def style(self, name: str, number: int | None) -> Style:
        return self._styles.named(name)

    def evaluate(self, state: Battle, side: int) -> float:
        return self._outlook.chance(state, side)

    def candidates(self, state: Battle, choice: Choice) -> Sequence[Action]:
        if len(choice.actions) <= _MOST_CANDIDATES:
            return choice.actions
        ranked = sorted(choice.actions, key=partial(self._styles.promise, state), reverse=True)
        return ranked[:_MOST_CANDIDATES]
