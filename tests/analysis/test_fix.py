"""`fix`, on a toy with five house rules, of which one lets a duellist be safe for ever."""

import json
import shlex
from typing import Literal, NamedTuple

import pytest
from pydantic import Field
from rules.kit import example

import tiltyard
from tiltyard import InputError
from tiltyard.analysis.balance.moves import lines_of, rings, settings_of
from tiltyard.cli.app import main
from tiltyard.engine import NEW_ROUND, Choice, Combatant, Dice, Game, HouseRules, Over, Roll, Setup
from tiltyard.files.encounter import Encounter


class Duellist(Combatant):
    skill: int = Field(default=10, ge=1, le=19)
    shield: bool = False
    charm: bool = False


class Options(HouseRules):
    weather: Literal["sun", "rain", "fog"] = "sun"
    purse: float = 1.5
    crowd: int = Field(default=2, ge=0, le=4)
    shield_stops: int = Field(default=25, ge=0, le=40)
    charms_work: bool = True


class DuelSetup(Setup):
    rules: Options = Options()
    combatants: tuple[Duellist, ...]


class Bout(NamedTuple):
    seat: int = 0
    blow: str = ""
    winner: int | None = None


class Duel(Game):
    """The first hit wins. The crowd spoils a flourish, and a shield or charm may stop any blow."""

    title = "Duel"
    setup_model = DuelSetup

    def start(self, tell):
        tell(NEW_ROUND)
        return Bout()

    def prompt(self, state):
        if state.winner is not None:
            return Over(self.sides[state.winner], "A hit.")
        if not state.blow:
            return Choice(state.seat, ("cut", "flourish"))
        rules, (me, foe) = self.setup.rules, self.setup.combatants[:: -1 if state.seat else 1]
        needs = me.skill - rules.crowd * (state.blow == "flourish")
        needs -= rules.shield_stops * foe.shield + 20 * (foe.charm and rules.charms_work)
        return Roll(state.seat, Dice.successes(1, 20, range(1, max(needs, 0) + 1)), "to hit")

    def step(self, state, answer, tell):
        if not state.blow:
            return state._replace(blow=answer)
        if answer:
            return Bout(winner=state.seat)
        if state.seat:
            tell(NEW_ROUND)
        return Bout(1 - state.seat)


def duel(ann=(), bo=(), **rules):
    combatants = [
        {"name": "Ann", "side": "a", **dict(ann)},
        {"name": "Bo", "side": "b", **dict(bo)},
    ]
    return Encounter.of_system(Duel, {"system": "duel", "combatants": combatants, "rules": rules})


def fix(encounter, finding, **options):
    return tiltyard.fix(encounter, finding, jobs=1, **options)


def kinds(encounter):
    return {one.kind for one in tiltyard.report(encounter, jobs=1).findings}


def test_the_one_rule_of_five_that_matters_is_found_at_its_nearest_value():
    shielded = duel({"shield": True})
    found = fix(shielded, "cannot-lose")
    (only,) = found.fixes
    assert only.set == {"rules.shield_stops": 9}
    assert only.odds.win["a"] == pytest.approx(0.5 / (1 - 0.5 * 0.95))
    assert only.changes["chance"].difference == pytest.approx(only.odds.win["a"] - 1)
    assert "cannot-lose" in kinds(shielded) - kinds(shielded.changed(only.set))
    assert {key for its, _ in found.tried for key in its} == {
        f"rules.{r}" for r in Options.model_fields
    }
    assert [one.kind for one in only.causes] == ["first-mover", "never-best"]
    assert "one-sided" in [one.kind for one in only.leaves]
    (written,) = json.loads(json.dumps(found.to_dict()))["fixes"]
    assert written.items() >= {"set": only.set, "method": "exact", "win": only.odds.win}.items()


def test_a_pair_is_found_where_no_single_change_works():
    found = fix(duel({"shield": True, "charm": True}, shield_stops=11), "cannot-lose")
    assert [one.set for one in found.fixes] == [
        {"rules.shield_stops": 9, "rules.charms_work": False}
    ]


def test_when_nothing_works_within_the_budget_it_says_what_it_tried():
    found = fix(duel({"shield": True}), "cannot-lose", tries=9)
    assert (found.fixes, len(found.tried)) == ([], 9)
    assert found.sentences[0] == "Nothing that was tried removes it."
    assert "Shield stops (24, 26)" in found.sentences[1]
    assert "--tries 9" in found.sentences[2]


def test_a_finding_that_the_fight_lacks_is_not_searched_for():
    found = fix(duel(), "endless")
    assert (found.fixes, found.tried) == ([], [])
    assert "no endless finding" in found.sentences[0]
    assert "first-mover" in found.sentences[-1]


def test_an_endless_fight_is_made_to_end():
    (only,) = fix(duel({"charm": True}, {"charm": True}), "endless").fixes
    assert (only.set, only.odds.no_winner) == ({"rules.charms_work": False}, pytest.approx(0))


def test_a_comparison_says_when_a_fight_is_fair_only_because_nobody_can_win():
    charmed = duel({"charm": True}, {"charm": True})
    found = tiltyard.compare(charmed, None, {"rules.charms_work": False}, jobs=1)
    assert found.sentences()["no_winner"].startswith("More fights have no winner: from 0.0% to 100")


