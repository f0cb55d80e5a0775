"""The crib: what to do at every pair of Poises."""

from collections.abc import Iterator

from tiltyard.engine.studies import Crib, Spot
from tiltyard.systems.bravo.rules import Duel, DuelRules, Pair


def studies(game: DuelRules) -> Iterator[Crib]:
    """At full strength and on the last die. Equals share one crib."""
    one, other = game.starting_dice
    for seat in (0,) if one == other else (0, 1):
        for fight_dice in dict.fromkeys([game.starting_dice, (1, 1)]):
            yield from crib(game, seat, fight_dice)


def crib(game: DuelRules, seat: int, fight_dice: Pair) -> Iterator[Crib]:
    rules = game.rules
    warm = any(one.warmed_up for one in game.setup.combatants)
    poises = range(rules.poise_floor, max(rules.die_sides, rules.warmed_up_poise * warm) + 1)
    owner = "either bravo" if len(set(game.starting_dice)) == 1 else game.names[seat]
    title = f"Crib for {owner}: Fight Dice {fight_dice[seat]} against {fight_dice[1 - seat]}"
    about = "Find your Poise and your opponent's. A blank is a position that cannot arise."
    for caption, first in (("Opening the round", seat), ("Acting second", 1 - seat)):
        spots = {
            (str(own), str(theirs)): Spot(
                Duel("act", fight_dice, (theirs, own) if seat else (own, theirs), seat, first)
            )
            for own in poises
            for theirs in poises
        }
        yield Crib(title, about, caption, ("Your Poise", "Their Poise"), spots)
