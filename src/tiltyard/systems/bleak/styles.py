"""Simple ways to play a Harbinger, and a guess at who is ahead."""

from math import erf, sqrt

from tiltyard.engine import Action, Choice, Style
from tiltyard.systems.bleak.items import STUMBLE
from tiltyard.systems.bleak.round import LOADOUT_MOVES, Round
from tiltyard.systems.bleak.rules import Confrontation, ConfrontationRules

_WORTH_OF_A_USE = 0.6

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


def guess(game: ConfrontationRules, state: Confrontation) -> float:
    """The Harbingers' chance of winning, roughly: a race between two stocks of Hit Boxes."""
    ours = sum(state.hit_boxes[seat] for seat in game.harbingers)
    theirs = sum(state.hit_boxes[seat] for seat in game.foes)
    if not (ours and theirs):
        return float(ours > 0 or not (theirs or game.rules.foes_win_if_all_fall))
    # The last Strike on each combatant tends to be wasted in part, so bodies count for a little.
    # The weights are fitted to solved fights under the default rules, without a bulwark.
    ours_worth = 1.25 * ours + 0.5 * sum(state.hit_boxes[seat] > 0 for seat in game.harbingers)
    theirs_worth = theirs + 0.4 * sum(state.hit_boxes[seat] > 0 for seat in game.foes)
    ours_worth += _WORTH_OF_A_USE * sum(map(sum, state.uses))
    return 0.5 + 0.5 * erf((ours_worth - theirs_worth) / sqrt(2.9 * (ours + theirs)))