def test_an_action_is_made_worth_taking():
    found = fix(duel(), "never-best", action="Flourish", tries=20)
    assert [one.set for one in found.fixes] == [{"rules.crowd": 0}]


@pytest.mark.parametrize("name", ["juggle", "step"])
def test_an_unknown_action_is_refused_before_the_fight_is_solved(monkeypatch, name):
    monkeypatch.delattr("tiltyard.analysis.balance.fix.Search")
    with pytest.raises(
        tiltyard.InputError, match=rf"no action called '{name}'\. Choose .*flourish"
    ):
        fix(duel(), "never-best", action=name)


def test_a_field_changes_only_if_allowed_and_a_graver_finding_is_no_cure():
    uneven = duel({"skill": 19}, {"skill": 2})
    allowed = {"Ann.skill": None, "Ann.shield": None, "bo.skill": "1..3"}
    found = fix(uneven, "one-sided", vary=allowed, house_rules=False)
    # Ann wins p / (1 - 0.9 (1 - p)) of duels, which is under 90% below p = 9/19.
    assert [one.set for one in found.fixes] == [{"Ann.skill": 9}]
    assert ({"Ann.shield": True}, "remains") in found.tried
    assert not any(key.startswith("rules.") for its, _ in found.tried for key in its)


def test_moving_first_is_made_to_matter_less():
    found = fix(duel({"skill": 1}, {"skill": 2}), "first-mover", vary=["Bo.skill"], tries=12)
    assert [one.set for one in found.fixes] == [{"Bo.skill": 1}]


def test_a_finding_that_noise_leaves_unsettled_has_not_gone():
    uneven, how = duel({"skill": 19}, {"skill": 2}, crowd=0), {"max_states": 0, "policy": "random"}
    # With a skill of 10 Ann wins 90.9%, and with 9 she wins 89.1%.
    found = fix(
        uneven, "one-sided", vary={"Ann.skill": [9, 3]}, house_rules=False, effort=0.01, **how
    )
    assert found.tried[0] == ({"Ann.skill": 9}, "unsettled")
    assert [(one.set, one.odds.method) for one in found.fixes] == [({"Ann.skill": 3}, "estimate")]


def test_values_come_from_the_model_and_the_nearest_first():
    first, second, *_ = rings(lines_of(duel(), (), True))
    values = [
        [value for move in ring for value in settings_of((move,)).values()]
        for ring in (first, second)
    ]
    assert values == [["rain", "fog", 1.4, 1.6, 1, 3, 24, 26, False], [1.3, 1.7, 0, 4, 23, 27]]


@pytest.mark.parametrize(
    ("finding", "options", "words"),
    [
        ("dull", {}, "Choose cannot-lose, never-best"),
        ("endless", {"vary": ["Ann.skil"]}, "Ann.skill"),
        ("endless", {"house_rules": False}, "some key to vary"),
        ("endless", {"action": "cut"}, "only with the finding never-best"),
        ("never-best", {"action": "dance"}, "flourish"),
        ("endless", {"tries": 0}, "at least 1"),
    ],
)
def test_bad_input_is_refused_with_the_choices(finding, options, words):
    with pytest.raises(InputError, match=words):
        fix(duel(), finding, **options)


def test_a_report_s_command_finds_a_fix_and_tries_it_on_another_fight(tmp_path, capsys):
    def run(*words):
        with pytest.raises(SystemExit, match="0"):
            main([*words, "--jobs", "1"])
        return capsys.readouterr().out

    small = "--set", "Iris.fight_dice=1", "--set", "Otto.fight_dice=1"
    report = json.loads(run("report", "bravo", *small, "-o", str(tmp_path / "a.html"), "--json"))
    (command,) = (one["fix"] for one in report["findings"] if one["action"] == "decline")
    assert command in (tmp_path / "a.html").read_text("utf-8")
    told = run(*shlex.split(command)[1:], "--vary", "rules.free_press_on", "--no-house-rules")
    assert "--set rules.free_press_on=7" in told
    assert "“decline” no longer comes up" in told
    assert "In another fight" in told


def test_a_report_s_command_measures_as_the_report_did():
    small = tiltyard.load("bravo", {"Iris.fight_dice": 1, "Otto.fight_dice": 1})
    report = tiltyard.report(small, seed=7, effort=0.5, jobs=1)
    command = next(filter(None, map(report.fix_command, report.findings)))
    assert "--seed 7 --effort 0.5" in command


def test_side_effects_include_the_costs():
    uneven = tiltyard.load("bravo", {"Iris.fight_dice": 3, "Otto.fight_dice": 1})
    (only,) = fix(uneven, "one-sided", vary={"Otto.fight_dice": [3]}, house_rules=False).fixes
    after = tiltyard.odds(uneven.changed(only.set))
    assert only.to_dict().items() >= after.to_dict().items()
    assert only.changes["falls"].after == pytest.approx(0.5)
    assert only.changes["minutes"].after == pytest.approx(after.costs.minutes())
    assert {"falls", "minutes"} <= only.side_effects().keys()


@pytest.mark.usefixtures("forget_system_files")
def test_the_first_mover_is_known_in_a_fight_that_can_end_before_any_choice():
    race = example("pig", {"rules.goal": 2})
    (finding,) = fix(race, "first-mover", tries=1).findings
    assert (finding.side, finding.headline) == ("first", "Moving first is an edge")
