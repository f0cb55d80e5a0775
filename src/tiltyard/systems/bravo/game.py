"""Bravo Combat's rules, with everything that shows them and plays them."""

from typing import TYPE_CHECKING, Any

from tiltyard.engine import Action, Style, View
from tiltyard.systems.bravo import styles, words
from tiltyard.systems.bravo.corrections import CorrectableRules
from tiltyard.systems.bravo.rules import Duel
from tiltyard.systems.bravo.setup import BravoSetup

if TYPE_CHECKING:
    from rich.console import RenderableType


class Bravo(CorrectableRules):
    title = "Bravo Combat"
    summary = "A duel of position: press, retreat or strike."
    credit = '"V", key-of-geo.blogspot.com, 2023'
    setup_model = BravoSetup
    default_example = "rooftop-duel"
    styles = styles.STYLES

    def canonical(self, state: Duel) -> Duel:
        if state.stage == "victory":
            return Duel("victory", (0, 1) if state.seat else (1, 0), (0, 0), state.seat)
        return state

    def status(self, state: Duel, seat: int) -> dict[str, Any]:
        return {"fight_dice": state.fight_dice[seat], "poise": state.poise[seat]}

    def draw(self, view: View, considering: Action | None = None) -> "RenderableType":
        from tiltyard.systems.bravo import pictures

        return pictures.draw(self, view)

    def describe(self, view: View, seat: int, action: Action) -> str:
        return words.describe(self, view.state, str(action))

    def why_not(self, view: View, seat: int, text: str) -> str | None:
        return words.why_not(self, view.state, text)

    def warnings(self) -> list[str]:
        return list(words.warnings(self))

    def style(self, name: str, number: int | None) -> Style:
        return {"aggressive": styles.aggressive, "cautious": styles.cautious}[name]

    def evaluate(self, state: Duel, side: int) -> float:
        chance = styles.guess(self, state)
        return 1 - chance if side else chance
