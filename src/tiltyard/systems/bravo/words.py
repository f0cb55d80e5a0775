"""What a menu says of each action, why a typed one is refused, and what to warn a writer of."""

from collections.abc import Iterator

from tiltyard.engine.text import fold
from tiltyard.systems.bravo.events import FATES, fight_dice
from tiltyard.systems.bravo.rules import PRESSES, Duel, DuelRules


def describe(game: DuelRules, state: Duel, action: str) -> str:
    rules, seat = game.rules, state.seat
    if action in PRESSES:
        return (
            f"each die of {game.press_at_most(state, seat)} or less takes {rules.press_takes} Poise"
        )
    if action == "retreat":
        earns = rules.free_press_on <= rules.die_sides
        return "roll for more Poise" + (f"; a {rules.free_press_on} earns a press" if earns else "")
    if action == "strike":
        needed = game.strike_needs(state.poise[1 - seat])
        if needed > rules.die_sides:
            return f"cannot land on Poise {state.poise[1 - seat]}"
        return "cannot miss" if needed == 1 else f"lands on {needed} or more"
    return "end the turn without pressing" if action == "decline" else ""


def standing(state: Duel, seat: int) -> str:
    if state.stage in ("victory", "over"):
        return "victorious" if state.fight_dice[seat] else "defeated"
    if state.stage in ("guard", "toss"):
        return ""
    return "acts first this round" if seat == state.first else "acts second"


def poise_figure(state: Duel, seat: int) -> str:
    """A question mark until it has been rolled."""
    return "?" if state.stage == "guard" and seat >= state.seat else str(state.poise[seat])


def why_not(game: DuelRules, state: Duel, text: str) -> str | None:
    action, seat = fold(text), state.seat
    name, dice, poise = game.names[seat], state.fight_dice[seat], state.poise[seat]
    if state.stage == "victory":
        return "The duel is won, and only the loser's fate is left to choose."
    if action == "press" and poise:
        return "Say how many dice to press with."
    if action == "press" or action in PRESSES:
        if poise < dice:
            return f"A press rolls no more dice than the bravo's Poise, and {name}'s is {poise}."
        return f"{name} has only {fight_dice(dice)}."
    if action in ("retreat", "strike"):
        return "The retreat has earned a press, and nothing else."
    if action == "decline":
        return "Only the press that a retreat earns can be declined."
    return "Nobody is defeated yet." if action in map(fold, FATES) else None


def warnings(game: DuelRules) -> Iterator[str]:
    rules = game.rules
    for name, dice in zip(game.names, game.starting_dice, strict=True):
        if dice >= rules.die_sides:
            yield f"{name} starts with {fight_dice(dice)}, so no face is too high for a press."
    if not (rules.press_takes or rules.miss_costs):
        yield "With press_takes and miss_costs both 0, Poise never falls, and a duel may never end."
