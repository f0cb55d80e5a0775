"""For the search bot: a guess at who is ahead, and which actions are worth a look."""

from collections import Counter
from collections.abc import Sequence
from math import exp, log

from tiltyard.engine import Action, Choice
from tiltyard.systems.bravo.rules import most_pressing
from tiltyard.systems.bravo.state import Melee
from tiltyard.systems.bravo.stunts import StuntRules

_CARD_IN_DICE = 0.3
"""A middling card is worth about this much of a Fight Die."""
_MOST_TARGETS = 4
"""For a press, and again for a strike."""


def guess(game: StuntRules, state: Melee, side: int) -> float:
    """A side's chance of winning, roughly."""
    if game.is_brawl:
        return _brawl_guess(game, state, side)
    chance = _duel_guess(game, state)
    return 1 - chance if side else chance


def _cards_worth(game: StuntRules, state: Melee, seat: int) -> float:
    return _CARD_IN_DICE * sum(game.holds(state, place) for place in game.hands[seat])


def _duel_guess(game: StuntRules, state: Melee) -> float:
    """For the first bravo. The weights are fitted to solved duels."""
    stage, dice, poise, seat = state[:4]
    if 0 in dice:
        return float(dice[0] > 0)
    lead = 0.95 * (dice[0] - dice[1]) + 0.67 * log(dice[0] / dice[1])
    lead += 0.79 * log(game.starting_dice[0] / game.starting_dice[1])
    if game.cards:
        lead += 1.2 * (_cards_worth(game, state, 0) - _cards_worth(game, state, 1))
    # An opponent's lost Poise is more of an opening the fewer dice they have to lose.
    top = game.rules.die_sides
    openings = (top - poise[1]) / dice[1], (top - poise[0]) / dice[0]
    if stage != "guard":
        lead += 0.3 * (openings[0] - openings[1])
    if stage not in ("guard", "toss"):
        acts_twice = not state.waiting and poise[seat] < poise[1 - seat]
        tempo = 0.34 * (stage != "free-press") + 0.2 * acts_twice
        lead += (-tempo if seat else tempo) * openings[seat]
    return 1 / (1 + exp(-lead))


def _brawl_guess(game: StuntRules, state: Melee, side: int) -> float:
    """Lanchester's square law: a side's strength is what it can deal times what it can take.

    The weights are fitted to solved duels, and brawls of one against two.
    """
    deals, takes = [0.0] * len(game.sides), [0.0] * len(game.sides)
    # To count an earned press as a turn in hand would make a bot retreat for ever.
    acting = () if state.stage == "free-press" else (state.seat,)
    to_act = game.seats if state.stage in ("guard", "toss") else (*acting, *state.waiting)
    for seat, dice in enumerate(state.fight_dice):
        if dice:
            poise = 1 if state.stage == "guard" else state.poise[seat] / game.top_poise
            held = _cards_worth(game, state, seat) if game.cards else 0
            deals[game.side_of[seat]] += dice + 2.5 * poise + 1.7 * (seat in to_act)
            takes[game.side_of[seat]] += dice + held + 0.3 * poise - 0.7
    strengths = [(dealt * taken) ** 1.5 for dealt, taken in zip(deals, takes, strict=True)]
    return float(strengths[side] / sum(strengths))


def worth_searching(game: StuntRules, state: Melee, choice: Choice) -> Sequence[Action]:
    """A brawl has too many actions to try them all, so it presses only with every die it may."""
    if not game.is_brawl:
        return choice.actions
    if state.stage == "victory":
        return choice.actions[:1]
    most = most_pressing(state.fight_dice[choice.seat], state.poise[choice.seat])
    promise: dict[Action, float] = {}
    for action in choice.actions:
        stage, move = game.move(choice.seat, action) or (None, None)
        if move is None or stage == "retreat":
            promise[action] = game.top_poise - state.poise[choice.seat] * (stage == "retreat")
        elif stage == "strike":
            promise[action] = game.top_poise - state.poise[move.target]
        elif move.dice == most:
            promise[action] = min(most, state.poise[move.target])
    return _best_of_each_kind(
        game, choice.seat, sorted(promise, key=promise.__getitem__, reverse=True)
    )


def _best_of_each_kind(game: StuntRules, seat: int, ranked: list[Action]) -> list[Action]:
    kept, counts = [], Counter[object]()
    for action in ranked:
        kind, _ = game.move(seat, action) or (action, None)
        counts[kind] += 1
        if counts[kind] <= _MOST_TARGETS:
            kept.append(action)
    return kept
