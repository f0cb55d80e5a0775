"""Bleak's rules, with all that shows them, plays them and makes them quick to solve."""

from collections.abc import Sequence
from random import Random
from typing import TYPE_CHECKING, Any

from tiltyard.engine import Action, Emblem, Gauge, View, name_foes
from tiltyard.engine.board import Board
from tiltyard.engine.forms import FormHints
from tiltyard.engine.outline import Outline
from tiltyard.engine.studies import Study
from tiltyard.rules import style
from tiltyard.systems.bleak import board, journey, migration, words
from tiltyard.systems.bleak.items import ConfrontationWithItems, EngagementWithItems
from tiltyard.systems.bleak.round import PoiseTrack, hit_boxes
from tiltyard.systems.bleak.setup import Harbinger
from tiltyard.systems.bleak.studies import studies

if TYPE_CHECKING:
    from tiltyard.engine.printables import Printable


class BleakRound(EngagementWithItems):
    def __init__(self, setup: Any) -> None:
        super().__init__(setup)
        # A variant's rules may read what these never do, so nothing of its own is forgotten.
        self.may_forget = type(self) is BleakRound

    def forget(self) -> None:
        you, foe, step = self.you, self.foe, self.next_step[0]
        if not self.may_forget or step in ("first_clash", "foes_clash"):
            return
        foe.barred = foe.barred and foe.poise in (1, foe.die_sides)
        if step == "make_a_move":
            return
        self.loadout, you.barred = "none", you.barred and step == "split"
        effects = [you.items[place].effect for place in self.ready if step != "your_hit"]
        self.last_hit *= "reroll" in effects
        self.shows_denied_critical = self.shows_denied_critical and "lift-bar" in effects
        if step in ("foes_turn", "foes_hit"):
            for track in self.your_tracks():
                self.forget_total(track)
        elif step != "split" and self.next_step[1] is self.spectre:
            self.forget_total(you)

    def forget_total(self, track: PoiseTrack) -> None:
        """Keep one total for all Stumbles, and one for all that only a Foe's Stumble can save."""
        if self.stumbled(track):
            track.poise = self.rules.stumble_above + 1
        elif track.poise < self.foe.holds_at:
            track.poise = 1

    def explain(self, me: PoiseTrack, option: Any) -> str:
        return words.describe_in_round(self, me, option[0]) or super().explain(me, option)

    def migrated(self, stored: dict[str, Any]) -> dict[str, Any]:
        return migration.engagement(self, stored)

    @style
    def hold_at(self, me: PoiseTrack, number: int) -> tuple[str, ...]:
        return ("hit" if me.poise < number else "hold",)

    @style
    def signature(self, me: PoiseTrack) -> tuple[str, ...]:
        return "summon", "block", "heavy-attack", "quick-attack", *self.hold_at(me, 10)

    @style
    def reckless(self, me: PoiseTrack) -> tuple[str, ...]:
        return "summon", "double-down", *self.hold_at(me, 10)


