from pathlib import Path

import pytest
from rules.kit import EXAMPLES, encounter, figure, played

import tiltyard
from tiltyard.files import registry
from tiltyard.files.rulebook import rulebook_text
from tiltyard.rules import (
    Combatant,
    Field,
    Figure,
    HouseRules,
    Resource,
    Rules,
    Setup,
    action,
    style,
)
from tiltyard.systems import bravo


class Boxer(Combatant):
    hp: int = Resource(4, "Health.", vital=True)


class Options(HouseRules):
    power: int = Field(default=1, description="A jab's damage.")


class Boxing(Rules[Boxer]):
    title = "Boxing"
    duel = True
    rules: Options

    @action
    def jab(self, me, foe):
        """A quick one."""
        foe.hp -= self.damage(me)

    @action
    def duck(self, me):
        pass

    def damage(self, me):
        return self.rules.power

    @style
    def timid(self, me):
        """Duck."""
        return ["duck"]


def test_an_action_is_added_after_its_parents_and_one_is_taken_away():
    class Kicks(Boxing):
        duck = timid = None

        @action
        def low_kick(self, me, foe):
            foe.hp -= 2

    assert played(Kicks).actions() == {"Ann": ["jab Ben", "low-kick Ben"]}
    assert played(Boxing).actions() == {"Ann": ["jab Ben", "duck"]}
    assert (list(Kicks.styles), list(Boxing.styles)) == ([], ["timid"])


def test_a_rule_and_an_action_are_overridden_in_play_and_in_the_odds():
    class Heavy(Boxing):
        def damage(self, me):
            return super().damage(me) + 3 * (me.name == "Ben")

        def jab(self, me, foe):
            super().jab(me, foe)
            me.hp += 1

    assert figure(played(Heavy, "Ann: jab Ben; Ben: jab Ann"), "hp") == [0, 4]
    assert [tiltyard.odds(encounter(one)).win["red"] for one in (Boxing, Heavy)] == [1, 0]


def test_combatants_and_house_rules_are_widened_for_the_variant_alone():
    class Winded(Boxer):
        wind: int = Figure(1, on_sheet="Spent on hard jabs.")

    class More(Options):
        hard: int = Field(default=2, description="A hard jab's damage.")

    class Stamina(Boxing):
        combatants: tuple[Winded, ...]
        rules: More

        def damage(self, me):
            me.wind -= 1
            return self.rules.hard + self.rules.power

    fight = played(encounter(Stamina, {"wind": 3}, {"hp": 9}, hard=4), "Ann: jab Ben")
    assert fight.combatants()["Ann"] == {"hp": 4, "wind": 2}
    assert figure(fight, "hp")[1] == 4
    for wrong in (
        lambda: encounter(Boxing, {"wind": 3}, {}),
        lambda: encounter(Stamina, {}, {}, {}),
    ):
        with pytest.raises(tiltyard.InputError):
            wrong()


def test_a_variant_keeps_the_limits_of_its_parents_own_model():
    class Pair(Setup):
        combatants: tuple[Boxer, ...] = Field(max_length=2)

    class Parent(Rules[Boxer]):
        title = "Parent"
        setup_model = Pair

    class Child(Parent):
        rules: Options

    with pytest.raises(tiltyard.InputError, match="2"):
        encounter(Child, {}, {}, {})


def variant(tmp_path, text):
    (file := Path(tmp_path, "mine.py")).write_text(text)
    return tiltyard.load_system(file)


def test_a_variant_of_a_file_has_its_own_words_and_example_and_then_its_parents(
    tmp_path, forget_system_files
):
    system = variant(
        tmp_path,
        f"import tiltyard\nclass Hog(tiltyard.load_system({str(EXAMPLES / 'pig.py')!r})):\n"
        '    """No holding."""\n    title = "Hog"\n'
        """    example = 'combatants = [{name = "A", side = "a"}, {name = "B", side = "b"}]'\n""",
    )
    assert rulebook_text(system).endswith("A 1 loses the pot.\n\n## Hog\n\nNo holding.")
    assert list(registry.examples("mine")) == ["mine", "mine-pig"]
    assert type(tiltyard.load("mine-pig").game) is system
    assert tiltyard.load("pig").system == "pig"


def test_a_variant_of_a_package_plays_its_parents_examples_by_its_own_rules(forget_system_files):
    system = tiltyard.load_system(EXAMPLES / "bravo_feint.py")
    book = rulebook_text(system)
    assert book.startswith(rulebook_text(registry.system("bravo")))
    assert "## Bravo Combat with feints\n\n**Ours:**" in book
    assert type(tiltyard.load("bravo_feint-rooftop-duel").game) is system
    assert tiltyard.load("rooftop-duel").system == "bravo"


def test_a_variant_is_told_which_class_its_combatants_must_come_from():
    class Tired(bravo.Duellist):
        pass

    with pytest.raises(TypeError, match=r"Tired must be a subclass of .*StuntHolder"):

        class Variant(bravo.Bravo):
            combatants: tuple[Tired, ...]
