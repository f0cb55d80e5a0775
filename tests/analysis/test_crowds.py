"""Fights so large that the bot must be spared."""

import pytest

import tiltyard
from tiltyard.analysis.query import network_for, stand_in
from tiltyard.engine.events import ignore
from tiltyard.engine.stepping import begin
from tiltyard.solver.budget import SolverBudget
from tiltyard.solver.policy import BEST
from tiltyard.solver.solution import solve


def brawl(each):
    bravos = [{"name": side, "side": side, "fight_dice": 1, "count": each} for side in "ab"]
    return tiltyard.Encounter.from_dict({"system": "bravo", "combatants": bravos})


def horde(foes):
    ash = {"name": "Ash", "side": "harbingers", "hit_boxes": 1}
    pack = {"name": "Rat", "side": "foes", "hit_boxes": 1, "count": foes}
    return tiltyard.Encounter.from_dict({"system": "bleak", "combatants": [ash, pack]})


@pytest.fixture
def few_are_a_crowd(monkeypatch):
    monkeypatch.setattr("tiltyard.bots.learning.learned.MOST_ALWAYS_LEARNED", 2)
    monkeypatch.setattr("tiltyard.bots.learning.learned._HIGHEST_PRICE", 1)
    monkeypatch.setattr("tiltyard.analysis.odds.ESTIMATE_EFFORT", 2000)


@pytest.mark.usefixtures("few_are_a_crowd")
@pytest.mark.parametrize(("each", "played"), [(1, "best"), (2, "aggressive")])
def test_an_estimate_names_what_stood_in_for_best(each, played):
    odds = tiltyard.odds(brawl(each), policies={"b": "random"}, max_states=0)
    assert odds.policies == {"a": played, "b": "random"}


@pytest.mark.usefixtures("few_are_a_crowd")
@pytest.mark.parametrize("named", ["best", "fast", "cautious"])
def test_nothing_stands_in_for_a_policy_that_is_named(named):
    odds = tiltyard.odds(brawl(2), policies={"A": named}, max_states=0)
    assert odds.policies == {"a": named, "b": "aggressive"}


@pytest.mark.usefixtures("few_are_a_crowd")
def test_a_report_on_a_crowd_says_that_a_style_played_and_judges_no_action():
    report = tiltyard.report(brawl(2), effort=0.01, jobs=1, max_states=0)
    survey = report.survey
    assert survey.policy == "aggressive"
    assert any("--policy fast" in note for note in survey.notes)
    assert survey.course.lead_changes
    assert "never-best" not in {finding.kind for finding in report.findings}
    assert "never-best" in {question.kind for question in report.unsettled}


def test_a_crowd_that_the_bot_can_afford_is_learned(monkeypatch):
    monkeypatch.setenv("TILTYARD_EFFORT", "0.09")
    fighters = [
        {"name": side, "side": side, "class": "fighter", "count": 13} for side in ("red", "blue")
    ]
    crowd = tiltyard.Encounter.from_dict({"system": "serket", "combatants": fighters})
    odds = tiltyard.odds(crowd, policies={"blue": "random"}, max_states=0)
    assert odds.policies == {"red": "best", "blue": "random"}
    assert odds.win["red"] > 0.6


def test_a_crowd_of_sealed_plans_is_not_tried(monkeypatch):
    monkeypatch.setattr("tiltyard.bots.learning.learned.MOST_ALWAYS_LEARNED", 1)
    monkeypatch.setattr("tiltyard.bots.learning.practice.Practice.play", None)
    game = tiltyard.load("kharon").game
    assert (stand_in(game).name, network_for(game)) == ("aggressive", None)


def test_variations_that_there_is_no_time_for_are_listed_and_not_played(monkeypatch):
    monkeypatch.setattr("tiltyard.analysis.study.contrasts._LEAST_PLANNED", 1)
    report = tiltyard.report(brawl(1), policy="random", effort=0.01, jobs=1, max_states=0)
    assert ("b", "random") not in {(one.side, one.subject) for one in report.survey.styles}
    assert any("“random” for b" in one.subjects for one in report.unsettled)


def test_a_crowd_s_states_weigh_more_against_the_budget():
    class Counting(SolverBudget):
        def spend(self, steps, states=0):
            self.states = states or getattr(self, "states", 0)

    game, budget = horde(17).game, Counting(None)
    solution = solve(game, [BEST] * 2, [begin(game, ignore)], budget)
    endings = len(game.sides) + 1
    assert budget.states == 1.5 * (solution.tables.outcomes.shape[1] - endings)