class Bleak(ConfrontationWithItems):
    title = "Bleak"
    summary = "Blackjack with six-sided dice, against Foes that play themselves."
    credit = (
        'Gabriel Caetano Barbosa, "bleak - surviving a foe with blackjack mechanics", '
        "thegiftofgabes.itch.io/bleak, published under the "
        "Anti-Capitalist Attribution Cooperative License"
    )
    emblem = Emblem(
        "purpure",
        "M20 1C10 1 4 8 4 17c0 5 2 9 6 11v8h5v-5h2v6h6v-6h2v5h5v-8c4-2 6-6 6-11C36 8 30 1 20 "
        "1zM8.5 17a4.5 4.5 0 1 0 9 0 4.5 4.5 0 1 0-9 0zM22.5 17a4.5 4.5 0 1 0 9 0 4.5 4.5 0 1 0-9"
        " 0zM20 21l3 6h-6z",
    )
    form_hints = FormHints(
        content_cards={"items": words.item_cards},
    )
    default_example = "two-at-the-gate"
    round_rules = BleakRound
    minor_events = ("Aside", "LockedOn", "Barred")
    resting_place = "Spring of Memories"
    typical_numbers = (8, 10, 12)

    def __init__(self, setup: Any) -> None:
        super().__init__(setup)
        # In order of size, so that sorting their Hit Boxes gives none more than it can hold.
        foes = sorted(self.all_foes, key=lambda foe: foe.sheet.hit_boxes)
        self.may_forget = type(self) is Bleak
        self.like_foes = [
            tuple(foe for foe in foes if self.faces_all(foe) == shared) for shared in (False, True)
        ]

    # For the solver and the bots.

    def forget(self) -> None:
        """Put like Foes in order, with the one that has been fought first.

        In a variant, they may be unlike in ways that we cannot know.
        """
        if not self.may_forget:
            return
        for one in self.combatants:
            one.barred = one.barred and not one.out
        locked_on = self.locked_on
        for foes in self.like_foes:
            figures = [
                (foe.hit_boxes, not foe.barred, foe.already_faced and not foe.out, foe is locked_on)
                for foe in foes
            ]
            for foe, its in zip(foes, sorted(figures), strict=True):
                foe.hit_boxes, is_unbarred, foe.already_faced, is_locked_on = its
                foe.barred = not is_unbarred
                if is_locked_on:
                    self.locked_on = foe

    def plays_itself(self, seat: int) -> bool:
        return self.combatants[seat].side == "foes"

    def no_winner_worth(self, side: int) -> float:
        return float(self.sides[side] == "foes")

    # A style Locks On to the first Foe. The rest of it is in `BleakRound`.

    @style
    def hold_at(self, me: Harbinger, number: int) -> tuple[str]:
        """Make no Move, Hit below N, and take the Foes in listed order."""
        return ("lock-on",)

    @style
    def signature(self, me: Harbinger) -> tuple[str]:
        """Summon if you can, else use your loadout's Move. Hit below 10."""
        return ("lock-on",)

    @style
    def reckless(self, me: Harbinger) -> tuple[str]:
        """Summon if you can, else Double Down every Round."""
        return ("lock-on",)

    # For people.

    def board(self, view: View) -> Board:
        return board.board(self, view)

    def key_figures(self, view: View, seat: int) -> dict[str, Any]:
        boxes, uses = board.as_it_stands(self, view, seat)
        return {
            "Hit Boxes": Gauge(boxes, self.stocks(seat)["hit_boxes"]),
            "barred from Criticals": view.state.barred[seat],
            **{item.name: left for item, left in zip(self.items_of(seat), uses, strict=True)},
        }

    def describe_goal(self, side: int) -> str:
        return (
            f"Fill every Hit Box of {name_foes(self, side)}. "
            f"The higher Poise strikes, but past {self.rules.stumble_above} you Stumble."
        )

    def describe(self, view: View, seat: int, action: Action) -> str:
        of_item = words.describe_item(self, view, seat, str(action))
        return of_item or super().describe(view, seat, action)

    def explain(self, me: Harbinger, option: Any) -> str:
        if option[0] == "lock-on":
            return f"{hit_boxes(option[1].hit_boxes)} left{', barred' * option[1].barred}"
        return super().explain(me, option)

    def why_not(self, view: View, seat: int, text: str) -> str | None:
        return words.why_not(self, view, seat, text)

    def warnings(self) -> list[str]:
        return list(words.warnings(self))

    def studies(self) -> Sequence[Study]:
        return list(studies(self))

    @classmethod
    def printables(cls) -> Sequence["Printable"]:
        from tiltyard.systems.bleak.printables import PRINTABLES

        return PRINTABLES

    @classmethod
    def outline_journey(cls, rng: Random, stretches: int) -> Outline:
        return journey.outline(rng, stretches)

    def migrated(self, stored: dict[str, Any]) -> dict[str, Any]:
        return migration.confrontation(self, stored)
