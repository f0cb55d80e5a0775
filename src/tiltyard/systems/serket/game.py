"""The Serket Hack, with its hooks bound."""

from typing import Any

from tiltyard.systems.serket.rules import Battle, SerketRules
from tiltyard.systems.serket.setup import SerketSetup


class Serket(SerketRules):
    title = "The Serket Hack"
    summary = "3d6 against the target's Defense, between frontlines and backlines."
    credit = (
        "The Serket Hack is from fluoriteguillotine.com (2025), "
        "and builds on Total//Effect by Binary Star Games."
    )
    setup_model = SerketSetup
    default_example = "halberd-line"

    def status(self, state: Battle, seat: int) -> dict[str, Any]:
        line = "back" if seat in state.backline else "front"
        return {"hp": state.hp[seat], "resolve": state.resolve[seat], "line": line}
