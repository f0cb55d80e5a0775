"""For the report: a duel's crib for every pair of Poises, and what each dealt card is worth."""

from collections.abc import Iterator
from itertools import product

from tiltyard.engine.studies import Bout, Crib, Matchups, Spot, Study
from tiltyard.systems.bravo.state import BySeat, Melee
from tiltyard.systems.bravo.stunts import StuntRules


def studies(game: StuntRules) -> Iterator[Study]:
    if not game.is_brawl:
        yield from cribs(game)
    if game.cards:
        yield _card_worths(game)


def cribs(game: StuntRules) -> Iterator[Crib]:
    """At full strength and on the last die. Equals share one crib."""
    for seat in (0,) if _are_equals(game) else (0, 1):
        for fight_dice in dict.fromkeys([game.starting_dice, (1, 1)]):
            yield from _crib(game, seat, fight_dice)


def _crib(game: StuntRules, seat: int, fight_dice: BySeat) -> Iterator[Crib]:
    rules, other = game.rules, 1 - seat
    warm = any(one.warmed_up for one in game.setup.combatants)
    poises = range(rules.poise_floor, max(rules.die_sides, rules.warmed_up_poise * warm) + 1)
    owner = "either bravo" if _are_equals(game) else game.names[seat]
    title = f"Crib for {owner}: Fight Dice {fight_dice[seat]} against {fight_dice[other]}"
    about = "Find your Poise and your opponent's. A blank is a position that cannot arise."
    if game.cards:
        about += " No card has been played yet."
    for caption, round_ in (("Opening the round", (seat, other)), ("Acting second", (other, seat))):
        waiting = round_[round_.index(seat) + 1 :]
        order = round_ if rules.initiative == "once" else ()
        spots = {}
        for own, theirs in product(poises, repeat=2):
            poise = (theirs, own) if seat else (own, theirs)
            state = Melee("act", fight_dice, poise, seat, waiting, order)
            spots[str(own), str(theirs)] = Spot(state)
        yield Crib(title, about, caption, ("Your Poise", "Their Poise"), spots)


def _card_worths(game: StuntRules) -> Matchups:
    dealt = game.setup.model_dump(mode="json", exclude_none=True)
    bouts = {}
    for seat, bravo in enumerate(game.setup.combatants):
        for place, card in enumerate(bravo.stunts):
            without = game.setup.model_dump(mode="json", exclude_none=True)
            del without["combatants"][seat]["stunts"][place]
            row = f"{card.name} ({bravo.name})"
            bouts[row, "with it"] = Bout(dealt, bravo.side)
            bouts[row, "without it"] = Bout(without, bravo.side)
    about = "The score of the holder's side, as dealt and with that one card taken away."
    worths = Matchups("What each card is worth", about, ("Card", ""), bouts)
    # A brawl is too long to search through so many times.
    return worths._replace(style="aggressive") if game.is_brawl else worths._replace(small=True)


def _are_equals(game: StuntRules) -> bool:
    one, other = game.setup.combatants
    return (one.fight_dice, one.stunts) == (other.fight_dice, other.stunts)
