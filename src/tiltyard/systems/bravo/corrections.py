"""What follows from a game master's correction in Bravo Combat."""

from collections.abc import Mapping, Sequence
from typing import Any

from tiltyard.engine import Combatant, InputError, Tell
from tiltyard.engine.tuples import put
from tiltyard.systems.bravo.rules import most_pressing
from tiltyard.systems.bravo.state import NO_MOVE, Melee
from tiltyard.systems.bravo.stunts import ANSWERS, StuntRules


class CorrectableRules(StuntRules):
    takes_newcomers = True
    lasting = ("fight_dice",)

    def status(self, state: Melee, seat: int) -> dict[str, Any]:
        hand = {self.cards[place].key: self.holds(state, place) for place in self.hands[seat]}
        return {"fight_dice": state.fight_dice[seat], "poise": state.poise[seat], **hand}

    def is_out(self, state: Melee, seat: int) -> bool:
        return not state.fight_dice[seat]

    def is_won(self, state: Melee) -> bool:
        has_a_victor = state.stage in ("victory", "over")
        return has_a_victor and not self.opponents(state.fight_dice, state.seat)

    def correctable(self, state: Melee, seat: int) -> dict[str, Any]:
        """Nothing while Poise is being rolled, or once the fight is won."""
        return {} if state.stage == "guard" or self.is_won(state) else self.status(state, seat)

    def allowed(self, seat: int, field: str) -> Sequence[Any]:
        if field == "fight_dice":
            return range(self.starting_dice[seat] + 1)
        if field == "poise":
            return range(self.rules.poise_floor, self.top_poise + 1)
        return (True, False)

    def corrected(self, state: Melee, seat: int, changes: Mapping[str, Any], tell: Tell) -> Melee:
        figures = {**self.status(state, seat), **changes}
        spent = state.spent
        for place in self.hands[seat]:
            spent = spent & ~(1 << place) if figures[self.cards[place].key] else spent | 1 << place
        state = state._replace(poise=put(state.poise, seat, figures["poise"]), spent=spent)
        if not figures["fight_dice"]:
            return self.without(state, seat, tell)
        state = state._replace(fight_dice=put(state.fight_dice, seat, figures["fight_dice"]))
        if state.stage == "press" and not state.stunt:
            return self._with_press_trimmed(state, tell)
        return self._toss_afresh(state, tell) if "poise" in changes else state

    def _with_press_trimmed(self, state: Melee, tell: Tell) -> Melee:
        most = most_pressing(state.fight_dice[state.seat], state.poise[state.seat])
        dice = min(state.move.dice, most)
        if not dice:
            return self._next_turn(state, state.fight_dice, state.poise, tell)
        return state._replace(move=state.move._replace(dice=dice))

    def _toss_afresh(self, state: Melee, tell: Tell) -> Melee:
        """An order that is still being tossed for starts again, since the ties may have changed."""
        if state.stage != "toss":
            return state
        return self._settle_order(state.fight_dice, state.poise, (), state.spent, tell)

    # Leaving.

    def without(self, state: Melee, seat: int, tell: Tell) -> Melee:
        if self.is_won(state):
            raise InputError(f"{self.names[state.seat]} has already won the fight.")
        if state.paused:
            raise InputError(f"{self.names[state.seat]} must first roll for Poise.")
        state = self._struck_off(state, seat)
        first = next(other for other in self.seats if state.fight_dice[other])
        if not self.opponents(state.fight_dice, first):
            if state.stage == "victory" and state.seat != seat:
                return state
            return self._victory(state, first, seat)
        if state.stage == "toss":
            return self._toss_afresh(state, tell)
        if state.stage == "guard":
            return self._ready(state, state.seat, tell)
        return self._turn_without(state, seat, tell)

    def _turn_without(self, state: Melee, gone: int, tell: Tell) -> Melee:
        """A bravo whose target has gone before the roll chooses again. A played card is lost."""
        aimed = state.move.target == gone and state.stage in ("press", "strike", *ANSWERS)
        stunt_aimed = state.stunt is not None and state.stunt.target == gone
        if state.seat == gone or stunt_aimed or (aimed and state.stage in ANSWERS):
            return self._next_turn(state, state.fight_dice, state.poise, tell)
        if aimed:
            return state._replace(stage="free-press" if state.move.earned else "act", move=NO_MOVE)
        return state

    # Joining.

    def joined(self, state: Melee, newcomer: Combatant, tell: Tell) -> Melee:
        """They take their Poise at once, and act last in the round under way."""
        seat = self.seats[-1]
        state = state._replace(
            fight_dice=(*state.fight_dice, self.starting_dice[seat]), poise=(*state.poise, 0)
        )
        opening = state.stage == "guard" and not state.paused
        if not opening:
            order = state.order and (*state.order, seat)
            state = state._replace(waiting=(*state.waiting, seat), order=order)
        if state.stage == "guard":
            return state
        return self._ready(
            state._replace(stage="guard", paused=(state.stage, state.seat)), seat, tell
        )

    def _all_ready(self, state: Melee, tell: Tell) -> Melee:
        if not state.paused:
            return super()._all_ready(state, tell)
        stage, seat = state.paused
        return self._toss_afresh(state._replace(stage=stage, seat=seat, paused=None), tell)
