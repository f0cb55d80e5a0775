"""Simple ways to play a Harbinger."""

from tiltyard.engine import Action, Choice, Style
from tiltyard.systems.bleak.items import STUMBLE
from tiltyard.systems.bleak.round import LOADOUT_MOVES, Round
from tiltyard.systems.bleak.rules import Confrontation

STYLES = {
    "hold-at-N": "Make no Move, Hit below N, and take the Foes in listed order.",
    "signature": "Summon if you can, else use your loadout's Move. Hit below 10.",
    "reckless": "Summon if you can, else Double Down every Round.",
}


def style(name: str, number: int | None) -> Style:
    if name == "signature":
        return _habit(10, "summon", *LOADOUT_MOVES.values())
    if name == "reckless":
        return _habit(10, "summon", "double-down")
    assert number is not None
    return _habit(number)


def _habit(holds_at: int, *favourite_moves: str) -> Style:
    def choose(state: Round | Confrontation, choice: Choice) -> Action:
        if isinstance(state, Confrontation):
            return choice.actions[0]
        if state.stage == "brink":
            return STUMBLE
        if state.stage == "turn":
            return "hit" if state.acting_poise < holds_at else "hold"
        return next((move for move in favourite_moves if move in choice.actions), "no-move")

    return choose
