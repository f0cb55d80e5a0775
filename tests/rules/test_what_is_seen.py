"""What the log shows of plans and dice is what the odds go by: no more, and no less."""

import random

import pytest
from rules.kit import encounter, played, story

import tiltyard
from tiltyard.analysis.query import Query
from tiltyard.conformance.leaks import leaked_secrets
from tiltyard.engine.errors import IllegalActionError
from tiltyard.rules import CardHolder, CardRules, Combatant, Dice, Figure, Resource, Rules
from tiltyard.table.errors import ForbiddenError
from tiltyard.table.people import HOST
from tiltyard.table.table import Table

STANCES = ("high", "low")


class Fencer(Combatant):
    hp: int = Resource(2, vital=True)
    stance: str = Figure("high", secret=True)


class Guessing(Rules[Fencer]):
    """Both take a stance, and Ann wins if she then names Ben's."""

    title = "Guessing"
    is_secret = True

    def round(self):
        ann, ben = self.combatants
        stances = self.seal(self.combatants, (STANCES, STANCES), secret=self.is_secret)
        ann.stance, ben.stance = stances
        self.guess()

    def guess(self):
        ann, ben = self.combatants
        self.win((ann if self.choose(ann, STANCES) == ben.stance else ben).side, "Guessed.")


class InTheOpen(Guessing):
    is_secret = False


class AfterARest(Guessing):
    def guess(self):
        self.go_to(self.name_it)

    def name_it(self):
        super().guess()


@pytest.mark.parametrize("stance", STANCES)
@pytest.mark.parametrize("system", [Guessing, AfterARest])
def test_a_plan_that_stays_secret_is_in_no_odds_log_or_export(system, stance):
    assert tiltyard.odds(encounter(system)).win["red"] == pytest.approx(0.5)
    fight = played(system, f"Ann: high; Ben: {stance}")
    assert [one.score for one in tiltyard.odds(fight).actions] == pytest.approx([0.5, 0.5])
    assert story(fight, [0])[1:] == ["Ann: high", "Ben chooses, unseen."]
    assert "Ben" not in tiltyard.write_script(fight)
    assert not leaked_secrets(fight.encounter, random.Random(0))


def test_a_plan_that_the_odds_know_is_in_the_log_and_check_says_so():
    fight = played(InTheOpen, "Ann: high; Ben: low")
    assert tiltyard.odds(fight).win["red"] == 1
    assert story(fight, [0])[1:] == ["Ann: high", "Ben: low"]
    (note,) = leaked_secrets(fight.encounter, random.Random(0))
    assert "secret figure stance" in note


class Armoured(Combatant):
    armour: int = Figure(0, most=6, secret=True)


class Probing(Rules[Armoured]):
    """Ben's armour is 3, 4 or 6. Ann rolls against it in the open, and wins if she names it."""

    title = "Probing"

    def begin(self):
        ben = self.combatants[1]
        ben.armour = (3, 4, 6)[self.roll(ben, "1d3", "for armour", secret=True) - 1]

    def round(self):
        ann, ben = self.combatants
        hit = self.probe(ann, ben.armour)
        self.say(lambda faces: f"{faces[0]} is a {'hit' if hit else 'miss'}.")
        self.win((ann if self.choose(ann, (3, 4, 6)) == ben.armour else ben).side, "Named.")

    def probe(self, me, armour):
        return self.roll_against(me, "1d6", armour, "to hit")


class ByATotal(Probing):
    def probe(self, me, armour):
        return self.roll(me, "1d6", "to hit") >= armour


class ByOwnDice(Probing):
    def probe(self, me, armour):
        return self.roll(me, Dice(1, 6, lambda faces: faces[0] >= armour), "to hit")


@pytest.mark.parametrize("system", [Probing, ByATotal, ByOwnDice])
def test_the_faces_of_a_roll_tell_of_a_secret_target(system):
    # A 3, a 4 or a 5 sets one armour apart from the other two. The other faces tell nothing.
    assert tiltyard.odds(encounter(system)).win["red"] == pytest.approx((2 / 3 + 1 / 3) / 2)
    for face, left in ((3, {3}), (4, {3, 4}), (6, {3, 4, 6})):
        fight = played(system, f"roll 1; roll {face}")
        odds = tiltyard.odds(fight)
        assert (odds.method, odds.win["red"]) == ("exact", pytest.approx(1 / len(left)))
        assert {one.state.armour[1] for one in Query.of(fight, {}, None).worlds.positions} == left


