"""For the report: a duel's crib for every pair of Poises, and what each dealt card is worth."""

from collections.abc import Iterator
from functools import partial
from itertools import product

from tiltyard.engine.studies import Bout, Crib, Matchups, Spot, Study
from tiltyard.systems.bravo.duel import Duellist
from tiltyard.systems.bravo.stunts import WithStunts

BySeat = tuple[int, ...]


def studies(game: WithStunts) -> Iterator[Study]:
    if not game.is_brawl:
        yield from cribs(game)
    if game.cards:
        yield _card_worths(game)


def cribs(game: WithStunts) -> Iterator[Crib]:
    """List a duel's cribs, at full strength and on the last die. Equals share theirs."""
    fresh = tuple(one.fight_dice for one in game.setup.combatants)
    for seat in (0,) if _are_equals(game) else (0, 1):
        for fight_dice in dict.fromkeys([fresh, (1, 1)]):
            yield from _crib(game, seat, fight_dice)


def _crib(game: WithStunts, seat: int, fight_dice: BySeat) -> Iterator[Crib]:
    rules, other = game.rules, 1 - seat
    warm = any(one.warmed_up for one in game.setup.combatants)
    poises = range(rules.poise_floor, max(rules.die_sides, rules.warmed_up_poise * warm) + 1)
    owner = "either bravo" if _are_equals(game) else game.names[seat]
    title = f"Crib for {owner}: Fight Dice {fight_dice[seat]} against {fight_dice[other]}"
    about = "Find your Poise and your opponent's. A blank is a position that cannot arise."
    if game.cards:
        about += " No card has been played yet."
    for caption, opens in (("Opening the round", True), ("Acting second", False)):
        spots = {}
        for own, theirs in product(poises, repeat=2):
            poise = (theirs, own) if seat else (own, theirs)
            turn = partial(_set_turn, fight_dice=fight_dice, poise=poise, opens=opens)
            state = game.changed(game.first_state, seat, turn, lambda event: None)
            spots[str(own), str(theirs)] = Spot(state)
        yield Crib(title, about, caption, ("Your Poise", "Their Poise"), spots)


def _set_turn(
    game: WithStunts, me: Duellist, fight_dice: BySeat, poise: BySeat, opens: bool
) -> None:
    for one in game.combatants:
        one.fight_dice, one.poise = fight_dice[one.seat], poise[one.seat]
    (foe,) = game.foes(me)
    game.acting, game.waiting = me, (foe,) if opens else ()
    if game.rules.initiative == "once":
        game.order = (me, foe) if opens else (foe, me)
    game.go_to(game.turn, me)


def _card_worths(game: WithStunts) -> Matchups:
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
    # A brawl is too long for the bot to play so many times.
    return worths._replace(style="aggressive") if game.is_brawl else worths._replace(small=True)


def _are_equals(game: WithStunts) -> bool:
    one, other = game.setup.combatants
    return (one.fight_dice, one.stunts) == (other.fight_dice, other.stunts)
