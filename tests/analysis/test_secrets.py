"""No figure, move or advice rests on more than its seat can see."""

from random import Random

import pytest
from analysis.secret_games import SECRETIVE, Hidden, HidesNothing, dealt
from engine.toys import toy

import tiltyard
from tiltyard.analysis.study.survey import survey

RED, BLUE = "team 0", "team 1"


@pytest.fixture(autouse=True)
def _few_fights_in_one_process(monkeypatch):
    monkeypatch.setattr("tiltyard.analysis.odds.ESTIMATE_EFFORT", 6000)
    monkeypatch.setattr("loky.cpu_count", lambda: 1)
    # These games stand for those that are too long to be solved.
    monkeypatch.setattr("tiltyard.analysis.answer.is_short", lambda game: False)


def told(fight):
    """All that Red's seat is told or would do."""
    advisor, view = tiltyard.Advisor(fight.encounter), fight.view([0])
    moves = [advisor.choose(view, 0, name, Random(0)) for name in ("best", "fast", "peek")]
    return view.position, advisor.advise(view, 0), moves, tiltyard.odds(fight)


@pytest.mark.parametrize("system", SECRETIVE)
def test_fights_that_differ_only_in_a_secret_get_the_same_advice_moves_and_odds(system):
    encounter = toy(system)
    first, *others = (told(dealt(system, stone, encounter)) for stone in (1, 2, 4))
    assert others == [first, first]
    _, advice, moves, odds = first
    assert (advice.method, odds.method, moves[:2]) == ("estimate", "estimate", ["high", "high"])
    scores = {one.action: one.score for one in advice.actions}
    assert scores == pytest.approx({"high": 0.75, "low": 0.25}, abs=1e-5)
    assert odds.intervals[RED][0] < 0.75 < odds.intervals[RED][1]


@pytest.mark.parametrize("system", SECRETIVE)
@pytest.mark.parametrize(("policy", "wins"), [("best", 0.75), ("peek", 0.25)])
def test_no_policy_plays_by_the_secret(system, policy, wins):
    odds = tiltyard.simulate(toy(system), 300, policies={RED: policy}, jobs=1)
    assert odds.win[RED] == pytest.approx(wins, abs=0.08)


def test_odds_sweeps_reports_and_reviews_are_estimates_that_say_why():
    encounter, fight = toy(Hidden), dealt(Hidden, 1)
    fight.act(0, "low")
    looked_back = tiltyard.review(fight)
    surveyed = survey(encounter, None, 0.01, 0, 1, None, lambda *_: None).odds
    for result in (tiltyard.odds(encounter), surveyed, looked_back):
        assert (result.method, "secrets" in result.note) == ("estimate", True)
    # The bet won, and was the worse one for all that Red could know.
    assert (looked_back.steps[-1].best, looked_back.end) == ("high", 1)


def test_a_fight_that_is_over_has_its_true_winner():
    fight = dealt(Hidden, 4)
    fight.act(0, "high")
    odds = tiltyard.odds(fight)
    assert (odds.method, odds.win[RED]) == ("exact", 1)


def test_a_secret_that_nobody_could_use_leaves_the_odds_exact():
    blind = tiltyard.odds(toy(Hidden), policies={RED: "random"})
    assert (blind.method, blind.win[RED]) == ("exact", 0.5)
    for subject in (toy(HidesNothing), dealt(HidesNothing, 3)):
        odds = tiltyard.odds(subject)
        assert (odds.method, odds.win[RED]) == ("exact", 1)


def test_random_play_from_a_stand_in_is_not_exact():
    policies = dict.fromkeys((RED, BLUE), "random")
    assert tiltyard.odds(dealt(Hidden, 1), policies=policies).method == "estimate"


def test_nothing_is_certain_where_the_secrets_are_too_many_to_list(monkeypatch):
    monkeypatch.setattr("tiltyard.fight.worlds.MOST_STEPS", 3)
    monkeypatch.setattr("tiltyard.bots.inference._MOST_ANSWERS", 3)
    _, advice, _, odds = told(dealt(Hidden, 2))
    assert all(0.2 < one.score < 0.8 for one in advice.actions)
    assert (odds.intervals[RED], odds.figure(RED)) == ((0, 1), "unknown")
    assert "guess" in odds.note


def test_a_system_may_list_what_a_view_stands_for():
    class Loaded(Hidden):
        def possible_states(self, seen, seats):
            return {seen._replace(stone=1): 0.9, seen._replace(stone=2): 0.1}

    fight = dealt(Loaded, 2)
    best = tiltyard.Advisor(fight.encounter).advise(fight.view([0]), 0).actions[0]
    assert (best.action, best.score) == ("low", pytest.approx(0.9, abs=1e-5))
