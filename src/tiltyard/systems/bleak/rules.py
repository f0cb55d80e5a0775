"""A confrontation: who faces whom, and what each Round costs them. A Round is in `round.py`."""

from functools import lru_cache
from typing import Any, NamedTuple

from tiltyard.engine import NEW_ROUND, Choice, Game, Over, Prompt, Scene, Tell
from tiltyard.engine.tuples import put
from tiltyard.systems.bleak import events
from tiltyard.systems.bleak.items import Aftermath, kit_of, round_rules
from tiltyard.systems.bleak.round import NO_KIT, Kit, Round
from tiltyard.systems.bleak.setup import BleakSetup, Foe, Harbinger, Item
from tiltyard.systems.bleak.showdown import Outcome

STAND_ASIDE = "stand-aside"
Uses = tuple[tuple[int, ...], ...]


class Confrontation(NamedTuple):
    hit_boxes: tuple[int, ...]
    """Those still empty, by seat."""
    barred: tuple[bool, ...]
    faced: tuple[bool, ...]
    """The Foes that no other Harbinger may Lock On to in this cycle."""
    harbinger: int
    """Whose turn it is."""
    locked_on: int | None = None
    uses: Uses = ()
    """Those left to each item, by seat. Empty if nobody has an item."""


class ConfrontationRules(Game[BleakSetup, Confrontation]):
    def __init__(self, setup: BleakSetup) -> None:
        super().__init__(setup)
        self.rules = setup.rules
        seated = list(enumerate(setup.combatants))
        self.loadouts = {seat: one.loadout for seat, one in seated if isinstance(one, Harbinger)}
        self.harbingers = tuple(self.loadouts)
        self.foes = tuple(seat for seat, one in seated if isinstance(one, Foe))
        self.shared_foes = frozenset(
            seat
            for seat, one in seated
            if isinstance(one, Foe) and (one.boss or self.rules.share_foes)
        )
        self.lock_ons = {f"lock-on {self.names[foe]}": foe for foe in self.foes}
        self.items = tuple(one.items if isinstance(one, Harbinger) else () for _, one in seated)
        self._scene = lru_cache(maxsize=4096)(self._make_scene)
        self._nobody = (False,) * len(seated)

    def start(self, tell: Tell) -> Confrontation:
        hit_boxes = tuple(combatant.hit_boxes for combatant in self.setup.combatants)
        uses = tuple(tuple(item.uses for item in items) for items in self.items)
        first, nobody = self.harbingers[0], self._nobody
        return Confrontation(hit_boxes, nobody, nobody, first, None, uses if any(uses) else ())

    def prompt(self, state: Confrontation) -> Prompt:
        hit_boxes, barred, faced, harbinger, foe, uses = state
        if foe is not None:
            kit = self._kit(state) if uses else NO_KIT
            return self._scene(harbinger, foe, barred[harbinger], barred[foe], kit)
        actions = [
            action for action, foe in self.lock_ons.items() if hit_boxes[foe] and not faced[foe]
        ]
        if not (actions and hit_boxes[harbinger]):
            return self.ending(harbingers_stand=hit_boxes[harbinger] > 0, foes_stand=bool(actions))
        if self._may_stand_aside(state, free_foes=len(actions)):
            actions.append(STAND_ASIDE)
        return Choice(harbinger, tuple(actions))

    def step(self, state: Confrontation, answer: Any, tell: Tell) -> Confrontation:
        hit_boxes, barred, faced, harbinger, foe, uses = state
        if foe is not None:
            if type(answer) is Aftermath:
                state, answer = self.after_using(state, answer.used), answer.outcome
            return self._end_round(state, foe, answer, tell)
        if answer == STAND_ASIDE:
            return self._next_turn(hit_boxes, barred, faced, uses, harbinger, tell)
        tell(NEW_ROUND)
        tell(events.LockedOn(harbinger, self.lock_ons[answer]))
        return Confrontation(hit_boxes, barred, faced, harbinger, self.lock_ons[answer], uses)

    def _make_scene(
        self, harbinger: int, foe: int, barred: bool, foe_barred: bool, kit: Kit
    ) -> Scene:
        clash = Round("clash", self.loadouts[harbinger], barred, foe_barred, kit=kit)
        return Scene(round_rules(self.rules, self.items[harbinger]), clash, (harbinger, foe))

    def ending(self, harbingers_stand: bool, foes_stand: bool) -> Over:
        if harbingers_stand:
            return Over("harbingers", "The Harbingers win: every Foe is out.")
        if foes_stand:
            return Over("foes", "The Foes win: every Harbinger is out.")
        winner = "foes" if self.rules.foes_win_if_all_fall else "harbingers"
        return Over(winner, f"Both sides fall together, which is a win for the {winner.title()}.")

    # Items go into a Round as a kit, and the one that was used comes out.

    def pack(self, state: Confrontation, seat: int) -> list[tuple[Item, int]]:
        """Each of a combatant's items, and its uses left."""
        return [(item, state.uses[seat][place]) for place, item in enumerate(self.items[seat])]

    def _kit(self, state: Confrontation) -> Kit:
        seat = state.harbinger
        wounded = state.hit_boxes[seat] < self.setup.combatants[seat].hit_boxes
        return kit_of(self.items[seat], state.uses[seat], wounded)

    def after_using(self, state: Confrontation, place: int) -> Confrontation:
        hit_boxes, barred, faced, seat, foe, uses = state
        item, whole = self.items[seat][place], self.setup.combatants[seat].hit_boxes
        if item.effect == "clear-box":
            hit_boxes = put(hit_boxes, seat, min(hit_boxes[seat] + item.amount, whole))
        uses = put(uses, seat, put(uses[seat], place, uses[seat][place] - 1))
        return Confrontation(hit_boxes, barred, faced, seat, foe, uses)

    # After the Showdown.

    def _end_round(
        self, state: Confrontation, foe: int, outcome: Outcome, tell: Tell
    ) -> Confrontation:
        hit_boxes, barred, faced, harbinger, _, uses = state
        hit_boxes = _fill(hit_boxes, foe, outcome.foe_fills, tell)
        if outcome.strikes_first and not hit_boxes[foe]:
            tell(events.StruckFirst(harbinger, foe))
        else:
            hit_boxes = _fill(hit_boxes, harbinger, outcome.harbinger_fills, tell)
        for seat, bar in ((harbinger, outcome.harbinger_barred), (foe, outcome.foe_barred)):
            if bar != barred[seat]:
                barred = put(barred, seat, bar)
            if bar and hit_boxes[seat]:
                tell(events.Barred(seat))
        if foe not in self.shared_foes:
            faced = put(faced, foe, True)
        return self._next_turn(hit_boxes, barred, faced, uses, harbinger, tell)

    # Group play.

    def _next_turn(
        self,
        hit_boxes: tuple[int, ...],
        barred: tuple[bool, ...],
        faced: tuple[bool, ...],
        uses: Uses,
        last: int,
        tell: Tell,
    ) -> Confrontation:
        """The turn goes to a standing Harbinger with a free Foe, unless a side has fallen."""
        standing = [seat for seat in self.harbingers if hit_boxes[seat]]
        if to_go := [seat for seat in standing if seat > last]:
            if any(hit_boxes[foe] and not faced[foe] for foe in self.foes):
                return Confrontation(hit_boxes, barred, faced, to_go[0], None, uses)
            if any(hit_boxes[foe] for foe in self.foes):
                for seat in to_go:
                    tell(events.SatOut(seat))
        first = (standing or self.harbingers)[0]
        return Confrontation(hit_boxes, barred, self._nobody, first, None, uses)

    def _may_stand_aside(self, state: Confrontation, free_foes: int) -> bool:
        hit_boxes = state.hit_boxes
        to_go = [seat for seat in self.harbingers if seat >= state.harbinger and hit_boxes[seat]]
        return len(to_go) > free_foes and not any(hit_boxes[foe] for foe in self.shared_foes)


def _fill(hit_boxes: tuple[int, ...], seat: int, boxes: int, tell: Tell) -> tuple[int, ...]:
    if not boxes:
        return hit_boxes
    left = max(hit_boxes[seat] - boxes, 0)
    tell(events.Filled(seat, hit_boxes[seat] - left, left))
    return put(hit_boxes, seat, left)
