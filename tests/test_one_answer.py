"""Every way of asking for a fight's odds gets the same answer."""

import json

import pytest
from typer.testing import CliRunner

import tiltyard
from tiltyard.analysis.answer import Unsolved, answer
from tiltyard.analysis.query import Query
from tiltyard.cli.app import application
from tiltyard.solver import solution
from tiltyard.web.editors.forecast import work_out

FIGURES = ("method", "policies", "win", "no_winner", "rounds", "error", "fights", "note")


def brawl(sides, each=1, dice=1):
    bravos = "".join(
        f'[[combatants]]\nname = "{side}"\nside = "{side}"\nfight_dice = {dice}\ncount = {each}\n'
        for side in sides
    )
    return f'system = "bravo"\n{bravos}'


def figures(odds):
    return {key: odds.get(key) for key in FIGURES}


@pytest.fixture(autouse=True)
def little_work(monkeypatch):
    monkeypatch.setattr("tiltyard.analysis.odds.ESTIMATE_EFFORT", 2000)
    monkeypatch.setattr("loky.cpu_count", lambda: 1)
    # Otherwise the larger would use up the solver's whole budget five times.
    monkeypatch.setattr("tiltyard.solver.budget.DEFAULT_MAX_STATES", 1000)
    monkeypatch.setattr("tiltyard.bots.learning.learned._HIGHEST_PRICE", 1)
    # A bot with so little practice would fence on for hundreds of rounds.
    monkeypatch.setattr(type(tiltyard.load("bravo").game), "round_limit", lambda game: 25)
    # The variations are most of a report's work, and have no bearing on its odds.
    for variations in ("without_each_action", "in_each_style", "with_each_stat_raised"):
        monkeypatch.setattr(f"tiltyard.analysis.study.variations.{variations}", lambda *_: [])


@pytest.mark.parametrize(
    ("text", "method", "policy"),
    [
        (brawl("ab"), "exact", "best"),
        (brawl("abc"), "estimate", "best"),
        (brawl("ab", each=3), "estimate", "best"),
        (brawl("ab", each=13), "estimate", "aggressive"),
    ],
    ids=["solved", "three sides", "too large", "crowd"],
)
def test_every_way_of_asking_agrees(text, method, policy, tmp_path, monkeypatch):
    file = tmp_path / "fight.toml"
    file.write_text(text)
    encounter = tiltyard.load(file)
    api = tiltyard.odds(encounter)
    assert (api.method, set(api.policies.values())) == (method, {policy})
    fights = api.fights or 2
    (cell,) = tiltyard.sweep(encounter, {"a.fight_dice": [1]}, fights=fights).cells
    others = {
        "command": json.loads(
            CliRunner().invoke(application(), ["odds", str(file), "--json"]).stdout
        ),
        "builder": work_out(encounter, "thorough").to_dict(),
        "sweep": cell.odds.to_dict(),
        "report": tiltyard.report(encounter).to_dict()["odds"],
    }
    assert {name: figures(odds) for name, odds in others.items()} == dict.fromkeys(
        others, figures(api.to_dict())
    )
    if policy == "aggressive":
        played = tiltyard.simulate(encounter, fights, policies=api.policies, max_states=0)
        assert (played.win, played.rounds) == (api.win, api.rounds)


def test_a_report_on_long_fights_gives_only_its_variations_to_a_style(monkeypatch):
    monkeypatch.setattr("tiltyard.analysis.study.contrasts._LEAST_PLANNED", 1)
    report = tiltyard.report(tiltyard.Encounter.from_toml(brawl("abc")), effort=0.01)
    assert set(report.survey.odds.policies.values()) == {"best"}
    assert report.survey.variations_policy == "aggressive"
    assert "turn order are played in the aggressive style" in report.survey.notes[0]


def test_comparing_rules_in_a_crowd_uses_the_policy_of_its_odds():
    crowd = tiltyard.Encounter.from_toml(brawl("ab", each=13))
    assert tiltyard.compare(crowd, {"a.fight_dice": 2}, fights=2).policy == "aggressive"


@pytest.mark.parametrize("first", ["odds", "play", "sweep", "report", "builder"])
def test_a_fight_is_cached_once_for_everybody(first, tmp_path, monkeypatch):
    monkeypatch.setattr("tiltyard.analysis.answer.SECONDS_WORTH_CACHING", 0)
    monkeypatch.setattr("tiltyard.analysis.study.variations.moving_last", lambda _: [])
    monkeypatch.setattr("tiltyard.solver.budget.DEFAULT_MAX_STATES", 50_000)
    # It opens with a choice.
    encounter = tiltyard.load("total-effect").changed({"Ranger.hp": 3, "Brute.hp": 3})
    view = tiltyard.Fight(encounter).view()
    ways = {
        "odds": lambda: tiltyard.odds(encounter),
        "play": lambda: tiltyard.Advisor(encounter).advise(view),
        "sweep": lambda: tiltyard.sweep(encounter, {"Ranger.hp": [3]}).cells[0].odds,
        "builder": lambda: work_out(encounter, "quick"),
    }
    wins = ways.get(first, lambda: tiltyard.report(encounter).survey.odds)().win
    monkeypatch.setattr(solution, "_walk", None)
    assert [way().win for way in ways.values()] == [wins] * len(ways)
    assert len(list((tmp_path / "cache/solutions").rglob("*.npz"))) == 1


def test_a_report_walks_its_own_fight_once(monkeypatch):
    walks, walk = [], solution._walk
    monkeypatch.setattr("tiltyard.analysis.study.variations.moving_last", lambda _: [])
    monkeypatch.setattr(solution, "_walk", lambda *given: walks.append(1) or walk(*given))
    assert tiltyard.report(tiltyard.Encounter.from_toml(brawl("ab"))).survey.odds.method == "exact"
    assert len(walks) == 1


@pytest.mark.parametrize("system", ["bravo", "bleak"])
def test_the_cache_never_changes_what_fits_a_budget(system):
    game = tiltyard.load(system).game
    assert not isinstance(answer(Query.opening(game, None, 10**6), awaited=True), Unsolved)
    assert "budget of 5 states" in answer(Query.opening(game, None, 5)).reason


def test_a_tuning_does_not_claim_a_miss_that_its_sample_cannot_show():
    encounter, vary = tiltyard.Encounter.from_toml(brawl("ab")), {"a.fight_dice": [1]}
    # A bot with so little practice might leave the odds altogether unknown.
    how = {"policies": dict.fromkeys("ab", "aggressive"), "fights": 5, "max_states": 0}
    tuning = tiltyard.tune(encounter, vary, win={"a": 0.5}, **how)
    assert "That may miss the target" in tuning.answer()
