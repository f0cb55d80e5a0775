"""For the table: the stunt deck, and a duel's crib."""

from collections.abc import Iterable, Iterator

from tiltyard.engine import InputError, listing
from tiltyard.engine.printables import (
    Block,
    Cribs,
    Deck,
    Face,
    Heading,
    Pages,
    Printable,
    Prose,
    Sign,
    Terms,
)
from tiltyard.systems.bravo.cards import Stunt
from tiltyard.systems.bravo.deck import deck
from tiltyard.systems.bravo.studies import cribs
from tiltyard.systems.bravo.stunts import WithStunts


def whole_deck() -> Deck:
    return _deck(deck())


def dealt_cards(game: WithStunts) -> Deck:
    if not game.cards:
        raise InputError("nobody here holds a stunt. Name no encounter to print the whole deck.")
    return _deck(game.cards)


def _deck(cards: Iterable[Stunt]) -> Deck:
    faces = [
        Face(card.name, "stunt" if card.when == "turn" else card.when, list(_card(card)))
        for card in cards
    ]
    return Deck("Stunts", "Stunt cards are Tiltyard's addition.", faces)


def _card(card: Stunt) -> Iterator[Block]:
    if card.fiction:
        yield Prose(card.fiction, "flavour")
    yield Prose(card.timing_text, "stressed")
    yield from map(Prose, filter(None, (card.needs_text, card.effect_text)))
    if card.scenery:
        yield Terms({"Scenery": listing(card.scenery, "and")})


def crib(game: WithStunts) -> Pages:
    if game.is_brawl:
        raise InputError(f"a crib is for a duel, and this is a brawl of {len(game.names)}.")
    signs = {"retreat": Sign("retreat"), "strike": Sign("strike", "dark")}
    for dice in range(1, max(one.fight_dice for one in game.setup.combatants) + 1):
        signs[f"press {dice}"] = Sign(f"press {dice}", "light")
    stunts = {}
    for number, name in enumerate(dict.fromkeys(card.name for card in game.cards), 1):
        signs[f"stunt {name}"] = Sign(f"card {number}", "middle")
        stunts[f"card {number}"] = name
    blocks = (Cribs(list(cribs(game)), signs), Heading("The actions"), Terms(_actions(game)))
    page = Face(" against ".join(game.names), "crib", [*blocks, Terms(stunts, across=3)])
    ours = "The tables are Tiltyard's" + (", as are stunt cards." if stunts else ".")
    return Pages("Crib", ours, [page])


def _actions(game: WithStunts) -> dict[str, str]:
    rules = game.rules
    earning = rules.earning_faces
    beats = "equals or beats" if rules.strike_wins_ties else "beats"
    return {
        "press N": f"Roll N dice, no more than your Poise. Each that does not exceed your "
        f"{rules.press_against} Fight Dice takes {rules.press_takes} of their Poise.",
        "retreat": "Roll all your dice. The highest is your Poise, if that is a gain."
        + (earning and f" Any {earning} earns a press at once."),
        "strike": f"Roll one die. If it {beats} their Poise, take {rules.strike_takes} of their "
        f"Fight Dice. If not, lose {rules.miss_costs} Poise.",
    }


PRINTABLES = (
    Printable("stunts", "The stunt deck, or the cards that are dealt.", dealt_cards, whole_deck),
    Printable("crib", "One page of a duel's best action at each pair of Poises.", crib),
)
