"""What follows from a game master's correction in Bleak."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tiltyard.engine import Combatant, Names, Tell
from tiltyard.engine.tuples import put
from tiltyard.systems.bleak.rules import Confrontation, ConfrontationRules


class BrokenOff(NamedTuple):
    seat: int

    def told(self, names: Names) -> str:
        return f"With {names[self.seat]} out, the Round ends without a Showdown."


class CorrectableRules(ConfrontationRules):
    takes_newcomers = True

    def is_out(self, state: Confrontation, seat: int) -> bool:
        return not state.hit_boxes[seat]

    def correctable(self, state: Confrontation, seat: int) -> dict[str, Any]:
        return {} if self.is_out(state, seat) else self.status(state, seat)

    def allowed(self, seat: int, field: str) -> Sequence[Any]:
        if field == "barred":
            return (False, True)
        return range(self.stocks(seat)[field] + 1)

    def corrected(
        self, state: Confrontation, seat: int, changes: Mapping[str, Any], tell: Tell
    ) -> Confrontation:
        hit_boxes, barred, faced, harbinger, foe, uses = state
        hit_boxes = put(hit_boxes, seat, changes.get("hit_boxes", hit_boxes[seat]))
        barred = put(barred, seat, changes.get("barred", barred[seat]))
        if pack := self.pack(state, seat):
            uses = put(uses, seat, tuple(changes.get(item.figure, left) for item, left in pack))
        if foe is not None:
            if hit_boxes[harbinger] and hit_boxes[foe]:
                return Confrontation(hit_boxes, barred, faced, harbinger, foe, uses)
            tell(BrokenOff(seat))
        # The turn has not been had, so it is looked for from the seat before.
        return self._next_turn(hit_boxes, barred, faced, uses, harbinger - 1, tell)

    def without(self, state: Confrontation, seat: int, tell: Tell) -> Confrontation:
        return self.corrected(state, seat, {"hit_boxes": 0}, tell)

    def joined(self, state: Confrontation, newcomer: Combatant, tell: Tell) -> Confrontation:
        fresh = self.start(tell).uses
        return state._replace(
            uses=state.uses + fresh[len(state.uses) :],
            hit_boxes=(*state.hit_boxes, self.setup.combatants[-1].hit_boxes),
            barred=(*state.barred, False),
            faced=(*state.faced, False),
        )
