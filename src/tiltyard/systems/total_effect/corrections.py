"""What follows from a game master's correction in Total//Effect."""

from collections.abc import Mapping, Sequence
from typing import Any

from tiltyard.engine import Combatant, Tell
from tiltyard.systems.total_effect.rules import Row, RowRules
from tiltyard.systems.total_effect.turns import NOBODY


class CorrectableRules(RowRules):
    whereabouts = ("place",)
    takes_newcomers = True
    lasting = ("hp",)

    def is_out(self, state: Row, seat: int) -> bool:
        return not state.hp[seat]

    def correctable(self, state: Row, seat: int) -> dict[str, Any]:
        return {} if self.is_out(state, seat) else self.status(state, seat)

    def allowed(self, seat: int, field: str) -> Sequence[Any]:
        return range(self.cast[seat].hp + 1) if field == "hp" else range(1, self.rules.places + 1)

    def corrected(self, state: Row, seat: int, changes: Mapping[str, Any], tell: Tell) -> Row:
        hp, places = list(state.hp), list(state.places)
        hp[seat], places[seat] = changes.get("hp", hp[seat]), changes.get("place", places[seat])
        return self._carry_on(Row(tuple(hp), tuple(places), *state[2:]), tell)

    def without(self, state: Row, seat: int, tell: Tell) -> Row:
        return self.corrected(state, seat, {"hp": 0}, tell)

    def joined(self, state: Row, newcomer: Combatant, tell: Tell) -> Row:
        one = self.cast[-1]
        return Row((*state.hp, one.hp), (*state.places, one.place), *state[2:])

    def _carry_on(self, state: Row, tell: Tell) -> Row:
        """A step stands. So does a declared move, unless its target is out or out of range."""
        hp, places, turn, stepped, move, target = state
        if len(self.order.sides_standing(hp)) == 1:
            return Row(hp, places, NOBODY)
        if not hp[turn]:
            return Row(hp, places, self.order.after(turn, hp, tell))
        uses = self.uses_from(state, turn, places[turn])
        if not stepped or any((use.move, use.target) == (move, target) for use in uses):
            return state
        return self._walk(state, places[turn], tell)
