"""What follows from a game master's correction in The Serket Hack."""

from collections.abc import Mapping, Sequence
from typing import Any

from tiltyard.engine import Combatant, Tell
from tiltyard.systems.serket.rules import Battle, BattleRules
from tiltyard.systems.total_effect.turns import NOBODY


class CorrectableRules(BattleRules):
    whereabouts = ("line",)
    takes_newcomers = True
    lasting = ("hp", "resolve")

    def is_out(self, state: Battle, seat: int) -> bool:
        return not state.resolve[seat]

    def correctable(self, state: Battle, seat: int) -> dict[str, Any]:
        return {} if self.is_out(state, seat) else self.status(state, seat)

    def allowed(self, seat: int, field: str) -> Sequence[Any]:
        if field == "line":
            return ("front", "back")
        return range(getattr(self.cast[seat], field) + 1)

    def corrected(self, state: Battle, seat: int, changes: Mapping[str, Any], tell: Tell) -> Battle:
        wanted = {**self.status(state, seat), **changes}
        hp, resolve = list(state.hp), list(state.resolve)
        hp[seat], resolve[seat] = wanted["hp"] if wanted["resolve"] else 0, wanted["resolve"]
        if resolve[seat] and not hp[seat]:
            hp[seat], resolve[seat] = self._lose_resolve(seat, 0, resolve[seat], tell)
        backline = {*state.backline} - {seat} | ({seat} if wanted["line"] == "back" else set())
        changed = Battle(tuple(hp), tuple(resolve), tuple(sorted(backline)), *state[3:])
        return self._carry_on(changed, tell)

    def without(self, state: Battle, seat: int, tell: Tell) -> Battle:
        return self.corrected(state, seat, {"resolve": 0}, tell)

    def joined(self, state: Battle, newcomer: Combatant, tell: Tell) -> Battle:
        hp, resolve, backline = state[:3]
        one = self.cast[-1]
        backline += (len(hp),) if one.line == "back" else ()
        larger = Battle((*hp, one.hp), (*resolve, one.resolve), backline, *state[3:])
        return self._carry_on(larger, tell)

    def _carry_on(self, state: Battle, tell: Tell) -> Battle:
        """A declared attack stands against those still up. With none left, it is chosen anew."""
        hp, resolve, backline, turn, attack, struck = state
        if len(self.order.sides_standing(resolve)) == 1:
            return Battle(hp, resolve, backline, NOBODY)
        backline = self.collapse(resolve, backline, tell)
        if not resolve[turn]:
            return Battle(hp, resolve, backline, self.order.after(turn, resolve, tell))
        struck = tuple(target for target in struck if resolve[target])
        return Battle(hp, resolve, backline, turn, attack if struck else 0, struck)
