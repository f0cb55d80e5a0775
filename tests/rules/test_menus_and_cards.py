import os
import random
import subprocess
import sys

import pytest
from rules.kit import encounter, figure, played

import tiltyard
from tiltyard.conformance.compiling import why_not_compiled
from tiltyard.rules import CardHolder, CardRules, Combatant, Dice, Figure, Resource, Rules, action


class Brawler(Combatant):
    hp: int = Resource(3, vital=True)
    hand: tuple = Figure((1, 1, 2))


class Chosen(Rules[Brawler]):
    title = "Chosen"

    def turn(self, me):
        self.foes(me)[0].hp -= self.choose(me, me.hand)


class Played(Rules[Brawler]):
    title = "Played"

    @action(card=lambda me: me.hand)
    def lay(self, me, foe, card):
        foe.hp -= card


class FromASet(Chosen):
    def turn(self, me):
        self.foes(me)[0].hp -= self.choose(me, set(me.hand))


@pytest.mark.parametrize("system", [Chosen, Played, FromASet])
def test_like_cards_are_offered_once_in_python_and_in_machine_code(system):
    assert [str(one)[-1] for one in played(system).pending[0].actions] == ["1", "2"]
    assert not list(why_not_compiled(encounter(system), random.Random(0)))
    # Ben wins if Ann plays 1 twice, unless he does too.
    odds = tiltyard.odds(encounter(system), policies={"red": "random", "blue": "random"})
    assert odds.win["blue"] == pytest.approx(1 / 4 * 3 / 4)


def test_a_set_of_words_is_offered_in_the_same_order_in_every_run():
    code = "from tiltyard.rules.flow import distinct; print(distinct({'jab', 'kick', 'block'}))"
    runs = (
        subprocess.check_output(
            [sys.executable, "-c", code], env=os.environ | {"PYTHONHASHSEED": n}
        )
        for n in "123"
    )
    assert len(set(runs)) == 1


class Drawer(CardHolder):
    drawn: tuple = Figure((), secret=True)


class Jokers(CardRules[Drawer]):
    title = "Jokers"

    def begin(self):
        self.deck, ann = ("joker", 10, 2), self.combatants[0]
        ann.drawn = tuple([self.deal(ann) for _ in range(4)])

    def turn(self, me):
        self.discard(me, self.choose(me, ("joker", "ace")))


def test_a_deal_gives_its_card_and_numbers_mix_with_words():
    fight = played(Jokers, "roll 1; roll 1; roll 1")
    assert figure(fight, "drawn")[0] == ["joker", 10, 2, None]
    assert figure(fight, "hand")[0] == [2, 10, "joker"]
    with pytest.raises(Exception, match="Ann has no 'ace' to discard"):
        tiltyard.play_script(fight, "Ann: ace")


class Parried(Rules[Brawler]):
    title = "Parried"

    @action(on_turn=False)
    def parry(self, me):
        me.hp += 1

    @action
    def attack(self, me, foe):
        foe.hp -= 2
        self.act(foe, ["parry"])


class Unparried(Parried):
    parry = None


def test_a_variant_may_take_away_a_reaction_that_its_parent_asks_for():
    assert tiltyard.odds(encounter(Unparried)).rounds == 2


class Summoner(Rules[Brawler]):
    title = "Summoner"

    def begin(self):
        self.combatants[2].out = True

    def turn(self, me):
        if self.roll(me, "1d2", "to win") == 2:
            self.win(me.side, "A toss.")


def test_a_summons_that_is_never_called_has_not_fallen():
    costs = tiltyard.odds(encounter(Summoner, {}, {}, {})).costs
    assert costs.anybody_falls == costs.combatants["Cat"].falls == 0


class Copied(Rules[Brawler]):
    title = "Copied"

    def turn(self, me):
        needed = me.hp
        if self.roll(me, Dice(1, 6, lambda faces: faces[0] > needed + self.bonus), "to win"):
            self.win(me.side, "A hit.")

    bonus = 1


def test_a_dice_function_may_read_a_copy_of_a_figure():
    assert tiltyard.odds(encounter(Copied)).win["red"] == pytest.approx(3 / 5)
