"""Corrections, undo and saves, in the middle of a step."""

import pytest
from rules.kit import encounter, figure, played, stored, story

import tiltyard
from tiltyard import InputError
from tiltyard.fight import saves
from tiltyard.rules import Combatant, Condition, Figure, Resource, Rules, action


class Mage(Combatant):
    hp: int = Resource(10, "Health.", vital=True)
    mana: int = Resource(3, "Spent on bolts.")
    ward: int = Figure(3, most=6)
    burning: int = Condition()
    stunned: bool = Condition("turn-end")


class Mages(Rules[Mage]):
    title = "Mages"

    def turn(self, me):
        me.hp -= me.burning
        if not (me.stunned or me.out):
            self.act(me)

    @action(when=lambda me: me.mana)
    def bolt(self, me, foe):
        me.mana -= 1
        if self.roll(me, "1d6", "to hit") > foe.ward:
            foe.hp -= self.roll(me, "1d4", "for damage")

    @action
    def ignite(self, me, foe):
        foe.burning = 2

    @action
    def wait(self, me):
        pass


THREE = encounter(Mages, {}, {}, {})


def test_a_correction_keeps_the_dice_that_were_rolled():
    fight = played(Mages, "Ann: bolt Ben; roll 5; gm set Ben.hp = 6; roll 4")
    assert figure(fight, "hp") == [10, 2]


@pytest.mark.parametrize("mana", [0, 1, 3])
def test_a_figure_that_the_turn_has_spent_can_be_set(mana):
    fight = played(Mages, f"Ann: bolt Ben; gm set Ann.mana = {mana}")
    assert (figure(fight, "mana")[0], fight.question.purpose) == (mana, "to hit")


@pytest.mark.parametrize(
    ("correction", "hp", "burning"), [("hp = 10", 10, 2), ("hp = 1", 1, 2), ("burning = 5", 8, 5)]
)
def test_what_happened_before_the_first_question_does_not_happen_again(correction, hp, burning):
    fight = played(Mages, f"Ann: ignite Ben; gm set Ben.{correction}")
    assert (figure(fight, "hp")[1], figure(fight, "burning")[1]) == (hp, burning)
    assert list(fight.actions()) == ["Ben"]


def test_a_correction_that_would_turn_a_hit_into_a_miss_is_refused():
    fight = played(Mages, "Ann: bolt Ben; roll 5")
    with pytest.raises(InputError, match="already happened"):
        fight.correct("gm set Ben.ward = 6")
    assert (figure(fight, "ward"), fight.question.purpose) == ([3, 3], "for damage")


def test_a_correction_that_costs_a_turn_still_counts_the_round():
    fight = played(Mages, "Ann: wait; gm set Ben.stunned = true")
    assert (list(fight.actions()), story(fight)[-1]) == (["Ann"], "Round 2")


def test_removing_the_target_gives_the_choice_back_with_its_cost():
    fight = played(THREE, "Ann: bolt Ben; gm remove Ben")
    assert fight.actions() == {"Ann": ["bolt Cat", "ignite Cat", "wait"]}
    assert figure(fight, "mana")[0] == 3


def test_removing_a_bystander_keeps_the_target():
    fight = played(THREE, "Ann: bolt Cat; roll 5; gm remove Ben; roll 3")
    assert (figure(fight, "hp"), list(fight.actions())) == ([10, 0, 7], ["Cat"])


def test_removing_whoever_acts_passes_the_turn_or_ends_the_fight():
    fight = played(THREE, "Ann: wait; Ben: bolt Ann; roll 5; gm remove Ben")
    assert list(fight.actions()) == ["Cat"]
    fight.correct("gm set Cat.hp = 0")
    assert fight.winner == "red"


def test_a_newcomer_acts_last_and_the_turn_carries_on():
    joins = 'gm add { name = "Cat", side = "blue", hp = 5 }'
    fight = played(Mages, f"Ann: ignite Ben; Ben: bolt Ann; roll 5; {joins}; roll 3")
    assert (figure(fight, "hp"), list(fight.actions())) == ([7, 8, 5], ["Cat"])


def test_undo_takes_back_a_correction_and_then_a_roll():
    fight = played(Mages, "Ann: bolt Ben; roll 5; gm set Ann.mana = 0")
    fight.undo()
    assert (figure(fight, "mana")[0], fight.question.purpose) == (2, "for damage")
    fight.undo()
    assert fight.question.purpose == "to hit"


@pytest.mark.parametrize("reopen", [saves.restore, saves.resume])
def test_a_save_carries_on_in_mid_turn(reopen):
    saved = stored(played(THREE, "Ann: bolt Cat; gm set Ann.mana = 3; roll 5"))
    (fight := reopen(saved, THREE)).roll([4])
    assert (figure(fight, "hp"), figure(fight, "mana")[0]) == ([10, 10, 6], 3)


def test_a_stored_choice_keeps_its_meaning_when_the_menu_changes():
    class Reordered(Mages):
        def foes(self, me):
            return super().foes(me)[::-1]

    saved = stored(played(THREE, "Ann: bolt Cat; roll 5"))
    (fight := saves.resume(saved, encounter(Reordered, {}, {}, {}))).roll([4])
    assert figure(fight, "hp") == [10, 10, 6]


def test_a_stored_roll_is_asked_again_when_its_dice_change():
    class Bigger(Mages):
        def bolt(self, me, foe):
            foe.hp -= self.roll(me, "1d4", "to hit") * self.roll(me, "1d4", "for damage")

    fight = saves.restore(stored(played(Mages, "Ann: bolt Ben; roll 5")), encounter(Bigger))
    assert fight.awaited().endswith("1d4 to hit")


def test_a_turn_is_passed_when_its_step_has_gone():
    class Slow(Mages):
        def wait(self, me):
            self.go_to(self.dawdle, me)

        def dawdle(self, me):
            self.choose(me, ("hum", "haw"))

    fight = saves.resume(stored(played(Slow, "Ann: wait")), encounter(Mages))
    assert list(fight.actions()) == ["Ben"]


def test_a_fight_begins_with_what_a_journey_has_spent():
    spent = [
        {"name": "Ann", "figure": "hp", "amount": 10},
        {"name": "Cat", "figure": "mana", "amount": 1},
    ]
    data = encounter(Mages, {}, {}, {"side": "red"}).to_dict() | {"spent": spent}
    fight = played(tiltyard.Encounter.of_system(Mages, data))
    assert (figure(fight, "hp"), figure(fight, "mana")) == ([0, 10, 10], [3, 3, 2])
    assert list(fight.actions()) == ["Ben"]


class ByInitiative(Mages):
    order: tuple = Figure((), shown=None)

    def begin(self):
        self.order = self.combatants[:: 1 if self.roll(None, "1d2", "to begin") == 1 else -1]

    def turn_order(self):
        return self.order

    def turn(self, me):
        self.choose(me, ("wait", "watch"))


class ByAHelper(ByInitiative):
    def turn_order(self):
        return self.standing()

    def standing(self):
        return [one for one in super().turn_order() if not one.out]


@pytest.mark.parametrize("system", [ByInitiative, ByAHelper])
def test_a_newcomer_keeps_a_place_in_an_order_that_was_rolled(system):
    fight, turns = played(system, 'roll 2; gm add { name = "Cat", side = "blue" }'), []
    for _ in range(6):
        turns += fight.actions()
        fight.act(turns[-1], "wait")
    assert turns == ["Ben", "Ann", "Cat"] * 2
