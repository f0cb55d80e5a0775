"""Friends who seal their plans at once, where the bot has to mix them as one."""

from collections import Counter
from random import Random

import pytest
from rules.kit import encounter, played

import tiltyard
from tiltyard.bots.bot import Bot
from tiltyard.rules import CardHolder, CardRules, Combatant, Figure, Rules


class Doors(Rules[Combatant]):
    """Ben and Cat win if they take the same door, and not the one that Ann guards."""

    title = "Doors"
    doors = ("left", "middle", "right")

    def round(self):
        ann, ben, cat = self.seal(self.combatants, (self.doors,) * 3)
        self.win("blue" if ben == cat != ann else "red", "Done.")


class ManyDoors(Doors):
    doors = tuple("abcdefghijklm")


class DoorsInTheDark(Doors):
    """It has a secret that changes nothing."""

    luck: int = Figure(0, secret=True)

    def begin(self):
        self.luck = self.roll(None, "1d2", "for luck", secret=True)


class HighCards(CardRules[CardHolder]):
    title = "High cards"

    def begin(self):
        self.deck = tuple(range(7))
        for one in self.combatants * 2:
            self.deal(one)

    def round(self):
        ann, ben, cat = self.seal(self.combatants, [one.hand for one in self.combatants])
        self.win("blue" if abs(ben - cat) > ann else "red", "Done.")


def three(system):
    return encounter(system, {}, {}, {})


@pytest.mark.parametrize("system", [Doors, DoorsInTheDark])
def test_an_estimate_has_friends_vary_their_plans_together(system):
    odds = tiltyard.odds(three(system), max_states=0)
    assert odds.win["blue"] == pytest.approx(2 / 3, abs=0.01)
    assert odds.error < 0.03


def test_a_bot_may_be_told_of_a_card_that_it_did_not_know_its_friend_held():
    fight = played(three(HighCards), "; ".join(["roll 1"] * 6))
    _, (_, bens), (_, cats) = fight.pending
    bot, seen = Bot(fight.encounter.game, None), fight.view([2]).position
    assert bot.choose(seen, 2, Random(0), {1: bens[0]}) in cats


def test_with_too_many_combinations_the_margin_still_reaches_the_truth():
    odds = tiltyard.odds(three(ManyDoors), max_states=0)
    assert odds.intervals["blue"][1] >= 12 / 13
    assert odds.unknown
    assert not odds.actions


def test_bots_at_a_table_take_one_door_and_not_always_the_same():
    fight, rng, taken = played(three(Doors)), Random(0), Counter()
    bot, position = Bot(fight.encounter.game, None), fight.now.position
    for _ in range(60):
        first = bot.choose(position, 1, rng)
        taken[first, bot.choose(position, 2, rng, {1: str(first)})] += 1
    assert taken.keys() == {(door, door) for door in Doors.doors}


def test_advice_fits_a_friends_plan_which_the_rival_has_not_seen():
    fight = played(three(Doors))
    bot = Bot(fight.encounter.game, None)
    # Alone, Cat can only hope that Ben takes her door.
    for seats, score in (([1, 2], 2 / 3), ([2], 2 / 9)):
        wanted = dict.fromkeys(Doors.doors, score)
        assert bot.advice(fight.view(seats), 2) == pytest.approx(wanted, abs=0.02)
    fight.act("Ben", "right")
    scores = bot.advice(fight.view([1, 2]), 2)
    assert scores == pytest.approx({"left": 0, "middle": 0, "right": 2 / 3}, abs=0.02)
