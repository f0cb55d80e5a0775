"""Ours: items and Special Actions, and the Round of a Harbinger who carries some."""

from functools import lru_cache
from typing import Any, NamedTuple

from tiltyard.engine import Choice, Prompt, Result, Tell
from tiltyard.systems.bleak import events
from tiltyard.systems.bleak.events import HARBINGER
from tiltyard.systems.bleak.round import NO_KIT, Kit, Round, RoundRules
from tiltyard.systems.bleak.setup import BleakRules, Item
from tiltyard.systems.bleak.showdown import CRITICAL, Outcome

STUMBLE = "stumble"
_LOWEST_POISE = 1


class Aftermath(NamedTuple):
    """The result of a Round in which an item was used."""

    outcome: Outcome
    used: int


@lru_cache(maxsize=64)
def round_rules(rules: BleakRules, items: tuple[Item, ...]) -> RoundRules:
    """One object for like Rounds, so that the solver builds them once for a whole journey."""
    return EquippedRoundRules(rules, items) if items else RoundRules(rules)


def kit_of(items: tuple[Item, ...], uses: tuple[int, ...], wounded: bool) -> Kit:
    held = (place for place, left in enumerate(uses) if left)
    return Kit(tuple(place for place in held if wounded or items[place].effect != "clear-box"))


class EquippedRoundRules(RoundRules):
    """One item a Round, on the Harbinger's own turn, and none after a summons."""

    def __init__(self, rules: BleakRules, items: tuple[Item, ...]) -> None:
        super().__init__(rules)
        self._items = items
        self._places = {item.action: place for place, item in enumerate(items)}
        self._rerolls = {place for place, item in enumerate(items) if item.effect == "reroll"}

    def prompt(self, state: Round) -> Prompt:
        if state.stage == "turn" and state.kit.ready:
            return Choice(HARBINGER, ("hit", "hold", *self._usable(state)))
        if state.stage == "brink":
            return Choice(HARBINGER, (STUMBLE, *self._rescues(state)))
        if state.outcome and state.kit.used is not None:
            return Result(Aftermath(state.outcome, state.kit.used))
        return super().prompt(state)

    def step(self, state: Round, answer: Any, tell: Tell) -> Round:
        kit = state.kit
        if kit == NO_KIT:
            return super().step(state, answer, tell)
        if answer in self._places:
            return self._use(state, self._places[answer], tell)
        if state.stage == "brink":
            return self._stumble(state, tell)
        if state.stage == "hit" and kit.ready:
            return self._hit_with_items_ready(state, answer, tell)
        after = super().step(state, answer, tell)
        if state.stage == "clash":
            kit = Kit(kit.ready, denied=answer == CRITICAL and state.barred)
        elif after.stage not in ("move", "turn") and answer != "hit":
            kit = Kit(used=kit.used)
        return after._replace(kit=kit)

    def canonical(self, state: Round) -> Round:
        """The die that is about to fall will be the one to reroll, whatever came before."""
        if state.stage == "hit" and (state.kit.last_die or state.kit.denied):
            state = state._replace(kit=Kit(state.kit.ready))
        return super().canonical(state)

    def _usable(self, state: Round) -> list[str]:
        has_work = {
            "clear-box": True,
            "reroll": state.kit.last_die,
            "lower-poise": state.poise > _LOWEST_POISE,
            "lift-bar": state.kit.denied,
        }
        return [item.action for item in self._ready(state) if has_work[item.effect]]

    def _rescues(self, state: Round) -> list[str]:
        """The items that could bring a Poise back within the limit."""
        excess = state.poise - self._rules.stumble_above
        return [
            item.action
            for item in self._ready(state)
            if item.effect == "reroll" or (item.effect == "lower-poise" and item.amount >= excess)
        ]

    def _ready(self, state: Round) -> list[Item]:
        return [self._items[place] for place in state.kit.ready]

    def _use(self, state: Round, place: int, tell: Tell) -> Round:
        item, last_die = self._items[place], state.kit.last_die
        state = state._replace(stage="turn", kit=Kit(used=place))
        if item.effect == "reroll":
            tell(events.ItemUsed(item.name, item.effect, last_die))
            return state._replace(stage="hit", poise=state.poise - last_die)
        if item.effect == "lower-poise":
            poise = max(state.poise - item.amount, _LOWEST_POISE)
            tell(events.ItemUsed(item.name, item.effect, poise))
            return state._replace(poise=poise)
        tell(events.ItemUsed(item.name, item.effect, item.amount))
        if item.effect == "lift-bar":
            tell(events.CriticalHeld(HARBINGER, self._top_face))
            return self._end_track(state._replace(poise=CRITICAL), tell)
        return state  # The confrontation clears the Hit Boxes: a Round knows none.

    def _hit_with_items_ready(self, state: Round, face: int, tell: Tell) -> Round:
        ready, poise, limit = state.kit.ready, state.poise + face, self._rules.stumble_above
        last_die = 0 if self._rerolls.isdisjoint(ready) else face
        state = state._replace(stage="turn", poise=poise, kit=Kit(ready, last_die))
        if poise <= limit:
            tell(events.PoiseRose(poise, spectre=False, forced_to_hold=False))
            return state
        if not self._rescues(state):
            return self._stumble(state, tell)
        tell(events.Teetered(poise, limit))
        return state._replace(stage="brink")

    def _stumble(self, state: Round, tell: Tell) -> Round:
        tell(events.Stumbled(HARBINGER, state.poise, self._rules.stumble_above))
        return self._end_track(state, tell)
