"""A tuned copy is the encounter as it was written, and only keys that matter can be varied."""

import tomllib

import pytest

import tiltyard
from tiltyard import Encounter, InputError
from tiltyard.analysis.balance.keys import keys_of
from tiltyard.fight.script import write_encounter

pytestmark = pytest.mark.usefixtures("shared_cache")

GATE = """\
# The gate, at dusk.
system = "serket"

[[combatants]]
name = "Ann"
side = "party"
class = "halberd"  # Until she is promoted.
HP = 7

# Two of them.
[[combatants]]
name = "Rat"
side = "rats"
class = "gunner"
attacks = ["shot", "cleave"]
hp = 2
count = 2
"""
HOW = {"jobs": 1}


def tuned(encounter, vary, **target):
    return tiltyard.tune(encounter, vary, **(target or {"win": {"party": 0}}), **HOW)


def test_a_tuned_copy_differs_only_in_its_values_and_one_remark():
    tuning = tuned(Encounter.from_toml(GATE), {"Ann.hp": [3, 4]})
    remark, _, rest = tuning.to_toml().partition("\n")
    assert remark.startswith("# Nearest to 0% for the “party” side is Ann's HP at 3")
    assert rest == GATE.replace("HP = 7", "HP = 3")
    assert tuning.to_dict()["encounter"]["combatants"][1]["count"] == 2

    copy = Encounter.from_toml(tuning.to_toml())
    swept = tiltyard.sweep(copy, {"Ann.class": "halberd,fighter", "Rat.count": "1,2"}, **HOW)
    assert len({cell.odds.win["party"] for cell in swept.cells}) == 4
    assert tuned(copy, {"Ann.hp": [4, 5]}).to_toml().count("# Nearest") == 1


def test_a_change_within_named_content_writes_out_only_that_entry_for_that_combatant():
    changed = Encounter.from_toml(GATE, settings={"Rat.attacks.shot.bonus": 1})
    changed = changed.changed({"Rat 2.attacks.shot.bonus": 2})
    _, first, second = tomllib.loads(changed.to_toml())["combatants"]
    assert (first["attacks"][0]["bonus"], second["attacks"][0]["bonus"]) == (1, 2)
    assert (second["class"], second["attacks"][1]) == ("gunner", "cleave")


def test_an_exported_encounter_is_the_same_fight_and_its_class_can_still_be_changed():
    gate = Encounter.from_toml(GATE)
    exported = Encounter.from_toml(write_encounter(tiltyard.Fight(gate)))
    assert exported.to_dict() == gate.to_dict()
    promotion = {"Ann.class": "commander"}
    assert exported.changed(promotion).to_dict() == gate.changed(promotion).to_dict()


@pytest.fixture
def with_roster(tmp_path):
    (tmp_path / "rats.csv").write_text("name,side,class,hp,count\nBig Rat,rats,gunner,2,2\n")
    head = GATE.partition("\n# Two")[0].replace('"serket"\n', '"serket"\nroster = "rats.csv"\n')
    (tmp_path / "gate.toml").write_text(head)
    return tiltyard.load(tmp_path / "gate.toml")


@pytest.mark.parametrize(("place", "named"), [(".", "rats.csv"), ("tuned", "../rats.csv")])
def test_a_tuned_file_still_follows_its_roster(with_roster, tmp_path, place, named):
    tuning = tuned(with_roster, {"Ann.hp": [3], "Big Rat.hp": [2, 3]})
    file = tmp_path / place / "copy.toml"
    file.parent.mkdir(exist_ok=True)
    file.write_text(tuning.to_toml(file.parent))
    written = tomllib.loads(file.read_text())
    assert (written["roster"], written["roster_changes"]) == (named, {"Big Rat": {"hp": 3}})
    assert tiltyard.load(file).to_dict() == tuning.encounter.to_dict()

    (tmp_path / "rats.csv").write_text("name,side,class,hp,count\nBig Rat,rats,gunner,2,3\n")
    assert [one.hp for one in tiltyard.load(file).game.setup.combatants] == [3, 3, 3, 3]
    (tmp_path / "rats.csv").write_text("name,side\nWolf,rats\n")
    with pytest.raises(InputError, match=r"roster_changes: .*no row called"):
        tiltyard.load(file)


