"""The rules of Bravo Combat. The two bravos sit at seats 0 and 1, so `1 - seat` is the opponent."""

from functools import cache
from typing import Any, Literal, NamedTuple

from tiltyard.engine import NEW_ROUND, Choice, Dice, Game, Over, Prompt, Roll, Tell
from tiltyard.systems.bravo import events
from tiltyard.systems.bravo.setup import MOST_FIGHT_DICE, BravoSetup

Pair = tuple[int, int]
Stage = Literal[
    "guard", "toss", "act", "press", "retreat", "free-press", "strike", "victory", "over"
]

PRESSES = {f"press {count}": count for count in range(1, MOST_FIGHT_DICE + 1)}
TOSS = Roll(None, Dice.successes(1, 6, range(4, 7)), "to see who acts first")
"""Reads as the seat that wins it: 1 to 3 favours the bravo listed first."""


class Duel(NamedTuple):
    stage: Stage
    fight_dice: Pair
    poise: Pair
    seat: int = 0
    """Whose turn it is."""
    first: int = 0
    """Who opened this round."""
    pressing: int = 0
    """How many dice the press about to be rolled has."""


class DuelRules(Game[BravoSetup, Duel]):
    def __init__(self, setup: BravoSetup) -> None:
        super().__init__(setup)
        self.rules = setup.rules
        one, other = setup.combatants
        self.starting_dice = (one.fight_dice, other.fight_dice)

    # What is asked.

    def prompt(self, state: Duel) -> Prompt:
        stage, fight_dice, poise, seat, _, pressing = state
        sides = self.rules.die_sides
        if stage == "act":
            return _choice(seat, min(fight_dice[seat], poise[seat]), "retreat", "strike")
        if stage == "press":
            return _press_roll(seat, pressing, sides, self.press_at_most(state, seat))
        if stage == "strike":
            return _strike_roll(seat, sides, self.strike_needs(poise[1 - seat]))
        if stage == "retreat":
            return _highest_roll(seat, fight_dice[seat], sides, "to retreat")
        if stage == "free-press":
            return _choice(seat, min(fight_dice[seat], poise[seat]), "decline")
        return self._prompt_between_turns(state)

    def _prompt_between_turns(self, state: Duel) -> Prompt:
        stage, seat = state.stage, state.seat
        if stage == "toss":
            return TOSS
        if stage == "guard":
            return _highest_roll(seat, state.fight_dice[seat], self.rules.die_sides, "for Poise")
        if stage == "victory":
            return Choice(seat, tuple(events.FATES))
        why = f"{self.names[seat]} wins: {self.names[1 - seat]} has no Fight Dice left."
        return Over(self.sides[seat], why)

    def press_at_most(self, state: Duel, seat: int) -> int:
        """The highest face that succeeds in a press."""
        current = self.rules.press_against == "current"
        return (state.fight_dice if current else self.starting_dice)[seat]

    def strike_needs(self, poise: int) -> int:
        """The lowest face that lands on a bravo with this Poise."""
        return max(poise, 1) if self.rules.strike_wins_ties else poise + 1

    def step(self, state: Duel, answer: Any, tell: Tell) -> Duel:
        stage = state.stage
        if stage == "press":
            return self._press(state, answer, tell)
        if stage == "act" or stage == "free-press":
            return self._choose(state, answer, tell)
        if stage == "retreat":
            return self._retreat(state, answer, tell)
        if stage == "strike":
            return self._strike(state, answer, tell)
        if stage == "toss":
            tell(events.ActsFirst(answer, "by the toss that breaks a tie in Poise"))
            return Duel("act", state.fight_dice, state.poise, answer, answer)
        if stage == "guard":
            tell(events.TookGuard(state.seat, answer, warmed_up=False))
            return self._take_guard(put(state.poise, state.seat, answer), state.seat + 1, tell)
        tell(events.FateChosen(state.seat, answer))
        return state._replace(stage="over")

    # Before the first round.

    def start(self, tell: Tell) -> Duel:
        return self._take_guard((0, 0), 0, tell)

    def _take_guard(self, poise: Pair, next_seat: int, tell: Tell) -> Duel:
        for seat in range(next_seat, 2):
            if not self.setup.combatants[seat].warmed_up:
                return Duel("guard", self.starting_dice, poise, seat)
            poise = put(poise, seat, self.rules.warmed_up_poise)
            tell(events.TookGuard(seat, poise[seat], warmed_up=True))
        return self._begin_round(self.starting_dice, poise, tell)

    # A round.

    def _begin_round(self, fight_dice: Pair, poise: Pair, tell: Tell) -> Duel:
        tell(NEW_ROUND)
        if poise[0] == poise[1]:
            return Duel("toss", fight_dice, poise)
        lower = 0 if poise[0] < poise[1] else 1
        if self.rules.lowest_acts_first:
            first, why = lower, "having the lower Poise"
        else:
            first, why = 1 - lower, "having the higher Poise"
        tell(events.ActsFirst(first, why))
        return Duel("act", fight_dice, poise, first, first)

    def _end_turn(self, state: Duel, fight_dice: Pair, poise: Pair, tell: Tell) -> Duel:
        first = state.first
        if state.seat == first:
            return Duel("act", fight_dice, poise, 1 - first, first)
        if self.rules.initiative == "each-round":
            return self._begin_round(fight_dice, poise, tell)
        tell(NEW_ROUND)
        return Duel("act", fight_dice, poise, first, first)

    def _choose(self, state: Duel, action: Any, tell: Tell) -> Duel:
        _, fight_dice, poise, seat, first, _ = state
        if action in PRESSES:
            return Duel("press", fight_dice, poise, seat, first, PRESSES[action])
        if action == "decline":
            return self._end_turn(state, fight_dice, poise, tell)
        return Duel(action, fight_dice, poise, seat, first)

    def _press(self, state: Duel, successes: int, tell: Tell) -> Duel:
        _, fight_dice, poise, seat, _, _ = state
        before = poise[1 - seat]
        after = max(before - successes * self.rules.press_takes, self.rules.poise_floor)
        tell(events.Pressed(seat, successes, self.press_at_most(state, seat), before, after))
        return self._end_turn(state, fight_dice, put(poise, 1 - seat, after), tell)

    def _retreat(self, state: Duel, highest: int, tell: Tell) -> Duel:
        _, fight_dice, poise, seat, first, _ = state
        before, may_press = poise[seat], highest >= self.rules.free_press_on
        if highest > before:
            poise = put(poise, seat, highest)
        tell(events.Retreated(seat, highest, before, poise[seat], may_press))
        if may_press:
            return Duel("free-press", fight_dice, poise, seat, first)
        return self._end_turn(state, fight_dice, poise, tell)

    def _strike(self, state: Duel, lands: int, tell: Tell) -> Duel:
        _, fight_dice, poise, seat, _, _ = state
        needed = self.strike_needs(poise[1 - seat])
        if not lands:
            after = max(poise[seat] - self.rules.miss_costs, self.rules.poise_floor)
            tell(events.Missed(seat, needed, poise[seat], after))
            return self._end_turn(state, fight_dice, put(poise, seat, after), tell)
        left = max(fight_dice[1 - seat] - self.rules.strike_takes, 0)
        tell(events.Struck(seat, needed, fight_dice[1 - seat] - left, left))
        fight_dice = put(fight_dice, 1 - seat, left)
        if not left:
            return Duel("victory", fight_dice, poise, seat)
        return self._end_turn(state, fight_dice, poise, tell)


def put(pair: Pair, seat: int, value: int) -> Pair:
    return (pair[0], value) if seat else (value, pair[1])


# A solver asks the same few questions many thousands of times, so each is built once.


@cache
def _choice(seat: int, most_pressing: int, *others: str) -> Choice:
    return Choice(seat, (*list(PRESSES)[:most_pressing], *others))


@cache
def _press_roll(seat: int, count: int, sides: int, at_most: int) -> Roll:
    return Roll(seat, Dice.successes(count, sides, range(1, at_most + 1)), "to press")


@cache
def _strike_roll(seat: int, sides: int, needed: int) -> Roll:
    return Roll(seat, Dice.successes(1, sides, range(needed, sides + 1)), "to strike")


@cache
def _highest_roll(seat: int, count: int, sides: int, purpose: str) -> Roll:
    return Roll(seat, Dice.highest(count, sides), purpose)
