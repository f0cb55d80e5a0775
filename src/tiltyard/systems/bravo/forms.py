"""What Bravo Combat tells the forms: that stunts have names, and how a card reads."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tiltyard.engine.forms import Card, FormHints
from tiltyard.systems.bravo import cards

if TYPE_CHECKING:
    from tiltyard.systems.bravo.game import Bravo


def _sheet_cards(game: "Bravo", seat: int) -> Iterator[Card]:
    one = game.setup.combatants[seat]
    poise = game.setup.rules.warmed_up_poise if one.warmed_up else "rolled"
    yield Card(one.name, {"Fight Dice": one.fight_dice, "Poise": poise, "Stunts": len(one.stunts)})
    yield from (Card(stunt.name, _scenery(stunt), stunt.text) for stunt in one.stunts)


def _stunt_cards(stunt: cards.Card) -> Iterator[Card]:
    yield Card(stunt.name, _scenery(stunt), f"{stunt.fiction} {stunt.text}".strip())


def _scenery(stunt: cards.Card) -> dict[str, object]:
    return {"Scenery": ", ".join(stunt.scenery) or "any"}


FORM_HINTS = FormHints(
    named={"stunts": "stunts"}, sheet_cards=_sheet_cards, content_cards={"stunts": _stunt_cards}
)
