"""What follows from a game master's correction in Bravo Combat."""

from collections.abc import Mapping, Sequence
from typing import Any

from tiltyard.engine import NEW_ROUND, InputError, Tell
from tiltyard.systems.bravo.rules import Duel, DuelRules, put


class CorrectableRules(DuelRules):
    def is_out(self, state: Duel, seat: int) -> bool:
        return not state.fight_dice[seat]

    def correctable(self, state: Duel, seat: int) -> dict[str, Any]:
        """Nothing before Poise is rolled, or once the duel is won."""
        return {} if state.stage in ("guard", "victory", "over") else self.status(state, seat)

    def allowed(self, seat: int, field: str) -> Sequence[Any]:
        if field == "fight_dice":
            return range(self.starting_dice[seat] + 1)
        most = max(self.rules.die_sides, self.rules.warmed_up_poise)
        return range(self.rules.poise_floor, most + 1)

    def corrected(self, state: Duel, seat: int, changes: Mapping[str, Any], tell: Tell) -> Duel:
        dice = put(state.fight_dice, seat, changes.get("fight_dice", state.fight_dice[seat]))
        poise = put(state.poise, seat, changes.get("poise", state.poise[seat]))
        if not dice[seat]:
            return Duel("victory", dice, poise, 1 - seat)
        if state.stage == "toss":
            # The tie may be broken now. It is still the same round.
            return self._begin_round(dice, poise, lambda e: None if e is NEW_ROUND else tell(e))
        pressing = min(state.pressing, dice[state.seat], poise[state.seat])
        if state.stage == "press" and not pressing:
            return self._end_turn(state, dice, poise, tell)
        return state._replace(fight_dice=dice, poise=poise, pressing=pressing)

    def without(self, state: Duel, seat: int, tell: Tell) -> Duel:
        if state.stage == "victory":
            raise InputError(f"{self.names[seat]} has already won the duel.")
        return self.corrected(state, seat, {"fight_dice": 0}, tell)
