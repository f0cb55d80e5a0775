"""A shuffled deck and secret hands. A card is a number or a word."""

from collections.abc import Sequence
from typing import Any, TypeVar

from tiltyard.rules.figures import Cards, Combatant
from tiltyard.rules.rules import Rules


class CardHolder(Combatant):
    hand: tuple[Any, ...] = Cards()


Holder = TypeVar("Holder", bound=CardHolder)


class CardRules(Rules[Holder]):
    """Rules with one deck, which a system fills in `begin`: `self.deck = (1, 2, 3)`."""

    deck: Sequence[Any] = Cards(shown=None)

    def deal(self, me: Holder) -> Any:
        """Move a card from the deck to a hand, unseen, and give it. An empty deck gives None."""
        if not self.deck:
            return None
        # Not even the holder sees the face, which would tell something of the cards that left.
        face = self.roll(None, f"d{len(self.deck)}", f"for {me}'s card", secret=True)
        card = self.deck[face - 1]
        self.deck, me.hand = _less(self.deck, card), tuple(sorted((*me.hand, card), key=_rank))
        return card

    def discard(self, me: Holder, card: Any) -> None:
        """Take a card from a hand, face up. To lay one face down, move it to other `Cards`."""
        if card not in me.hand:
            raise ValueError(f"{me} has no {card!r} to discard")
        me.hand = _less(me.hand, card)


def _rank(card: Any) -> tuple[int, Any]:
    """Numbers come before words."""
    return 0 if isinstance(card, int) else 1, card


def _less(cards: Sequence[Any], card: Any) -> tuple[Any, ...]:
    place = cards.index(card)
    return (*cards[:place], *cards[place + 1 :])
