"""Friends who seal their plans at once, where the bot has to mix them as one."""

from collections import Counter
from random import Random

import pytest
from rules.kit import encounter, played

import tiltyard
from tiltyard.bots.bot import Bot
from tiltyard.rules import Combatant, Rules


class Doors(Rules[Combatant]):
    """Ben and Cat win if they take the same door, and not the one that Ann guards."""

    title = "Doors"
    doors = ("left", "middle", "right")

    def round(self):
        ann, ben, cat = self.seal(self.combatants, (self.doors,) * 3)
        self.win("blue" if ben == cat != ann else "red", "Done.")


class ManyDoors(Doors):
    doors = tuple("abcdefghijklm")


def three(system):
    return encounter(system, {}, {}, {})


def test_an_estimate_has_friends_vary_their_plans_together():
    odds = tiltyard.odds(three(Doors), max_states=0)
    assert odds.win["blue"] == pytest.approx(2 / 3, abs=0.01)
    assert odds.error < 0.03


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
    assert bot.advice(fight.view([2]), 2) == pytest.approx(dict.fromkeys(Doors.doors, 2 / 3), 0.02)
    fight.act("Ben", "right")
    scores = bot.advice(fight.view([1, 2]), 2)
    assert scores == pytest.approx({"left": 0, "middle": 0, "right": 2 / 3}, abs=0.02)