class Trapping(Rules[Fencer]):
    title = "Trapping"

    def begin(self):
        ben = self.combatants[1]
        ben.stance = self.choose(ben, ("trap", "rest"), secret=True)

    def round(self):
        ann, ben = self.combatants
        if self.choose(ann, ("rush", "creep")) == "rush" and ben.stance == "trap":
            ann.hp -= self.roll_against(ann, "1d6", 3, "for the trap")
            ben.hp -= self.choose(ann, ("on", "back")) == "on"
        self.win(None if ann.hp == ben.hp else (ann if ann.hp > ben.hp else ben).side, "Time.")


def test_a_secret_word_needs_no_list_of_what_it_can_be():
    fight = played(Trapping, "Ben: trap; Ann: rush; roll 6")
    assert story(fight, [0])[-1] == "Ann rolls for the trap: 6"
    assert fight.encounter.game.status(fight.view([0]).state, 0)["hp"] == 1
    assert tiltyard.odds(fight).no_winner == 1


class Blurting(Probing):
    """Ben rolls in secret against his own armour, and the rules give the face away."""

    def probe(self, me, armour):
        return self.roll_against(self.combatants[1], "1d6", armour, "to brace", secret=True)


def test_words_about_unseen_faces_neither_leak_nor_pass_for_exact():
    fights = [played(Blurting, f"roll {armour}; roll 5") for armour in (1, 2)]
    assert story(fights[0], [0]) == story(fights[1], [0])
    first, second = map(tiltyard.odds, fights)
    assert first == second
    assert first.method == "estimate"


class Crowing(Probing):
    def round(self):
        ann, ben = self.combatants
        hit = self.roll_against(ben, "1d20", 11, "to hit", secret=True)
        self.say(lambda faces: "A natural 20!" if faces == (20,) else "Silence.")
        self.win((ann if self.choose(ann, (0, 1)) == hit else ben).side, "Named.")


def test_a_word_about_one_face_in_twenty_is_noticed():
    assert "faces of a secret roll" in tiltyard.odds(encounter(Crowing)).note


class Pairs(CardRules[CardHolder]):
    """Ann holds 1, 1 and 3, and Ben a pair of 2s. Each plays a card, and the higher wins."""

    title = "Pairs"

    def begin(self):
        self.combatants[0].hand, self.combatants[1].hand = (1, 1, 3), (2, 2)

    def round(self):
        ann, ben = self.combatants
        hers, his = self.seal(self.combatants, (one.hand for one in self.combatants))
        self.win((ann if hers > his else ben).side, "The higher card.")


def test_like_cards_are_sealed_as_one_and_the_only_card_is_still_shown():
    fight, policies = played(Pairs), {"red": "random", "blue": "random"}
    assert fight.actions() == {"Ann": ["1", "3"]}
    sampled = tiltyard.simulate(fight.encounter, 4000, policies=policies, max_states=0, jobs=1)
    assert sampled.win["red"] == pytest.approx(0.5, abs=0.03)
    fight.act("Ann", "3")
    assert story(fight, [])[1:3] == ["Ann: 3", "Ben: 2"]


class Dealt(Pairs):
    def begin(self):
        self.deck = (1, 2, 3, 4, 5)
        for one in self.combatants * 2:
            self.deal(one)


@pytest.mark.parametrize(("system", "may_order"), [(Dealt, False), (Guessing, True)])
def test_a_bot_takes_orders_unless_its_menu_would_show_its_hand(system, may_order):
    table = Table(played(system), {1: "random"})
    table.roll_due_dice()
    assert (1 in table.seats_to_answer(HOST)) == may_order
    with pytest.raises(IllegalActionError if may_order else ForbiddenError):
        table.answer(HOST, table.prompt_id(1), "9")