def test_a_copy_with_no_folder_or_a_split_row_lists_the_rows_as_written(with_roster, tmp_path):
    rat = tomllib.loads(with_roster.to_toml())["combatants"][1]
    assert (rat["class"], rat["count"]) == ("gunner", 2)
    split = with_roster.changed({"Big Rat 2.hp": 5})
    assert Encounter.from_toml(split.to_toml(tmp_path)).to_dict() == split.to_dict()


@pytest.mark.parametrize(
    ("vary", "cause"),
    [
        ({"Ann.class.hp": "5..9"}, "Ann's own figures replace it"),
        ({"Rat.hp": "1,2", "Rat.class.hp": "5,6"}, "Rat 1's own figures replace it"),
        ({"Ann.class.description": "a,b"}, "a class supplies only"),
        ({"title": "a,b"}, "only a description"),
    ],
)
def test_a_key_that_can_have_no_effect_is_refused_with_the_cause(vary, cause):
    gate = Encounter.from_toml(GATE)
    with pytest.raises(InputError, match=f"varying {[*vary][-1]} would have no effect: .*{cause}"):
        tiltyard.sweep(gate, vary, **HOW)
    with pytest.raises(InputError, match="would have no effect"):
        tuned(gate, vary)
    with pytest.raises(InputError, match="would have no effect"):
        tiltyard.compare(gate, {"rules.sides": 8}, vary=vary, **HOW)


def test_a_change_that_can_have_no_effect_is_not_compared():
    with pytest.raises(InputError, match="would have no effect: a class supplies"):
        tiltyard.compare(Encounter.from_toml(GATE), {"Ann.class.hp": 20}, **HOW)


def test_a_key_that_turns_out_to_change_nothing_is_said_to():
    vary = {"rules.melee_from_backline": [False, True], "Ann.class.resolve": [1, 2]}
    assert tiltyard.sweep(Encounter.from_toml(GATE), vary, **HOW).remarks() == [
        "Melee from backline has no effect here: the odds are the same for every value that was "
        "tried."
    ]


def test_the_workbench_offers_what_has_an_effect_with_its_true_value():
    now = {key.key: key.value for key in keys_of(Encounter.from_toml(GATE))}
    assert (now["Ann.hp"], now["Ann.class"], now["Rat.count"]) == (7, "halberd", 2)
    assert not [key for key in now if ".class." in key]
    spelt_out = Encounter.from_dict(Encounter.from_toml(GATE).to_dict())
    spelt_out = spelt_out.changed({"Ann.resolution": "long-odds"})
    assert "Ann.class" not in [key.key for key in keys_of(spelt_out)]


def test_a_kharon_stat_that_nothing_reads_is_neither_offered_nor_swept():
    fighters = [
        {"name": "Ann", "side": "a", "at": "a1", "weapon": "greatsword", "strength": 30},
        {"name": "Bob", "side": "b", "at": "c1", "weapon": "dagger", "hp": 9},
    ]
    yard = Encounter.from_dict({"system": "kharon", "map": "...", "combatants": fighters})
    now = {key.key: key.value for key in keys_of(yard)}
    assert (now["Ann.hp"], now["Bob.hp"], now["Ann.strength"]) == (15, 9, 30)
    assert "Ann.vitality" in now
    assert not now.keys() & {"Bob.vitality", "Ann.luck"}
    with pytest.raises(InputError, match=r"no effect: Bob's HP are given outright\. Change Bob"):
        tiltyard.sweep(yard, {"Bob.vitality": "5..9"}, **HOW)


@pytest.mark.parametrize(
    ("target", "ending"),
    [
        ({"win": {"party": 0}}, " points too high."),
        ({"rounds": 30}, " rounds too short."),
    ],
)
def test_a_tune_says_by_how_much_it_missed(target, ending):
    tuning = tuned(Encounter.from_toml(GATE), {"Ann.hp": [30, 31]}, **target)
    assert tuning.met is tuning.to_dict()["met"] is False
    assert "That misses the target: " in tuning.answer()
    assert tuning.answer().endswith(ending)


def test_a_tune_within_two_points_has_met_its_target():
    gate = Encounter.from_toml(GATE)
    chance = tiltyard.odds(gate).win["party"]
    tuning = tuned(gate, {"Ann.hp": [7]}, win={"party": chance + 0.01})
    assert tuning.met
    assert tuning.answer().endswith("That is close: 1 point too low.")
