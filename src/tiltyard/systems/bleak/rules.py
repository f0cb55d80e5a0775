"""A confrontation: Lock On, Engage, repeat. What happens on engaging a Foe is in `round.py`."""

from functools import cache
from typing import Annotated, Any, ClassVar, NamedTuple

from tiltyard.engine import Names
from tiltyard.rules import Field, Figure, Rules, action
from tiltyard.systems.bleak.round import Engagement, PoiseTrack, hit_boxes
from tiltyard.systems.bleak.setup import BleakRules, Foe, Harbinger


class Confrontation(Rules[Any]):
    rules: BleakRules
    combatants: tuple[Annotated[Harbinger | Foe, Field(discriminator="side")], ...]
    locked_on: Foe | None = Figure(None)
    round_rules: ClassVar[type[Engagement]] = Engagement
    counts_own_rounds = True

    def __init__(self, setup: Any) -> None:
        super().__init__(setup)
        self.harbingers = tuple(one for one in self.combatants if isinstance(one, Harbinger))
        self.all_foes = tuple(one for one in self.combatants if isinstance(one, Foe))
        self.round_between = cache(self._round_between)

    # Group play: a cycle goes round the Harbingers, who fight one Round each.

    def round(self) -> None:
        for foe in self.all_foes:
            foe.already_faced = False
        self.waiting = self.harbingers

    def turn(self, me: Harbinger) -> None:
        if self.free_foes():
            self.act(me)
        else:
            self.say(f"{me} sits out: every Foe has already been faced in this cycle.", minor=True)

    def free_foes(self) -> list[Foe]:
        return [foe for foe in self.all_foes if not foe.out and not foe.already_faced]

    def faces_all(self, foe: Foe) -> bool:
        return foe.boss or self.rules.share_foes

    # Lock On.

    @action(foe=lambda self: self.free_foes())
    def lock_on(self, me: Harbinger, foe: Foe) -> None:
        self.locked_on = foe
        self.count_round()
        self.say(LockedOn(me.seat, foe.seat))
        self.go_to(self.engage, me)

    @action(when=lambda self: self.has_too_few_foes())
    def stand_aside(self, me: Harbinger) -> None:
        """leave the Foes to the Harbingers after you"""

    def has_too_few_foes(self) -> bool:
        free, to_go = self.free_foes(), 1 + sum(not one.out for one in self.waiting)
        return to_go > len(free) and not any(self.faces_all(foe) for foe in free)

    # Engage.

    def engage(self, me: Harbinger) -> None:
        foe = self.locked_on
        assert foe is not None
        result = self.play(self.round_between(me, foe), (me, foe, me), self.brought(me, foe))
        self.locked_on, foe.already_faced = None, not self.faces_all(foe)
        self.end_round(me, foe, result)

    def brought(self, me: Harbinger, foe: Foe) -> tuple[Any, ...]:
        """Give the arguments of the Round's `opening`."""
        return me.loadout, me.barred, foe.barred

    def harbingers_track(self, me: Harbinger) -> PoiseTrack:
        return PoiseTrack(name="Harbinger", side=me.side, die_sides=self.rules.die_sides)

    def foes_track(self, foe: Foe) -> PoiseTrack:
        sides, holds_at = self.rules.die_sides, self.rules.foe_holds_at
        return PoiseTrack(name="Foe", side=foe.side, die_sides=sides, holds_at=holds_at)

    def _round_between(self, me: Harbinger, foe: Foe) -> Engagement:
        own = self.harbingers_track(me)
        spectre = own.model_copy(update={"is_spectre": True})
        return self.round_rules.of(self.rules, (own, self.foes_track(foe), spectre))

    def end_round(self, me: Harbinger, foe: Foe, result: Any) -> None:
        (foe_fills, i_fill, foe.barred, me.barred), strikes_first = result
        self.fill(foe, foe_fills)
        if strikes_first and foe.out:
            self.say(f"{me}'s Quick Attack lands first, so {foe} falls without striking back.")
        else:
            self.blame(foe)
            self.fill(me, i_fill)
        for one in (me, foe):
            if one.barred and not one.out:
                self.say(Barred(one.seat))

    def fill(self, one: Harbinger | Foe, boxes: int) -> None:
        if boxes := min(boxes, one.hit_boxes):
            one.hit_boxes -= boxes
            self.say(
                f"{one} fills {hit_boxes(boxes)}, and "
                + ("with none left is out." if one.out else f"has {one.hit_boxes} left.")
            )

    # Repeat, until a side has no Hit Box to fill.

    def check_for_winner(self) -> None:
        harbingers_stand = any(not one.out for one in self.harbingers)
        foes_stand = any(not foe.out for foe in self.all_foes)
        if not harbingers_stand and not foes_stand:
            side = "foes" if self.rules.foes_win_if_all_fall else "harbingers"
            self.win(side, f"Both sides fall together, which is a win for the {side.title()}.")
        if not foes_stand:
            self.win("harbingers", "The Harbingers win: every Foe is out.")
        if not harbingers_stand:
            self.win("foes", "The Foes win: every Harbinger is out.")

    # A game master's corrections.

    def join(self, me: Harbinger | Foe) -> None:
        if isinstance(me, Harbinger):
            super().join(me)

    def settle(self, me: Harbinger | Foe) -> None:
        harbinger, foe = self.acting, self.locked_on
        if foe and me.out and me in (harbinger, foe):
            self.say(f"With {me} out, the Round ends without a Showdown.")
            self.locked_on = None
        self.check_for_winner()
        if harbinger and not harbinger.out and not self.locked_on:
            self.go_to(self.turn, harbinger)


class LockedOn(NamedTuple):
    harbinger: int
    foe: int

    def told(self, names: Names) -> str:
        return f"{names[self.harbinger]} Locks On to {names[self.foe]}."


class Barred(NamedTuple):
    seat: int

    def told(self, names: Names) -> str:
        return f"{names[self.seat]} is barred: no Critical in their own next Round."
