"""Simple ways to fight a duel, and a guess at who is ahead."""

from math import exp, log

from tiltyard.engine import Action, Choice
from tiltyard.systems.bravo.rules import PRESSES, Duel, DuelRules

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


def guess(game: DuelRules, state: Duel) -> float:
    """The first bravo's chance of winning, roughly. The weights are fitted to solved duels."""
    (dice, their_dice), (poise, their_poise) = state.fight_dice, state.poise
    if not (dice and their_dice):
        return float(dice > 0)
    lead = 1.1 * (dice - their_dice) + 0.8 * log(game.starting_dice[0] / game.starting_dice[1])
    if state.stage != "guard":
        # Lost Poise, and the turn, matter more the fewer dice there are to lose.
        top = game.rules.die_sides
        lead += 0.54 * ((top - their_poise) / their_dice - (top - poise) / dice)
    if state.stage not in ("guard", "toss"):
        lead += (-2 if state.seat else 2) / (dice + their_dice)
    return 1 / (1 + exp(-lead))
