"""`sweep`, `tune` and `compare`, on what a fight costs."""

import csv

import pytest

import tiltyard
from tiltyard.analysis.balance.target import read_targets
from tiltyard.reports.spreadsheet import sweep_csv

PARTY = tiltyard.Encounter.from_dict(
    {
        "system": "serket",
        "combatants": [
            {"name": "Ann", "side": "party", "hp": 8},
            {"name": "Ben", "side": "party", "hp": 4},
            {"name": "Ogre", "side": "foes", "hp": 8},
        ],
    }
)
VARY, SLOW = {"Ogre.hp": "2..12:2"}, tiltyard.Pace(60, 120)


@pytest.mark.parametrize(
    ("key", "read"),
    [
        ("Party.Falls", lambda costs: costs.falls["party"]),
        ("Ben.falls", lambda costs: costs.combatants["Ben"].falls),
        ("ann.hp", lambda costs: costs.combatants["Ann"].ends_with["hp"]),
        ("Ogre.dealt", lambda costs: costs.combatants["Ogre"].dealt),
        ("rolls", lambda costs: costs.rolls),
        ("minutes", lambda costs: costs.minutes(SLOW)),
    ],
)
def test_tune_finds_the_fight_that_has_a_cost(key, read):
    wanted = read(tiltyard.odds(PARTY.changed({"Ogre.hp": 10})).costs)
    tuned = tiltyard.tune(PARTY, VARY, costs={key: wanted}, pace=SLOW, jobs=1)
    assert (tuned.best.set, tuned.met) == ({"Ogre.hp": 10}, True)
    assert list(tuned.to_dict()["target"]["costs"].values()) == [wanted]


def test_a_missed_cost_is_told_in_words():
    tuned = tiltyard.tune(PARTY, {"Ogre.hp": [1, 2]}, costs={"party.falls": 0.9}, jobs=1)
    assert tuned.answer().startswith("Nearest to 90% for a fall on the “party” side is")
    assert tuned.answer().endswith("points too low for a fall on the “party” side.")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("party.hp=3", "no figure for party called 'hp'. Choose from falls"),
        ("Ann.luck=3", "no figure for Ann called 'luck'. Choose from falls, dealt, hp"),
        ("Zed.falls=0.5", "no side or combatant called 'Zed'. Choose from party, foes, Ann"),
        ("hours=2", "Choose from party, foes, party.falls, foes.falls, rounds, minutes"),
        ("party.falls=25", "from 0 to 1, not 25. Did you mean 25%"),
        ("Ann.hp=50%", "takes no %"),
        ("Ann.hp=nan", "must be a number"),
        ("minutes=0", "must be above 0"),
    ],
)
def test_a_bad_target_is_refused_before_any_work(text, message):
    told = []
    with pytest.raises(tiltyard.InputError, match=message):
        tiltyard.tune(PARTY, VARY, costs=read_targets([text], PARTY.game), progress=told.append)
    assert not told


def test_a_sweep_shows_a_partys_falls_unless_it_is_asked_for_another_cost():
    swept = tiltyard.sweep(PARTY, VARY, jobs=1)
    assert [one.key for one in swept.metrics("party")] == ["party", "party.falls", "rounds"]
    swept = tiltyard.sweep(PARTY, VARY, show=["ogre.hp"], pace=SLOW, jobs=1)
    assert [one.key for one in swept.metrics("party")] == ["party", "Ogre.hp", "rounds"]
    assert swept.metrics("party")[1].title == "HP left to Ogre"
    *_, row = csv.DictReader(sweep_csv(swept).lstrip("\ufeff").splitlines())
    costs = tiltyard.odds(PARTY.changed({"Ogre.hp": row["Ogre.hp"]})).costs
    assert float(row["Ogre.hp at the end"]) == costs.combatants["Ogre"].ends_with["hp"]
    assert float(row["minutes"]) == pytest.approx(costs.rolls + 2 * costs.decisions)


def test_a_comparison_tells_the_change_in_falls_and_in_minutes():
    change, how = {"Ogre.hp": 12}, {"pace": SLOW, "jobs": 1}
    old, new = (tiltyard.odds(one).costs for one in (PARTY, PARTY.changed(change)))
    exact = tiltyard.compare(PARTY, change, **how)
    falls, minutes = exact.overall["falls"], exact.overall["minutes"]
    assert (falls.before, falls.after) == pytest.approx((old.falls["party"], new.falls["party"]))
    assert minutes.difference == pytest.approx(new.minutes(SLOW) - old.minutes(SLOW))
    assert exact.sentences()["falls"].startswith("Somebody on the “party” side falls more often")


def test_a_sampled_comparison_holds_the_true_change_in_costs():
    change, careless = {"Ogre.hp": 12}, dict.fromkeys(PARTY.game.sides, "random")
    old, new = (tiltyard.odds(e, policies=careless).costs for e in (PARTY, PARTY.changed(change)))
    found = tiltyard.compare(PARTY, change, policy="random", max_states=0, fights=400, jobs=1)
    falls, minutes = found.overall["falls"], found.overall["minutes"]
    assert 0 < falls.low < new.falls["party"] - old.falls["party"] < falls.high
    assert 0 < minutes.low < new.minutes() - old.minutes() < minutes.high


def test_of_two_chances_that_were_aimed_at_each_is_named():
    aims = {"party": 0.9, "party.falls": 0.5}
    answer = tiltyard.tune(PARTY, {"Ogre.hp": [2]}, costs=aims, jobs=1).sentences()[0]
    assert "% for the “party” side and " in answer.partition("which gives")[2]
