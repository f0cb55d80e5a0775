"""Bravo Combat's rules, with everything that shows them and plays them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from tiltyard.engine import Emblem, View, name_foes
from tiltyard.engine.board import Board
from tiltyard.engine.studies import Study
from tiltyard.rules import style
from tiltyard.systems.bravo import words
from tiltyard.systems.bravo.board import dressed
from tiltyard.systems.bravo.corrections import WithCorrections
from tiltyard.systems.bravo.duel import Duellist
from tiltyard.systems.bravo.forms import FORM_HINTS
from tiltyard.systems.bravo.migration import migrated
from tiltyard.systems.bravo.studies import studies

if TYPE_CHECKING:
    from tiltyard.engine.printables import Printable


class Bravo(WithCorrections):
    title = "Bravo Combat"
    summary = "A duel of position: press, retreat or strike."
    credit = '"V", key-of-geo.blogspot.com, 2023'
    emblem = Emblem(
        "gules",
        "M36.7 0.421 34.2 6.22 14.8 27.8 18.5 31.1 16.5 33.3 12.3 29.6 9 33.3 8.85 35.9 4.61 36.1"
        " 4.39 31.9 6.92 31.4 10.3 27.7 6.1 24 8.11 21.7 11.8 25.1 31.2 3.54zM3.27 0.421 8.77 "
        "3.54 28.2 25.1 31.9 21.7 33.9 24 29.7 27.7 33.1 31.4 35.6 31.9 35.4 36.1 31.2 35.9 31 "
        "33.3 27.7 29.6 23.5 33.3 21.5 31.1 25.2 27.8 5.8 6.22z",
    )
    form_hints = FORM_HINTS
    default_example = "rooftop-duel"

    # The board.

    def board(self, view: View) -> Board:
        plain, options = super().board(view), self.options(view.state, 0)
        return dressed(plain, self.at(view.state), view, options)

    def key_figures(self, view: View, seat: int) -> dict[str, Any]:
        figures, now = super().key_figures(view, seat), self.at(view.state)
        return figures | {"Poise": None} if now.is_unready(now.combatants[seat]) else figures

    # Words.

    def words(self, option: Any) -> str:
        """A duel's actions name no target, and nor does a card in answer to a strike."""
        match option:
            case "stunt", card, target:
                stunt = self.cards[card]
                is_named = self.is_brawl and target and stunt.when == "turn"
                return f"stunt {stunt.name}" + (f" at {target}" if is_named else "")
            case "press", foe, dice:
                option = "press", dice, foe
        if isinstance(option, tuple) and not self.is_brawl:
            option = tuple(part for part in option if not isinstance(part, Duellist))
        return super().words(option)

    def explain(self, me: Duellist, option: Any) -> str:
        return words.explain(self, me, option) or super().explain(me, option)

    def why_not(self, view: View, seat: int, text: str) -> str | None:
        options, now = self.options(view.state, seat), self.at(view.state)
        return words.why_not(now, now.combatants[seat], text, options)

    def why_won(self, side: str | None) -> str:
        if self.is_brawl or side is None:
            return super().why_won(side)
        winner, loser = sorted(self.combatants, key=lambda one: one.out)
        return f"{winner} wins: {loser} has no Fight Dice left."

    def describe_goal(self, side: int) -> str:
        return (
            f"Take every Fight Die from {name_foes(self, side)}. "
            "Press their Poise down, then strike."
        )

    def warnings(self) -> list[str]:
        return list(words.warnings(self))

    # Bots and the solver.

    @style
    def aggressive(self, me: Duellist) -> list[Any]:
        """Play any card at once, strike an opponent on Poise 3 or less, otherwise press."""
        return self.any_card(me) + self.attack_the_weakest(me, 3)

    @style
    def cautious(self, me: Duellist) -> list[Any]:
        """Retreat at Poise 3 or less, strike at an opponent on 2 or less, otherwise press.
        Keep cards until wounded.
        """
        cards = self.any_card(me) if me.fight_dice < me.sheet.fight_dice else []
        return cards + (["retreat"] if me.poise <= 3 else []) + self.attack_the_weakest(me, 2)

    def weakest_first(self, me: Duellist) -> list[Duellist]:
        by_dice = sorted(self.foes(me), key=lambda foe: foe.fight_dice)
        return sorted(by_dice, key=lambda foe: foe.poise)

    def any_card(self, me: Duellist) -> list[Any]:
        hand = self.hands[me.seat]
        return [("stunt", card, one) for card in hand for one in (None, *self.weakest_first(me))]

    def attack_the_weakest(self, me: Duellist, strike_at: int) -> list[Any]:
        if not (foes := self.weakest_first(me)):
            return []
        foe = foes[0]
        otherwise = [("press", foe, self.most_to_press(me)), "retreat", "decline"]
        return [("strike", foe), *otherwise] if foe.poise <= strike_at else otherwise

    def forget(self) -> None:
        """Forget the Poise, turns and cards of the defeated, and of all once the fight is won."""
        if not any(one.out for one in self.combatants):
            return
        standing = [one for one in self.combatants if not one.out]
        kept = standing if self.foes(standing[0]) else []
        for one in self.combatants:
            if one not in kept:
                one.poise = 0
        self.waiting = [one for one in self.waiting if one in kept]
        self.order = tuple(one for one in self.order if one in kept)
        self.played = [card for one in kept for card in self.hands[one.seat] if card in self.played]

    # Reports, print and saves.

    def studies(self) -> Sequence[Study]:
        return list(studies(self))

    @classmethod
    def printables(cls) -> Sequence["Printable"]:
        from tiltyard.systems.bravo.printables import PRINTABLES

        return PRINTABLES

    def migrated(self, stored: dict[str, Any]) -> dict[str, Any]:
        return migrated(stored, self.cards)
