"""Studies, printouts and warnings go by the rules in force, and never by a copy of them."""

from rules.kit import example

import tiltyard
from tiltyard.cli.options import read_policies
from tiltyard.systems.bleak.printables import crib
from tiltyard.systems.serket import Serket


def test_an_encounter_s_own_class_is_the_one_that_is_rated():
    classes = tiltyard.load("halberd-line", {"Gunner.class.hp": 40}).game.studies()[0]
    bout = classes.bouts["gunner", "Moving first"]
    assert bout.encounter["combatants"][2]["class"]["hp"] == 40


def test_unlike_weapons_of_one_name_each_have_a_row():
    settings = {"Oswin.weapon": "longsword", "Oswin.weapon.light_1h.damage": 50}
    weapons = tiltyard.load("ashen-duel", settings).game.studies()[1]
    assert ("Oswin's longsword", "longsword") in weapons.bouts


def test_the_table_of_damage_follows_a_variant_s_blow():
    class Harder(Serket):
        def blow(self, me, attack, foe):
            return self.rules.blow(self.resolution(me), foe.defense, attack.bonus + 3)

    duel = [{"name": name, "side": name, "class": "fighter"} for name in "AB"]
    game = tiltyard.Encounter.of_system(Harder, {"system": "serket", "combatants": duel}).game
    plain, harder = (mean for (_, at), mean in game.studies()[2].amounts.items() if at == "8/11")
    assert harder == plain + 3


def test_the_crib_and_the_warning_go_by_each_foe_s_own_total():
    assert "'Miser': 'Holds at 11 or more.'" in repr(crib(example("bleak_foes").game))
    assert "never Holds" in example("bleak_foes", {"Miser.holds_at": 20}).game.warnings()[0]
    assert not example("bleak_foes", {"rules.foe_holds_at": 20}).game.warnings()


def test_a_bot_for_the_other_side_never_takes_the_only_one_that_can_be_played():
    listed = [{"name": "Wight", "side": "foes"}, {"name": "Wren", "side": "harbingers"}]
    encounter = tiltyard.Encounter.from_dict({"system": "bleak", "combatants": listed})
    assert read_policies(encounter, ["fast"], for_bots=True) == {}
