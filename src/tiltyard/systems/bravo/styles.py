"""Simple ways to fight."""

from tiltyard.engine import Action, Choice
from tiltyard.systems.bravo.rules import most_pressing
from tiltyard.systems.bravo.state import Melee
from tiltyard.systems.bravo.stunts import StuntRules

STYLES = {
    "aggressive": "Play any card at once, strike an opponent on Poise 3 or less, otherwise press.",
    "cautious": "Retreat at Poise 3 or less, strike at an opponent on 2 or less, otherwise press. "
    "Keep cards until wounded.",
}


def aggressive(game: StuntRules, state: Melee, choice: Choice) -> Action:
    return _card(game, state) or _attack(game, state, choice, strike_at=3)


def cautious(game: StuntRules, state: Melee, choice: Choice) -> Action:
    seat = choice.seat
    if state.fight_dice[seat] < game.starting_dice[seat] and (card := _card(game, state)):
        return card
    if state.stage == "act" and state.poise[seat] <= 3:
        return "retreat"
    return _attack(game, state, choice, strike_at=2)


def _weakness(state: Melee, seat: int) -> tuple[int, int]:
    return state.poise[seat], state.fight_dice[seat]


def _card(game: StuntRules, state: Melee) -> str | None:
    """The first that can be played, at the weakest opponent."""
    plays = game.plays(state)
    return min(
        plays, key=lambda a: (plays[a].card, _weakness(state, plays[a].target)), default=None
    )


def _attack(game: StuntRules, state: Melee, choice: Choice, strike_at: int) -> Action:
    seat = choice.seat
    if state.stage not in ("act", "free-press"):
        return "decline" if "decline" in choice.actions else choice.actions[0]
    target = min(game.opponents(state.fight_dice, seat), key=lambda other: _weakness(state, other))
    if state.stage == "act" and state.poise[target] <= strike_at:
        return game.aimed("strike", target)
    if dice := most_pressing(state.fight_dice[seat], state.poise[seat]):
        return game.aimed(f"press {dice}", target)
    return "retreat" if state.stage == "act" else "decline"
