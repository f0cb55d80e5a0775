"""Simple ways to fight a duel, and a guess at who is ahead."""

from math import exp, log

from tiltyard.engine import Action, Choice
from tiltyard.systems.bravo.rules import PRESSES, Duel

STYLES = {
    "aggressive": "Strike whenever the opponent's Poise is 3 or less, and otherwise press.",
    "cautious": "Retreat at Poise 3 or less, strike at an opponent on 2 or less, otherwise press.",
}


def aggressive(state: Duel, choice: Choice) -> Action:
    if state.stage == "act" and state.poise[1 - choice.seat] <= 3:
        return "strike"
    return _hardest_press(choice)


def cautious(state: Duel, choice: Choice) -> Action:
    if state.stage == "act" and state.poise[choice.seat] <= 3:
        return "retreat"
    if state.stage == "act" and state.poise[1 - choice.seat] <= 2:
        return "strike"
    return _hardest_press(choice)


def _hardest_press(choice: Choice) -> Action:
    """With no press to make, the first action: a retreat, or the victor's first choice."""
    presses = [action for action in choice.actions if action in PRESSES]
    return presses[-1] if presses else choice.actions[0]


def guess(state: Duel, starting_dice: tuple[int, int]) -> float:
    """The first bravo's chance of winning, roughly."""
    (dice, their_dice), (poise, their_poise) = state.fight_dice, state.poise
    if not (dice and their_dice):
        return float(dice > 0)
    lead = 2.5 * log(dice / their_dice) + 1.5 * log(starting_dice[0] / starting_dice[1])
    if state.stage != "guard":
        lead += 0.2 * (poise - their_poise)
    return 1 / (1 + exp(-lead))
